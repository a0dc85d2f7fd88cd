"""What is believed about a weight before any feedback."""

from functools import lru_cache
from typing import Literal, NamedTuple, Protocol

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.special import ndtr, ndtri

from rrc_ros.arrays import Array
from rrc_ros.settings import Settings

# A table over the normal score takes a fifth of the time of its distribution function.
_REACH = 4.0
_SHARES = ndtr(np.linspace(-_REACH, _REACH, 4097)[1::2])


class Prior(Protocol):
    """A distribution of one number."""

    def from_normal(self, z: Array) -> Array:
        """The rising map that takes a standard normal `z` to it."""


class WeightPrior(Settings):
    """Zero with some chance, since most people care about few features; else half-normal."""

    sign: Literal["positive", "negative", "any"] = "positive"
    scale: PositiveFloat = Field(default=8.0, description="Root mean square of a non-zero weight.")
    zero: float = Field(default=0.5, ge=0, lt=1, description="The chance that the weight is zero.")

    @property
    def mean(self) -> float:
        """The weight that the arm plans with before any feedback."""
        direction = {"positive": 1, "negative": -1, "any": 0}[self.sign]
        return float(direction * (1 - self.zero) * self.scale * np.sqrt(2 / np.pi))

    @property
    def sd(self) -> float:
        """The standard deviation."""
        return float(np.sqrt((1 - self.zero) * self.scale**2 - self.mean**2))

    def from_normal(self, z: Array) -> Array:
        """The rising map that takes a standard normal `z` to this prior."""
        if self.sign == "any":
            return np.sign(z) * self._size(2 * ndtr(-np.abs(z)))
        return self._size(ndtr(-z)) if self.sign == "positive" else -self._size(ndtr(z))

    def _size(self, chance: Array) -> Array:
        """The magnitude that is exceeded with this chance."""
        size: Array = np.abs(ndtri(np.clip(chance / (1 - self.zero), 1e-300, 1) / 2))
        return self.scale * size


class LogNormal(NamedTuple):
    """A positive number whose logarithm has the standard deviation `spread`."""

    median: float
    spread: float

    def from_normal(self, z: Array) -> Array:
        return self.median * np.exp(self.spread * z)


class Quantiles:
    """The distribution of equally likely `samples`, shape (n,)."""

    def __init__(self, samples: Array) -> None:
        self._table = np.sort(samples)[(_SHARES * len(samples)).astype(int)]

    def from_normal(self, z: Array) -> Array:
        cells = (z + _REACH) * (len(_SHARES) / (2 * _REACH))
        return np.asarray(self._table.take(cells.astype(int), mode="clip"))


@lru_cache(8)
def strata(count: int) -> Array:
    """The middles of `count` equally likely slices of a standard normal."""
    return np.asarray(ndtri((np.arange(count) + 0.5) / count))
