"""The codes most often confused: one is missed, and another is wrongly given in its place."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.formats.layout import with_width
from icdbench.report.label_choice import descriptions, short_title
from icdbench.report.numbers import count, number, percent
from icdbench.report.own import captions
from icdbench.report.own.lineup import Lineup
from icdbench.report.own.options import ConfusionChoices
from icdbench.report.own.small_groups import WHERE_SHOWN, withholds
from icdbench.report.own.values import origin
from icdbench.runs.records import CV, Cell
from icdbench.runs.run import Run

FEWEST = 2  # documents: among thousands of codes, any two mistakes meet once


class Mistakes(NamedTuple):
    """One fit's documents × labels that were missed, and that were wrongly predicted."""

    missed: sparse.csc_array
    false: sparse.csc_array
    patients: np.ndarray


def confusions_table(run: Run, choices: ConfusionChoices) -> Table:
    """A block of pairs for each chosen model; by default, for the best."""
    lineup = Lineup.of([(run, "")], choices.models, {choices.split: ""} if choices.split else {})
    lineup = lineup if choices.models else lineup.first(1)
    split, seeds = lineup.scored[0].split, captions.seeds_phrase(lineup)
    frames = []
    rows: list[Row] = []
    for place, cell in lineup.present(0).items():
        title, pairs = lineup.models[place].title, _pairs(run, cell, split, choices.top)
        frames.append(
            pd.DataFrame({"model": title} | origin(run, cell, split), pairs.index).join(pairs)
        )
        for pair in pairs.itertuples():
            names = _name(run, pair.missed), _name(run, pair.predicted)
            documents = number(pair.documents, 1) if seeds else count(pair.documents)
            rows.append(
                [title, *names, documents, number(pair.expected, 1), percent(pair.share, 0)]
            )
    least = f"{SMALLEST_COUNT} patients" if withholds(run) else f"{FEWEST} documents"
    if not rows:
        reason = f"No two labels are confused beyond chance, for {least} or more."
        raise Missing(f"{reason} {WHERE_SHOWN}" if withholds(run) else reason)

    columns = [Column("Model", wrap=16), Column("Missed", wrap=40), Column("Predicted", wrap=40)]
    columns += [Column("Documents"), Column("By chance"), Column("Of its misses")]
    several = len(lineup.models) > 1
    if not several:
        columns, rows = columns[1:], [row[1:] for row in rows]
    who = "a model" if several else lineup.models[0].title
    where = "all folds" if split == CV else captions.where(lineup).removeprefix("on ")
    caption = captions.caption(
        choices,
        f"Documents of {where} for which {who} missed one label and wrongly predicted another"
        + (f", averaged over {seeds}." if seeds else "."),
        "Pairs are ranked by how far that exceeds the number by chance, which is what unrelated "
        "mistakes would give.",
        f"Pairs of under {least} are left out.",
    )
    data = pd.concat(frames, ignore_index=True)
    title = choices.title or "The labels most often confused"
    return with_width(Table(title, caption, columns, rows, data, blocks=several), choices.width)


def _pairs(run: Run, cell: Cell, split: str, top: int) -> pd.DataFrame:
    whole = run.whole
    fits = [_mistakes(whole, cell, split, seed) for seed in whole.seeds(cell)]
    together = sparse.coo_array(sum(fit.missed.T @ fit.false for fit in fits) / len(fits))
    is_frequent = together.data >= (SMALLEST_COUNT if withholds(run) else FEWEST)
    missed, predicted = together.row[is_frequent], together.col[is_frequent]
    misses = np.array([fit.missed.sum(axis=0)[missed] for fit in fits])
    alarms = np.array([fit.false.sum(axis=0)[predicted] for fit in fits])
    pairs = pd.DataFrame({"missed": missed, "predicted": predicted})
    pairs["documents"] = together.data[is_frequent]
    pairs["expected"] = (misses * alarms).mean(axis=0) / len(fits[0].patients)
    pairs["misses"] = misses.mean(axis=0)
    pairs["share"] = pairs["documents"] / pairs["misses"]
    pairs["excess"] = pairs["documents"] - pairs["expected"]
    pairs = pairs[pairs["excess"] > 0].sort_values(
        ["excess", "missed", "predicted"], ascending=[False, True, True]
    )
    if withholds(run):
        pairs = pairs.loc[_shareable(run, fits, pairs, split, top)]
    labels = np.array(whole.labels, dtype=object)
    pairs = pairs.head(top).drop(columns="excess").reset_index(drop=True)
    return pairs.assign(missed=labels[pairs["missed"]], predicted=labels[pairs["predicted"]])


def _mistakes(whole: Run, cell: Cell, split: str, seed: int) -> Mistakes:
    scores = whole.scores(cell, split, seed)
    sample = whole.answer_key(cell.cohort).sample(scores)
    missed, false = [], []
    for block in sample.document_blocks():
        missed.append(sparse.csr_array(block.truth & ~block.predictions))
        false.append(sparse.csr_array(block.predictions & ~block.truth))
    # Back to all of the run's columns, where only some were scored.
    placing = sparse.eye_array(len(whole.labels), dtype=np.int32, format="csr")[sample.columns]
    rows = np.concatenate([part.rows for part in scores.values()])
    return Mistakes(
        (sparse.vstack(missed) @ placing).tocsc(),
        (sparse.vstack(false) @ placing).tocsc(),
        pd.factorize(whole.documents["patient_id"])[0][rows],
    )


def _shareable(
    run: Run, fits: list[Mistakes], pairs: pd.DataFrame, split: str, top: int
) -> list[int]:
    """The first `top` of the `pairs` with shown labels, and enough patients in each fit."""
    hidden = run.rare.everywhere | (run.rare.in_transfer if split == "transfer" else frozenset())
    shown = [column for label, column in run.label_columns.items() if label not in hidden]
    kept: list[int] = []
    for pair in pairs[pairs["missed"].isin(shown) & pairs["predicted"].isin(shown)].itertuples():
        patients = []
        for fit in fits:
            both = fit.missed[:, [pair.missed]].multiply(fit.false[:, [pair.predicted]])
            patients.append(len(np.unique(fit.patients[both.nonzero()[0]])))
        if min(patients) >= SMALLEST_COUNT:
            kept.append(pair.Index)
        if len(kept) == top:
            break
    return kept


def _name(run: Run, label: str) -> str:
    spelling, title = descriptions(run).at[label, "spelling"], short_title(run, label)
    return f"{spelling}: {title}" if title else str(spelling)
