"""A real arm stands wherever it was left, and `start` must not swing it round unannounced."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.goal import hand_travel
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array

WIDE = np.radians(75)
"""A turn of one joint that may wind up a cable or swing the tool round [rad]. From its `home`,
no shipped arm needs as much."""


def wide_turn(arm: Arm, here: Array, start: Array) -> str:
    """In words, the way from `here` to the scene's `start` [rad], if it is wide; else empty."""
    start = arm.nearest_turn(start, here)
    turns = np.abs(start - here)
    wide = [
        f"{name} by {np.degrees(turn):.0f} degrees"
        for name, turn in zip(arm.joint_names, turns, strict=True)
        if turn > WIDE
    ]
    if not wide:
        return ""
    return (
        f"The way to the scene's start turns {' and '.join(wide)}, and takes the hand about "
        f"{hand_travel(arm, np.array([here, start])):.1f} m. Make room for that and call "
        "`return_to_start`, or `guide` the arm nearer."
    )
