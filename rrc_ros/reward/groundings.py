"""The feedback types that an arm grounds in its own way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.catalogue import Catalogue
from rrc_ros.choice.evidence import Choice, Evidence, total_costs
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.feedback_type import FeedbackType, plan_of
from rrc_ros.choice.types.comparison import Comparison
from rrc_ros.choice.types.correction import Correction
from rrc_ros.choice.types.demonstration import Demonstration
from rrc_ros.choice.types.improvement import Improvement
from rrc_ros.choice.types.off import Off
from rrc_ros.choice.types.reward import RewardOrPunishment
from rrc_ros.errors import InputError
from rrc_ros.plugins import load_class
from rrc_ros.reward.deformation import whole
from rrc_ros.reward.felt import PACE, as_push
from rrc_ros.reward.guided import carried, rebounded, retimed
from rrc_ros.reward.language.evidence import ArmLanguage
from rrc_ros.reward.past.feedback import ArmInitialState
from rrc_ros.reward.push import HABITS, RATIONALITY, PushModel
from rrc_ros.reward.task import Task

MAX_WAYPOINTS = 200_000
_SHORTEST = 1 / 3  # A person's trajectory must lead this share of the task's distance, at least.
_ELSEWHERE = 0.25  # A tool that is farther from the task's start or goal [m] has another task.
_ABOVE = 0.2  # A tool that is nearer the table [m] may be as low as it and its load can go.
_UNSTEADY = 2.0  # A hand that wastes this much cost halves the rationality of its demonstration.
_UNPLANNED = 8.0  # Alternatives that were not planned for their ends count as wasting this much.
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


class ArmComparison(Comparison):
    """People weigh one feature against another only roughly, however plain each is to see."""

    rationality = 6.0
    clear = 1.2


class ArmVerdict(RewardOrPunishment):
    """It is a comparison with what they expected, and as rough."""

    clear = ArmComparison.clear


class ArmDemonstration(Demonstration):
    """A person chooses the way, not the pace. The more their hand wanders, the less it tells."""

    rationality = 12.0  # Of a steady hand.

    def options(self, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        task = world.task
        shown, plans = (
            [_retimed(task, path) for path in paths]
            for paths in (feedback.paths, world.alternatives())
        )
        if not shown:
            return plans
        if _elsewhere(task, shown[0]):
            return [*shown, *_any_ways(task, plans, shown[0])]
        # However the joints end up, the task's own plans are the best ways for the tool.
        return [*shown, *(plan for plan in plans if plan not in shown)]

    def menu(self, feedback: Feedback[Any], world: Any) -> Array:
        return self._excused(feedback, world)[0]

    def evidence(self, feedback: Feedback[Any], world: Any) -> Evidence:
        chosen = self.chosen(feedback, ())
        menu, wasted = self._excused(feedback, world)
        wasted += _UNPLANNED * _elsewhere(world.task, feedback.paths[0])
        return Choice(self.kind, menu / (1 + wasted / _UNSTEADY), chosen)

    def _excused(self, feedback: Feedback[Any], world: Any) -> tuple[Array, float]:
        """What it loses under the weights that suit it best is put down to the hand."""
        menu, wasted = super().menu(feedback, world), 0.0
        if feedback.paths:
            costs = total_costs(menu, world.proxies())
            menu[0, 0] -= (wasted := float((costs[0] - costs.min(axis=0)).min()))
        return menu, wasted


class ArmImprovement(Improvement):
    """A person improves the way, not the pace."""

    def ground(self, option: Any, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        return [_rival_way(world.task, option, feedback)]


def _elsewhere(task: Task, shown: Trajectory) -> bool:
    ends = np.vstack([shown.positions[[0, -1]], task.start, task.goal])
    theirs, ours = task.arm.poses(ends).tool_position.reshape(2, 2, 3)
    return bool(np.linalg.norm(theirs - ours, axis=1).max() > _ELSEWHERE)


def _any_ways(task: Task, plans: Sequence[Trajectory], shown: Trajectory) -> list[Trajectory]:
    """Between the ends of `shown`. A plan's bends suit other ends, so either sign is as apt."""
    ways = [carried(plan, shown, sign) for plan in plans for sign in (1, -1)]
    if task.layout.table is None:
        return ways
    lowest = task.arm.poses(shown.positions).tool_position[:, 2].min()
    return rebounded(task.arm, ways, min(lowest, task.layout.floor + _ABOVE))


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
        ArmVerdict(),
        ArmComparison(),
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
