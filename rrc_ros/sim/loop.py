"""The whole robot without ROS: the objects that the nodes hold, calling each other directly."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np

from rrc_ros.arm.profile import StopSignal
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Event, Sample
from rrc_ros.execution.executor import Executor, ExecutorSettings
from rrc_ros.execution.heartbeat import Pulse
from rrc_ros.planning.replanner import Replanner
from rrc_ros.reward.task import Task
from rrc_ros.teaching.history import Progress
from rrc_ros.teaching.interpreter import Interpretation, Interpreter
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Update
from rrc_ros.teaching.run_path import RunPath

PREVIEW_PERIOD = 0.1
"""A push that still lasts changes the plan at most this often [s]."""


class Recorder(Protocol):
    """Is told all that a bag must hold."""

    def sample(self, sample: Sample) -> None: ...
    def event(self, event: Event) -> None: ...
    def stop(self, stamp: float) -> None: ...
    def plan(self, stamp: float, plan_id: int, trajectory: Trajectory) -> None: ...
    def progress(self, progress: Progress) -> None: ...
    def lesson(self, stamp: float, learner: Learner) -> None: ...


class Loop:
    """Joint states go in; after any call, send `executor.take_command()` to the arm.

    Times are on the joint states' clock [s].

    Attributes:
        estimate: The weights that it plans with, which are provisional during a push.
        listener: Is told the time, and an update or a sentence, such as why nothing was learned.
    """

    def __init__(
        self, learner: Learner, settings: ExecutorSettings, recorder: Recorder | None = None
    ) -> None:
        task, self.learner, self._recorder = learner.task, learner, recorder
        self.detector, self.interpreter = Detector(task.arm), Interpreter(task)
        self.executor, self._replanner = Executor(task, settings), Replanner(task)
        self.estimate = learner.estimate
        self.listener: Callable[[float, Update | str], None] = lambda *_: None
        self._pulse, self._run = Pulse(task.arm, self.detector), RunPath()
        self._sample: Sample | None = None
        self._provisional: Feedback[Trajectory] | None = None
        self._previewed = -np.inf
        self._stale = False
        self._detour: Trajectory | None = None
        if recorder:
            recorder.lesson(0.0, learner)

    def sense(self, sample: Sample) -> None:
        """Take the next joint state."""
        self._sample = sample
        if self._recorder:
            self._recorder.sample(sample)
        self._react(self.detector.update(sample), sample.time)

    def signal(self, now: float, signal: StopSignal, value: object) -> None:
        """Take the value of one of the driver's stop signals."""
        self._halt(self.detector.status(signal, value), now)

    def stop(self, now: float) -> None:
        """A person presses the stop button."""
        self._halt(self.detector.stop("the stop button"), now)

    def set_task(self, task: Task, now: float) -> None:
        """Go on in another scene."""
        self.learner.set_task(task)
        self.interpreter.task, self.estimate = task, self.learner.estimate
        self._replanner.set_task(task)
        self.executor.set_task(task, now)

    def tick(self, now: float) -> None:
        """Do what the nodes do on their timers. Call it every `executor.TICK`."""
        self._react(self.detector.tick(now), now)
        self.executor.on_heartbeat(self._pulse.beat(now, self._sample))
        self.executor.tick(now)
        self._report(now)
        if self._provisional and abs(now - self._previewed) >= PREVIEW_PERIOD:
            self.estimate, self._stale = self.learner.preview(self._provisional), True
            self._detour = self.learner.detour(self._provisional)
            self._provisional, self._previewed = None, now
        self._replan(now)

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
            self._learn(self.interpreter.add_event(event), now)
        if any(event.phase == "onset" for event in events):  # As the node does on a heartbeat.
            self.executor.tick(now)

    def _report(self, now: float) -> None:
        progress = self.executor.progress(now)
        if self._recorder:
            self._recorder.progress(progress)
        self._learn(self.interpreter.add_progress(progress), now)

    def _learn(self, readings: Iterable[Interpretation], now: float) -> None:
        for reading in readings:
            if reading.status == "provisional":
                self._provisional = reading.feedback
                continue
            if reading.feedback is None:
                self.listener(now, reading.note)
            else:
                self.listener(now, self.learner.learn(reading.feedback))
                self._detour = self.learner.detour(reading.feedback)
                if self._recorder:
                    self._recorder.lesson(now, self.learner)
            self._stale |= self.estimate is not self.learner.estimate
            self._provisional, self.estimate = None, self.learner.estimate

    def _replan(self, now: float) -> None:
        request = self.executor.request(now)
        if request is None or (self._replanner.answered(request) and not self._stale):
            return
        plan = self._replanner.answer(request, self.estimate.mean, self._detour)
        self._stale, self._detour = False, None
        if plan is None:
            return
        self.executor.on_plan(plan, now)
        if self.executor.plan is plan and plan.trajectory is not None:
            if self._recorder:
                self._recorder.plan(now, plan.id, plan.trajectory)
            if scene := self._run.add(self.learner.task, plan.trajectory):
                self._learn(self.interpreter.add_plan(plan.id, plan.trajectory, scene), now)
