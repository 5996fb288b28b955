"""From a suite's name and the command line to one validated Suite."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.settings import DataSettings, InheritedDataSettings
from icdbench.errors import InputError, unknown
from icdbench.evaluation.catalogue import find_metric
from icdbench.registry import KINDS
from icdbench.suites.builtin import BUILT_IN
from icdbench.suites.layers import Layer, flatten, merge, nest, read_layers
from icdbench.suites.schema import Suite
from icdbench.text.settings import SPANISH

# The other sections define the question, so their scores could not be compared.
SEARCHABLE = (*KINDS, "text")
# Tables of a suite file that only decide other settings.
SWITCHES = ("when_quick", "dataset_for", "transfer_dataset_for")


def resolve(
    source: str | Path,
    overrides: Mapping[str, Any],
    layout: str | None = None,
    transfer_layout: str | None = None,
) -> tuple[Suite, list[Path]]:
    """The suite for data of a given layout, and the folders in which to look for plug-ins."""
    files = read_layers(source)
    folders = [path.parent for path, _ in reversed(files) if path not in BUILT_IN.values()]
    folders.append(Path.cwd())
    command_line = nest(overrides)
    content: Layer = reduce(_overlay, (layer for _, layer in files), {})
    when_quick, by_layout, transfer_by_layout = (_pop_table(content, key) for key in SWITCHES)
    if command_line.get("quick", content.get("quick")):
        content = _overlay(content, _narrowing(when_quick, content))

    if layout in by_layout and "dataset_for" in _last_word(files):
        content["dataset"] = by_layout[layout]
    content = _overlay(content, command_line)
    if transfer_layout or (
        not layout and dict(flatten(content)).get("synthetic.transfer_patients")
    ):
        content.setdefault("transfer_dataset", transfer_by_layout.get(transfer_layout or "mimic3"))
        if not content["transfer_dataset"]:
            raise InputError(
                "This suite names no transfer data set for such files. "
                "Name one with --set transfer_dataset=NAME (see `icdbench list`)."
            )
    else:
        content.pop("transfer_dataset", None)

    for key in ("dataset", "transfer_dataset"):
        if key in content and str(content[key]) not in DATASETS:
            raise unknown("data set", str(content[key]), DATASETS)
    if "dataset" in content:
        preset = DATASETS[content["dataset"]]
        content = merge({"cohort": preset.cohort, "labels": preset.labels}, content)
        if layout == preset.layout:
            content = merge({"data": {"language": preset.language}}, content)
    if (
        layout and dict(flatten(content)).get("data.language") == "es"
    ):  # synthetic notes are English
        content = merge({"text": SPANISH.model_dump()}, content)
    suite = _without_paths(validate(content), folders)
    _check(suite)
    return suite, folders


def datasets_of(source: str | Path) -> tuple[str | None, Layer]:
    """The data set of the suite `source` if it has just one; or else its one for each layout."""
    layer = dict(_last_word(read_layers(source)))
    if "dataset_for" in layer:
        return None, _pop_table(layer, "dataset_for")
    return layer.get("dataset"), {}


def _last_word(files: list[tuple[Path, Layer]]) -> Layer:
    """A file that names a data set and no layouts has the last word over the one it extends."""
    return next((f for _, f in reversed(files) if f.keys() & {"dataset", "dataset_for"}), {})


def validate(content: Layer) -> Suite:
    try:
        return Suite.model_validate(content)
    except ValidationError as error:
        raise InputError("\n".join(map(_explain, error.errors()))) from None


def vary(suite: Suite, values: Mapping[str, Any]) -> Suite:
    """The suite with some settings changed."""
    return validate(merge(suite.model_dump(), nest(values))) if values else suite


def transfer_settings(suite: Suite) -> DataSettings:
    """How to read the transfer set: as the data, but for what ``transfer_data`` says."""
    try:
        return InheritedDataSettings(**merge(suite.data.model_dump(), suite.transfer_data))
    except ValidationError as error:
        problems = [f"'transfer_data.{each['loc'][0]}': {each['msg']}" for each in error.errors()]
        raise InputError(f"Setting {'; '.join(problems)}.") from None


def _pop_table(content: Layer, key: str) -> Layer:
    table = content.pop(key, {})
    if not isinstance(table, dict):
        raise InputError(f"Setting '{key}' must be a table.")
    return table


def _narrowing(when_quick: Layer, content: Layer) -> Layer:
    """A quick run shortens a search, and never brings back one that has been settled."""
    searched = dict(flatten(content))
    settings = flatten(when_quick)
    return nest({k: v for k, v in settings if k in searched or not k.startswith("search.grid.")})


def _overlay(base: Layer, top: Layer) -> Layer:
    """Merge, so that a setting fixed in `top` is no longer searched over."""
    fixed = dict(flatten(top))
    search = base.get("search")
    if isinstance(search, dict):
        grid = {key: values for key, values in flatten(search.get("grid", {})) if key not in fixed}
        base = base | {"search": search | {"grid": grid}}
    search = top.get("search")
    if isinstance(search, dict) and isinstance(search.get("grid"), dict):
        top = top | {"search": search | {"grid": dict(flatten(search["grid"]))}}
    return merge(base, top)


def _without_paths(suite: Suite, folders: list[Path]) -> Suite:
    """Move plug-in files' folders to `folders`, since a suite is stored in the open."""

    def shorten(target: str) -> str:
        file, _, name = target.rpartition(":")
        if not file.endswith(".py") or Path(file).name == file:
            return target
        folders.extend([(folder / file).parent for folder in folders if (folder / file).exists()])
        return f"{Path(file).name}:{name}"

    content = suite.model_dump()
    for kind in KINDS:
        content[f"{kind}s"] = [shorten(name) for name in content[f"{kind}s"]]
        for table in content[kind].values():
            table["use"] = table["use"] and shorten(table["use"])
    return validate(content)


def _check(suite: Suite) -> None:
    for kind in KINDS:
        for name in [*getattr(suite, f"{kind}s"), *getattr(suite, kind)]:
            suite.component(kind, name)
    metrics = [suite.search.metric, suite.stats.metric, *(claim.metric for claim in suite.claims)]
    for metric in metrics:
        if find_metric(metric).per_label:
            raise InputError(f"'{metric}' has a value for each label. Use '{metric}_macro'.")
    if suite.evaluation.validation + suite.evaluation.test >= 1:
        raise InputError("evaluation.validation and evaluation.test leave nothing to train on.")
    for key in suite.search.grid:
        if key.partition(".")[0] not in SEARCHABLE:
            raise InputError(
                f"search.grid cannot vary '{key}', only settings under {', '.join(SEARCHABLE)}."
            )


def _explain(error: Any) -> str:
    path = [str(part) for part in error["loc"]] or ["suite"]
    key, tables = ".".join(path), path[:-1]
    if error["type"] != "extra_forbidden":
        return f"Setting '{key}': {error['msg']}."
    model: Any = Suite
    for table in tables:
        if table in getattr(model, "model_fields", ()):
            model = model.model_fields[table].annotation
    known = model.model_fields if isinstance(model, type) and issubclass(model, BaseModel) else ()
    if not known:
        return f"Unknown setting '{key}'."
    return str(unknown("setting", key, (".".join([*tables, name]) for name in known)))
