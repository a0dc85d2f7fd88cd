"""Noticing a controller that drops our commands, which it only logs."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.execution.heartbeat import Heartbeat

_TRAVEL = 0.06  # How far the plan goes between two looks; beyond any arm's stiction [rad].
_LEAST_SHARE = 0.15  # Of that travel, which the arm must have made too.
_ASTRAY = 0.25  # [rad]
_SETTLING = 1.0  # After a touch [s].


class TrackingMonitor:
    """Compares the untouched arm's travel with the plan's."""

    def __init__(self) -> None:
        self._mark: tuple[Array, Array] | None = None
        self._touched = -np.inf

    def objection(self, beat: Heartbeat, set_point: Array, planned: Array) -> str:
        """What is wrong, if anything, given the `set_point` and the plan at the sample [rad]."""
        if beat.touching:
            self._touched = beat.stamp
        if 0 <= beat.stamp - self._touched < _SETTLING:
            self._mark = None
            return ""
        if (error := np.abs(beat.position - set_point).max()) > _ASTRAY:
            return f"The arm is {error:.2f} rad from where it was sent"
        mark = self._mark = self._mark or (planned, beat.position)
        asked = np.abs(planned - mark[0]).max()
        if asked < _TRAVEL:
            return ""
        self._mark = None
        still = np.abs(beat.position - mark[1]).max() < _LEAST_SHARE * asked
        return "The arm does not follow its commands" if still else ""
