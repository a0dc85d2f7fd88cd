"""One motion to optimize: its ends, its cost and its constraints, in control points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg.lapack import dposv

from rrc_ros._kernels import tightest
from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.arrays import Array, Indices
from rrc_ros.geometry.clearance import HORIZON, Clearance
from rrc_ros.planning.spline import FREE, Spline
from rrc_ros.planning.subproblem import CONTACTS
from rrc_ros.reward.task import Task

HEADROOM = 0.98
"""The share of the velocity and acceleration limits that plans use."""

JOINT_MARGIN = 0.02
"""The room that plans leave at a position limit [rad]."""

RETREAT = 0.3
"""How briskly a plan regains a margin that it starts or ends without [m/s^2]."""


@dataclass(frozen=True, eq=False)
class Ends:
    """From `position` [rad] and `velocity` [rad/s] at `start` to rest at `goal` at `end` [s]."""

    start: float
    end: float
    position: Array
    velocity: Array
    goal: Array

    @property
    def seconds(self) -> float:
        """The time between the ends."""
        return self.end - self.start

    def in_time(self, arm: Arm, spline: Spline, effort: float = HEADROOM) -> bool:
        """Whether that share of the velocity and acceleration limits is enough."""
        times = spline.speed_times[1:-1, None] * self.seconds
        gained = effort * arm.max_acceleration * times
        most = np.minimum(effort * arm.max_velocity, gained[::-1])
        slowest = np.maximum(-most, self.velocity - gained)
        fastest = np.minimum(most, self.velocity + gained)
        needed = (self.goal - self.position) / self.seconds - self.velocity * spline.widths[0]
        widths = spline.widths[1:-1]
        return bool(
            (slowest <= fastest).all()
            and ((widths @ slowest <= needed) & (needed <= widths @ fastest)).all()
        )


@dataclass(frozen=True, eq=False)
class Iterate:
    """Control points, their cost and their poses at the nodes. Gaps are measured on demand."""

    motion: TrajectoryProblem
    control: Array
    cost: float
    poses: Poses

    @cached_property
    def _contacts(self) -> tuple[Array, Indices, Array]:
        motion = self.motion
        joints, shapes, pairs = motion.clearance.tables
        along = self.poses.q, motion.margins, motion.regained, motion.spline.pieces
        return tightest(joints, shapes, pairs, *along, CONTACTS, HORIZON)

    @property
    def room(self) -> Array:
        """Of each piece's tightest gaps beyond their margins [m], rising: (pieces, CONTACTS)."""
        return self._contacts[0]

    @cached_property
    def shortfall(self) -> float:
        """The sum over the pieces of the worst lack of room [m]."""
        return -float(np.minimum(self.room[:, 0], 0).sum())

    def slopes(self) -> Array:
        """Of `room` in its piece's control points [m/rad], (pieces, CONTACTS, SPAN, joints)."""
        _, nodes, gradients = self._contacts
        return np.asarray(self.motion.spline.local[nodes][..., None] * gradients[:, :, None])


@lru_cache(maxsize=1)  # A sketch and its plan have the same.
def _margins(clearance: Clearance, ends: Ends) -> Array:
    return clearance.margins(np.array([ends.position, ends.goal]), not ends.velocity.any())


class TrajectoryProblem:
    """`Task.cost` and the constraints, as functions of control points (waypoints + 2, joints).

    Attributes:
        lower, upper: Of the free control points [rad].
        max_rates: Of `Spline.rates`.
        margins: See `Clearance.margins`.
        regained: How much of a margin is back at each node, from either end [m], (nodes, 2).
    """

    def __init__(
        self, task: Task, clearance: Clearance, spline: Spline, ends: Ends, weights: Array
    ) -> None:
        self.task, self.clearance, self.spline, self.ends = task, clearance, spline, ends
        arm, seconds = task.arm, ends.seconds
        share = seconds / task.duration
        # Lighter features in place of a heavier smoothness keep the solver's numbers in range.
        weights = weights * task.reward_model.smoothness / task.smoothness
        self.terms = [(w * share, f) for w, f in zip(weights, task.features, strict=True) if w]
        self.stiffness = task.reward_model.smoothness * (
            spline.stretching / share + EASING**2 * spline.bending / share**3
        )
        limits = np.array([arm.max_velocity * seconds, arm.max_acceleration * seconds**2])
        self.max_rates: Array = HEADROOM * limits.repeat((spline.pieces, spline.pieces + 1), axis=0)

        # A start beyond a position limit comes back gently; a goal near one is left alone.
        times = spline.widths.cumsum()[1:-2, None] * seconds
        back = np.minimum(arm.max_velocity * times, arm.max_acceleration * times**2) / 8
        self.lower: Array = np.minimum(
            np.minimum(arm.lower + JOINT_MARGIN, ends.goal), ends.position + back
        )
        self.upper: Array = np.maximum(
            np.maximum(arm.upper - JOINT_MARGIN, ends.goal), ends.position - back
        )

        # A late plan takes the reference's clock with it.
        self._reference = np.zeros((spline.pieces + 3, arm.dof))
        if task.reference is not None:
            times = (ends.start + spline.nodes * seconds) * task.duration / ends.end
            self._reference = spline.fit(task.reference.position(times))

        self.margins = _margins(clearance, ends)
        self.regained: Array = RETREAT * (seconds * np.c_[spline.nodes, 1 - spline.nodes]) ** 2

    @cached_property
    def straight(self) -> Array:
        """The smoothest control points; or those of the task's reference, if it has one."""
        return self._between_ends(self._reference)

    def like(self, path: Trajectory) -> Array:
        """The control points of what is left of `path`, stretched and bent to meet the ends."""
        start = self.ends.start
        times = start + self.spline.nodes * max(path.end_time - start, 0)
        return self.fitted(path.position(times))

    def fitted(self, positions: Array) -> Array:
        """The control points nearest to `positions` at the nodes, bent to meet the ends."""
        return self._between_ends(self.spline.fit(positions))

    def least_room(self, share: float) -> Array:
        """That `share` of each pair's margin [m], but all of a person's; less where an end has."""
        usual, first, last = self.margins.T[:3]
        wanted, least = share * usual, np.minimum(first, last)
        wanted[self.clearance.people] = 0.9 * usual[self.clearance.people]
        return np.asarray(np.minimum(wanted, np.minimum(least / 2, 1.5 * least - 1e-4)))

    def _between_ends(self, control: Array) -> Array:
        """`control` bent as smoothly as possible to meet the ends."""
        ends, fixed = self.ends, [0, 1, -2, -1]
        second = ends.position + ends.velocity * ends.seconds * self.spline.widths[0]
        bent = control.copy()
        bent[fixed] = ends.position, second, ends.goal, ends.goal
        pull = self.stiffness[FREE] @ (bent - control)
        bent[FREE] -= dposv(self.stiffness[FREE, FREE], pull)[1]
        return bent

    def _bends(self, control: Array) -> Array:
        """Only differences count, and leaving out the common part spares the rounding."""
        bends = control - self._reference
        return np.asarray(bends - bends[0])

    def evaluate(self, control: Array) -> Iterate:
        """What `control` costs."""
        poses = self.task.arm.poses(self.spline.basis @ control)
        moved = self._bends(control)
        cost = np.vdot(moved, self.stiffness @ moved) / 2
        for weight, feature in self.terms:
            cost += weight * (self.spline.shares @ feature.value(poses, self.task.layout))
        return Iterate(self, control, float(cost), poses)

    def derivatives(self, at: Iterate) -> tuple[Array, Array]:
        """The weighted features' gradient and convex curvature at each node."""
        poses, layout = at.poses, self.task.layout
        nodes, joints = poses.q.shape
        slope, curvature = np.zeros((nodes, joints)), np.zeros((nodes, joints, joints))
        for weight, feature in self.terms:
            slope += weight * feature.gradient(poses, layout)
            if weight > 0:
                curvature += weight * feature.curvature(poses, layout)
        return slope, curvature

    def gradient(self, control: Array, slope: Array | None = None) -> Array:
        """Of the cost in the free control points, from the features' `slope` at the nodes."""
        gradient: Array = self.stiffness[FREE] @ self._bends(control)
        if slope is not None:
            gradient += self.spline.basis[:, FREE].T @ (self.spline.shares[:, None] * slope)
        return gradient

    def trajectory(self, control: Array) -> Trajectory:
        """On the task's clock."""
        return self.spline.trajectory(control, self.ends.start, self.ends.end)
