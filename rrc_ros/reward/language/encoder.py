"""A small pretrained sentence encoder, which runs on this machine's processor."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

MODEL = "Xenova/all-MiniLM-L6-v2"
"""Its name on the Hugging Face hub. The variable RRC_LANGUAGE_MODEL gives another, or a folder."""

_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_REMEMBERED = 20_000  # Texts.
_FAILED = "The language model failed ({}); say it in plainer words."


class Encoder:
    """Unit vectors whose dot products say how alike two words or sentences are.

    Args:
        source: A name on the hub, which is asked only until the files are cached; or a folder.
    """

    def __init__(self, source: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        tokens, weights = (_file(source, name) for name in _FILES)
        tokenizer = Tokenizer.from_file(tokens)
        # From version 1, which Python 3.10 cannot have, only a compiled tokenizer encodes.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The other cores are the planner's and the executor's.
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._vectors: dict[str, Array] = {}

    def knows(self, word: str) -> bool:
        """Whether it is a whole word of the model's vocabulary, as most English words are."""
        return self._tokenizer.token_to_id(word) is not None

    def __call__(self, texts: Sequence[str]) -> Array:
        """Shape (texts, dimensions)."""
        if len(self._vectors) > _REMEMBERED:
            self._vectors = {}
        return np.array([self._vector(text) for text in texts])

    def _vector(self, text: str) -> Array:
        # One at a time: a quantized model's result depends on what else is in its batch.
        if (vector := self._vectors.get(text)) is None:
            padded = self._tokenizer.encode(text)
            ids = np.array([padded.ids[: sum(padded.attention_mask)]], dtype=np.int64)
            given = {"input_ids": ids, "attention_mask": 1 + 0 * ids, "token_type_ids": 0 * ids}
            inputs = {each.name: given[each.name] for each in self._session.get_inputs()}
            try:
                mean = self._session.run(None, inputs)[0][0].mean(axis=0)
            except Exception as error:  # The runtime's errors share no base class.
                raise InputError(_FAILED.format(error)) from error
            if not 0 < (length := np.linalg.norm(mean)) < np.inf:
                raise InputError(_FAILED.format("it gave no numbers"))
            vector = self._vectors[text] = mean / length
        return vector


class Loader:
    """Tries once to load a model, when it is first needed."""

    def __init__(self, source: str) -> None:
        self._source, self._lock, self._tried = source, Lock(), False
        self._encoder: Encoder | None = None
        self._trouble = ""

    def encoder(self) -> Encoder | None:
        """None if it cannot be had."""
        with self._lock:
            if not self._tried:
                self._tried = True
                try:
                    self._encoder = Encoder(self._source)
                except Exception as error:  # The three libraries share no base class of errors.
                    cause = str(error).strip().partition("\n")[0][:160]
                    self._trouble = (
                        f"The language model {self._source} cannot be loaded ({cause}), so I know "
                        "only plain words. Connect to the internet once, or set RRC_LANGUAGE_MODEL "
                        f"to a folder with {' and '.join(_FILES)}; then start again."
                    )
        return self._encoder

    def news(self) -> str:
        """Why it cannot be had, with the remedy; only the first time."""
        trouble, self._trouble = self._trouble, ""
        return trouble


_loader = cache(Loader)


def loader() -> Loader:
    """Of the model that the user has chosen."""
    return _loader(os.environ.get("RRC_LANGUAGE_MODEL") or MODEL)


def _file(source: str, name: str) -> str:
    if (folder := Path(source).expanduser()).is_dir():
        return str(folder / name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(source, name)
    return cached if isinstance(cached, str) else str(hf_hub_download(source, name))
