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


class Agenda:
    """The legs that are left, of which the first is the present one.

    Attributes:
        own: The task's own goal.
        aim: Of the present leg, or of the last.
        under_way: Whether the arm has set out for that.
    """

    def __init__(self, arm: Arm, own: MotionGoal) -> None:
        self._arm, self.own, self.aim = arm, own, own
        self.legs: list[Leg] = []
        self.under_way = False

    @property
    def midway(self) -> bool:
        """Whether to go on with `aim` after a hold. The way back to the start is begun anew."""
        return self.under_way and self.legs[0] != "start"

    def set_own(self, goal: MotionGoal) -> None:
        """A leg that follows the task's own goal begins anew if that has moved."""
        if self.legs and isinstance(self.legs[0], str) and not goal.same_way(self.own):
            self.under_way = False
        self.own = goal

    def set_out(self, here: Array, goal_id: int) -> None:
        """Begin the present leg from `here` [rad]."""
        self.aim = replace(_goal_of(self.legs[0], self._arm, self.own, here), id=goal_id)
        self.under_way = True

    def arrive(self, repeat: bool) -> None:
        """End the present leg. With `repeat`, the task's goal is followed by another run."""
        if repeat and self.legs == ["goal"]:
            self.legs += ["start", "goal"]
        del self.legs[0]
        self.under_way = False


def _goal_of(leg: Leg, arm: Arm, own: MotionGoal, here: Array) -> MotionGoal:
    """From `here` [rad], given the task's `own` goal. The way back takes half of a stated time."""
    if isinstance(leg, MotionGoal):
        return replace(leg, start=here)
    if leg == "goal":
        return own if np.abs(here - own.start).max() <= NEAR_START else replace(own, start=here)
    if own.proportional or own.line or own.reference:
        return move(arm, here, own.start, teaches=False)
    return replace(own, start=here, end=own.start, duration=own.duration / 2, teaches=False)
