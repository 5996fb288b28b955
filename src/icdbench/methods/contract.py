"""What an estimator says about itself, so that a run can call it without knowing it."""

from dataclasses import dataclass, replace
from inspect import Parameter, signature
from typing import Any, Literal, get_args, get_type_hints

from icdbench.errors import InputError, unknown

SCORING_METHODS = {
    "probabilities": "predict_proba",
    "margins": "decision_function",
    "decisions": "predict",
}


@dataclass(frozen=True)
class VectorTraining:
    """The dimensions and passes of word vectors, where a run has to train them itself."""

    size: int = 200
    epochs: int = 5


@dataclass(frozen=True, kw_only=True)
class Contract:
    """What an estimator needs and gives. Return one from the estimator's ``contract()`` method.

    Parameters
    ----------
    input : {"matrix", "dense", "tokens", "text", "nothing"}
        What ``X`` is: an embedding's matrix, sparse or dense as it comes; that matrix made dense;
        a `Corpus` of token ids; a list of strings; or a column of zeros. An embedding
        gets text unless it asks for tokens, and an aggregation tokens unless it asks for nothing.
    phrases : bool
        Give text as `ReadTexts`: a sequence of strings, which has them cut into tokenised phrases
        too. A run then reads each note once, for all folds and models.
    labels : {"all", "varying", "each"}
        What a classifier's ``y`` is: a 0/1 column for every label; only the columns that are not
        constant in training; or one such column at a time, for a copy of the estimator each.
    sparse_labels : bool
        Give ``y`` as a CSR array, where it would be a dense one. With thousands of labels, this
        saves gigabytes.
    scores : {"probabilities", "margins", "decisions"}
        Whether ``predict_proba``, ``decision_function`` or ``predict`` gives the scores.
    own_thresholds : bool
        ``predict`` uses thresholds that ``fit`` tuned on held-out rows, so a run tunes none.
    label_names : bool
        Set the attribute ``labels``, if it is None, to the name of each column of ``y``.
    metric : bool
        Set the attribute ``metric``, if it is None, to the name of the suite's metric.
    word_vectors : VectorTraining, optional
        Set the attribute ``vectors``, if it is None, to those of ``--vectors``, or else to ones
        trained on the training notes.
    groups : bool
        Pass ``fit`` the keyword ``groups``: each training row's patient, as a number.
    spans : bool
        Pass a classifier of text the keyword ``spans``, where the data marks evidence: an array
        with the row, label, start, end and mention number of each span of the training rows.
    allowed : bool
        Pass ``fit`` the keyword ``allowed``: for each label, whether it is scored even if no
        training row has it. Ignore the other such labels, whose names come from held-out rows.
    validation : bool
        Pass ``fit`` the keyword ``validation``: ``(X, y)`` of rows that it is neither trained nor
        tested on.
    rows : bool
        Pass ``fit`` and the scoring methods the whole matrix, and the keyword ``rows``, which
        says which of its rows are meant. This saves a copy.
    distances : bool
        Pass them the keyword ``distances``: the `Distances` from their rows to the training
        rows, read from one matrix that all models share.
    neighbours : int
        The same, for a model that only asks for this many nearest neighbours of the scored rows.
    members : tuple of str
        The names of an ensemble's classifiers. Pass it the keyword ``votes``: a list of their 0/1
        predictions.
    learns : bool
        False if ``fit`` draws nothing from the data. An embedding or aggregation is then computed
        once for all folds, and an ensemble's members do not score their training rows.
    supervised : bool
        False for an embedding that ignores ``y``, so that runs with other labels can share it.
    columns : int, optional
        The width of an embedding's dense matrix, for forecasts.
    seed_name : str, optional
        The name that the run derives ``random_state`` from, also in place of a default other than
        None. Without it, the seed follows the model's name in the suite.
    threads : int
        The cores that it can use. ``joblib.effective_n_jobs(None)`` says how many it was given.
    device : str, optional
        A device that it needs to itself, such as "cuda".
    """

    input: Literal["matrix", "dense", "tokens", "text", "nothing"] = "matrix"
    labels: Literal["all", "varying", "each"] = "all"
    scores: Literal["probabilities", "margins", "decisions"] = "probabilities"
    phrases: bool = False
    sparse_labels: bool = False
    own_thresholds: bool = False
    label_names: bool = False
    metric: bool = False
    word_vectors: VectorTraining | None = None
    groups: bool = False
    spans: bool = False
    allowed: bool = False
    validation: bool = False
    rows: bool = False
    distances: bool = False
    neighbours: int = 0
    members: tuple[str, ...] = ()
    learns: bool = True
    supervised: bool = True
    columns: int | None = None
    seed_name: str | None = None
    threads: int = 1
    device: str | None = None

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in allowed:
                raise unknown(f"Contract {name}", str(getattr(self, name)), allowed)
        if not isinstance(self.threads, int) or self.threads < 1:
            raise InputError("A Contract's threads must be a whole number above 0.")

    @property
    def scoring_method(self) -> str:
        """The name of the method that gives the scores."""
        return SCORING_METHODS[self.scores]

    @property
    def reads_notes(self) -> bool:
        """Whether a classifier takes the documents themselves, with no embedding."""
        return self.input in ("tokens", "text")

    @property
    def keywords(self) -> list[str]:
        """The keywords that ``fit`` and the scoring methods all have to take."""
        wanted = {
            "rows": self.rows,
            "distances": self.distances or self.neighbours,
            "votes": self.members,
        }
        return [name for name, asked in wanted.items() if asked]

    def describe(self) -> str:
        """How a classifier is called, in words."""
        inputs = {
            "matrix": "the embedding's matrix",
            "dense": "the embedding's matrix, made dense",
            "tokens": "token ids",
            "text": "text",
            "nothing": "no features",
        }
        labels = {
            "all": "all labels at once",
            "varying": "all labels that vary in training, at once",
            "each": "one label at a time",
        }
        given = "its members' votes" if self.members else inputs[self.input]
        return f"fit on {given}, with {labels[self.labels]}; scores from {self.scoring_method}"


_CHOICES = {
    name: get_args(get_type_hints(Contract)[name]) for name in ("input", "labels", "scores")
}


def declared_contract(estimator: Any) -> Contract | None:
    """An estimator's own contract, less what a subclass's methods no longer take; or None."""
    if not callable(getattr(estimator, "contract", None)):
        return None
    contract = estimator.contract()
    if not isinstance(contract, Contract):
        raise InputError("Its method contract() must return an icdbench.Contract.")

    # These stand for work on the very X and y that the run has, so all methods take them or none.
    methods = ["fit", contract.scoring_method, "predict"]
    for method in filter(lambda name: hasattr(estimator, name), methods):
        if not all(_still_takes(estimator, method, keyword) for keyword in contract.keywords):
            contract = replace(contract, rows=False, distances=False, neighbours=0, members=())
    return replace(
        contract,
        groups=names_parameter(estimator.fit, "groups")
        or (contract.groups and _still_takes(estimator, "fit", "groups")),
        spans=contract.spans and _still_takes(estimator, "fit", "spans"),
        allowed=contract.allowed and _still_takes(estimator, "fit", "allowed"),
        validation=contract.validation and _still_takes(estimator, "fit", "validation"),
        sparse_labels=contract.sparse_labels and covers(estimator, "contract", "fit"),
        phrases=contract.phrases
        and all(covers(estimator, "contract", name) for name in methods[:2]),
        supervised=contract.supervised or not covers(estimator, "contract", "fit"),
    )


def _still_takes(estimator: Any, method: str, keyword: str) -> bool:
    """Whether a method takes a keyword. Only a subclass's override is free not to."""
    if names_parameter(getattr(estimator, method), keyword):
        return True
    if covers(estimator, "contract", method):
        kinds = [each.kind for each in signature(getattr(estimator, method)).parameters.values()]
        if Parameter.VAR_KEYWORD in kinds:
            return True
        raise InputError(f"Its contract asks for '{keyword}', so {method}() must name it.")
    return False


def names_parameter(method: Any, name: str) -> bool:
    """Whether a method has a parameter of this name, as opposed to taking any keyword."""
    parameter = signature(method).parameters.get(name)
    return parameter is not None and parameter.kind is not Parameter.VAR_KEYWORD


def covers(estimator: Any, optional: str, basic: str) -> bool:
    """Whether an estimator has the method `optional`, and no subclass has since changed `basic`.

    A short cut such as ``decide`` speaks for ``predict`` only as its author wrote it.
    """
    for ancestor in type(estimator).__mro__:
        if optional in vars(ancestor):
            return True
        if basic in vars(ancestor):
            return False
    return False
