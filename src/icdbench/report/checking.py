"""Checking a suite's artefacts before there are results, so that a mistake costs no training."""

from difflib import get_close_matches
from inspect import Parameter, signature
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from icdbench.errors import InputError, unknown
from icdbench.registry import FLOOR, KINDS, registered
from icdbench.report.catalogue import FIGURES, builder, check_kind
from icdbench.report.label_choice import MOST_DRAWN
from icdbench.report.own.options import CHOICES, Choices, RunChoices, TableChoices
from icdbench.runs.names import named
from icdbench.runs.records import OUTSIDE, Cell
from icdbench.suites.schema import Artefact, Suite

COHORTS = ("all", "cohort1", "cohort2")


def check_artefacts(suite: Suite) -> None:
    """Raise an `InputError` for the first artefact of `suite` with a wrong kind or option.

    An artefact whose input this run will lack is no mistake: the report leaves it out.
    """
    for stem, artefact in suite.artefacts.items():
        try:
            _check(artefact, suite)
        except InputError as error:
            raise InputError(f"artefacts.{stem} in the suite: {error}") from None


def _check(artefact: Artefact, suite: Suite) -> None:
    kind, options = artefact.kind, artefact.arguments
    check_kind(kind)
    if kind in CHOICES:
        _check_choices(CHOICES[kind].of(options), suite)
        return
    if kind in FIGURES and not options:  # none needs any, and Matplotlib is slow to load
        return
    _check_types(kind, options)
    if "aggregation" in options:
        known = {*registered("aggregation"), *suite.aggregation, *suite.aggregations}
        if options["aggregation"] not in known:
            raise unknown("aggregation", options["aggregation"], known)
    if "reference" in options:
        known = {*registered("classifier"), *suite.classifier, *suite.classifiers}
        # Any other name may be that of a model that will be added.
        name = options["reference"]
        if name not in known and get_close_matches(name, known, cutoff=0.9):
            raise unknown("classifier", name, known)
    if kind == "curves":
        _check_curves(options, suite)


def _check_types(kind: str, options: dict[str, Any]) -> None:
    """The options of a kind are the parameters of its builder, after the run."""
    parameters = dict(list(signature(builder(kind), eval_str=True).parameters.items())[1:])
    choices = f"Options of {kind}: {', '.join(parameters) or 'none'}."
    for name, value in options.items():
        if name not in parameters:
            raise InputError(f"there is no option '{name}'. {choices}")
        try:
            TypeAdapter(parameters[name].annotation).validate_python(value, strict=True)
        except ValidationError as error:
            raise InputError(f"{name} = {value!r}: {error.errors()[0]['msg']}.") from None
    for name, parameter in parameters.items():
        if parameter.default is Parameter.empty and name not in options:
            raise InputError(f"the option '{name}' is needed. {choices}")


def _check_choices(choices: Choices, suite: Suite) -> None:
    runs = choices.runs if isinstance(choices, RunChoices) else {}
    if any(Path(name).is_absolute() or name.startswith("~") for name in runs):
        raise InputError(
            "a suite is shared with its run, so it holds no absolute path. Give `runs` as seen "
            "from the run's folder, such as '.' and '../other'."
        )
    if isinstance(choices, TableChoices) and choices.marks == "runs" and len(runs) < 2:
        raise InputError("marks between runs need two `runs` or more.")
    if runs.keys() - {"."}:
        return  # the other runs may have any model
    baseline = choices.baseline if isinstance(choices, TableChoices) else None
    for name in filter(None, [*choices.models, baseline]):
        _check_model(name, suite)


def _check_model(name: str, suite: Suite) -> None:
    """A model that this command does not fit may be in the folder, or come later."""
    parts = name.split("/")
    known = {*COHORTS}
    for kind in KINDS:
        known |= {*registered(kind), *getattr(suite, kind), *getattr(suite, f"{kind}s")}
    cells = [Cell("", *names) for names in suite.grid()]
    fitting = named(cells, "/".join(part for part in parts if part not in COHORTS))
    models = dict.fromkeys("/".join(cell[2:]) for cell in fitting if cell.classifier != FLOOR)
    if len(models) > 1:
        raise InputError(f"'{name}' fits {len(models)} models. Choose from: {', '.join(models)}.")
    wrong = [part for part in parts if part not in known]
    if wrong and not fitting and OUTSIDE not in parts:
        names = {part for cell in cells for part in cell[1:]}
        error = unknown("model", wrong[0], names)
        raise InputError(f"{error} For a model of `icdbench add`, write {OUTSIDE}/{name}.")


def _check_curves(options: dict[str, Any], suite: Suite) -> None:
    two_cohorts = bool(suite.evaluation.subset) and "cohort" not in options
    most = MOST_DRAWN // 2 if two_cohorts else MOST_DRAWN
    if not 1 <= options.get("codes", 1) <= most:
        raise InputError(f"a page of curves has room for 1 to {most} codes here.")
    if options.get("cohort", "all") not in COHORTS:
        raise unknown("cohort", options["cohort"], COHORTS)
