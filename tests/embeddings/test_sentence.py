import os
import pickle
import socket
import sys

import numpy as np
import pytest
from sklearn.base import clone

from icdbench.embeddings.sentence import (
    EXAMPLE,
    NETWORK,
    TOKENISER,
    SentenceEmbedding,
    _model_files,
)
from icdbench.errors import InputError
from tests.conftest import require


@pytest.fixture(scope="module")
def fitted():
    try:
        return SentenceEmbedding(EXAMPLE, chunk_tokens=32).fit([])
    except InputError as error:
        require(False, str(error))


@pytest.fixture
def offline(monkeypatch):
    def refuse(*args, **kwargs):
        pytest.fail("reached for the network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


def test_gives_the_similarities_in_sentence_transformers_quickstart(fitted):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = fitted.transform(texts)
    np.testing.assert_allclose(vectors @ vectors[0], [1, 0.6660, 0.1046], atol=1e-3)


def test_a_long_note_is_the_mean_of_its_chunks(fitted):
    heart, sky = "the heart is weak . " * 6, "the sky is blue . " * 6
    whole, first, second = fitted.transform([heart + sky, heart, sky])
    np.testing.assert_allclose(whole, (first + second) / np.linalg.norm(first + second), atol=1e-6)


def test_rows_do_not_depend_on_the_batch_and_blanks_are_zero(fitted):
    batch = fitted.transform(["chest pain", " ", None, "a much longer note about renal colic"])
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).transform(["chest pain"]), batch[:1])
    assert not batch[1:3].any()


def test_a_folder_or_a_downloaded_model_needs_no_network(fitted, offline, tmp_path):
    for source, name in zip(_model_files(EXAMPLE), (TOKENISER, "model.onnx"), strict=True):
        (tmp_path / name).symlink_to(source)
    local = clone(fitted).set_params(model=str(tmp_path))
    assert np.array_equal(local.fit_transform(["chest pain"]), fitted.transform(["chest pain"]))


def test_chunks_longer_than_the_model_reads_are_refused(fitted):
    with pytest.raises(InputError, match="Lower chunk_tokens"):
        SentenceEmbedding(EXAMPLE, chunk_tokens=600).fit([])


def test_missing_or_broken_models_are_explained_offline(offline, tmp_path):
    with pytest.raises(InputError, match="need a model"):
        SentenceEmbedding().fit([])
    with pytest.raises(InputError, match="not a folder that holds"):
        SentenceEmbedding(str(tmp_path / "absent")).fit([])
    (tmp_path / "onnx").mkdir()
    for name in (TOKENISER, NETWORK):
        (tmp_path / name).write_text("cut short")
    with pytest.raises(InputError, match="Cannot load"):
        SentenceEmbedding(tmp_path).fit([])


def test_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"pip install '\.\[sentence\]'"):
        SentenceEmbedding(EXAMPLE).fit([])


def test_telemetry_is_off_before_onnx_runtime_loads(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError):
        SentenceEmbedding(EXAMPLE).fit([])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_model_is_pooled_as_its_settings_say_or_refused(fitted, tmp_path):
    for source, name in zip(_model_files(EXAMPLE), (TOKENISER, "model.onnx"), strict=True):
        (tmp_path / name).symlink_to(source)
    (tmp_path / "1_Pooling").mkdir()

    def embed(mode):
        (tmp_path / "1_Pooling/config.json").write_text(f'{{"pooling_mode_{mode}": true}}')
        return clone(fitted).set_params(model=str(tmp_path)).fit_transform(["chest pain"])

    assert np.array_equal(embed("mean_tokens"), fitted.transform(["chest pain"]))
    assert not np.allclose(embed("cls_token"), embed("mean_tokens"), atol=0.01)
    with pytest.raises(InputError, match="max_tokens"):
        embed("max_tokens")
