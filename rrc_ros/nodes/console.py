"""The console: serves the page, and translates between it and the graph."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from rclpy.clock import Clock, ClockType

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.console.activity import Activity
from rrc_ros.console.page import Page
from rrc_ros.execution.executor import HOLDS
from rrc_ros.interface import messages, topics
from rrc_ros.interface.topics import Service
from rrc_ros.nodes.rviz.markers import shapes_of
from rrc_ros.nodes.support.base import Health, RrcNode, run
from rrc_ros.nodes.support.hand import PointerHand
from rrc_ros.nodes.support.interfaces import fill
from rrc_ros.planning.requests import NEAR_START
from rrc_ros.reward.scene import Scene
from rrc_ros.teaching.profiles import profile_names

_PERIOD = 0.04  # [s]
_THINKING = 120.0  # The longest that the learner is said to be thinking [s].
_SERVICES = (
    *(topics.STOP, topics.RESUME, topics.START, topics.RETURN_TO_START, topics.GUIDE),
    *(topics.GIVE_FEEDBACK, topics.UNDO, topics.GET_QUESTION, topics.GET_LESSON),
    *(topics.SET_PROFILE, topics.SET_SCENE),
)


class ConsoleNode(RrcNode):
    """The `console.link.Robot` of its page."""

    def __init__(self) -> None:
        super().__init__("console")
        port = self.parameter("port", 8080, "Of the page, or the next one that is free.")
        self._callers = {service: self.client(service) for service in _SERVICES}
        self._hand = PointerHand(self)
        self._belief: Any = None
        self._run: Any = None
        self._lessons: Sequence[Any] = ()
        self._lessons_outdated = self._guide_at_start = False
        self._finished = 0
        self.page = Page(self.task, self, port)
        self._heartbeats, self._statuses = self.inbox(topics.HEARTBEAT), self.inbox(topics.STATUS)
        self.follow_scene(self.page.show_task)
        self.listen(topics.BELIEF, self._on_belief)
        self.listen(topics.UPDATES._replace(qos="events"), self._on_update)
        self.listen(topics.LAST_RUN, partial(setattr, self, "_run"))
        for layer in topics.MARKERS.keys() - {"weights"}:  # The panel has a better chart.
            self.listen(topics.MARKERS[layer], partial(self._on_markers, layer))
        self.create_timer(_PERIOD, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._tick()  # The page has no time until then.
        self.sender(topics.CONSOLE_ADDRESS)({"data": self.page.server.address})
        self.get_logger().info(f"Console at {self.page.server.address}")

    def health(self) -> Health:
        server = self.page.server
        return Health("OK", server.address, {"pages": len(server.get_clients())})

    def close(self) -> None:
        self.page.server.stop()

    # What the page asks.

    def stop(self) -> None:
        self._call(topics.STOP)

    def resume(self) -> None:
        self._call(topics.RESUME)

    def pull(self, body: int, held: Array, target: Array) -> None:
        self._hand.pull(body, held, target)

    def let_go(self) -> None:
        self._hand.let_go()

    def teach(self, feedback: Feedback[Trajectory]) -> None:
        self.page.tell("Thinking about that.", _THINKING)
        self._call(topics.GIVE_FEEDBACK, feedback=messages.feedback_fields(feedback, self.joints))

    def undo(self) -> None:
        self._call(topics.UNDO, lambda _: self.page.tell("The last lesson is undone."))

    def ask(self, kinds: Sequence[str]) -> None:
        def pose(response: Any) -> None:
            self.page.tell(response.question.prompt)
            self.page.controls.pose(messages.read_question(response.question, self.joints))

        self.page.tell("Thinking of a question.", _THINKING)
        self._call(topics.GET_QUESTION, pose, kinds=list(kinds))

    def guide(self, on: bool) -> None:
        """A demonstration begins at the start; after it, the arm shows what it has learned."""
        if on:
            self._call(topics.RETURN_TO_START, lambda _: setattr(self, "_guide_at_start", True))
        else:
            self._call(topics.GUIDE, lambda _: self._call(topics.START), data=False)

    def switch_profile(self, name: str) -> None:
        self._call(topics.SET_PROFILE, name=name)

    def set_scene(self, scene: Scene) -> None:
        self._call(topics.SET_SCENE, json=scene.to_json())

    def _call(
        self, service: Service, then: Callable[[Any], None] = lambda _: None, **fields: Any
    ) -> None:
        """Call `then` with the response; or show why the service refused."""

        def answered(future: Any) -> None:
            response = future.result()
            if getattr(response, "success", True):
                then(response)
            else:
                self.page.tell(response.message)

        client = self._callers[service]
        if client.service_is_ready():
            client.call_async(fill(client.srv_type.Request(), fields)).add_done_callback(answered)
        else:
            self.page.tell(f"Nothing answers {service.name}; see whether all nodes are running.")

    # What the page is shown.

    def _tick(self) -> None:
        for beat in self._heartbeats:
            if len(beat.position) == self.arm.dof and np.isfinite(beat.position).all():
                self.page.show_arm(np.array(beat.position))
        for status in self._statuses:
            self._on_status(status)
        if self._lessons_outdated and self._callers[topics.GET_LESSON].service_is_ready():
            self._lessons_outdated = False
            self._call(topics.GET_LESSON, self._on_lessons)
        self.page.tick(time.monotonic())

    def _on_status(self, status: Any) -> None:
        activity = Activity(status.state, status.reason, status.touched, status.simulated)
        self.page.show_activity(activity)
        if status.runs != self._finished and self._run is not None:
            self._finished = status.runs
            self.page.controls.set_run(messages.read_trajectory(self._run, self.joints))
        if status.state in HOLDS or not status.simulated:
            self._guide_at_start = False
        waiting = self._guide_at_start and status.state == "idle"
        if waiting and np.abs(status.set_point - self.task.start).max() <= NEAR_START:
            self._guide_at_start = False
            self._call(topics.GUIDE, data=True)

    def _on_markers(self, layer: str, markers: Any) -> None:
        self.page.show_layer(layer, shapes_of(markers))

    def _on_update(self, update: Any) -> None:
        if update.status in ("learned", "ignored", "reset"):
            self.page.tell(update.sentence)

    def _on_belief(self, belief: Any) -> None:
        if self._belief is None or belief.profile != self._belief.profile:
            self.page.show_profile(belief.profile, profile_names())
        self._lessons_outdated |= self._belief is None or not belief.provisional
        self._belief = belief
        if belief.provisional:
            self._show_belief()

    def _on_lessons(self, response: Any) -> None:
        self._lessons = response.updates
        self._show_belief()

    def _show_belief(self) -> None:
        steps = [*self._lessons, *([self._belief] if self._belief.provisional else [])]
        estimates = [messages.read_estimate(step.estimate) for step in steps]
        self.page.show_belief(estimates, [lesson.sentence for lesson in self._lessons])


def main() -> None:
    run(ConsoleNode)


if __name__ == "__main__":
    main()
