// Which of a table's rows a query keeps.

const tidy = (text) => text.toLowerCase().replace(/[†‡]/g, "").replace(/\s+/g, " ").trim();
const componentNames = JSON.parse(document.querySelector("main")?.dataset.componentNames ?? "[]");

// A row's cells of text, the parts of "embedding + classifier (aggregation)", and their names on
// the command line.
function namesOf(row) {
  const cells = [...row.querySelectorAll("td:not(.number)")].map((cell) => cell.textContent);
  const pieces = cells.flatMap((text) => text.split(/ \+ |\n/));
  const parts = pieces.flatMap((text) => tidy(text).match(/^(.*) \((.*)\)$/)?.slice(1) ?? []);
  const titles = [...cells, ...pieces, ...parts].map(tidy);
  const known = componentNames.filter(([title]) => titles.includes(tidy(title)));
  return [...titles, ...known.map(([, name]) => tidy(name))];
}

// Words match from their start, and a number only whole: 1 is not the start of 19 or 1,000.
function mentions(words) {
  const literal = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const start = /^[a-z\d]/.test(words) ? "(?<![a-z\\d])" : "";
  const end = /(^| )\d+$/.test(words) ? "(?!,?\\d)" : "";
  const pattern = new RegExp(start + literal + end);
  return (names) => names.some((name) => pattern.test(name));
}

// A test of a row's names. `table` has the names of every row.
function parseQuery(query, table) {
  const tests = [];
  const words = [];
  for (const [, minus, quoted, word] of query.matchAll(/(-?)(?:["“]([^"”]*)["”]?|(\S+))/g)) {
    const term = tidy(quoted ?? word);
    if (term === "" || term === "-") continue;
    const isNamed = (names) => names.includes(term);
    const test = quoted && table.some(isNamed) ? isNamed : mentions(term);
    if (minus) tests.push((names) => !test(names));
    else if (quoted) tests.push(test);
    else words.push(term);
  }
  // Words that stand together somewhere in the table, as in "Cohort 1", are meant together.
  const phrase = mentions(words.join(" "));
  tests.push(...(table.some(phrase) ? [phrase] : words.map(mentions)));
  return (names) => tests.every((test) => test(names));
}
