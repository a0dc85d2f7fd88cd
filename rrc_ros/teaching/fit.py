"""Whether stored feedback still means what it meant, on this arm and under these features."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.geometry.places import HandPose
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner

SAME_PLACE = 0.02
"""Two arms that put the tool this near each other, in the same poses, are one [m]."""
ABOUT = 0.5
"""Feedback is about the weights that it alone raises by this share of the most that any rises."""


def check_fit(task: Task, feedback: Feedback[Trajectory], build: tuple[float, ...] = ()) -> None:
    """Refuse `feedback` that would now teach something else. `build` is of its arm, if known."""
    if not feedback.scene:
        return
    then = _scene(feedback.scene)
    if build:
        apart = np.abs(np.subtract(build, task.arm.build)).max()
    elif feedback.plan is not None and isinstance(then.goal, HandPose) and not then.is_relative:
        hand = task.arm.poses(feedback.plan.positions[-1]).tool_position[0]
        apart = np.abs(hand - then.goal.hand).max()
    else:
        apart = 0.0
    if apart > SAME_PLACE:
        raise InputError(
            f"It was given on another arm, whose tool was {apart:.2f} m from this one's."
        )
    here = {_measure(entry) for entry in task.scene.features.values()}
    gone = [
        name
        for name, entry in then.features.items()
        if _measure(entry) not in here and not entry.learned
    ]
    if lost := gone and _about(task, then, feedback, gone):
        raise InputError(f"It was about {', '.join(lost)}, which this scene has no feature for.")


def _measure(entry: FeatureEntry) -> tuple[str, object]:
    """What a feature measures, whatever its name, its scale, or where its file is."""
    return entry.type.rpartition(":")[2], getattr(entry, "object", None)


def _about(task: Task, then: Scene, feedback: Feedback[Trajectory], gone: list[str]) -> list[str]:
    """Those of the features that are `gone` which `feedback` asked for, in its own scene."""
    if not then.classes <= task.scene.classes:
        return gone  # A stored scene never runs code, so there is no telling.
    learner = _untaught(task.arm, feedback.scene)
    before, after = learner.estimate, learner.preview(feedback)
    growth = np.maximum(np.abs(after.mean) - np.abs(before.mean), 0) / before.sd
    return [name for name in gone if growth[before.names.index(name)] > ABOUT * growth.max()]


_scene = lru_cache(8)(Scene.from_json)


@lru_cache(8)
def _untaught(arm: Arm, scene: str) -> Learner:
    return Learner(Task(arm, _scene(scene).model_copy(update={"past": None})))
