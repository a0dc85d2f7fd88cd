"""Words with a push name what is most wrong with the plan, and so speak of the other features too.

A feature's saving is what the person's own best path would spare them of it. They name it if that
is not far below the largest saving.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from rrc_ros.arrays import Array, single
from rrc_ros.choice.particles import spread_evenly
from rrc_ros.reward.best_paths import SHARES, best_paths
from rrc_ros.reward.deformation import widths
from rrc_ros.reward.felt import Push

_SHARE = 0.5  # A saving of this share of the largest is named half of the time.
_SHARPNESS = 3  # The odds of that go as this power of the saving.
_ANYWAY = 0.03  # The chance that they name one that would save nothing, just in case.
_WHIM = 0.1  # The chance that their choice of features follows none of this.
_LEAST = 0.01  # Smaller savings are all alike.
_PEOPLE = 256  # From the prior, on whose best paths the features are measured.


class Naming:
    """The odds that someone names just the features `said`, by index, over anyone's doing so."""

    def __init__(self, push: Push, said: Collection[int]) -> None:
        task = push.task
        self._paths = best_paths(task, push.walls)
        self._said = np.isin(range(len(task.names)), list(said))[:, None]
        z = spread_evenly(_PEOPLE, len(task.priors), 0)
        people = np.column_stack([p.from_normal(z[:, k]) for k, p in enumerate(task.priors)])
        bends = self._paths(people).columns
        ways = self._paths.positions(bends.T).reshape(-1, task.arm.dof)
        costs = widths(SHARES) @ task.values(task.arm.poses(ways)).reshape(_PEOPLE, len(SHARES), -1)
        gains = task.costs(push.deformation.plan)[1:] - costs
        # Best paths differ in few ways, so among them the features are about linear in the bends.
        terms = np.vstack([np.ones(_PEOPLE), bends]).T
        self._gains = single(np.linalg.lstsq(terms, gains, rcond=1e-2)[0].T)
        self._usual = float(self._chance(people).mean())

    def odds(self, weights: Array) -> Array:
        """For `weights` (n, features); shape (n,)."""
        return _WHIM + (1 - _WHIM) * self._chance(weights) / self._usual

    def _chance(self, weights: Array) -> Array:
        bends, gains = self._paths(weights), np.empty(weights.T.shape)
        gains[:, bends.order] = self._gains[:, :1] + self._gains[:, 1:] @ bends.columns
        savings = np.maximum(weights.T * gains, _LEAST)
        odds = (savings / (_SHARE * savings.max(axis=0))) ** _SHARPNESS
        silent = (1 - _ANYWAY) / (1 + odds)
        return np.asarray(np.where(self._said, 1 - silent, silent).prod(axis=0))
