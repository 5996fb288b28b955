// The row under review: its question, its encounter, and the verdicts on it.

const verdictButtons = [...document.querySelectorAll("[data-verdict]")];

function drawQuestion(row) {
  const { name, patient, encounter } = row.document;
  const finding = FINDINGS[row.finding];
  const ids = Object.entries({ [encounter ? "Encounter" : "Document"]: name, Patient: patient })
    .filter(([, id]) => id)
    .map(([what, id]) => element("span", "", `${what} `, isolated(id)));
  byId("kind").textContent = finding.name;
  byId("flags").textContent = row.flags && `Mention: ${row.flags}`;
  byId("score").textContent = `Score ${row.score.toFixed(3)}`;
  byId("ids").replaceChildren(...ids);
  byId("asks").textContent = finding.asks;
  byId("code").textContent = row.code;
  byId("title").textContent = row.title;
  byId("replaces").textContent = row.replaces && `In place of ${row.replaces}`;
  byId("words").textContent = aboutEvidence(row);
  for (const button of verdictButtons) {
    button.firstChild.textContent = finding[button.dataset.verdict];
  }
}

function aboutEvidence(row) {
  if (!row.evidence) return "No word in the notes speaks for this code.";
  if (row.finding === "unsupported") return "The nearest support is marked. It may be irrelevant.";
  return row.words && `Strongest words: ${row.words}`;
}

function drawRecorded(row, recorded) {
  const concerned = row.finding === "unsupported" ? row.code : row.replaces;
  // The code in question comes first, then those of its category, then the rest.
  const nearness = ({ code }) => 2 * (code === concerned) + code.startsWith(row.code.slice(0, 3));
  const inOrder = [...recorded].sort((a, b) => nearness(b) - nearness(a) || byCode(a, b));
  const lines = inOrder.map(({ code, title }) => {
    const className = code === concerned ? "concerned" : "";
    return element("li", className, element("b", "", code), " ", isolated(title));
  });
  byId("record").firstElementChild.textContent = `Recorded codes (${recorded.length})`;
  byId("recorded").replaceChildren(...lines);
  const replaced = recorded.find(({ code }) => code === row.replaces);
  if (replaced) byId("replaces").textContent = `In place of ${replaced.code} ${replaced.title}`;
}

async function drawEncounter(row) {
  // Never the last row's notes under this row's question, not even for a moment.
  byId("notes").replaceChildren();
  byId("recorded").replaceChildren();
  byId("record").scrollTop = 0;
  try {
    const { notes, recorded } = await recordOf(row.document);
    if (row !== sitting.row) return;
    drawRecorded(row, recorded);
    drawNotes(row, notes);
  } catch {
    const problem = "The notes cannot be shown. Copy the page again, or use a newer browser.";
    if (row === sitting.row) byId("notes").replaceChildren(element("p", "alert", problem));
  }
}

function described(row, given) {
  const when = new Date(given.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return element(
    "li",
    "",
    isolated(given.reviewer || "(no name)"),
    `: ${FINDINGS[row.finding][given.verdict]}`,
    given.time ? `, ${when}` : "",
    given === settling(row) ? " (this verdict stands)" : "",
  );
}

function drawVerdicts(row) {
  const own = ownVerdict(row);
  for (const button of verdictButtons) button.ariaPressed = button.dataset.verdict === own;
  byId("clear").disabled = !own;

  const others = byId("others");
  const [summary, list] = others.children;
  others.hidden = !othersOf(row).length;
  // Folded until this reviewer has judged, so that a second opinion is an independent one.
  others.open = Boolean(own) || isInConflict(row);
  others.className = isInConflict(row) ? "conflict" : "";
  summary.textContent = isInConflict(row) ? "Reviewers disagree" : "Verdicts so far";
  list.replaceChildren(...standing(row).map((given) => described(row, given)));

  const siblings = row.document.rows.filter((other) => other !== row);
  byId("siblings").replaceChildren(...siblings.map(entry));
  byId("siblings").previousElementSibling.hidden = !siblings.length;
}
