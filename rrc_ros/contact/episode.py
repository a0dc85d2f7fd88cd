"""One push or stop, from its onset to its release."""

from __future__ import annotations

import zlib

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.contact.events import Event, Kind, Phase


class Episode:
    """Gathers what events say. Attributes are those of `Event`."""

    def __init__(self, start: float, position: Array) -> None:
        # Simulated clocks all start at zero, so the time alone would repeat between runs.
        self.id = f"{start:.3f}-{zlib.crc32(position.tobytes()):08x}"
        self.kind: Kind = "correction"
        self.reason = "a push"
        self.start = self.detected = self.end = self._peak_time = start
        self._start_position = self._peak_position = self.position = position
        self._torque = self.peak_torque = self._impulse = np.zeros_like(position)
        self._duration = self._peak_size = 0.0

    def add(self, time: float, step: float, position: Array, torque: Array) -> None:
        """Take in a `torque` [N m] that acted for `step` up to `time` [s]."""
        self.end, self.position, self._torque = time, position, torque
        self._impulse = self._impulse + step * torque
        self._duration += step
        size = torque.dot(torque)
        if size > self._peak_size:
            self._peak_size, self.peak_torque = size, torque
            self._peak_time, self._peak_position = time, position

    def announce(self, kind: Kind, reason: str, time: float) -> Event:
        """The onset, at `time` [s], of this episode as a `kind`."""
        self.kind, self.reason, self.detected, self.end = kind, reason, time, max(self.end, time)
        return self.event("onset")

    def event(self, phase: Phase) -> Event:
        """What is known so far."""
        return Event(
            id=self.id,
            kind=self.kind,
            phase=phase,
            start=self.start,
            detected=self.detected,
            end=self.end,
            reason=self.reason,
            torque=self._torque,
            mean_torque=self._impulse / (self._duration or 1.0),
            peak_torque=self.peak_torque,
            peak_time=self._peak_time,
            start_position=self._start_position,
            peak_position=self._peak_position,
            position=self.position,
        )
