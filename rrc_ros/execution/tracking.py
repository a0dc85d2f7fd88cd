"""Noticing a controller that drops our commands, which it only logs."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.execution.heartbeat import Heartbeat

_TRAVEL = 0.06  # How far the plan goes between two looks; beyond any arm's stiction [rad].
_LEAST_SHARE = 0.15  # Of that travel, which the arm must have made too.
_ASTRAY = 0.25  # [rad]
_SETTLING = 1.0  # After a touch [s].
_THERE = 0.004  # A stiff arm ends this near its set point [rad].
_STRIDE = 0.005  # An arm that makes half of this much of its plan's travel goes along [rad].
_CATCHING_UP = 0.5  # How long a resting arm may stay short of its goal [s].


def stiction(profile: RobotProfile) -> Array:
    """How far each joint can rest from its set point, untouched [rad], shape (joints,).

    A spring that pulled harder would overcome the friction that the detector allows for.
    """
    if not profile.compliance.yields:
        return profile.per_joint(_THERE)
    each, detection = profile.per_joint, profile.detection
    swing = each(detection.moving) + 2 * np.abs(each(profile.calibration.coulomb))
    slack = (each(detection.threshold) + swing) / each(profile.compliance.stiffness)
    return np.asarray(np.clip(slack, _THERE, _TRAVEL))


class TrackingMonitor:
    """Compares the untouched arm's travel with the plan's, on the way and at the goal.

    Attributes:
        short: Whether the arm was last left behind by more than its friction explains.
    """

    def __init__(self, profile: RobotProfile) -> None:
        self._yields, self._stiction = profile.compliance.yields, stiction(profile)
        self._stride: tuple[Array, Array] | None = None  # The plan and the arm, as that began.
        self._went_along = 0 * self._stiction  # Where the plan was when the arm last did [rad].
        self.short = False
        self.restart()

    def restart(self) -> None:
        """The arm sets out anew. What it was left behind by still counts at the goal."""
        self._mark: tuple[Array, Array] | None = None
        self._touched, self._due = -np.inf, np.inf

    def objection(self, beat: Heartbeat, set_point: Array, planned: Array, over: bool) -> str:
        """What is wrong, if anything.

        Args:
            set_point, planned: Where the arm should be, and the plan, at the sample [rad].
            over: Whether the set point has come to the goal.
        """
        error = np.abs(beat.position - set_point)
        self.short = self._is_short(beat, error, planned)
        self._due = min(self._due, beat.stamp + _CATCHING_UP) if over and self.short else np.inf
        if beat.touching:
            self._touched = beat.stamp
        if 0 <= beat.stamp - self._touched < _SETTLING:
            self._mark = None
            return ""
        if error.max() > _ASTRAY:
            return f"The arm is {error.max():.2f} rad from where it was sent"
        if beat.stamp > self._due:
            return f"The arm does not follow its commands, and is {error.max():.3f} rad short"
        return "The arm does not follow its commands" if self._stalls(beat, planned) else ""

    def _is_short(self, beat: Heartbeat, error: Array, planned: Array) -> bool:
        if self._stride is None or beat.touching:
            self._stride, self._went_along = (planned, beat.position), planned
        asked, made = planned - self._stride[0], beat.position - self._stride[1]
        if np.abs(asked).max() > _STRIDE:
            self._stride = planned, beat.position
            self._went_along = planned if made @ asked > asked @ asked / 2 else self._went_along
        if beat.touching or (error <= self._stiction).all():
            return False
        # A spring also sags under any weight that its model lacks, but then it goes along.
        left_behind = np.abs(planned - self._went_along) > self._stiction / 2
        return not self._yields or bool(left_behind.any())

    def _stalls(self, beat: Heartbeat, planned: Array) -> bool:
        mark = self._mark = self._mark or (planned, beat.position)
        asked = np.abs(planned - mark[0]).max()
        if asked < _TRAVEL:
            return False
        self._mark = None
        return bool(np.abs(beat.position - mark[1]).max() < _LEAST_SHARE * asked)
