"""A recording's feedback, and whose trial each piece belongs to."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.bags.recording import Message
from rrc_ros.choice.feedback import Feedback
from rrc_ros.contact.events import Event
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_event, read_plan, read_progress
from rrc_ros.interface.operations import Operation, OperationReader
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.effort import InteractionEffort
from rrc_ros.teaching.feedback_log import FeedbackLog
from rrc_ros.teaching.lesson import Update
from rrc_ros.teaching.pipeline import Listener, Pipeline, Status
from rrc_ros.teaching.profiles import MAX_FEEDBACK

_SAME_PUSH = 0.3  # Two detectors' pushes that begin this close together are one [s].


@dataclass
class Trial:
    """A stretch of a recording, from `start` to `end` on its axis [s].

    Attributes:
        rule: The learner's at its end.
        effort: Of the touches and stops that began in it.
        feedback: All that was in force at its end, from before it too.
    """

    start: float
    end: float
    rule: str
    participant: str = ""
    condition: str = ""
    name: str = ""
    effort: InteractionEffort = field(default_factory=InteractionEffort)
    feedback: list[Feedback[Trajectory]] = field(default_factory=list)


class Ledger(Listener):
    """Feeds a recording to a `pipeline` that only collects, and notes the study's trials.

    Args:
        redetected: Whether pushes and stops are felt anew, in place of the recorded ones.
        rule: Replaces the recorded one.
        furnishing: A scene whose objects are added to the recorded one, for new features.

    Attributes:
        scene, seed: The latest recorded.
        events: The release of each push, stop, contact and fault.
    """

    def __init__(
        self, task: Task, redetected: bool, rule: str | None, furnishing: Scene | None
    ) -> None:
        self.scene, self.seed, self._arm = task.scene, 0, task.arm
        self.events: list[Event] = []
        self.pipeline = Pipeline(FeedbackLog(task))
        self.pipeline.listeners.append(self)
        self._operations = OperationReader(task.arm.joint_names)
        self._redetected, self._rule, self._furnishing = redetected, rule, furnishing
        self._whole = Trial(math.nan, math.nan, "")
        self._felt: list[Feedback[Trajectory]] = []
        self._replaced: set[str] = set()
        self._trials: list[Trial] = []
        self._open: Trial | None = None
        self._onsets: dict[str, tuple[float, Trial | None]] = {}
        self._untaught: dict[str, list[float]] = {}

    @property
    def notes(self) -> list[str]:
        """Each reason why something taught nothing, after the times from the first sample."""
        notes = []
        for reason, stamps in self._untaught.items():
            times = ", ".join(f"{stamp - self._whole.start:.1f}" for stamp in stamps[:5])
            more = f", and {len(stamps) - 5} more times" if stamps[5:] else ""
            notes.append(f"At {times} s{more}: {reason}")
        return notes

    def tick(self, now: float) -> None:
        """Take the stamp of the next sample [s]."""
        if math.isnan(self._whole.start):
            self._whole.start = now
        self._whole.end = now

    def add_event(self, event: Event) -> None:
        """Take the detector's next event."""
        _, trial = self._onsets.setdefault(event.id, (event.start, self._open))
        for each in filter(None, (self._whole, trial)):
            each.effort.add(event)
        if event.phase == "release":
            self.events.append(event)
        if self._redetected:
            self.pipeline.add_event(event)

    def add_message(self, message: Message) -> None:
        """Take a message of one of rrc's nodes."""
        name, content = message
        if name == topics.STATUS.name:
            self.pipeline.add_progress(read_progress(content))
        elif name == topics.ACTIVE_PLAN.name:
            self.pipeline.add_plan(read_plan(content, self._arm.joint_names))
        elif name == topics.CONTACT.name:
            self.add_event(read_event(content))
        elif name == topics.TRIAL.name:
            self._end_trial()
            if content.active:
                labels = content.participant, content.condition, content.trial
                self._open = Trial(self._whole.end, math.nan, "", *labels)
        elif name == topics.UPDATES.name and content.status in ("ignored", "refused"):
            if not self._redetected:
                self._note(content.feedback.id, content.sentence)
        else:
            self.seed = content.seed if name == topics.BELIEF.name else self.seed
            for operation in self._operations.read(name, content):
                self._carry_out(operation)

    def close(self) -> tuple[Trial, list[Trial]]:
        """The whole recording as one trial; and its marked trials, or else that one."""
        self.pipeline.finish()
        self._end_trial()
        whole = self._concluded(self._whole)
        for trial in self._trials:  # One may have been marked before the first sample.
            trial.start, trial.end = (max(whole.start, t) for t in (trial.start, trial.end))
        return whole, self._trials or [whole]

    def on_update(self, status: Status, update: Update) -> None:
        if len(self.pipeline.learner.updates) > MAX_FEEDBACK:
            raise InputError(f"It holds more than the limit of {MAX_FEEDBACK} pieces of feedback.")
        if status == "ignored":
            self._note(update.feedback.id, update.sentence)
        elif status == "learned" and update.feedback.source == "detector":
            self._felt.append(update.feedback)

    def _carry_out(self, operation: Operation) -> None:
        (name, value), pipeline = operation, self.pipeline
        if name == "felt" and self._redetected:
            self._replaced.add(value.id)
        elif name in ("felt", "give"):
            for each in self._stand_ins(value):
                pipeline.give(each)
        elif name == "undo":
            in_force = {each.id for each in pipeline.learner.feedback}
            for each_id in in_force.intersection(each.id for each in self._stand_ins(value)):
                pipeline.undo(each_id)
        elif name == "set_scene":
            self.scene = Scene.from_json(value)
            # A bag runs none of the code that its scene names.
            plain = {"features": {"height": FeatureEntry(type="height")}, "feedback": ()}
            safe = self.scene.model_copy(update=plain) if self.scene.classes else self.scene
            pipeline.set_task(Task(self._arm, safe))
        elif name == "reset":
            pipeline.reset()
        else:
            getattr(pipeline, name)(value)

    def _stand_ins(self, recorded: Feedback[Trajectory]) -> list[Feedback[Trajectory]]:
        """Itself, or else the same push or stop as detected anew, whose id may differ."""
        if recorded.id not in self._replaced:
            return [recorded]
        return [
            felt
            for felt in self._felt
            if (felt.kind, felt.text) == (recorded.kind, recorded.text)
            and abs(felt.time - recorded.time) < _SAME_PUSH
        ]

    def _furnished(self, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
        then = Scene.from_json(feedback.scene) if self._furnishing and feedback.scene else None
        if not (then and self._furnishing and then.name == self.scene.name):
            return feedback
        objects = self._furnishing.objects | then.objects
        return replace(feedback, scene=then.model_copy(update={"objects": objects}).to_json())

    def _note(self, name: str, reason: str) -> None:
        stamp, _ = self._onsets.get(name, (self._whole.end, None))
        self._untaught.setdefault(reason, []).append(stamp)

    def _concluded(self, trial: Trial) -> Trial:
        log = self.pipeline.learner
        trial.end, trial.rule = self._whole.end, self._rule or log.rule
        trial.feedback = list(map(self._furnished, log.feedback))
        return trial

    def _end_trial(self) -> None:
        if self._open:
            self._trials.append(self._concluded(self._open))
        self._open = None
