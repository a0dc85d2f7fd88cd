"""Which feedback is in force."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.reward.past.feedback import past_id, scene_past
from rrc_ros.reward.task import Task
from rrc_ros.teaching.lesson import Estimate, Update


class FeedbackLog:
    """The feedback in force, in the order given. It scores none: a `Learner` does.

    Attributes:
        estimate: The weights now. Plan with their mean.
        updates: One for each piece of feedback, which carries its scene.
    """

    def __init__(self, task: Task, rule: str = "bayes") -> None:
        self.task, self.rule, self._scene = task, rule, task.scene.to_json()
        self.estimate = Estimate(task.names, *[task.prior_weights] * 4)
        self.updates: list[Update] = []
        self._counted: dict[str, Update] = {}

    @property
    def feedback(self) -> list[Feedback[Trajectory]]:
        """What is in force, in order."""
        return [update.feedback for update in self.updates]

    def learn(self, feedback: Feedback[Trajectory]) -> Update:
        """Take feedback once. Raises `InputError`, and changes nothing, if it is malformed."""
        if not isinstance(feedback, Feedback):
            raise InputError('Give a `Feedback`, such as Feedback.language("keep it upright").')
        feedback = replace(feedback, scene=feedback.scene or self._scene)
        keys = feedback.id, past_id(feedback)
        if known := next(filter(None, map(self._counted.get, keys)), None):
            return known
        self.updates.append(self._update(feedback))
        self._counted |= dict.fromkeys(keys, self.updates[-1])
        return self.updates[-1]

    def preview(self, feedback: Feedback[Trajectory]) -> Estimate:
        """The weights if `feedback`, such as a push that still lasts, were final."""
        return self.estimate

    def undo(self, feedback_id: str) -> None:
        """Forget one piece of feedback, as if it had never been given."""
        kept = [each for each in self.feedback if each.id != feedback_id]
        if len(kept) == len(self.updates):
            raise InputError(f"No feedback has the id {feedback_id!r}.")
        if self.task.scene.past and feedback_id == scene_past(self.task.scene).id:
            raise InputError("That is the scene's own `past`; take it out of the scene instead.")
        self.restart(self.task, self.rule, kept)

    def reset(self) -> None:
        """Forget all feedback."""
        self.restart(self.task, self.rule)

    def agrees_with(self, task: Task) -> bool:
        """Whether the feedback so far means the same in `task`, and need not be scored again."""
        return True

    def set_task(self, task: Task) -> None:
        """Go on in another scene. If its features differ, all feedback is scored again."""
        if self.agrees_with(task):
            self._move_to(task)
        else:
            self.restart(task, self.rule, self.feedback)

    def restart(self, task: Task, rule: str, feedback: Sequence[Feedback[Trajectory]] = ()) -> None:
        """Start again, with only this `feedback`. If any of it is refused, nothing changes."""
        fresh = self._untaught(task, rule)
        for each in feedback:
            fresh.learn(each)
        vars(self).update(vars(fresh))

    def _untaught(self, task: Task, rule: str) -> FeedbackLog:
        return FeedbackLog(task, rule)

    def _move_to(self, task: Task) -> None:
        self.task, self._scene = task, task.scene.to_json()

    def _update(self, feedback: Feedback[Trajectory]) -> Update:
        return Update(feedback, self.estimate, 0.0, "")
