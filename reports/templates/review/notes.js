// An encounter's notes and recorded codes: unpacking them, and marking the evidence.

let unpacked = { block: undefined, records: undefined };

async function unpack(block) {
  // The parser may be in the middle of a block until the next one begins.
  while (document.readyState === "loading" && !byId(`block-${block + 1}`)) {
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const packed = atob(byId(`block-${block}`).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

async function recordOf({ block, index }) {
  if (unpacked.block !== block) unpacked = { block, records: unpack(block) };
  return (await unpacked.records)[index];
}

// The note's text, with the evidence in a <mark> and each driving word in a <strong>.
function marked(text, row) {
  const characters = Array.from(text); // offsets count characters, and JavaScript counts halves
  const edges = [...new Set([0, ...row.span, ...row.marks.flat(), characters.length])];
  edges.sort((a, b) => a - b);
  const covers = ([start, end], at) => start <= at && at < end;
  const evidence = element("mark");
  const pieces = [];
  for (let i = 0; i + 1 < edges.length; i++) {
    const plain = characters.slice(edges[i], edges[i + 1]).join("");
    const isWord = row.marks.some((mark) => covers(mark, edges[i]));
    const piece = isWord ? element("strong", "", plain) : plain;
    if (!covers(row.span, edges[i])) {
      pieces.push(piece);
      continue;
    }
    if (!evidence.hasChildNodes()) pieces.push(evidence);
    evidence.append(piece);
  }
  return pieces;
}

function article(facts, pieces) {
  const heading = element("h3", "", ...facts.filter(Boolean).map(isolated));
  return element("article", "", heading, element("div", "text", ...pieces));
}

function drawNotes(row, notes) {
  const articles = notes.map((note, place) => {
    const which = notes.length > 1 ? `${place + 1} of ${notes.length}` : "";
    const facts = [`Note ${note.note_id}`, note.type, note.date, which];
    return article(facts, place === row.note ? marked(note.text, row) : [note.text]);
  });
  if (row.note === null && row.evidence) {
    const heading = notes.length ? "Evidence" : "Excerpt (the run does not hold the whole note)";
    articles.unshift(article([heading], [element("mark", "", row.evidence)]));
  }
  byId("notes").replaceChildren(...articles);
  scrollToEvidence();
}

function scrollToEvidence() {
  const notes = byId("notes");
  const evidence = notes.querySelector("mark");
  notes.scrollTop = 0;
  if (!evidence) return;
  const below = evidence.getBoundingClientRect().top - notes.getBoundingClientRect().top;
  notes.scrollTop = below - notes.clientHeight / 3;
}
