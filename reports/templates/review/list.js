// The list of rows: its filters and orders. Only the entries in view are drawn.

const ENTRY_HEIGHT = 52; // pixels, as in style.css
const SPARE_ENTRIES = 6;

const STATUSES = {
  "": () => true,
  open: (row) => !ownVerdict(row),
  untouched: (row) => !standing(row).length,
  accept: (row) => ownVerdict(row) === "accept",
  reject: (row) => ownVerdict(row) === "reject",
  unsure: (row) => ownVerdict(row) === "unsure",
  conflict: isInConflict,
};

const naturally = new Intl.Collator("en", { numeric: true }).compare;
const ORDERS = {
  sheet: () => 0,
  score: (a, b) => b.score - a.score,
  encounter: ({ document: a }, { document: b }) => naturally(a.id, b.id) || a.index - b.index,
  code: byCode,
};

function searchable(row) {
  const { id, patient, encounter } = row.document;
  const codes = [row.code, row.code.replace(".", ""), row.replaces];
  row.searchable ??= [...codes, row.title, id, patient, encounter, row.flags, row.evidence]
    .join("\n")
    .toLowerCase();
  return row.searchable;
}

// A row stays listed after its verdict until the filters change, so that one can go back to it.
function applyFilters() {
  const finding = byId("finding").value;
  const terms = byId("search").value.toLowerCase().match(/\S+/g) ?? [];
  sitting.listed = rows
    .filter((row) => !finding || row.finding === finding)
    .filter(STATUSES[byId("status").value])
    .filter((row) => terms.every((term) => searchable(row).includes(term)))
    .sort(ORDERS[byId("order").value]);
  byId("count").textContent = counted(sitting.listed.length, "row");
  byId("entries").style.height = `${sitting.listed.length * ENTRY_HEIGHT}px`;
}

function statusTag(row) {
  if (isInConflict(row)) return element("span", "tag conflict", "Conflict");
  const own = ownVerdict(row);
  const words = { accept: "Accepted", reject: "Rejected", unsure: "Not sure" };
  if (own) return element("span", `tag ${own}`, words[own]);
  return othersOf(row).length ? element("span", "tag", "Judged by others") : "";
}

function entry(row) {
  const change = element("b", "", `${FINDINGS[row.finding].asks} `, isolated(row.code));
  const button = element(
    "button",
    "entry",
    element("span", "what", change, " ", isolated(row.title)),
    element("span", "faint", isolated(row.document.name), ` · ${row.score.toFixed(3)}`),
    statusTag(row),
  );
  button.dataset.row = row.index;
  button.ariaCurrent = row === sitting.row;
  return button;
}

function drawList() {
  const { scrollTop, clientHeight } = byId("list");
  const first = Math.max(0, Math.floor(scrollTop / ENTRY_HEIGHT) - SPARE_ENTRIES);
  const last = Math.ceil((scrollTop + clientHeight) / ENTRY_HEIGHT) + SPARE_ENTRIES;
  const entries = sitting.listed.slice(first, last).map(entry);
  for (const each of entries) each.tabIndex = -1; // the keys J and K move through them
  byId("entries").style.paddingTop = `${first * ENTRY_HEIGHT}px`;
  byId("entries").replaceChildren(...entries);
}

function scrollListToRow() {
  const list = byId("list");
  const top = sitting.listed.indexOf(sitting.row) * ENTRY_HEIGHT;
  const withNextInView = top + 2 * ENTRY_HEIGHT - list.clientHeight;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, withNextInView));
}

function drawProgress() {
  let judged = 0;
  let shared = 0;
  let agreed = 0;
  let conflicts = 0;
  for (const row of rows) {
    if (!verdicts.has(row.key)) continue;
    const decisions = standing(row).filter(decides);
    judged += Boolean(ownVerdict(row));
    if (decisions.length < 2) continue;
    shared += 1;
    agreed += decisions.every((given) => given.verdict === decisions[0].verdict);
    conflicts += isInConflict(row);
  }
  byId("bar").max = rows.length;
  byId("bar").value = judged;
  // Before a name is given, "0 judged" would look as if the last sitting were lost.
  const progress = `${number(judged)} of ${number(rows.length)} judged`;
  byId("progress").textContent = sitting.reviewer ? progress : counted(rows.length, "row");
  byId("agreement").hidden = !shared;
  byId("agreement").textContent =
    `Agreed on ${number(agreed)} of ${counted(shared, "shared row")}; ` +
    counted(conflicts, "conflict");
  const waiting = unsaved().length;
  byId("save").textContent = waiting ? `Save verdicts (${number(waiting)} new)` : "Save verdicts";
}
