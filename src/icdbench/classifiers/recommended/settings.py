"""Which ingredients a model has."""

from typing import NamedTuple


class Switches(NamedTuple):
    """The parameters of `Recommended` that have these names."""

    characters: bool
    pairs: bool
    naive_bayes: bool
    topic: bool
    titles: bool
    marked: bool
    inferred: bool
    variants: bool
    cues: bool
    sharing: bool
    trees: bool
