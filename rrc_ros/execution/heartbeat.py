"""The detector's sign of life."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Cause, Sample


@dataclass(frozen=True, eq=False)
class Heartbeat:
    """The arm's newest state. Arrays have shape (joints,), or are empty before the first sample.

    Attributes:
        stamp: When it was sent, on the joint states' clock [s].
        sampled: When the state was measured [s].
        position: [rad]
        velocity: [rad/s]
        torque: What the touch applies; zeros unless `touching` [N m].
        trouble: Why the arm must not move. Empty if all is well.
        cause: What the touch must be taken for.
        load: What the changes of load apply; empty counts as none [N m].
    """

    stamp: float
    sampled: float
    position: Array
    velocity: Array
    torque: Array
    touching: bool = False
    trouble: str = ""
    cause: Cause = "person"
    load: Array = field(default_factory=lambda: np.empty(0))


class Pulse:
    """Makes a detector's heartbeats from the last sample that had usable positions."""

    def __init__(self, arm: Arm, detector: Detector) -> None:
        self._arm, self._detector = arm, detector
        self._beat = Heartbeat(0.0, 0.0, np.empty(0), np.empty(0), np.empty(0))

    def beat(self, now: float, sample: Sample | None) -> Heartbeat:
        """The heartbeat at `now` [s], given the newest sample."""
        detector, beat = self._detector, self._beat
        if sample and sample.time != beat.sampled and np.isfinite(sample.position).all():
            velocity = sample.velocity
            if velocity is None or not np.isfinite(velocity).all():
                before = beat.position if beat.position.size else sample.position
                moved = sample.position - self._arm.nearest_turn(before, sample.position)
                velocity = moved / (sample.time - beat.sampled)
            beat = self._beat = Heartbeat(now, sample.time, sample.position, velocity, beat.torque)
        return replace(
            beat,
            stamp=now,
            torque=detector.torque,
            touching=detector.touching,
            trouble=detector.trouble or "",
            cause=detector.cause,
            load=detector.load,
        )
