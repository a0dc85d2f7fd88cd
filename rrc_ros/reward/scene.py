"""A scene file: a layout, a goal and a reward model."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, model_validator

from rrc_ros import units
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.layout_files import with_files_read
from rrc_ros.geometry.places import BASE_FRAME, TOOL_FRAME
from rrc_ros.geometry.steps import Shift, Steps, check_step_units
from rrc_ros.plugins import anchored
from rrc_ros.resources import find_config
from rrc_ros.reward.features import FEATURE_TYPES
from rrc_ros.reward.model import RewardModel
from rrc_ros.reward.move import Move
from rrc_ros.settings import Settings, Vector3, is_blank, plain, read_yaml, validate


class _PersonSize(Settings):
    size: Annotated[Vector3, units.PERSON_EXTENT]


class Past(Settings):
    """What the person did before the arm began."""

    hand: Annotated[tuple[Vector3, ...], units.POSITION] = Field(
        min_length=2, max_length=50, description="The places that their hand went to, in turn [m]."
    )


class _Named(Settings):
    name: str


class _Heading(Move, _Named):
    """A scene's name, and its goal and steps as people write them."""

    steps: Steps = Field(default=(), description="The task, if it is more than the one move.")

    @model_validator(mode="wrap")
    @classmethod
    def _goal_from_steps(cls, content: Any, validated: Callable[[Any], _Heading]) -> Any:
        """With steps and no goal, the goal is that of the last move to a place that stays put."""
        keys = {plain(key): content[key] for key in content} if isinstance(content, dict) else {}
        if "goal" in keys or not keys.get("steps"):
            return validated(content)
        scene = validated(content | {"goal": ()})
        moving = {TOOL_FRAME, *(step.grip for step in scene.steps)}
        places = [step.move for step in scene.steps if not isinstance(step.move, Shift | None)]
        fixed = [place for place in places if getattr(place, "frame", BASE_FRAME) not in moving]
        return scene.model_copy(update={"goal": [scene.start, *fixed][-1]})


class Scene(RewardModel, Layout, _Heading):
    """One scene, as written in `config/scenes`. A `Task` takes it apart for an arm."""

    past: Past | None = None

    @property
    def layout(self) -> Layout:
        """Its table and objects."""
        return Layout.model_construct(**{key: getattr(self, key) for key in Layout.model_fields})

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
        check_step_units(self.steps, origin)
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
