"""A bag of a run that has no ROS, with the same topics as the recorder node's."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rrc_ros.bags.recorded import ROBOT, robot_fields
from rrc_ros.bags.wire import serialize
from rrc_ros.bags.writer import BagWriter
from rrc_ros.contact.events import Event, Sample
from rrc_ros.execution.progress import Progress
from rrc_ros.interface import messages, topics
from rrc_ros.interface.messages import header_fields
from rrc_ros.interface.publisher import BeliefPublisher
from rrc_ros.planning.requests import Plan
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.pipeline import Pipeline

_FLUSH_PERIOD = 2.0  # [s]


class BagRecorder:
    """Use it in a `with` block, and call it in the order in which things happen.

    Stamps are those of the joint states [s]. The bag's robot reads its efforts from these samples.
    """

    def __init__(self, folder: Path, task: Task) -> None:
        self._joints, self._bag = list(task.arm.joint_names), BagWriter(folder)
        self._states = topics.joint_states(task.arm.profile.driver)
        profile, effort = task.arm.profile, task.arm.profile.effort
        kind = "torque" if effort.kind == "torque" else "external"  # A wrench is joint torque now.
        effort = effort.model_copy(update={"kind": kind, "topic": None})
        profile = profile.model_copy(update={"effort": effort})
        self._opening = [
            (ROBOT, robot_fields(profile, task.arm.urdf)),
            (topics.SCENE, {"json": task.scene.to_json()}),
        ]
        self._flushed = self._now = 0.0

    def __enter__(self) -> BagRecorder:
        return self

    def __exit__(self, *_: object) -> None:
        self._bag.close()

    def sample(self, sample: Sample) -> None:
        """One joint state."""
        fields = sample._asdict() | {"name": self._joints, "header": header_fields(sample.time)}
        del fields["time"]
        self._write(self._states, sample.time, fields)
        if abs(sample.time - self._flushed) > _FLUSH_PERIOD:
            self._bag.flush()
            self._flushed = sample.time

    def event(self, event: Event) -> None:
        """The detector's next event."""
        self._write(topics.CONTACT, event.end, messages.flat_fields(event))

    def stop(self, stamp: float) -> None:
        """A person's stop that leaves no trace in the torques, as by a button."""
        self._write(topics.STOP_REQUEST, stamp, header_fields(stamp))

    def plan(self, stamp: float, plan: Plan) -> None:
        """A plan that the executor has accepted."""
        self._write(topics.ACTIVE_PLAN, stamp, messages.plan_fields(plan, self._joints, stamp))

    def progress(self, progress: Progress) -> None:
        """The executor's next report."""
        fields = messages.progress_fields(progress) | {"simulated": True}
        self._write(topics.STATUS, progress.stamp, fields)

    def trial(self, participant: str = "", condition: str = "", trial: str = "") -> None:
        """Mark the start of a trial; with no labels, its end."""
        labels = {"participant": participant, "condition": condition, "trial": trial}
        mark = {"header": header_fields(self._now), "active": bool(participant)}
        self._write(topics.TRIAL, self._now, labels | mark)

    def follow(self, pipeline: Pipeline, learner: Learner) -> None:
        """Record the belief of a `pipeline` around `learner`, and all that comes out of it."""

        def send(topic: topics.Topic, fields: dict[str, Any]) -> None:
            self._write(topic, self._now, fields)

        def labels() -> tuple[str, str]:
            return "", pipeline.profile.name if pipeline.profile else ""

        pipeline.listeners.append(BeliefPublisher(learner, send, lambda: self._now, labels))
        pipeline.announce("The learner has started.")

    def _write(self, topic: topics.Topic, stamp: float, fields: dict[str, Any]) -> None:
        self._now, queued, self._opening = stamp, [*self._opening, (topic, fields)], []
        for each, content in queued:
            self._bag.write(each, round(stamp * 1e9), serialize(each.type, content))
