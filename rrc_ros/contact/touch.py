"""When a touch begins and ends, and whether it is a push or is meant to stop the arm."""

from __future__ import annotations

from collections import deque

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.observer import Reading, blend

ONSET_TIME = 0.012
"""The torque must stay over its threshold for this long [s]."""
RELEASE_LEVEL = 0.7
"""The share of the threshold below which a touch fades."""
HIT_LAG = 0.1
"""A hit is a torque that outruns its own average over this long [s]."""
GRAB_TIME = (0.4, 0.7)
"""When, after a touch begins, the arm is looked at for being held [s]."""
GRAB_ALONG, GRAB_ACROSS = 0.22, 0.13
"""A held hand goes less than these shares of what it would have, along and across its way."""
GRAB_SPEED = 0.03
"""A slower hand has no motion to block [m/s]."""


class Trigger:
    """Hysteresis on the level, which is 1 at the threshold.

    Attributes:
        touching: Whether a touch has begun and not ended.
        loud: Whether the last reading is part of a touch, or of what may become one.
    """

    def __init__(self, release_time: float) -> None:
        self._release_time = release_time
        self.touching = self.loud = False
        self._evidence = 0.0

    def update(self, level: float, step: float) -> None:
        """Take in a reading that covers `step` [s]."""
        self.loud = level > (RELEASE_LEVEL if self.touching else 1.0)
        if self.loud == self.touching:
            self._evidence = 0.0
            return
        # A light touch that hovers near the threshold is let go later than a clean release.
        self._evidence += step * (1 - level / RELEASE_LEVEL if self.touching else 1.0)
        if self._evidence >= (self._release_time if self.touching else ONSET_TIME):
            self.touching, self._evidence = self.loud, 0.0


class Protest:
    """Recognises the two touches that mean stop: a hard hit, and a grab that blocks the arm."""

    def __init__(self, arm: Arm) -> None:
        self._arm, self._hit = arm, arm.profile.detection.hit
        self.forget()

    def forget(self) -> None:
        """Begin again, with no past."""
        self._usual_size = 0.0
        self._before: deque[Reading] = deque()
        self._path: list[Array] = []

    def untouched(self, reading: Reading) -> None:
        """Remember how the arm moves of itself."""
        self._usual_size = 0.0
        self._path.clear()
        self._before.append(reading)
        while reading.time - self._before[0].time > GRAB_TIME[0]:
            self._before.popleft()

    def touched(self, reading: Reading, torque: Array, age: float) -> str | None:
        """Why a touch `age` [s] old, now of `torque` [N m], is a stop; None if it is a push."""
        size = float(np.linalg.norm(torque))
        self._usual_size += blend(reading.step, HIT_LAG) * (size - self._usual_size)
        if size - self._usual_size > self._hit or size > 4 * self._hit:
            return "a hard hit"
        if age > GRAB_TIME[1] or age < 0.1 * len(self._path):
            return None
        self._path.append(reading.position)
        if age >= GRAB_TIME[0] and self._blocked(torque, age):
            return "a grab that blocked the arm"
        return None

    def _blocked(self, torque: Array, age: float) -> bool:
        if len(self._before) < 2:
            return False
        first, last = self._before[0], self._before[-1]
        velocity = (last.position - first.position) / (last.time - first.time)
        path = np.array(self._path)
        poses = self._arm.poses(path)
        way = poses.tool_jacobian[0] @ velocity * age
        length = np.linalg.norm(way)
        if length < GRAB_SPEED * age or torque @ velocity >= 0:
            return False
        moved = (poses.tool_position - poses.tool_position[0]) / length
        across = np.linalg.norm(np.cross(moved, way / length), axis=1).max()
        # Someone who holds the hand still to turn the cup is correcting it.
        turned = np.linalg.norm(path - path[0], axis=1).max() > np.linalg.norm(velocity) * age
        return bool(
            abs(moved[-1] @ way) < GRAB_ALONG * length and across < GRAB_ACROSS and not turned
        )
