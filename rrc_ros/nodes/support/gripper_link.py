"""The way to a gripper: the standard action on hardware, and two topics in simulation."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from rclpy.action import ActionClient

from rrc_ros.arm.profile import Gripper
from rrc_ros.errors import InputError
from rrc_ros.execution.gripper import GripperCommand, GripperState
from rrc_ros.interface import topics
from rrc_ros.interface.messages import flat_fields, read_flat
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.interfaces import fill, interface


class SimulatedGripperLink:
    """To the simulator's gripper, which needs no `control_msgs`."""

    def __init__(self, node: RrcNode) -> None:
        self._send, self._states = node.sender(topics.GRIPPER), node.inbox(topics.GRIPPER_STATE)

    def command(self, command: GripperCommand) -> None:
        """Send it."""
        self._send(flat_fields(command))

    def states(self) -> Iterator[GripperState]:
        """The reports that have come."""
        return (read_flat(GripperState, message) for message in self._states)


class GripperActionLink:
    """To a `control_msgs/GripperCommand` server, under the name that the profile gives.

    Between commands it reads the fingers from the joint states, so that a drop is noticed.
    """

    def __init__(self, node: RrcNode, gripper: Gripper) -> None:
        name, self._joint, self._finished = gripper.action, gripper.joint, 0
        arm = topics.joint_states(node.arm.profile.driver)
        own = arm._replace(
            name=posixpath.join(posixpath.dirname(name), "joint_states")
        )  # Franka's.
        self._streams = [node.inbox(topic) for topic in {arm, own}]
        self._name, self._client, self._missing = node.resolve_topic_name(name), None, ""
        self._states: list[GripperState] = []
        try:
            self._type = interface(topics.GRIPPER_ACTION)
            self._client = ActionClient(node, self._type, name)
        except InputError as error:
            self._missing = f"The gripper cannot be commanded. {error}"

    def command(self, command: GripperCommand) -> None:
        """Send it as a goal."""
        self._finished = 0
        if self._client is None or not self._client.server_is_ready():
            absent = f"No gripper offers {self._name}; start its driver, or mend `gripper.action`."
            self._fail(command, self._missing or absent)
            return
        fields = {"position": float(command.position), "max_effort": float(command.force)}
        sent = self._client.send_goal_async(fill(self._type.Goal(), {"command": fields}))
        sent.add_done_callback(partial(self._on_answer, command))

    def states(self) -> Iterator[GripperState]:
        """The reports that have come."""
        states, self._states = self._states, []
        for message in (message for stream in self._streams for message in islice(stream, 1)):
            positions = dict(zip(message.name, message.position, strict=False))
            if self._finished and self._joint in positions and not states:
                yield GripperState(self._finished, positions[self._joint], True)
        for state in states:
            self._finished = 0 if state.error else state.command
            yield state

    def _on_answer(self, command: GripperCommand, sent: Any) -> None:
        def finish(ended: Any) -> None:
            self._states.append(GripperState(command.id, ended.result().result.position, True))

        if (goal := sent.result()).accepted:
            goal.get_result_async().add_done_callback(finish)
        else:
            self._fail(command, f"{self._name} has rejected the position {command.position:g}.")

    def _fail(self, command: GripperCommand, reason: str) -> None:
        self._states.append(GripperState(command.id, math.nan, True, reason))
