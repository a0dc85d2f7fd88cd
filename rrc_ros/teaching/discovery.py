"""Finds, in the latest pushes, a feature that nobody wrote down.

A second belief holds the listed features and one of many candidates, under the same likelihood of
a push. First each family of candidates stands in it once. Then the likeliest families stand in it
with many shapes each, whose mean under that belief is the fitted feature.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import logsumexp, ndtr, rel_entr, softmax

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.changes import ChangingBelief
from rrc_ros.choice.evidence import Evidence, Rationality
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import RrcError
from rrc_ros.reward.candidates import free_name, minded, tied
from rrc_ros.reward.features import Feature, Height, Region
from rrc_ros.reward.felt import Push
from rrc_ros.reward.meaning import ONLY_FEATURES, Meaning, in_hindsight, meaning_of
from rrc_ros.reward.model import MAX_FEATURES, FeatureEntry
from rrc_ros.reward.push import PushModel, accident_chance
from rrc_ros.reward.shapes import families
from rrc_ros.reward.task import Task
from rrc_ros.teaching.lesson import RESHAPED
from rrc_ros.teaching.worlds import arm_world

if TYPE_CHECKING:
    from rrc_ros.teaching.learner import Learner

WANTED = WeightPrior(zero=0)
"""The weight of a candidate, if it is the one that is missing."""

SOURCE = "learner"
"""Of the feedback by which a feature is added."""

RECENT = 8
"""How many pushes the candidates are fitted to."""

ODDS = 0.5
"""That a person minds an object which the scene lists and gives no feature."""

PUZZLING = 3
"""After so many pushes in a row that nothing explains, the arm asks for traces."""

_PRICE = "price"  # Among the `values` of a feature's feedback.
_CLEAR = 2.3  # The log odds that a new feature needs, since like features are easily confused.
_BETTER = 0.5  # The log odds by which a new fit must beat the old.
_WORTH_SHAPING = 0.5  # The log odds of all candidates, before they are shaped.
_ASTRAY = 0.01  # How much farther from the pushes a new plan may be than the old [m].
_PARTICLES = 4096
_FINALISTS, _SHAPES = 2, 20
_ASIDE = 0.1  # How far from the hand a place lies that a push shuns [m].


@dataclass(frozen=True, eq=False)
class Candidate:
    """The fitted member of a family.

    Attributes:
        price: The log of how much luckier this one is, for being chosen and fitted [nat].
    """

    name: str
    feature: Feature
    price: float


def discovered(learner: Learner) -> Feedback[Trajectory] | None:
    """What the latest push leads to, rehearsed: a new feature, a better fit, or a call for traces.

    A candidate becomes a feature only if the learner's own belief, which allows for accidents and
    changes of mind, then finds all the feedback more likely by well over the candidate's price.
    """
    updates, task = list(learner.updates), learner.task
    given = [update.feedback for update in updates]
    # What the person has named, shown or rejected is settled, and so are the pushes before it.
    settled = [k for k, f in enumerate(given) if f.kind in ONLY_FEATURES and f.source != SOURCE]
    since = range(max(settled, default=-1) + 1, len(given))
    rows = [k for k in since if given[k].kind == "correction"][-RECENT:]
    # A new feature could reconcile any two opposite lessons, and a change of mind is likelier.
    belief = learner.belief
    if not isinstance(belief, ChangingBelief) or belief.contradicted or belief.changed:
        return None
    rows = rows[-belief.steady_for :]
    if not (learner.grows and rows) or len(task.names) >= MAX_FEATURES:
        return None
    scored = in_hindsight(given)
    pushes = [p for k in rows if (p := learner.push(scored[k])).task.names == task.names]
    own = [
        name for k in since if given[k].source == SOURCE for name in meaning_of(given[k]).features
    ]
    paid = [0.0, *(given[k].values[_PRICE] for k in since if _PRICE in given[k].values)][-1]
    doubted = [updates[k].confidence < 0.5 for k in rows]
    draft = Feedback[Trajectory]("feature", source=SOURCE, time=given[rows[-1]].time)
    # First fit its own latest feature again; add another only for a push that nothing explains.
    for old in [*own[-1:], *[""] * (doubted[-1] or not own)] if pushes else ():
        listed = [name for name in task.names if name != old]
        scout = Scout(
            pushes, listed, learner.push_model, learner.catalogue.rationality, learner.seed
        )
        if (found := scout.best()) is None:
            continue
        prior = WeightPrior(sign="any" if isinstance(found.feature, Height) else "positive")
        features = {old: None} if old else {}
        entry = FeatureEntry.of(found.feature, learned=True, prior=prior)
        if beside := _object_under(found.feature, task, listed):
            entry = tied(entry, beside, task.layout)
        name = free_name(beside or found.name, listed)
        meaning = Meaning(features=features | {name: entry}, renamed={old: name} if old else {})
        new = replace(draft, text=RESHAPED * bool(old), meaning=meaning.to_json())
        new = replace(new, id=f"{name}-after-{given[-1].id}", values={_PRICE: found.price})
        needed = found.price + (_BETTER - paid if old else _CLEAR)
        # To score a long history again takes seconds, so its latest pieces must agree first.
        if rows[0] > RECENT and _gain(_lately(learner, given, rows[0]), new)[0] <= needed:
            continue
        gain, grown = _gain(learner, new)
        if gain > needed and _astray(grown, pushes) < _astray(learner, pushes) + _ASTRAY:
            return new
    accidents = [accident_chance(learner.push_model.likelihood(p)) > 0.5 for p in pushes]
    puzzled = len(rows) >= PUZZLING and all(doubted[-PUZZLING:]) and not any(accidents[-PUZZLING:])
    return replace(draft, kind="trace") if puzzled else None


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
        self._pushes, self._listed, self._model = pushes, listed, model
        self._rationality, self._seed = rationality, seed

    def best(self) -> Candidate | None:
        """None if the listed features explain the pushes about as well."""
        layout = self._pushes[-1].task.layout
        always = {
            name: thing
            for name, thing in layout.objects.items()
            if all(name in push.task.layout.objects for push in self._pushes)
        }
        hands, places = np.array([_places(push) for push in self._pushes]).transpose(1, 0, 2)
        last = self._pushes[-1].task
        listed = [last.features[last.names.index(name)] for name in self._listed]
        tried = list(
            families(layout.model_copy(update={"objects": always}), hands, places[-4:], listed)
        )
        prior = np.log([ODDS * each.chance for each in tried])
        without = self._weigh([])[0]
        rough = self._weigh([each.member(np.zeros(each.size)) for each in tried]) - without
        if logsumexp(rough + prior) < _WORTH_SHAPING:
            return None
        finalists = np.argsort(-(rough + prior))[:_FINALISTS]
        rng = np.random.default_rng(self._seed)
        shapes = [_spread(rng, tried[k].size) for k in finalists]
        members = [
            tried[k].member(z) for k, some in zip(finalists, shapes, strict=True) for z in some
        ]
        scores = self._weigh(members).reshape(len(finalists), _SHAPES)
        best = int(np.argmax(logsumexp(scores, axis=1) + prior[finalists]))
        family, share = tried[finalists[best]], softmax(scores[best])
        price = rel_entr(share, 1 / _SHAPES).sum() - prior[finalists[best]]
        feature = family.member(share @ shapes[best])
        return Candidate(family.name, feature, float(price))

    def _weigh(self, members: Sequence[Feature]) -> Array:
        """For each: the log chance of the pushes if it is what is missing."""
        count, last = max(len(members), 1), self._pushes[-1].task
        priors = [last.priors[last.names.index(name)] for name in self._listed]
        pieces = [
            _OneOf(self._model.likelihood(self._widened(push, members)), len(members))
            for push in self._pushes
        ]
        traits = {kind: self._rationality[kind] for kind in pieces[0].kinds}
        particles = _PARTICLES if members else _PARTICLES // 4
        belief = Belief([*priors, WANTED, _Index(count)], traits, self._seed, particles)
        for piece in pieces:
            belief = belief.updated(piece)
        mass = np.bincount(belief.weights[:, -1].astype(int), belief.mass, count) + 1e-9
        return np.asarray(belief.log_evidence + np.log(count * mass))

    def _widened(self, push: Push, members: Sequence[Feature]) -> Push:
        task, rows = copy(push.task), [push.task.names.index(name) for name in self._listed]
        task.names = (*self._listed, *map(str, range(len(members))))
        task.features = (*(push.task.features[row] for row in rows), *members)
        task.priors = (*(push.task.priors[row] for row in rows), *[WANTED] * len(members))
        about = tuple(rows.index(k) for k in push.about if k in rows)
        return replace(push, task=task, about=about, moments=())  # To be led would take seconds.


@dataclass(frozen=True)
class _Index:
    """A prior over which of `count` candidates it is."""

    count: int

    def from_normal(self, z: Array) -> Array:
        return np.asarray(np.minimum(np.floor(self.count * ndtr(z)), self.count - 1))


@dataclass(frozen=True, eq=False)
class _OneOf:
    """Evidence about `count` candidates, of which the last two columns give a weight and which."""

    inner: Evidence
    count: int

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.inner.kinds

    @property
    def log_unexplained(self) -> float:
        return self.inner.log_unexplained

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        sparse = weights[:, -2:-1] * (weights[:, -1:] == np.arange(self.count))
        return self.inner.log_likelihood(np.hstack([weights[:, :-2], sparse]), rationality)

    def constraints(self) -> Array:
        return self.inner.constraints()


def _lately(learner: Learner, given: Sequence[Feedback[Trajectory]], first: int) -> Learner:
    """One that has the same features, but of the other feedback only that from the `first` on."""
    kept = [each for k, each in enumerate(given) if k >= first or meaning_of(each).features]
    short = type(learner)(learner.task, learner.rule, learner.seed, push=learner.push_model)
    short.restart(learner.task, learner.rule, kept)
    return short


def _gain(learner: Learner, feature: Feedback[Trajectory]) -> tuple[float, Learner]:
    """How much likelier a `feature` makes all the feedback [nat], and the learner that has it."""
    before, grown = learner.belief.log_evidence, learner.rehearsal(feature)
    return grown.belief.log_evidence - before, grown


def _object_under(feature: Feature, task: Task, listed: Sequence[str]) -> str:
    """The object with no feature, if any, that a free region lies over, and so is likely about."""
    if not isinstance(feature, Region) or feature.object:
        return ""
    covered = minded(task.features[task.names.index(name)] for name in listed)
    apart = {
        name: np.linalg.norm(np.subtract(thing.position, feature.centre)[:2])
        for name, thing in task.layout.objects.items()
        if name not in covered
    }
    nearest = min(apart, key=apart.__getitem__, default="")
    return nearest if nearest and apart[nearest] < min(feature.radii) else ""


def _astray(learner: Learner, pushes: Sequence[Push]) -> float:
    """How far the learner's plan is from where the pushes took the hand and the cup [m].

    A push is scored to second order, which cannot see that a plan would pass a new region on its
    other side. Going farther than a push went counts for little.
    """
    task, last = learner.task.toward(pushes[-1].task.motion_goal), pushes[-1].task

    def seen(q: Array) -> Array:
        poses = task.arm.poses(q)
        return np.hstack([poses.tool_position, 0.15 * poses.cup_axis])

    try:
        plan = arm_world(task).best(learner.estimate.mean)
    except RrcError:
        return np.inf
    way, misses = seen(plan.position(np.linspace(0, plan.end_time, 200))), []
    for push in pushes:
        if push.task.layout == last.layout and push.task.motion_goal.same_way(last.motion_goal):
            here = push.deformation.plan.position(push.deformation.at)
            start, end = seen(np.array([here, here + push.displacement]))
            miss = way[np.linalg.norm((way - end)[:, :3], axis=1).argmin()] - end
            ahead = (end - start) / (np.linalg.norm(end - start) + 1e-9)
            misses.append(np.linalg.norm(miss - 0.7 * max(miss @ ahead, 0) * ahead))
    return float(np.mean(misses))


def _places(push: Push) -> Array:
    """Where the hand was, and the place that it was pushed away from [m]; shape (2, 3)."""
    here = push.deformation.plan.position(push.deformation.at)
    hand, pushed = push.task.arm.poses(np.array([here, here + push.displacement])).tool_position
    return np.array(
        [hand, hand + _ASIDE * (hand - pushed) / (np.linalg.norm(hand - pushed) + 1e-3)]
    )


def _spread(rng: np.random.Generator, size: int) -> Array:
    """Standard normal parameters in opposite pairs, so that no evidence gives the usual shape."""
    half = rng.standard_normal((_SHAPES // 2, size))
    return np.vstack([half, -half])
