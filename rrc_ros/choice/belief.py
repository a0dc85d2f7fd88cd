"""The posterior of equations 3 and 6, as weighted particles."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextvars import ContextVar
from copy import copy

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Evidence, Rationality
from rrc_ros.choice.particles import Particles, spread_evenly, systematic
from rrc_ros.choice.prior import LogNormal, Prior
from rrc_ros.errors import InputError

RATIONALITY_SPREAD = 1.0
"""The prior's standard deviation of log beta."""

UNEXPLAINED = 0.1
"""The prior chance that a piece of feedback is about none of the features."""

DOUBT = "doubt"
"""A trait that evidence may read. It makes that chance a habit: what is missing stays missing."""

GIVE_WAY: ContextVar[Callable[[], None]] = ContextVar("GIVE_WAY", default=lambda: None)
"""Is called before each slow step. A background thread sets it, to wait for urgent work."""

_DOUBT_ODDS, _DOUBT_SPREAD = 0.06, 2.0  # The median, and the deviation of the log.

# The effective share of particles below which they are renewed: lower as renewal grows costly.
_ENOUGH = {10: 0.4, 60: 0.1}
_URGENT = 0.015  # Below this share, renewal cannot wait until the estimate has been given.
_HOPELESS = 0.003  # Below this one, not even a rough mean is left.
_MAX_SWEEPS, _MAX_STAGES = 4, 5
_PER_SWEEP = 40  # Of the budget, for each further sweep of a stage.


class Belief(Particles):
    """A belief over the weights and over the rationality of each kind of feedback.

    It is immutable, and depends on the seed and the order of the evidence alone. A particle is a
    point that is standard normal under the prior, so that one smooth move serves priors with a
    sign and with mass at zero.

    Args:
        priors: One for each weight.
        rationality: The median of each kind's log-normal beta [1/cost], or another prior.
        unexplained: The prior chance that a piece of feedback is about none of the features.
        correlation: Of the priors' normal scores, the weights' first. By default there is none.
        budget: Of likelihood evaluations for one update, which bounds its time.

    Attributes:
        confidence: The chance that the features explain the latest evidence.
        log_evidence: The log chance of all the evidence, before any was given.
    """

    def __init__(
        self,
        priors: Sequence[Prior],
        rationality: Mapping[str, float | Prior],
        seed: int = 0,
        particles: int = 4096,
        unexplained: float = UNEXPLAINED,
        correlation: Array | None = None,
        budget: int = 160,
    ) -> None:
        self.priors, self._seed, self._unexplained = tuple(priors), seed, unexplained
        self._budget = budget
        self._betas = {
            kind: LogNormal(beta, RATIONALITY_SPREAD) if isinstance(beta, float | int) else beta
            for kind, beta in rationality.items()
        }
        self._mixing = None if correlation is None else np.linalg.cholesky(correlation)
        self.evidence: tuple[Evidence, ...] = ()
        self.confidence, self.log_evidence = 1.0, 0.0
        self._points = spread_evenly(particles, len(self.priors) + len(self._betas), seed).T
        self.weights, self.rationality = self._decode(self._points)
        self.mass = np.full(particles, 1 / particles)
        self._log_likelihood: Array = np.zeros(particles)
        self._prepared: Belief | None = None

    @property
    def scores(self) -> Array:
        """The normal score of each weight and rationality in its prior; shape (all, particles)."""
        return self._mixed(self._points)

    def exhausted(self, roughly: bool = False) -> bool:
        """Whether too few particles count for its summaries to be trusted, even `roughly`."""
        return _effective(self.mass) < (_HOPELESS if roughly else _URGENT)

    @property
    def wear(self) -> float:
        """Over 1 if `prepared` would renew the particles; at 2, half as many count."""
        return self._enough / _effective(self.mass)

    def updated(self, evidence: Evidence) -> Belief:
        """The belief after one more piece of evidence.

        Evidence that would leave too few particles is taken in stages, with resampling and
        Metropolis moves after each.
        """
        return self.prepared()._after(evidence, _MAX_STAGES)

    def reweighted(self, evidence: Evidence, explained: Array | None = None) -> Belief:
        """The same with no renewal: quick, but it may be `exhausted`.

        Args:
            explained: Its `log_likelihood` of the particles, if that is at hand.
        """
        return self._after(evidence, 0, explained)

    def prepared(self) -> Belief:
        """The same posterior, with its particles renewed if they are worn.

        The next update begins with this. It is kept, so asking in an idle moment saves time then.
        """
        if self._prepared is None and self.wear > 1:
            new, rng = copy(self), np.random.default_rng([self._seed, len(self.evidence), 1])
            latest = new._renew(0 * self.mass, 1.0, min(self._sweeps, _MAX_SWEEPS), rng)
            new._log_likelihood += latest
            self._prepared = new
        return self._prepared or self

    def _after(self, evidence: Evidence, stages: int, explained: Array | None = None) -> Belief:
        new = copy(self)
        new.evidence, new._prepared = (*self.evidence, evidence), None
        latest = self._score(evidence, new.weights, new.rationality, explained)
        if not np.isfinite(latest).all():
            raise InputError(f"The {evidence.kinds[0]} feedback is too extreme to be scored.")
        rng = np.random.default_rng([self._seed, len(new.evidence)])
        # Someone waits for these. `prepared` mixes the particles further, when nobody does.
        taken, sweeps, each = 0.0, new._sweeps, min(1 + self._budget // _PER_SWEEP, _MAX_SWEEPS)
        for _ in range(stages):
            if not sweeps or _effective(_weighted(new.mass, (1 - taken) * latest)) >= _URGENT:
                break
            step = _largest_step(new.mass, latest, 1 - taken, new._enough / 2)
            new._weigh(step * latest)
            taken += step
            latest = new._renew(latest, taken, min(sweeps, each), rng)
            sweeps -= min(sweeps, each)
        new._weigh((1 - taken) * latest)
        new._log_likelihood = new._log_likelihood + latest
        chance = self._doubt(evidence, new.rationality)
        by_chance = chance * np.exp(np.minimum(evidence.log_unexplained - latest, 700))
        new.confidence = float(np.clip(1 - new.mass @ by_chance, 0, 1))
        return new

    def _weigh(self, scores: Array) -> None:
        log_mass = np.log(np.maximum(self.mass, 1e-300)) + scores
        mass = np.exp(log_mass - log_mass.max())
        self.log_evidence += float(log_mass.max() + np.log(mass.sum()))
        self.mass = mass / mass.sum()

    @property
    def _enough(self) -> float:
        return float(np.interp(len(self.evidence), [*_ENOUGH], [*_ENOUGH.values()]))

    @property
    def _sweeps(self) -> int:
        return max(1, self._budget // len(self.evidence))

    def _mixed(self, points: Array) -> Array:
        return points if self._mixing is None else self._mixing @ points

    def _decode(self, points: Array, kinds: Collection[str] = ()) -> tuple[Array, Rationality]:
        """The weights, and the rationality of those `kinds`; by default, of all."""
        scores, count = self._mixed(points), len(self.priors)
        weights = [prior.from_normal(z) for prior, z in zip(self.priors, scores, strict=False)]
        traits = zip(self._betas.items(), scores[count:], strict=True)
        wanted = {k: prior.from_normal(z) for (k, prior), z in traits if not kinds or k in kinds}
        return np.reshape(weights, (count, points.shape[1])).T, wanted

    def _score(
        self,
        evidence: Evidence,
        weights: Array,
        rationality: Rationality,
        explained: Array | None = None,
    ) -> Array:
        GIVE_WAY.get()()
        if explained is None:
            explained = evidence.log_likelihood(weights, rationality)
        return doubted(explained, evidence.log_unexplained, self._doubt(evidence, rationality))

    def _doubt(self, evidence: Evidence, rationality: Rationality) -> Array | float:
        if not self._unexplained or DOUBT not in evidence.kinds:
            return self._unexplained
        odds = _DOUBT_ODDS * rationality[DOUBT] ** _DOUBT_SPREAD
        return odds / (1 + odds)

    def _renew(self, latest: Array, taken: float, sweeps: int, rng: np.random.Generator) -> Array:
        """Resample and move in place, with the `latest` scores tempered; return the new ones.

        They are what `_log_likelihood` lacks, of the last evidence.
        """
        count = len(latest)
        rows = systematic(self.mass, count, rng.random())
        earlier, latest = self._log_likelihood[rows], latest[rows]
        used = {kind for evidence in self.evidence for kind in evidence.kinds}
        live = np.array([True] * len(self.priors) + [kind in used for kind in self._betas])
        if self._mixing is not None:
            live |= np.count_nonzero(self._mixing @ self._mixing.T, axis=0) > 1
        # What no evidence reads is drawn anew. The rest moves, in units of its own Gaussian.
        points = spread_evenly(count, len(live), int(rng.integers(2**32))).T
        moving = self._points[live].take(rows, axis=1)
        centre = moving.mean(axis=1, keepdims=True)
        spread = np.linalg.cholesky(np.cov(moving) + 1e-8 * np.eye(len(moving)))
        here = np.linalg.inv(spread) @ (moving - centre)
        surplus = (_squares(here) - _squares(moving)) / 2  # The log prior over that Gaussian.
        for _ in range(sweeps):
            # Crank-Nicolson, with long and short steps mixed.
            step = rng.choice([0.25, 0.6, 1.0], count)
            there = np.sqrt(1 - step**2) * here + step * rng.standard_normal(here.shape, np.float32)
            points[live] = moving = centre + spread @ there
            decoded = self._decode(points, used)
            *rest, last = (self._score(evidence, *decoded) for evidence in self.evidence)
            before, new_surplus = (
                sum(rest, np.zeros(count)),
                (_squares(there) - _squares(moving)) / 2,
            )
            gain = before - earlier + taken * (last - latest) + new_surplus - surplus
            accept = np.log(rng.random(count)) < gain
            pairs = (there, here), (before, earlier), (last, latest), (new_surplus, surplus)
            here, earlier, latest, surplus = (np.where(accept, *pair) for pair in pairs)
        points[live] = centre + spread @ here
        self._points, self._log_likelihood, self.mass = points, earlier, np.full(count, 1 / count)
        self.weights, self.rationality = self._decode(points)
        return latest


def doubted(explained: Array, unexplained: float, chance: Array | float) -> Array:
    """The log-likelihood of feedback that has this `chance` of being about something else."""
    if not np.any(chance):
        return explained
    floor = unexplained + np.log(chance)
    excess = explained + np.log1p(-chance) - floor
    # logaddexp, in the form that NumPy vectorises.
    return np.asarray(floor + np.maximum(excess, 0) + np.log(1 + np.exp(-np.abs(excess))))


def _squares(columns: Array) -> Array:
    return np.asarray(np.einsum("dn,dn->n", columns, columns))


def _weighted(mass: Array, scores: Array) -> Array:
    return np.asarray(softmax(np.log(np.maximum(mass, 1e-300)) + scores))


def _effective(mass: Array) -> float:
    """The effective sample size, as a share of the particles."""
    return float(1 / (mass @ mass) / len(mass))


def _largest_step(mass: Array, scores: Array, left: float, least: float) -> float:
    """How much of `scores`, up to `left`, can be taken while the `least` share stays effective."""

    def spare(step: float) -> float:
        return _effective(_weighted(mass, step * scores)) - least

    if spare(left) >= 0 or spare(0) <= 0:
        return left
    return float(brentq(spare, 0, left, rtol=0.02))
