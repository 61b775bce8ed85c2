// Shows a table from ratcot.charts.marks.

export default function ({ data, parentElement }) {
  parentElement.querySelector(".frame").innerHTML = data.html; // escaped where it is built
}
