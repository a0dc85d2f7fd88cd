"""The reward model: the features that may matter, their priors, and how feedback is read."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, PositiveFloat, PrivateAttr, field_validator, model_validator

from rrc_ros import units
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import InputError
from rrc_ros.plugins import load_class
from rrc_ros.reward.features import FEATURE_TYPES, Feature
from rrc_ros.reward.held import OfHeld
from rrc_ros.settings import Settings, plain, validate

CARED_ABOUT = 2
"""How many of a scene's features a person is expected to care about, by default."""

RARE = WeightPrior(zero=0.75)
"""The default prior of speed near something."""

MAX_FEATURES = 32


class FeatureEntry(Settings):
    """A feature's class and prior. Further keys are that class's parameters."""

    model_config = ConfigDict(extra="allow")

    type: str = Field(description="A shipped type, `file.py:Class` or `package.module:Class`.")
    prior: WeightPrior = WeightPrior()
    learned: bool = Field(default=False, description="Whether feedback added it, and may undo it.")
    held: str | None = Field(
        default=None,
        description="An object that it measures in place of the tool, while that is held.",
    )
    _instance: Feature | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _seldom_slow(cls, keys: Any) -> Any:
        """The usual prior's mean would slow the arm for people who have never asked for that."""
        slows = isinstance(keys, dict) and keys.get("type") == "speed_near"
        return keys | {"prior": RARE} if slows and "prior" not in map(plain, keys) else keys

    @classmethod
    def of(cls, feature: Feature, **more: Any) -> FeatureEntry:
        """The entry of a feature that was made in Python, with `more` keys such as its prior."""
        if isinstance(feature, OfHeld):
            return cls.of(feature.feature, held=feature.held, **more)
        kind = type(feature)
        shipped = {value: name for name, value in FEATURE_TYPES.items()}
        name = shipped.get(kind, f"{kind.__module__}:{kind.__name__}")
        entry = cls(type=name, **dict(feature), **more)
        entry._instance = feature
        return entry

    @property
    def objects(self) -> set[str]:
        """Those of the scene that it is measured from."""
        named = (getattr(self, key, None) for key in ("object", "to", "held"))
        return {name for name in named if isinstance(name, str)}

    def feature(self, name: str) -> Feature:
        """The feature that it describes. This runs the code of a class that it names."""
        own = self._of_the_tool(name)
        return own if self.held is None else OfHeld(feature=own, held=self.held)

    def _of_the_tool(self, name: str) -> Feature:
        if self._instance is not None:
            return self._instance
        if self.type not in FEATURE_TYPES and ":" not in self.type:
            raise InputError(
                f"Feature {name!r} has the unknown type {self.type!r}; "
                f"choose from {list(FEATURE_TYPES)}, or name your own as `file.py:Class`."
            )
        kind: type[Feature] = FEATURE_TYPES.get(self.type) or load_class(self.type, Feature)
        return validate(kind, self.model_extra, f"Feature {name!r}")


class Groundings(Settings):
    """How pushes and stops are read."""

    norm: Literal["smoothness", "velocity", "acceleration"] = Field(
        default="smoothness", description="A of equation 5; the first is the planner's own."
    )
    look_ahead: float = Field(
        default=0.2,
        gt=0,
        le=1,
        description="The share of the task that a stop is about; 1 is all of it.",
    )
    reaction: Annotated[float, units.REACTION] = Field(
        default=0.4, ge=0, description="How late a person stops the arm [s]."
    )


class RewardModel(Settings):
    """All that says what feedback means, wherever things are and whatever the goal."""

    features: dict[str, FeatureEntry] = Field(default_factory=dict, max_length=MAX_FEATURES)
    new_features: bool = Field(
        default=True, description="Whether the arm may learn features that are not listed."
    )
    smoothness: PositiveFloat = Field(default=4.0, description="The fixed weight of smooth motion.")
    progress: PositiveFloat = Field(
        default=5.0, description="The fixed weight of nearing the goal."
    )
    groundings: Groundings = Groundings()
    feedback: tuple[str, ...] = Field(
        default=(), description="Your feedback types, as `file.py:Class`."
    )

    @field_validator("features", mode="before")
    @classmethod
    def _from_instances(cls, features: Any) -> Any:
        if not isinstance(features, dict):
            return features
        return {k: FeatureEntry.of(v) if isinstance(v, Feature) else v for k, v in features.items()}

    @field_validator("features")
    @classmethod
    def _sparser_if_many(cls, features: dict[str, FeatureEntry]) -> dict[str, FeatureEntry]:
        """A person cares about two or so, however many there are. A stated `zero` stays."""
        if len(features) <= 2 * CARED_ABOUT:
            return features
        sparse = {"zero": 1 - CARED_ABOUT / len(features)}
        return {
            name: entry
            if "zero" in entry.prior.model_fields_set
            else entry.model_copy(update={"prior": entry.prior.model_copy(update=sparse)})
            for name, entry in features.items()
        }

    @property
    def classes(self) -> set[str]:
        """The users' classes that it loads."""
        own = {entry.type for entry in self.features.values() if ":" in entry.type}
        return own.union(self.feedback)
