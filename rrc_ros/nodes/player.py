"""The player: a bag's joint states, plans and feedback, on the bag's own clock."""

from __future__ import annotations

import math
import shutil
import subprocess
import time
from collections import deque
from pathlib import Path
from typing import Any

from rclpy.executors import SingleThreadedExecutor

from rrc_ros.bags.playlist import STATES, Playlist
from rrc_ros.bags.wire import as_installed, deserialize
from rrc_ros.errors import RrcError
from rrc_ros.execution.progress import Progress
from rrc_ros.interface import messages, topics
from rrc_ros.interface.operations import FOLLOWED, Operation, OperationReader
from rrc_ros.interface.topics import Service
from rrc_ros.nodes.support.base import RrcNode, run
from rrc_ros.nodes.support.interfaces import CLOCK, fill
from rrc_ros.records.schedule import Planned, schedule

_CLOCK_PERIOD = 10_000_000  # [ns]
_LONGEST_WAIT = 2.0  # A longer gap in the bag is cut to this [s].
_LEAD = 0.05  # How long it plays on without a heartbeat, which comes every 0.02 [s].
_PATIENCE = 15.0  # For the learner to catch up with the detector [s].
_SERVICES = {
    "give": (topics.GIVE_FEEDBACK, "feedback"),
    "undo": (topics.UNDO, "id"),
    "reset": (topics.RESET, ""),
    "freeze": (topics.FREEZE, "data"),
    "set_rule": (topics.SET_RULE, "name"),
    "set_scene": (topics.SET_SCENE, "json"),
}


class PlayerNode(RrcNode):
    """Waits for the detector and the learner, plays the bag once, and ends."""

    def __init__(self) -> None:
        super().__init__("player")
        path = Path(self.parameter("bag", "", "A bag's folder or file.")).expanduser()
        topic = self.parameter("topic", "", "Of the joint states in the bag.")
        self._plan = self.parameter("plan", "", "A CSV file of plans, for a bag that holds none.")
        self._rate = self.parameter("rate", 1.0, "Times as fast as it was recorded.")
        self._player = self.parameter("player", "rrc", "rrc, or ros2 for `ros2 bag play`.")
        scenes = self.parameter("recorded_scenes", True, "Follow the bag's changes of scene.")
        rules = self.parameter("recorded_rules", True, "Follow the bag's changes of rule.")
        self._ignored = {"felt", *["set_scene"] * (not scenes), *["set_rule"] * (not rules)}
        self._playlist = Playlist(path, self.arm, topic or None)
        bag, self._operations = self._playlist.bag, OperationReader(self.joints)
        self._followed = {name: t.name for t in FOLLOWED if (name := bag.find(t.name, t.type))}
        self._learner = {service: self.client(service) for service, _ in _SERVICES.values()}
        self._felt: set[str] = set()
        self._answered: set[str] = set()
        self._beaten = -math.inf  # When the detector was last heard [s].
        self.listen(topics.CONTACT, self._on_event)
        self.listen(topics.UPDATES, self._on_update)

    def spin(self, executor: SingleThreadedExecutor) -> None:
        if self._player == "ros2":
            self._delegate()
        else:
            self._play()
        self._pause(1.0)
        self._await_detector(time.monotonic())
        self._await_learner()
        self._pause(0.5)  # For a recorder to hear the last lesson before the launch ends.
        if self.running:
            self.get_logger().info(" ".join(["The bag has ended.", *self._playlist.bag.notes]))

    def _delegate(self) -> None:
        command = self._playlist.ros2_command(self.get_namespace(), self._rate)
        if not shutil.which(command[0]):
            raise RrcError("`ros2 bag` is not installed; use player:=rrc.")
        self._await_listeners()
        with subprocess.Popen(["setpriv", "--pdeathsig", "INT", *command]) as process:
            while self.running and process.poll() is None:
                self._pause(0.1)
            process.terminate()
        if self.running and process.returncode:
            raise RrcError(
                "`ros2 bag play` failed. On Humble it needs the package rosbag2_storage_mcap for "
                "rrc's bags; player:=rrc needs nothing, and reads more kinds of bag."
            )

    def _play(self) -> None:
        routes, reports = dict(self._playlist.routes), deque[Planned | Progress]()
        if self._plan or topics.STATUS not in routes.values():
            plan = Path(self._plan).expanduser() if self._plan else None
            reports += schedule(self._playlist.recording, self.task, plan, None)
            replaced = (topics.STATUS, topics.ACTIVE_PLAN)
            routes = {name: topic for name, topic in routes.items() if topic not in replaced}
        every = {CLOCK, topics.STATUS, topics.ACTIVE_PLAN, *routes.values()}
        # A bag can bring several latched messages at once, and none may replace another unsent.
        deep = {topic: topic._replace(qos="history") for topic in every if topic.qos == "latched"}
        self._send = {topic: self.sender(deep.get(topic, topic)) for topic in every}
        self._await_listeners()
        due, ticked = time.monotonic(), 0
        for topic, arrival, data in self._playlist.bag.records({*routes, *self._followed}):
            if not self.running:
                return
            if abs(arrival - ticked) >= _CLOCK_PERIOD:
                gap = min(max(arrival - ticked, 0) * 1e-9 / self._rate, _LONGEST_WAIT)
                self._await_detector(time.monotonic() - _LEAD)
                # After a stall it goes on from there, since a burst would overflow the queues.
                due, ticked = max(due + gap, time.monotonic() - 0.05), arrival
                self._pause(due - time.monotonic())
                self._send[CLOCK]({"clock": messages.time_fields(arrival * 1e-9)})
            if topic.name in self._followed:
                message = deserialize(topic, data)
                for operation in self._operations.read(self._followed[topic.name], message):
                    self._reenact(operation)
                continue
            self._send[routes[topic.name]](as_installed(topic, data))
            if reports and routes[topic.name] == STATES:
                self._report_until(
                    reports, messages.read_time(deserialize(topic, data).header.stamp)
                )
        self._report_until(reports, float("inf"))

    def _report_until(self, reports: deque[Planned | Progress], stamp: float) -> None:
        """Stand in for the executor, in a bag that lacks one."""
        while reports and reports[0].stamp <= stamp:
            report = reports.popleft()
            if isinstance(report, Progress):
                self._send[topics.STATUS](messages.progress_fields(report))
            else:
                self._send[topics.ACTIVE_PLAN](
                    messages.plan_fields(report.plan, self.joints, report.stamp)
                )

    def _reenact(self, operation: Operation) -> None:
        """Ask of the learner what people asked of the recorded one. It feels pushes for itself."""
        name, value = operation
        if name in self._ignored:
            return
        if name == "give":
            value = messages.feedback_fields(value, self.joints)
        service, field = _SERVICES[name]
        self._ask(service, {field: value.id if name == "undo" else value} if field else {})

    def _ask(self, service: Service, fields: dict[str, Any]) -> None:
        self._await_learner()
        client = self._learner[service]
        answer = client.call_async(fill(client.srv_type.Request(), fields))
        while self.running and not answer.done():
            if not client.service_is_ready():
                raise RrcError("The learner has ended.")
            self.executor.spin_once(timeout_sec=0.1)
        if answer.done() and not answer.result().success:
            self.get_logger().warning(answer.result().message)

    def _on_event(self, event: Any) -> None:
        if event.phase == "release":
            self._felt.add(event.id)

    def _on_update(self, update: Any) -> None:
        if update.status != "provisional":
            self._answered.add(update.feedback.id)

    def _on_heartbeat(self, _: object) -> None:
        self._beaten = time.monotonic()

    def _await_detector(self, since: float) -> None:
        """Until it is heard after `since` [s]. While it is too busy, samples would be lost."""
        while self.running and self._beaten < since:
            self.executor.spin_once(timeout_sec=0.1)

    def _await_learner(self) -> None:
        """Until it has dealt with every push and stop so far, which on a busy machine is later."""
        deadline = time.monotonic() + _PATIENCE
        while self.running and self._felt - self._answered and time.monotonic() < deadline:
            self._pause(0.05)
        self._felt.clear()

    def _await_listeners(self) -> None:
        self.get_logger().info("Waiting for the detector and the learner.")
        # Only now, so that a detector which answers has also been told of our topics.
        self.listen(topics.HEARTBEAT._replace(qos="stream"), self._on_heartbeat)
        self._await_detector(time.monotonic())
        while self.running and not all(each.service_is_ready() for each in self._learner.values()):
            self._pause(0.1)
        self._pause(1.0)  # For their subscriptions, and a recorder's, to find our topics.

    def _pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while self.running and (left := end - time.monotonic()) > 0:
            self.executor.spin_once(timeout_sec=min(left, 0.1))


def main() -> None:
    run(PlayerNode)


if __name__ == "__main__":
    main()
