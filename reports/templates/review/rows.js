// The page's rows, and what the other scripts share. Text from the data never becomes markup.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Right-to-left text in a name or a title must not reorder what stands beside it.
const isolated = (text) => element("bdi", "", text);

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

const byCode = (a, b) => (a.code > b.code) - (a.code < b.code);

const FINDINGS = {
  missing: {
    name: "Missing", asks: "Add",
    accept: "Add code", reject: "Do not add", unsure: "Not sure",
  },
  "more-specific": {
    name: "More specific", asks: "Change to",
    accept: "Change code", reject: "Keep as it is", unsure: "Not sure",
  },
  unsupported: {
    name: "Unsupported", asks: "Remove",
    accept: "Remove code", reject: "Keep code", unsure: "Not sure",
  },
};

const page = JSON.parse(byId("data").textContent);

function fromColumns(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, index) => {
    const record = { index };
    for (const name of names) record[name] = columns[name][index];
    return record;
  });
}

const documents = fromColumns(page.documents);
const rows = fromColumns(page.rows);
for (const each of documents) {
  each.name = each.encounter || each.id;
  each.rows = [];
}
for (const row of rows) {
  row.document = documents[row.document];
  row.document.rows.push(row);
}

// The reviewer; the rows that pass the filters, in order; the place reached; the row shown.
const sitting = { reviewer: "", listed: [], place: 0, row: undefined };
