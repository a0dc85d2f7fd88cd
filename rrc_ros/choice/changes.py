"""A belief about a person who may change their mind, and who may say the same thing twice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from scipy.special import softmax

from rrc_ros.arrays import Array
from rrc_ros.choice.belief import DOUBT, UNEXPLAINED, Belief, doubted
from rrc_ros.choice.evidence import Evidence, Rationality
from rrc_ros.choice.particles import Particles, systematic
from rrc_ros.choice.prior import Prior, Quantiles, WeightPrior, strata

CHANGE = 0.05
"""The chance that a person thinks again before each piece of feedback."""

CHANGED = 0.6
"""How many of the weights they then draw anew, on average. It is small, so that a change in one
weight casts little doubt on the others."""

MEMORY = 12
"""After each so many pieces of evidence, they are scored no more, and live on in the prior."""

DRIFT = 0.04
"""Each weight and habit then wavers by this share, so that no belief is ever set in stone."""

RECALL = 48
"""How many pieces back a repeat is known for one."""

_KEPT, _NEGLIGIBLE = 3, 0.005  # How many hypotheses are followed, and the least chance of one.
_WORTH_STAGES = 0.05  # A less likely hypothesis is only reweighted.
_BUDGET = 36  # Likelihood evaluations for one update of one hypothesis.
_LATER_BUDGET = 6  # The same once the memory has been full, when each piece tells less.
_BADLY_WORN = 2.5  # From then on, hypotheses with less wear take turns to be renewed.
_CONTRADICTS = 0.35  # The chance of a change just now, from which the person is told.
_NOTABLE = 0.8  # Nor are they told of a smaller change, in prior standard deviations.
_SUMMARY, _PROBES = 1024, 24
_ALIKE = 0.03  # Two likelihoods that differ by less, over their range, say the same.


@dataclass(frozen=True, eq=False)
class _Hypothesis:
    """That the last change came after `since` pieces of feedback; `belief` holds the rest."""

    since: int
    chance: float
    belief: Belief


class ChangingBelief(Particles):
    """A few `Belief`s, one for each likely time of the last change of mind.

    It is immutable, and depends on the seed and the order of the evidence alone. The arguments are
    those of `Belief`.

    Attributes:
        confidence: The chance that the features explain the latest evidence.
        contradicted: Whether a change of mind just before it has become worth asking about.
        changed: Whether it has made a change of mind, then or lately, the likeliest account.
        repeated: Whether it had been given before, and so only showed that it was meant.
        log_evidence: The log chance of all the evidence, before any was given.
        summary: After each `MEMORY` pieces, all that it is as plain arrays; otherwise empty.
    """

    def __init__(
        self,
        priors: Sequence[WeightPrior],
        rationality: Mapping[str, float],
        seed: int = 0,
        particles: int = 4096,
    ) -> None:
        self.priors, self._seed, self._particles = tuple(priors), seed, particles
        self._rationality, self.summary = rationality, cast(Mapping[str, Any], {})
        self._read: tuple[str, ...] = ()  # The kinds of it that evidence has spoken of.
        first = Belief(priors, rationality, seed, particles, budget=_BUDGET)
        self.confidence, self.log_evidence = 1.0, 0.0
        self.contradicted = self.changed = self.repeated = False
        self._count, self._probes = 0, first.samples(_PROBES)
        self._gists: tuple[tuple[str, Array], ...] = ()
        self._hold([_Hypothesis(0, 1.0, first)])

    def updated(
        self, evidence: Evidence, by_click: bool = False, roughly: bool = False
    ) -> ChangingBelief:
        """The belief after one more piece of evidence.

        Args:
            by_click: Whether the same twice in a row may be a slip of the finger.
            roughly: Whether time counts for more than exact intervals.
        """
        before = self._before_next()
        particles = [(each.belief.weights, each.belief.rationality) for each in before]
        gist, *scores = _scored_together(evidence, [self._probes, *particles])
        alike = [
            kind == evidence.kinds[0] and np.abs(gist - other).max() <= _ALIKE * np.ptp(gist)
            for kind, other in self._gists
        ]
        if by_click and any(alike[-1:]):
            new = copy(self)
            new.repeated, new.contradicted, new.changed = True, False, False
            return new
        repeats = [sum(alike[::-1][: self._count - each.since]) for each in before]
        pieces = [_Repeat(evidence, count) if count else evidence for count in repeats]
        beliefs = [
            each.belief.reweighted(piece, piece.of(score) if isinstance(piece, _Repeat) else score)
            for each, piece, score in zip(before, pieces, scores, strict=True)
        ]
        log_chances = np.log([each.chance for each in before]) - [
            each.belief.log_evidence for each in before
        ]
        for index, chance in enumerate(softmax(log_chances + [b.log_evidence for b in beliefs])):
            if chance > _WORTH_STAGES and beliefs[index].exhausted(roughly):
                beliefs[index] = before[index].belief.updated(pieces[index])
        log_chances += [belief.log_evidence for belief in beliefs]
        chances = softmax(log_chances)
        after = list(map(_Hypothesis, [each.since for each in before], chances, beliefs))

        new, best = copy(self), int(np.argmax(chances))
        new._count = self._count + 1
        new._read = tuple(k for k in self._rationality if k in (*self._read, *evidence.kinds))
        new._gists = (*self._gists, (evidence.kinds[0], gist.copy()))[-RECALL:]
        new.log_evidence += float(np.logaddexp.reduce(log_chances))
        new.confidence = float(chances @ [belief.confidence for belief in beliefs])
        new.repeated = repeats[best] > 0
        gaps = np.array([belief.mean for belief in beliefs]) - before[0].belief.mean
        notable = _NOTABLE * np.array([prior.sd for prior in self.priors])
        differs = [(np.abs(gap) > notable).any() for gap in gaps]
        new.contradicted = bool(self._count and chances[-1] > _CONTRADICTS and differs[-1])
        new.changed = bool(after[best].since > before[0].since and differs[best])
        after.sort(key=lambda each: -each.chance)
        kept = [each for each in after[:_KEPT] if each.chance > _NEGLIGIBLE]
        new.summary = {}
        if new._count % MEMORY or roughly:
            new._hold(kept)
            return new
        return new.restored(new._summarised(kept))

    def restored(self, summary: Mapping[str, Any]) -> ChangingBelief:
        """The belief that gave this `summary`, if it had these priors and this seed."""
        new, count = copy(self), len(self.priors)
        new.summary, new._count = summary, int(summary["count"])
        new.confidence, new.log_evidence = map(float, summary["totals"])
        new._gists = tuple(zip(summary["kinds"].tolist(), summary["gists"], strict=True))
        new._read = tuple(summary["read"].tolist())
        beliefs = [
            new._from(list(map(Quantiles, rows[:count])), rows[count:], correlation)
            for rows, correlation in zip(summary["samples"], summary["correlations"], strict=True)
        ]
        new._hold(list(map(_Hypothesis, summary["since"].tolist(), summary["chances"], beliefs)))
        return new

    @property
    def steady_for(self) -> int:
        """How many of the latest pieces came after the likeliest last change of mind."""
        return self._count - self._hypotheses[0].since

    def prepared(self) -> ChangingBelief:
        """Itself, after doing what the next update would begin with. That changes no result."""
        self._before_next()
        return self

    def _hold(self, hypotheses: list[_Hypothesis]) -> None:
        """Become these, the likeliest first."""
        total = sum(each.chance for each in hypotheses)
        self._hypotheses = [replace(each, chance=each.chance / total) for each in hypotheses]
        self._next: list[_Hypothesis] = []
        beliefs = [each.belief for each in hypotheses]
        self.weights = np.vstack([belief.weights for belief in beliefs])
        self.mass = np.concatenate([each.chance * each.belief.mass for each in self._hypotheses])
        self.rationality = {
            kind: np.concatenate([belief.rationality[kind] for belief in beliefs])
            for kind in beliefs[0].rationality
        }

    def _before_next(self) -> list[_Hypothesis]:
        """The hypotheses with their particles renewed; and last, that of a change just now."""
        if not self._next:
            stay = 1 - CHANGE * bool(self._count)
            self._next = [
                _Hypothesis(each.since, stay * each.chance, belief)
                for each, belief in zip(self._hypotheses, self._renewed(), strict=True)
            ] + ([_Hypothesis(self._count, CHANGE, self._changed())] if self._count else [])
        return self._next

    def _renewed(self) -> Iterator[Belief]:
        """They wear alike, and to renew them all at once would make one update in twenty slow."""
        most = 1.0
        for each in self._hypotheses:
            due = each.chance > _WORTH_STAGES and each.belief.wear > most
            yield each.belief.prepared() if due else each.belief
            most = _BADLY_WORN if due and self._count >= MEMORY else most

    def _summarised(self, hypotheses: list[_Hypothesis]) -> dict[str, Any]:
        """With each belief's marginals, and the correlations of its normal scores."""
        count, rng = self._particles // 2, np.random.default_rng([self._seed, self._count])
        known = np.array([True] * len(self.priors) + [k in self._read for k in self._rationality])
        samples, correlations = [], []
        for belief in (each.belief for each in hypotheses):
            rows = systematic(belief.mass, count, 0.5)
            values = np.vstack([belief.weights.T, *(belief.rationality[k] for k in self._read)])
            samples.append(values.take(rows, axis=1) * rng.lognormal(0, DRIFT, count))
            spread = np.eye(len(known))
            spread[np.ix_(known, known)] = np.cov(belief.scores[known].take(rows, axis=1))
            spread += 1e-3 * np.eye(len(known))
            correlations.append(spread / np.sqrt(np.outer(spread.diagonal(), spread.diagonal())))
        parts = {
            "count": self._count,
            "totals": (self.confidence, self.log_evidence),
            "kinds": [kind for kind, _ in self._gists],
            "gists": [gist for _, gist in self._gists],
            "read": self._read,
            "since": [each.since for each in hypotheses],
            "chances": [each.chance for each in hypotheses],
            "samples": samples,
            "correlations": correlations,
        }
        return {name: np.array(part) for name, part in parts.items()}

    def _changed(self) -> Belief:
        """Each weight is as it was, or else drawn anew. The person's habits stay."""
        share = min(CHANGED / max(len(self.priors), 1), 1.0)
        anew = round(share * _SUMMARY)
        weights, traits = self.samples(_SUMMARY)
        kept = np.linspace(0, _SUMMARY - 1, _SUMMARY - anew).round().astype(int)
        priors = [
            Quantiles(np.append(np.sort(taught)[kept], prior.from_normal(strata(anew))))
            for prior, taught in zip(self.priors, weights.T, strict=True)
        ]
        return self._from(priors, [traits[kind] for kind in self._read])

    def _from(
        self, priors: list[Quantiles], traits: Iterable[Array], correlation: Array | None = None
    ) -> Belief:
        """With samples of the `traits` that have been read; the others keep their priors."""
        habits: dict[str, float | Prior] = dict(self._rationality)
        habits |= zip(self._read, map(Quantiles, traits), strict=True)
        seed, count = self._seed + self._count, self._particles // 2
        budget = _BUDGET if self._count < MEMORY else _LATER_BUDGET
        return Belief(priors, habits, seed, count, correlation=correlation, budget=budget)


def _scored_together(evidence: Evidence, sets: Sequence[tuple[Array, Rationality]]) -> list[Array]:
    """The log-likelihood of each set of particles. A call costs as much as thousands of them."""
    weights = np.hstack([each.T for each, _ in sets]).T
    rationality = {kind: np.concatenate([r[kind] for _, r in sets]) for kind in evidence.kinds}
    ends = np.cumsum([len(each) for each, _ in sets])
    return np.split(evidence.log_likelihood(weights, rationality), ends[:-1])


@dataclass(frozen=True, eq=False)
class _Repeat:
    """Evidence that was given `earlier` times already.

    It says no more about the weights, only that it was no slip: with n copies, the chance that all
    were about something else is that of one to the power n.
    """

    inner: Evidence
    earlier: int
    log_unexplained: float = -1e3

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(kind for kind in self.inner.kinds if kind != DOUBT)

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        return self.of(self.inner.log_likelihood(weights, rationality))

    def of(self, explained: Array) -> Array:
        """Its log-likelihood, from that of the first copy."""
        floor = self.inner.log_unexplained
        before, after = (
            doubted(explained, floor, UNEXPLAINED**n) for n in (self.earlier, self.earlier + 1)
        )
        return after - before

    def constraints(self) -> Array:
        return self.inner.constraints()
