"""Stops that the driver shows: by its status, or by how its joint states fail."""

from __future__ import annotations

import math
from typing import NamedTuple

from rrc_ros.arm.profile import RobotProfile, StopSignal
from rrc_ros.contact.events import DRIVER, Kind, Sample

NONSENSE = 1e5
"""No torque or angle is this large."""
MISSED_SAMPLES = 4
"""A slow driver is silent only once this many samples are overdue."""


class Stop(NamedTuple):
    """An off or a fault that began at `start` and was known at `detected` [s]."""

    kind: Kind
    reason: str
    start: float
    detected: float


class Stream:
    """Watches the joint states for silence, frozen values, zeros, NaN and a clock that jumps.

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
        torques = sample.effort.tolist()
        size = math.hypot(*torques, *sample.position.tolist())
        if not (size < NONSENSE and math.isfinite(time)):
            return False, self._overdue("hold NaN or nonsense", time)
        if not any(torques):  # No sensor reads that; a publisher without one fills it in.
            return False, self._overdue("hold only zeros for efforts", time)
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
        self._effort, self._symptom = effort, "went silent"
        self._heard_at = self.trouble = None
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
        if self.now < time < math.inf:
            self.now = time
        if self.trouble or self.now - self._last <= self._limit:
            return None
        self.trouble = f"the joint states {symptom}"
        return Stop("fault", self.trouble, self._last, self._last + self._limit)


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
        if (meaning := signal.meaning(value)) is None:
            self._active.pop(signal, None)
            return None
        by_person = meaning == "person" or (touched and meaning == "collision")
        kind: Kind = "off" if by_person else "fault"
        reason = f"{DRIVER} {signal.field} = {value} on {signal.topic}"
        known = {kind for kind, _ in self._active.values()}
        self._active[signal] = kind, reason
        # One stop often shows as several values and on several topics, in any order.
        return None if known & {"off", kind} else Stop(kind, reason, now, now)
