// All that surrounds the editor: progress, guidelines, notices and questions.

const REDIRECT_SECONDS = 10;
const NOTICES = {
  consent: ["Before you begin"],
  declined: ["You chose not to take part", "You can close this page."],
  paused: ["The study is paused", "This page goes on by itself when it opens again."],
  translating: ["The documents are being translated", "This page goes on by itself when one is ready."],
  empty: ["No document is waiting for you", "This page goes on by itself if one comes."],
  finished: ["You have finished", "No document is waiting for you. Thank you!"],
  closed: ["The study is closed", "It takes no more answers."],
  failed: ["The practice round was not passed", "Your part in this study ends here. Thank you for trying."],
  excluded: ["Your part in this study has ended", "If you have a question, ask the researcher."],
};

class Screen {
  constructor(part, shelf) {
    Object.assign(this, { part, shelf });
    const guidelines = part(".guidelines");
    part("summary").onclick = () => {
      shelf.put("guidelines", !guidelines.open);
      guidelines.scrollIntoView({ block: "center" });
    };
  }

  say(status, problem = "") {
    this.part(".status").textContent = status;
    this.part(".problem").textContent = problem;
  }

  setForm(form) {
    this.form = form;
    const described = form.labels.filter(([, description]) => description);
    this.part(".guidelines p").textContent = form.guidelines;
    this.part(".guidelines dl").replaceChildren(
      ...described.flatMap((pair) => pair.map((textContent, index) => element(index ? "dd" : "dt", { textContent, dir: "auto" }))),
    );
    this.hasGuidelines = Boolean(form.guidelines || described.length);
  }

  progress({ done, quota, practice, stage }, back) {
    const bar = this.part("progress");
    let text = quota ? `${done} done of ${quota}` : `${done} done`;
    [bar.max, bar.value] = [quota ?? (stage === "finished" ? done : this.form.documents) ?? 1, done];
    if (back) text = `Your answer ${done - back + 1} of ${done}`;
    else if (practice) {
      text = `Practice ${practice.number} of ${practice.size}${practice.attempt > 1 ? ", second and last try" : ""}`;
      [bar.max, bar.value] = [practice.size, practice.number - 1];
    }
    this.part("#count").textContent = text;
    // Open until the first answer, unless they have chosen for themselves.
    this.part(".guidelines").open = this.shelf.get("guidelines") ?? !done;
    this.part(".progress").hidden = !(done || practice || stage === "annotate");
  }

  // Show the editor with these tools, and put the focus on the document.
  editing({ back, forward, skip, comment, submit }) {
    this.reveal(".editor");
    const tools = { ".tools .back": back, ".forward": forward, ".open-skip": skip, ".open-comment": comment };
    for (const [selector, shown] of Object.entries(tools)) this.part(selector).hidden = !shown;
    this.part("[type=submit] span").textContent = submit;
    this.part(".skip").hidden = this.part(".question").hidden = true;
    this.part(".editor").classList.remove("asking");
    this.part("#reason").value = "";
    this.part(".document").focus({ preventScroll: true });
    if (this.part(".prompt").getBoundingClientRect().top < 40) this.part(".tools").scrollIntoView();
  }

  // `buttons` are [text, action, class]. The step's code and redirect are shown if it has them.
  notice({ stage, code, redirect }, buttons) {
    const [title, words = this.form.consent] = NOTICES[stage];
    const changed = this.part(".notice").hidden || this.part("#notice-title").textContent !== title;
    this.reveal(".notice");
    if (!changed && !redirect && this.part(".words").textContent === words) return;
    this.part("#notice-title").textContent = title;
    this.part(".words").textContent = words;
    this.part(".code").hidden = !code;
    this.part(".code b").textContent = code ?? "";
    this.part(".notice .buttons").replaceChildren(...(redirect ? [this.redirect(redirect)] : []), ...buttons.map(button));
    this.part(".notice").focus({ preventScroll: true });
  }

  // Below the document, in place of the labels. `parts` are strings and elements.
  ask(parts, buttons, { replacesLabels = true } = {}) {
    this.part("#question").replaceChildren(...parts);
    this.part(".question .buttons").replaceChildren(...buttons.map(button));
    this.part(".question").hidden = false;
    this.part(".editor").classList.toggle("asking", replacesLabels);
    if (replacesLabels) this.part(".question").focus({ preventScroll: true });
  }

  redirect(href) {
    const link = element("a", { href, className: "primary", rel: "noreferrer" });
    let left = REDIRECT_SECONDS;
    const tick = () => {
      link.textContent = `Return to Prolific (by itself in ${left} s)`;
      if (left-- > 0) this.countdown = setTimeout(tick, 1000);
      else link.click();
    };
    tick();
    return link;
  }

  reveal(selector) {
    clearTimeout(this.countdown);
    for (const other of [".editor", ".notice"]) this.part(other).hidden = other !== selector;
    this.part(".guidelines").hidden = !this.hasGuidelines || selector !== ".editor";
  }
}

function button([textContent, onclick, className = ""]) {
  return element("button", { type: "button", textContent, onclick, className });
}
