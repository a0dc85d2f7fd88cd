"""A posterior with many narrow, separate peaks, found by cooling slowly from the prior."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.evidence import Evidence
from rrc_ros.choice.particles import systematic

_CHANGED = 2.5  # How many coordinates a move changes, on average.
_STEPS = np.array([0.05, 0.3, 0.6, 1.0])
_ENOUGH = 0.5  # The effective share of particles below which they are resampled.


class AnnealedBelief(Belief):
    """One that takes all its evidence at once.

    `Belief` moves every coordinate together, by their covariance, which suits one broad peak. These
    moves change only a few, so that a particle can climb its own peak before it must compete.
    """

    def given(self, evidence: Sequence[Evidence], stages: int) -> AnnealedBelief:
        """This prior after all the `evidence`, which is scored once for each of the `stages`."""
        new, rng, points = copy(self), np.random.default_rng(self._seed), self._points
        size, count = points.shape

        def scored(points: Array) -> Array:
            decoded = self._decode(points)
            return np.asarray(sum(self._score(each, *decoded) for each in evidence))

        scores, cooled = scored(points), 0.0
        for cold in np.linspace(0, 1, stages + 1)[1:] ** 2:
            new._weigh((cold - cooled) * scores)
            if 1 / (new.mass @ new.mass) < _ENOUGH * count:
                rows = systematic(new.mass, count, rng.random())
                points, scores, new.mass = points[:, rows], scores[rows], self.mass
            step = rng.choice(_STEPS, points.shape) * (rng.random(points.shape) < _CHANGED / size)
            moved = np.sqrt(1 - step**2) * points + step * rng.standard_normal(points.shape)
            there, cooled = scored(moved), cold
            accept = np.log(rng.random(count)) < cold * (there - scores)
            points, scores = np.where(accept, moved, points), np.where(accept, there, scores)
        new.evidence, new._points, new._log_likelihood = tuple(evidence), points, scores
        new.weights, new.rationality = self._decode(points)
        return new
