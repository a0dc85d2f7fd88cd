"""The console: serves the page, and translates between it and the graph."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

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
from rrc_ros.reward.task import Task
from rrc_ros.teaching.profiles import profile_names, profile_path
from rrc_ros.tracks import placed

_PERIOD = 0.04  # [s]
_THINKING = 120.0  # The longest that the learner is said to be thinking [s].
_RETRY = 0.5  # Between two requests to the executor for the same errand [s].
_MOVING = (topics.RESUME, topics.START, topics.RETURN_TO_START, topics.GUIDE, topics.NEXT_TRIAL)
_SERVICES = (
    *(*_MOVING, topics.STOP),
    *(topics.GIVE_FEEDBACK, topics.UNDO, topics.GET_QUESTION, topics.GET_LESSON),
    *(topics.SET_PROFILE, topics.KEEP_IN_PROFILE, topics.SET_SCENE),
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
        self._lessons_outdated = self._blind = False
        self._errand: Literal["", "guide", "start"] = ""
        self._activity, self._asked = Activity(), -np.inf
        self._judged: tuple[Task, Any] | None = None  # With the last status of a move that teaches.
        self._finished = 0
        self.page = Page(self.task, self, port)
        self._heartbeats, self._statuses = self.inbox(topics.HEARTBEAT), self.inbox(topics.STATUS)
        self._notice = self.page.notice
        if self.parameter("study", False, "Show a study's trials, and nothing of the learner."):
            self._blind = True
            self.page.show_trial("Waiting for the study", "", "", (), False)
            self.listen(
                topics.STUDY_STEP, lambda step: self.page.show_trial(**json.loads(step.data))
            )
        self.follow_scene(self.page.show_task)
        self.listen(topics.BELIEF, self._on_belief)
        self.listen(topics.UPDATES._replace(qos="events"), self._on_update)
        self.listen(topics.LAST_RUN, partial(setattr, self, "_run"))
        for layer in topics.MARKERS.keys() - {"weights", "status", "cup"}:  # Those are for RViz.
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

    def start(self) -> None:
        self._errand = "start"

    def next_trial(self) -> None:
        self._call(topics.NEXT_TRIAL, lambda _: self._notice.answer(""))

    def pull(self, body: int, held: Array, target: Array) -> None:
        self._hand.pull(body, held, target)

    def let_go(self) -> None:
        self._hand.let_go()

    def teach(self, feedback: Feedback[Trajectory]) -> None:
        def answer(response: Any) -> None:
            self._notice.answer("Thank you." if self._blind else response.message)

        self._notice.answer("Thinking about that.", _THINKING)
        given = messages.feedback_fields(feedback, self.joints)
        self._call(topics.GIVE_FEEDBACK, answer, answer, feedback=given)

    def undo(self) -> None:
        self._call(topics.UNDO, lambda _: self._notice.answer("The last lesson is undone."))

    def ask(self, kinds: Sequence[str]) -> None:
        def pose(response: Any) -> None:
            self._notice.answer("Answer its question in the panel, or skip it.")
            self.page.controls.pose(messages.read_question(response.question, self.joints))

        self._notice.answer("Thinking of a question.", _THINKING)
        self._call(topics.GET_QUESTION, pose, kinds=list(kinds))

    def guide(self, on: bool) -> None:
        """A demonstration begins at the start; after it, the arm shows what it has learned."""
        self._errand = "guide" if on else "start"
        if not on and self._activity.state == "guiding":
            self._call(topics.GUIDE, refused=lambda _: None, data=False)  # If it has ended already.

    def switch_profile(self, name: str, keep: bool) -> None:
        service = topics.KEEP_IN_PROFILE if keep else topics.SET_PROFILE
        self._call(service, lambda response: self._notice.answer(response.message), name=name)

    def set_scene(self, scene: Scene) -> None:
        self._call(topics.SET_SCENE, json=scene.to_json())

    def _call(
        self,
        service: Service,
        then: Callable[[Any], None] = lambda _: None,
        refused: Callable[[Any], None] | None = None,
        **fields: Any,
    ) -> None:
        """Call `then` with the response; or `refused`, which by default shows the reason."""

        def answered(future: Any) -> None:
            response = future.result()
            if getattr(response, "success", True):
                then(response)
            elif refused:
                refused(response)
            elif service in _MOVING:
                resuming = service == topics.RESUME
                self._notice.answer(self._activity.refusal(response.message, resuming))
            else:
                self._notice.answer(response.message)

        client = self._callers[service]
        if client.service_is_ready():
            client.call_async(fill(client.srv_type.Request(), fields)).add_done_callback(answered)
        else:
            self._notice.answer("The robot does not answer; see whether all its nodes are running.")

    def _pursue(self, status: Any) -> None:
        """Take the errand's next step. A stop only delays a demonstration, but ends a start."""
        ended = (self._activity.state, status.state) == ("guiding", "idle") or not status.simulated
        if ended if self._errand == "guide" else status.state in (*HOLDS, "moving", "waiting"):
            self._errand = ""
        free = status.state not in (*HOLDS, "guiding", "planning", "disabled")
        if not (self._errand and free) or time.monotonic() - self._asked < _RETRY:
            return
        self._asked = time.monotonic()
        if self._errand == "start":
            self._call(topics.START, lambda _: setattr(self, "_errand", ""))
        elif (
            status.state == "idle"
            and np.abs(status.set_point - self.task.start).max() <= NEAR_START
        ):
            self._call(topics.GUIDE, data=True)
        elif status.state != "returning":
            self._call(topics.RETURN_TO_START)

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
        self._pursue(status)
        self._activity = Activity.of(status, awaited=self._errand == "guide")
        self.page.show_activity(self._activity)
        if status.state == "moving" and status.request.id and status.request.goal.teaches:
            self._judged = self.task, status
        if status.runs != self._finished and self._run is not None:
            self._finished = status.runs
            self._offer_run()

    def _offer_run(self) -> None:
        """It is judged with its own goal, among things as they stood when it ended."""
        run, task = messages.read_trajectory(self._run, self.joints), self.task
        if run and self._judged and (request := messages.read_request(self._judged[1])):
            task, goal = self._judged[0], request.goal
            task = task.within(placed(task.layout, request.sightings))
            task = task.toward(replace(goal, duration=max(goal.duration, run.end_time)))
        self.page.controls.set_run(run, task)

    def _on_markers(self, layer: str, markers: Any) -> None:
        self.page.show_layer(layer, shapes_of(markers))

    def _on_update(self, update: Any) -> None:
        if update.status == "asked" and not self._blind:
            self.page.controls.offer(update.sentence, update.choices)
        told = update.status in ("learned", "ignored", "asked")
        if not told or update.feedback.source == "console":
            return
        taught = update.status != "ignored"
        if not taught and update.feedback.id.startswith("guided") and self._errand != "guide":
            self._notice.answer(update.sentence)  # Why a finished demonstration is of no use.
        elif not self._blind:
            self._notice.felt(update.sentence, taught)

    def _on_belief(self, belief: Any) -> None:
        if self._belief is None or belief.profile != self._belief.profile:
            self.page.show_profile(
                belief.profile and profile_path(belief.profile).stem, profile_names()
            )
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
        sentences = [lesson.sentence for lesson in self._lessons]
        self.page.show_belief(estimates, sentences, spread=any(self._belief.estimate.sd))


def main() -> None:
    run(ConsoleNode)


if __name__ == "__main__":
    main()
