"""A simulated driver's topics, with the types and QoS of the real one."""

from __future__ import annotations

from array import array
from operator import attrgetter
from typing import Any

from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from rrc_ros.arm.profile import Status, StopSignal
from rrc_ros.errors import InputError
from rrc_ros.execution.controller_check import controller_parameters
from rrc_ros.interface.messages import read_field, time_fields
from rrc_ros.interface.topics import JOINT_STATE
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.controller_probe import parameter_services
from rrc_ros.nodes.support.interfaces import fill, interface
from rrc_ros.sim.driver import Report
from rrc_ros.sim.makers import maker_of

_SLOW_PERIOD = 1 / 30  # Of the stop signals and of the merged joint states [s].


def offer_controller_parameters(node: RrcNode) -> None:
    """Answer for the simulated controller's parameters, as a real one's node does."""
    known = controller_parameters(node.arm.profile)

    def names(_: object, response: Any) -> Any:
        response.result.names = list(known)
        return response

    def values(request: Any, response: Any) -> Any:
        parameters = (Parameter(name, value=known.get(name)) for name in request.names)
        response.values = [parameter.get_parameter_value() for parameter in parameters]
        return response

    services = parameter_services(node.arm.profile.driver.controller)
    for service, answer in zip(services, (names, values), strict=True):
        node.create_service(interface(service.type), service.name, answer)


class _Outlet:
    """A publisher, and the one message that it changes and sends again."""

    def __init__(self, node: RrcNode, topic: str, kind: str, qos: QoSProfile) -> None:
        self.message = interface(kind)()
        self._publish = node.create_publisher(interface(kind), topic, qos).publish
        self._stamp = self.message.header.stamp if hasattr(self.message, "header") else None

    def set(self, field: str, value: Any) -> None:
        parent, _, name = field.rpartition(".")
        kind = type(read_field(self.message, field))
        owner = attrgetter(parent)(self.message) if parent else self.message
        if isinstance(value, dict):
            fill(getattr(owner, name), value)
        else:
            setattr(owner, name, kind(value) if kind in (bool, int, str) else value)

    def send(self, stamp: dict[str, int]) -> None:
        if self._stamp is not None:
            self._stamp.sec, self._stamp.nanosec = stamp["sec"], stamp["nanosec"]
        self._publish(self.message)


class Outlets:
    """Publishes a driver's reports. A stop signal whose type is not installed is left out."""

    def __init__(self, node: RrcNode) -> None:
        profile = node.arm.profile
        reliable = profile.driver.reliable
        stream = QoSProfile(
            depth=10,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        )
        self._states = _Outlet(node, profile.driver.joint_states, JOINT_STATE, stream)
        self._effort, outlets = profile.effort, {}
        if self._effort.topic:
            outlets[self._effort.topic] = _Outlet(
                node, self._effort.topic, self._effort.type, stream
            )
        self._felt = outlets.get(self._effort.topic or "")
        if self._felt and hasattr(self._felt.message, "name"):
            self._felt.message.name = list(profile.joints)
        if self._felt and self._effort.frame and hasattr(self._felt.message, "header"):
            self._felt.message.header.frame_id = self._effort.frame
        self._signals: dict[StopSignal, _Outlet] = {}
        for signal in profile.stops:
            kept = DurabilityPolicy.TRANSIENT_LOCAL if signal.latched else DurabilityPolicy.VOLATILE
            try:
                if signal.topic not in outlets:
                    qos = QoSProfile(depth=1, durability=kept)
                    outlets[signal.topic] = _Outlet(node, signal.topic, signal.type, qos)
                self._signals[signal] = outlets[signal.topic]
            except InputError as error:
                node.get_logger().info(f"{signal.topic} is not simulated. {error}")
        merged = maker_of(profile).merged_states
        self._merged = None
        if merged and merged != profile.driver.joint_states:
            self._merged = _Outlet(node, merged, JOINT_STATE, stream)
        self._values: dict[StopSignal, Status] = {}
        self._slow_sent = 0.0

    def publish(self, now: float, report: Report | None) -> None:
        """Send what is due at `now` [s]. No report means that the driver is silent."""
        stamp, slow = time_fields(now), abs(now - self._slow_sent) >= _SLOW_PERIOD
        if report:
            if slow or report.signals is not self._values:
                self._send_signals(report.signals, stamp)
            self._send_state(report, stamp)
        if slow:
            self._slow_sent = now
            if self._merged:  # Another node makes it, and repeats the last values for ever.
                self._merged.message.name = self._states.message.name
                self._merged.message.position = self._states.message.position
                self._merged.send(stamp)

    def _send_state(self, report: Report, stamp: dict[str, int]) -> None:
        if self._felt and report.felt is not None:
            values: Any = report.felt.tolist()
            if self._effort.kind == "wrench":
                force, torque = (dict(zip("xyz", values[i:], strict=False)) for i in (0, 3))
                values = {"force": force, "torque": torque}
            self._felt.set(self._effort.field, values)
            self._felt.send(stamp)
        state = self._states.message
        if not state.name:
            state.name = list(report.names)
        # An `array` skips rclpy's check of each element.
        state.position = array("d", report.position.tobytes())
        state.velocity = array("d", report.velocity.tobytes())
        state.effort = array("d", report.effort.tobytes())
        self._states.send(stamp)

    def _send_signals(self, values: dict[StopSignal, Status], stamp: dict[str, int]) -> None:
        due = set()
        for signal, outlet in self._signals.items():
            outlet.set(signal.field, values[signal])
            if not signal.latched or values[signal] != self._values.get(signal):
                due.add(outlet)
        self._values = values
        for outlet in due:
            outlet.send(stamp)
