// The annotation form. It talks to the JSON routes itself, so annotating causes no Streamlit rerun.
// The files named annotate_*.js are joined to this one.

const POLL_MILLISECONDS = 5000;

// Streamlit may call the component again for the same element, which must not start a second form.
const forms = new WeakMap();

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".annotate");
  const running = forms.get(root);
  if (!running || running.ended.signal.aborted) forms.set(root, new AnnotationForm(root, data));
  return () => forms.get(root).ended.abort();
}

class AnnotationForm {
  constructor(root, { api, worker, uid, canLeave }) {
    const part = (selector) => root.querySelector(selector);
    this.ended = new AbortController();
    const { signal } = this.ended;
    Object.assign(this, { root, part, shelf: new Shelf(uid), placeKey: `ratcot:${uid}:back` });
    this.server = new Server(api, worker, signal, (message) => this.wait(message));
    this.screen = new Screen(part, this.shelf);
    this.editor = new Editor(part, () => this.onChange());
    this.step = null; // what the server said comes next
    this.open = null; // what the editor holds: {task, revision, back, refused}
    this.busy = false;

    part(".name").textContent = worker;
    Object.assign(part(".leave"), { hidden: !canLeave, onclick: () => this.leave() });
    part(".editor").onsubmit = (event) => (event.preventDefault(), this.submit());
    part(".tools .back").onclick = () => this.run(() => this.goBack(this.open.back + 1));
    part(".forward").onclick = () => this.run(() => this.goBack(this.open.back - 1));
    part(".open-skip").onclick = () => this.openPanel(".skip", "#reason");
    part(".open-comment").onclick = () => this.openPanel(".comment", "#comment");
    part(".send-skip").onclick = () => this.skip();
    document.addEventListener("keydown", (event) => onKey(event, this), { signal, capture: true });
    document.addEventListener("visibilitychange", () => this.keepDraft(), { signal });
    window.addEventListener("pagehide", () => this.keepDraft(), { signal });
    window.addEventListener("beforeunload", (event) => this.shelf.durable || event.preventDefault(), { signal });
    closeOutageDialogs(signal);
    const poll = setInterval(() => this.poll(), POLL_MILLISECONDS);
    signal.onabort = () => (clearInterval(poll), clearTimeout(this.screen.countdown));

    const back = this.place;
    this.run(async () => {
      const hadUnsent = this.shelf.unsent();
      await this.advance();
      if (back && !hadUnsent) await this.goBack(back);
    });
  }

  // How far back this tab has gone, which a reload keeps.
  get place() {
    try {
      return Number(sessionStorage.getItem(this.placeKey));
    } catch {
      return 0;
    }
  }

  set place(back) {
    try {
      sessionStorage.setItem(this.placeKey, back);
    } catch {
      // Then a reload returns to the newest document.
    }
  }

  // One errand at a time.
  async run(errand) {
    if (this.busy) return;
    this.busy = true;
    try {
      await errand();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.screen.say(error.message);
    } finally {
      this.busy = false;
    }
  }

  wait(signedOut) {
    if (!this.sending) return this.screen.say(signedOut ?? "The server does not answer. Trying again…");
    const kept = this.shelf.durable ? "Your answer is kept in this browser" : "Keep this page open: your answer is kept in it";
    const words = signedOut ? `${signedOut} ${kept} until then.` : `The server does not answer. ${kept}, and is sent as soon as it does.`;
    if (this.part(".editor").hidden) this.screen.say(`Not saved yet. ${words}`);
    else this.screen.say("Not saved yet", words);
  }

  poll() {
    const waiting = ["paused", "translating", "empty"].includes(this.step?.stage);
    if (waiting && !this.open && !document.hidden) this.run(() => this.advance());
  }

  // Send all that is unsent, then show what comes next.
  async advance(first) {
    let step, status, letter;
    while ((letter = first ?? this.shelf.unsent())) {
      first = null;
      this.sending = true;
      this.screen.say("Saving…");
      try {
        step = await this.server.post(letter.route, letter.fields);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (letter.route === "annotations") return await this.reopen(letter, error);
      } finally {
        this.sending = false;
      }
      this.forget(letter);
      status = letter.route === "annotations" ? "✓ Saved" : "Skipped";
      if (step?.feedback && this.open?.task.id === letter.task.id) return this.feedback(step);
    }
    await this.show(step ?? (await this.server.get("next")), status);
  }

  forget(letter) {
    this.shelf.remove(letter.key);
    this.shelf.remove(`draft:${letter.task.id}`);
  }

  async loadForm(version) {
    if (this.editor.form && (!version || this.editor.form.version === version)) return;
    const form = await this.server.get("_form");
    this.open = null; // its label is about to be wiped, and must not reach the draft
    this.editor.setForm(form);
    this.screen.setForm(form);
  }

  async show(step, status = "") {
    await this.loadForm(step.form);
    if (this.step?.practice && step.stage === "annotate") status = "✓ Practice passed";
    this.step = step;
    this.screen.progress(step, 0);
    this.screen.say(status);
    if (step.document) return this.edit({ task: step.document, revision: 0, back: 0 });
    this.open = null;
    this.place = 0;
    const consent = (agreed) => () => this.run(async () => this.show(await this.server.post("_consent", { agreed })));
    const back = ["Back to your answers", () => this.run(() => this.goBack(1)), "back"];
    const buttons = {
      consent: [["I agree", consent(true), "primary"], ["I do not agree", consent(false)]],
      declined: [["Read the consent text again", () => this.show({ ...step, stage: "consent", code: null, redirect: null })]],
      excluded: [],
    };
    this.screen.notice(step, buttons[step.stage] ?? (step.done ? [back] : []));
  }

  edit(open, answer) {
    const draft = open.refused ? null : this.shelf.get(`draft:${open.task.id}`);
    const drafted = draft?.revision === open.revision;
    const ordinary = !open.refused && (open.back > 0 || !this.step.practice);
    this.open = open;
    this.place = open.back;
    this.editor.show(open.task, drafted ? draft : answer);
    this.screen.editing({
      back: ordinary && this.step.done > open.back,
      forward: open.back > 0,
      skip: ordinary && !open.back,
      comment: ordinary || open.refused,
      submit: open.back ? "Save change" : "Submit",
    });
    if (drafted && open.back) this.screen.say("Changed, not saved yet");
  }

  async goBack(back) {
    this.keepDraft();
    if (back < 1) return this.show(await this.server.get("next", {}, { once: true }));
    const earlier = await this.server.get("_earlier", { back }, { once: true });
    if (!earlier.document) return this.screen.say("There is no earlier answer to change.");
    this.screen.progress(this.step, back);
    this.screen.say("✓ Saved");
    this.edit({ task: earlier.document, revision: earlier.revision, back }, earlier);
  }

  onChange() {
    this.open.changed = true;
    this.keepDraft();
    this.screen.say(this.open.back ? "Changed, not saved yet" : "");
  }

  // A tab that no one has touched leaves another tab's draft alone.
  keepDraft() {
    this.editor.clock();
    if (!this.open?.changed || this.editor.locked) return;
    this.shelf.put(`draft:${this.open.task.id}`, { ...this.editor.answer, revision: this.open.revision });
  }

  openPanel(panel, field) {
    if (this.editor.locked) return;
    this.part(panel).hidden = false;
    this.part(field).focus();
  }

  submit() {
    if (this.editor.locked) return this.part(".editor.asking .question .primary")?.click();
    if (this.editor.lack) return this.screen.say("", this.editor.lack);
    this.send("annotations", { ...this.editor.answer, revision: this.open.revision });
  }

  skip() {
    const reason = this.part("#reason").value.trim();
    if (this.editor.locked) return;
    if (reason) return this.send("_skips", { reason });
    this.screen.say("", "Say why you skip this document.");
    this.part("#reason").focus();
  }

  // The letter is on the shelf before it leaves, and stays there until the server confirms it.
  send(route, fields) {
    if (this.busy) return;
    const { task, refused } = this.open;
    const id = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
    const letter = { key: `unsent:${id}`, written: Date.now(), route, task, fields: { ...fields, submission_id: id, document: task.id } };
    this.shelf.put(letter.key, letter);
    if (refused) this.shelf.remove(refused.key);
    this.editor.lock(true);
    this.run(() => this.advance(letter));
  }

  // A refused answer comes back into the editor. Only its author may drop it.
  async reopen(letter, { message, newer }) {
    this.editor.form = null; // the rules may be what changed
    await this.loadForm();
    this.edit({ task: letter.task, revision: letter.fields.revision, back: 0, refused: letter }, letter.fields);
    const drop = () => this.run(() => (this.forget(letter), this.advance()));
    this.screen.say("Not saved", newer ? "" : message);
    if (!newer) return this.screen.ask([], [["Drop this answer and go on", drop]], { replacesLabels: false });
    this.editor.lock(true);
    this.editor.box(newer.rationale_sentences);
    const labels = ["The saved answer is ", quoted(newer.label), ", with the boxed sentences. This one is ", quoted(letter.fields.label)];
    this.screen.ask(
      [`${message} `, ...labels, ", with the underlined ones."],
      [["Keep the saved answer", drop], ["Replace it with this one", () => this.send("annotations", { ...letter.fields, revision: newer.revision })]],
    );
  }

  feedback(step) {
    const { correct, label, rationale_sentences: marks, explanation } = step.feedback;
    this.screen.say("");
    this.editor.box(marks);
    const verdict = [element("b", { textContent: correct ? "✓ Right." : "✗ Not right." }), " The label is ", quoted(label), ". "];
    const reasons = [marks?.length ? "The boxed sentences justify it. " : "", element("bdi", { textContent: explanation ?? "" })];
    this.screen.ask([...verdict, ...reasons], [["Continue", () => this.run(() => this.show(step)), "primary"]]);
  }

  async leave() {
    const unsent = this.shelf.unsent() ? " One of your answers is not saved yet, and waits in this browser until then." : "";
    if (!confirm(`Sign out? To come back under this name you need a personal or Prolific link.${unsent}`)) return;
    const response = await fetch("/_leave", { method: "POST" }).catch(() => null);
    if (response?.ok) location.assign("/");
    else this.screen.say("Still signed in: the server does not answer.");
  }
}

function quoted(label) {
  return element("b", {}, element("bdi", { textContent: label }));
}

// During an outage Streamlit covers the page with a dialog, though this form goes on working.
function closeOutageDialogs(signal) {
  const observer = new MutationObserver(() => {
    const dialog = [...document.querySelectorAll("[role=dialog]")].find((found) => found.textContent.startsWith("Connection error"));
    dialog?.querySelector("[aria-label=Close]")?.click();
  });
  observer.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
