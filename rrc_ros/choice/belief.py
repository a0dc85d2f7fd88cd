"""The posterior of equations 3 and 6, as weighted particles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri, softmax

from rrc_ros.arrays import Array, Indices
from rrc_ros.choice.evidence import Evidence, Rationality
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import InputError

RATIONALITY_SPREAD = 1.0
"""The prior's standard deviation of log beta."""

# The effective share of particles below which they are renewed: lower as renewal grows costly.
_ENOUGH = {10: 0.4, 60: 0.1}
_URGENT = 0.04  # Below this share, renewal cannot wait until the estimate has been given.
_MOVE_BUDGET = 160  # Likelihood evaluations for one update, which bound its time.
_MAX_SWEEPS, _MAX_STAGES = 4, 5


class Belief:
    """A belief over the weights and over the rationality of each kind of feedback.

    It is immutable, and depends on the seed and the order of the evidence alone. A particle is a
    point that is standard normal under the prior, so that one smooth move serves priors with a
    sign and with mass at zero.

    Args:
        priors: One for each weight.
        rationality: The median of each kind's log-normal beta [1/cost].
        unexplained: The prior chance that a piece of feedback is about none of the features.

    Attributes:
        weights: Shape (particles, features).
        mass: Sums to 1, shape (particles,).
        confidence: The chance that the features explain the latest evidence.
    """

    def __init__(
        self,
        priors: Sequence[WeightPrior],
        rationality: Mapping[str, float],
        seed: int = 0,
        particles: int = 4096,
        unexplained: float = 0.1,
    ) -> None:
        self.priors, self._medians = tuple(priors), dict(rationality)
        self._seed, self._unexplained = seed, unexplained
        self.evidence: tuple[Evidence, ...] = ()
        self.confidence = 1.0
        # A Latin hypercube: each marginal of the prior is exact.
        strata = ndtri((np.arange(particles) + 0.5) / particles)
        columns = np.tile(strata[:, None], len(self.priors) + len(self._medians))
        self._points: Array = np.random.default_rng(seed).permuted(columns, axis=0)
        self.weights, self.rationality = self._decode(self._points)
        self._log_mass: Array = np.zeros(particles)
        self._log_likelihood: Array = np.zeros(particles)
        self._prepared: Belief | None = None

    @property
    def mass(self) -> Array:
        return np.asarray(softmax(self._log_mass))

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
        """The posterior's geometric mean of beta [1/cost]."""
        return float(np.exp(self.mass @ np.log(self.rationality[kind])))

    def samples(self, count: int) -> tuple[Array, Rationality]:
        """Equally likely weights (count, features) and rationalities; the same at every call."""
        rows = _systematic(self.mass, count, 0.5)
        return self.weights[rows], {kind: beta[rows] for kind, beta in self.rationality.items()}

    def updated(self, evidence: Evidence) -> Belief:
        """The belief after one more piece of evidence.

        Evidence that would leave too few particles is taken in stages, with resampling and
        Metropolis moves after each.
        """
        new = copy(self.prepared())
        new.evidence, new._prepared = (*self.evidence, evidence), None
        latest = self._score(evidence, new.weights, new.rationality)
        if not np.isfinite(latest).all():
            raise InputError(f"The {evidence.kinds[0]} feedback is too extreme to be scored.")
        rng = np.random.default_rng([self._seed, len(new.evidence)])
        taken, sweeps = 0.0, new._sweeps
        for _ in range(_MAX_STAGES):
            if not sweeps or _effective(new._log_mass + (1 - taken) * latest) >= _URGENT:
                break
            step = _largest_step(new._log_mass, latest, 1 - taken, new._enough / 2)
            new._log_mass, taken = new._log_mass + step * latest, taken + step
            latest = new._renew(latest, taken, min(sweeps, _MAX_SWEEPS), rng)
            sweeps -= min(sweeps, _MAX_SWEEPS)
        new._log_mass = new._log_mass + (1 - taken) * latest
        new._log_likelihood = new._log_likelihood + latest
        by_chance = self._unexplained * np.exp(np.minimum(evidence.log_unexplained - latest, 700))
        new.confidence = float(np.clip(1 - new.mass @ by_chance, 0, 1))
        return new

    def prepared(self) -> Belief:
        """The same posterior, with its particles renewed if they are worn.

        The next update begins with this. It is kept, so asking in an idle moment saves time then.
        """
        if self._prepared is None and _effective(self._log_mass) < self._enough:
            new, rng = copy(self), np.random.default_rng([self._seed, len(self.evidence), 1])
            latest = new._renew(0 * self._log_mass, 1.0, min(self._sweeps, _MAX_SWEEPS), rng)
            new._log_likelihood += latest
            self._prepared = new
        return self._prepared or self

    @property
    def _enough(self) -> float:
        return float(np.interp(len(self.evidence), [*_ENOUGH], [*_ENOUGH.values()]))

    @property
    def _sweeps(self) -> int:
        return max(1, _MOVE_BUDGET // len(self.evidence))

    def _decode(self, points: Array) -> tuple[Array, Rationality]:
        count = len(self.priors)
        weights = np.array([p.from_normal(z) for p, z in zip(self.priors, points.T, strict=False)])
        betas = np.exp(RATIONALITY_SPREAD * np.ascontiguousarray(points.T[count:]))
        medians = self._medians.items()
        return weights.T, {kind: m * b for (kind, m), b in zip(medians, betas, strict=True)}

    def _score(self, evidence: Evidence, weights: Array, rationality: Rationality) -> Array:
        """The log-likelihood, allowing that no feature explains it; shape (n,)."""
        explained = evidence.log_likelihood(weights, rationality)
        if not self._unexplained:
            return explained
        floor = evidence.log_unexplained + np.log(self._unexplained)
        excess = explained + np.log1p(-self._unexplained) - floor
        # logaddexp, in the form that NumPy vectorises.
        return np.asarray(floor + np.maximum(excess, 0) + np.log(1 + np.exp(-np.abs(excess))))

    def _renew(self, latest: Array, taken: float, sweeps: int, rng: np.random.Generator) -> Array:
        """Resample and move in place, with the `latest` scores tempered; return the new ones.

        They are what `_log_likelihood` lacks, of the last evidence.
        """
        count = len(latest)
        rows = _systematic(self.mass, count, rng.random())
        points, earlier, latest = self._points[rows], self._log_likelihood[rows], latest[rows]
        used = {kind for evidence in self.evidence for kind in evidence.kinds}
        live = np.array([True] * len(self.priors) + [kind in used for kind in self._medians])
        points[:, ~live] = rng.standard_normal((count, (~live).sum()))
        centre = points[:, live].mean(axis=0)
        spread = np.linalg.cholesky(np.cov(points[:, live].T) + 1e-8 * np.eye(live.sum()))
        whiten = np.linalg.inv(spread).T
        for _ in range(sweeps):
            # Crank-Nicolson about the particles' own Gaussian, with long and short steps mixed.
            here = (points[:, live] - centre) @ whiten
            step = rng.choice([0.25, 0.6, 1.0], (count, 1))
            there = np.sqrt(1 - step**2) * here + step * rng.standard_normal(here.shape)
            proposed = points.copy()
            proposed[:, live] = centre + there @ spread.T
            decoded = self._decode(proposed)
            *rest, last = (self._score(evidence, *decoded) for evidence in self.evidence)
            before = sum(rest, np.zeros(count))
            gain = before - earlier + taken * (last - latest)
            gain += ((points**2 - proposed**2).sum(axis=1) + (there**2 - here**2).sum(axis=1)) / 2
            accept = np.log(rng.random(count)) < gain
            points[accept], earlier[accept] = proposed[accept], before[accept]
            latest[accept] = last[accept]
        self._points, self._log_likelihood, self._log_mass = points, earlier, np.zeros(count)
        self.weights, self.rationality = self._decode(points)
        return latest


def _effective(log_mass: Array) -> float:
    """The effective sample size, as a share of the particles."""
    return float(1 / (softmax(log_mass) ** 2).sum() / len(log_mass))


def _largest_step(log_mass: Array, scores: Array, left: float, least: float) -> float:
    """How much of `scores`, up to `left`, can be taken while the `least` share stays effective."""

    def spare(step: float) -> float:
        return _effective(log_mass + step * scores) - least

    if spare(left) >= 0 or spare(0) <= 0:
        return left
    return float(brentq(spare, 0, left, rtol=0.02))


def _systematic(mass: Array, count: int, offset: float) -> Indices:
    marks = (np.arange(count) + offset) / count
    return np.minimum(np.searchsorted(np.cumsum(mass), marks), len(mass) - 1)
