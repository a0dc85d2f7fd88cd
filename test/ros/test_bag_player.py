"""A bag of ours under the real `ros2 bag play`."""

import os
import subprocess

import pytest

from harness.trial import ROBOTS, arm_named, tabletop
from rrc_ros.bags.bag import Bag
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.bags.wire import deserialize
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner

packages = pytest.importorskip("ament_index_python.packages").get_packages_with_prefixes()
if missing := {"ros2launch", "ros2bag", "rosbag2_storage_mcap"} - set(packages):
    pytest.skip(f"It needs the ROS packages {', '.join(sorted(missing))}.", allow_module_level=True)


def record_a_push_and_a_stop(robot, folder):
    task = Task(arm := arm_named(robot), tabletop())
    with BagRecorder(folder, task) as recorder:
        simulation = Simulation(learner := Learner(task), recorder=recorder)
        simulation.start()
        for frame in range(300):
            grips = [Grip(arm.dof - 1, tuple(arm.chain.tool[:3, 3]), (-5, 0, 0), 15)]
            simulation.robot.hands.hold(grips * (100 < frame < 150), simulation.robot.time)
            simulation.step()
            if frame == 250:
                simulation.loop.stop(simulation.driver.now)
    return learner


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_live_nodes_learn_again_what_the_bag_holds(robot, tmp_path):
    learner = record_a_push_and_a_stop(robot, tmp_path / "bag")
    arguments = [f"bag:={tmp_path}/bag", f"record:={tmp_path}/again", "player:=ros2", "rviz:=false"]
    with private_network():
        done = subprocess.run(
            ["ros2", "launch", "rrc_ros", "replay.launch.py", *arguments, "rate:=0.5"],
            env=os.environ | {"ROS_HOME": str(tmp_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
        )
    assert "The bag has ended" in done.stdout, done.stdout + done.stderr
    again = Bag(tmp_path / "again")
    name = again.find(topics.UPDATES.name, topics.UPDATES.type)
    updates = [deserialize(topic, data) for topic, _, data in again.records({name})]
    learned = [update for update in updates if update.status == "learned"]
    assert [update.feedback.kind for update in learned] == ["correction", "off"], done.stdout
    assert list(learned[-1].estimate.mean) == pytest.approx(learner.estimate.mean, abs=0.5)
