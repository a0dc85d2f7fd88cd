"""PyBullet behind the real `controller_manager`, through `topic_based_ros2_control`.

The two run in lock step on a simulated clock, so a busy machine changes no result.
`python -m harness.real_controller` is such an arm as a node, to stand in for a maker's driver.
"""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import rclpy
import yaml
from ament_index_python.packages import get_package_prefix, get_packages_with_prefixes
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.time import Time

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.execution.set_point import Command
from rrc_ros.interface import messages, topics
from rrc_ros.interface.topics import JOINT_STATE, Topic
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.sim_arm import SimArmNode
from rrc_ros.nodes.support.base import run
from rrc_ros.nodes.support.controller_probe import parameter_services
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import CLOCK, QOS, fill, interface
from rrc_ros.resources import SHARE
from rrc_ros.sim.controller import JointTrajectory
from rrc_ros.sim.robot import SimulatedRobot

PACKAGES = (
    "controller_manager",
    "joint_state_broadcaster",
    "joint_trajectory_controller",
    "topic_based_ros2_control",
)
PATIENCE = 120.0
"""[s]"""

_STATES = Topic("/hardware/states", JOINT_STATE, "events")
_COMMANDS = Topic("/hardware/commands", JOINT_STATE, "events")
_SYSTEM = """<ros2_control name="pybullet" type="system"><hardware>
<plugin>topic_based_ros2_control/TopicBasedSystem</plugin>
<param name="joint_states_topic">{}</param><param name="joint_commands_topic">{}</param>
<param name="trigger_joint_command_threshold">-1</param></hardware>{}</ros2_control></robot>"""
_JOINT = """<joint name="{}"><command_interface name="{}"/>
<state_interface name="position"><param name="initial_value">{}</param></state_interface>
<state_interface name="velocity"/><state_interface name="effort"/></joint>"""


def missing() -> list[str]:
    """The packages that it needs, and that are not installed."""
    return sorted(set(PACKAGES) - set(get_packages_with_prefixes()))


class RealController:
    """Takes the place of a robot's simulated controller, which runs beside it for comparison.

    Args:
        relays: Whether commands are given to `receive` alone, and not on the controller's topic.
        effort: Gives what the hardware reports as its efforts.

    Attributes:
        epoch: The manager's clock at the robot's time 0 [s].
        differences: For each cycle, how far the two set points are apart, at most [rad]. Where the
            command is a torque, that is its difference over the stiffness.
    """

    def __init__(
        self, node: Any, robot: SimulatedRobot, relays: bool, effort: Callable[[], Array]
    ) -> None:
        self._robot, self._twin, self._effort = robot, robot.controller, effort
        self._node, self._profile = node, robot.arm.profile
        self.distribution, self.differences = self._twin.distribution, []
        self.epoch, self._cycle = 0.0, round(1e9 * robot.period)
        self._clock, self._nudges = 100 * 10**9, 0  # [ns]
        self._publishers = {
            topic: node.create_publisher(interface(topic.type), topic.name, QOS[topic.qos])
            for topic in (_STATES, CLOCK, *[topics.command(self._profile.driver)] * relays)
        }
        self._state = interface(JOINT_STATE)(name=list(robot.arm.joint_names))
        self._commands = Inbox.of(node, _COMMANDS)
        self._arrival = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, node.context.handle)
        if relays:
            _, asking = parameter_services(self._profile.driver.controller)
            self._asker = node.create_client(interface(asking.type), asking.name)
            self._answers = SingleThreadedExecutor(context=node.context)
            self._answers.add_node(node)
        self.hold, self.error = self._twin.hold, self._twin.error
        self.check: Callable[[], None] = lambda: None

    @property
    def aborts(self) -> int:
        """The twin's: the real one only logs them."""
        return self._twin.aborts

    def receive(self, command: JointTrajectory, now: float, *measured: Array) -> str | None:
        """As the simulated controller's."""
        if publisher := self._publishers.get(topics.command(self._profile.driver)):
            times, positions, velocities, *_ = map(np.array, zip(*command.points, strict=True))
            piece = Command(self.epoch + command.stamp, times, positions, velocities)
            fields = messages.trajectory_fields(piece, self._profile.joints)
            publisher.publish(fill(publisher.msg_type(), fields))
            # It has taken the command once it answers a later request.
            answer = self._asker.call_async(self._asker.srv_type.Request())
            self._answers.spin_until_future_complete(answer, PATIENCE)
        return self._twin.receive(command, now, *measured)

    def update(self, now: float, position: Array) -> tuple[Array, Array]:
        """The set point at which the robot's servo or spring does what the real one commands."""
        expected, velocity = self._twin.update(now, position)
        if self.epoch + now < (self._clock + self._cycle) / 1e9 - 1e-6:
            return self._robot.set_point  # The physics steps more often than a slow driver.
        self._send_state(position)
        command, spring = self._cycle_once(), self._profile.compliance
        target = np.array(command.position)
        if spring.yields:  # The robot applies the damping itself, implicitly, to stay stable.
            damping = self._profile.per_joint(spring.damping) * (
                velocity - self._robot.world.velocity
            )
            target = position + (command.effort - damping) / self._profile.per_joint(
                spring.stiffness
            )
        apart = self._robot.arm.nearest_turn(target, expected) - expected
        self.differences.append(float(np.abs(apart).max()))
        return target, velocity

    def idle_until(self, done: Callable[[], object]) -> None:
        """Keep the manager's loop running, which loading a controller needs, with the arm still."""
        deadline, position = time.monotonic() + PATIENCE, self._robot.reported(self._robot.position)
        while not done():
            self.check()
            if time.monotonic() > deadline:
                raise TimeoutError("The controllers did not start.")
            self._send_state(position)
            self._clock += self._cycle
            self._send_clock()
            time.sleep(0.01)
        while self._commands.wait(0.5):
            pass
        for _ in range(10):  # The hardware takes one waiting state in a cycle, the oldest first.
            self._cycle_once()
        self.epoch = self._clock / 1e9 - self._robot.time

    def _send_state(self, position: Array) -> None:
        state = self._state
        state.position, state.velocity = position.tolist(), self._robot.world.velocity.tolist()
        state.effort = self._effort().tolist()
        self._publishers[_STATES].publish(state)

    def _send_clock(self) -> None:
        stamp = Time(nanoseconds=self._clock + self._nudges).to_msg()
        self._publishers[CLOCK].publish(interface(CLOCK.type)(clock=stamp))

    def _cycle_once(self) -> Any:
        """The command that the manager writes in its next cycle."""
        self._clock += self._cycle
        self._send_clock()
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self._arrival.clear_entities()
            self._arrival.add_subscription(self._commands.subscription.handle)
            self._arrival.wait(20_000_000)
            if command := next(iter(self._commands), None):
                return command
            self.check()
            # rclcpp's `sleep_until` can miss its wake-up, and then only another time wakes it.
            self._nudges += 1
            self._send_clock()
        raise TimeoutError("The controller manager does not answer.")


@contextmanager
def managed(
    node: Any, robot: SimulatedRobot, effort: Callable[[], Array] | None = None
) -> Iterator[RealController]:
    """Put `robot` under the real controller, loaded with the file that is shipped for it.

    With an `effort`, the real broadcaster publishes the joint states, as in a driver.
    """
    profile = robot.arm.profile
    real = RealController(node, robot, not effort, effort or (lambda: 0 * robot.torque))
    where, _, name = node.resolve_topic_name(profile.driver.controller).rpartition("/")
    description = node.create_publisher(
        interface("std_msgs/msg/String"), f"{where}/robot_description", QOS["latched"]
    )
    description.publish(description.msg_type(data=_description(robot.arm, robot)))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="rrc-")))
        log = stack.enter_context((folder / "output").open("ab"))
        states = f"{node.get_namespace().rstrip('/')}/{profile.driver.joint_states}"
        manager = {"update_rate": round(profile.driver.rate), "use_sim_time": True}
        manager |= {"thread_priority": 0, "lock_memory": False}
        manager |= {
            "joint_state_broadcaster": {"type": "joint_state_broadcaster/JointStateBroadcaster"}
        }
        (folder / "manager.yaml").write_text(
            yaml.safe_dump({"/**/controller_manager": {"ros__parameters": manager}})
        )

        def start(program: str, *arguments: object) -> subprocess.Popen[bytes]:
            path = Path(get_package_prefix("controller_manager"), "lib/controller_manager", program)
            command = [
                "setpriv",
                "--pdeathsig",
                "KILL",
                path,
                *arguments,
                "-r",
                f"__ns:={where or '/'}",
            ]
            environment = os.environ | {"ROS_HOME": str(folder)}
            process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def check() -> None:
            if any(process.poll() for process in processes):
                raise RuntimeError((folder / "output").read_text())

        settings = ["--params-file", folder / "manager.yaml", "-r", f"joint_states:={states}"]
        processes, real.check = [start("ros2_control_node", "--ros-args", *settings)], check
        shipped = [name, "--param-file", SHARE / "config" / "controllers" / f"{profile.name}.yaml"]
        for controller in [["joint_state_broadcaster"]] * bool(effort) + [shipped]:
            processes.append(start("spawner", *controller, "--ros-args"))
            real.idle_until(lambda: processes[-1].poll() == 0)
        robot.controller, real.log = real, (folder / "output").read_text
        yield real


@contextmanager
def real_controller(robot: SimulatedRobot) -> Iterator[RealController]:
    """As `managed`, on a network of its own, for a robot that is stepped in this process."""
    with private_network():
        context = rclpy.Context()
        context.init(args=[], initialize_logging=False)
        node = rclpy.create_node("pybullet", context=context, enable_rosout=False)
        try:
            with managed(node, robot) as real:
                yield real
        finally:
            node.destroy_node()
            context.shutdown()


def _description(arm: Arm, robot: SimulatedRobot) -> str:
    kind = "effort" if arm.profile.compliance.yields else "position"
    start = zip(arm.joint_names, robot.reported(robot.position).tolist(), strict=True)
    joints = "".join(_JOINT.format(name, kind, angle) for name, angle in start)
    return arm.urdf.rpartition("</robot>")[0] + _SYSTEM.format(_STATES.name, _COMMANDS.name, joints)


class ManagedArmNode(SimArmNode):
    """The simulator, with the controller and the joint states left to `ros2_control`.

    Start it with its own joint states and parameter services remapped out of the way.
    """

    def spin(self, executor: Any) -> None:
        robot, sign = self._robot, self.arm.profile.effort.sign
        with managed(self, robot, lambda: sign * self._driver._torque) as real:
            self._driver.epoch, self._origin = real.epoch, time.monotonic()
            self._send_clock = lambda _: None  # The manager's harness sends it.
            self.get_logger().info("Under ros2_control.")
            super().spin(executor)


if __name__ == "__main__":
    run(ManagedArmNode)
