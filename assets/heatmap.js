// Shows a table from ratcot.charts, and lights a word's links in the other language when it is pointed at.

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".heatmap");
  const content = root.querySelector(".content");
  const tip = root.querySelector(".tip");
  content.innerHTML = data.html; // escaped where it is built
  const words = new Map([...content.querySelectorAll(".word")].map((word) => [word.dataset.word, word]));
  let lit = [];

  function light(word) {
    for (const other of lit) other.classList.remove("lit");
    tip.hidden = !word;
    if (!word) return;
    const linked = word.dataset.links.split(" ").filter(Boolean).map((key) => words.get(key));
    lit = [word, ...linked];
    for (const other of lit) other.classList.add("lit");

    const describe = (one) => `${one.textContent} ${one.dataset.weight}`;
    tip.textContent = `${describe(word)} of its sentence ↔ ${linked.map(describe).join(", ") || "no link"}`;
    const frame = root.getBoundingClientRect();
    const box = word.getBoundingClientRect();
    tip.style.left = "0";
    const left = Math.min(box.left - frame.left, frame.width - tip.offsetWidth - 4);
    tip.style.left = `${root.scrollLeft + Math.max(0, left)}px`;
    tip.style.top = `${box.top - frame.top - tip.offsetHeight - 6}px`;
  }

  light(null);
  content.onpointerover = (event) => light(event.target.closest(".word"));
  content.onmouseleave = () => light(null);
}
