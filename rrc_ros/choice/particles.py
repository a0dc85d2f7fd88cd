"""A distribution over the weights, as weighted guesses."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from scipy.stats import qmc

from rrc_ros.arrays import Array, Indices
from rrc_ros.choice.evidence import Rationality
from rrc_ros.choice.prior import strata


class Particles:
    """Guesses at the weights, and at the rationality of each kind of feedback.

    Attributes:
        weights: Shape (particles, features).
        rationality: Each kind's beta [1/cost] and each trait, shapes (particles,).
        mass: Sums to 1, shape (particles,).
    """

    weights: Array
    rationality: Rationality
    mass: Array

    @property
    def mean(self) -> Array:
        """Shape (features,). Cost is linear, so its plan has the least expected regret."""
        return self.mass @ self.weights

    @property
    def sd(self) -> Array:
        """Shape (features,)."""
        return np.asarray(np.sqrt(self.mass @ (self.weights - self.mean) ** 2))

    def interval(self, level: float = 0.9) -> Array:
        """Central credible intervals as (low, high), shape (2, features)."""
        order = np.argsort(self.weights, axis=0)
        below = np.cumsum(self.mass[order], axis=0)
        rows = [(below < share).sum(axis=0) for share in ((1 - level) / 2, (1 + level) / 2)]
        return np.take_along_axis(self.weights, np.take_along_axis(order, np.array(rows), 0), 0)

    def typical_rationality(self, kind: str) -> float:
        """The geometric mean of beta [1/cost]."""
        return float(np.exp(self.mass @ np.log(self.rationality[kind])))

    def samples(self, count: int) -> tuple[Array, Rationality]:
        """Equally likely weights (count, features) and rationalities; the same at every call."""
        rows = systematic(self.mass, count, 0.5)
        return self.weights[rows], {kind: beta[rows] for kind, beta in self.rationality.items()}


def spread_evenly(count: int, dimensions: int, seed: int) -> Array:
    """Standard normal points, shape (count, dimensions), with exact marginals.

    They are Sobol's, so evidence about some dimensions leaves far less noise in the others.
    """
    shifts = np.random.default_rng(seed).integers(count, size=dimensions)
    return strata(count)[(_sobol_ranks(count, dimensions) + shifts) % count]


@lru_cache(8)
def _sobol_ranks(count: int, dimensions: int) -> Indices:
    points = qmc.Sobol(dimensions, seed=0).random_base2((count - 1).bit_length())[:count]
    return np.asarray(points.argsort(axis=0).argsort(axis=0))


def systematic(mass: Array, count: int, offset: float) -> Indices:
    """`count` rows, each as often as its `mass` says, from marks that begin at `offset` in 0..1."""
    marks = (np.arange(count) + offset) / count
    return np.minimum(np.searchsorted(np.cumsum(mass), marks), len(mass) - 1)
