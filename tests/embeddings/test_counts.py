import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.matutils import corpus2dense
from gensim.models import TfidfModel
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer

from icdbench.embeddings import vocabulary
from icdbench.embeddings.counts import BagOfWords, SaturatedTfIdf, TermWeighting, TfIdf
from icdbench.errors import InputError
from icdbench.text.tokenise import tokenise


@pytest.mark.parametrize("min_df", [1, 12])
@pytest.mark.parametrize(
    ("ours", "theirs"), [(BagOfWords, CountVectorizer), (TfIdf, TfidfVectorizer)]
)
def test_equals_scikit_learn(ours, theirs, min_df, texts, monkeypatch):
    monkeypatch.setattr(vocabulary, "SLICE", 97)
    train, test = tokenise([*texts[:30], ""]), tokenise(["éclair aardvark renal", *texts[30:]])
    ours, theirs = ours(min_df=min_df), theirs(analyzer=list, min_df=min_df)
    for matrix, expected in [
        (ours.fit_transform(train), theirs.fit_transform(train.term_lists())),
        (ours.transform(test), theirs.transform(test.term_lists())),
    ]:
        np.testing.assert_allclose(matrix.toarray(), expected.toarray(), rtol=1e-6)
        assert matrix.nnz == expected.nnz
        assert matrix.has_canonical_format
        assert matrix.indices.dtype == matrix.indptr.dtype == np.int32
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


def test_term_weighting_equals_gensims_lfc_scheme(texts):
    corpus = tokenise([f"{text} everywhere" for text in texts])
    dictionary = Dictionary(corpus.term_lists())
    bags = [dictionary.doc2bow(terms) for terms in corpus.term_lists()]
    expected = corpus2dense(TfidfModel(bags, smartirs="lfc")[bags], len(dictionary)).T
    embedding = TermWeighting(min_df=1)
    matrix = embedding.fit_transform(corpus)
    np.testing.assert_allclose(
        matrix.toarray(), expected[:, dictionary.doc2idx(embedding.terms_)], rtol=1e-5
    )
    assert matrix.data.all()


def test_saturated_tfidf_is_scikit_learns_on_saturated_counts(texts, monkeypatch):
    monkeypatch.setattr(vocabulary, "SLICE", 97)
    corpus = tokenise(texts)
    counts = CountVectorizer(analyzer=list, min_df=2).fit_transform(corpus.term_lists()).toarray()
    expected = TfidfTransformer().fit_transform(counts / (counts + 1)).toarray()
    embedding = SaturatedTfIdf()
    for matrix in (embedding.fit_transform(corpus), embedding.transform(corpus)):
        np.testing.assert_allclose(matrix.toarray(), expected, rtol=1e-5)


def test_too_high_a_min_df_names_one_that_works():
    with pytest.raises(InputError, match="lower min_df to 2 or less"):
        TermWeighting().fit(["renal colic", "renal cyst"])
