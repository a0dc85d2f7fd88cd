"""Weighs candidate features as what is missing behind some pushes.

A second belief holds the listed features and one of many candidates. First each family stands in it
once, in its usual shape. Then the likeliest families stand in it with several shapes each, whose
mean under that belief is the fitted feature.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, ndtr, rel_entr, softmax

from rrc_ros.arrays import Array
from rrc_ros.choice.annealing import AnnealedBelief
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.evidence import Evidence
from rrc_ros.choice.particles import spread_evenly, systematic
from rrc_ros.choice.prior import LogNormal, Prior, WeightPrior
from rrc_ros.reward.features import Feature, Height, Pointing
from rrc_ros.reward.felt import Push
from rrc_ros.reward.push import PushLikelihood, PushModel
from rrc_ros.reward.shapes import Family, Freedom, families
from rrc_ros.reward.widened import Candidate, Widened

ODDS = 0.5
"""That a person minds an object which the scene lists and gives no feature."""

_SIZE, _NOTHING = LogNormal(8.0, 0.6), LogNormal(0.0, 0.0)  # Of a candidate's weight, and of none.
# A few pushes fit thin ridges as well as round bells, and only the bells plan well.
_MODEST = Freedom(place=0.08, size=0.25, stretch=0.12)
_WORTH_SHAPING = 1.0  # The log odds of all candidates, before they are shaped.
_PARTICLES, _STAGES = 3072, 24
_FINALISTS, _SHAPES, _ANCHORS = 6, 8, 32
_ASIDE = 0.1  # How far from the hand a place lies that a push shuns [m].
_SAME_PLACE = 0.05  # [m]
_AS_IT_IS = 0.75  # Of a pointing cost's peak. Nobody minds what the task's own ends ask for.


@dataclass(frozen=True, eq=False)
class FittedFeature:
    """The fitted member of the likeliest family, and the prior of its weight.

    Attributes:
        log_odds: That some candidate is missing, against none.
        price: The log of how much luckier this one is, for being chosen and fitted [nat].
    """

    name: str
    feature: Feature
    prior: WeightPrior
    log_odds: float
    price: float


class Scout:
    """Weighs candidates beside the `listed` features, by name, as causes of some `pushes`."""

    def __init__(
        self,
        pushes: Sequence[Push],
        listed: Sequence[str],
        model: PushModel,
        rationality: Mapping[str, float],
        seed: int,
    ) -> None:
        self._pushes, self._listed, self._seed = pushes, listed, seed
        # Or a new feature would be the cheaper account of someone who leads a stiff arm.
        self._model = replace(model, leads_stiff=0.5)
        self._traits = {kind: rationality[kind] for kind in PushLikelihood.kinds}
        last = pushes[-1].task
        rows = [last.names.index(name) for name in listed]
        self._priors = [last.priors[row] for row in rows]
        self._families = _worth_trying(pushes, [last.features[row] for row in rows])

    def best(self) -> FittedFeature | None:
        """None if the listed features explain the pushes about as well."""
        odds = ODDS * np.array([each.chance for each in self._families])
        usual = [each.candidate(np.zeros(each.size)) for each in self._families]
        anchors = _drawn([*self._priors, _SIZE, _Index(np.sqrt(odds))], _ANCHORS)
        anchors[::4, -2] = 0
        rough = self._weighed(usual, odds, anchors)
        return self._fitted(rough, odds) if logsumexp(rough.log_odds) > _WORTH_SHAPING else None

    def _fitted(self, rough: _Weighing, odds: Array) -> FittedFeature:
        """The best of the likeliest families, which have these prior `odds`, in several shapes."""
        finalists, rng = np.argsort(-rough.log_odds)[:_FINALISTS], np.random.default_rng(self._seed)
        tried, odds = [self._families[k] for k in finalists], odds[finalists] / _SHAPES
        shapes = [_opposites(rng, each.size) for each in tried]
        members = [f.candidate(z) for f, some in zip(tried, shapes, strict=True) for z in some]
        # Each shape gets an anchor of its own, at weights that suit its family.
        likely = np.vstack([_samples(rough.belief, k) for k in finalists])
        likely[:, -2] *= rng.lognormal(0, 0.25, len(likely))
        likely[:, -1] = np.arange(len(likely))
        anchors = np.vstack([likely, rough.without.samples(_ANCHORS // 2)[0]])
        belief, _, log_odds = self._weighed(members, odds.repeat(_SHAPES), anchors)

        chances = softmax(log_odds).reshape(len(tried), _SHAPES)
        best = int(chances.sum(axis=1).argmax())
        share = chances[best] / chances[best].sum()
        # Families that explain the pushes alike share the price: one of them is missing either way.
        price = rel_entr(share, odds[best]).sum() + np.log(chances[best].sum())
        own = belief.mass * (belief.weights[:, -1] // _SHAPES == best) + 1e-12
        size = max(round(own @ belief.weights[:, -2] / own.sum(), 1), _SIZE.median)
        feature = tried[best].member(share @ shapes[best])
        prior = WeightPrior(sign="any" if isinstance(feature, Height) else "positive", scale=size)
        return FittedFeature(
            tried[best].name, feature, prior, float(logsumexp(log_odds)), float(price)
        )

    def _weighed(self, candidates: Sequence[Candidate], odds: Array, anchors: Array) -> _Weighing:
        """Of `candidates` with these prior `odds`. Best paths are most exact near the `anchors`."""
        pieces, shares = self._scored(candidates, anchors), np.sqrt(odds) / np.sqrt(odds).sum()

        def given(priors: list[Prior], particles: int) -> Belief:
            prior = AnnealedBelief(priors, self._traits, self._seed, particles)
            return prior.given(pieces, _STAGES)

        # A person cares about few things, and the candidate is one of them.
        sparser = [each.model_copy(update={"zero": each.zero**0.5}) for each in self._priors]
        belief = given([*sparser, _SIZE, _Index(shares)], _PARTICLES)
        without = given([*self._priors, _NOTHING, _NOTHING], _PARTICLES // 4)
        mass = np.bincount(belief.weights[:, -1].astype(int), belief.mass, len(odds)) + 1e-9
        gain = belief.log_evidence - without.log_evidence
        return _Weighing(belief, without, gain + np.log(odds * mass / shares))

    def _scored(self, candidates: Sequence[Candidate], anchors: Array) -> list[Evidence]:
        """The pushes, as evidence about the listed features and those `candidates`."""
        tasks = {push.task for push in self._pushes}  # Pushes in one task share its best paths.
        widened = {task: Widened(task, self._listed, candidates, anchors) for task in tasks}
        pieces: list[Evidence] = []
        for push in self._pushes:
            said = {push.task.names[k] for k in push.about}
            about = tuple(k for k, name in enumerate(self._listed) if name in said)
            told = replace(push, task=widened[push.task], about=about)
            pieces.append(PushLikelihood(told, self._model))
        return pieces


class _Weighing(NamedTuple):
    """The beliefs with one candidate and `without` any, and each one's log odds against none."""

    belief: Belief
    without: Belief
    log_odds: Array


@dataclass(frozen=True, eq=False)
class _Index:
    """A prior over which candidate it is, in proportion to `shares`."""

    shares: Array

    def from_normal(self, z: Array) -> Array:
        edges = self.shares.cumsum()[:-1] / self.shares.sum()
        return np.asarray(np.searchsorted(edges, ndtr(z)), float)


def _worth_trying(pushes: Sequence[Push], listed: Sequence[Feature]) -> list[Family]:
    task = pushes[-1].task
    always = {
        name: thing
        for name, thing in task.layout.objects.items()
        if all(name in push.task.layout.objects for push in pushes)
    }
    layout = task.layout.model_copy(update={"objects": always})
    hands, shunned = np.array([_places(push) for push in pushes]).transpose(1, 0, 2)
    places: list[Array] = []
    for place in shunned[::-1]:
        if all(np.linalg.norm(place - other) > _SAME_PLACE for other in places):
            places.append(place)
    ends = task.arm.poses(np.array([task.start, task.goal]))

    def asked_for(usual: Feature) -> bool:
        """Such a cost is at its peak, where any way down is as good, and it flips the tool over."""
        if not isinstance(usual, Pointing):
            return False
        return bool(usual.value(ends, layout).mean() > _AS_IT_IS * usual.peak)

    found = families(layout, hands, places, listed, _MODEST)
    return [each for each in found if not asked_for(each.member(np.zeros(each.size)))]


def _places(push: Push) -> Array:
    """Where the hand was, and the place that it was pushed away from [m]; shape (2, 3)."""
    here = push.deformation.plan.position(push.deformation.at)
    hand, pushed = push.task.arm.poses(np.array([here, here + push.displacement])).tool_position
    return np.array(
        [hand, hand + _ASIDE * (hand - pushed) / (np.linalg.norm(hand - pushed) + 1e-3)]
    )


def _drawn(priors: Sequence[Prior], count: int) -> Array:
    """Evenly from the `priors`, shape (count, priors)."""
    scores = spread_evenly(count, len(priors), 0).T
    return np.column_stack([prior.from_normal(z) for prior, z in zip(priors, scores, strict=True)])


def _samples(belief: Belief, candidate: int) -> Array:
    """Weights, one row for each shape, if it is that `candidate` which is missing."""
    mass = belief.mass * ((belief.weights[:, -1] == candidate) + 1e-12)
    return belief.weights[systematic(mass / mass.sum(), _SHAPES, 0.5)]


def _opposites(rng: np.random.Generator, size: int) -> Array:
    """Standard normal parameters in opposite pairs, so that no evidence gives the usual shape."""
    half = rng.standard_normal((_SHAPES // 2, size))
    return np.vstack([half, -half])
