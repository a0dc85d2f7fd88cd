"""Inverse kinematics: a configuration that puts the hand somewhere."""

import numpy as np
from scipy.optimize import least_squares

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

TOLERANCE = 5e-3
"""[m] for the position and [rad] for the cup's axis."""


def reach(arm: Arm, position: Array, cup_axis: Array) -> Array:
    """The configuration [rad] near home with the tool at `position` [m], in the base frame."""
    home = np.array(arm.profile.home)
    pull = 0.01  # Picks one of a redundant arm's many solutions.

    def residual(q: Array) -> Array:
        poses = arm.poses(q)
        return np.concatenate(
            [poses.tool_position[0] - position, poses.cup_axis[0] - cup_axis, pull * (q - home)]
        )

    def jacobian(q: Array) -> Array:
        poses = arm.poses(q)
        return np.vstack(
            [poses.tool_jacobian[0], poses.cup_axis_jacobian[0], pull * np.eye(len(q))]
        )

    bounds = (arm.lower + 0.05, arm.upper - 0.05)
    solution = least_squares(residual, np.clip(home, *bounds), jacobian, bounds)
    if np.abs(solution.fun[:6]).max() > TOLERANCE:
        raise InputError(
            f"{arm.profile.name} cannot reach {position.tolist()} with that tilt; "
            "move the pose nearer, or give joint angles."
        )
    # Rounding makes the task the same on every machine.
    return np.round(np.array(solution.x, dtype=float), 4)
