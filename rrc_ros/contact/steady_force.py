"""A force that looks like a change of load, until it ends and so turns out to be a push."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.contact.episode import Episode
from rrc_ros.contact.events import Event
from rrc_ros.contact.load import MISFIT_LEVEL, Weight
from rrc_ros.contact.observer import Reading

LOAD_TIME = 10.0
"""A weight that lasts this long is a load for good [s]."""
FADING, GONE, GONE_TIME = 0.2, 0.75, 0.15
"""The shares of it that are missing as it fades and once it has ended, for this long [s]."""
FAINTEST = 1.3
"""The end of a weight with a lower level cannot be told from the model's errors."""


class SteadyForce:
    """An absorbed weight whose episode is still open.

    Attributes:
        fading: Whether the external torque is that of this weight going away, and no new touch.
        ended: Whether it has gone.
    """

    def __init__(self, episode: Episode, weight: Weight) -> None:
        self.episode, self.weight = episode, weight
        self.fading = self.ended = False
        self._gone_for = 0.0

    def update(self, reading: Reading, own: Array, external: Array, threshold: Array) -> None:
        """Take in its `own` torque at this reading, and the `external` one beyond it [N m]."""
        weight, level = own / threshold, external / threshold
        size = float(np.linalg.norm(weight))
        missing = float(np.clip(-level @ weight / (size**2 + 1e-9), 0, 1.15))
        rest = np.linalg.norm(level + missing * weight)
        self.fading = bool(missing > FADING and rest < max(MISFIT_LEVEL, 0.15 * size))
        gone = self.fading and missing > GONE and size > FAINTEST
        self._gone_for = (self._gone_for + reading.step) * gone
        self.ended = self._gone_for >= GONE_TIME
        if not gone:
            self.episode.add(reading.time, reading.step, reading.position, (1 - missing) * own)

    @property
    def lasted(self) -> bool:
        """Whether it is too late for it to be a push."""
        return self.episode.end - self.episode.start > LOAD_TIME


def load_release(episode: Episode, weight: Weight) -> Event:
    """The release of `episode` as a change of load."""
    change = "picked up" if weight.mass > 0 else "put down"
    episode.kind, episode.reason = "contact", f"a load of {abs(weight.mass):.2f} kg {change}"
    return episode.event("release")
