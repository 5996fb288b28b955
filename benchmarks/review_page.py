"""How fast a large review page opens and answers, in Chromium.

Each row has an encounter of its own, whose notes are CodiEsp cases drawn at random.

Usage: python benchmarks/review_page.py CODIESP [--rows 10000] [--notes 4] [--out FOLDER]
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import icdbench
from icdbench.audit.sheet import write_review
from icdbench.audit.worklist import CHANGES, MORE_SPECIFIC, Worklist
from icdbench.codes.lists import diagnosis_titles
from icdbench.codes.spelling import dotted
from icdbench.datasets.note_set import load_cohort
from icdbench.datasets.settings import CohortSettings, DataSettings

RECORDED = 12
ROUNDS = 5
# Playwright's own waiting looks only every half second after a while.
EVIDENCE_SHOWS = """async () => {
    do await new Promise(requestAnimationFrame); while (!document.querySelector("#notes mark"));
}"""


def make_worklist(texts, rows, notes_each):
    rng = np.random.default_rng(0)
    titled = [(dotted(code, 10), title) for code, title in diagnosis_titles(10).items()]
    findings, notes, recorded = [], [], []
    for number in range(rows):
        document = f"E{number:07}"
        for text in rng.integers(len(texts), size=notes_each):
            notes.append((document, f"N{len(notes):08}", "Progress", "2025-03-01", texts[text]))
        codes = [titled[at] for at in rng.choice(len(titled), RECORDED + 1, replace=False)]
        recorded += [(document, *code) for code in codes[1:]]
        finding = list(CHANGES)[number * len(CHANGES) // rows]
        code, title = codes[1] if CHANGES[finding] == "remove" else codes[0]
        text = notes[-1][-1]
        start = len(text) // 2
        findings.append(
            {
                "patient_id": f"P{number:07}",
                "encounter_id": document,
                "document_id": document,
                "finding": finding,
                "code": code,
                "title": title,
                "score": 1 - number / rows / 2,
                "replaces": codes[1][0] if finding == MORE_SPECIFIC else "",
                "flags": "",
                "words": text[start + 20 : start + 30],
                "evidence": text[start : start + 200],
                "note": len(notes) - 1,
                "start": start,
                "end": start + 200,
                "marks": [(start + 20, start + 30)],
            }
        )
    return Worklist(
        pd.DataFrame(findings),
        pd.DataFrame(notes, columns=["document_id", "note_id", "type", "date", "text"]),
        pd.DataFrame(recorded, columns=["document_id", "code", "title"]),
        "The findings are made up.",
        synthetic=True,
    )


def timed(action):
    began = perf_counter()
    action()
    return perf_counter() - began


def time_opening(context, address):
    """Seconds until the first row's evidence shows, and until the whole file is read."""
    page = context.new_page()
    began = perf_counter()
    page.goto(address, wait_until="commit")
    page.evaluate(EVIDENCE_SHOWS)
    first = perf_counter() - began
    page.wait_for_load_state()
    whole = perf_counter() - began
    page.close()
    return first, whole


def report_opening(context, address, state):
    first, whole = zip(*(time_opening(context, address) for _ in range(ROUNDS)), strict=True)
    print(f"Open, {state}: first note {median(first):.2f} s, whole file {median(whole):.2f} s")


def time_page(folder, sheet, items):
    address = sheet.with_suffix(".html").as_uri()
    judged = folder / "judged.csv"
    verdicts = {"verdict": "accept", "judged_at": "2025-04-01T09:00:00.000Z", "reviewer": "one"}
    pd.DataFrame({"item": items, **verdicts}).to_csv(judged, index=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context(offline=True)
        report_opening(context, address, "no verdicts")

        page = context.new_page()
        page.goto(address)
        page.fill("#name", "two")
        page.keyboard.press("Enter")
        page.set_input_files("#files", judged)
        page.wait_for_selector("#message:has-text('new')")

        def judge():
            page.keyboard.press("y")
            page.evaluate(EVIDENCE_SHOWS)

        print(f"A verdict and the next note: {median(timed(judge) for _ in range(50)):.3f} s")
        print(f"Search: {timed(lambda: page.fill('#search', 'fever')):.3f} s")
        print(f"Sort: {timed(lambda: page.select_option('#order', 'encounter')):.3f} s")
        page.close()
        report_opening(context, address, "every row judged")
    print(f"icdbench.review: {timed(lambda: icdbench.review(folder, judged)):.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("codiesp", type=Path)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--notes", type=int, default=4, help="in each encounter")
    parser.add_argument("--out", type=Path, help="keep the page in this folder")
    arguments = parser.parse_args()

    cohort = load_cohort(arguments.codiesp, DataSettings(), CohortSettings(unit="encounter"))
    worklist = make_worklist(cohort.text.to_pylist(), arguments.rows, arguments.notes)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.out or Path(scratch)).resolve()
        began = perf_counter()
        sheet, rows = write_review(folder, worklist)
        print(
            f"{len(rows):,} rows, {worklist.notes['text'].str.len().sum() / 1e6:.0f} MB of notes: "
            f"a page of {sheet.with_suffix('.html').stat().st_size / 1e6:.0f} MB, "
            f"written in {perf_counter() - began:.1f} s"
        )
        time_page(folder, sheet, rows["item"])


if __name__ == "__main__":
    main()
