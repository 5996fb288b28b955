"""The rules against the labelled sentences in cue_cases/."""

import json
import re
from pathlib import Path

import pytest

from icdbench.text.cues import find_scopes

CASES = Path(__file__).with_name("cue_cases")
KIND_OF = {"N": "negated", "H": "history", "F": "family"}
LABELLED = re.compile(r"\{([NHF-]+) ([^}]*)\}")


def lines_of(name):
    lines = (CASES / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def relabelled(line, change_case=str):
    """The line with the labels that the rules give to its findings."""
    line = line.replace(r"\n", "\n").replace(r"\r", "\r").replace(r"\t", "\t")
    scopes = find_scopes(change_case(LABELLED.sub(r"\2", line)))

    def label(finding):
        start = len(LABELLED.sub(r"\2", line[: finding.start()]))
        end = start + len(finding[2])
        kinds = {scope.kind for scope in scopes if scope.start < end and start < scope.end}
        letters = "".join(letter for letter, kind in KIND_OF.items() if kind in kinds)
        return f"{{{letters or '-'} {finding[2]}}}"

    return LABELLED.sub(label, line).replace("\n", r"\n").replace("\r", r"\r").replace("\t", r"\t")


@pytest.mark.parametrize("change_case", [str, str.upper, str.lower])
def test_sentences_of_hospital_reports(change_case):
    lines = lines_of("reports.txt")
    assert [relabelled(line, change_case) for line in lines] == lines


@pytest.mark.parametrize("line", lines_of("layouts.txt"))
def test_layouts(line):
    assert relabelled(line) == line


@pytest.mark.xfail(strict=True)
@pytest.mark.parametrize("line", lines_of("known-misses.txt"))
def test_known_misses(line):
    assert relabelled(line) == line


@pytest.mark.parametrize("case", [json.loads(line) for line in lines_of("exports.jsonl")])
def test_exports(case):
    at = case["text"].lower().index(case["word"])
    kinds = [scope.kind for scope in find_scopes(case["text"]) if scope.start <= at < scope.end]
    assert kinds == case["expected"]
