"""The RLSP likelihood of what stands and what lies in a scene."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Rationality
from rrc_ros.choice.types.initial_state import InitialState
from rrc_ros.errors import InputError
from rrc_ros.reward.features import Knock
from rrc_ros.reward.past.reaches import carelessly
from rrc_ros.reward.task import Task

LAY_BEFORE = 0.5
"""The prior chance that a thing was lying before the past began."""

SET_UP_AFTER = 0.02
"""The prior chance that it was put there, or stood up again, after the hand had passed."""

_EXPOSED = 1 - LAY_BEFORE - SET_UP_AFTER
_DEAREST = 50.0  # A knock that costs more [nat] is as unlikely, and the sums stay finite.


class PastLikelihood:
    """The chance of each thing's present state, with the hand's way marginalised out.

    Knocking a thing over costs the person its weight times their rationality, once. The hand's
    moves are deterministic, so soft value iteration gives each way a chance proportional to the
    exponential of its reward. The chances of a careless person, found once, therefore give
    everyone's: each set of fallen things is discounted by the exponential of its cost.

    Which things stood in the hand's way all along (were *exposed*) is unknown too, and summed over.
    """

    kinds = (InitialState.kind,)

    def __init__(self, task: Task) -> None:
        scene = task.scene
        if scene.past is None:
            raise InputError("The scene says nothing of the person's past; give it a `past`.")
        about = [each.object if isinstance(each, Knock) else None for each in task.features]
        names = [name for name in scene.objects if name in about]
        things = tuple(scene.objects[name] for name in names)
        obstacles = tuple(thing for thing in scene.objects.values() if thing.role == "obstacle")
        near, careless = carelessly(scene.past, things, obstacles)

        sets = np.arange(len(careless))
        members = sets[:, None] >> np.arange(len(near)) & 1
        fallen = np.array([things[k].state == "fallen" for k in near], dtype=bool)
        features = np.array([[names[k] == name for name in about] for k in near], dtype=float)
        # For each set of things, the features whose weights its fall costs.
        self._costs = members @ features.reshape(len(near), len(about))
        # Rows are sets of exposed things, and columns those of them that fall.
        self._careless = np.array([np.bincount(sets & row, careless, len(sets)) for row in sets])
        self._seen = sets & int(fallen @ (1 << np.arange(len(near))))
        otherwise = np.where(fallen, LAY_BEFORE, SET_UP_AFTER)
        self._shares = np.where(members, _EXPOSED, otherwise).prod(axis=1)
        self._shares *= self._careless[sets, self._seen]
        self._upright = sets[(members @ fallen) == 0]
        self._limit = _DEAREST * max(1, len(near))

    @property
    def log_unexplained(self) -> float:
        """That of a person who cares about none of the things."""
        return float(np.log(self._shares.sum()))

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        costs = self._costs @ weights.T * rationality[InitialState.kind]
        discounts = np.exp(-costs.clip(-self._limit, self._limit))
        return np.asarray(
            np.log(self._shares @ (discounts[self._seen] / (self._careless @ discounts)))
        )

    def constraints(self) -> Array:
        """Leaving the upright things standing was likelier than felling any of them."""
        chances = self._careless[self._upright[-1]]
        possible = np.flatnonzero(chances[1:] > 0) + 1 if chances[0] else self._upright[:0]
        return np.column_stack([np.log(chances[0] / chances[possible]), self._costs[possible]])
