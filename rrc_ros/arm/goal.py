"""One move of the arm: where from, where to, and how long."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError


@dataclass(frozen=True, eq=False)
class MotionGoal:
    """It travels with every plan that is made for it, and with feedback about that plan.

    Attributes:
        start, end: [rad], shape (joints,).
        duration: [s]
        teaches: Whether pushes and stops on the way are learned from.
        id: Differs from one move to the next. That of a scene's own goal is 0.
    """

    start: Array
    end: Array
    duration: float
    teaches: bool = True
    id: int = 0

    def same_way(self, other: MotionGoal) -> bool:
        """Whether both have the same ends and duration."""
        ends = np.array_equal([self.start, self.end], [other.start, other.end])
        return ends and self.duration == other.duration


def within_limits(arm: Arm, angles: tuple[float, ...] | Array, which: str) -> Array:
    """`angles` [rad] as a configuration, unless the arm cannot take it. `which` names it."""
    if len(angles) != arm.dof:
        raise InputError(f"The {which} has {len(angles)} angles; the arm has {arm.dof} joints.")
    for name, angle, lower, upper in zip(
        arm.joint_names, angles, arm.lower, arm.upper, strict=True
    ):
        if not lower <= angle <= upper:
            raise InputError(
                f"The {which} is unreachable: it has {name} at {angle:g}, outside "
                f"{lower:.3f} to {upper:.3f}. Angles are in radians."
            )
    return np.array(angles, dtype=float)
