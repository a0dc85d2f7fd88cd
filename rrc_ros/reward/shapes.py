"""Families of features, whose members are fitted to pushes or to traces."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from rrc_ros.arrays import Array
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.geometry.layout import Layout
from rrc_ros.reward.candidates import minded, usual_radius
from rrc_ros.reward.features import Elbow, Feature, Height, Pointing, Region, Tilt
from rrc_ros.reward.widened import Candidate

_USUAL = 0.15  # The radius of a region that nothing is known of [m].
_HAND = 0.07  # What a hand's own size adds to the radius of a solid region [m].
_NEAREST = 6  # So many objects are tried, of those that the hand came nearest to.
_AVOIDED, _SOUGHT = WeightPrior(), WeightPrior(sign="negative")
_AXES = np.vstack([np.eye(3), -np.eye(3)])


class Freedom(NamedTuple):
    """Standard deviations of a region's shape.

    Attributes:
        place: Of its centre, where no object is listed [m].
        size, stretch: Of the log of its radius; of half the log of its length over its width.
    """

    place: float
    size: float
    stretch: float


FREE = Freedom(place=_USUAL, size=0.6, stretch=0.45)


@dataclass(frozen=True, eq=False)
class Family:
    """Features of one form.

    Attributes:
        name: For the member that becomes a feature.
        member: Takes parameters, shape (`size`,), that are standard normal before any evidence.
        chance: The odds that it is missing, in units of those for an object with no feature.
    """

    name: str
    size: int
    member: Callable[[Array], Feature]
    chance: float = 1.0
    prior: WeightPrior = _AVOIDED

    def candidate(self, z: Array) -> Candidate:
        """The `member`, with the prior of its weight."""
        return Candidate(self.member(z), self.prior)


def families(
    layout: Layout,
    hands: Array,
    places: Sequence[Array] | Array,
    listed: Sequence[Feature] = (),
    freedom: Freedom = FREE,
) -> Iterator[Family]:
    """All that is worth trying for a hand that was at `hands` (n, 3), and shunned `places` [m].

    What the `listed` features measure already is less likely to be missing.
    """
    covered = minded(listed)
    near = sorted(
        layout.objects,
        key=lambda name: np.linalg.norm(
            (hands - layout.objects[name].position)[:, :2], axis=1
        ).min(),
    )[:_NEAREST]
    for name in near:
        thing = layout.objects[name]
        radius, chance = usual_radius(thing), 0.1 if name in covered else 1.0
        for solid in (False, True):
            top = np.array([0, 0, thing.size[2] / 2 * solid * (thing.role != "person")])
            size = radius + _HAND * solid
            yield _regions(name, top, size, 0.25 * radius, solid, chance, freedom, object=name)
        for axis in _AXES:
            # A tool's z axis is the one that it works along, and people mind being pointed at.
            chance = 0.01 * (3 if axis[2] else 1) * (6 if thing.role == "person" else 1)
            yield _pointing(axis, None, chance, object=name)
    for first, second in combinations(near[:4], 2):
        yield _between(first, second, 0.01 if covered & {first, second} else 0.2)
    for place in places:
        for solid in (False, True):
            yield _regions("area", place, _USUAL, freedom.place, solid, 0.5 / len(places), freedom)
    for axis in _AXES[:3]:
        for direction in _AXES:
            yield _pointing(axis, direction, 0.01 if direction[2] else 0.005)
    for direction in _AXES:
        yield _elbows(direction)
    if Height not in map(type, listed):
        for prior in (_AVOIDED, _SOUGHT):
            yield Family("table", 0, lambda _: Height(), 0.5, prior)
    if Tilt not in map(type, listed):
        yield Family("cup", 0, lambda _: Tilt())


def _regions(
    name: str,
    at: Array,
    radius: float,
    spread: float,
    solid: bool,
    chance: float,
    freedom: Freedom,
    **tie: Any,
) -> Family:
    """Bells within some `spread` [m] of `at`: `solid` ones, or columns of any height."""

    def member(z: Array) -> Feature:
        x, y, size, stretch, shear = z[:5]
        long, yaw = freedom.stretch * np.hypot(stretch, shear), np.arctan2(shear, stretch) / 2
        radii = _radii(radius, freedom.size * size + np.array([long, -long, 0]))
        centre = at + spread * np.array([x, y, z[5] if solid else 0])
        height = _radii(radius, freedom.size * (size + z[6:7]))[0] if solid else None
        return Region(
            centre=_short(centre), radii=radii[:2], height=height, yaw=round(yaw, 5), **tie
        )

    return Family(name, 7 if solid else 5, member, chance / 2)


def _between(first: str, second: str, chance: float) -> Family:
    def member(z: Array) -> Feature:
        radius, midway = _radii(0.12, FREE.size * z[:1]), _short(expit(1 + 0.7 * z[1:]))[0]
        return Region(object=first, to=second, radii=2 * radius, midway=midway)

    return Family("gap", 2, member, chance)


def _pointing(axis: Array, direction: Array | None, chance: float, **tie: Any) -> Family:
    def member(z: Array) -> Feature:
        aim = {} if direction is None else {"direction": _unit(direction + 0.15 * z[3:])}
        return Pointing(axis=_unit(axis + 0.1 * z[:3]), **aim, **tie)

    return Family("tool", 3 if direction is None else 6, member, chance)


def _elbows(direction: Array) -> Family:
    chance = 0.15 if direction[2] else 0.02
    return Family("elbow", 3, lambda z: Elbow(direction=_unit(direction + 0.1 * z)), chance)


def _radii(usual: float, logs: Array) -> Any:
    return _short(np.clip(usual * np.exp(np.clip(logs, -5, 5)), 0.03, 1.5))


def _unit(vector: Array) -> Any:
    return _short(vector / np.linalg.norm(vector))


def _short(values: Array) -> Any:
    """As a person would read them in a scene file."""
    return tuple(np.round(values, 5).tolist())
