"""RViz itself, on a virtual screen."""

import time

import numpy as np
import pytest

pytest.importorskip("rrc_msgs.msg")

from harness import screen as screens
from harness.trial import arm_named, tabletop
from rrc_ros.arm.profile import save_profile
from rrc_ros.console.drawing import ROLES
from rrc_ros.console.shapes import PLAN
from rrc_ros.interface import topics
from rrc_ros.interface.topics import Topic
from rrc_ros.nodes.rviz.overlay import RED
from rrc_ros.reward.task import Task

if missing := screens.missing():
    pytest.skip(f"It needs {', '.join(missing)}.", allow_module_level=True)

PERSON = ROLES["person"]


def shows(screen, color):
    return len(screen.pixels(color)) > 500


def click_lowest(screen, color):
    """The buttons are nearest to the viewer."""
    found = screen.pixels(color)
    x, y = np.median(found[found[:, 1] > found[:, 1].max() - 25], axis=0).astype(int)
    screen.mouse("mousemove", x - 1, y, "sleep", 1, "mousemove", x, y, "sleep", 1, "click", 1)


def test_its_buttons_start_and_stop_the_arm_and_the_scene_outlasts_a_reset(tabletop):
    arguments = {"person": False, "autostart": False, "speed": 0.1}
    with screens.launched(tabletop, "rrc_sim", "sim.launch.py", **arguments) as screen:
        rig = screen.rig
        rig.wait_ready()
        rig.wait(lambda: shows(screen, RED) and shows(screen, PERSON), "RViz to draw", 120)
        rig.sleep(2)
        rig.listen(topics.STOP_REQUEST)
        rig.wait(lambda: rig.status.state == "idle" or not rig.call(topics.RESUME), "it to be idle")
        since = time.time()
        click_lowest(screen, PLAN)
        rig.wait_for(topics.STATUS, since, state="moving")
        click_lowest(screen, RED)
        rig.wait_for(topics.STOP_REQUEST, since)
        listings = screen.output.read_text().count("Sending request for interactive markers")
        screen.mouse("mousemove", 28, screen.picture().height - 14, "click", 1)  # Reset.
        rig.wait(
            lambda: screen.output.read_text().count("Sending request") > listings, "RViz to reset"
        )
        rig.sleep(1)
        rig.wait(lambda: shows(screen, PERSON), "the scene to return")
        assert "[ERROR]" not in screen.output.read_text()


def test_it_takes_the_description_and_the_fixed_frame_from_the_driver(tmp_path):
    arm = arm_named("iiwa")
    save_profile(arm.profile.model_copy(update={"urdf": None}), tmp_path / "arm.yaml")
    task, robot = Task(arm, tabletop()), tmp_path / "arm.yaml"
    with screens.launched(task, "lab", "robot.launch.py", robot=robot, namespace="lab") as screen:
        rig, description = (
            screen.rig,
            Topic("lbr/robot_description", "std_msgs/msg/String", "latched"),
        )
        rig.advertise(description)
        rig.send(description, data=arm.urdf)
        rig.wait(lambda: shows(screen, PERSON), "RViz to draw in the arm's frame", 120)
        viewers = rig.node.get_subscriptions_info_by_topic("/lab/lbr/robot_description")
        assert any("rviz" in viewer.node_name for viewer in viewers)
