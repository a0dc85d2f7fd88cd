"""The feedback types that an arm grounds in its own way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.catalogue import Catalogue
from rrc_ros.choice.evidence import Evidence, total_costs
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.feedback_type import FeedbackType, plan_of
from rrc_ros.choice.types.correction import Correction
from rrc_ros.choice.types.demonstration import Demonstration
from rrc_ros.choice.types.improvement import Improvement
from rrc_ros.choice.types.off import Off
from rrc_ros.errors import InputError
from rrc_ros.plugins import load_class
from rrc_ros.reward.deformation import whole
from rrc_ros.reward.felt import PACE, as_push
from rrc_ros.reward.guided import carried, retimed
from rrc_ros.reward.language.evidence import ArmLanguage
from rrc_ros.reward.past.feedback import ArmInitialState
from rrc_ros.reward.push import HABITS, RATIONALITY, PushModel
from rrc_ros.reward.task import Task

MAX_WAYPOINTS = 200_000
_SHORTEST = 1 / 3  # A person's trajectory must lead this share of the task's distance, at least.
_ELSEWHERE = 0.25  # A tool that is farther from the task's start or goal [m] has another task.
_ABOVE = 0.03  # A tool that is nearer the table [m] all but touches it.
_SLACK = 0.2  # How far [rad] a measured angle may be outside its limits.

_retimed = lru_cache(256)(retimed)


class ArmCorrection(Correction):
    """The options are a continuum, so the normaliser is an integral, which the `model` takes."""

    rationality = RATIONALITY
    traits = HABITS

    def __init__(self, model: PushModel) -> None:
        self._model = model

    def evidence(self, feedback: Feedback[Any], world: Any) -> Evidence:
        return self._model.likelihood(as_push(feedback, world))


class ArmOff(Off):
    """A person reacts in real seconds, during which a slowed arm covers less of its plan."""

    def ground(self, option: str, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        pace = feedback.values.get(PACE, 1.0)
        frozen, continued = world.frozen_and_continued(plan_of(feedback), feedback.at, pace)
        return [frozen if option == "off" else continued]


class ArmDemonstration(Demonstration):
    """A person chooses the way, not the pace, and their hand is as unsteady on any way."""

    def options(self, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        options, task = super().options(feedback, world), world.task
        if not feedback.paths or task.layout.table is None:
            return options
        # Between other ends, a way that bends down may pass through the table, and is no option.
        ways = (self.ground(option, feedback, world)[0].positions for option in options)
        lowest = np.array([task.arm.poses(way).tool_position[:, 2].min() for way in ways])
        return list(compress(options, lowest >= min(lowest[0], task.layout.floor + _ABOVE)))

    def ground(self, option: Any, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        task = world.task
        if feedback.paths:
            ends = np.vstack([feedback.paths[0].positions[[0, -1]], task.start, task.goal])
            shown, planned = task.arm.poses(ends).tool_position.reshape(2, 2, 3)
            if np.linalg.norm(shown - planned, axis=1).max() > _ELSEWHERE:
                return [_rival_way(task, option, feedback)]
        # However the joints end up, the task's own plans are then the best ways for the tool.
        return [_retimed(task, option)]

    def menu(self, feedback: Feedback[Any], world: Any) -> Array:
        menu = super().menu(feedback, world)
        if feedback.paths:
            costs = total_costs(menu, world.proxies())
            # What it loses under the weights that suit it best is put down to the hand.
            menu[0, 0] -= (costs[0] - costs.min(axis=0)).min()
        return menu


class ArmImprovement(Improvement):
    """A person improves the way, not the pace."""

    def ground(self, option: Any, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        return [_rival_way(world.task, option, feedback)]


def _rival_way(task: Task, option: Trajectory, feedback: Feedback[Trajectory]) -> Trajectory:
    """`option` at a steady pace, between the ends that the person chose: those say nothing."""
    way = _retimed(task, option)
    return carried(way, feedback.paths[0]) if feedback.paths else way


def arm_catalogue(task: Task, push: PushModel | None = None) -> Catalogue:
    """Every feedback type of an arm, with those that the scene adds."""
    own = [load_class(reference, FeedbackType)() for reference in task.reward_model.feedback]
    grounded = (
        ArmCorrection(push or PushModel()),
        ArmOff(),
        ArmDemonstration(),
        ArmImprovement(),
        ArmLanguage(),
    )
    return Catalogue([*grounded, ArmInitialState(), *own])


def fitted(task: Task, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
    """`feedback` checked against the arm, with every trajectory spanning the whole task."""
    arm = task.arm
    if not all(isinstance(path, Trajectory | None) for path in (feedback.plan, *feedback.paths)):
        raise InputError("A plan or a path must be a `Trajectory`, such as `Planner.plan` gives.")
    for name, values in (("vector", feedback.vector), ("torque", feedback.torque)):
        if len(values) not in (0, arm.dof):
            raise InputError(f"`{name}` has {len(values)} values; the arm has {arm.dof} joints.")
    if any(len(row) != 1 + 2 * arm.dof for row in feedback.course):
        raise InputError(f"Each row of `course` needs a time and twice {arm.dof} values.")
    if not np.isfinite(feedback.course).all():
        raise InputError("The push's `course` holds NaN or infinity.")
    if (np.abs(feedback.vector) > np.pi).any():
        raise InputError("The displacement is more than half a turn; give it in radians.")
    paths = tuple(_spanning(task, _within_limits(task, path)) for path in feedback.paths)
    if feedback.plan is None:
        return replace(feedback, paths=paths)
    plan = whole(task, _within_limits(task, feedback.plan))
    if feedback.at < 0 or feedback.at > task.duration:
        raise InputError(f"`at` is {feedback.at:g} s; the task lasts {task.duration:g} s.")
    if abs(plan.end_time / task.duration - 1) > 0.05:
        raise InputError(
            f"The plan ends at {plan.end_time:g} s, but the scene's duration is {task.duration:g}."
        )
    return replace(feedback, plan=plan, paths=paths)


def _within_limits(task: Task, path: Trajectory) -> Trajectory:
    """`path`, with its continuous joints on the same turn as the task's."""
    arm = task.arm
    if path.positions.shape[1] != arm.dof:
        raise InputError(f"A trajectory has {path.positions.shape[1]} joints, not {arm.dof}.")
    if len(path.times) > MAX_WAYPOINTS:
        raise InputError(f"A trajectory has more than {MAX_WAYPOINTS} waypoints; thin it out.")
    turns = arm.nearest_turn(path.positions[-1], task.goal) - path.positions[-1]
    positions = path.positions + turns
    outside = ((positions < arm.lower - _SLACK) | (positions > arm.upper + _SLACK)).any(axis=0)
    if outside.any():
        name = arm.joint_names[int(np.argmax(outside))]
        raise InputError(f"A trajectory takes {name} beyond its limits; give angles in radians.")
    return replace(path, positions=positions) if turns.any() else path


def _spanning(task: Task, path: Trajectory) -> Trajectory:
    """A person's trajectory on the task's clock."""
    covered = np.linalg.norm(path.positions[-1] - path.positions[0])
    if covered < _SHORTEST * np.linalg.norm(task.goal - task.start):
        raise InputError("A trajectory must run most of the way from the task's start to its goal.")
    return path.lasting(task.duration)
