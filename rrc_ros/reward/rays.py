"""The density of a vector of which only the direction is seen."""

from __future__ import annotations

from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np

from rrc_ros.arrays import Array


class Ray(NamedTuple):
    """A Student t along the ray r x, r > 0, through the vector x that was seen; shapes (n,).

    Attributes:
        log_density: Of the integral of r^d t(r x) over log r, in d dimensions.
        log_stretch, variance: The mode and the variance of log r under it.
    """

    log_density: Array
    log_stretch: Array
    variance: Array


def along_ray(
    seen_seen: Array, seen_mean: Array, mean_mean: Array, log_volume: Array, d: int, freedom: float
) -> Ray:
    """By Laplace's method in log r, whose mode is the root of a quadratic.

    Args:
        seen_seen, seen_mean, mean_mean: x'Px, x'Pm and m'Pm, for the mean m and the precision P.
        log_volume: log det P.
    """
    power, lean = (freedom + d) / 2, (freedom - d) / (2 * freedom) * seen_mean
    r = (lean + np.sqrt(lean**2 + d / freedom * seen_seen * (freedom + mean_mean))) / seen_seen
    rise = r * (r * seen_seen - seen_mean)
    miss = freedom + np.maximum(rise - r * seen_mean + mean_mean, 0)
    variance = 1 / (2 * power * (rise + r * r * seen_seen) / miss - d * d / power)
    peak = lgamma(power) - lgamma(freedom / 2) - d / 2 * log(freedom * pi) + log(2 * pi) / 2
    log_r = np.log(r)
    density = (
        peak + d * log_r - power * np.log(miss / freedom) + (log_volume + np.log(variance)) / 2
    )
    return Ray(density, log_r, variance)


def aimless(seen: Array, covariance: Array) -> Array:
    """`Ray.log_density` of Gaussians about zero, (..., d, d), which has a closed form."""
    d, distance = len(seen), np.linalg.inv(covariance) @ seen @ seen
    volume = np.linalg.slogdet(covariance)[1]
    return np.asarray(lgamma(d / 2) - log(2) - d / 2 * np.log(pi * distance) - volume / 2)


def unit(vectors: Array) -> Array:
    """Along the last axis; zero stays zero."""
    return np.asarray(vectors / (np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + 1e-12))


def axes_along(first: Array) -> Array:
    """Orthonormal rows, of which the first lies along `first`."""
    return np.asarray(np.linalg.svd(first[None])[2])


def logistic(x: Array) -> Array:
    """By tanh, which NumPy vectorises and which cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))


def tilted(chance: float, log_odds: Array) -> Array:
    """The `chance`, with so much added to its log odds."""
    return logistic(log(chance / (1 - chance) + 1e-30) + log_odds)


def step(x: Array, floor: float) -> Array:
    """A soft bound: from `floor` far below 0, to 1 far above."""
    return floor + (1 - floor) * logistic(x)


def dot(a: Array, b: Array) -> Array:
    """Of each column of `a` with that of `b`."""
    return np.asarray(np.einsum("jn,jn->n", a, b))
