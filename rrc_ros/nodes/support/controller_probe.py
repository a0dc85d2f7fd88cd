"""Reads the trajectory controller's parameters, and judges them. It changes none."""

from __future__ import annotations

from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.parameter import parameter_value_to_python
from rclpy.task import Future

from rrc_ros.contact.checkup import Finding
from rrc_ros.execution.controller_check import filter_mismatches, mismatches, reads_spring
from rrc_ros.interface.topics import Service, Topic
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.resources import SHARE

CHECK = "controller settings"
PATIENCE = 3.0
"""For the controller to be found, and to answer [s]."""

_POLL = 0.1  # [s]


def parameter_services(controller: str) -> tuple[Service, Service]:
    """Those with which the node `controller` lists its parameters, and gives their values."""
    return (
        Service(f"{controller}/list_parameters", "rcl_interfaces/srv/ListParameters"),
        Service(f"{controller}/get_parameters", "rcl_interfaces/srv/GetParameters"),
    )


class ControllerProbe:
    """Asks without waiting, so the node that holds it goes on."""

    def __init__(self, node: RrcNode) -> None:
        self._node, self._profile = node, node.arm.profile
        driver = self._profile.driver
        self._list, self._get = map(node.client, parameter_services(driver.controller))
        self._descriptions = node.inbox(
            Topic(driver.robot_description, "std_msgs/msg/String", "latched")
        )
        self._filter: list[str] = []
        self._waiting: list[Future] = []
        self._asked: tuple[Any, Future] | None = None
        self._polls = 0
        self._timer = node.create_timer(
            _POLL, self._poll, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        self._timer.cancel()

    def read(self) -> Future:
        """The future parameters, by name; None if the controller does not answer."""
        self._waiting.append(future := Future(executor=self._node.executor))
        self._forget()
        self._polls = round(PATIENCE / _POLL)
        self._timer.reset()
        self._poll()
        return future

    def judge(self, parameters: dict[str, Any] | None) -> Finding:
        """What `read` gave, against the profile."""
        profile, name = self._profile, self._profile.driver.controller
        for description in self._descriptions:
            self._filter = list(filter_mismatches(profile, description.data))
        if parameters and (wrong := list(mismatches(profile, parameters))):
            shipped = SHARE / "config" / "controllers" / f"{profile.name}.yaml"
            remedy = f"Load it with {shipped}." if shipped.exists() else "Mend it, or the profile."
            return Finding(CHECK, "failed", f"{name} does not fit: {'; '.join(wrong)}", remedy)
        if self._filter:
            return Finding(CHECK, "failed", self._filter[0], "Make the two agree.")
        yields = profile.compliance.yields
        if not parameters:
            detail = f"the parameters of {name} cannot be read"
            if yields and profile.driver.ros2_control:
                remedy = (
                    "Load it; or if it is no ros2_control one, set `driver.ros2_control: false`."
                )
                return Finding(CHECK, "failed", detail, remedy)
            return Finding(CHECK, "warning", detail, "See that it behaves as the profile says.")
        if yields and not reads_spring(parameters):
            remedy = "See that the arm's own impedance mode has the profile's stiffness."
            return Finding(CHECK, "warning", f"{name} commands no torques", remedy)
        if not yields and "command_interfaces" in parameters and reads_spring(parameters):
            remedy = (
                "Unless its gains are high, give them as the `compliance`, with `yields: true`."
            )
            return Finding(
                CHECK, "warning", f"{name} is a spring, but the profile is stiff", remedy
            )
        return Finding(CHECK, "ok", f"{name} is as the profile says")

    def _poll(self) -> None:
        self._polls -= 1
        if self._polls < 0:
            self._finish(None)
        elif not self._asked and self._list.service_is_ready() and self._get.service_is_ready():
            self._ask(self._list, self._on_names)

    def _ask(self, client: Any, then: Any, **fields: object) -> None:
        self._asked = client, (answer := client.call_async(client.srv_type.Request(**fields)))

        def take(_: Future) -> None:
            if self._asked and self._asked[1] is answer:
                then(answer.result())

        answer.add_done_callback(take)

    def _on_names(self, listing: Any) -> None:
        names = list(listing.result.names)

        def take(answer: Any) -> None:
            values = zip(names, map(parameter_value_to_python, answer.values), strict=False)
            self._finish({name: value for name, value in values if value is not None})

        self._ask(self._get, take, names=names)

    def _forget(self) -> None:
        if self._asked and not self._asked[1].done():
            self._asked[0].remove_pending_request(self._asked[1])
        self._asked = None

    def _finish(self, parameters: dict[str, Any] | None) -> None:
        self._forget()
        self._timer.cancel()
        waiting, self._waiting = self._waiting, []
        for future in waiting:
            future.set_result(parameters)
