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
from rrc_ros.choice.evidence import Evidence, total_costs
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.feedback_type import FeedbackType, plan_of
from rrc_ros.choice.types.correction import Correction
from rrc_ros.choice.types.demonstration import Demonstration
from rrc_ros.choice.types.improvement import Improvement
from rrc_ros.choice.types.off import Off
from rrc_ros.errors import InputError
from rrc_ros.plugins import load_class
from rrc_ros.reward.deformation import Deformation, whole
from rrc_ros.reward.guided import retimed
from rrc_ros.reward.language.evidence import ArmLanguage
from rrc_ros.reward.past.feedback import ArmInitialState
from rrc_ros.reward.push import FIRMNESS, PushLikelihood
from rrc_ros.reward.task import Task

PACE = "pace"
"""Among a stop's `values`: the rate of the task's clock, if the arm was slowed."""

MAX_WAYPOINTS = 200_000
_NEAR_END = 1.0  # How far [rad] a given trajectory's ends may be from the task's, in any joint.
_SLACK = 0.2  # How far [rad] a measured angle may be outside its limits.

_retimed = lru_cache(256)(retimed)


class ArmCorrection(Correction):
    """The options are a continuum, so the normaliser is an integral."""

    rationality = 30.0
    traits = (FIRMNESS,)

    def evidence(self, feedback: Feedback[Any], world: Any) -> Evidence:
        displacement = np.array(feedback.vector)
        if not np.linalg.norm(displacement) > 1e-6:
            raise InputError("A correction needs a displacement that is not zero, in `vector`.")
        deformation = Deformation(world.task, plan_of(feedback), feedback.at)
        wall = world.wall(deformation.plan.position(feedback.at) + displacement)
        if wall is not None:
            wall = wall[0], float(wall[1] + wall[0] @ displacement)
        # A felt deflection is measured from a plan that runs on under the hand. A stiff arm's
        # torque shows only that it was resisted, which may be all that holding it does.
        resisted = displacement @ deformation.plan.velocity(feedback.at) < 0
        lagged = bool(feedback.torque) and (world.task.arm.profile.compliance.yields or resisted)
        return PushLikelihood(world.task, deformation, displacement, wall, bool(lagged))


class ArmOff(Off):
    """A person reacts in real seconds, during which a slowed arm covers less of its plan."""

    def ground(self, option: str, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        pace = feedback.values.get(PACE, 1.0)
        frozen, continued = world.frozen_and_continued(plan_of(feedback), feedback.at, pace)
        return [frozen if option == "off" else continued]


class ArmDemonstration(Demonstration):
    """A person chooses the way, not the pace, and their hand is as unsteady on any way."""

    def ground(self, option: Any, feedback: Feedback[Any], world: Any) -> Sequence[Any]:
        return [_retimed(world.task, option)]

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
        return [_retimed(world.task, option)]


def arm_catalogue(task: Task) -> Catalogue:
    """Every feedback type of an arm, with those that the scene adds."""
    own = [load_class(reference, FeedbackType)() for reference in task.reward_model.feedback]
    grounded = ArmCorrection(), ArmOff(), ArmDemonstration(), ArmImprovement(), ArmLanguage()
    return Catalogue([*grounded, ArmInitialState(), *own])


def fitted(task: Task, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
    """`feedback` checked against the arm, with every trajectory spanning the whole task."""
    arm = task.arm
    if not all(isinstance(path, Trajectory | None) for path in (feedback.plan, *feedback.paths)):
        raise InputError("A plan or a path must be a `Trajectory`, such as `Planner.plan` gives.")
    for name, values in (("vector", feedback.vector), ("torque", feedback.torque)):
        if len(values) not in (0, arm.dof):
            raise InputError(f"`{name}` has {len(values)} values; the arm has {arm.dof} joints.")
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
    if np.abs(path.positions[[0, -1]] - [task.start, task.goal]).max() > _NEAR_END:
        raise InputError("A trajectory must run from the task's start to its goal.")
    stretch = task.duration / (path.end_time - path.start_time)
    if path.start_time == 0 and stretch == 1:
        return path
    velocities = None if path.velocities is None else path.velocities / stretch
    return Trajectory((path.times - path.start_time) * stretch, path.positions, velocities)
