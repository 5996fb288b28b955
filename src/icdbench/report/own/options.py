"""What can be chosen. A command, its function and a suite's artefact share these options."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from icdbench.errors import InputError, unknown
from icdbench.evaluation.catalogue import METRICS, find_metric
from icdbench.settings import Settings

MOST_LINES = 8  # that colours can tell apart
# What documents can be grouped by without a column of the user's, and what labels can.
TRAITS = ("length", "sex", "age", "ethnicity")
OF_LABELS = ("frequency", "chapter")


def titled(given: Any) -> Any:
    """From "name", "name=Title" or a list of these to {name: title}; the title may be empty."""
    if given is None:
        return {}
    items = [given] if isinstance(given, str) else given
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        return given
    titles: dict[str, str] = {}
    for item in items:
        name, _, title = item.partition("=")
        if name.strip() in titles:
            raise InputError(f"'{name.strip()}' is named twice. Name it once.")
        titles[name.strip()] = title.strip()
    return titles


def _known_metrics(metrics: dict[str, str]) -> dict[str, str]:
    for name in metrics:
        find_metric(name)
    return metrics


Titled = Annotated[dict[str, str], BeforeValidator(titled)]
Metrics = Annotated[Titled, AfterValidator(_known_metrics)]
Split = Literal["cv", "validation", "test", "transfer"]
Splits = Annotated[dict[Split, str], BeforeValidator(titled)]
Label = Annotated[str, BeforeValidator(lambda label: str(label) if type(label) is int else label)]


class Choices(Settings):
    """The options of every kind. docs/tables.md explains them."""

    models: Titled = Field(default_factory=dict)
    title: str = ""
    caption: str | None = None
    width: Literal["column", "page"] | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check the `given` options, of which None counts as left out."""
        for name in given.keys() - cls.model_fields.keys():
            raise unknown("option", name, cls.model_fields)
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            cause = first.get("ctx", {}).get("error")
            if isinstance(cause, InputError):
                raise cause from None
            raise InputError(f"The option '{first['loc'][0]}' is wrong: {first['msg']}.") from None


class MetricChoices(Choices):
    """The options of what shows metrics."""

    metrics: Metrics = Field(default_factory=dict)
    label: Label | None = None
    digits: int | None = Field(None, ge=0, le=6)
    percent: bool = False

    @model_validator(mode="after")
    def _metrics_fit_the_label(self) -> Self:
        for name in self.metrics:
            if METRICS[name].per_label and self.label is None:
                raise InputError(f"{name} is for one label. Name a label, or use {name}_macro.")
            if self.label is not None and not METRICS[name].per_label:
                choices = ", ".join(other for other in METRICS if METRICS[other].per_label)
                raise InputError(f"{name} covers all labels. For one label, use: {choices}.")
        return self


class RunChoices(MetricChoices):
    """The options of what sets runs side by side. Only a suite gives `runs` here."""

    runs: Titled = Field(default_factory=dict)
    splits: Splits = Field(default_factory=dict)


class TableChoices(RunChoices):
    """The options of `icdbench table`."""

    spread: Literal["sd", "interval", "none"] | None = None
    marks: Literal["best", "runs", "none"] | None = None
    baseline: str | None = None
    stack: bool = False

    @model_validator(mode="after")
    def _one_kind_of_mark(self) -> Self:
        if self.baseline and self.marks:
            raise InputError("A baseline decides the marks. Give `baseline` or `marks`, not both.")
        return self


class FigureChoices(RunChoices):
    """The options of `icdbench figure`."""

    plot: Literal["scores", "roc", "precision-recall", "calibration"] = "scores"

    @model_validator(mode="after")
    def _fits_the_plot(self) -> Self:
        if self.plot != "scores" and self.metrics:
            raise InputError(f"The plot '{self.plot}' takes no metric. Only 'scores' does.")
        if self.plot != "scores" and len(self.models) > MOST_LINES:
            raise InputError(f"A panel has room for {MOST_LINES} curves. Choose fewer models.")
        return self


class ErrorChoices(MetricChoices):
    """The options of `icdbench errors`."""

    by: Titled = Field(default_factory=dict)
    split: Split | None = None
    plot: bool = False

    @property
    def own_columns(self) -> list[str]:
        """The groupings that are columns of the user's."""
        return [name for name in self.by if name.lower() not in (*TRAITS, *OF_LABELS)]

    @model_validator(mode="after")
    def _fits_the_groups(self) -> Self:
        if self.label is not None and any(name.lower() in OF_LABELS for name in self.by):
            raise InputError("One label cannot be grouped by frequency or chapter. Leave one out.")
        if self.plot and len(self.models) > MOST_LINES:
            raise InputError(f"A plot has room for {MOST_LINES} models. Choose fewer.")
        return self


class ConfusionChoices(Choices):
    """The options of `icdbench confusions`."""

    split: Split | None = None
    top: int = Field(15, ge=1, le=1000)


CHOICES: dict[str, type[Choices]] = {
    "table": TableChoices,
    "figure": FigureChoices,
    "errors": ErrorChoices,
    "confusions": ConfusionChoices,
}
