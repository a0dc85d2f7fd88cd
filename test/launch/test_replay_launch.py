"""replay.launch.py, under the real launch tools."""

import os
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import pytest

pytest.importorskip("launch_testing")

import launch_testing
import launch_testing.markers
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnShutdown

from rrc_ros.arm.model import load_arm
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.resources import SHARE
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner


def record_a_stop(bag):
    task = Task(load_arm("panda"), load_scene("tabletop"))
    with BagRecorder(bag, task) as recorder:
        simulation = Simulation(Learner(task), recorder=recorder)
        simulation.start()
        for frame in range(120):
            simulation.step()
            if frame == 100:
                simulation.loop.stop(simulation.driver.now)


@pytest.mark.launch_test
@launch_testing.markers.keep_alive
def generate_test_description():
    stack, home = ExitStack(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

    def prepare(_):
        stack.enter_context(home)
        stack.enter_context(patch.dict(os.environ, ROS_HOME=home.name))
        stack.enter_context(private_network())
        record_a_stop(Path(home.name, "bag"))

    arguments = {"bag": f"{home.name}/bag", "rviz": "false", "sigterm_timeout": "30"}
    return LaunchDescription(
        [
            OpaqueFunction(function=prepare),
            RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: stack.close())),
            launch_testing.actions.ReadyToTest(),
            IncludeLaunchDescription(
                str(SHARE / "launch" / "replay.launch.py"), launch_arguments=arguments.items()
            ),
        ]
    )


class Running(unittest.TestCase):
    def test_the_stop_is_learned_again(self, proc_output):
        proc_output.assertWaitFor("That stop", timeout=120, stream="stderr")


@launch_testing.post_shutdown_test()
class Ended(unittest.TestCase):
    def test_every_node_exits_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
        assert not [name for name in proc_info.process_names() if "executor" in name]
