"use strict";

// A block prints its label once, whichever rows are shown and in whatever order.
function markRepeats(table) {
  let label = null;
  for (const row of table.querySelectorAll(".blocks tbody tr:not([hidden])")) {
    row.classList.toggle("repeat", row.cells[0].textContent === label);
    label = row.cells[0].textContent;
  }
}

function sortBy(table, heading) {
  const numeric = heading.classList.contains("number");
  const current = heading.getAttribute("aria-sort");
  const descending = current ? current === "ascending" : numeric;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const order = (rowA, rowB) => {
    const [a, b] = [rowA, rowB].map((row) => row.cells[heading.cellIndex]);
    const sign = descending ? -1 : 1;
    if (!numeric) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const [x, y] = [a.dataset.value, b.dataset.value];
    return x && y ? sign * (x - y) : !x - !y; // undefined values go last
  };
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort(order));
  markRepeats(table);
}

function filterBy(table, query) {
  const words = query.toLowerCase().split(/\s+/);
  for (const row of table.tBodies[0].rows) {
    const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
  markRepeats(table);
}

async function copy(button, source) {
  try {
    await navigator.clipboard.writeText(source.value);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy LaTeX"), 1500);
  } catch {
    // The browser refused the clipboard, so show the text ready to be copied.
    source.hidden = false;
    source.select();
  }
}

for (const table of document.querySelectorAll("table")) {
  const [filter, button, source] = table.closest("section").querySelector(".tools").children;
  filter.addEventListener("input", () => filterBy(table, filter.value));
  button.addEventListener("click", () => copy(button, source));
  for (const heading of table.querySelectorAll("th[scope=col]")) {
    heading.addEventListener("click", () => sortBy(table, heading));
  }
  markRepeats(table);
}
