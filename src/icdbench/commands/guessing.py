"""A suite file with guesses at a table's columns, which `icdbench inspect` leaves for the user."""

import json
import re
from collections.abc import Mapping
from os.path import relpath
from pathlib import Path
from typing import Any

from icdbench.commands.arguments import Options, Places
from icdbench.commands.resolving import resolve_suite
from icdbench.datasets.columns import header_key
from icdbench.datasets.guessing import Guess, guess_columns
from icdbench.datasets.headers import is_of_procedures
from icdbench.datasets.layouts import Layout, detect
from icdbench.datasets.own_names import UNNAMED
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.table_files import parts_of, tables_in
from icdbench.errors import InputError
from icdbench.files import numbered, write_text
from icdbench.suites.builtin import BUILT_IN

# What the file says of a column for which there is no guess.
_WITHOUT = {
    "patient_id": "Needed: name the column that tells patients apart",
    "text": "Needed: name the column of notes",
    "codes": 'Needed: name the columns of codes, as in ["DX1", "DX2"]',
    "encounter_id": "Without it, each note is its own encounter",
    "time": "Without it, notes are in the file's order",
}


def write_guesses(suite: str, data: str, options: Options) -> Path | None:
    """Write a file that extends a `suite` for some `data`, in the current folder.

    Parameters
    ----------
    suite, data, options
        As for `icdbench.inspect`.

    Returns
    -------
    Path or None
        None if the data is no plain table, or there is nothing to add to the settings.
    """
    try:
        resolved = resolve_suite(suite, Places.of(data), options)[0]
        layout = detect(data, resolved.dataset)
        if layout.reader != "table":
            return None
        guesses, unused = guess_columns(_tables(layout, resolved.data), resolved.data.encoding)
    except InputError:
        return None
    if "codes" in guesses and resolved.cohort.codes != "diagnoses":  # a list leaves out the rest
        guesses["codes"].headers.extend(filter(is_of_procedures, unused))
    used = [header for guess in guesses.values() for header in guess.headers]
    given = _given_columns(resolved.data, used + unused)
    if all(guess.headers == [name] for name, guess in guesses.items() if name not in given):
        return None

    base = suite if suite in BUILT_IN else Path(relpath(suite)).as_posix()
    guesses |= given
    chosen = {header for guess in guesses.values() for header in guess.headers}
    unused = [header for header in dict.fromkeys(used + unused) if header not in chosen]
    text = _suite_text(base, resolved.data, guesses, unused)
    stem = re.sub(r"-columns(-\d+)?$", "", resolved.name)
    names = numbered(Path(f"{stem}-columns.toml"))  # a file that differs may have been edited
    path = next(name for name in names if not name.exists() or name.read_bytes() == text.encode())
    write_text(path, text)
    return path


def _tables(layout: Layout, data: DataSettings) -> list[Path]:
    files = layout.files
    if UNNAMED in files:
        return parts_of(UNNAMED, files)
    notes = files["notes"]
    others = [path for path in tables_in(notes.parent) if path not in files.values()]
    named = [path for path in others if path.name == data.codes_file]
    only_other = others if layout.is_folder and len(others) == 1 else []
    return [notes, *(parts_of("diagnoses", files) or named or only_other)[:1]]


def _given_columns(data: DataSettings, present: list[str]) -> dict[str, Guess]:
    """The columns that the settings name, unless under a header that the tables lack."""
    keys = {"", *map(header_key, present)}
    given = {"codes" if name == "code" else name: data.headers(name) for name in data.columns}
    return {
        name: Guess(headers, "as you named it")
        for name, headers in given.items()
        if keys.issuperset(map(header_key, headers))
    }


def _suite_text(
    base: str, data: DataSettings, guesses: Mapping[str, Guess], unused: list[str]
) -> str:
    lines = [
        "# Guesses by `icdbench inspect`. Check each, above all patient_id, which splits go by.",
        f"extends = {_toml(base)}",
    ]
    changed = data.model_dump(mode="json", exclude={"columns"}, exclude_defaults=True)
    if changed:
        lines += ["", "[data]", *(f"{key} = {_toml(value)}" for key, value in changed.items())]
    lines += ["", "[data.columns]"]
    for name, guess in guesses.items():
        is_list = len(guess.headers) > 1 or name == "codes"
        value = _toml(guess.headers if is_list else guess.headers[0])
        lines.append(f"{name} = {value}  # {guess.reason}")
    for name, meaning in _WITHOUT.items():
        if name not in guesses:
            lines.append(f'# {name} = ""  # no guess. {meaning}')
    if unused:
        lines += ["", f"# Not used: {', '.join(map(_toml, unused))}"]
    return "\n".join(lines) + "\n"


def _toml(value: Any) -> str:
    """Strings and lists of them are written alike in JSON."""
    return json.dumps(value, ensure_ascii=False)
