"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input or usage. The message gives the cause and the fix, and never quotes a note."""


class StepError(RuntimeError):
    """A step failed that the whole run depends on."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a wrong name, with the nearest right one."""
    names = sorted(known)
    near = get_close_matches(name, names, n=1)
    hint = f" Did you mean '{near[0]}'?" if near else ""
    return InputError(f"Unknown {what} '{name}'.{hint} Choose from: {', '.join(names)}.")
