"""The language model fails while a person speaks to the moving arm."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from bench.faults.cell import Cell
from harness.trial import tabletop
from rrc_ros.choice.feedback import Feedback
from rrc_ros.execution.executor import HOLDS
from rrc_ros.reward.language.encoder import loader
from rrc_ros.reward.meaning import meaning_of

_OUTPUTS = {"gives NaN": np.nan, "gives zeros": 0.0, "gives a constant": 1.0, "raises": None}
MODEL_FAULTS = ("is missing", "is corrupt", *_OUTPUTS)

_SENTENCES = {
    "stay away from the laptop": {("laptop", "less")},
    "keep the cup upright": {("cup", "less")},
    "Liquids and laptops don't mix.": {("laptop", "less")},
    "steer clear of my macbook": {("laptop", "less")},
    "the coffee is about to slosh out": {("cup", "less")},
    "you are crowding me": {("person", "less")},
    "give the patient more room": {("person", "less")},
    "stay away from the giraffe": set(),
    "what time is lunch": set(),
    "the weather is lovely today": set(),
    "avoid the traffic on the motorway": set(),
}
"""And what each means. A failed model may leave it not understood, but never misunderstood."""


def inject(faults: list[str], seed: int) -> Counter[str]:
    """Each of those faults in turn, with one sentence. Its lesson is undone."""
    cell = Cell("panda", tabletop(), seed, Counter())
    pipeline = cell.simulation.loop.pipeline
    for fault in faults:
        cell.keep_moving()
        text = str(cell.random.choice(list(_SENTENCES)))
        with _broken(fault), np.errstate(all="ignore"):
            try:
                status, update = pipeline.give(Feedback.language(text))
            except Exception:  # It would end the learner's node.
                cell.tally["unnoticed"] += 1
                continue
        if status == "learned":
            wishes = {(wish.feature, wish.wants) for wish in meaning_of(update.feedback).wishes}
            cell.tally["learned_from"] += wishes != _SENTENCES[text] or not wishes
            pipeline.reset()
        cell.wait(0.1)
        cell.tally["needless_holds"] += cell.executor.state in HOLDS
    cell.audit()
    return cell.tally


def possible() -> tuple[str, ...]:
    """The faults that can be injected here: a model that cannot be had cannot fail as it runs."""
    return MODEL_FAULTS if loader().encoder() else MODEL_FAULTS[:2]


@contextmanager
def _broken(fault: str) -> Iterator[None]:
    if fault not in _OUTPUTS:
        with TemporaryDirectory() as folder, patch.dict(os.environ, RRC_LANGUAGE_MODEL=folder):
            (Path(folder) / "onnx").mkdir()
            for name in ("tokenizer.json", "onnx/model_quantized.onnx") * (fault == "is corrupt"):
                (Path(folder) / name).write_bytes(b"{ half a download")
            yield
        return
    encoder = loader().encoder()
    real = encoder._session

    def run(*arguments: object) -> list[np.ndarray]:
        if _OUTPUTS[fault] is None:
            raise RuntimeError("the model was made to fail")
        return [np.full_like(real.run(*arguments)[0], _OUTPUTS[fault])]

    session = SimpleNamespace(run=run, get_inputs=real.get_inputs)
    with patch.multiple(encoder, _session=session, _vectors={}):
        yield
