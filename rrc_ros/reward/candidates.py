"""Candidates: features that nobody wrote down, but that a person may turn out to care about."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import count

import numpy as np

from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.reward.features import Bell, Elbow, Feature, Height, Proximity, Region, Speed, Tilt
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.task import Task

_EITHER_WAY = WeightPrior(sign="any", zero=0)  # What is spoken of matters.
_PERSONAL_SPACE = 0.45  # [m]


def named_candidates(task: Task) -> dict[str, FeatureEntry]:
    """Those that a sentence can speak of, and that the task has no feature for."""
    covered = minded(task.features)
    kinds: dict[str, Feature] = {"cup": Tilt(), "elbow": Elbow(), "speed": Speed()}
    found: dict[str, Feature] = {
        name: Proximity(object=name, radius=usual_radius(thing))
        for name, thing in task.layout.objects.items()
        if name not in covered
    }
    for name, feature in ({"table": Height()} | kinds).items():
        # A user's own feature of that name is what they mean by it.
        if type(feature) not in map(type, task.features) and name not in task.names:
            found[free_name(name, found)] = feature
    return {
        free_name(name, task.names): FeatureEntry.of(
            feature, learned=True, prior=WeightPrior() if type(feature) is Tilt else _EITHER_WAY
        )
        for name, feature in found.items()
    }


def minded(features: Iterable[Feature]) -> set[str | None]:
    """The objects whose nearness `features` measure."""
    return {getattr(each, "object", None) for each in features if isinstance(each, Bell)}


def usual_radius(thing: SceneObject) -> float:
    """Of the bell around `thing`, before any push has shaped it [m]."""
    return _PERSONAL_SPACE if thing.role == "person" else min(max(*thing.size[:2], 0.24) / 2, 0.6)


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, with a number if it is `taken`."""
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


def tied(entry: FeatureEntry, name: str, layout: Layout) -> FeatureEntry:
    """The same region, where it is now, but moving with the object of that `name`."""
    region = entry.feature(name)
    if entry.objects == {name}:
        return entry
    if not isinstance(region, Region) or region.to:
        raise InputError("Only a region can be tied to an object.")
    centre = np.round(region.place(layout)[0] - layout.objects[name].position, 4).tolist()
    moved = region.model_copy(update={"object": name, "centre": tuple(centre)})
    return FeatureEntry.of(moved, learned=True, prior=entry.prior)
