"""Six pushes through PyBullet, with a feature missing and with none."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bench.features.wishes import Case, missing
from bench.learning.tasks import Layout, case
from rrc_ros.errors import RrcError
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.sim.styles import STYLES
from rrc_ros.teaching.learner import Learner

PUSHES = 6


class Outcome(NamedTuple):
    """Regrets as taught and with the object moved; whether a feature was blamed, or added."""

    regret: float
    moved: float
    blamed: bool
    added: bool


def taught(layout: Layout, seed: int, task: Task) -> Learner:
    """After `PUSHES` pushes by one of the kinds of people, or a run that they leave alone."""
    styles = list(STYLES.values())
    style = replace(styles[(seed + seed // len(styles)) % len(styles)], alarm=np.inf)
    learner, person = Learner(task), Person(layout.task, layout.wants, style, seed)
    with suppress(RrcError):  # The arm holds: the lesson ends with what it has learned.
        Simulation(learner, person, seed).teach(PUSHES, PUSHES)
    return learner


def outcome(seed: int, grows: bool) -> Outcome:
    """With one wish hidden."""
    hidden = missing(seed)
    return judged(hidden, taught(hidden.true, seed, Case.told(hidden.true, grows)))


def regret_if_listed(seed: int) -> float:
    """With that very wish among the scene's features: the most that a search could find."""
    true = missing(seed).true
    return true.regret(true.planner.plan(taught(true, seed, true.task).estimate))


def judged(hidden: Case, learner: Learner) -> Outcome:
    """Of plans with the features and weights that `learner` has now."""
    regrets = [
        each.regret(
            Planner(learner.extended(Case.told(each, learner.grows))).plan(learner.estimate)
        )
        if each
        else 0.0
        for each in (hidden.true, hidden.moved)
    ]
    listed = len(hidden.true.wants) - 1
    low, high = learner.estimate.low[:listed], learner.estimate.high[:listed]
    blamed = (hidden.true.wants[:listed] == 0) & ((low > 0) | (high < 0))
    return Outcome(*regrets, bool(blamed.any()), bool(learner.estimate.learned))


def falsely_added(seed: int) -> bool:
    """Whether a feature is ever added for a person who wants only what the scene lists."""
    layout = case(seed)[0]
    return any(each.kind == "feature" for each in taught(layout, seed, Case.told(layout)).feedback)
