"""People and things that walk round their routes, and the tracker that sees them."""

from __future__ import annotations

import math

import numpy as np

from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.tracks import Sighting, tracked

RATE = 30.0
"""Of the tracker [Hz]."""
NOISE, LATENCY = 0.003, 0.02
"""The standard deviation of each coordinate of a pose [m], and its age when it is sent [s]."""

_SLOWEST = 0.6  # Each stretch is walked at between this share of the track's `speed` and all of it.
_LAPS = 8  # After so many, the paces repeat.


class Walkers:
    """Each tracked object of `layout` goes from its place to its `route`, and round and round.

    They never look at the arm, and walk into it if it is in their way. One with no route stands.
    Times count from the first call [s].
    """

    def __init__(self, layout: Layout, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._walks = {name: _Walk(layout.objects[name], self._random) for name in tracked(layout)}
        self._began: float | None = None
        self._frame = -1

    def places(self, now: float) -> list[Sighting]:
        """Where they really are."""
        elapsed = self._elapsed(now)
        return [Sighting(name, now, walk.position(elapsed)) for name, walk in self._walks.items()]

    def sightings(self, now: float) -> list[Sighting]:
        """The tracker's newest frame, once; so call it at least at its `RATE`."""
        frame = math.floor(self._elapsed(now) * RATE + 1e-6)
        if frame == self._frame:
            return []
        self._frame, seen = frame, []
        for place in self.places(now - LATENCY):
            x, y, z = self._random.normal(place.position, NOISE).tolist()
            seen.append(Sighting(place.name, place.stamp, (x, y, z)))
        return seen

    def _elapsed(self, now: float) -> float:
        self._began = now if self._began is None else self._began
        return now - self._began


class _Walk:
    """In straight lines, setting off and halting at once, which no person could outdo."""

    def __init__(self, thing: SceneObject, random: np.random.Generator) -> None:
        assert thing.track is not None
        route, self._height = thing.track.route, thing.position[2]
        times, places = [0.0], [thing.position[:2]]
        for x, y, *stay in (*route * _LAPS, *route[:1]):
            pace = thing.track.speed * random.uniform(_SLOWEST, 1)
            arrival = times[-1] + math.dist(places[-1], (x, y)) / pace
            times += [arrival, arrival + sum(stay)]
            places += [(x, y)] * 2
        self._times, self._places = np.array(times), np.array(places).T
        # From the first arrival at the route's first place, to the last.
        self._joined, self._period = (times[1], times[-2] - times[1]) if route else (0.0, 0.0)

    def position(self, elapsed: float) -> tuple[float, float, float]:
        """Of its centre [m], so long after it set off [s]."""
        if self._period and elapsed > self._joined:
            elapsed = self._joined + (elapsed - self._joined) % self._period
        x, y = (float(np.interp(elapsed, self._times, axis)) for axis in self._places)
        return x, y, self._height
