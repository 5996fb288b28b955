// Files of verdicts. Each holds all that the page knows, so the latest file is always enough.

const HEADER = "item,verdict,judged_at,reviewer";
const LINE = /^(k\w+),(accept|reject|unsure|withdraw),([-\d]+T[\d:.]+Z),(?:"((?:[^"]|"")+)"|([^",]+))$/;
// As in runs/apostrophes.py: an apostrophe keeps a spreadsheet from running a name as a formula.
const FORMULA = /^'*\s*[=+\-@＝＋－＠]/;

function asLine(given) {
  const name = FORMULA.test(given.reviewer) ? `'${given.reviewer}` : given.reviewer;
  const time = new Date(given.time).toISOString();
  return `${given.item},${given.verdict},${time},"${name.replaceAll('"', '""')}"`;
}

function fromLine(line) {
  const [, item, verdict, time, quoted, bare] = LINE.exec(line) ?? [];
  if (!item || Number.isNaN(Date.parse(time))) return undefined;
  const name = quoted?.replaceAll('""', '"') ?? bare;
  const reviewer = tidyName(FORMULA.test(name) ? name.replace(/^'/, "") : name);
  return { item, reviewer, verdict, time: Date.parse(time), givenHere: false };
}

function fileName() {
  const now = new Date();
  const local = new Date(now - now.getTimezoneOffset() * 60000).toISOString();
  const when = local.slice(0, 19).replace("T", "-").replaceAll(":", "");
  const who = sitting.reviewer.match(/[\p{L}\p{N}]+/gu) ?? [];
  return [page.name, "verdicts", ...who, `${when}.csv`].join("-");
}

// Returns what to tell the reviewer.
function saveFile() {
  readAllStored();
  const lines = [...everyVerdict()].filter((given) => given.reviewer).map(asLine);
  if (!lines.length) return "There is no verdict to save yet.";
  const text = `\ufeff${HEADER}\r\n${lines.join("\r\n")}\r\n`;
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = fileName();
  link.click();
  markSaved();
  return `Saved ${counted(lines.length, "verdict")} to your downloads as ${link.download}.`;
}

// Takes in the whole file or nothing, and returns what to tell the reviewer.
async function openFile(file) {
  const [header, ...lines] = (await file.text()).trim().split(/\r?\n/);
  const read = lines.map(fromLine);
  if (header !== HEADER || read.includes(undefined)) {
    return `${file.name} is not as this page saves its files. Give it to icdbench review instead.`;
  }
  const keyOfItem = new Map([...itemOfKey].map(([key, item]) => [item, key]));
  const foreign = read.filter((given) => !keyOfItem.has(given.item));
  if (foreign.length) {
    const which = counted(foreign.length, "verdict");
    return `${file.name} was not opened: it has ${which} on rows of another review.`;
  }
  readAllStored();
  let news = 0;
  for (const { item, ...given } of read) news += keep(keyOfItem.get(item), given);
  return `${file.name}: ${counted(read.length, "verdict")}, ${number(news)} new.`;
}
