"""The lists of ``cues.toml``, compiled into patterns that read a text once."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from icdbench.text.cues_page import KINDS

ROLES = (
    "stops",
    "forward",
    "next",
    "backward",
    "item",
    "either",
    "adjective",
    "itself",
    "inclusive",
)
STOPS_ALL = dict.fromkeys(KINDS, "stops")
SEPARATOR = re.compile(r"[\s-]+")

_CHOICE = re.compile(r"\(([^()]*)\)|<(\w+)>")
_SEMICOLON = re.compile(";")
_SEMICOLON_ROLES = {"negated": "stops", "family": "stops"}  # histories are listed with them
_DIGIT = re.compile(r"\d")
_WILDCARDS = {" ": r"[\s-]{1,12}", "#": r"\d"}


class Cue(NamedTuple):
    """A phrase of ``cues.toml`` in a text, with its role for each kind that it bears on."""

    start: int
    end: int
    phrase: str
    roles: dict[str, str]


class Lexicon(NamedTuple):
    """Patterns for lower-cased text, and what each phrase that they find does."""

    phrase: re.Pattern[str]
    roles: dict[str, dict[str, str]]  # phrase -> kind -> one of ROLES
    answers: frozenset[str]
    reversed_heading: re.Pattern[str]
    sections: dict[str, str]  # heading -> kind, or "" for one that only ends a section


def find_cues(words: str) -> list[Cue]:
    """Every cue and stop in a lower-cased text. Pseudo-cues are left out."""
    known = lexicon()
    cues = []
    # The pattern starts at the character before a word, which is quicker to find than a boundary.
    for match in known.phrase.finditer(" " + words):
        phrase = match["word"] or match.group()
        end = match.end() - 1
        start = end - len(phrase)
        roles = known.roles.get(phrase)
        if roles is None:
            phrase = SEPARATOR.sub(" ", phrase)
            roles = known.roles[_DIGIT.sub("#", phrase)]
        if roles or phrase in known.answers:
            cues.append(Cue(start, end, phrase, roles))
    for semicolon in _SEMICOLON.finditer(words):
        cues.append(Cue(semicolon.start(), semicolon.end(), ";", _SEMICOLON_ROLES))
    return cues


@cache
def lexicon() -> Lexicon:
    """Read and compile the packaged cue lists."""
    lists = tomllib.loads(files("icdbench.text").joinpath("cues.toml").read_text("utf-8"))
    words = lists["words"]
    answers = frozenset(_expand(lists["answers"], words))
    roles: dict[str, dict[str, str]] = defaultdict(dict)
    for phrase in answers.union(_expand(lists["pseudo"], words)):
        roles[phrase] = {}
    for phrase in _expand(lists["stops"], words):
        roles[phrase] = dict(STOPS_ALL)
    sections = dict.fromkeys(_expand(lists["other_headings"], words), "")
    for kind in KINDS:
        for role in ROLES:
            for phrase in _expand(lists[kind].get(role, []), words):
                roles[phrase][kind] = role
        sections.update(dict.fromkeys(_expand(lists[kind]["headings"], words), kind))

    plain = _trie(phrase for phrase in roles if phrase[0].isalpha())
    after_minus = _trie(phrase[1:] for phrase in roles if phrase[0] == "−")
    any_phrase = re.compile(rf"\W(?:(?P<word>{plain})|(?<=−){after_minus}|(?<=\+)ve)\b")
    backwards = _trie(heading[::-1] for heading in sections)
    reversed_heading = re.compile(rf"[:\n][ \t\r]{{0,80}}({backwards})\b")
    return Lexicon(any_phrase, dict(roles), answers, reversed_heading, sections)


def _expand(templates: Iterable[str], words: dict[str, list[str]]) -> Iterator[str]:
    for template in templates:
        choice = _CHOICE.search(template)
        if choice is None:
            yield template
            continue
        options = words[choice[2]] if choice[2] else choice[1].split("|")
        head, tail = template[: choice.start()], template[choice.end() :]
        yield from _expand([head + option + tail for option in options], words)


def _trie(phrases: Iterable[str]) -> str:
    """An alternation with common prefixes factored out, which tries longer phrases first."""
    tails = defaultdict(list)
    for phrase in phrases:
        tails[phrase[:1]].append(phrase[1:])
    branches = []
    for first in sorted(tails.keys() - {""}):
        branches.append(_WILDCARDS.get(first, re.escape(first)) + _trie(tails[first]))
    if "" in tails:
        branches.append("")
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
