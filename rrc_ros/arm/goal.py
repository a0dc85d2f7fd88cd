"""One move of the arm: where from, where to, which way, and how long."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, Unreachable

HAND_SPEED, JOINT_SPEED = 0.15, 0.5
"""The mean speeds of a move with no stated duration, at most [m/s], [rad/s]."""

SETTING_OFF = 0.6
"""What such a move takes beyond that, to speed up and to slow down [s]."""

EFFORT = 0.5
"""The share of the velocity and acceleration limits that it uses. The rest is for detours."""


@dataclass(frozen=True, eq=False)
class MotionGoal:
    """It travels with every plan that is made for it, and with feedback about that plan.

    Attributes:
        start, end: [rad], shape (joints,).
        duration: [s]
        teaches: Whether pushes and stops on the way are learned from.
        id: Differs from one move to the next. That of a scene's own goal is 0.
        proportional: Whether its detours are in proportion to its length; see `Task`.
        line: Whether the tool goes straight, whatever has been learned.
        reference: A path to keep to, as rows of a time, positions and velocities, end to end.
    """

    start: Array
    end: Array
    duration: float
    teaches: bool = True
    id: int = 0
    proportional: bool = False
    line: bool = False
    reference: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "reference", tuple(self.reference))  # A message has an array.

    @cached_property
    def path(self) -> Trajectory | None:
        """The `reference`, if it has one."""
        if not self.reference:
            return None
        if len(self.reference) % (width := 1 + 2 * len(self.end)):
            raise InputError(f"Each row of a reference needs {width} numbers.")
        table = np.reshape(self.reference, (-1, width))
        return Trajectory(table[:, 0], *np.split(table[:, 1:], 2, axis=1))

    def same_way(self, other: MotionGoal) -> bool:
        """Whether both have the same ends and duration, and are planned alike."""
        mine, theirs = ((g.duration, g.proportional, g.line, g.reference) for g in (self, other))
        return mine == theirs and np.array_equal([self.start, self.end], [other.start, other.end])


def move(
    arm: Arm,
    start: Array,
    end: Array,
    duration: float | None = None,
    *,
    line: bool = False,
    teaches: bool = True,
    id: int = 0,
) -> MotionGoal:
    """From `start` to `end` [rad]. With no `duration` [s], it takes what its length needs."""
    if duration is None:
        duration = time_needed(arm, np.array([start, arm.nearest_turn(end, start)]))
    elif not 0 < duration < np.inf:
        raise InputError(f"A move's duration must be a positive number of seconds, not {duration}.")
    return MotionGoal(start, end, float(duration), teaches, id, proportional=True, line=line)


def hand_travel(arm: Arm, corners: Array) -> float:
    """How far the tool goes [m] as the joints go straight between `corners` [rad], (n, joints)."""
    way = np.linspace(corners[:-1], corners[1:], 2 + 16 // len(corners), axis=1)
    hands = arm.poses(way.reshape(-1, arm.dof)).tool_position
    return float(np.linalg.norm(np.diff(hands, axis=0), axis=1).sum())


def time_needed(arm: Arm, corners: Array) -> float:
    """For an unhurried move by way of `corners` [rad], shape (n, joints), in seconds."""
    turns = np.abs(np.diff(corners, axis=0)).sum(axis=0)
    speeds = np.minimum(JOINT_SPEED, EFFORT * arm.max_velocity)
    cruise = max(hand_travel(arm, corners) / HAND_SPEED, (turns / speeds).max())
    ramps = np.sqrt(6 * turns / (EFFORT * arm.max_acceleration)).max()
    return round(float(max(SETTING_OFF + cruise, ramps)), 2)


def within_limits(arm: Arm, angles: tuple[float, ...] | Array, which: str) -> Array:
    """`angles` [rad] as a configuration, unless the arm cannot take it. `which` names it."""
    if len(angles) != arm.dof:
        raise InputError(f"The {which} has {len(angles)} angles; the arm has {arm.dof} joints.")
    for name, angle, lower, upper in zip(
        arm.joint_names, angles, arm.lower, arm.upper, strict=True
    ):
        if not lower <= angle <= upper:
            raise Unreachable(
                f"The {which} is unreachable: it has {name} at {angle:g}, outside "
                f"{lower:.3f} to {upper:.3f}. Angles are in radians."
            )
    return np.array(angles, dtype=float)
