"""Doc2Vec, LDA and HDP by calling gensim directly, on token lists that are already in memory."""

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel, Doc2Vec, HdpModel, LdaModel
from gensim.models.doc2vec import TaggedDocument


def _dictionary(documents, min_df):
    """Terms are numbered alphabetically, as ours are, so that one seed gives one model."""
    counted = Dictionary(documents)
    return Dictionary([[counted[term] for term, df in counted.dfs.items() if df >= min_df]])


def _shares(weights):
    return weights / weights.sum(axis=1, keepdims=True)


def doc2vec(documents, size, epochs, min_df, seed):
    known = _dictionary(documents, min_df).token2id
    tagged = [
        TaggedDocument([term for term in terms if term in known], [row])
        for row, terms in enumerate(documents)
    ]
    return Doc2Vec(tagged, vector_size=size, epochs=epochs, min_count=1, workers=1, seed=seed)


def doc2vec_inference(model, documents):
    return np.array([model.infer_vector(terms) for terms in documents])


def lda(documents, topics, passes, min_df, seed):
    dictionary = _dictionary(documents, min_df)
    bags = [dictionary.doc2bow(terms) for terms in documents]
    model = LdaModel(bags, topics, dictionary, passes=passes, eval_every=None, random_state=seed)
    return model.get_topics(), _shares(model.inference(bags)[0])


def hdp(documents, min_df, seed):
    dictionary = _dictionary(documents, min_df)
    bags = [dictionary.doc2bow(terms) for terms in documents]
    return _shares(HdpModel(bags, dictionary, random_state=seed).inference(bags))


def coherence(documents, topics):
    model = CoherenceModel(
        topics=topics, texts=documents, dictionary=Dictionary(documents), processes=1
    )
    return model.get_coherence()
