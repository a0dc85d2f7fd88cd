"""What every node shares: parameters, the arm and scene, diagnostics, and a clean exit."""

from __future__ import annotations

import ctypes
import gc
import os
import signal
import sys
import time
import traceback
from collections.abc import Awaitable, Callable, Container, Mapping
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, NamedTuple, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import NameValidationException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.profile import load_profile
from rrc_ros.errors import InputError, RrcError
from rrc_ros.interface import topics
from rrc_ros.interface.topics import Service, Topic
from rrc_ros.nodes.bringup.entry import leave_at_once, on_ending
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import QOS, fill, interface
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.reward.task import Task
from rrc_ros.settings import Settings, validate

V = TypeVar("V", bool, int, float, str)
S = TypeVar("S", bound=Settings)
N = TypeVar("N", bound="RrcNode")
Answer = str | dict[str, Any]

_DESCRIPTION_PATIENCE = 30.0  # [s]
_NICENESS = 5
_POLL = 0.02  # [s]


class Health(NamedTuple):
    """A node's line in `/diagnostics`. `level` is OK, WARN or ERROR."""

    level: str = "OK"
    message: str = ""
    values: Mapping[str, object] = {}


@dataclass(frozen=True)
class Sender:
    """Call it to publish a message, or a dictionary of its fields."""

    publisher: Any

    def __call__(self, item: Any) -> None:
        publisher = self.publisher
        publisher.publish(fill(publisher.msg_type(), item) if isinstance(item, dict) else item)


class RrcNode(Node):  # type: ignore[misc]
    """A node with the parameters `robot` and `scene`.

    Attributes:
        arm: From `robot`.
        task: From `scene`, and after `follow_scene` from the scene topic.
        scene_revision, session: From the scene topic, after `follow_scene`.
        running: Cleared by Ctrl-C or SIGTERM, or by the node to end itself.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.running, self.scene_revision, self.session = True, 0, ""
        self.arm = self._load_arm(self.parameter("robot", "panda", "A shipped robot or a profile."))
        self.joints = self.arm.joint_names
        scene = load_scene(self.parameter("scene", "tabletop", "A shipped scene or a YAML file."))
        self.task, self._classes = Task(self.arm, scene), scene.classes
        self._diagnose = self.sender(topics.DIAGNOSTICS)
        self.create_timer(1.0, self._report)

    def parameter(self, name: str, default: V, description: str, read_only: bool = True) -> V:
        """Declare a parameter and return its value."""
        descriptor = ParameterDescriptor(
            description=description, read_only=read_only, dynamic_typing=True
        )
        value = self.declare_parameter(name, default, descriptor).value
        # A command line reads `speed:=1` and `profile:=7` as integers.
        if type(value) is int and isinstance(default, float | str):
            return type(default)(value)
        if type(value) is not type(default):
            raise InputError(f"The parameter {name} must be a {type(default).__name__}: {value!r}.")
        return value

    def settings(self, defaults: S, changeable: Container[str] = ()) -> S:
        """Declare each field of `defaults` as a parameter, and validate their values."""
        values = {
            name: self.parameter(
                name, getattr(defaults, name), field.description or "", name not in changeable
            )
            for name, field in type(defaults).model_fields.items()
        }
        return validate(type(defaults), values, f"The parameters of {self.get_name()}")

    def sender(self, topic: Topic) -> Sender:
        """Advertise `topic`."""
        return Sender(self.create_publisher(interface(topic.type), topic.name, QOS[topic.qos]))

    def listen(self, topic: Topic, callback: Callable[[Any], object]) -> Any:
        """Subscribe. A message on which `callback` fails is logged, and never ends the node."""

        def guarded(message: Any) -> None:
            try:
                callback(message)
            except Exception as error:
                warning = f"Refused a message on {topic.name}: {self.explain(error)}"
                self.get_logger().warning(warning, throttle_duration_sec=1.0)

        return self.create_subscription(interface(topic.type), topic.name, guarded, QOS[topic.qos])

    def inbox(self, topic: Topic, qos: QoSProfile | None = None, raw: bool = False) -> Inbox:
        """Subscribe without callbacks, for streams too fast for rclpy's executor."""
        return Inbox.of(self, topic, qos, raw)

    def serve(self, service: Service, handler: Callable[[Any], Answer | Awaitable[Answer]]) -> None:
        """Offer a service whose response has `success` and `message`.

        `handler` takes the request and returns the message, or a dictionary of fields. If it
        raises, that is the message and `success` is false. A coroutine may
        wait for slow work while the node goes on.
        """

        async def respond(request: Any, response: Any) -> Any:
            try:
                answer = handler(request)
                if isinstance(answer, Awaitable):
                    answer = await answer
            except Exception as error:  # No request may end a node.
                return fill(response, {"success": False, "message": self.explain(error)})
            fields = answer if isinstance(answer, dict) else {"message": answer}
            return fill(response, {"success": True} | fields)

        cls, group = interface(service.type), ReentrantCallbackGroup()
        self.create_service(cls, service.name, respond, callback_group=group)

    async def until(self, condition: Callable[[], object], patience: float) -> None:
        """Let the node go on until `condition` holds, or for `patience` [s] by the wall clock."""
        deadline, over = time.monotonic() + patience, Future(executor=self.executor)

        def look() -> None:
            if not over.done() and (condition() or time.monotonic() > deadline):
                over.set_result(None)

        if not condition():
            timer = self.create_timer(_POLL, look, clock=Clock(clock_type=ClockType.STEADY_TIME))
            await over
            self.destroy_timer(timer)

    def explain(self, error: Exception) -> str:
        """For whoever asked. An error that is not theirs to mend is logged with its traceback."""
        if isinstance(error, RrcError):
            return str(error)
        self.get_logger().error("".join(traceback.format_exception(error)))
        return f"It failed unexpectedly: {error!r}"

    def client(self, service: Service) -> Any:
        """A client of `service`; its request class is `client.srv_type.Request`."""
        return self.create_client(interface(service.type), service.name)

    def follow_scene(self, changed: Callable[[Task], object]) -> None:
        """Keep `task` up to date with the scene topic, and call `changed` when it changes."""

        def take(message: Any) -> None:
            if news := message.json != self.task.scene.to_json():
                self.task = self.task_of(message.json)
            self.scene_revision, self.session = message.revision, message.session
            if news:
                changed(self.task)

        self.listen(topics.SCENE, take)

    def task_of(self, text: str) -> Task:
        """The task of a scene in JSON. A message never makes a node load new code."""
        scene = Scene.from_json(text)
        if unknown := sorted(scene.classes - self._classes):
            raise InputError(
                f"The scene names the class {unknown[0]}, which the nodes did not start with; "
                "give this scene as their `scene` parameter."
            )
        return Task(self.arm, scene)

    def now(self) -> float:
        """The node's clock, which follows `use_sim_time` [s]."""
        return float(self.get_clock().now().nanoseconds / 1e9)

    @property
    def on_sim_time(self) -> bool:
        """Whether it follows `/clock`."""
        return bool(self.get_clock().ros_time_is_active)

    def steady(self) -> float:
        """Like `now`, but unmoved when the computer's time is set [s]."""
        return self.now() if self.on_sim_time else time.monotonic()

    @property
    def hurried(self) -> bool:
        """Whether someone waits for it, so that housekeeping had better not be done now."""
        return False

    def health(self) -> Health:
        """What to publish on `/diagnostics`, once a second."""
        return Health()

    def spin(self, executor: SingleThreadedExecutor) -> None:
        """Work until `running` is cleared."""
        while self.running:
            executor.spin_once(timeout_sec=0.2)

    def close(self) -> None:
        """Finish. The node can still publish."""

    def _report(self) -> None:
        level, message, values = self.health()
        status = {
            "level": getattr(DiagnosticStatus, level),
            "name": self.get_fully_qualified_name(),
            "message": message or level,
            "hardware_id": self.arm.profile.name,
            "values": [{"key": key, "value": str(value)} for key, value in values.items()],
        }
        self._diagnose({"header": {"stamp": self.get_clock().now().to_msg()}, "status": [status]})

    def _load_arm(self, robot: str) -> Arm:
        profile = load_profile(robot)
        if profile.urdf is not None:
            return load_arm(robot)
        name = profile.driver.robot_description
        inbox = self.inbox(Topic(name, "std_msgs/msg/String", "latched"))
        if (description := inbox.wait(_DESCRIPTION_PATIENCE)) is None:
            raise RrcError(f"No URDF came on {name}; start the driver, or set `urdf` in {robot}.")
        return load_arm(robot, description.data)


def made(make_node: Callable[[], N]) -> N:
    """The node, unless a name that its profile gives is none that ROS allows."""
    try:
        return make_node()
    except NameValidationException as error:
        raise InputError(f"Mend the robot's profile. {error}") from error


def run(make_node: Callable[[], RrcNode], background: bool = False) -> None:
    """The `main` of a node. Ctrl-C and SIGTERM end it between two callbacks, with status 0.

    A `background` node leaves the processor to those on which a stop depends.
    """
    os.nice(_NICENESS * background)
    on_ending(leave_at_once)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = made(make_node)
        on_ending(lambda *_: setattr(node, "running", False))
        # glibc keeps what NumPy has freed, which after a search for features is tens of megabytes.
        if background and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            node.create_timer(1.0, lambda: node.hurried or trim(0))
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        if unused := sorted(filterfalse(node.has_parameter, node._parameter_overrides)):
            node.get_logger().warning(f"Ignoring {', '.join(unused)}: it has no such parameter.")
        node.get_logger().info("Ready.")  # rclpy's first log call is slow: it reads every module.
        gc.freeze()  # A full collection of all that was imported would stall it for 100 ms.
        try:
            node.spin(executor)
        finally:
            on_ending(signal.SIG_IGN)  # Python would let a second one kill it as it winds up.
            node.close()
        node.destroy_node()
    except RrcError as error:
        sys.exit(f"rrc: {error}")
    finally:
        rclpy.try_shutdown()
