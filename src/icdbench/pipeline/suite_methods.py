"""The methods that a suite names."""

from typing import NamedTuple

from icdbench.engine.fingerprints import fingerprint
from icdbench.errors import InputError
from icdbench.methods.loading import Method, MethodLoader
from icdbench.registry import KINDS, TEXT, USUAL_MEMBERS, Kind
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Component, Suite


class Model(NamedTuple):
    """The names of the three methods that lead from notes to scores."""

    aggregation: str
    embedding: str
    classifier: str


def load_method(suite: Suite, loader: MethodLoader, kind: Kind, name: str) -> Method:
    """The method that the suite means by a name."""
    component = suite.component(kind, name)
    on_text = component.on == [TEXT]
    return loader.load(kind, name, str(component.use), component.arguments, on_text)


def members_of(suite: Suite, classifier: Method) -> list[str]:
    """The names of an ensemble's members; none for any other classifier."""
    chosen = suite.component("classifier", classifier.name).members
    if chosen and not classifier.contract.members:
        raise InputError(
            f"The classifier '{classifier.name}' is not an ensemble, so it takes no `members`."
        )
    return chosen or list(classifier.contract.members)


def methods_of(suite: Suite, loader: MethodLoader, model: Model) -> list[Method]:
    """The methods behind a model, an ensemble's members included."""
    classifier = load_method(suite, loader, "classifier", model.classifier)
    methods = [load_method(suite, loader, "aggregation", model.aggregation), classifier]
    if model.embedding != TEXT:
        methods.append(load_method(suite, loader, "embedding", model.embedding))
    for name in members_of(suite, classifier):
        member = load_method(suite, loader, "classifier", name)
        if member.contract.members:
            raise InputError(
                f"The ensemble '{classifier.name}' cannot have an ensemble as a member."
            )
        methods.append(member)
    return methods


def check_methods(suite: Suite, loader: MethodLoader) -> Suite:
    """Load every method, and return the suite with the classifiers of text paired with the text."""
    for name in suite.classifiers:
        reads_notes = load_method(suite, loader, "classifier", name).contract.reads_notes
        if reads_notes and not suite.component("classifier", name).on:
            table = suite.classifier.get(name, Component()).model_copy(update={"on": [TEXT]})
            suite = suite.model_copy(update={"classifier": suite.classifier | {name: table}})
    for names in suite.grid():
        methods_of(suite, loader, Model(*names))
    for key, options in suite.search.grid.items():
        section, _, rest = key.partition(".")
        for option in options:
            variant = vary(suite, {key: option})
            if section in KINDS:
                load_method(variant, loader, section, rest.partition(".")[0])
    return suite


def definitions_of(suite: Suite, loader: MethodLoader, model: Model) -> dict[str, str]:
    """For each ``kind.name`` behind a model, a fingerprint of what the name stands for."""
    definitions = {}
    for method in methods_of(suite, loader, model):
        component = suite.component(method.kind, method.name)
        meaning = [method.definition, component.fit_on, component.members]
        definitions[f"{method.kind}.{method.name}"] = fingerprint(meaning)
    return definitions


def possible_members(suite: Suite, loader: MethodLoader) -> frozenset[str]:
    """The classifiers that this run's ensembles use, or the usual ones might in a later run."""
    names = set(USUAL_MEMBERS)
    for name in suite.classifiers:
        names.update(members_of(suite, load_method(suite, loader, "classifier", name)))
    return frozenset(names)
