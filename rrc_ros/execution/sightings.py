"""Which of a tracker's poses to believe."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import replace

from rrc_ros.tracks import Sighting, TrackSource

FASTEST, JITTER = 3.0, 0.1
"""A pose has jumped if it is farther from the last than this speed [m/s] and error [m] explain."""
STEADY = 0.3
"""A track that is new, or was lost, is relied on once it has been sound for this long [s]."""

_FARTHEST = 100.0  # Trackers give huge numbers for what they have lost [m].
_EARLY = 0.1  # Two clocks that agree differ by less [s].
_STRIDE = 0.15  # A speed is measured over this long at least [s].


class Track:
    """The poses of one object. One that is not believed leaves it where it last was.

    Times are on the joint states' clock [s].

    Attributes:
        last: The newest pose that is believed.
    """

    def __init__(self, source: TrackSource) -> None:
        self.source = source
        self.last: Sighting | None = None
        self._lately: deque[Sighting] = deque()
        self._sound_since, self._symptom, self._jumped = math.inf, "", False

    def add(self, seen: Sighting, now: float) -> None:
        """Take the tracker's next pose, whatever it holds."""
        if self.last and self.last.stamp > now + _EARLY:  # The clock has jumped back.
            self.last = None
        self._symptom = _flaw(seen, now)
        last = self.last
        if self._symptom or (last and seen.stamp <= last.stamp):
            return
        seen = replace(seen, stamp=min(seen.stamp, now))
        elapsed = seen.stamp - last.stamp if last else math.inf
        if last and self._distance(last, seen) > FASTEST * elapsed + JITTER:
            self._jumped = True
            return
        if self._jumped or elapsed > self.source.timeout:
            self._sound_since, self._jumped = seen.stamp, False
            self._lately.clear()
        self.last = seen
        self._lately.append(seen)
        while len(self._lately) > 2 and seen.stamp - self._lately[1].stamp >= _STRIDE:
            self._lately.popleft()

    def doubt(self, now: float) -> str:
        """Why it is not known where the object is, to follow "its pose". Empty if it is."""
        if self._jumped:
            return "has jumped"
        if self.last is None:
            return self._symptom or "has not come yet"
        if not -_EARLY <= now - self.last.stamp <= self.source.timeout:
            return self._symptom or f"is over {self.source.timeout:g} s old"
        return "has only just come" if self.last.stamp - self._sound_since < STEADY else ""

    def speed(self, radius: float) -> float:
        """Lately, of the fastest point within `radius` [m] of its centre [m/s]."""
        if len(self._lately) < 2:
            return 0.0
        first, last = self._lately[0], self._lately[-1]
        way = self._distance(first, last) + radius * _angle(first, last) * (not self.source.floor)
        return way / max(last.stamp - first.stamp, _STRIDE)

    def _distance(self, first: Sighting, second: Sighting) -> float:
        axes = 2 if self.source.floor else 3
        return math.dist(first.position[:axes], second.position[:axes])


def _flaw(seen: Sighting, now: float) -> str:
    length = math.hypot(*seen.orientation)
    if not (math.hypot(*seen.position) < _FARTHEST and math.isfinite(seen.stamp + length)):
        return f"is NaN, or over {_FARTHEST:g} m away"
    if length and abs(length - 1) > 0.05:
        return "has an orientation that is no quaternion of length 1"
    if seen.stamp > now + _EARLY:
        return "is stamped in the future, so the tracker's clock is wrong"
    return ""


def _angle(first: Sighting, second: Sighting) -> float:
    """Between their orientations [rad], or 0 if either has none."""
    lengths = math.hypot(*first.orientation) * math.hypot(*second.orientation)
    product = sum(a * b for a, b in zip(first.orientation, second.orientation, strict=True))
    return 2 * math.acos(min(abs(product) / lengths, 1.0)) if lengths else 0.0
