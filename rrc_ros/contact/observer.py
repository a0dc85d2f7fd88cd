"""The torque that something outside applies to the arm."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.contact.dynamics import Dynamics, require_masses
from rrc_ros.contact.events import Sample

STEP = 0.0045
"""Faster samples are averaged over at least this long [s]: nothing of a push is that quick."""
LAG = 0.014
"""The time constant of each of the observer's two stages [s]."""
MAX_SHARE = 0.65
"""Of one sample in a stage, so that a slow driver's aliased vibration is smoothed too."""
DIFFERENCE_LAG = 0.03
"""Smooths velocities that come from positions, whose stamps jitter [s]."""
MAX_SPEED = 100.0
"""A faster velocity [rad/s] is as good as NaN, or none."""
CREEPING = 1e-3
"""A slower change of angle [rad/s] is an encoder's flicker."""
INERTIAL_ERROR = 0.2
"""The share of the inertial torque that the model may have wrong."""
DRIVER_LAG = 0.016
"""A driver's slower low-pass on the torques is undone down to this time constant [s]."""
RINGING_LAG = 0.15
"""The swing of elastic joints dies away with this time constant [s]."""


class Observation(NamedTuple):
    """One step of the observer. Arrays have shape (joints,).

    Attributes:
        time, step: Its end and its length [s].
        position: Continuous across a wrap [rad].
        velocity: [rad/s]
        effort: The mean over the step, with the profile's sign undone [N m].
        residual: The outside's torque on the arm, with the model's error [N m].
        ripple: What the second stage took out of the residual: mostly noise [N m].
        doubt: How wrong the residual may be because the arm accelerates [N m].
    """

    time: float
    step: float
    position: Array
    velocity: Array
    effort: Array
    residual: Array
    ripple: Array
    doubt: Array


def blend(step: float, lag: float) -> float:
    """The share of a new value that a first-order lag takes in over `step`; both in seconds."""
    return -math.expm1(-step / lag)


def torque_lag(profile: RobotProfile) -> float:
    """What the observer leaves of the driver's low-pass [s]."""
    effort = profile.effort
    return min(effort.lag, DRIVER_LAG) if effort.kind == "torque" else effort.lag


class Observer:
    """A second-order momentum observer (De Luca and Mattone, 2003).

    The residual is dp/dt + b - torque through two lags, so it needs no acceleration. Where the
    driver gives the external torque itself, that goes through the same lags, with the calibration.
    """

    def __init__(self, arm: Arm) -> None:
        self.dynamics = Dynamics(arm)
        self._arm, self._sign = arm, float(arm.profile.effort.sign)
        self._needs_model = arm.profile.effort.kind == "torque"
        if self._needs_model:
            require_masses(arm, self.dynamics)
        self._lag = arm.profile.effort.lag
        self._ringing = arm.profile.detection.ringing
        self._wraps = bool(arm.continuous.any())
        self._zero = np.zeros(arm.dof)
        self._position: Array | None = None
        self._mute: NDArray[np.bool_] | None = np.ones(arm.dof, dtype=bool)
        self.restart()

    def restart(self) -> None:
        """Take no difference between the last sample and the next."""
        self._time: float | None = None
        self._efforts: list[Array] = []
        self._velocity: Array | None = None
        self._momentum: Array | None = None
        self._needed: Array | None = None
        self._filtered: tuple[Array, Array] | None = None
        self._stages: tuple[Array, Array] | None = None
        self._inertial = self._zero
        self._peaks = np.array([self._zero, self._zero])

    def update(self, sample: Sample) -> Observation | None:
        """The next reading, if `sample` completes a step."""
        self._efforts.append(sample.effort)
        if self._time is not None and sample.time - self._time < STEP:
            return None
        effort = sum(self._efforts[1:], self._efforts[0]) * (self._sign / len(self._efforts))
        self._efforts.clear()
        before, q = self._position, sample.position
        if self._wraps and before is not None:
            q = self._arm.nearest_turn(q, before)
        then, self._time, self._position = self._time, sample.time, q
        if then is None or before is None:
            return None
        step = sample.time - then
        v = sample.velocity
        doubt = INERTIAL_ERROR
        if v is None or not math.hypot(*v.tolist()) < MAX_SPEED:
            v, doubt = self._differenced((q - before) / step, step), 3 * doubt
        elif self._mute is not None:  # Some drivers fill in zeros for velocities that they lack.
            mute = self._mute & (v == 0)
            v = np.where(mute, self._differenced((q - before) / step, step), v)
            doubt *= 3 if (abs(v[mute]) > CREEPING).any() else 1
            self._mute = mute if mute.any() else None
        self._velocity = v
        external = self._unexplained(q, v, effort, step)
        if external is None:
            return None
        share = min(blend(step, LAG), MAX_SHARE)
        first, second = self._stages or (external, external)
        first = first + share * (external - first)
        ripple = first - second
        second = second + share * ripple
        self._stages = first, second
        error = doubt * abs(self._inertial)
        if self._ringing:
            error = error + self._ring(ripple, step)
        return Observation(sample.time, step, q, v, effort, second, ripple, error)

    def _ring(self, ripple: Array, step: float) -> Array:
        """How far elastic joints may still swing [N m]: it takes both a jerk and a ripple."""
        fading = math.exp(-step / RINGING_LAG)
        self._peaks = np.maximum(fading * self._peaks, np.abs([ripple, self._inertial]))
        swing: Array = self._ringing * self._peaks.min(axis=0)
        return swing

    def _differenced(self, slope: Array, step: float) -> Array:
        if self._velocity is None:
            return slope
        return self._velocity + blend(step, DIFFERENCE_LAG) * (slope - self._velocity)

    def _unexplained(self, q: Array, v: Array, effort: Array, step: float) -> Array | None:
        """The mean external torque over the step."""
        if not self._needs_model:
            return effort + self.dynamics.correction(q, v)
        before = self._momentum
        self._momentum, bias = self.dynamics.momentum(q, v)
        if before is None:
            return None
        rate = (self._momentum - before) / step
        self._inertial = self._inertial + blend(step, 3 * LAG) * (rate - self._inertial)
        needed = rate + bias
        if self._lag and self._needed is not None:  # Or every jerk would look like a touch.
            needed = self._needed + blend(step, self._lag) * (needed - self._needed)
        self._needed = needed
        return self._quickened(needed - effort, step) if self._lag > DRIVER_LAG else needed - effort

    def _quickened(self, slow: Array, step: float) -> Array:
        """`slow` [N m], as if the driver had filtered it over `DRIVER_LAG` only."""
        before, quick = self._filtered or (slow, slow)
        source = before + (slow - before) / blend(step, self._lag)
        self._filtered = slow, quick + blend(step, DRIVER_LAG) * (source - quick)
        return self._filtered[1]
