"""Keeps the arm at rest whenever someone who is tracked could reach it."""

from __future__ import annotations

import math

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array, Indices
from rrc_ros.execution.causes import Wait
from rrc_ros.execution.sightings import Track
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.geometry.layout import Layout
from rrc_ros.planning.guard import Guard, braking_time
from rrc_ros.tracks import REACTION, Sighting, placed, standoff, tracked, untracked

_HALT, _GO_ON = 0.01, 0.04  # The time left for braking at which the arm waits, and goes on [s].
_REACH = 0.9  # From a person's body to what they can touch, if they lean over [m].
_RESTING = 0.1  # A slower thing is only an obstacle, so that the arm can grip it [m/s].
_BODY, _BRUSHING = 0.6, 0.1  # A taller person than this is no hand [m], and may bump this near [m].


class Surroundings:
    """A layout, with its tracked objects where they were last seen.

    Attributes:
        layout: As it was given.
        fixed: The guard of all that is not tracked. What it refuses, waiting does not mend.
        braking: As last judged, the longest that the arm may take to brake [s].
    """

    def __init__(self, arm: Arm, layout: Layout) -> None:
        self._arm, self.braking = arm, math.inf
        self._tracks: dict[str, Track] = {}
        self.set_layout(layout)

    def set_layout(self, layout: Layout) -> None:
        """Go on in another. Whatever is tracked from the same source stays where it was seen."""
        self.layout, known = layout, self._tracks
        self._tracks = {
            name: known[name] if name in known and known[name].source == source else Track(source)
            for name, source in tracked(layout).items()
        }
        self.fixed = Guard(self._arm, untracked(layout))
        self._solids = [name for name in layout.obstacles if name in self._tracks]
        self._guard: Guard | None = None if self._solids else self.fixed
        self._pairs = {name: _pairs_with(self.guard.clearance, name) for name in self._solids}
        self.braking = self.braking if self._solids else math.inf

    def see(self, sighting: Sighting, now: float) -> None:
        """Take a tracker's next pose. One of an object that the layout lacks is passed over."""
        if track := self._tracks.get(sighting.name):
            track.add(sighting, now)
            if sighting.name in self._solids:
                self._guard = None

    @property
    def tracking(self) -> bool:
        """Whether anything moves that the arm must not touch."""
        return bool(self._solids)

    @property
    def crowded(self) -> bool:
        """Whether `crowding` last left no time for braking."""
        return self.braking < _HALT

    @property
    def sightings(self) -> tuple[Sighting, ...]:
        """The newest that is believed of each."""
        return tuple(track.last for track in self._tracks.values() if track.last)

    @property
    def guard(self) -> Guard:
        """Of everything, as it now stands."""
        self._guard = self._guard or Guard(self._arm, placed(self.layout, self.sightings))
        return self._guard

    def crowding(self, now: float, places: Array, velocity: Array, waiting: bool) -> Wait | None:
        """Why an arm must be at rest, wherever it is going, if it must. This sets `braking`.

        Args:
            places: Where it is, and where it has been sent [rad], shape (2, joints).
            velocity: With which it is to be stopped in time [rad/s].
            waiting: Whether it waits already, and so needs a little more room to go on.
        """
        self.braking = 0.0 if self._solids else math.inf
        for name in self._solids:
            if doubt := self._tracks[name].doubt(now):
                source = self._tracks[name].source
                where = source.topic or f"the frame {source.frame}"
                return Wait("unseen", f"The pose of the {name} ({where}) {doubt}.")
        if not self._solids:
            return None
        own = float(self.fixed.speed_limit.link_speeds(places[1], velocity)[0])
        measure = self.guard.clearance.gaps
        gaps = {name: float(measure(places, pairs).min()) for name, pairs in self._pairs.items()}
        left = {name: self._time_left(name, gap, own, now) for name, gap in gaps.items()}
        nearest = min(left, key=left.__getitem__)
        self.braking = left[nearest]
        if self.braking >= max(_GO_ON if waiting else _HALT, braking_time(self._arm, velocity)):
            return None
        for name, gap in gaps.items():
            if gap < _BRUSHING and not self._is_a_hand(name):
                return Wait("blocked", f"The {name} is at the arm.")
        return Wait("near", f"The {nearest} is too near for the arm to move.")

    def within_reach(self, now: float, position: Array) -> bool:
        """Whether someone is seen to be able to touch the arm at `position` [rad]."""
        return any(
            self.layout.objects[name].role == "person"
            and not self._tracks[name].doubt(now)
            and self.guard.clearance.gaps(position[None], pairs).min() < _REACH
            for name, pairs in self._pairs.items()
        )

    def blocking(self, way: Trajectory | None) -> Wait | None:
        """What stands in a `way` that the `fixed` guard has passed, if anything does."""
        if way is None or not self._solids or not self.guard.violations(way):
            return None
        if self.guard.collision(way.positions[-1]):
            return Wait("blocked", "The goal is not clear.")
        return Wait("blocked", "The way is not clear.")

    def _time_left(self, name: str, gap: float, own: float, now: float) -> float:
        """For braking [s], if the object, a `gap` [m] away, and the arm at its `own` speed [m/s]
        make straight for each other.
        """
        track, thing = self._tracks[name], self.layout.objects[name]
        assert track.last is not None
        if thing.role == "person":
            speed = max(track.source.speed, track.speed(0.0))
        elif (speed := track.speed(float(np.linalg.norm(thing.half)))) < _RESTING:
            return math.inf
        lag = self._arm.profile.driver.command_lag
        room = gap - standoff(speed, lag, now - track.last.stamp) - own * (REACTION + lag)
        return max(room, 0.0) / (speed + own / 2)

    def _is_a_hand(self, name: str) -> bool:
        thing = self.layout.objects[name]
        return thing.role == "person" and max(thing.size) < _BODY


def _pairs_with(clearance: Clearance, name: str) -> Indices:
    """Those of a part of the arm and that object. They keep their numbers as it moves."""
    solids = clearance.solids
    return solids[[clearance.names(pair)[1] == f"the {name}" for pair in solids]]
