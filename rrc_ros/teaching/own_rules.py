"""A researcher's own learner: the class that they write, and how it becomes a rule."""

from __future__ import annotations

import math
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Evidence, matching
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.plugins import Plugin, blaming, load_class
from rrc_ros.reward.task import MAX_WEIGHT, Task
from rrc_ros.reward.world import ArmWorld
from rrc_ros.teaching.baselines import savings
from rrc_ros.teaching.lesson import Estimate

FAILED = "Your learner failed"
"""How the reason begins when feedback is refused because of the user's code."""


@dataclass(frozen=True, eq=False)
class ObservedFeedback:
    """One piece of feedback, measured in the learner's features.

    Attributes:
        feedback: As it was given: its `kind`, `plan`, `vector`, `torque` and so on.
        world: Its `task` is the one in which the feedback was given; `best(weights)` plans.
    """

    feedback: Feedback[Trajectory]
    world: ArmWorld
    _names: tuple[str, ...] = field(repr=False)
    _evidence: Evidence = field(repr=False)
    _rationality: Mapping[str, float] = field(repr=False)

    @property
    def kind(self) -> str:
        """Such as "correction" for a push, or "off" for a stop."""
        return self.feedback.kind

    @cached_property
    def saved(self) -> Array:
        """Each feature along the plan, less along the plan as a push deforms it; (features,).

        It is zero for any other feedback.
        """
        if self.kind != "correction":
            return np.zeros(len(self._names))
        saved = savings(self.world.task, self.feedback, each_sample=False).saved[0]
        return np.asarray(saved @ matching(self.world.names, self._names))

    def log_likelihood(self, weights: Array) -> Array:
        """Under rrc's model of a typical person, for `weights` (n, features); shape (n,)."""
        weights = np.atleast_2d(weights)
        typical = {key: np.full(len(weights), beta) for key, beta in self._rationality.items()}
        return self._evidence.log_likelihood(weights, typical)


class LearningRule(Plugin):
    """Subclass it, and write `learn`. Class attributes are its options.

    rrc copies the object before each `learn`, so previews, undo and replay need no code of yours.

    Attributes:
        task: Its `names` are the features, in the order of every vector.
        random: Seeded; draw only from this.
        weights: What the arm plans with, at first the prior's mean; shape (features,). rrc keeps
            them within each feature's sign.
        sd: Of each weight, if you keep one; shape (features,).
        confidence: That the features explain the latest feedback, if you estimate it.
    """

    task: Task
    random: np.random.Generator
    weights: Array
    sd: Array | None = None
    confidence: float | None = None

    def start(self) -> None:
        """Set up anything else that you keep. `task`, `random` and `weights` are there."""

    def learn(self, observation: ObservedFeedback) -> None:
        """Change `weights`."""
        raise NotImplementedError("write its `learn` method")


@dataclass(frozen=True, eq=False)
class OwnRule:
    """A `LearningRule` as one of `rules.Rule`: an immutable state."""

    learner: LearningRule
    rationality: Mapping[str, float]
    remark: str = ""

    @classmethod
    def begin(
        cls, given: LearningRule, task: Task, rationality: Mapping[str, float], seed: int
    ) -> OwnRule:
        """The state before any feedback. `given` stays as it is."""
        with blaming(FAILED):
            learner = deepcopy(given)
            learner.task, learner.weights = task, task.prior_weights
            learner.random = np.random.default_rng(seed)
            learner.start()
            return cls(_checked(learner), rationality)

    @property
    def confidence(self) -> float:
        return math.nan if self.learner.confidence is None else self.learner.confidence

    def updated(
        self, feedback: Feedback[Trajectory], evidence: Evidence, world: ArmWorld
    ) -> OwnRule:
        task = self.learner.task
        with blaming(FAILED):
            learner = deepcopy(self.learner, {id(each): each for each in (task, task.arm)})
            learner.learn(ObservedFeedback(feedback, world, task.names, evidence, self.rationality))
            return replace(self, learner=_checked(learner))

    def estimate(self, names: tuple[str, ...]) -> Estimate:
        mean = self.learner.weights
        sd = np.zeros_like(mean) if self.learner.sd is None else self.learner.sd
        ends = (_allowed(self.learner.task, mean + z * sd) for z in ndtri([0.05, 0.95]))
        return Estimate(names, mean, sd, *ends)

    def samples(self, count: int) -> Array:
        estimate = self.estimate(())
        noise = np.random.default_rng(0).standard_normal((count, len(estimate.mean)))
        return _allowed(self.learner.task, estimate.mean + estimate.sd * noise)


def own_rule(
    rule: str | LearningRule | type[LearningRule], options: dict[str, Any]
) -> LearningRule:
    """The object of a `file.py:Class` or of a class, or the object itself; with these `options`."""
    if isinstance(rule, str):
        rule = load_class(rule, LearningRule)
    if isinstance(rule, type) and issubclass(rule, LearningRule):
        with blaming(FAILED):
            return rule(**options)
    if not isinstance(rule, LearningRule) or options:
        raise InputError(
            "A rule is a name, a subclass of `LearningRule`, or a ready object of one."
        )
    return rule


def reference(rule: object) -> str:
    """What bags and tables call a rule that is given as a class or an object."""
    cls = rule if isinstance(rule, type) else type(rule)
    return f"{cls.__module__}:{cls.__qualname__}"


def _checked(learner: LearningRule) -> LearningRule:
    task = learner.task
    learner.weights = _allowed(task, task.vector(learner.weights))
    if learner.sd is not None:
        learner.sd = np.broadcast_to(np.asarray(learner.sd, dtype=float), len(task.names)).copy()
        if not ((learner.sd >= 0) & (learner.sd < np.inf)).all():
            raise InputError("Its `sd` must be finite, and not negative.")
    if learner.confidence is not None and not 0 <= learner.confidence <= 1:
        raise InputError("Its `confidence` must be from 0 to 1.")
    return learner


def _allowed(task: Task, weights: Array) -> Array:
    lower = [-MAX_WEIGHT * (prior.sign != "positive") for prior in task.priors]
    upper = [MAX_WEIGHT * (prior.sign != "negative") for prior in task.priors]
    return np.clip(weights, lower, upper)
