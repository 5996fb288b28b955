"""`audit_codes`: the sheet of a model's disagreements with the recorded codes."""

from collections.abc import Mapping
from typing import Any

from icdbench.audit.ranking import Cut
from icdbench.audit.result import Audit as Audit
from icdbench.commands.arguments import Data, Options, PathLike, Places, as_settings, check_jobs
from icdbench.commands.audit_folds import audit_in_folds
from icdbench.commands.audit_new import audit_new
from icdbench.commands.load import RunLike, load
from icdbench.commands.session import start_session
from icdbench.errors import InputError

_FULL_CODES = {"labels.scheme": "all", "cohort.codes": "both"}


def audit_codes(
    data: Data | None = None,
    *,
    model: RunLike = None,
    suite: PathLike = "audit",
    full_codes: bool = False,
    top: int | None = None,
    min_score: float | None = None,
    dataset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    cache: PathLike | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    any_language: bool = False,
) -> Audit:
    """Rank codes that look missing, too vague, or unsupported by the text.

    Parameters
    ----------
    data : path or DataFrame, optional
        The notes and their codes. Without it, synthetic notes are audited.
    model : Run or path, optional
        A run whose stored model audits `data`. Without it, a model is trained on `data` itself,
        and stored for later months.
    suite : str or Path
        A file that extends "audit", to keep the settings for an export in.
    full_codes : bool
        Audit every diagnosis and procedure code, in place of the common categories.
    top : int, optional
        The most rows for each finding: by default 100, or 10,000 with `min_score`.
    min_score : float, optional
        Leave out rows that score less.
    dataset, settings, out, cache, seed, jobs : optional
        As for `icdbench.run`. With `model`, only ``data.*`` and ``cohort.*`` can be set.
    any_language : bool
        With `model`, audit notes in another language than the model's.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        For bad data or settings.
    """
    cut, settings = Cut.of(top, min_score), as_settings(settings)
    check_jobs(jobs)
    if model is not None:
        fixed = {
            "--suite": suite != "audit",
            "--full-codes": full_codes,
            "--dataset": dataset is not None,
            "--seed": seed is not None,
        }
        for option in filter(fixed.__getitem__, fixed):
            raise InputError(
                f"With --model, the model's run fixes the settings, so leave out {option}. "
                "To read the new files in another way, use --set data.NAME=VALUE."
            )
        places = Places.of(data, out=out, cache=cache)
        return audit_new(load(model), places, settings, cut, any_language, jobs)

    settings = _FULL_CODES | settings if full_codes else settings
    options = Options(
        dataset=dataset, settings=settings, out=out, cache=cache, seed=seed, jobs=jobs
    )
    with start_session(suite, data, options) as session:
        return audit_in_folds(session, cut, folds_are_given="evaluation.folds" in settings)
