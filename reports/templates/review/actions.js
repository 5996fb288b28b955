// What the buttons and keys do, and how a sitting starts.

const REVIEWER = "icdbench:reviewer";
const VIEW = `icdbench:view:${page.id}`;
// The search is never stored: it may hold a patient's id.
const REMEMBERED = ["finding", "status", "order"];
const isNarrow = matchMedia("(max-width: 1050px)"); // as in style.css
const undoable = [];

function say(text) {
  byId("message").textContent = text;
}

function redraw() {
  if (sitting.row) drawVerdicts(sitting.row);
  drawProgress();
  drawList();
  byId("undo").disabled = !undoable.length;
}

function show(row) {
  sitting.row = row;
  const place = sitting.listed.indexOf(row) + 1;
  byId("place").textContent = `${place ? number(place) : "–"} of ${number(sitting.listed.length)}`;
  byId("row").hidden = !row;
  byId("no-rows").hidden = Boolean(row);
  for (const button of [...verdictButtons, byId("clear")]) button.disabled = !row;
  if (row) {
    drawQuestion(row);
    drawEncounter(row);
  }
  if (place) {
    sitting.place = place - 1;
    scrollListToRow();
  }
  redraw();
  const view = [row?.key, ...REMEMBERED.map((id) => byId(id).value)];
  withStorage(() => localStorage.setItem(VIEW, JSON.stringify(view)));
}

// From a row that is not listed, such as another finding of the encounter, back to the list.
function move(by) {
  const isListed = sitting.listed[sitting.place] === sitting.row;
  const row = sitting.listed[sitting.place + (isListed ? by : 0)];
  if (row) show(row);
  return Boolean(row);
}

function moveToUnjudged() {
  const ahead = sitting.listed.slice(sitting.place + 1);
  const row = [...ahead, ...sitting.listed].find(STATUSES.open);
  if (row) show(row);
  else say("You have judged every row in the list.");
}

function filter(wanted) {
  applyFilters();
  show(sitting.listed.includes(wanted) ? wanted : sitting.listed[0]);
}

function judge(verdict) {
  const { row } = sitting;
  if (!row || (verdict === "withdraw" && !ownVerdict(row))) return;
  if (!sitting.reviewer) return askName();
  undoable.push({ row, verdict: ownVerdict(row) || "withdraw" });
  give(row, verdict);
  const done = `Last verdict, on ${row.code}: ${FINDINGS[row.finding][verdict] ?? "Cleared"}.`;
  const hasMoved = verdict !== "withdraw" && move(1);
  say(hasMoved || verdict === "withdraw" ? done : `${done} That was the last row in the list.`);
  if (!hasMoved) redraw();
}

function undo() {
  if (!undoable.length) return;
  const { row, verdict } = undoable.pop();
  give(row, verdict);
  say(`Your last verdict, on ${row.code}, is undone.`);
  show(row);
}

function save() {
  say(saveFile());
  redraw();
}

async function openFiles() {
  const reports = [];
  for (const file of byId("files").files) reports.push(await openFile(file));
  byId("files").value = "";
  say(reports.join(" "));
  filter(sitting.row);
}

function forget() {
  readAllStored();
  if (unsaved().length) return alert("Some verdicts are in no file yet. Press Save verdicts first.");
  const question = "Remove these verdicts from this browser? Only your saved files will have them.";
  if (!confirm(question)) return;
  forgetStored();
  location.reload();
}

function askName() {
  byId("name").value = sitting.reviewer;
  byId("naming").showModal();
  byId("name").select();
}

function setReviewer(name) {
  sitting.reviewer = name;
  undoable.length = 0;
  const label = element("span", "wide", "Reviewer: ");
  byId("reviewer").replaceChildren(label, isolated(name || "No name"));
}

function takeName() {
  setReviewer(tidyName(byId("name").value));
  withStorage(() => {
    sessionStorage.setItem(REVIEWER, sitting.reviewer);
    localStorage.setItem(REVIEWER, sitting.reviewer);
  });
  applyFilters();
  const staysPut = sitting.listed.includes(sitting.row) && !ownVerdict(sitting.row);
  show(staysPut ? sitting.row : (sitting.listed.find(STATUSES.open) ?? sitting.listed[0]));
}

function showList(isShown) {
  document.body.classList.toggle("listing", isShown);
  byId("show-list").textContent = isShown ? "Back" : "List";
  scrollListToRow();
  drawList();
  scrollToEvidence();
}

function showHelp() {
  byId("help").showModal();
  byId("help").scrollTop = 0;
}

const focusNotes = () => byId("notes").focus({ preventScroll: true });

// Not A and R: to remove a code is to accept the change.
const VERDICT_KEYS = {
  y: "accept", n: "reject", u: "unsure", c: "withdraw",
  1: "accept", 2: "reject", 3: "unsure",
};
const KEYS = {
  j: () => move(1),
  arrowright: () => move(1),
  k: () => move(-1),
  arrowleft: () => move(-1),
  o: moveToUnjudged,
  z: undo,
  e: scrollToEvidence,
  s: save,
  h: showHelp,
  "/": () => byId("search").select(),
};

function onKey(event) {
  const key = event.key?.toLowerCase();
  const hasControl = event.ctrlKey || event.metaKey;
  if (hasControl && key === "s") {
    event.preventDefault(); // the browser would save the page, with the notes and no verdicts
    return save();
  }
  if (hasControl || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.id === "search") {
    if (key === "enter") focusNotes();
    return;
  }
  if (!VERDICT_KEYS[key] && !KEYS[key]) return;
  event.preventDefault();
  // A key that is held down moves through the rows, but never judges them.
  if (event.repeat && !/^(j|k|arrow.*)$/.test(key)) return;
  if (VERDICT_KEYS[key]) judge(VERDICT_KEYS[key]);
  else KEYS[key]();
  if (key !== "/" && key !== "h") focusNotes();
}

function onClick(event) {
  const button = event.target.closest("main button");
  if (button?.dataset.row) {
    show(rows[button.dataset.row]);
    showList(false);
  }
  // A double click would judge the next row unseen.
  if (button?.dataset.verdict && event.detail < 2) judge(button.dataset.verdict);
  if (button && event.detail) focusNotes();
}

function listen() {
  const clicks = {
    reviewer: askName,
    save,
    open: () => byId("files").click(),
    "show-help": showHelp,
    "show-list": () => showList(!document.body.classList.contains("listing")),
    undo,
    clear: () => judge("withdraw"),
    previous: KEYS.k,
    next: KEYS.j,
    forget,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  for (const id of ["search", ...REMEMBERED]) byId(id).addEventListener("input", () => filter());
  byId("files").addEventListener("change", openFiles);
  byId("naming").addEventListener("submit", takeName);
  byId("naming").addEventListener("close", focusNotes);
  byId("list").addEventListener("scroll", drawList);
  addEventListener("resize", drawList);
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  addEventListener("storage", onOtherTab);
  addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());
}

let pendingRedraw;

// Opening a file in another tab sends an event for each verdict, so drawing waits for the last.
function onOtherTab(event) {
  if (event.key !== SAVED_AT && !keyOfRow(event.key)) return;
  readStored(event.key);
  clearTimeout(pendingRedraw);
  pendingRedraw = setTimeout(redraw, 20);
}

function start() {
  const findings = new Set(rows.map((row) => row.finding));
  for (const finding of findings) byId("finding").add(new Option(FINDINGS[finding].name, finding));
  const [key, ...choices] = withStorage(() => JSON.parse(localStorage.getItem(VIEW))) ?? [];
  choices.forEach((choice, at) => (byId(REMEMBERED[at]).value = choice));
  byId("record").open = !isNarrow.matches;
  listen();

  // A reload keeps the tab's reviewer. A new tab asks, since the computer may be a shared one.
  const ofThisTab = withStorage(() => sessionStorage.getItem(REVIEWER));
  setReviewer(ofThisTab ?? "");
  filter(rows.find((row) => row.key === key));
  focusNotes();
  if (!ofThisTab) {
    askName();
    byId("name").value = withStorage(() => localStorage.getItem(REVIEWER)) ?? "";
    byId("name").select();
  }
}

start();
