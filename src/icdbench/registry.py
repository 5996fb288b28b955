"""Names of aggregations, embeddings and classifiers. Listing them imports none of them."""

from functools import cache
from importlib.metadata import entry_points
from typing import Any, Literal

Kind = Literal["aggregation", "embedding", "classifier"]
KINDS: tuple[Kind, ...] = ("aggregation", "embedding", "classifier")

# The embedding that hands a classifier the text itself.
TEXT = "text"
# The classifier that every other should beat.
FLOOR = "majority"
# What the 2019 paper's ensembles combine.
USUAL_MEMBERS = ("mlp", "logreg", "svm")


def _entry(target: str, title: str, **parameters: Any) -> dict[str, Any]:
    return {"use": f"icdbench.{target}", "title": title, **parameters}


_BUILT_IN: dict[Kind, dict[str, dict[str, Any]]] = {
    "aggregation": {
        "fuzzy": _entry("similarity.aggregation:FuzzyAggregation", "Fuzzy"),
        "naive": _entry("similarity.aggregation:NaiveAggregation", "Naive"),
    },
    "embedding": {
        "term-weighting": _entry("embeddings.counts:TermWeighting", "Term weighting"),
        "bow": _entry("embeddings.counts:BagOfWords", "BOW"),
        "tfidf": _entry("embeddings.counts:TfIdf", "TF-IDF"),
        "tfidf-saturated": _entry("embeddings.counts:SaturatedTfIdf", "Saturated TF-IDF"),
        "doc2vec-500": _entry("embeddings.doc2vec:Doc2Vec", "Doc2Vec 500", size=500, epochs=25),
        "doc2vec-1000": _entry("embeddings.doc2vec:Doc2Vec", "Doc2Vec 1,000", size=1000, epochs=50),
        "doc2vec": _entry(
            "embeddings.doc2vec:Doc2Vec", "D2V", size=200, epochs=40, min_df=1, fit_on="unlabelled"
        ),
        "hdp-bow": _entry("embeddings.topics:Hdp", "HDP with BoW", weighting="counts"),
        "hdp-term-weighting": _entry(
            "embeddings.topics:Hdp", "HDP with term weighting", weighting="term-weighting"
        ),
        "lda": _entry("embeddings.topics:Lda", "LDA with TC"),
        "word2vec": _entry("embeddings.word2vec:MeanWordVectors", "W2V", parts=1),
        "word2vec-batch": _entry("embeddings.word2vec:MeanWordVectors", "W2V_batch", parts=3),
        "sentence": _entry("embeddings.sentence:SentenceEmbedding", "Sentence transformer"),
        TEXT: {"use": "sklearn.preprocessing:FunctionTransformer", "title": "Text"},
    },
    "classifier": {
        "knn": _entry("classifiers.neighbours:Knn", "KNN", k=15, weights="distance"),
        "mlp": _entry("classifiers.mlp:Mlp", "MLP"),
        "knn-ovr": _entry("classifiers.neighbours:Knn", "KNN as OvR", k=10, weights="uniform"),
        "logreg": _entry("classifiers.linear:LogisticOvR", "LR"),
        "linear": _entry("classifiers.many_labels.model:Linear", "Linear"),
        "svm": _entry("classifiers.svm:RbfSvm", "SVM"),
        "random-forest": _entry("classifiers.forest:Forest", "RF"),
        "voting": _entry("classifiers.ensembles:Voting", "HVE"),
        "stacking": _entry("classifiers.ensembles:Stacking", "SE"),
        "mlknn": _entry("classifiers.neighbours:MlKnn", "ML-kNN"),
        FLOOR: _entry("classifiers.majority:Majority", "Majority"),
        "recommended": _entry(
            "classifiers.recommended.model:Recommended", "Recommended", on=[TEXT]
        ),
    },
}


@cache
def registered(kind: Kind) -> dict[str, dict[str, Any]]:
    """Name → definition, with installed packages' entry points (`icdbench.classifiers`, ...)."""
    installed = {
        point.name: {"use": point.value, "title": point.name}
        for point in entry_points(group=f"icdbench.{kind}s")
    }
    return _BUILT_IN[kind] | {
        name: installed[name] for name in sorted(installed) if name not in _BUILT_IN[kind]
    }
