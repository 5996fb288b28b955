"""The lists of ``cues.toml``, compiled into patterns that read a text once."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

KINDS = ("negated", "history", "family")
SEPARATOR = re.compile(r"[\s-]+")

_CHOICE = re.compile(r"\(([^()]*)\)|<(\w+)>")


class Lexicon(NamedTuple):
    """Patterns for lower-cased text, and what each phrase that they find does."""

    phrase: re.Pattern[str]
    roles: dict[str, dict[str, str]]  # phrase -> kind -> forward, backward, item or stops
    heading: re.Pattern[str]
    sections: dict[str, str]  # heading -> kind, or "" for one that only ends a section


@cache
def lexicon() -> Lexicon:
    """Read and compile the packaged cue lists."""
    lists = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
    words = lists["words"]
    roles: dict[str, dict[str, str]] = defaultdict(dict)
    roles.update({phrase: {} for phrase in _expand(lists["pseudo"], words)})
    sections = dict.fromkeys(_expand(lists["other_headings"], words), "")
    for kind in KINDS:
        for phrase in _expand([*lists["stops"], *lists[kind]["stops"]], words):
            roles[phrase][kind] = "stops"
        for role in ("forward", "backward", "item"):
            for phrase in _expand(lists[kind][role], words):
                roles[phrase][kind] = role
        sections.update(dict.fromkeys(_expand(lists[kind]["headings"], words), kind))
    any_phrase = re.compile(rf"\b{_trie(roles)}\b")
    any_heading = re.compile(rf"\b({_trie(sections)})[ \t]*(?::|(?=\r?\n))")
    roles[";"] = dict.fromkeys(KINDS, "stops")
    return Lexicon(re.compile(f"{any_phrase.pattern}|;"), dict(roles), any_heading, sections)


def _expand(templates: Iterable[str], words: dict[str, list[str]]) -> Iterator[str]:
    for template in templates:
        if choice := _CHOICE.search(template):
            options = words[choice[2]] if choice[2] else choice[1].split("|")
            head, tail = template[: choice.start()], template[choice.end() :]
            yield from _expand((head + option + tail for option in options), words)
        else:
            yield template


def _trie(phrases: Iterable[str]) -> str:
    """An alternation with common prefixes factored out, which tries longer phrases first."""
    tails = defaultdict(list)
    for phrase in phrases:
        tails[phrase[:1]].append(phrase[1:])
    branches = [
        (r"[\s-]{1,12}" if first == " " else re.escape(first)) + _trie(rest)
        for first, rest in sorted(tails.items())
        if first
    ]
    if "" in tails:
        branches.append("")
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
