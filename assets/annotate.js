// The annotation form. It talks to the JSON routes itself, and all text goes in as text, never as markup.

const RETRY_MILLISECONDS = 2000;
const TIMEOUT_MILLISECONDS = 20000;
const STEPS = { ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1 };

// Streamlit may call the component again for the same element, which must not wipe a half-made answer.
const forms = new WeakMap();

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".annotate");
  if (!forms.has(root)) forms.set(root, new AnnotationForm(root, data));
  const form = forms.get(root);
  document.addEventListener("keydown", form.onKey);
  window.addEventListener("beforeunload", form.onLeave);
  return () => {
    document.removeEventListener("keydown", form.onKey);
    window.removeEventListener("beforeunload", form.onLeave);
  };
}

class AnnotationForm {
  constructor(root, study) {
    this.root = root;
    this.study = study;
    this.form = this.part("form");
    this.task = null;
    this.sentences = [];
    this.cursor = -1;
    this.sending = false;

    this.part(".name").textContent = study.annotator;
    this.part(".guidelines").hidden = !study.guidelines;
    this.part(".guidelines p").textContent = study.guidelines;
    this.part(".document").lang = study.language;
    this.choices = study.labels.map((label, index) => this.addChoice(label, index));
    this.part(".document").onclick = (event) => this.toggle(this.sentences.indexOf(event.target));
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.submit();
    };
    this.request("next").then(
      (answer) => this.show(answer, ""),
      (refusal) => this.say(refusal.message),
    );
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  say(status, problem = "") {
    this.part(".status").textContent = status;
    this.part(".problem").textContent = problem;
  }

  addChoice(label, index) {
    const input = element("input", { type: "radio", name: "label", value: label });
    const choice = element("label");
    choice.append(input, element("bdi", { textContent: label }));
    if (index < 9) choice.append(element("kbd", { textContent: index + 1, ariaHidden: "true" }));
    this.part(".labels").append(choice);
    return input;
  }

  show(answer, status) {
    this.task = answer.document;
    this.cursor = -1;
    this.sentences = (this.task?.sentences ?? []).map((textContent, index) =>
      element("span", { className: "sentence", role: "checkbox", ariaChecked: "false", tabIndex: index ? -1 : 0, textContent }),
    );
    const text = this.part(".document");
    text.replaceChildren(...this.sentences.flatMap((sentence) => [sentence, " "]));
    this.form.reset();
    this.form.hidden = !this.task;
    this.part(".finished").hidden = Boolean(this.task);
    this.part(".count").textContent = `${answer.done} done`;
    this.say(status);
    text.focus({ preventScroll: true });
    if (status && text.getBoundingClientRect().top < 60) text.scrollIntoView();
  }

  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.sentences.length - 1));
    this.part('.sentence[tabindex="0"]').tabIndex = -1;
    this.sentences[this.cursor].tabIndex = 0;
    this.sentences[this.cursor].focus();
  }

  toggle(index) {
    if (index < 0 || this.sending) return;
    this.moveTo(index);
    const sentence = this.sentences[index];
    sentence.ariaChecked = String(sentence.ariaChecked !== "true");
  }

  onKey = (event) => {
    const target = event.composedPath()[0];
    const elsewhere = this.root.contains(target)
      ? target.matches("summary") && ["Enter", " "].includes(event.key)
      : target.closest?.("input, textarea, button, a, summary, [role]");
    if (elsewhere || !this.task || this.sending || event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = this.sentences.indexOf(target);
    const here = focused < 0 ? this.cursor : focused;
    // By the key's place too, since French keyboards need Shift for digits.
    const digit = /^(?:Digit)?([1-9])$/.exec(/^\d$/.test(event.key) ? event.key : event.code)?.[1];

    if (digit && this.choices[digit - 1]) this.choices[digit - 1].checked = true;
    else if (event.key === "Enter") event.repeat || this.submit();
    else if (event.key in STEPS && !(target.type === "radio" && /Left|Right/.test(event.key))) this.moveTo(here + STEPS[event.key]);
    else if (event.key === " " && !target.matches?.("input, button")) event.repeat || this.toggle(Math.max(here, 0));
    else return;
    event.preventDefault();
  };

  onLeave = (event) => {
    if (this.sending) event.preventDefault();
  };

  async submit() {
    if (this.sending) return;
    const label = this.study.labels[this.choices.findIndex((choice) => choice.checked)];
    if (label === undefined) return this.say("", "Choose a label first.");
    const answer = {
      submission_id: [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-"),
      worker: this.study.annotator,
      document: this.task.id,
      label,
      rationale_sentences: this.sentences.flatMap((sentence, index) => (sentence.ariaChecked === "true" ? [index] : [])),
    };
    this.form.ariaBusy = this.sending = true;
    this.say("Saving…");
    try {
      this.show(await this.request("annotations", answer), "✓ Saved");
    } catch (refusal) {
      this.say("Not saved", refusal.message);
    } finally {
      this.form.ariaBusy = this.sending = false;
    }
  }

  // Tries until the server answers. Repeating a submission is safe, since its id stays the same.
  async request(route, body) {
    const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    for (;;) {
      const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
      const response = await fetch(`${this.study.api}/${route}`, { ...post, signal }).catch(() => null);
      const content = await response?.json().catch(() => null);
      if (content && response.ok) return content;
      if (content && response.status < 500) throw new Error(content.message);
      if (body) this.say("Not saved yet", "The server does not answer. Keep this page open: it tries again by itself.");
      else this.say("The server does not answer. Trying again…");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}

function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}
