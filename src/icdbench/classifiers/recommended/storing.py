"""A scorer as plain arrays and values, and back."""

from dataclasses import fields
from typing import Any

import numpy as np
from scipy import sparse

from icdbench.classifiers.recommended.boosting import Trees
from icdbench.classifiers.recommended.dictionary import Dictionary
from icdbench.classifiers.recommended.first_stage import FirstStage
from icdbench.classifiers.recommended.ranker import Ranker
from icdbench.classifiers.recommended.scorer import Scorer
from icdbench.classifiers.recommended.settings import Switches
from icdbench.classifiers.recommended.word_scores import Vocabulary, WordWeights
from icdbench.errors import InputError
from icdbench.wordings.lexicon import MOST_ROOTS, Lexicon

_LEXICON = [field.name for field in fields(Lexicon)]
_DICTIONARY = [field.name for field in fields(Dictionary)][1:]
_SPARSE = ("data", "indices", "indptr")


def state_of(scorer: Scorer) -> dict[str, Any]:
    """What `scorer_of` takes."""
    stage, dictionary = scorer.stage, scorer.stage.dictionary
    state = {
        "rules_version_": scorer.rules_version,
        "curves": scorer.curves,
        "slopes": scorer.ranker.slopes,
        "tree_share": scorer.ranker.tree_share,
        "counts": stage.counts,
        "n_documents": stage.n_documents,
        "label_features": stage.label_features,
    }
    state |= _parts("vocabulary", scorer.vocabulary, Vocabulary._fields)
    state |= _parts("trees", scorer.ranker.trees, Trees._fields)
    state |= _parts("dictionary", dictionary, _DICTIONARY)
    state |= _parts("lexicon", dictionary.lexicon, _LEXICON)
    for view, weights in enumerate(stage.word_weights):
        state |= _parts(f"view {view}", weights.coefficients, _SPARSE)
        state[f"view {view}.intercepts"] = weights.intercepts
    return state


def scorer_of(state: dict[str, Any], switches: Switches) -> Scorer:
    """The scorer in a `state`, which was fitted with these `switches`."""

    def parts(prefix: str, names: Any) -> tuple[Any, ...]:
        return tuple(state[f"{prefix}.{name}"] for name in names)

    word_weights = []
    for view in range(len(state["curves"])):
        arrays, intercepts = parts(f"view {view}", _SPARSE), state[f"view {view}.intercepts"]
        shape = (len(intercepts), len(arrays[-1]) - 1)
        word_weights.append(WordWeights(sparse.csc_array(arrays, shape), intercepts))
    dictionary = Dictionary(Lexicon(*parts("lexicon", _LEXICON)), *parts("dictionary", _DICTIONARY))
    stage = FirstStage(
        dictionary, word_weights, state["counts"], state["n_documents"], state["label_features"]
    )
    ranker = Ranker(state["slopes"], Trees(*parts("trees", Trees._fields)), state["tree_share"])
    vocabulary = Vocabulary(*parts("vocabulary", Vocabulary._fields))
    scorer = Scorer(switches, state["rules_version_"], vocabulary, stage, state["curves"], ranker)
    if not _is_sound(scorer):
        raise InputError("The stored model is damaged. Delete it, and the model is fitted again.")
    return scorer


def _parts(prefix: str, whole: Any, names: Any) -> dict[str, Any]:
    return {f"{prefix}.{name}": getattr(whole, name) for name in names}


def _is_sound(scorer: Scorer) -> bool:
    """Whether every index is in range. The kernels do not check."""
    stage, trees, vocabulary = scorer.stage, scorer.ranker.trees, scorer.vocabulary
    dictionary, lexicon = stage.dictionary, stage.dictionary.lexicon
    sizes = np.diff(lexicon.starts)
    widths = [len(keys) for keys in (vocabulary.keywords, vocabulary.topic) if len(keys)]
    return all(
        [
            len(sizes) == len(lexicon) == len(dictionary.sources) == len(dictionary.tallies),
            len(dictionary.side) == len(lexicon.is_strict) == len(lexicon),
            lexicon.starts[0] == 0 and lexicon.starts[-1] == len(lexicon.members),
            _all_below(sizes, MOST_ROOTS + 1),
            _all_below(lexicon.members, min(len(lexicon.roots), len(lexicon.weight))),
            _all_below(lexicon.label, scorer.n_labels),
            _all_below(trees.column, len(scorer.ranker.slopes)),
            widths == [each.coefficients.shape[1] for each in stage.word_weights],
            *(
                _all_below(each.coefficients.indices, len(each.intercepts))
                for each in stage.word_weights
            ),
        ]
    )


def _all_below(numbers: np.ndarray, limit: int) -> bool:
    return bool(((numbers >= 0) & (numbers < limit)).all())
