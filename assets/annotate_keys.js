// The keyboard. Streamlit keeps R and C for itself.

const STEPS = { ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1 };
const BUTTON_KEYS = { b: ".back", f: ".forward", s: ".open-skip", m: ".open-comment", g: "summary" };

function onKey(event, { root, part, editor }) {
  const target = event.composedPath()[0];
  const inside = root.contains(target);
  if (event.isComposing || (!inside && target.closest?.("input, textarea, button, a, summary, [role]"))) return;
  const submit = () => event.repeat || part(".editor").requestSubmit();

  if (target.matches?.("#comment, #reason")) {
    if (event.key === "Escape") {
      part(".skip").hidden = true;
      part(".document").focus({ preventScroll: true });
    } else if (event.key === "Enter" && target.id === "reason") part(".send-skip").click();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
    else return event.stopPropagation(); // Streamlit cannot see that this is a text box
    return event.preventDefault();
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // A control that has the focus keeps its own keys.
  const onControl = target.matches?.("button, a, summary");
  if (onControl && ["Enter", " "].includes(event.key)) return event.repeat && event.preventDefault();

  const shortcut = BUTTON_KEYS[event.key.toLowerCase()];
  const button = shortcut && [...root.querySelectorAll(shortcut)].find((found) => found.offsetParent);
  const focused = editor.sentences.indexOf(target);
  const here = focused < 0 ? editor.cursor : focused;
  // By the key's place too, since French keyboards need Shift for digits.
  const digit = /^(?:Digit)?([1-9])$/.exec(/^\d$/.test(event.key) ? event.key : event.code)?.[1];

  if (button) button.click();
  else if (part(".editor").hidden) return;
  else if (digit) editor.choose(digit - 1);
  else if (event.key === "Enter") submit();
  else if (event.key in STEPS && editor.limits[1] && !(target.type === "radio" && /Left|Right/.test(event.key))) {
    editor.moveTo(here + STEPS[event.key]);
  } else if (event.key === " " && target.type !== "radio" && editor.limits[1]) event.repeat || editor.toggle(Math.max(here, 0));
  else return;
  event.preventDefault();
}
