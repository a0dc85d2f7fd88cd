"""One motion to optimize: its ends, its cost and its constraints, in control points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.clearance import Clearance, Gaps
from rrc_ros.planning.spline import FREE, Spline
from rrc_ros.reward.task import EASING, Task

HEADROOM = 0.98
"""The share of the velocity and acceleration limits that plans use."""

JOINT_MARGIN = 0.02
"""The room that plans leave at a position limit [rad]."""

RETREAT = 0.1
"""How briskly a plan regains a margin that it starts or ends without [m/s^2]."""

NEAR_PAIRS = 48
"""How many of the whole motion's tightest pairs the contacts are taken from."""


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

    motion: Motion
    control: Array
    cost: float
    poses: Poses

    @cached_property
    def gaps(self) -> Gaps:
        """At the nodes."""
        return self.motion.clearance.measure(self.poses)

    @cached_property
    def room(self) -> Array:
        """Each gap beyond its margin [m], shape (pairs, nodes)."""
        return np.asarray(self.gaps.distances - self.motion.margins)

    @cached_property
    def tightest(self) -> Array:
        """The least room in each piece [m], shape (pieces,)."""
        return np.asarray(self.room.min(axis=0).reshape(self.motion.spline.pieces, -1).min(axis=1))

    @cached_property
    def shortfall(self) -> float:
        """The sum over the pieces of the worst lack of room [m]."""
        return -float(np.minimum(self.tightest, 0).sum())

    def contacts(self, count: int) -> tuple[Array, Array]:
        """Each piece's `count` tightest gaps.

        Returns:
            Their room [m], shape (pieces * count,), and its slopes in the control points of
            that piece [m/rad], shape (pieces * count, SPAN, joints).
        """
        spline = self.motion.spline
        near = self.room.min(axis=1).argsort()[:NEAR_PAIRS]
        room = self.room[near].T.reshape(spline.pieces, -1)
        smallest = room.argpartition(count - 1)[:, :count]
        cells = (smallest + room.shape[1] * np.arange(spline.pieces)[:, None]).ravel()
        nodes, pairs = np.divmod(cells, len(near))
        slopes = self.motion.clearance.gradients(self.gaps, near[pairs], nodes)
        return room.take(cells), spline.local[nodes, :, None] * slopes[:, None]


class Motion:
    """`Task.cost` and the constraints, as functions of control points (waypoints + 2, joints).

    Attributes:
        lower, upper: Of the free control points [rad].
        max_rates: Of `Spline.rates`.
        margins: The room to leave in each pair at each node [m].
    """

    def __init__(
        self, task: Task, clearance: Clearance, spline: Spline, ends: Ends, weights: Array
    ) -> None:
        self.task, self.clearance, self.spline, self.ends = task, clearance, spline, ends
        arm, seconds = task.arm, ends.seconds
        share = seconds / task.duration
        self.terms = [(w * share, f) for w, f in zip(weights, task.features, strict=True) if w]
        self.stiffness = task.scene.smoothness * (
            spline.stretching / share + EASING**2 * spline.bending / share**3
        )
        self.max_rates: Array = HEADROOM * np.repeat(
            [arm.max_velocity * seconds, arm.max_acceleration * seconds**2],
            [spline.pieces, spline.pieces + 1],
            axis=0,
        )

        # A start beyond a position limit comes back gently; a goal near one is left alone.
        times = np.cumsum(spline.widths)[1:-2, None] * seconds
        back = np.minimum(arm.max_velocity * times, arm.max_acceleration * times**2) / 8
        self.lower: Array = np.minimum(
            np.minimum(arm.lower + JOINT_MARGIN, ends.goal), ends.position + back
        )
        self.upper: Array = np.maximum(
            np.maximum(arm.upper - JOINT_MARGIN, ends.goal), ends.position - back
        )

        gaps = clearance.measure(arm.poses(np.array([ends.position, ends.goal]))).distances
        elapsed = spline.nodes * seconds
        first = gaps[:, :1] + (RETREAT * elapsed**2).astype(gaps.dtype)
        last = gaps[:, 1:] + (RETREAT * (seconds - elapsed) ** 2).astype(gaps.dtype)
        self.margins = np.minimum(np.minimum(first, last), clearance.margins(gaps)[:, None])

    @cached_property
    def straight(self) -> Array:
        """The smoothest control points."""
        return self._between_ends(np.zeros((self.spline.pieces + 3, self.task.arm.dof)))

    def like(self, path: Trajectory) -> Array:
        """The control points of what is left of `path`, stretched and bent to meet the ends."""
        start = self.ends.start
        times = start + self.spline.nodes * max(path.end_time - start, 0)
        return self._between_ends(self.spline.fit(path.position(times)))

    def _between_ends(self, control: Array) -> Array:
        """`control` bent as smoothly as possible to meet the ends."""
        ends, fixed = self.ends, [0, 1, -2, -1]
        second = ends.position + ends.velocity * ends.seconds * self.spline.widths[0]
        bent = control.copy()
        bent[fixed] = ends.position, second, ends.goal, ends.goal
        pull = self.stiffness[FREE] @ (bent - control)
        bent[FREE] -= np.linalg.solve(self.stiffness[FREE, FREE], pull)
        return bent

    def evaluate(self, control: Array) -> Iterate:
        """What `control` costs."""
        poses = self.task.arm.poses(self.spline.basis @ control)
        # Only differences count, and leaving out the common part spares the rounding.
        moved = control - control[0]
        cost = np.vdot(moved, self.stiffness @ moved) / 2
        for weight, feature in self.terms:
            cost += weight * (self.spline.shares @ feature.value(poses, self.task.scene))
        return Iterate(self, control, float(cost), poses)

    def derivatives(self, at: Iterate) -> tuple[Array, Array]:
        """The weighted features' gradient and convex curvature at each node."""
        poses, scene = at.poses, self.task.scene
        nodes, joints = poses.q.shape
        slope, curvature = np.zeros((nodes, joints)), np.zeros((nodes, joints, joints))
        for weight, feature in self.terms:
            slope += weight * feature.gradient(poses, scene)
            if weight > 0:
                curvature += weight * feature.curvature(poses, scene)
        return slope, curvature

    def gradient(self, control: Array, slope: Array) -> Array:
        """Of the cost in the free control points, from the features' `slope` at the nodes."""
        features = self.spline.basis[:, FREE].T @ (self.spline.shares[:, None] * slope)
        return np.asarray(self.stiffness[FREE] @ (control - control[0]) + features)

    def trajectory(self, control: Array) -> Trajectory:
        """On the task's clock."""
        return self.spline.trajectory(control, self.ends.start, self.ends.end)
