// The LaTeX of some of a table's rows, by their first places. report/formats/latex_rows.py cuts
// the pieces.
function latexOfRows(pieces, places) {
  const blocks = [];
  for (const place of places) {
    const label = pieces.labels[place] ?? [];
    const lines = pieces.rows[place];
    const last = blocks.at(-1);
    const continues = last && last.label.join() === label.join();
    const isFull = continues && last.lines.length + lines.length > pieces.linesPerPage;
    if (continues && !isFull) last.lines.push(...lines);
    else blocks.push({ label, lines: [...lines] });
  }

  let latex = pieces.head;
  let used = 0;
  for (const { label, lines } of blocks) {
    while (lines.length < label.length) lines.push(" \\\\");
    if (used && used + lines.length > pieces.linesPerPage) {
      latex += pieces.turn;
      used = 0;
    }
    latex += "\\midrule\n" + lines.map((line, i) => `${label[i] ?? ""}${line}\n`).join("");
    used += lines.length + pieces.linesPerRule;
  }
  return latex + pieces.foot;
}
