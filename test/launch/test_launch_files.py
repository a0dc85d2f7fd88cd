"""sim.launch.py and robot.launch.py, under the real launch tools."""

import os
import tempfile
import time
import unittest
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest

pytest.importorskip("launch_testing")

import launch_testing
import rclpy
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from harness.rig import patient_profile
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import HardwareGraph, SimulationGraph
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import interface
from rrc_ros.resources import SHARE

PATIENCE = 120.0
GRAPHS = {
    "sim.launch.py": SimulationGraph(wants="laptop=9", rviz=False),
    "robot.launch.py": HardwareGraph(robot="panda", namespace="lab", rviz=False),
}


@pytest.mark.launch_test
@launch_testing.parametrize("file", list(GRAPHS))
def generate_test_description(file):
    stack = ExitStack()
    home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    # It runs in real time, where a busy machine's stall would hold the arm for good.
    patient = {"robot": patient_profile("panda", Path(home)), "heartbeat_timeout": 5.0}
    options = GRAPHS[file].model_copy(update=patient)

    def isolate(_):
        stack.enter_context(patch.dict(os.environ, ROS_HOME=home))
        stack.enter_context(private_network())

    given = options.model_dump(exclude_unset=True) | {"sigterm_timeout": 30}
    driver = Node(package="rrc_ros", executable="rrc_sim_arm", namespace=options.namespace)
    actions = [
        OpaqueFunction(function=isolate),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: stack.close())),
        launch_testing.actions.ReadyToTest(),
        IncludeLaunchDescription(
            str(SHARE / "launch" / file),
            launch_arguments=[(name, str(value)) for name, value in given.items()],
        ),
        *([driver] if options.has_driver else []),
    ]
    return LaunchDescription(actions), {"options": options}


class Running(unittest.TestCase):
    def test_it_does_its_job(self, options):
        rclpy.init(args=[])
        self.addCleanup(rclpy.shutdown)
        self.node = rclpy.create_node("tester", namespace=options.namespace)
        if options.has_driver:
            self.moves_slowly_and_only_once_enabled(options.verify().arm.profile.driver.command)
        else:
            belief = self.wait_for(topics.BELIEF, lambda belief: belief.count)
            laptop = list(belief.estimate.names).index("laptop")
            assert belief.estimate.mean[laptop] > belief.prior.mean[laptop]
        expected = len(options.nodes()) + options.has_driver
        self.until(lambda: len(self.others(f"/{options.namespace}")) == expected)

    def moves_slowly_and_only_once_enabled(self, command):
        kind = "trajectory_msgs/msg/JointTrajectory"
        commands = Inbox.of(self.node, topics.Topic(command, kind, "events"))
        self.wait_for(topics.BELIEF, bool)
        self.wait_for(topics.HEARTBEAT, lambda beat: not beat.trouble)
        status = self.wait_for(topics.STATUS, bool)
        assert (status.state, status.simulated) == ("disabled", False)
        assert not self.call(topics.START).success
        assert commands.wait(1.0) is None
        self.until(lambda: self.call(topics.ENABLE, data=True).success)
        self.until(lambda: self.call(topics.START).success or not self.call(topics.RESUME))
        assert self.wait_for(topics.STATUS, lambda status: status.at > 1).rate <= 0.5

    def others(self, namespace):
        names = self.node.get_node_names_and_namespaces()
        ours = {name for name, where in names if where == namespace}
        return ours - {"tester", "robot_state_publisher"}

    def until(self, probe):
        deadline = time.monotonic() + PATIENCE
        while not (found := probe()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return found

    def wait_for(self, topic, condition):
        inbox = Inbox.of(self.node, topic)
        return self.until(lambda: next(filter(condition, inbox), None))

    def call(self, service, **fields):
        client = self.node.create_client(interface(service.type), service.name)
        assert client.wait_for_service(PATIENCE)
        answer = client.call_async(client.srv_type.Request(**fields))
        rclpy.spin_until_future_complete(self.node, answer, timeout_sec=PATIENCE)
        return answer.result()


@launch_testing.post_shutdown_test()
class Ended(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
