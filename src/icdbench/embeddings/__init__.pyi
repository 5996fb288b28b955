from .counts import BagOfWords as BagOfWords
from .counts import TermWeighting as TermWeighting
from .counts import TfIdf as TfIdf
from .doc2vec import Doc2Vec as Doc2Vec
from .sentence import SentenceEmbedding as SentenceEmbedding
from .topics import Hdp as Hdp
from .topics import Lda as Lda
from .word2vec import MeanWordVectors as MeanWordVectors
