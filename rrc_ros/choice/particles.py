"""A distribution over the weights, as weighted guesses."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from scipy.stats import qmc

from rrc_ros.arrays import Array, Indices
from rrc_ros.choice.evidence import Rationality
from rrc_ros.choice.prior import strata

_DRAWS = 4096  # Equally likely ones sort far faster than weighted ones.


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
        ordered = np.sort(self.weights[systematic(self.mass, _DRAWS, 0.5)].T.copy())
        return ordered[:, [round((_DRAWS - 1) * (1 + side * level) / 2) for side in (-1, 1)]].T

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
    return np.tile(strata(count), 2).take(_sobol_ranks(count, dimensions) + shifts[:, None]).T


@lru_cache(8)
def _sobol_ranks(count: int, dimensions: int) -> Indices:
    points = qmc.Sobol(dimensions, seed=0).random_base2((count - 1).bit_length())[:count]
    return np.asarray(points.T.argsort().argsort())


def systematic(mass: Array, count: int, offset: float) -> Indices:
    """`count` rows, each as often as its `mass` says, from marks that begin at `offset` in 0..1."""
    passed = np.ceil(np.cumsum(mass)[:-1] * count - offset).astype(int)
    return np.cumsum(np.bincount(passed, minlength=count)[:count])
