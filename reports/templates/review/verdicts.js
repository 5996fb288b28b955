// Each reviewer's latest verdict on each row, kept in the browser's storage.
// Every verdict has a storage key of its own, so that two tabs never write over each other.

const STORAGE_KEY = /^icdbench:verdict:(\w+):/;
const SAVED_AT = `icdbench:saved:${page.id}`;

const itemOfKey = new Map([
  ...Object.entries(page.unlisted),
  ...rows.map((row) => [row.key, row.item]),
]);
// By row key, then by reviewer in lower case: {reviewer, verdict, time, givenHere}.
const verdicts = new Map();
let savedAt = 0;

// Does nothing but warn where the browser forbids storage, or it is full.
function withStorage(use) {
  try {
    return use();
  } catch {
    byId("no-storage").hidden = false;
  }
}

// As `as_name` in audit/verdicts.py.
const tidyName = (name) => name.normalize("NFC").replace(/[\p{C}\p{Z}]+/gu, " ").trim();

// Returns whether the verdict was news.
function merge(key, given) {
  if (!verdicts.has(key)) verdicts.set(key, new Map());
  const name = given.reviewer.toLowerCase();
  const held = verdicts.get(key).get(name);
  if (held && held.time > given.time) return false;
  if (held && held.time === given.time && held.verdict === given.verdict) return false;
  verdicts.get(key).set(name, given);
  return true;
}

function keep(key, given) {
  const storageKey = `icdbench:verdict:${key}:${given.reviewer.toLowerCase()}`;
  const value = JSON.stringify([given.reviewer, given.verdict, given.time, given.givenHere]);
  if (!merge(key, given)) return false;
  withStorage(() => localStorage.setItem(storageKey, value));
  return true;
}

function keyOfRow(storageKey) {
  const key = STORAGE_KEY.exec(storageKey)?.[1];
  return itemOfKey.has(key) ? key : undefined;
}

function readStored(storageKey) {
  const key = keyOfRow(storageKey);
  if (!key && storageKey !== SAVED_AT) return;
  withStorage(() => {
    const value = JSON.parse(localStorage.getItem(storageKey));
    if (value === null) return;
    if (key) {
      const [reviewer, verdict, time, givenHere] = value;
      merge(key, { reviewer, verdict, time, givenHere });
    } else {
      savedAt = Math.max(savedAt, value);
    }
  });
}

const readAllStored = () => withStorage(() => Object.keys(localStorage).forEach(readStored));

function forgetStored() {
  withStorage(() => {
    for (const storageKey of Object.keys(localStorage).filter(keyOfRow)) {
      localStorage.removeItem(storageKey);
    }
  });
}

function give(row, verdict) {
  // A correction must be the later verdict, and unsaved, even if the clock was put back.
  const time = Math.max(Date.now(), (ownLatest(row)?.time ?? 0) + 1, savedAt + 1);
  keep(row.key, { reviewer: sitting.reviewer, verdict, time, givenHere: true });
}

function ownLatest(row) {
  return sitting.reviewer ? verdicts.get(row.key)?.get(sitting.reviewer.toLowerCase()) : undefined;
}

const stands = (given) => given.verdict !== "withdraw";
const decides = (given) => given.verdict === "accept" || given.verdict === "reject";
const standing = (row) => [...(verdicts.get(row.key)?.values() ?? [])].filter(stands);
const othersOf = (row) => standing(row).filter((given) => given !== ownLatest(row));

function ownVerdict(row) {
  const own = ownLatest(row);
  return own && stands(own) ? own.verdict : "";
}

// The verdict that `icdbench review --settle` has let stand, if any.
function settling(row) {
  const name = page.settled[row.item]?.toLowerCase();
  return standing(row).find((given) => decides(given) && given.reviewer.toLowerCase() === name);
}

function isInConflict(row) {
  const decisions = new Set(standing(row).filter(decides).map((given) => given.verdict));
  return decisions.size > 1 && !settling(row);
}

function* everyVerdict() {
  for (const [key, byReviewer] of verdicts) {
    for (const given of byReviewer.values()) yield { item: itemOfKey.get(key), ...given };
  }
}

const unsaved = () => [...everyVerdict()].filter((given) => given.givenHere && given.time > savedAt);

function markSaved() {
  savedAt = unsaved().reduce((latest, given) => Math.max(latest, given.time), savedAt);
  withStorage(() => localStorage.setItem(SAVED_AT, savedAt));
}

for (const [key, reviewer, verdict, time] of page.verdicts) {
  merge(key, { reviewer, verdict, time: time ? Date.parse(time) : 0, givenHere: false });
}
readAllStored();
