"""What a reader needs to follow the findings: the metric, the models' short names, the labels."""

import re
from typing import NamedTuple

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.frequency import SHORT_LIST
from icdbench.report.label_choice import descriptions
from icdbench.report.wording import heading
from icdbench.runs.records import OUTSIDE
from icdbench.runs.run import Run

_MEASURES = {
    "auroc": "the area under the ROC curve (0.5 is chance)",
    "auprc": "the area under the precision-recall curve",
    "f1": "the harmonic mean of precision and recall",
    "precision": "the share of predictions that are right",
    "recall": "the share of positives that are found",
}
_AVERAGES = {"macro": "averaged over the labels", "micro": "with all labels pooled"}
_OTHER_METRICS = {
    "f1_macro_caml": "The harmonic mean of macro precision and macro recall, over all labels.",
    "r_precision": "The share that are right among a document's top labels, as many as it has.",
    "map": "Mean average precision: how well a document's labels are ranked, on average.",
    "exact_match": "The share of documents whose predicted labels are all and only their own.",
    **{
        f"p_at_{k}": f"The share of a document's top {k} labels that are right." for k in (5, 8, 15)
    },
}
_SHORT_NAMES = {
    "TAGS": "The 2019 paper's name for term weighting after fuzzy merging.",
    "fuzzy": "Joins a patient's notes, less each whose similarity to a newer one reaches θ. "
    "Naive joins them all.",
    "LR": "Logistic regression.",
    "OvR": "One classifier for each label.",
    "KNN": "k nearest neighbours.",
    "MLP": "Multilayer perceptron.",
    "SVM": "Support vector machine.",
    "RF": "Random forest.",
    "HVE": "Hard-voting ensemble.",
    "SE": "Stacking ensemble.",
    "BOW": "Bag of words: counts of terms.",
    "TF-IDF": "Counts of terms, weighted by their rarity.",
    "W2V": "The mean of word2vec vectors.",
    "W2V_batch": "The means of word2vec vectors over equal parts of a note.",
    "D2V": "Doc2Vec's document vectors.",
    "HDP": "Topics from a hierarchical Dirichlet process.",
    "LDA with TC": "Topics from latent Dirichlet allocation, judged by their coherence.",
}


class Terms(NamedTuple):
    """Definitions by term: those that the findings use, and the run's others."""

    in_findings: dict[str, str]
    others: dict[str, str]


def define_terms(run: Run, findings: list[str]) -> Terms:
    """The ranking metric, and the short names in the `run`'s models and claims."""
    metric = run.suite.stats.metric
    # A model made elsewhere may use the same letters for something else.
    names = [run.title(cell) for cell in run.models if cell.embedding != OUTSIDE]
    names += [claim.text for claim in run.suite.claims]
    terms = Terms({heading(metric): _define_metric(metric)}, {})
    for term, meaning in _SHORT_NAMES.items():
        if _is_used(term, names):
            place = terms.in_findings if _is_used(term, findings) else terms.others
            place[term[0].upper() + term[1:]] = meaning
    return terms


def label_titles(run: Run) -> dict[str, str]:
    """The official title of each label that has one; empty where the labels are too many."""
    if len(run.whole.labels) > SHORT_LIST:
        return {}
    titles = descriptions(run)["title"]
    return {label: titles[label] for label in run.labels if titles[label]}


def _is_used(term: str, texts: list[str]) -> bool:
    return any(re.search(rf"\b{re.escape(term)}\b", text) for text in texts)


def _define_metric(metric: str) -> str:
    if metric in _OTHER_METRICS:
        return _OTHER_METRICS[metric]
    if metric.startswith("paper_"):
        name = METRICS[metric].title.removeprefix("paper ")
        return (
            f"Not the usual {name}, but the 2019 paper's as its tables imply: from 0/1 "
            "predictions, across one document's labels, then averaged over documents."
        )
    measure, _, average = metric.partition("_")
    return f"{_MEASURES[measure][0].upper()}{_MEASURES[measure][1:]}, {_AVERAGES[average]}."
