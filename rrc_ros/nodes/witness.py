"""The learner's view of the arm: pushes, stops, guided motion, and the run that they belong to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.interface import messages, topics
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.teaching.interpreter import Interpretation, Interpreter
from rrc_ros.teaching.run_path import RunPath, demonstration

_PLANLESS = ("comparison", "demonstration", "language", "proxy", "initial_state")
_LONGEST_GUIDING = 15_000  # Statuses; ten minutes.


class Witness:
    """Feeds an `Interpreter` from the topics, and gives each of its readings to `take`.

    Attributes:
        now: The executor's last stamp, on the joint states' clock [s].
    """

    def __init__(self, node: RrcNode, take: Callable[[Interpretation], None]) -> None:
        self._node, self._take = node, take
        self._interpreter = Interpreter(node.task)
        self.now = 0.0
        self._run = RunPath()
        self._guided: list[Array] | None = None
        self._send_run = node.sender(topics.LAST_RUN)
        self._heartbeats = node.inbox(topics.HEARTBEAT)
        node.listen(topics.ACTIVE_PLAN._replace(qos="history"), self._on_plan)  # Miss none.
        node.listen(topics.STATUS, self._on_status)
        node.listen(topics.CONTACT, self._on_event)

    def completed(self, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
        """Feedback that needs a plan and names none is about the present or last run."""
        if feedback.plan is not None or (feedback.kind in _PLANLESS and not feedback.available):
            return feedback
        return replace(feedback, plan=self._run.path, scene=feedback.scene or self._run.scene)

    def _on_event(self, message: Any) -> None:
        self._pass(self._interpreter.add_event(messages.read_event(message)))

    def _on_plan(self, message: Any) -> None:
        plan = messages.read_plan(message, self._node.joints)
        if plan.trajectory and (scene := self._run.add(self._node.task, plan.trajectory)):
            self._pass(self._interpreter.add_plan(plan.id, plan.trajectory, scene))
            self._send_run(messages.trajectory_fields(self._run.path, self._node.joints))

    def _on_status(self, message: Any) -> None:
        progress = messages.read_progress(message)
        self.now, self._interpreter.task = progress.stamp, self._node.task
        self._pass(self._interpreter.add_progress(progress))
        if message.state == "guiding":
            self._guided = self._guided or []
            if len(self._guided) < _LONGEST_GUIDING:
                self._guided += [np.array(beat.position) for beat in self._heartbeats]
        elif self._guided is not None:
            guided, self._guided = self._guided, None
            self._take(self._shown(guided, message.state))

    def _shown(self, guided: list[Array], state: str) -> Interpretation:
        name = f"guided-{self.now:.3f}"
        if state != "idle":
            return Interpretation(
                name, "ignored", note="The guiding was cut short, so it teaches nothing."
            )
        try:
            path = demonstration(self._node.task, guided)
        except InputError as error:
            return Interpretation(name, "ignored", note=str(error))
        shown = Feedback("demonstration", paths=(path,), id=name, source="guiding", time=self.now)
        return Interpretation(name, "final", shown)

    def _pass(self, readings: Iterable[Interpretation]) -> None:
        for reading in readings:
            self._take(reading)
