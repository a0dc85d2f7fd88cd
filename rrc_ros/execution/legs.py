"""The moves that an executor has yet to make."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np

from rrc_ros.arm.goal import MotionGoal, move
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.planning.requests import NEAR_START

Leg = MotionGoal | Literal["start", "goal"]
"""A move, or an end of the task's own goal, which follows that when the scene changes."""


def goal_of(leg: Leg, arm: Arm, own: MotionGoal, here: Array) -> MotionGoal:
    """From `here` [rad], given the task's `own` goal. The way back takes half of a stated time."""
    if isinstance(leg, MotionGoal):
        return replace(leg, start=here)
    if leg == "goal":
        return own if np.abs(here - own.start).max() <= NEAR_START else replace(own, start=here)
    if own.proportional or own.line or own.reference:
        return move(arm, here, own.start, teaches=False)
    return replace(own, start=here, end=own.start, duration=own.duration / 2, teaches=False)
