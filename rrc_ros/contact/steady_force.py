"""A force that looks like a change of load, until it ends and so turns out to be a push."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.contact.episode import Episode
from rrc_ros.contact.events import Event
from rrc_ros.contact.load import LIGHTEST, MISFIT_LEVEL, Weight
from rrc_ros.contact.observer import Observation

LOAD_TIME = 10.0
"""A weight that lasts this long is a load for good [s]."""
FADING = 0.5
"""The level of what is missing, as it begins to fade."""
WAVERING = 0.3
"""A person's steady push wavers by less than this share."""
GONE, GONE_TIME = 0.75, 0.15
"""The share of it that is missing once it has ended, for this long [s]."""
SETTLED = 0.05
"""It is still fading while that share grows by more than this."""
FAINTEST = 1.3
"""The end of a weight with a lower level cannot be told from the model's errors."""


class SteadyForce:
    """An absorbed weight whose episode is still open.

    Attributes:
        fading: Whether the external torque is that of this weight going away.
        wavering: Whether it is that, or too slight beside this weight to be a new touch.
        missing: The torque of as much as has faded [N m].
        ended: Whether it has gone.
    """

    def __init__(self, episode: Episode, weight: Weight) -> None:
        self.episode, self.weight = episode, weight
        self.fading = self.wavering = self.ended = False
        self._share = 0.0
        self.missing, self._gone_for, self._most = 0 * episode.peak_torque, 0.0, 0.0

    def update(self, reading: Observation, own: Array, external: Array, threshold: Array) -> None:
        """Take in its `own` torque at this reading, and the `external` one beyond it [N m]."""
        weight, level = own / threshold, external / threshold
        size = float(np.linalg.norm(weight))
        missing = float(np.clip(-level @ weight / (size**2 + 1e-9), 0, 1 + WAVERING))
        rest = np.linalg.norm(level + missing * weight)
        self.fading = bool(missing * size > FADING and rest < max(MISFIT_LEVEL, WAVERING * size))
        self.missing = self.fading * missing * own
        self._share = missing
        self.wavering = self.fading or bool(np.linalg.norm(level) < WAVERING * size)
        gone = self.fading and missing > GONE and size > FAINTEST
        self._gone_for = (self._gone_for + reading.step) * gone
        if missing > self._most + SETTLED:  # What is left of it would be felt as a new touch.
            self._most, self._gone_for = missing, 0.0
        self._most *= gone
        self.ended = self._gone_for >= GONE_TIME
        if not gone:
            self.episode.add(reading.time, reading.step, reading.position, (1 - missing) * own)

    @property
    def easing(self) -> bool:
        """Whether a good part of it is missing, whatever else is felt."""
        return self._share > WAVERING

    @property
    def gone(self) -> bool:
        """Whether most of it is."""
        return self._share > GONE

    @property
    def lasted(self) -> bool:
        """Whether it is too late for it to be a push."""
        return self.episode.end - self.episode.start > LOAD_TIME


def load_release(episode: Episode, weight: Weight) -> Event:
    """The release of `episode` as a change of load."""
    change = "picked up" if weight.mass > 0 else "put down"
    load = f"a load of {abs(weight.mass):.2f} kg {change}"
    episode.kind = "contact"
    episode.reason = load if abs(weight.mass) > LIGHTEST else "a faint force that lasts"
    return episode.event("release")
