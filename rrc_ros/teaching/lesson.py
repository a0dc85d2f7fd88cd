"""What has been learned, in numbers and in words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import UnknownFeature
from rrc_ros.reward.features import Region
from rrc_ros.reward.meaning import meaning_of
from rrc_ros.reward.task import LearnedWeights, Task

SOURCE = "learner"
"""Of the feedback by which the learner itself adds, fits or drops a feature."""

RESHAPED = "reshaped"
"""The text of a feature's feedback, if it takes the place of an earlier fit."""

_NOTABLE = 0.15  # A change of a weight worth telling, in prior standard deviations.


@dataclass(frozen=True, eq=False)
class Estimate(LearnedWeights):
    """Each weight's mean, standard deviation and 90% interval; shapes (features,).

    It is also a mapping from each feature's name to its mean. `learned` holds the features
    among them that feedback has added, so that any `Planner` of the scene can take it.
    """

    names: tuple[str, ...]
    mean: Array
    sd: Array
    low: Array
    high: Array

    def knowing(self, task: Task) -> Estimate:
        """The same, with the `learned` features of `task`."""
        entries = task.scene.features.items()
        return replace(self, learned={name: entry for name, entry in entries if entry.learned})

    def __getitem__(self, name: str) -> float:
        if name not in self.names:
            raise UnknownFeature(f"No feature {name!r}; the scene has {', '.join(self.names)}.")
        return float(self.mean[self.names.index(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        weights = zip(self.names, self.mean.round(2) + 0.0, self.sd, strict=True)
        return f"Estimate({', '.join(f'{name}={w:g} ± {sd:.2g}' for name, w, sd in weights)})"


@dataclass(frozen=True, eq=False)
class Update:
    """One piece of feedback and what came of it.

    Attributes:
        estimate: After it.
        confidence: The chance that the known features explain it.
        sentence: The lesson in plain words.
        choices: If the arm asks what was meant, the sentences that would settle it.
    """

    feedback: Feedback[Trajectory]
    estimate: Estimate
    confidence: float
    sentence: str
    choices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Update({self.sentence!r}, confidence={self.confidence:.2f}, {self.estimate})"


def describe(task: Task, kind: str, change: Array, confidence: float) -> str:
    """One sentence for a `change` of the mean weights, shape (features,). See also `restate`."""
    if kind == "language":
        return ""
    what = {"correction": "push", "off": "stop", "reward": "verdict"}
    subject = f"That {what.get(kind, kind.replace('_', ' '))}"
    if confidence < 0.5:
        return f"{subject} fits none of the known features; a feature may be missing."
    size = change / [prior.sd for prior in task.priors]
    lessons = [
        _lesson(task, int(k), size[k] > 0)
        for k in np.argsort(-np.abs(size))[:3]
        if abs(size[k]) > _NOTABLE
    ]
    return f"{subject} says: {'; '.join(lessons)}." if lessons else f"{subject} changes little."


def restate(task: Task, feedback: Feedback[Trajectory]) -> str:
    """What words, traces or a new feature were taken to mean, in the `task` that they led to."""
    meaning = meaning_of(feedback)
    if wishes := [wish for wish in meaning.wishes if wish.feature in task.names]:
        lessons = (_lesson(task, task.names.index(w.feature), w.wants == "less") for w in wishes)
        subject = "That push, with your words," if meaning.of_push else "That sentence"
        return f"{subject} says: {'; '.join(lessons)}."
    for name in meaning.features.keys() & task.names:
        feature = task.features[task.names.index(name)]
        if meaning.renamed and feedback.text != RESHAPED:
            anchor = getattr(feature, "object", None)
            return f"The feature is now {name}" + (
                f", and moves with the {anchor}." if anchor else "."
            )
        lesson = feature.sentences(name)[0]
        if feedback.kind == "trace":
            return f"From your traces I have learned the feature {name}."
        if feedback.text == RESHAPED:
            return f"Your pushes have reshaped the feature {name}."
        here = isinstance(feature, Region) and not feature.object
        return (
            f"{'You keep me away from here' if here else f'Your pushes say: {lesson}'}. I have "
            f"added the feature {name}; say “call it …”, “tie it to …” or “forget that”."
        )
    gone = [name for name, entry in meaning.features.items() if entry is None]
    if gone and feedback.source == SOURCE:
        return f"Your pushes no longer call for the feature {gone[0]}, so I have dropped it."
    if meaning.features and feedback.source == SOURCE:
        return f"I had added the feature {min(meaning.features)}, which I no longer use."
    return f"I have forgotten the feature {gone[0]}." if gone else ""


def _lesson(task: Task, index: int, rose: bool) -> str:
    name, sign = task.names[index], task.priors[index].sign
    if sign == ("negative" if rose else "positive"):
        return f"the {name} matters less"
    return task.features[index].sentences(name)[0 if rose else 1]


def lesson_json(task: Task, estimate: Estimate, updates: list[Update]) -> dict[str, Any]:
    """The `prior`, `weights` and `feedback` that the commands print with `--json`."""
    return {
        "prior": {
            name: {"mean": prior.mean, "sd": prior.sd}
            for name, prior in zip(task.names, task.priors, strict=True)
        },
        "weights": {
            name: {key: float(getattr(estimate, key)[k]) for key in ("mean", "low", "high")}
            for k, name in enumerate(estimate.names)
        },
        "feedback": [
            {
                "kind": update.feedback.kind,
                "time": float(update.feedback.time),
                "weights": dict(zip(task.names, update.estimate.mean.tolist(), strict=True)),
                "id": update.feedback.id,
                "confidence": None if np.isnan(update.confidence) else update.confidence,
                "sentence": update.sentence,
            }
            for update in updates
        ],
    }
