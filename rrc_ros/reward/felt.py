"""What a likelihood is told of a push."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.feedback_type import plan_of
from rrc_ros.errors import InputError
from rrc_ros.reward.best_paths import SHARES, Walls
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.meaning import meaning_of
from rrc_ros.reward.task import Task
from rrc_ros.reward.wish import Wall
from rrc_ros.reward.world import ArmWorld

PACE = "pace"
"""Among the `values` of a stop or a push: the rate of the task's clock, if the arm was slowed."""

ROW_PERIOD = 0.1
"""Between the rows of a push's `course` [s]."""

_SETTLED = 3  # After so many rows the arm has answered the hand.


class Moment(NamedTuple):
    """The task's time [s], where the arm was [rad], and the person's torque [N m]."""

    at: float
    position: Array
    torque: Array


@dataclass(frozen=True, eq=False)
class Push:
    """One push. Arrays have shape (joints,).

    Attributes:
        deformation: Its plan and its moment.
        displacement: The farthest that the arm came from that plan [rad].
        deflection: The part that is the person's doing [rad]: their mean torque over the stiffness
            if `given_way` is known, and otherwise all of it.
        given_way: How far new plans had moved the arm meanwhile, on average [rad].
        moments: If its course is known: its onset; and the mean of its hold, if it lasted.
        seconds: How long it lasted, or 0 if that is not known.
        eased: From -1 if they pressed their hardest to the last, to 1 if they had eased off wholly.
        felt: Whether the arm felt it. If not, it was written down.
        lagged: Whether a hand may have held the moving arm back without meaning to.
        rate: Of the task's clock, as it began.
        limits: Gives those near some configurations, as `ArmWorld.wall` does.
        about: The features that the person said it was about, by index.
    """

    task: Task
    deformation: Deformation
    displacement: Array
    deflection: Array
    given_way: Array | None = None
    moments: tuple[Moment, ...] = ()
    seconds: float = 0.0
    eased: float = 0.0
    felt: bool = False
    lagged: bool = False
    rate: float = 1.0
    limits: Callable[[Array], Walls | None] | None = None
    about: tuple[int, ...] = ()

    @property
    def wall(self) -> Wall | None:
        """The limit that is near where it took the arm, if one is."""
        bent, moved = self.deformation, self.displacement
        if not (near := self._near((bent.plan.position(bent.at) + moved)[None])):
            return None
        return near.normals[0], float(near.normals[0] @ moved - near.room[0])

    @property
    def walls(self) -> Walls | None:
        """The limits that its plan comes near, if any."""
        return self._near(self.deformation.plan.position(SHARES * self.task.duration))

    def _near(self, q: Array) -> Walls | None:
        return self.limits(q) if self.limits else None


def as_push(feedback: Feedback[Trajectory], world: ArmWorld) -> Push:
    """From a correction that has been `fitted`."""
    task, moved = world.task, np.array(feedback.vector)
    if not np.linalg.norm(moved) > 1e-6:
        raise InputError("A correction needs a displacement that is not zero, in `vector`.")
    # A message keeps whole nanoseconds, and a bag must teach exactly what its run did.
    plan = replace(plan_of(feedback), times=plan_of(feedback).times.round(9))
    deformation = Deformation(task, plan, feedback.at)
    plan, compliance, felt = deformation.plan, task.arm.profile.compliance, any(feedback.torque)
    course = np.reshape(feedback.course, (-1, 1 + 2 * task.arm.dof))
    shifted, torques = np.split(course[:, 1:], 2, axis=1)
    pressed = torques / task.arm.profile.per_joint(compliance.stiffness)
    # A felt deflection is measured from a plan that runs on under the hand. A stiff arm's
    # torque shows only that it was resisted, which may be all that holding it does.
    resisted = bool(moved @ plan.velocity(feedback.at) < 0)
    said = {wish.feature for wish in meaning_of(feedback).wishes}
    push = Push(
        task,
        deformation,
        moved,
        moved,
        seconds=ROW_PERIOD * len(course),
        eased=_eased(np.linalg.norm(pressed, axis=1)),
        felt=felt,
        lagged=felt and (compliance.yields or resisted),
        rate=feedback.values.get(PACE, 1.0),
        limits=world.wall,
        about=tuple(index for index, name in enumerate(task.names) if name in said),
    )
    if not (pressed.sum(axis=0).any() and shifted.any()):
        return push
    push = replace(push, moments=_moments(plan, course))
    if not compliance.yields:
        return push
    # Plans follow the belief during a push. To count their motion would confirm any guess.
    return replace(
        push, deflection=pressed.mean(axis=0), given_way=(shifted - pressed).mean(axis=0)
    )


def _moments(plan: Trajectory, course: Array) -> tuple[Moment, ...]:
    """The onset, and the hold without its last row, in which the hand lets go."""

    def moment(where: Array, how: Array) -> Moment:
        at, joints = where[:, 0].mean(), plan.positions.shape[1]
        shift, torque = where[:, 1:-joints].mean(axis=0), how[:, -joints:].mean(axis=0)
        return Moment(at, plan.position(at) + shift, torque)

    onset, held = moment(course[:1], course[:2]), course[_SETTLED:-1]
    return (onset, moment(held, held)) if len(held) else (onset,)


def _eased(efforts: Array) -> float:
    """As `Push.eased`, from the size of each row. In the very last the hand is letting go."""
    last = efforts[-4:-1]
    return float(1 - 2 * last.mean() / efforts.max()) if len(last) == 3 and last.any() else 0.0
