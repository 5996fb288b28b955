"use strict";

{% include "filter.js" %}

{% include "latex.js" %}

const LONG_TABLE = 60; // rows, beyond which a table scrolls in a box of its own
const PAPER_WIDTH = 950; // pixels on screen that fit a page in print's smaller type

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

function filterBy(table, rows, query) {
  const names = rows.map(namesOf);
  const keeps = parseQuery(query, names);
  rows.forEach((row, place) => (row.hidden = !keeps(names[place])));
  markRepeats(table);
}

// The LaTeX of the rows that are shown, in their order.
function shownLatex(table, rows, whole, pieces) {
  const shown = [...table.tBodies[0].rows].filter((row) => !row.hidden);
  const isWhole = rows.every((row, place) => row === shown[place]);
  return isWhole || !pieces ? whole : latexOfRows(pieces, shown.map((row) => rows.indexOf(row)));
}

async function copy(button, source, latex) {
  try {
    await navigator.clipboard.writeText(latex);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy LaTeX"), 1500);
  } catch {
    // The browser refused the clipboard, so show the text ready to be copied.
    source.value = latex;
    source.hidden = false;
    source.select();
  }
}

// A table that lacks room puts intervals below their values. If it still does, it scrolls.
function fit(table) {
  const box = table.parentElement;
  const overflows = () => box.scrollWidth > box.clientWidth;
  box.className = "scroll";
  box.classList.toggle("stacked-on-paper", box.scrollWidth > PAPER_WIDTH);
  box.classList.toggle("stacked", overflows());
  if (overflows()) pinNames(table);
  else box.classList.toggle("unboxed", table.rows.length <= LONG_TABLE);
}

// Keeps the first column of text in view, and in a table of blocks the second too.
function pinNames(table) {
  const headings = [...table.querySelectorAll("th[scope=col]")];
  const first = headings.findIndex((heading) => !heading.matches(".number"));
  const hasSecond = table.matches(".blocks:has(.number)") && !headings[1].matches(".number");
  for (const row of table.querySelectorAll("tr:not(.spans)")) {
    row.cells[first]?.classList.add("name");
    if (hasSecond) row.cells[1].classList.add("name");
  }
  table.parentElement.classList.add("pinned");
  table.style.setProperty("--first-name", `${headings[first]?.getBoundingClientRect().width}px`);
}

function addTools(table) {
  const tools = table.closest("section").querySelector(".tools");
  const [filter, button, source, count] = tools.children;
  const pieces = JSON.parse(tools.querySelector("script")?.textContent ?? "null");
  const rows = [...table.tBodies[0].rows];
  filter.addEventListener("input", () => {
    filterBy(table, rows, filter.value);
    const shown = rows.filter((row) => !row.hidden).length;
    button.disabled = shown === 0;
    if (count) count.value = shown < rows.length ? `${shown} of ${rows.length} rows` : "";
    fit(table);
  });
  button.addEventListener("click", () => {
    copy(button, source, shownLatex(table, rows, source.defaultValue, pieces));
  });
  for (const heading of table.querySelectorAll("th[scope=col]")) {
    heading.addEventListener("click", () => {
      sortBy(table, heading);
      fit(table);
    });
  }
  markRepeats(table);
}

const tables = [...document.querySelectorAll("table")];
const contents = document.querySelector("nav details") ?? {};
const narrow = matchMedia("(max-width: 60rem)");
let fittedTo = 0;

// A phone also reports a resize when its address bar slides away, which must close nothing.
function layOut() {
  if (innerWidth === fittedTo) return;
  fittedTo = innerWidth;
  contents.open = !narrow.matches;
  tables.forEach(fit);
  for (const picture of document.querySelectorAll(".picture")) {
    picture.classList.toggle("overflows", picture.scrollWidth > picture.clientWidth);
  }
}

tables.forEach(addTools);
layOut();
addEventListener("resize", layOut);
addEventListener("click", (event) => {
  if (narrow.matches && event.target.closest("nav a")) contents.open = false;
});
addEventListener("beforeprint", () => {
  for (const part of document.querySelectorAll("#terms details")) part.open = true;
});
