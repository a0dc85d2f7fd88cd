"""The operator of `rrc demo`: it sends the arm off again, and tells what happens."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from typing import Any, get_args

import numpy as np
import rclpy

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import RrcError
from rrc_ros.geometry.steps import Code
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_time, read_trajectory
from rrc_ros.interface.topics import Service, Topic
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.sim.routine import Operator, Situation

TIME_LIMIT = 75.0
"""No further run begins unless it should end this long after the demo began [s]."""
START_PATIENCE, ANSWER_PATIENCE = 120.0, 10.0
"""For the nodes to come up, and for a service to answer [s]."""

_NAP = 0.05  # [s]
_LAST_NEWS = 0.5  # For a push to become a lesson, or a lesson a plan [s].
_HOLDS = {"stopped": "The arm is stopped", "paused": "The arm is paused", "fault": "The arm holds"}


class DemoOperator(RrcNode, Operator):
    """Hears only what any node could.

    Args:
        say: Takes the time since the arm first moved [s], and a line of the story.

    Attributes:
        check: Is called while it waits, and raises if a node has died.
    """

    def __init__(self, say: Callable[[float, str], None]) -> None:
        super().__init__("demo")
        self._say, self._began = say, time.monotonic()
        readers: dict[Topic, Callable[[Any], None]] = {
            topics.STATUS: self._on_status,
            topics.CONTACT: self._on_event,
            topics.UPDATES: self._on_update,
            topics.ACTIVE_PLAN: self._on_plan,
            topics.CONSOLE_ADDRESS: lambda address: say(0.0, f"Open {address.data}"),
        }
        self._readers = [(self.inbox(topic), reader) for topic, reader in readers.items()]
        calls = (topics.START, topics.RESUME, topics.GET_LESSON)
        self._calls = {service: self.client(service) for service in calls}
        self._state, self._reason, self._runs, self._touched = "", "", 0, False
        self._cause = self._step = ""
        self._stamp = self._first_stamp = self._taught = 0.0
        self._touches, self._set_off, self._last_news = 0, 0.0, _LAST_NEWS
        self.check: Callable[[], None] = lambda: None
        self._plan: Trajectory | None = None
        self._replaced: Trajectory | None = None  # By the last lesson.

    def watch(self) -> None:
        """Tell the story until Ctrl-C."""
        self._let_pass(np.inf)

    def lesson(self) -> dict[str, Any]:
        """The learner's `prior`, `weights` and `feedback`."""
        return dict(json.loads(self._call(topics.GET_LESSON).json))

    def start(self) -> None:
        if self._first_stamp:
            self._call(topics.START)
        self._await(lambda: self._first_stamp, START_PATIENCE, "set off")  # The first is by itself.
        self._set_off = time.monotonic()

    def _situation(self) -> Situation:
        seen = self._state, self._reason, self._runs, self._touched, self._touches
        return Situation(*seen, self._cause, self._reason if self._cause in get_args(Code) else "")

    def _has_time(self) -> bool:
        """For another run like the last, and the way back to the start."""
        now = time.monotonic()
        return now - self._began + (now - self._set_off) + self.task.duration <= TIME_LIMIT

    def _resume(self) -> bool:
        """A busy machine can stall a node, and the arm never restarts by itself."""
        if resumed := bool(self._call(topics.RESUME).success):
            self._tell("The demo resumes it, as an operator would.")
            self._state, self._cause = "resumed", ""
        return resumed

    def _let_pass(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        end = time.monotonic() + seconds
        while not (done := bool(until())) and time.monotonic() < end:
            self.check()
            rclpy.spin_once(self, timeout_sec=_NAP)
            for inbox, reader in self._readers:
                for message in inbox:
                    reader(message)
        return done

    def _call(self, service: Service) -> Any:
        client = self._calls[service]
        if client.wait_for_service(ANSWER_PATIENCE):
            answer = client.call_async(client.srv_type.Request())
            rclpy.spin_until_future_complete(self, answer, timeout_sec=ANSWER_PATIENCE)
            if answer.done():
                return answer.result()
        raise RrcError(f"The service {service.name} does not answer.")

    def _tell(self, line: str) -> None:
        if self._first_stamp:  # Stalls while the nodes start are no part of the story.
            self._say(self._stamp - self._first_stamp, line)

    def _on_status(self, status: Any) -> None:
        self._stamp = read_time(status.header.stamp)
        if self._stamp > self._taught + _LAST_NEWS and status.state == "moving":
            self._tell_of_new_plan()
        if status.runs > self._runs:
            self._tell("The task is done." if self.task.scene.steps else "The arm is at its goal.")
        if status.step and status.step != self._step:
            self._first_stamp = self._first_stamp or self._stamp
            self._tell(f"Run {status.runs + 1}: {status.step}.")
        if status.state != self._state:
            if status.state in _HOLDS:
                self._tell(f"{_HOLDS[status.state]}: {status.reason}")
            elif status.state == "waiting":
                self._tell(f"The arm waits: {status.reason}")
            elif status.step:
                self._replaced = self._replaced if status.state == "moving" else None
            elif status.state == "moving" and self._state not in (*_HOLDS, "resumed", "waiting"):
                self._first_stamp = self._first_stamp or self._stamp
                self._tell(f"Run {status.runs + 1}: the arm sets off.")
            elif status.state == "returning":
                self._replaced = None
                self._tell("It returns to the start, and learns nothing on the way.")
        self._state, self._reason = status.state, status.reason
        self._cause, self._step = status.cause, status.step
        self._runs, self._touched = status.runs, status.touched

    def _on_event(self, event: Any) -> None:
        if event.phase != "release" or event.kind in ("fault", "contact"):
            return
        self._touches += 1
        if event.kind == "off":
            self._tell(f"Felt a stop: {event.reason}.")
            return
        torque = np.abs(event.peak_torque)
        self._tell(
            f"Felt a push of {event.end - event.start:.1f} s, "
            f"up to {torque.max():.1f} N m at {self.joints[torque.argmax()]}."
        )

    def _on_update(self, update: Any) -> None:
        if update.status in ("provisional", "reset"):
            return
        self._tell(update.sentence)
        if update.status == "learned":
            weights = zip(update.estimate.names, update.estimate.mean, strict=True)
            self._tell(
                "Weights: " + ", ".join(f"{name} {round(mean, 1) + 0.0}" for name, mean in weights)
            )
            plan = read_trajectory(update.feedback.plan, self.joints)
            self._replaced, self._taught = plan, self._stamp

    def _on_plan(self, message: Any) -> None:
        self._plan = read_trajectory(message.trajectory, self.joints)

    def _tell_of_new_plan(self) -> None:
        old, new, self._replaced = self._replaced, self._plan, None
        if old and new:
            times = np.linspace(new.start_time, new.end_time)
            before, after = (self.arm.poses(p.position(times)).tool_position for p in (old, new))
            if (apart := np.linalg.norm(after - before, axis=1).max()) >= 0.01:
                self._tell(
                    f"New plan: the hand passes up to {100 * apart:.0f} cm from the old one."
                )
