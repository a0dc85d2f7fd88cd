"""What words or traces were taken to mean. It is data, stored with the feedback that it is of."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from pydantic import Field, field_validator

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.errors import InputError
from rrc_ros.reward.features import FEATURE_TYPES
from rrc_ros.reward.model import MAX_FEATURES, FeatureEntry
from rrc_ros.reward.scene import Scene
from rrc_ros.settings import Settings, validate

MAX_WISHES = 4

ONLY_FEATURES = ("feature", "trace")
"""These kinds of feedback say what can matter, and not how much."""

_SAME_PUSH = (
    0.3  # A push that is detected anew, from a bag, begins within this of its first time [s].
)


class Preference(Settings):
    """That one feature's cost should be less, or more, or that it does not matter."""

    feature: str
    wants: Literal["less", "more", "any"]
    than: float | None = Field(default=None, description="The weight to pass; else the prior's.")


class Meaning(Settings):
    """All that scoring needs of a sentence, a trace or a new feature."""

    wishes: tuple[Preference, ...] = Field(default=(), max_length=MAX_WISHES)
    of_push: bool = Field(default=False, description="They say what the push before was about.")
    outright: bool = Field(default=False, description="They say so without help from that push.")
    features: dict[str, FeatureEntry | None] = Field(
        default_factory=dict, description="Learned features to add or replace; null rejects one."
    )
    renamed: dict[str, str] = Field(default_factory=dict, description="New names, by old.")

    @field_validator("features")
    @classmethod
    def _only_data(cls, features: dict[str, FeatureEntry | None]) -> Any:
        if any(e and not (e.learned and e.type in FEATURE_TYPES) for e in features.values()):
            raise ValueError("feedback may add only `learned` features of the shipped types")
        return features

    def to_json(self) -> str:
        """The form of `Feedback.meaning`."""
        return self.model_dump_json(exclude_defaults=True)


def meaning_of(feedback: Feedback[Any]) -> Meaning:
    """What is stored with `feedback`; an empty meaning if nothing is."""
    return _parsed(feedback.meaning or "{}")


@lru_cache(1024)
def _parsed(text: str) -> Meaning:
    try:
        return validate(Meaning, json.loads(text), "The feedback's meaning")
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"The feedback's meaning is not JSON: {error}") from error


def explains(words: Feedback[Any], push: Feedback[Any]) -> bool:
    """Whether `words` say what the `push` just before them was about."""
    near = abs(words.time - push.time) < _SAME_PUSH
    return push.kind == "correction" and near and meaning_of(words).of_push


def in_hindsight(feedback: Sequence[Feedback[Path]]) -> list[Feedback[Path]]:
    """Each as it is to be scored: in the features' present names, and a push with its words."""
    scored: list[Feedback[Path]] = []
    renamed: dict[str, str] = {}
    for each in reversed(feedback):
        meaning = meaning_of(each)
        if scored and explains(scored[-1], each):
            meaning = Meaning(wishes=meaning_of(scored[-1]).wishes)
        elif meaning.wishes:
            now = {wish.feature: renamed.get(wish.feature, wish.feature) for wish in meaning.wishes}
            wishes = tuple(w.model_copy(update={"feature": now[w.feature]}) for w in meaning.wishes)
            features = {now.get(name, name): entry for name, entry in meaning.features.items()}
            meaning = meaning.model_copy(update={"wishes": wishes, "features": features})
        renamed |= {old: renamed.get(new, new) for old, new in meaning.renamed.items()}
        scored.append(replace(each, meaning=meaning.to_json()) if meaning.wishes else each)
    return scored[::-1]


def as_written(scene: Scene) -> Scene:
    """`scene` without the features that feedback has added."""
    own = {name: entry for name, entry in scene.features.items() if not entry.learned}
    return scene if own == scene.features else scene.model_copy(update={"features": own})


def with_learned(scene: Scene, feedback: Iterable[Feedback[Any]]) -> Scene:
    """`scene` with the features that `feedback` adds. Those that its author wrote never change."""
    features = dict(scene.features)
    for each in feedback if scene.new_features else ():
        for name, entry in meaning_of(each).features.items():
            # A sentence carries a feature only in case nothing earlier has added it.
            if name in features and (each.kind == "language" or not features[name].learned):
                continue
            if entry and entry.objects <= scene.objects.keys():
                features[name] = entry
            else:
                features.pop(name, None)
    if len(features) > MAX_FEATURES:
        raise InputError(f"A scene can hold {MAX_FEATURES} features; reject one first.")
    return scene if features == scene.features else scene.model_copy(update={"features": features})
