"""Three pushes to our learner and to the published ones."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bench.learning.people import KINDS, person
from bench.learning.tasks import Layout, case
from rrc_ros.errors import RrcError
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.sim.styles import STYLES
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Estimate

PUSHES = 3

STARTS = {"prior": None, "zero": (0.0, 0.0, 0.0, 0.0), "population": (2.1, 4.25, 4.25, 4.25)}
"""A rival's starting weights: the prior's mean, none, or the true mean over all people."""


@dataclass(frozen=True)
class Setting:
    """A learner, and what a rival may tune."""

    rule: str = "bayes"
    step: float = 20.0
    start: str = "prior"
    doubt: float = 0.25

    def learner(self, layout: Layout) -> Learner:
        if self.rule == "bayes":
            return Learner(layout.task)
        options = {"doubt": self.doubt} if self.rule == "confidence" else {}
        if start := STARTS[self.start]:
            options["weights"] = np.array(start)
        return Learner(layout.task, self.rule, step=self.step, **options)

    def neighbours(self) -> list["Setting"]:
        """One change away."""
        near = [replace(self, step=round(self.step * f, 1)) for f in (2**-0.5, 2**0.5)]
        near += [replace(self, start=start) for start in STARTS if start != self.start]
        if self.rule == "confidence":
            near += [replace(self, doubt=self.doubt * f) for f in (1 / 4, 4)]
        return near


class Outcome(NamedTuple):
    """Regrets, and sums over the true weights that are not zero."""

    taught: float
    unseen: float
    weights: int
    covered: int
    width: float


def outcome(setting: Setting, physical: bool, seed: int) -> Outcome:
    """What one person's pushes teach."""
    layout, other = case(seed)
    learner = setting.learner(layout)
    prior = learner.estimate
    after = (_in_pybullet if physical else _without_physics)(learner, layout, seed)
    cared = layout.wants != 0
    covered = (after.low <= layout.wants) & (layout.wants <= after.high)
    width = (after.high - after.low) / np.maximum(prior.high - prior.low, 1e-9)
    return Outcome(
        *(each.regret(each.planner.plan(after.mean)) for each in (layout, other)),
        *(int(cared.sum()), int(covered[cared].sum()), float(width[cared].sum())),
    )


def _without_physics(learner: Learner, layout: Layout, seed: int) -> Estimate:
    push = person(KINDS[seed % len(KINDS)], layout, seed)
    for _ in range(PUSHES):
        if feedback := push(layout.planner.plan(learner.estimate.mean)):
            learner.learn(feedback)
    return learner.estimate


def _in_pybullet(learner: Learner, layout: Layout, seed: int) -> Estimate:
    """Through forces, torques and the detector. A stop uses up a push, if it can teach."""
    style = list(STYLES)[seed % len(STYLES)]
    simulation = Simulation(learner, Person(layout.task, layout.wants, style, seed), seed)
    first = learner.estimate

    def lessons() -> list[Estimate]:
        ours = learner.rule == "bayes"
        return [u.estimate for u in learner.updates if ours or u.feedback.kind == "correction"]

    for _ in range(PUSHES):
        before = len(learner.updates)
        try:
            simulation.run()
        except RrcError:  # The arm holds: the lesson ends with what it has learned.
            break
        if len(lessons()) >= PUSHES or len(learner.updates) == before:
            break
    return [first, *lessons()[:PUSHES]][-1]
