"""A scene: the task, the things around the arm, and the features that may matter."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, PositiveFloat, model_validator

from rrc_ros import units
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import InputError
from rrc_ros.plugins import anchored
from rrc_ros.resources import find_config
from rrc_ros.reward.features import FEATURE_TYPES, make_feature
from rrc_ros.settings import Settings, Vector3, read_yaml, validate


class HandPose(Settings):
    """A pose that any arm can take, in the base frame."""

    hand: Annotated[Vector3, units.POSITION] = Field(description="The tool's position [m].")
    tilt: Annotated[tuple[float, float], units.TILT] = Field(
        default=(0, 0), description="The cup's lean about x and y [rad]."
    )


class Table(Settings):
    """A level top that no moving link may go below."""

    height: Annotated[float, units.TABLE_HEIGHT] = Field(
        default=0.0, description="Along the base frame's z axis [m]."
    )


class SceneObject(Settings):
    """An object, described as it stands. The arm never touches one unless it is movable."""

    shape: Literal["box", "cylinder", "sphere"]
    position: Annotated[Vector3, units.POSITION] = Field(
        description="Its centre in the base frame [m]."
    )
    size: Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat], units.EXTENT] = Field(
        description="Full extents [m]. The first is the diameter of a cylinder or sphere."
    )
    yaw: Annotated[float, units.TURN] = Field(default=0.0, description="About the z axis [rad].")
    role: Literal["obstacle", "movable", "person"] = "obstacle"
    state: Literal["upright", "fallen"] = Field(
        default="upright",
        description="A fallen thing lies on its side where it stood, along its x axis.",
    )

    @model_validator(mode="after")
    def _only_movables_fall(self) -> SceneObject:
        if self.state == "fallen" and self.role != "movable":
            raise ValueError("only a thing with `role: movable` can be fallen")
        return self

    @property
    def pose(self) -> tuple[Vector3, tuple[float, float, float, float]]:
        """Its centre [m] and its quaternion (x, y, z, w) in the base frame, in its `state`."""
        sine, cosine = math.sin(self.yaw / 2), math.cos(self.yaw / 2)
        if self.state == "upright" or self.shape == "sphere":
            return self.position, (0.0, 0.0, sine, cosine)
        (x, y, z), (width, _, height) = self.position, self.size
        sine, cosine = sine / math.sqrt(2), cosine / math.sqrt(2)
        return (x, y, z + (width - height) / 2), (-sine, cosine, sine, cosine)


class _PersonSize(Settings):
    size: Annotated[Vector3, units.PERSON_EXTENT]


class Past(Settings):
    """What the person did before the arm began."""

    hand: Annotated[tuple[Vector3, ...], units.POSITION] = Field(
        min_length=2, max_length=50, description="The places that their hand went to, in turn [m]."
    )


class FeatureEntry(Settings):
    """A feature's class and prior. Further keys are that class's parameters."""

    model_config = ConfigDict(extra="allow")

    type: str = Field(description="A shipped type, `file.py:Class` or `package.module:Class`.")
    prior: WeightPrior = WeightPrior()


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


class Scene(Settings):
    """One scene, as written in `config/scenes`."""

    name: str
    start: tuple[float, ...] | HandPose = Field(description="Joint angles [rad] or a hand pose.")
    goal: tuple[float, ...] | HandPose
    duration: Annotated[PositiveFloat, units.DURATION] = Field(
        default=10.0, description="From start to goal [s]."
    )
    table: Table = Table()
    objects: dict[str, SceneObject] = Field(default_factory=dict, max_length=100)
    features: dict[str, FeatureEntry] = Field(min_length=1, max_length=32)
    smoothness: PositiveFloat = Field(default=4.0, description="The fixed weight of smooth motion.")
    progress: PositiveFloat = Field(
        default=5.0, description="The fixed weight of nearing the goal."
    )
    groundings: Groundings = Groundings()
    past: Past | None = None
    feedback: tuple[str, ...] = Field(
        default=(), description="Your feedback types, as `file.py:Class`."
    )

    @property
    def obstacles(self) -> dict[str, SceneObject]:
        """The objects that the arm must not touch."""
        return {name: thing for name, thing in self.objects.items() if thing.role != "movable"}

    def check_units(self, origin: object) -> None:
        """Refuse a value that is implausible in SI units, and name the likely slip."""
        units.check_units(self, origin)
        for name, thing in self.objects.items():
            if thing.role == "person":
                units.check_units(_PersonSize(size=thing.size), origin, f"objects.{name}.")
        for name, entry in self.features.items():
            if entry.type in FEATURE_TYPES:
                units.check_units(make_feature(name, entry), origin, f"features.{name}.")

    def to_json(self) -> str:
        """The form that travels in messages, bags and profiles."""
        return self.model_dump_json()

    @classmethod
    def from_json(cls, text: str) -> Scene:
        """The inverse of `to_json`."""
        try:
            content = json.loads(text)
        except json.JSONDecodeError as error:
            raise InputError(f"The scene is not JSON: {error}") from error
        return validate(cls, content, "The scene")


def load_scene(name_or_path: str | Path) -> Scene:
    """A shipped scene by name, or the user's by path."""
    path = find_config("scene", name_or_path)
    scene = validate(Scene, read_yaml(path), path)
    scene.check_units(path)
    features = {
        name: entry.model_copy(update={"type": anchored(entry.type, path.parent)})
        for name, entry in scene.features.items()
    }
    feedback = tuple(anchored(reference, path.parent) for reference in scene.feedback)
    return scene.model_copy(update={"features": features, "feedback": feedback})
