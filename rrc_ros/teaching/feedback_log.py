"""Which feedback is in force."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.reward.language.understanding import understood
from rrc_ros.reward.meaning import (
    ONLY_FEATURES,
    as_written,
    explains,
    in_hindsight,
    meaning_of,
    with_learned,
)
from rrc_ros.reward.past.feedback import past_id, scene_past
from rrc_ros.reward.task import Task
from rrc_ros.reward.traces import traced
from rrc_ros.teaching.lesson import Estimate, Update, restate


class FeedbackLog:
    """The feedback in force, in the order given. It scores none: a `Learner` does.

    Feedback may add features to the task, and all that came before it is then scored again.

    Attributes:
        task: With the features that have been learned.
        estimate: The weights now. Plan with their mean.
        updates: One for each piece of feedback, which carries its scene.
    """

    _scores = False

    def __init__(self, task: Task, rule: str = "bayes") -> None:
        self.task, self.rule, self._scene = task, rule, task.scene.to_json()
        self.estimate = Estimate(task.names, *[task.prior_weights] * 4)
        self.updates: list[Update] = []
        self._counted: dict[str, Update] = {}
        self._rehearsed: tuple[list[Update], Task, FeedbackLog] | None = None

    @property
    def feedback(self) -> list[Feedback[Trajectory]]:
        """What is in force, in order."""
        return [update.feedback for update in self.updates]

    @property
    def grows(self) -> bool:
        """Whether it may learn new features. The published rules never do."""
        return self.rule == "bayes" and self.task.scene.new_features

    def learn(self, feedback: Feedback[Trajectory]) -> Update:
        """Take feedback once. Raises `InputError`, and changes nothing, if it is malformed.

        If a push makes it clear that a feature is missing, that is added, as further feedback.
        """
        count, update = len(self.updates), self.take(feedback)
        fresh = len(self.updates) > count and feedback.kind == "correction"
        if fresh and (found := self.discover()) and found.kind == "feature":
            added = self.take(found)
            return replace(self.updates[-2], estimate=added.estimate, sentence=added.sentence)
        return update

    def discover(self) -> Feedback[Trajectory] | None:
        """The feedback that the latest pushes call for, if any. Any thread may call this."""
        return None

    def take(self, feedback: Feedback[Trajectory]) -> Update:
        """`learn` it and nothing more, as for stored feedback, which holds its own features."""
        if not isinstance(feedback, Feedback):
            raise InputError('Give a `Feedback`, such as Feedback.language("keep it upright").')
        if known := self._known(feedback):
            return known
        feedback = self._understood(feedback)
        if fresh := self._rebuilt(feedback):
            vars(self).update(vars(fresh))
        else:
            self._append(feedback)
        return self.updates[-1]

    def rehearse(self, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
        """Do the slow part of learning, in any thread. Then `take` what it returns."""
        if self._known(feedback):
            return feedback
        before, task = list(self.updates), self.task
        feedback = self._understood(feedback)
        if fresh := self._rebuilt(feedback):
            self._rehearsed = before, task, fresh
        elif feedback.kind not in ONLY_FEATURES:
            # The first demonstration plans its alternatives, which are kept.
            self.preview(feedback)
        return feedback

    def extended(self, task: Task) -> Task:
        """`task` with the features that have been learned, and with no others that once were."""
        return with_features(task, self.rule, self.feedback)

    def preview(self, feedback: Feedback[Trajectory]) -> Estimate:
        """The weights if `feedback`, such as a push that still lasts, were final."""
        return self.estimate

    def anticipate(self, feedback: Feedback[Trajectory]) -> Estimate:
        """An exact `preview`, of a push that seems over. To `take` the same then costs no time."""
        return self.estimate

    def undo(self, feedback_id: str) -> None:
        """Forget one piece of feedback, as if it had never been given."""
        kept = [each for each in self.feedback if each.id != feedback_id]
        if len(kept) == len(self.updates):
            raise InputError(f"No feedback has the id {feedback_id!r}.")
        if self.task.scene.past and feedback_id == scene_past(self.task.scene).id:
            raise InputError("That is the scene's own `past`; take it out of the scene instead.")
        index = [each.id for each in self.feedback].index(feedback_id)
        if not _reaches_back(self.feedback[index:]) and (earlier := self._rewound(index)):
            for each in kept[index:]:
                earlier.take(each)
            vars(self).update(vars(earlier))
        else:
            self.restart(self.task, self.rule, kept)

    def reset(self) -> None:
        """Forget all feedback."""
        self.restart(self.task, self.rule)

    def agrees_with(self, task: Task) -> bool:
        """Whether the feedback so far means the same in `task`, and need not be scored again."""
        return True

    def set_task(self, task: Task) -> None:
        """Go on in another scene. If its features differ, all feedback is scored again."""
        if self.agrees_with(task := self.extended(task)):
            self._move_to(task)
        else:
            self.restart(task, self.rule, self.feedback)

    def restart(self, task: Task, rule: str, feedback: Sequence[Feedback[Trajectory]] = ()) -> None:
        """Start again, with only this `feedback`. If any of it is refused, nothing changes."""
        vars(self).update(vars(self._taught(task, rule, feedback)))

    def _known(self, feedback: Feedback[Trajectory]) -> Update | None:
        return self._counted.get(feedback.id) or self._counted.get(self._key(feedback))

    def _key(self, feedback: Feedback[Trajectory]) -> str:
        return past_id(self._with_scene(feedback))

    def _with_scene(self, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
        """Feedback that names no scene was given in the present one."""
        return feedback if feedback.scene else replace(feedback, scene=self._scene)

    def _understood(self, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
        """With its scene, and with the meaning of its words or traces."""
        feedback = self._with_scene(feedback)
        if feedback.meaning or not self._scores:
            return feedback
        if feedback.kind == "language":
            return understood(feedback, self.task, self.grows, self.estimate, self.feedback)
        if feedback.kind in ONLY_FEATURES and not self.grows:
            raise InputError("The features are fixed, by the scene or by the learning rule.")
        if feedback.kind == "trace":
            return traced(feedback, self.task, self.feedback)
        if feedback.kind == "feature":
            raise InputError("A feature needs its `meaning`; say a sentence, or give traces.")
        return feedback

    def _rebuilt(self, feedback: Feedback[Trajectory]) -> FeedbackLog | None:
        """A log that ends with `feedback`, if that changes how the earlier ones are scored."""
        if fresh := self._as_rehearsed(feedback):
            return fresh
        scene, earlier = self.task.scene, self.feedback
        edits = self.grows and with_learned(scene, [feedback]) is not scene
        if not (edits or (self._scores and earlier and explains(feedback, earlier[-1]))):
            return None
        if not edits and (rewound := self._rewound(len(earlier) - 1)):  # Only the push changes.
            return rewound._followed_by([earlier[-1], feedback])
        return self._taught(self.task, self.rule, [*earlier, feedback])

    def _as_rehearsed(self, feedback: Feedback[Trajectory]) -> FeedbackLog | None:
        """The log in which `feedback` was rehearsed, with the pieces that have overtaken it."""
        if not self._rehearsed:
            return None
        before, task, fresh = self._rehearsed
        last, newer = fresh.updates[-1].feedback, self.feedback[len(before) :]
        same = before == self.updates[: len(before)] and task is self.task
        same &= fresh.rule == self.rule
        if not same or (last.id, last.meaning) != (feedback.id, feedback.meaning):
            return None
        if not newer:
            return fresh
        if _reaches_back(newer) or meaning_of(feedback).of_push:
            return None
        rewound = fresh._rewound(len(before))
        return rewound and rewound._followed_by([*newer, feedback])

    def _taught(
        self, task: Task, rule: str, feedback: Sequence[Feedback[Trajectory]]
    ) -> FeedbackLog:
        return self._untaught(with_features(task, rule, feedback), rule)._followed_by(feedback)

    def _followed_by(self, feedback: Sequence[Feedback[Trajectory]]) -> FeedbackLog:
        for each, scored in zip(feedback, in_hindsight(feedback), strict=True):
            if not self._known(each):
                self._append(self._with_scene(each), scored.meaning)
        return self

    def _append(self, feedback: Feedback[Trajectory], meaning: str | None = None) -> None:
        """Score it, by this `meaning` if later feedback has changed its own."""
        scored = feedback if meaning is None else replace(feedback, meaning=meaning)
        meant = meaning_of(scored)
        lost = {wish.feature for wish in meant.wishes} - {*self.task.names, *meant.features}
        if lost and self._scores and feedback.kind == "language":
            raise InputError(f"It was about {min(lost)}, which this scene has no feature for.")
        if feedback.kind in ONLY_FEATURES:
            update = Update(feedback, self.estimate, 1.0, "")
        else:
            update = self._update(scored)
        said = "" if feedback.kind == "correction" else restate(self.task, scored)
        sentence = f"{said} {update.sentence}".strip() or f"That {feedback.kind} changes nothing."
        self._keep(replace(update, feedback=feedback, sentence=sentence))

    def _keep(self, update: Update) -> None:
        self.estimate, feedback = update.estimate.knowing(self.task), update.feedback
        self.updates.append(replace(update, estimate=self.estimate))
        self._counted |= dict.fromkeys((feedback.id, self._key(feedback)), self.updates[-1])

    def _untaught(self, task: Task, rule: str) -> FeedbackLog:
        return FeedbackLog(task, rule)

    def _rewound(self, count: int) -> FeedbackLog | None:
        """Another, as this one was after `count` pieces, if that needs no scoring."""
        return None

    def _move_to(self, task: Task) -> None:
        self.task, self._scene = task, task.scene.to_json()

    def _update(self, feedback: Feedback[Trajectory]) -> Update:
        return Update(feedback, self.estimate, 0.0, "")


def _reaches_back(feedback: Sequence[Feedback[Trajectory]]) -> bool:
    """Whether any is about features or about a push, and so changes how earlier pieces score."""
    return any(each.features or each.renamed or each.of_push for each in map(meaning_of, feedback))


def with_features(task: Task, rule: str, feedback: Sequence[Feedback[Trajectory]]) -> Task:
    """`task` with the features that `feedback` adds under the `rule`, and no other learned ones."""
    scene = with_learned(as_written(task.scene), feedback if rule == "bayes" else ())
    return task if scene.features == task.scene.features else Task(task.arm, scene)
