"""A recording's feedback, and whose trial each piece belongs to."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import reduce
from typing import Any

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.bags.recording import Message
from rrc_ros.choice.feedback import Feedback
from rrc_ros.contact.events import Event, Sample
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_estimate, read_event, read_plan, read_progress
from rrc_ros.interface.operations import Operation, OperationReader
from rrc_ros.records.measures import WAY_PERIOD
from rrc_ros.records.trials import Trial, joined, parts
from rrc_ros.reward.meaning import as_written
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.feedback_log import FeedbackLog
from rrc_ros.teaching.lesson import Estimate, Update
from rrc_ros.teaching.pipeline import Listener, Pipeline, Status
from rrc_ros.teaching.profiles import MAX_FEEDBACK

_SAME_PUSH = 0.3  # Two detectors' pushes that begin this close together are one [s].


class Ledger(Listener):
    """Feeds a recording to a `pipeline` that only collects, and notes the study's trials.

    Args:
        redetected: Whether pushes and stops are felt anew, in place of the recorded ones.
        rule: Replaces the recorded one.
        furnishing: A scene whose objects are added to the recorded one, for new features.

    Attributes:
        scene, seed: The latest recorded.
        revision: Of the first belief, which tells the order in which recordings were made.
        events: The release of each push, stop, contact and fault.
        told: By its id, the recorded learner's weights, confidence and sentence for each piece.
            Under no id are the weights with which it began.
    """

    def __init__(
        self, task: Task, redetected: bool, rule: str | None, furnishing: Scene | None
    ) -> None:
        self.scene, self.seed, self.revision, self._arm = task.scene, 0, 0, task.arm
        self.told: dict[str, tuple[Estimate, float, str]] = {}
        self.events: list[Event] = []
        self.pipeline = Pipeline(FeedbackLog(task))
        self.pipeline.listeners.append(self)
        self._operations = OperationReader(task.arm.joint_names)
        self._redetected, self._rule, self._furnishing = redetected, rule, furnishing
        self._start = self._now = math.nan
        self._stretches, self._profile = [Trial(math.nan, math.nan, "")], ""
        self._learned: Estimate | None = None
        self._moving, self._sampled = False, -math.inf
        self._felt: list[Feedback[Trajectory]] = []
        self._replaced: set[str] = set()
        self._trials: list[Trial] = []
        self._open: Trial | None = None
        self._onsets: dict[str, tuple[float, Trial, Trial | None]] = {}
        self._untaught: dict[str, list[float]] = {}

    def notes(self, part: Trial) -> list[str]:
        """Each reason why something in `part` taught nothing, after the times from its start."""
        notes = []
        for reason, every in self._untaught.items():
            stamps = [stamp for stamp in every if not (stamp < part.start or stamp > part.end)]
            times = ", ".join(f"{stamp - part.start:.1f}" for stamp in stamps[:5])
            more = f", and {len(stamps) - 5} more times" if stamps[5:] else ""
            notes += [f"At {times} s{more}: {reason}"] * bool(stamps)
        return notes

    def tick(self, sample: Sample) -> None:
        """Take the next sample."""
        self._now = now = sample.time
        if math.isnan(self._start):
            self._start = now
        if self._open and self._moving and abs(now - self._sampled) > WAY_PERIOD - 1e-6:
            self._sampled = now
            self._open.way += [sample.position] * math.isfinite(sample.position.sum())

    def add_event(self, event: Event) -> None:
        """Take the detector's next event."""
        onset = event.start, self._stretches[-1], self._open
        for each in filter(None, self._onsets.setdefault(event.id, onset)[1:]):
            each.effort.add(event)
        if event.phase == "release":
            self.events.append(event)
        if self._redetected:
            self.pipeline.add_event(event)

    def add_message(self, message: Message) -> None:
        """Take a message of one of rrc's nodes."""
        name, content = message
        if name == topics.STATUS.name:
            self._moving = content.state == "moving"
            if self._redetected:
                self.pipeline.add_progress(read_progress(content))
        elif name == topics.ACTIVE_PLAN.name:
            self.pipeline.add_plan(read_plan(content, self._arm.joint_names))
        elif name == topics.CONTACT.name:
            self.add_event(read_event(content))
        elif name == topics.TRIAL.name:
            self._end_trial()
            if content.active:
                labels = content.participant, content.condition, content.trial
                self._open = Trial(self._now, math.nan, "", *labels, began=self._learned)
                self._cut()
        elif name == topics.UPDATES.name and content.status in ("ignored", "refused"):
            if not self._redetected:
                self._note(content.feedback.id, content.sentence)
        else:
            if name == topics.BELIEF.name:
                self._follow_belief(content)
            for operation in self._operations.read(name, content):
                self._carry_out(operation)
            if name == topics.UPDATES.name and content.status != "provisional":
                self._follow_update(content)

    def close(self) -> tuple[Trial, list[Trial], list[Trial]]:
        """The whole recording as one trial, each person's part of it, and its marked trials."""
        self.pipeline.finish()
        self._end_trial()
        self._conclude(self._stretches[-1])
        for trial in (*self._stretches, *self._trials):  # It may begin before the first sample.
            trial.start, trial.end = (max(self._start, t) for t in (trial.start, trial.end))
        unlabelled = (replace(each, participant="", condition="") for each in self._stretches)
        return reduce(joined, unlabelled), parts(self._stretches), self._trials

    def on_update(self, status: Status, update: Update) -> None:
        if len(self.pipeline.learner.updates) > MAX_FEEDBACK:
            raise InputError(f"It holds more than the limit of {MAX_FEEDBACK} pieces of feedback.")
        if status == "ignored":
            self._note(update.feedback.id, update.sentence)
        elif status == "learned":
            self._stretches[-1].given.add(update.feedback.id)
            self._felt += [update.feedback] * (update.feedback.source == "detector")
        elif status == "undone":
            self._stretches[-1].withdrawn.append(update.feedback)

    def _follow_belief(self, belief: Any) -> None:
        self.seed, self.revision = belief.seed, self.revision or belief.revision
        if (belief.profile, belief.rule) != (self._profile, self.pipeline.learner.rule):
            self._cut()
        self._profile = belief.profile

    def _follow_update(self, update: Any) -> None:
        self._learned, name = read_estimate(update.estimate), update.feedback.id
        if update.status in ("learned", "restored"):
            self.told[name] = self._learned, update.confidence, update.sentence
        if update.status == "reset" and not self.told:
            self.told[""] = self._learned, math.nan, ""
        if update.status == "restored":
            self._stretches[-1].given.discard(name)

    def _cut(self) -> None:
        """Begin another stretch, which may turn out to be someone else's."""
        self._conclude(self._stretches[-1])
        labels = (self._open.participant, self._open.condition) if self._open else ("", "")
        self._stretches.append(Trial(self._now, math.nan, "", *labels))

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
            self.scene = as_written(Scene.from_json(value))
            # A bag runs none of the code that its scene names.
            plain = {"features": {"height": FeatureEntry(type="height")}, "feedback": ()}
            safe = self.scene.model_copy(update=plain) if self.scene.classes else self.scene
            pipeline.set_task(Task(self._arm, safe))
        elif name == "reset":
            self._cut()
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
        stamp = self._onsets[name][0] if name in self._onsets else self._now
        self._untaught.setdefault(reason, []).append(stamp)

    def _conclude(self, trial: Trial) -> None:
        log = self.pipeline.learner
        trial.end, trial.rule, trial.profile = self._now, self._rule or log.rule, self._profile
        trial.feedback = list(map(self._furnished, log.feedback))
        trial.learned = self._learned
        trial.scene = None if self._furnishing or self.scene.classes else self.scene

    def _end_trial(self) -> None:
        if self._open:
            self._conclude(self._open)
            self._trials.append(self._open)
        self._open = None
