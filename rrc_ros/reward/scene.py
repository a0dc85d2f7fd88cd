"""A scene file: a layout, a goal and a reward model."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat

from rrc_ros import units
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.layout_files import with_files_read
from rrc_ros.plugins import anchored
from rrc_ros.resources import find_config
from rrc_ros.reward.features import FEATURE_TYPES
from rrc_ros.reward.model import RewardModel
from rrc_ros.settings import Settings, Vector3, is_blank, plain, read_yaml, validate


class HandPose(Settings):
    """A pose that any arm can take, in the base frame."""

    hand: Annotated[Vector3, units.POSITION] = Field(description="The tool's position [m].")
    tilt: Annotated[tuple[float, float], units.TILT] = Field(
        default=(0, 0), description="The cup's lean about x and y [rad]."
    )


class _PersonSize(Settings):
    size: Annotated[Vector3, units.PERSON_EXTENT]


class Past(Settings):
    """What the person did before the arm began."""

    hand: Annotated[tuple[Vector3, ...], units.POSITION] = Field(
        min_length=2, max_length=50, description="The places that their hand went to, in turn [m]."
    )


class _Heading(Settings):
    """A scene's name, and its goal as people write it."""

    name: str
    start: tuple[float, ...] | HandPose = Field(description="Joint angles [rad] or a hand pose.")
    goal: tuple[float, ...] | HandPose
    duration: Annotated[PositiveFloat, units.DURATION] = Field(
        default=10.0, description="From start to goal [s]."
    )


class Scene(RewardModel, Layout, _Heading):
    """One scene, as written in `config/scenes`. A `Task` takes it apart for an arm."""

    past: Past | None = None

    @property
    def layout(self) -> Layout:
        """Its table and objects."""
        return Layout.model_construct(table=self.table, objects=self.objects, fingers=self.fingers)

    @property
    def reward_model(self) -> RewardModel:
        """Its features, and how feedback is read."""
        parts = {key: getattr(self, key) for key in RewardModel.model_fields}
        return RewardModel.model_construct(**parts)

    def changed(self, **keys: object) -> Scene:
        """The same scene with other values for some `keys`. A feature may be a `Feature`."""
        return validate(Scene, with_files_read(dict(self) | keys, Path(), "The scene"), "The scene")

    def check_units(self, origin: object) -> None:
        """Refuse a value that is implausible in SI units, and name the likely slip."""
        units.check_units(self, origin)
        for name, thing in self.objects.items():
            if thing.role == "person":
                units.check_units(_PersonSize(size=thing.size), origin, f"objects.{name}.")
        for name, entry in self.features.items():
            if entry.type in FEATURE_TYPES:
                units.check_units(entry.feature(name), origin, f"features.{name}.")

    def to_json(self) -> str:
        """The form that travels in messages, bags and profiles."""
        return self.model_dump_json()

    @classmethod
    def from_json(cls, text: str) -> Scene:
        """The inverse of `to_json`."""
        try:
            content = json.loads(text)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"The scene is not JSON: {error}") from error
        return validate(cls, content, "The scene")


def load_scene(name_or_path: str | Path) -> Scene:
    """A shipped scene by name, or the user's by path."""
    path = find_config("scene", name_or_path)
    content = read_yaml(path)
    for key in [key for key in content if plain(key) == "table" and content[key] is None]:
        if is_blank(path, key):  # Its lines may be commented out. Only the word removes the table.
            del content[key]
    scene = validate(Scene, with_files_read(content, path.parent, path), path)
    scene.check_units(path)
    features = {
        name: entry.model_copy(update={"type": anchored(entry.type, path.parent)})
        for name, entry in scene.features.items()
    }
    feedback = tuple(anchored(reference, path.parent) for reference in scene.feedback)
    return scene.model_copy(update={"features": features, "feedback": feedback})
