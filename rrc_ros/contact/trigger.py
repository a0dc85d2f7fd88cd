"""When a touch begins and ends, and when it is a hard hit."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.contact.observer import blend

ONSET_TIME = 0.012
"""The torque must stay over its threshold for this long [s]."""
RELEASE_LEVEL = 0.7
"""The share of the threshold below which a touch fades."""
HIT_LAG = 0.1
"""A hit is a torque that outruns its own average over this long [s]."""


class Trigger:
    """Hysteresis on the level, which is 1 at the threshold.

    Attributes:
        touching: Whether a touch has begun and not ended.
        loud: Whether the last reading is part of a touch, or of what may become one.
        level: That of the last reading.
    """

    def __init__(self, release_time: float) -> None:
        self._release_time = release_time
        self.touching = self.loud = False
        self._evidence = self.level = 0.0

    def update(self, level: float, step: float) -> None:
        """Take in a reading that covers `step` [s]."""
        self.level, self.loud = level, level > (RELEASE_LEVEL if self.touching else 1.0)
        if self.loud == self.touching:
            self._evidence = 0.0
            return
        # A light touch that hovers near the threshold is let go later than a clean release.
        self._evidence += step * (1 - level / RELEASE_LEVEL if self.touching else 1.0)
        if self._evidence >= (self._release_time if self.touching else ONSET_TIME):
            self.touching, self._evidence = self.loud, 0.0

    def let_go(self) -> None:
        """End the touch, whose torque has been explained."""
        self.touching, self.loud, self._evidence = False, False, 0.0


class HitTrigger:
    """Recognises a hard hit, whatever else is touching the arm.

    Args:
        hit: The norm of a sudden torque that counts [N m]. Four times as much always does.

    Attributes:
        struck: Whether a hit is going on.
    """

    def __init__(self, hit: float) -> None:
        self._hit, self._usual, self.struck = hit, np.zeros(1), False

    def update(self, torque: Array, step: float) -> bool:
        """Whether a hit begins with this external `torque` [N m], which covers `step` [s]."""
        usual = self._usual = self._usual + blend(step, HIT_LAG) * (torque - self._usual)
        size, least = torque.dot(torque), self._hit**2 * (0.25 if self.struck else 1.0)
        was_struck, self.struck = self.struck, False
        if size > least:
            # Letting go is no hit, so any share of the usual torque is no surprise.
            sudden = torque - np.clip(torque.dot(usual) / usual.dot(usual), 0, 1) * usual
            self.struck = bool(sudden.dot(sudden) > least or size > 16 * self._hit**2)
        return self.struck and not was_struck
