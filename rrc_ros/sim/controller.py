"""What `joint_trajectory_controller` does with a command, in each ROS distribution."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array

Distribution = Literal["humble", "jazzy", "rolling"]
Values = Sequence[float] | Array

# Polynomial coefficients in the share of a piece, from position, velocity and acceleration at
# its start and then at its end; by how many of those three both ends give.
_HERMITE = {
    1: np.array([[1, 0], [-1, 1]]),
    2: np.array([[1, 0, 0, 0], [0, 1, 0, 0], [-3, -2, 3, -1], [2, 1, -2, 1]]),
    3: np.array(
        [
            [1, 0, 0, 0, 0, 0],
            [0, 1, 0, 0, 0, 0],
            [0, 0, 0.5, 0, 0, 0],
            [-10, -6, -1.5, 10, -4, 0.5],
            [15, 8, 1.5, -15, 7, -1],
            [-6, -3, -0.5, 6, -3, 0.5],
        ]
    ),
}


class Point(NamedTuple):
    """A `JointTrajectoryPoint`: `time` from the start [s], then what may each be empty."""

    time: float
    positions: Values
    velocities: Values = ()
    accelerations: Values = ()
    effort: Values = ()


@dataclass(frozen=True, eq=False)
class JointTrajectory:
    """A `JointTrajectory`. A `stamp` of zero means now; any other is its start time [s]."""

    joint_names: Sequence[str]
    points: Sequence[Point]
    stamp: float = 0.0

    @classmethod
    def of(cls, arm: Arm, trajectory: Trajectory) -> JointTrajectory:
        """The command to follow `trajectory`, whose times count from now."""
        times, velocities = trajectory.times, trajectory.velocities
        speeds = [()] * len(times) if velocities is None else velocities
        return cls(arm.joint_names, list(map(Point, times, trajectory.positions, speeds)))


class _Knot(NamedTuple):
    time: float
    state: Array  # The position, and then as many derivatives as are known.


class TrajectoryController:
    """Turns commands into a set point, as a distribution does with `config/controllers`.

    Args:
        position: The set point until the first command [rad].
        takes_effort: Whether it commands torques, which lets Rolling accept `effort`.
        path_tolerance: The error at which it gives a trajectory up [rad].
        blends: Rolling's `allow_trajectory_replacement`, which is on unless it is turned off.

    Positions are as the driver reports them. Humble knows no joint to be continuous, so it takes
    the long way between two angles that a whole turn separates.
    """

    def __init__(
        self,
        arm: Arm,
        position: Array,
        distribution: Distribution = "jazzy",
        takes_effort: bool = False,
        path_tolerance: float = np.inf,
        blends: bool = False,
    ) -> None:
        self._blends = blends
        self._arm, self.distribution, self._tolerance = arm, distribution, path_tolerance
        self._takes_effort = takes_effort and distribution == "rolling"
        self._rest, self.aborts = np.zeros(arm.dof), 0
        self._unwraps = distribution != "humble" and bool(arm.continuous.any())
        self._piece, self._polynomial = -1, np.empty(0)  # The last one that was sampled.
        self.hold(position)

    def hold(self, position: Array) -> None:
        """Drop the trajectory and stay at `position` [rad]."""
        self._follow([_Knot(-np.inf, np.array([position, self._rest]))])

    def objection(self, command: JointTrajectory, now: float) -> str | None:
        """Why `command` is rejected, or None."""
        points, count = command.points, self._arm.dof
        if sorted(command.joint_names) != sorted(self._arm.joint_names):
            return "its joints are not the controller's"
        if not points:
            return "it has no points"
        moving = np.abs(points[-1].velocities).max(initial=0) > np.finfo(np.float32).eps
        if moving and self.distribution != "humble":
            return "the velocity of its last point is not zero"
        if command.stamp and command.stamp + points[-1].time < now:
            return "it ends in the past"
        if any(later.time <= earlier.time for earlier, later in pairwise(points)):
            return "its times do not strictly increase"
        for point in points:
            optional = {len(point.velocities), len(point.accelerations)}
            if len(point.positions) != count or optional - {0, count}:
                return "a point does not have one value for each joint"
            if len(point.effort) and not self._takes_effort:
                return "it has efforts"
        return None

    def receive(
        self, command: JointTrajectory, now: float, position: Array, velocity: Array
    ) -> str | None:
        """Take a command, given the measured state. If rejected, say why and carry on as before."""
        if objection := self.objection(command, now):
            return objection
        order = [list(command.joint_names).index(name) for name in self._arm.joint_names]
        blending = self._blends and len(self._knots) > 2
        start = max(command.stamp, now) if blending else command.stamp or now
        knots = [_Knot(start + point.time, _state(point)[:, order]) for point in command.points]
        lead_in = [_Knot(now, np.array([position, velocity]))]
        if blending:
            # The old trajectory runs on to the new one's start, and is left at its set point.
            lead_in = [knot for knot in self._knots if knot.time < start]
            lead_in.append(_Knot(start, np.array(self.set_point(start))))
        turns = self._turns(lead_in[-1].state[0], knots[0].state[0])
        for knot in lead_in:
            knot.state[0] += turns
        self._follow([knot for knot in lead_in if knot.time < knots[0].time] + knots)
        return None

    def update(self, now: float, position: Array) -> tuple[Array, Array]:
        """The set point [rad], [rad/s] for an arm measured at `position`."""
        target, speed = self.set_point(now)
        if (
            self._tolerance < np.inf
            and np.abs(self.error(target, position)).max() > self._tolerance
        ):
            self.hold(position)
            self.aborts += 1
            return position, self._rest
        return target, speed

    def error(self, target: Array, position: Array) -> Array:
        """What its gains act on [rad]."""
        return target + self._turns(target, position) - position

    def set_point(self, now: float) -> tuple[Array, Array]:
        """Where the trajectory is at `now` [rad], and how fast it moves [rad/s]."""
        piece = max(bisect_right(self._times, now) - 1, 0)
        if piece == len(self._times) - 1:
            return self._knots[-1].state[0], self._rest
        if piece != self._piece:
            self._piece, self._polynomial = piece, _polynomial(*self._knots[piece : piece + 2])
        s = now - self._times[piece]
        value = np.array([1, s, s**2, s**3, s**4, s**5]) @ self._polynomial
        return value[: self._arm.dof], value[self._arm.dof :]

    def _turns(self, q: Array, reference: Array) -> Array:
        """The whole turns that it adds to `q` to bring it nearest `reference` [rad]."""
        return self._arm.nearest_turn(q, reference) - q if self._unwraps else self._rest

    def _follow(self, knots: list[_Knot]) -> None:
        self._knots, self._times = knots, [knot.time for knot in knots]
        self._piece = -1


def _state(point: Point) -> Array:
    given = [point.positions, point.velocities, point.accelerations]
    known = 1 if not len(point.velocities) else 2 if not len(point.accelerations) else 3
    return np.array(given[:known], dtype=float)


def _polynomial(first: _Knot, last: _Knot) -> Array:
    """Coefficients in the time since `first`, of position and then velocity; (6, 2 joints)."""
    known, joints = min(len(first.state), len(last.state)), first.state.shape[1]
    powers = (last.time - first.time) ** np.arange(6.0)[:, None]
    ends = np.vstack([knot.state[:known] * powers[:known] for knot in (first, last)])
    both = np.zeros((6, 2 * joints))
    both[: 2 * known, :joints] = _HERMITE[known] @ ends / powers[: 2 * known]
    both[:-1, joints:] = both[1:, :joints] * np.arange(1, 6)[:, None]
    return both
