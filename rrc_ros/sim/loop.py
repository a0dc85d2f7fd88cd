"""The whole robot without ROS: the objects that the nodes hold, calling each other directly."""

from __future__ import annotations

from collections.abc import Callable

from rrc_ros.arm.profile import StopSignal
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Event, Sample
from rrc_ros.execution.executor import Executor, ExecutorSettings
from rrc_ros.execution.heartbeat import Pulse
from rrc_ros.execution.sequencer import Sequencer
from rrc_ros.planning.replanner import Replanner
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Update
from rrc_ros.teaching.pipeline import Listener, Pipeline, Status
from rrc_ros.teaching.profiles import Profile


class Loop(Listener):
    """Joint states go in; after any call, send `executor.take_command()` to the arm.

    Times are on the joint states' clock [s].

    Attributes:
        pipeline: Takes other feedback, undo, and changes of rule or scene.
        sequencer: Runs tasks of several steps. Pass its commands to the gripper, and reports back.
        listener: Is told the time, and an update or a sentence, such as why nothing was learned.
    """

    def __init__(
        self,
        learner: Learner,
        settings: ExecutorSettings,
        recorder: BagRecorder | None = None,
        profile: Profile | None = None,
    ) -> None:
        task, self.learner, self._recorder = learner.task, learner, recorder
        self.detector, self.pipeline = Detector(task.arm), Pipeline(learner, profile)
        self.interpreter, self._replanner = self.pipeline.interpreter, Replanner(task)
        self.executor = Executor(task.arm, task.layout, task.motion_goal, settings)
        self.sequencer = Sequencer(self.executor)
        self.listener: Callable[[float, Update | str], None] = lambda *_: None
        self._pulse, self._now, self._stale = Pulse(task.arm, self.detector), 0.0, False
        self._sample: Sample | None = None
        if recorder:
            recorder.follow(self.pipeline, learner)
        self.pipeline.listeners.append(self)

    def sense(self, sample: Sample) -> None:
        """Take the next joint state."""
        self._sample, self._now = sample, sample.time
        if self._recorder:
            self._recorder.sample(sample)
        self._react(self.detector.update(sample), sample.time)

    def signal(self, now: float, signal: StopSignal, value: object) -> None:
        """Take the value of one of the driver's stop signals."""
        self._halt(self.detector.status(signal, value), now)

    def stop(self, now: float) -> None:
        """A person presses the stop button."""
        self._halt(self.detector.stop("the stop button"), now)

    def tick(self, now: float) -> None:
        """Do what the nodes do on their timers. Call it every `executor.TICK`."""
        self._now = now
        self._react(self.detector.tick(now), now)
        self.executor.on_heartbeat(beat := self._pulse.beat(now, self._sample))
        self.executor.tick(now)
        self.sequencer.tick(now)
        if layout := self.sequencer.take_layout():
            self.pipeline.set_task(self.learner.task.within(layout))
        self._react(self.detector.handle(self.executor.handling), now)
        progress = self.executor.progress(now)
        if self._recorder:
            self._recorder.progress(progress)
        self.pipeline.add_progress(progress, [beat.position])
        self._replan(now)

    def on_scene(self, pipeline: Pipeline) -> None:
        task = self.learner.task
        self._replanner.set_task(task)
        self.executor.set_scene(task.layout, task.motion_goal, self._now)

    def on_belief(self, pipeline: Pipeline) -> None:
        self._stale = True

    def on_update(self, status: Status, update: Update) -> None:
        if status in ("learned", "ignored", "refused"):
            self.listener(self._now, update if status == "learned" else update.sentence)

    def _halt(self, events: list[Event], now: float) -> None:
        """React to a stop that leaves no trace in the torques."""
        if self._recorder and any(event.kind == "off" for event in events):
            self._recorder.stop(now)
        self._react(events, now)

    def _react(self, events: list[Event], now: float) -> None:
        if events:  # A hold starts from the newest position.
            self.executor.on_heartbeat(self._pulse.beat(now, self._sample))
        for event in events:
            if self._recorder:
                self._recorder.event(event)
            self.executor.on_event(event, now)
            self.pipeline.add_event(event)
        if any(event.phase == "onset" for event in events):  # As the node does on a heartbeat.
            self.executor.tick(now)

    def _replan(self, now: float) -> None:
        request, pipeline = self.executor.request(now), self.pipeline
        if request is None or (self._replanner.answered(request) and not self._stale):
            return
        weights = (pipeline.estimate if pipeline.provisional else self.learner.estimate).mean
        plan = self._replanner.answer(request, weights, self.learner.detour(pipeline.cause))
        self._stale = False
        if plan is None:
            return
        self.executor.on_plan(plan, now)
        if self.executor.plan is plan:
            if self._recorder:
                self._recorder.plan(now, plan)
            pipeline.add_plan(plan)
