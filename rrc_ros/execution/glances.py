"""Whether a glancing touch need halt the arm. Its torques fit a light hand and an edge alike."""

from __future__ import annotations

from collections import deque

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.contact.events import GLANCING, Event
from rrc_ros.execution.separation import Surroundings

_SAME_PLACE = 0.05  # [rad]
_REMEMBERED = 16  # Places.


class Glances:
    """A hand comes and goes, and belongs to somebody. An object stays where it was met."""

    def __init__(self) -> None:
        self._places: deque[Array] = deque(maxlen=_REMEMBERED)

    def is_a_hand(self, onset: Event, around: Surroundings, now: float) -> bool:
        """Whether it is glancing, within someone's reach, and the first such touch there."""
        if onset.kind != "contact" or not onset.reason.startswith(GLANCING):
            return False
        again = any(np.linalg.norm(onset.start_position - q) < _SAME_PLACE for q in self._places)
        self._places += [onset.start_position, onset.position]
        return not again and around.within_reach(now, onset.position)
