"""Decides whether the latest pushes call for a feature that nobody wrote down."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.changes import ChangingBelief
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import RrcError
from rrc_ros.reward.candidates import free_name, minded, tied
from rrc_ros.reward.features import Feature, Region
from rrc_ros.reward.felt import Push
from rrc_ros.reward.meaning import ONLY_FEATURES, Meaning, in_hindsight, meaning_of
from rrc_ros.reward.model import MAX_FEATURES, FeatureEntry
from rrc_ros.reward.push import accident_chance
from rrc_ros.reward.task import Task
from rrc_ros.teaching.lesson import RESHAPED, SOURCE
from rrc_ros.teaching.scout import FittedFeature, Scout
from rrc_ros.teaching.worlds import arm_world

if TYPE_CHECKING:
    from rrc_ros.teaching.learner import Learner

RECENT = 8
"""How many pushes the candidates are fitted to."""

PUZZLING = 3
"""After so many pushes in a row that nothing explains, the arm asks for traces."""

_PRICE = "price"  # Among the `values` of a feature's feedback.
_CLEAR = 2.2  # The log odds that a new feature needs, since like features are easily confused.
_BETTER = 0.5  # The log odds by which a new fit must beat the old.
_ASTRAY = 0.015  # How much farther from the pushes a new plan may be than the old [m].


def discovered(learner: Learner) -> Feedback[Trajectory] | None:
    """What the latest push leads to, rehearsed: a change of the features, or a call for traces.

    A candidate becomes a feature only if the learner's own belief, which allows for accidents and
    changes of mind, then finds all the feedback more likely by more than the candidate's price.
    It is withdrawn once that no longer holds.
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
    fits = [given[k] for k in since if given[k].source == SOURCE]
    own = [name for each in fits for name in meaning_of(each).features if name in task.names]
    prices = {name: f.values.get(_PRICE, 0.0) for f in fits for name in meaning_of(f).features}
    spoken_of = {wish.feature for each in scored for wish in meaning_of(each).wishes}
    doubted = [updates[k].confidence < 0.5 for k in rows]
    draft = Feedback[Trajectory]("feature", source=SOURCE, time=given[rows[-1]].time)
    # First fit its own latest feature again; add another only for a push that nothing explains.
    for old in [*own[-1:], *[""] * (doubted[-1] or not own)] if pushes else ():
        listed = [name for name in task.names if name != old]
        scout = Scout(
            pushes, listed, learner.push_model, learner.catalogue.rationality, learner.seed
        )
        if found := scout.best():
            name, meaning = _in_place_of(old, found, task)
            new = replace(draft, text=RESHAPED * bool(old), values={_PRICE: found.price})
            # Either belief's odds are rough, so it is their mean that must be clear.
            margin = _BETTER - prices[old] if old else max(2 * _CLEAR - found.log_odds, 0)
            needed = found.price + margin
        elif old and old not in spoken_of:  # It may no longer be worth its price.
            name, meaning = f"no-{old}", Meaning(features={old: None})
            new, needed = draft, _BETTER - prices[old]
        else:
            continue
        new = replace(new, id=f"{name}-after-{given[-1].id}", meaning=meaning.to_json())
        # To score a long history again takes seconds, so its latest pieces must agree first.
        if rows[0] > RECENT and _gain(_lately(learner, given, rows[0]), new)[0] <= needed:
            continue
        gain, grown = _gain(learner, new)
        if gain > needed and _astray(grown, pushes) < _astray(learner, pushes) + _ASTRAY:
            return new
    accidents = [accident_chance(learner.push_model.likelihood(p)) > 0.5 for p in pushes]
    puzzled = len(rows) >= PUZZLING and all(doubted[-PUZZLING:]) and not any(accidents[-PUZZLING:])
    return replace(draft, kind="trace") if puzzled else None


def _in_place_of(old: str, found: FittedFeature, task: Task) -> tuple[str, Meaning]:
    """The name of what was `found`, and the meaning that adds it and drops any `old` feature."""
    listed = [name for name in task.names if name != old]
    entry = FeatureEntry.of(found.feature, learned=True, prior=found.prior)
    if beside := _object_under(found.feature, task, listed):
        entry = tied(entry, beside, task.layout)
    name = free_name(beside or found.name, listed)
    if not old:
        return name, Meaning(features={name: entry})
    return name, Meaning(features={old: None, name: entry}, renamed={old: name})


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

    The paths that a push is scored against may pass a new region on another side than the plan
    would. Going farther than a push went counts for little.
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
