"""A live graph of real nodes in their own processes, for benchmarks and tests to drive."""

from __future__ import annotations

import gc
import json
import os
import tempfile
import time
from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor

from rrc_ros.arm.profile import load_profile
from rrc_ros.execution.executor import HOLDS
from rrc_ros.interface import topics
from rrc_ros.interface.frames import pose_fields
from rrc_ros.interface.messages import read_time, time_fields
from rrc_ros.interface.topics import Service, Topic
from rrc_ros.nodes.bringup.graph import NodeSpec, Parameter, SimulationGraph
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.bringup.supervisor import Supervisor
from rrc_ros.nodes.support.grips import grip_fields
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import QOS, fill, interface
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import Grip

CORE = ("sim_arm", "detector", "learner", "planner", "executor")

PATIENCE = 60.0
"""For anything that should happen at once, on a machine that may be very busy [s]."""


class Heard(NamedTuple):
    """A message, and when its publisher sent it by the computer's clock [s]."""

    sent: float
    message: Any


class Rig:
    """Listens to the graph and speaks to it. Messages are taken in only while it waits.

    Args:
        in_step: Whether the graph runs on the simulator's clock, which then waits for its grips.

    Attributes:
        nodes: The processes.
        command: The controller's topic.
        heard: All that has come on each topic that it listens to.
        grips: Fields of `rrc_msgs/Grip`, which are repeated to the simulator while it waits.
        meanwhile: Is called again and again while it waits.
    """

    def __init__(self, node: Any, nodes: Supervisor, task: Task, in_step: bool = False) -> None:
        self.node, self.nodes, self.task = node, nodes, task
        self.command = topics.command(task.arm.profile.driver)
        self.heard: dict[Topic, list[Heard]] = {}
        self.grips: list[dict[str, Any]] = []
        self.meanwhile: Callable[[], None] = lambda: None
        self._gripped, self._leased, self._in_step = 0.0, 0.0, in_step
        self._inboxes: dict[Topic, Inbox] = {}
        self._publishers: dict[Topic, Any] = {}
        self._clients: dict[Service, Any] = {}
        self._actions: dict[Service, Any] = {}
        self.executor = SingleThreadedExecutor(context=node.context)
        self.executor.add_node(node)
        for topic in (
            *(topics.HEARTBEAT, topics.CONTACT, topics.STATUS, topics.BELIEF, topics.UPDATES),
            *(topics.SCENE, topics.ACTIVE_PLAN, topics.DIAGNOSTICS, self.command),
        ):
            self.listen(topic)
        for topic in (topics.HANDS, topics.CLOCK_LEASE):
            self.advertise(topic)

    def listen(self, topic: Topic) -> None:
        """Keep every message of `topic` from now on."""
        qos = QOS["history"] if topic.qos == "latched" else None
        self._inboxes[topic], self.heard[topic] = Inbox.of(self.node, topic, qos), []

    def last(self, topic: Topic) -> Any:
        """The newest message, or None."""
        return self.heard[topic][-1].message if self.heard[topic] else None

    def since(self, moment: float, topic: Topic) -> list[Any]:
        """The messages sent after `moment`, which is a `time.time()`."""
        newer = takewhile(lambda heard: heard.sent > moment, reversed(self.heard[topic]))
        return [message for _, message in newer][::-1]

    @property
    def status(self) -> Any:
        """The executor's newest."""
        return self.last(topics.STATUS)

    @property
    def position(self) -> Any:
        """The arm's, as last measured [rad]."""
        return np.array(self.last(topics.HEARTBEAT).position)

    def wait(self, condition: Callable[[], Any], what: str, timeout: float = PATIENCE) -> Any:
        """The first true value of `condition`."""
        deadline = time.monotonic() + timeout
        while True:
            self._exchange()
            if value := condition():
                return value
            if time.monotonic() > deadline:
                logs = "".join(self.nodes.log(module)[-1500:] for module in self.nodes.specs)
                now = f"{self.status.state} ({self.status.reason})" if self.status else "unheard"
                raise TimeoutError(f"Waited in vain for {what}; the executor is {now}.\n{logs}")
            time.sleep(0.01)

    def sleep(self, seconds: float) -> None:
        """Go on listening, and gripping, for this long by the arm's clock."""
        end = self._now() + seconds
        self.wait(lambda: self._now() > end, "time to pass", seconds + PATIENCE)

    def wait_for(
        self, topic: Topic, since: float, condition: Callable[[Any], Any] = bool, **fields: object
    ) -> Any:
        """The first message sent after `since` that meets `condition` and has those `fields`."""

        def fits(message: Any) -> bool:
            return all(getattr(message, k) == v for k, v in fields.items()) and condition(message)

        what = f"{fields or 'a message'} on {topic.name}"
        return self.wait(lambda: next(filter(fits, self.since(since, topic)), None), what)

    def wait_state(self, *states: str) -> Any:
        """The next status in one of `states`."""
        return self.wait_for(topics.STATUS, time.time(), lambda status: status.state in states)

    def wait_ready(self) -> None:
        """Until the executor has heard the other nodes, and the detector trusts the arm."""
        since = time.time()

        def ready() -> bool:
            self.nodes.check()
            beats, statuses = (self.since(since, t) for t in (topics.HEARTBEAT, topics.STATUS))
            return bool(beats and not beats[-1].trouble and statuses and statuses[-1].ready)

        self.wait(ready, "the nodes to start", 2 * PATIENCE)

    def advertise(self, topic: Topic) -> Any:
        """Make the publisher of `topic` now, so that `send` waits for no subscriber."""
        publisher = self.node.create_publisher(interface(topic.type), topic.name, QOS[topic.qos])
        return self._publishers.setdefault(topic, publisher)

    def send(self, topic: Topic, **fields: object) -> None:
        """Publish, once a subscriber has been found."""
        if topic not in self._publishers:
            self.wait(self.advertise(topic).get_subscription_count, f"a subscriber to {topic.name}")
            self.sleep(0.2)  # The subscriber must find us too.
        self._publishers[topic].publish(fill(interface(topic.type)(), fields))

    def client(self, service: Service) -> Any:
        """The client of `service`, once that has been found."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(interface(service.type), service.name)
        if not (client := self._clients[service]).service_is_ready():
            self.wait(client.service_is_ready, f"the service {service.name}")
        return client

    def ask(self, service: Service, **fields: object) -> Any:
        """Call a service, and return the future of its response."""
        client = self.client(service)
        return client.call_async(fill(client.srv_type.Request(), fields))

    def result(self, future: Any) -> Any:
        """Wait for a future."""

        def done() -> bool:
            for _ in range(3):
                self.executor.spin_once(timeout_sec=0)
            return bool(future.done())

        self.wait(done, "an answer")
        return future.result()

    def call(self, service: Service, **fields: object) -> Any:
        """The response of a service, whether it succeeds or not."""
        return self.result(self.ask(service, **fields))

    def do(self, service: Service, **fields: object) -> Any:
        """The response of a service that must succeed."""
        response = self.call(service, **fields)
        if not response.success:
            raise RuntimeError(f"{service.name} failed: {response.message}")
        return response

    def resume(self) -> None:
        """End a hold, as soon as that is allowed."""
        self.wait(lambda: self.call(topics.RESUME).success, "a resume to be allowed")

    def run_task(self, until: float = 1.5) -> None:
        """End any hold, run the task from its start, and wait for its clock to pass `until` [s]."""
        if self.wait_for(topics.STATUS, time.time()).state in HOLDS:
            self.resume()
        self.wait(lambda: self.call(topics.START).success, "a start to be allowed")
        self.wait_for(topics.STATUS, time.time(), lambda status: status.at > until, state="moving")

    def send_goal(self, action: Service, feedback: Any = None, **fields: object) -> Any:
        """Send a goal to an action, and return its handle. `feedback` is called with each."""
        if action not in self._actions:
            self._actions[action] = ActionClient(self.node, interface(action.type), action.name)
        self.wait(self._actions[action].server_is_ready, f"the action {action.name}")
        goal = fill(interface(action.type).Goal(), fields)
        return self.result(self._actions[action].send_goal_async(goal, feedback))

    def outcome(self, goal: Any) -> Any:
        """Wait for the result of a goal."""
        return self.result(goal.get_result_async()).result

    def go_to(self, **fields: object) -> Any:
        """Send a goal to `go_to`, and return its handle."""
        return self.send_goal(topics.GO_TO, **fields)

    def keep_moving(self, seconds: float = 0.0, latest: float = 0.7) -> None:
        """Return once the arm has been under way for `seconds`, on a plan that can teach.

        It shuttles between the goal and a pose beside the start, since the way back never
        teaches, and turns round once the share `latest` of a run has passed.
        """
        task, deadline = self.task, time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            status, now = self.wait_for(topics.STATUS, time.time()), time.time()
            speed = np.abs(self.last(topics.HEARTBEAT).velocity).max(initial=0)
            if status.state in HOLDS:
                self.resume()
            elif status.state == "idle" or status.at > latest * task.duration:
                ends = task.start + 0.02, task.goal
                far = max(ends, key=lambda q: np.abs(q - self.position).max())
                self.go_to(positions=far.tolist(), duration=float(task.duration))
            elif status.state == "moving" and speed > 0.06 and status.at > 0.1 * task.duration:
                self.sleep(seconds)
                if all(later.state == "moving" for later in self.since(now, topics.STATUS)):
                    return
        self.wait(lambda: False, "the arm to move", 0)

    def lesson(self) -> dict[str, Any]:
        """What the learner has learned, as the commands print it."""
        return json.loads(self.call(topics.GET_LESSON).json)

    def wait_untouched(self) -> None:
        """Until nothing has been felt for a moment, and the learner has caught up."""

        def settled() -> bool:
            recent = self.since(time.time() - 0.4, topics.HEARTBEAT)
            return bool(recent) and not any(beat.touching for beat in recent)

        self.wait(settled, "the touch to end")
        self.lesson()

    def hit(self) -> None:
        """Strike the tool from below."""
        self.grip((0, 0, 0.2), force=200, speed=10)
        self.sleep(0.08)
        self.let_go()

    def grip(self, offset: Iterable[float], force: float = 20.0, speed: float = 0.25) -> None:
        """Pull the tool toward `offset` [m] from where it is, with up to `force` [N]."""
        arm = self.task.arm
        target = arm.poses(self.position).tool_position[0] + np.array([*offset])
        self.grips = [grip_fields(Grip(arm.dof - 1, arm.chain.tool[:3, 3], target, force, speed))]

    def let_go(self) -> None:
        """End the grip."""
        self.grips = []
        self.send(topics.HANDS)

    def push(self, offset: Iterable[float], seconds: float = 0.6, force: float = 20.0) -> Any:
        """Grip for so long once it is felt, let go, and return the contact's release event."""
        since = time.time()
        self.grip(offset, force)
        onset = self.wait_for(topics.CONTACT, since, phase="onset")
        self.sleep(seconds)
        self.let_go()
        return self.wait_for(topics.CONTACT, since, id=onset.id, phase="release")

    def _now(self) -> float:
        beat = self.last(topics.HEARTBEAT) if self._in_step else None
        return read_time(beat.header.stamp) if beat else time.monotonic()

    def _exchange(self) -> None:
        for topic, inbox in self._inboxes.items():
            new = (
                Heard(info["source_timestamp"] / 1e9, message)
                for message, info in inbox.with_info()
            )
            for heard in new:
                insort(self.heard[topic], heard, key=lambda heard: heard.sent)
        self.meanwhile()
        if self.grips and abs(self._now() - self._gripped) > 0.05:
            self._gripped = self._now()
            self.send(topics.HANDS, grips=self.grips)
        if self._in_step and (self.grips or self._leased):  # Or a grip would lapse as we stall.
            self._leased = self._now() + 0.08 if self.grips else 0.0
            self.send(topics.CLOCK_LEASE, stamp=time_fields(self._leased), frame_id="rig")


@contextmanager
def live(
    options: SimulationGraph | None = None,
    modules: Iterable[str | NodeSpec] = CORE,
    patient: bool = False,
    ready: bool = True,
    **parameters: dict[str, Parameter],
) -> Iterator[Rig]:
    """The ready graph, on a loopback domain of its own, with its files in a temporary folder.

    The arm waits at the start. Enter from the main thread.

    Args:
        modules: Which nodes of `options` to start, and any others.
        patient: Allow seconds of silence, so that a busy machine causes no fault.
        ready: Whether to wait until the arm may move.
        parameters: More of them, by module.
    """
    options = (options or SimulationGraph()).model_copy(update={"autostart": False})
    namespace = "/" + options.namespace.strip("/")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="rrc-"))
        if patient:
            options = options.model_copy(
                update={"robot": patient_profile(options.robot, Path(folder))}
            )
            parameters["executor"] = {"heartbeat_timeout": 5.0} | parameters.get("executor", {})
        known = {spec.module: spec for spec in options.nodes()}
        specs = [known[each] if isinstance(each, str) else each for each in modules]
        specs = [replace(s, parameters=s.parameters | parameters.get(s.module, {})) for s in specs]
        stack.enter_context(patch.dict(os.environ, ROS_HOME=folder, RRC_PROFILES=folder))
        stack.enter_context(private_network())
        task = options.verify()  # Before the recorder takes its folder.
        nodes = stack.enter_context(Supervisor(specs, Path(folder), namespace))
        context = rclpy.Context()
        context.init(args=[], initialize_logging=False)
        stack.callback(context.shutdown)
        node = rclpy.create_node("rig", context=context, namespace=namespace, enable_rosout=False)
        stack.callback(node.destroy_node)
        gc.freeze()  # A full collection could stall us for so long that a grip lapses.
        stack.callback(gc.unfreeze)
        rig = Rig(node, nodes, task, options.use_sim_time)
        if ready:
            rig.wait_ready()
        yield rig


def stamped(frame: str, position: Any, turn: Any = (0, 0, 0, 1)) -> dict[str, Any]:
    """The fields of a `PoseStamped` with no stamp."""
    return {"header": {"frame_id": frame}, "pose": pose_fields(position, turn)}


def patient_profile(robot: str, folder: Path, rate: float = np.inf) -> str:
    """A copy of `robot` that allows three seconds of silence, at `rate` [Hz] at most."""
    profile, path = load_profile(robot), folder / "patient.yaml"
    detection = profile.detection.model_copy(update={"silence": 3.0})
    driver = profile.driver.model_copy(update={"rate": min(profile.driver.rate, rate)})
    changes = {"detection": detection, "driver": driver}
    path.write_text(profile.model_copy(update=changes).model_dump_json())
    return str(path)
