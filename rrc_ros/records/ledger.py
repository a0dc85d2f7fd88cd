"""Which feedback is in force, and whose trial it is, as a recording goes by."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.bags.recording import Message
from rrc_ros.choice.feedback import Feedback
from rrc_ros.contact.events import Event
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_feedback
from rrc_ros.reward.scene import Scene, SceneObject
from rrc_ros.teaching.effort import InteractionEffort
from rrc_ros.teaching.interpreter import Interpretation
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


class Ledger:
    """Follows the recorded learner's undo, reset and freeze, and the study's trials.

    Args:
        redetected: Whether pushes and stops come as readings, in place of the recorded ones.
        rule: Replaces the recorded one.

    Attributes:
        scene, seed: The latest recorded.
        added: Objects to put into the recorded scene where it lacks them, for new features.
        events: The release of each push, stop and fault.
    """

    def __init__(self, arm: Arm, scene: Scene, redetected: bool, rule: str | None) -> None:
        self.scene, self.seed = scene, 0
        self.added: dict[str, SceneObject] = {}
        self.events: list[Event] = []
        self._joints, self._redetected, self._chosen_rule = arm.joint_names, redetected, rule
        self._whole = Trial(math.nan, math.nan, rule or "bayes")
        self._in_force: dict[str, Feedback[Trajectory]] = {}
        self._felt: list[Feedback[Trajectory]] = []
        self._replaced: set[str] = set()
        self._trials: list[Trial] = []
        self._open: Trial | None = None
        self._touch: tuple[str, Trial | None] = ("", None)
        self._frozen = False
        self._onsets: dict[str, float] = {}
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
        """Count the detector's next event."""
        if event.id != self._touch[0]:
            self._touch, self._onsets[event.id] = (event.id, self._open), event.start
        for trial in filter(None, (self._whole, self._touch[1])):
            trial.effort.add(event)
        if event.phase == "release":
            self.events.append(event)

    def add_readings(self, readings: Iterable[Interpretation]) -> None:
        """Take what the interpreter made of pushes and stops that were detected anew."""
        for reading in readings:
            if reading.status == "ignored":
                self._note(reading.id, reading.note)
            elif reading.status == "final" and self._frozen:
                self._note(reading.id, "Learning was frozen, so it teaches nothing.")
            elif reading.status == "final" and reading.feedback:
                self._felt.append(reading.feedback)
                self._keep(reading.feedback)

    def add_message(self, message: Message) -> None:
        """Take a message of the learner or of the study."""
        name, content = message
        if name == topics.SCENE.name:
            self.scene = Scene.from_json(content.json)
        elif name == topics.BELIEF.name:
            self.seed, self._frozen = content.seed, content.frozen
            self._whole.rule = self._chosen_rule or content.rule
        elif name == topics.UPDATES.name:
            self._update(content)
        elif name == topics.TRIAL.name:
            self._end_trial()
            if content.active:
                labels = content.participant, content.condition, content.trial
                self._open = Trial(self._whole.end, math.nan, "", *labels)

    def close(self) -> tuple[Trial, list[Trial]]:
        """The whole recording as one trial; and its marked trials, or else that one."""
        self._end_trial()
        whole = self._whole
        whole.feedback = list(self._in_force.values())
        for trial in self._trials:  # One may have been marked before the first sample.
            trial.start, trial.end = (max(whole.start, t) for t in (trial.start, trial.end))
        return whole, self._trials or [whole]

    def _update(self, update: Any) -> None:
        status = update.status
        if status == "reset":
            self._in_force.clear()
        elif status in ("ignored", "refused") and not self._redetected:
            self._note(update.feedback.id, update.sentence)
        elif status in ("learned", "restored", "undone") and update.feedback.source != "scene":
            feedback = read_feedback(update.feedback, self._joints)
            if self._redetected and status == "learned" and feedback.source == "detector":
                self._replaced.add(feedback.id)
                return
            for each in self._stand_ins(feedback):
                if status == "undone":
                    self._in_force.pop(each.id, None)
                else:
                    self._keep(each)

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

    def _keep(self, feedback: Feedback[Trajectory]) -> None:
        then = Scene.from_json(feedback.scene) if self.added and feedback.scene else None
        if then and then.name == self.scene.name:
            objects = then.objects | {k: v for k, v in self.added.items() if k not in then.objects}
            feedback = replace(
                feedback, scene=then.model_copy(update={"objects": objects}).to_json()
            )
        self._in_force.setdefault(feedback.id, feedback)
        if len(self._in_force) > MAX_FEEDBACK:
            raise InputError(f"It holds more than the limit of {MAX_FEEDBACK} pieces of feedback.")

    def _note(self, name: str, reason: str) -> None:
        self._untaught.setdefault(reason, []).append(self._onsets.get(name, self._whole.end))

    def _end_trial(self) -> None:
        if trial := self._open:
            trial.end, trial.rule = self._whole.end, self._whole.rule
            trial.feedback = list(self._in_force.values())
            self._trials.append(trial)
        self._open = None
