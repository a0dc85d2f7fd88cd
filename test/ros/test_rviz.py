"""RViz itself, on a virtual screen."""

import subprocess
import time

import numpy as np
import pytest

pytest.importorskip("rrc_msgs.msg")

from ament_index_python.packages import get_package_prefix
from scipy.ndimage import binary_erosion

from harness import screen as screens
from harness.trial import arm_named, tabletop
from rrc_ros.arm.profile import save_profile
from rrc_ros.console.drawing import ROLES
from rrc_ros.console.shapes import PLAN
from rrc_ros.interface import topics
from rrc_ros.interface.messages import header_fields
from rrc_ros.nodes.rviz.overlay import RED
from rrc_ros.reward.task import Task

if missing := screens.missing():
    pytest.skip(f"It needs {', '.join(missing)}.", allow_module_level=True)

PERSON, WHITE = ROLES["person"], (235, 235, 235)
VIEW = np.s_[450:1400, 100:800]  # Clear of the panels, which are white too.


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


def see_the_arm(screen, folder):
    """Wait for its white links, which are too thick for lettering, and leave a picture."""

    def thick():
        white = np.zeros(screen.picture().size, dtype=bool)
        white[tuple(screen.pixels(WHITE).T)] = True
        return binary_erosion(white[VIEW], iterations=8).sum() > 2000

    def drawn():
        screen.rig.sleep(2)  # Looking costs as much as drawing.
        assert "[ERROR]" not in screen.output.read_text()
        return shows(screen, PERSON) and thick()

    try:
        screen.rig.wait(drawn, "RViz to draw the arm", 150)
    finally:
        (folder / "output").write_text(screen.output.read_text())
        screen.picture().save(folder / "rviz.png")
    assert "[ERROR]" not in screen.output.read_text()


def test_it_shows_an_arm_whose_links_and_topics_are_not_the_pandas(tmp_path):
    task, arguments = Task(arm_named("iiwa"), tabletop()), {"person": False, "autostart": False}
    with screens.launched(task, "rrc_sim", "sim.launch.py", robot="iiwa", **arguments) as screen:
        see_the_arm(screen, tmp_path)


def test_it_takes_the_description_and_the_fixed_frame_from_the_driver(tmp_path):
    arm = arm_named("iiwa")
    save_profile(arm.profile.model_copy(update={"urdf": None}), tmp_path / "arm.yaml")
    task, robot = Task(arm, tabletop()), tmp_path / "arm.yaml"
    (tmp_path / "iiwa.urdf").write_text(arm.urdf)
    name = "robot_state_publisher"
    program = f"{get_package_prefix(name)}/lib/{name}/{name}"
    driver = [program, tmp_path / "iiwa.urdf", "--ros-args", "-r", "__ns:=/lab/lbr"]
    with (
        screens.launched(task, "lab", "robot.launch.py", robot=robot, namespace="lab") as screen,
        subprocess.Popen(driver) as publisher,
    ):
        rig, states = screen.rig, topics.joint_states(arm.profile.driver)._replace(qos="events")
        rig.advertise(states)
        at_start = {"name": list(arm.joint_names), "position": task.start.tolist()}
        rig.meanwhile = lambda: rig.send(states, header=header_fields(time.time()), **at_start)
        try:
            see_the_arm(screen, tmp_path)
        finally:
            publisher.terminate()
