"""Sentence-transformer embeddings, run on this machine with ONNX Runtime."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from icdbench.embeddings.base import Embedding
from icdbench.engine.step import Cost
from icdbench.errors import InputError
from icdbench.files import read_json
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.text.batches import Texts, text_batches

EXAMPLE = "Xenova/all-MiniLM-L6-v2"
TOKENISER, NETWORK = "tokenizer.json", "onnx/model.onnx"
POOLING = "1_Pooling/config.json"
MIN_CHUNK_TOKENS = 8


class SentenceEmbedding(Embedding):
    """The mean of a pretrained encoder's vectors over chunks of a document, at unit length.

    Nothing is learned from the documents, and they never leave the machine. Needs the
    ``sentence`` extra.

    Parameters
    ----------
    model : str or path
        A folder with ``tokenizer.json`` and ``onnx/model.onnx`` (or ``model.onnx``), or the name
        of such a model on the Hugging Face Hub, which is downloaded once. There is no default,
        so that nothing is downloaded unasked.
    chunk_tokens : int
        The length of a chunk, in the model's tokens.
    """

    def __init__(self, model: str | Path | None = None, chunk_tokens: int = 256) -> None:
        self.model = model
        self.chunk_tokens = chunk_tokens

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(input="text", learns=False, supervised=False)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        return workload.cost(workload.documents * workload.tokens * 3e-4)

    def fit(self, X: Texts, y: object = None) -> Self:
        """Find the model, and check that it reads a whole chunk."""
        self._check_settings()
        encoder = _Encoder(self.model, self.chunk_tokens)
        self.size_ = len(encoder.embed_chunk([0] * encoder.room))
        return self

    def _check_settings(self) -> None:
        self._require_positive("chunk_tokens", whole=True)
        if self.chunk_tokens < MIN_CHUNK_TOKENS:
            raise InputError(f"Set chunk_tokens to {MIN_CHUNK_TOKENS} or more.")

    def transform(self, X: Texts) -> np.ndarray:
        """A float32 row for each text. A blank text is all zeros."""
        check_is_fitted(self)
        encoder = _Encoder(self.model, self.chunk_tokens)
        blank = np.zeros(self.size_, np.float32)
        vectors = (encoder.embed(text) for batch in text_batches(X) for text in batch.to_pylist())
        rows = [blank if vector is None else vector for vector in vectors]
        return np.array(rows, np.float32).reshape(len(rows), self.size_)


class _Encoder:
    """A loaded model. It is kept out of the estimator because it cannot be pickled."""

    def __init__(self, model: str | Path | None, chunk_tokens: int) -> None:
        # ONNX Runtime reports its use to its makers, unless told otherwise before it loads.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        try:
            import huggingface_hub  # noqa: F401
            import onnxruntime
            import tokenizers
        except ImportError as error:
            raise InputError(
                "Sentence embeddings need an extra. In the checkout, run: pip install '.[sentence]'"
            ) from error
        self.model = model
        tokenizers.set_max_threads(1)
        tokeniser, network = _model_files(model)
        self.first_token_only = _pools_first_token(tokeniser.parent / POOLING)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # failures arrive as exceptions
        try:
            editable = tokenizers.Tokenizer.from_file(tokeniser)
            editable.padding = editable.truncation = None
            self.tokeniser = editable.compile()
            self.session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower base class
            raise InputError(f"Cannot load the model '{model}'. Download it again.") from error
        # The special tokens that the model expects before and after a text.
        framed, word = self.tokeniser.encode("a").ids, self._ids("a")[0]
        frame = self.tokeniser.encode("").ids
        self.before, self.after = frame[: framed.index(word)], frame[framed.index(word) :]
        self.room = chunk_tokens - len(frame)

    def embed(self, text: str) -> np.ndarray | None:
        """None for a text without tokens."""
        ids = self._ids(text)
        if not ids:
            return None
        # One chunk at a time: padding would make a vector depend on its batch.
        chunks = np.array_split(ids, -(-len(ids) // self.room))
        total = sum(self.embed_chunk(chunk.tolist()) for chunk in chunks)
        return total / np.linalg.norm(total)

    def embed_chunk(self, chunk: list[int]) -> np.ndarray:
        ids = np.array([self.before + chunk + self.after], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        try:
            feed = {i.name: inputs[i.name] for i in self.session.get_inputs()}
            (tokens,) = self.session.run(None, feed)[0]
        except Exception as error:
            raise InputError(
                f"The model '{self.model}' cannot encode {ids.size} tokens. "
                f"Lower chunk_tokens, or use a text encoder such as {EXAMPLE}."
            ) from error
        tokens = np.atleast_2d(tokens)  # some exports have pooled already
        vector = tokens[0] if self.first_token_only else tokens.mean(axis=0)
        return vector / np.linalg.norm(vector)

    def _ids(self, text: str) -> list[int]:
        return self.tokeniser.encode(text, add_special_tokens=False).ids


def _model_files(model: str | Path | None) -> tuple[Path, Path]:
    if not model:
        raise InputError(
            "Sentence embeddings need a model: set model to a folder, "
            f"or to a name to download, such as {EXAMPLE}."
        )
    folder = Path(model).expanduser()
    if isinstance(model, str) and not folder.exists() and not model.startswith(("/", ".", "~")):
        return _hub_files(model)
    network = folder / NETWORK if (folder / NETWORK).is_file() else folder / "model.onnx"
    if not (network.is_file() and (folder / TOKENISER).is_file()):
        raise InputError(f"{folder} is not a folder that holds {TOKENISER} and {NETWORK}.")
    return folder / TOKENISER, network


def _pools_first_token(file: Path) -> bool:
    """Whether a model's settings ask for its first token's vector, and not for the mean."""
    settings = read_json(file) if file.is_file() else {}
    modes = {name for name, on in settings.items() if name.startswith("pooling_mode_") and on}
    if len(modes) > 1 or modes - {"pooling_mode_mean_tokens", "pooling_mode_cls_token"}:
        raise InputError(
            f"The model pools its tokens by {', '.join(sorted(modes))}, which is not supported. "
            f"Use one that takes their mean or the first, such as {EXAMPLE}."
        )
    return modes == {"pooling_mode_cls_token"}


def _hub_files(model: str) -> tuple[Path, Path]:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # InputError too: many models have no such file
        if try_to_load_from_cache(model, NETWORK) is None:
            _hub_file(model, POOLING)
    return _hub_file(model, TOKENISER), _hub_file(model, NETWORK)


def _hub_file(model: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except Exception as error:  # the client raises many unrelated kinds
        raise InputError(
            f"'{model}' is not a folder, and its {name} could not be downloaded "
            f"({type(error).__name__}). Check the name and the connection, or give a folder. "
            f"The model needs an ONNX export, as {EXAMPLE} has."
        ) from error
