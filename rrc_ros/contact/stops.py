"""The routes, other than touch, by which a stop becomes known. Only a person's teaches."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile, StopSignal
from rrc_ros.contact.dynamics import Dynamics
from rrc_ros.contact.events import Kind, Sample
from rrc_ros.contact.observer import Reading

MISSED_SAMPLES = 4
"""A slow driver is silent only once this many samples are overdue."""
POWERLESS_SHARE, LEAST_GRAVITY = 0.06, 2.0
"""Torques below this share of gravity's, where that is at least this [N m], hold up nothing."""
LOCKED_SPEED, LOCKED_TIME = 0.01, 0.02
"""Braked joints stay slower than this [rad/s] for at least this long [s]."""
BRAKING_TIME = 0.08
"""Brakes stop the arm within this long [s]."""


class Stop(NamedTuple):
    """An off or a fault that began at `start` and was known at `detected` [s]."""

    kind: Kind
    reason: str
    start: float
    detected: float


class Stream:
    """Watches the joint states for silence, frozen values, NaN and a clock that jumps.

    Attributes:
        now: The present on the samples' clock [s], which `tick` carries on through silence.
        trouble: Why the samples cannot be trusted now, or None.
    """

    def __init__(self, profile: RobotProfile) -> None:
        self.now = 0.0
        self.trouble: str | None = "no joint states have come yet"
        self._silence, self._period = profile.detection.silence, 1 / profile.driver.rate
        self._last: float | None = None
        self._effort = b""
        self._symptom = "went silent"
        self._heard_at: float | None = None

    def accept(self, sample: Sample) -> tuple[bool, Stop | None]:
        """Whether `sample` is news, and the fault that it reveals."""
        time, effort, last = sample.time, sample.effort.tobytes(), self._last
        if not math.isfinite(time + sample.effort.dot(sample.position)):
            return False, self._overdue("hold NaN", time)
        if effort == self._effort:  # Live torques are noisy.
            return False, self._overdue("froze", time)
        stop = None
        if last is not None:
            gap = time - last
            if gap < -self._limit:
                stop = Stop("fault", "the clock jumped back", self.now, self.now)
            elif gap <= 0:
                return False, None
            elif gap > self._limit:
                stop = self._overdue(self._symptom, time)
            else:
                self._period += 0.1 * (gap - self._period)
        self.now = self._last = time
        self._effort, self._symptom, self._heard_at, self.trouble = (
            effort,
            "went silent",
            None,
            None,
        )
        return True, stop

    def tick(self, clock: float) -> Stop | None:
        """Notice silence by the listener's `clock` [s], which need not agree with the stamps."""
        if self._last is None:
            return None
        if self._heard_at is None or clock < self._heard_at:
            self._heard_at = clock
        return self._overdue(self._symptom, self._last + clock - self._heard_at)

    @property
    def _limit(self) -> float:
        return max(self._silence, MISSED_SAMPLES * self._period)

    def _overdue(self, symptom: str, time: float) -> Stop | None:
        self._symptom = symptom
        if self._last is None:
            self.trouble = f"the joint states {symptom}"
            return None
        if time > self.now:
            self.now = time
        if self.trouble or self.now - self._last <= self._limit:
            return None
        self.trouble = f"the joint states {symptom}"
        return Stop("fault", self.trouble, self._last, self._last + self._limit)


class Signature:
    """Reads a loss of power, a reversed sign and closing brakes from torques and speeds.

    None of them shows who caused it, so all are faults.

    Attributes:
        trouble: Why the torques cannot be those of a working arm now, or None.
    """

    def __init__(self, arm: Arm, dynamics: Dynamics) -> None:
        self.trouble: str | None = None
        self._dynamics, self._has_gravity = dynamics, arm.profile.effort.kind == "torque"
        self._abrupt = 2 * arm.profile.limits.acceleration
        self._speeds: deque[tuple[float, float]] = deque(maxlen=round(BRAKING_TIME / 0.004))
        self._locked_since: float | None = None

    def check_sign(self, reading: Reading) -> Stop | None:
        """Compare an untouched arm's torques with gravity. A wrong sign is lasting trouble."""
        gravity = self._dynamics.gravity(reading.position)
        weight = gravity @ gravity
        if (
            self._has_gravity
            and weight > LEAST_GRAVITY**2
            and reading.effort @ gravity < -weight / 2
        ):
            self._has_gravity = False
            self.trouble = "the torques oppose gravity: reverse `effort.sign`, or mend `gravity`"
            return Stop("fault", self.trouble, reading.time, reading.time)
        return None

    def update(self, reading: Reading, speed: float) -> Stop | None:
        """The fault that begins with `reading`, in which the fastest joint has `speed` [rad/s]."""
        return self._power(reading) or self._brakes(reading.time, speed)

    def _power(self, reading: Reading) -> Stop | None:
        if not self._has_gravity:
            return None
        gravity, before = self._dynamics.gravity(reading.position), self.trouble
        weight = gravity.dot(gravity)
        if reading.effort.dot(reading.effort) > POWERLESS_SHARE**2 * weight:
            self.trouble = None
        elif before is None and weight > LEAST_GRAVITY**2:
            self.trouble = "the torques fell to zero, as when power is cut"
            return Stop("fault", self.trouble, reading.time, reading.time)
        return None

    def _brakes(self, time: float, speed: float) -> Stop | None:
        if speed > LOCKED_SPEED:
            self._locked_since = None
            self._speeds.append((time, speed))
            return None
        if self._locked_since is None:
            self._locked_since = time
        if not self._speeds or time - self._locked_since < LOCKED_TIME:
            return None
        locked, speeds = self._locked_since, list(self._speeds)
        self._speeds.clear()
        for then, was in speeds:
            if 0 < locked - then <= BRAKING_TIME and was > max(
                self._abrupt * (locked - then), 5 * LOCKED_SPEED
            ):
                return Stop("fault", "every joint stopped dead, as when brakes close", then, time)
        return None


class Status:
    """The driver's own stop signals."""

    def __init__(self) -> None:
        self._active: dict[StopSignal, tuple[Kind, str]] = {}

    @property
    def trouble(self) -> str | None:
        """A stop that the driver still reports, or None."""
        return next((reason for _, reason in self._active.values()), None)

    def update(self, signal: StopSignal, value: object, touched: bool, now: float) -> Stop | None:
        """The stop that begins with this `value` of `signal`, at `now` [s]."""
        if value not in signal.person + signal.collision + signal.fault:
            self._active.pop(signal, None)
            return None
        by_person = value in signal.person or (touched and value in signal.collision)
        kind: Kind = "off" if by_person else "fault"
        reason = f"the driver reports {signal.field} = {value} on {signal.topic}"
        stopped = bool(self._active)
        self._active[signal] = kind, reason
        # One stop often shows as several values and on several topics.
        return None if stopped else Stop(kind, reason, now, now)
