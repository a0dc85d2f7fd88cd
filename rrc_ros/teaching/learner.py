"""The reward learner: feedback of every kind goes in, and weights come out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, cast

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.changes import RECALL, ChangingBelief
from rrc_ros.choice.evidence import Evidence, Reindexed, matching
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.queries import Question, best_question
from rrc_ros.errors import InputError
from rrc_ros.reward.felt import Push, as_push
from rrc_ros.reward.groundings import arm_catalogue, fitted
from rrc_ros.reward.past.conflict import find_conflict
from rrc_ros.reward.past.feedback import scene_past
from rrc_ros.reward.push import PushModel
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task, check_task
from rrc_ros.reward.world import ArmWorld
from rrc_ros.teaching.baselines import AllAtOnce, ConfidenceWeighted, Fixed, OneAtATime
from rrc_ros.teaching.discovery import discovered
from rrc_ros.teaching.feedback_log import FeedbackLog, with_features
from rrc_ros.teaching.lesson import Estimate, Update, describe, lesson_json
from rrc_ros.teaching.own_rules import LearningRule, OwnRule, own_rule, reference
from rrc_ros.teaching.rule_names import is_own, split_rule
from rrc_ros.teaching.rules import CONTRADICTS, Bayes, Constraints, Rule
from rrc_ros.teaching.worlds import arm_world, earlier_world

if TYPE_CHECKING:  # They are slow to load.
    import pyarrow
    from matplotlib.figure import Figure

_BASELINES = {
    "none": Fixed,
    "deformation": Fixed,
    "all-at-once": AllAtOnce,
    "one-at-a-time": OneAtATime,
    "confidence": ConfidenceWeighted,
}
RULES = ("bayes", "constraints", *_BASELINES)

UNDOABLE = 5
"""So many of the newest pieces are undone without scoring all the others again."""

_Scored = tuple[Rule, Estimate]


def check_rule(rule: str) -> None:
    """Refuse what is neither one of `RULES` nor a `file.py:Class` that loads."""
    name, options = split_rule(rule)
    if is_own(name):
        own_rule(name, options)
    elif name not in RULES:
        shipped = ", ".join(RULES)
        raise InputError(f"No learning rule {name!r}; choose from {shipped}, or file.py:Class.")


class Learner(FeedbackLog):
    """Learns the weights of a task's features. The result depends on the seed and the feedback.

    Feedback from another scene is scored in that scene's layout, under the present features.

    Args:
        rule: One of `RULES`; or your own `LearningRule`, as `file.py:Class`, a class or an object.
            A name may end in its `tuning`, as in `all-at-once(step=5)`, which bags then record.
        tuning: For a published learner, the fields of its class in `baselines`, such as `step`.
            For any rule, `push`: your own `PushModel`.

    Attributes:
        estimate: The weights now: `estimate["laptop"]` is one's mean. Plan with it.
        updates: All that has been learned from, in order.
    """

    _scores = True
    _state: Rule

    def __init__(
        self,
        task: Task,
        rule: str | LearningRule | type[LearningRule] = "bayes",
        seed: int = 0,
        **tuning: Any,
    ) -> None:
        check_task(task)
        super().__init__(task, rule if isinstance(rule, str) else reference(rule))
        self._recent: tuple[_Scored, ...] = ()
        self._anticipated: tuple[Rule, ArmWorld, Feedback[Trajectory], _Scored] | None = None
        self.seed, self._given, self._tuning = seed, rule, tuning
        self._begin(task)
        if task.scene.past and isinstance(self._state, Bayes | Constraints):
            self.learn(scene_past(task.scene))

    def __repr__(self) -> str:
        return f"Learner({self.rule}, {len(self.updates)} updates: {self.estimate})"

    def __reduce__(self) -> tuple[object, ...]:
        """The feedback is all that is kept, and it is scored again."""
        return partial(Learner, **self._tuning), (self.task, self._given, self.seed), self.feedback

    def __setstate__(self, feedback: list[Feedback[Trajectory]]) -> None:
        for each in feedback:
            self.take(each)

    def preview(self, feedback: Feedback[Trajectory]) -> Estimate:
        evidence, names = self._evidence(feedback), self.task.names
        if isinstance(self._state, Bayes):  # The arm waits for it, and another is soon to come.
            return Bayes(self._state.belief.updated(evidence[1], roughly=True)).estimate(names)
        return self._state.updated(*evidence).estimate(names)

    def anticipate(self, feedback: Feedback[Trajectory]) -> Estimate:
        feedback = self._understood(feedback)
        self._anticipated = self._state, self.world, feedback, (scored := self._scored(feedback))
        return scored[1]

    def resume(self, updates: Sequence[Update], summary: Mapping[str, Any]) -> None:
        """Become one that has made these `updates`, and whose belief has that `summary`."""
        task = with_features(self.task, self.rule, [each.feedback for each in updates])
        fresh = self._untaught(task, self.rule)
        fresh._state = Bayes(cast(ChangingBelief, fresh.belief).restored(summary))
        fresh.updates, fresh._recent = [], ()
        for each in updates:
            fresh._keep(replace(each, feedback=self._with_scene(each.feedback)))
        vars(self).update(vars(fresh))

    def discover(self) -> Feedback[Trajectory] | None:
        return discovered(self) if self.grows else None

    def push(self, feedback: Feedback[Trajectory]) -> Push:
        """A correction, as its likelihood is told of it."""
        world = self._world_then(feedback)
        return as_push(fitted(world.task, feedback), world)

    def rehearsal(self, feedback: Feedback[Trajectory]) -> Learner:
        """The learner as it would be after `feedback` that adds or changes a feature."""
        return cast(Learner, self._rebuilt(self.rehearse(feedback)) or self)

    def agrees_with(self, task: Task) -> bool:
        meanings = ((t.reward_model, t.names, t.features, t.scene.past) for t in (task, self.task))
        return next(meanings) == next(meanings)

    def prepare(self) -> None:
        """Do now what the next update would begin with. It changes no result."""
        if isinstance(self._state, Bayes | Constraints):
            self._state.belief.prepared()

    def detour(self, feedback: Feedback[Trajectory] | None) -> Trajectory | None:
        """Under the rule "deformation", what to follow after a push in place of a new plan."""
        if self._name != "deformation" or feedback is None:
            return None
        if feedback.kind != "correction" or feedback.plan is None:
            return None
        return self.world.deformed(feedback.plan, feedback.at, feedback.vector)

    def samples(self, count: int) -> Array:
        """Equally likely weights, shape (count, features)."""
        return self._state.samples(count)

    @property
    def belief(self) -> Belief | ChangingBelief:
        """The whole posterior. It is immutable, so another thread may read it."""
        if not isinstance(self._state, Bayes | Constraints):
            raise InputError(f"The learner {self.rule!r} keeps no belief; use bayes.")
        return self._state.belief

    def question(self, kinds: Sequence[str] = ()) -> Question[Trajectory]:
        """The question with the most information for the effort, of any of `kinds`."""
        conflict = self.conflict() if not kinds or "comparison" in kinds else None
        answered = self.feedback[-RECALL:]
        return conflict or best_question(self.belief, self.world, self.catalogue, kinds, answered)

    def conflict(self) -> Question[Trajectory] | None:
        """If the latest feedback is a past that changes the plan, both plans to choose from."""
        if not self.updates or self.updates[-1].feedback.kind != "initial_state":
            return None
        before = self.updates[-2].estimate.mean if self.updates[1:] else self.task.prior_weights
        return find_conflict(self.world, before, self.belief)

    def lesson(self) -> dict[str, Any]:
        """The prior, the weights and the feedback, as JSON."""
        return lesson_json(self.task, self.estimate, self.updates)

    def table(self) -> pyarrow.Table:
        """The weights before any feedback and after each piece. `.to_pandas()` makes a frame."""
        from rrc_ros.teaching import summary

        return summary.table(self._prior, self.updates)

    def plot(self) -> Figure:
        """A Matplotlib figure of each weight and its interval, as the feedback came."""
        from rrc_ros.teaching import summary

        return summary.figure(self._prior, self.updates)

    def _begin(self, task: Task) -> None:
        self._name, options = split_rule(self.rule)
        name, tuning, weights = self._name, options | self._tuning, task.prior_weights
        if not isinstance(push := tuning.pop("push", PushModel()), PushModel):
            raise InputError("Give `push` as a `PushModel`, or as an object of your subclass.")
        self.push_model = push
        self.world, self.catalogue = arm_world(task), arm_catalogue(task, push)
        self._world_of = lru_cache(8)(lambda scene: earlier_world(task, Scene.from_json(scene)))
        rationality = self.catalogue.rationality
        if is_own(name):
            own = own_rule(name if isinstance(self._given, str) else self._given, tuning)
            self._state = OwnRule.begin(own, task, rationality, self.seed)
            weights = self._state.learner.weights
        elif name in _BASELINES:
            weights = task.vector(tuning.pop("weights", weights))
            try:
                self._state = _BASELINES[name](task.names, task.priors, weights, **tuning)
            except TypeError:
                raise InputError(
                    f"The learner {name!r} has no {', '.join(tuning)} to set."
                ) from None
        else:
            check_rule(name)
            if tuning:
                raise InputError(f"The learner {name!r} has no {', '.join(tuning)} to set.")
            if name == "bayes":
                self._state = Bayes(ChangingBelief(task.priors, rationality, self.seed))
            else:
                certain = Belief(task.priors, rationality, self.seed, unexplained=0)
                self._state = Constraints(certain, task.priors)
        # The exact mean, so that an untaught arm plans alike under every rule and seed.
        self.estimate = replace(self._state.estimate(task.names), mean=weights)
        self._prior = self.estimate

    def _untaught(self, task: Task, rule: str) -> Learner:
        given, tuning = (self._given, self._tuning) if rule == self.rule else (rule, {})
        fresh = Learner(task, given, self.seed, **tuning)
        if task is self.task:
            fresh.world, fresh._world_of = self.world, self._world_of
        return fresh

    def _append(self, feedback: Feedback[Trajectory], meaning: str | None = None) -> None:
        before = self._state, self.estimate
        super()._append(feedback, meaning)
        self._recent = (*self._recent, before)[-UNDOABLE:]

    def _rewound(self, count: int) -> Learner | None:
        if (back := len(self.updates) - count) > len(self._recent):
            return None
        earlier, undone = Learner.__new__(Learner), set(map(id, self.updates[count:]))
        vars(earlier).update(vars(self))
        earlier._state, earlier.estimate = self._recent[-back]
        earlier._recent, earlier.updates = self._recent[:-back], self.updates[:count]
        earlier._counted = {k: each for k, each in self._counted.items() if id(each) not in undone}
        return earlier

    def _move_to(self, task: Task) -> None:
        super()._move_to(task)
        self.world = arm_world(task)

    def _update(self, feedback: Feedback[Trajectory]) -> Update:
        state, estimate = self._scored(feedback)
        change = estimate.mean - self.estimate.mean
        sentence = state.remark or describe(self.task, feedback.kind, change, state.confidence)
        if isinstance(state, Bayes) and state.belief.changed:
            sentence += f" {CONTRADICTS} The newer lesson holds."
        self._state, self.estimate = state, estimate
        return Update(feedback, estimate, state.confidence, sentence)

    def _scored(self, feedback: Feedback[Trajectory]) -> _Scored:
        anticipated, self._anticipated = self._anticipated, None
        if anticipated:
            state, world, guess, scored = anticipated
            alike = state is self._state and world is self.world and guess.id == feedback.id
            if alike and vars(guess) == vars(feedback):
                return scored
        state = self._state.updated(*self._evidence(feedback))
        return state, state.estimate(self.task.names)

    def _world_then(self, feedback: Feedback[Trajectory]) -> ArmWorld:
        return self.world if feedback.scene in ("", self._scene) else self._world_of(feedback.scene)

    def _evidence(
        self, feedback: Feedback[Trajectory]
    ) -> tuple[Feedback[Trajectory], Evidence, ArmWorld]:
        """The arguments of `Rule.updated`."""
        world = self._world_then(feedback)
        feedback = fitted(world.task, feedback)
        evidence = self.catalogue.evidence(feedback, world)
        if world.names != self.task.names:
            evidence = Reindexed(evidence, matching(self.task.names, world.names))
        return feedback, evidence, world
