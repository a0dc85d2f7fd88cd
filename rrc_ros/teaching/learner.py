"""The reward learner: feedback of every kind goes in, and weights come out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.evidence import Reindexed
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.queries import Question, best_question
from rrc_ros.errors import InputError
from rrc_ros.reward.groundings import arm_catalogue, fitted
from rrc_ros.reward.past.conflict import find_conflict
from rrc_ros.reward.past.feedback import same_past, scene_past
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.baselines import AllAtOnce, ConfidenceWeighted, Fixed, OneAtATime
from rrc_ros.teaching.lesson import Estimate, Update, describe, lesson_json
from rrc_ros.teaching.rules import Bayes, Constraints, Rule
from rrc_ros.teaching.worlds import MEANING, arm_world, earlier_world

_BASELINES = {
    "none": Fixed,
    "deformation": Fixed,
    "all-at-once": AllAtOnce,
    "one-at-a-time": OneAtATime,
    "confidence": ConfidenceWeighted,
}
RULES = ("bayes", "constraints", *_BASELINES)


def check_rule(rule: str) -> None:
    """Refuse a name that is not one of `RULES`."""
    if rule not in RULES:
        raise InputError(f"No learning rule {rule!r}; choose from {', '.join(RULES)}.")


class Learner:
    """Learns the weights of a task's features. The result depends on the seed and the feedback.

    Feedback from another scene is scored in that scene's layout, under the present features.

    Args:
        rule: One of `RULES`.
        tuning: For a published learner, the fields of its class in `baselines`, such as `step`.

    Attributes:
        estimate: The weights now. Plan with their mean.
        updates: All that has been learned from, in order. Each feedback carries its scene.
    """

    task: Task
    estimate: Estimate
    _state: Rule
    _scene: str

    def __init__(self, task: Task, rule: str = "bayes", seed: int = 0, **tuning: Any) -> None:
        check_rule(rule)
        if tuning and rule not in _BASELINES:
            raise InputError(f"The learner {rule!r} has no {', '.join(tuning)} to set.")
        self.rule, self.seed, self._tuning = rule, seed, tuning
        self._begin(task)
        self._read_past()

    def learn(self, feedback: Feedback[Trajectory]) -> Update:
        """Take feedback once. Raises `InputError`, and changes nothing, if it is malformed."""
        feedback = replace(feedback, scene=feedback.scene or self._scene)
        for update in self.updates:
            if update.feedback.id == feedback.id or same_past(update.feedback, feedback):
                return update
        state = self._after(feedback)
        estimate = state.estimate(self.task.names)
        change = estimate.mean - self.estimate.mean
        sentence = state.remark or describe(self.task, feedback.kind, change, state.confidence)
        self._state, self.estimate = state, estimate
        self.updates.append(Update(feedback, estimate, state.confidence, sentence))
        return self.updates[-1]

    def preview(self, feedback: Feedback[Trajectory]) -> Estimate:
        """The weights if `feedback`, such as a push that still lasts, were final."""
        return self._after(feedback).estimate(self.task.names)

    def prepare(self) -> None:
        """Do now what the next update would begin with. It changes no result."""
        if isinstance(self._state, Bayes):
            self._state.belief.prepared()

    def detour(self, feedback: Feedback[Trajectory]) -> Trajectory | None:
        """Under the rule "deformation", what to follow after a push in place of a new plan."""
        if self.rule != "deformation" or feedback.kind != "correction" or feedback.plan is None:
            return None
        return self.world.deformed(feedback.plan, feedback.at, feedback.vector)

    def undo(self, feedback_id: str) -> None:
        """Forget one piece of feedback, as if it had never been given."""
        kept = [update.feedback for update in self.updates if update.feedback.id != feedback_id]
        if len(kept) == len(self.updates):
            raise InputError(f"No feedback has the id {feedback_id!r}.")
        if self.task.scene.past and feedback_id == scene_past(self.task.scene).id:
            raise InputError("That is the scene's own `past`; take it out of the scene instead.")
        self._relearn(self.task, kept)

    def reset(self) -> None:
        """Forget all feedback."""
        self._relearn(self.task, [])

    def set_task(self, task: Task) -> None:
        """Go on in another scene. If its features differ, all feedback is scored again."""
        before, after = self.task.scene, task.scene
        if task.names == self.task.names and all(
            getattr(before, key) == getattr(after, key) for key in (*MEANING, "past")
        ):
            self.task, self.world, self._scene = task, arm_world(task), after.to_json()
        else:
            self._relearn(task, [update.feedback for update in self.updates])

    def samples(self, count: int) -> Array:
        """Equally likely weights, shape (count, features)."""
        return self._state.samples(count)

    @property
    def belief(self) -> Belief:
        """The whole posterior. It is immutable, so another thread may read it."""
        if not isinstance(self._state, Bayes):
            raise InputError(f"The learner {self.rule!r} keeps no belief; use bayes.")
        return self._state.belief

    def question(self, kinds: Sequence[str] = ()) -> Question[Trajectory]:
        """The question with the most information for the effort, of any of `kinds`."""
        conflict = self.conflict() if not kinds or "comparison" in kinds else None
        return conflict or best_question(self.belief, self.world, self.catalogue, kinds)

    def conflict(self) -> Question[Trajectory] | None:
        """If the latest feedback is a past that changes the plan, both plans to choose from."""
        if not self.updates or self.updates[-1].feedback.kind != "initial_state":
            return None
        before = self.updates[-2].estimate.mean if self.updates[1:] else self.task.prior_weights
        return find_conflict(self.world, before, self.belief)

    def lesson(self) -> dict[str, Any]:
        """The prior, the weights and the feedback, as JSON."""
        return lesson_json(self.task, self.estimate, self.updates)

    def _begin(self, task: Task) -> None:
        self.task, self.world, self.catalogue = task, arm_world(task), arm_catalogue(task)
        self._scene = task.scene.to_json()
        self._world_of = lru_cache(8)(lambda scene: earlier_world(task, Scene.from_json(scene)))
        tuning: dict[str, Any] = {"weights": task.prior_weights} | self._tuning
        if self.rule in _BASELINES:
            self._state = _BASELINES[self.rule](task.names, task.priors, **tuning)
        elif self.rule == "bayes":
            self._state = Bayes(Belief(task.priors, self.catalogue.rationality, self.seed))
        else:
            belief = Belief(task.priors, self.catalogue.rationality, self.seed, unexplained=0)
            self._state = Constraints(belief)
        # The exact mean, so that an untaught arm plans alike under every rule and seed.
        self.estimate = replace(self._state.estimate(task.names), mean=tuning["weights"])
        self.updates: list[Update] = []

    def _read_past(self) -> None:
        if self.task.scene.past and isinstance(self._state, Bayes):
            self.learn(scene_past(self.task.scene))

    def _relearn(self, task: Task, feedback: Sequence[Feedback[Trajectory]]) -> None:
        """Start again from the prior; if any of it is refused, nothing changes."""
        fresh = Learner(task, self.rule, self.seed, **self._tuning)
        if task is self.task:
            fresh.world, fresh._world_of = self.world, self._world_of
        for each in feedback:
            fresh.learn(each)
        vars(self).update(vars(fresh))

    def _after(self, feedback: Feedback[Trajectory]) -> Rule:
        here = feedback.scene in ("", self._scene)
        world = self.world if here else self._world_of(feedback.scene)
        feedback = fitted(world.task, feedback)
        evidence = self.catalogue.evidence(feedback, world)
        if world.names != self.task.names:
            shared = np.array([[a == b for b in world.names] for a in self.task.names], dtype=float)
            evidence = Reindexed(evidence, shared)
        return self._state.updated(feedback, evidence, world)
