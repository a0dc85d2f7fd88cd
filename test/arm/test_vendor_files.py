"""Descriptions as makers ship them: in packages, and with grippers."""

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.profile import load_profile, save_profile
from rrc_ros.arm.shapes import capsules
from rrc_ros.errors import InputError

ARM = """<robot name="one" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find hand_description)/hand.xacro"/>
  <link name="base"/><link name="palm"/>
  <joint name="a" type="continuous"><parent link="base"/><child link="palm"/></joint>
</robot>"""
HAND = """<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <joint name="left" type="prismatic"><parent link="palm"/><child link="left"/><axis xyz="0 1 0"/>
    <limit lower="0.01" upper="0.05" effort="1" velocity="1"/></joint>
  <joint name="right" type="prismatic"><parent link="palm"/><child link="right"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="1" velocity="1"/>
    <mimic joint="left" multiplier="-2"/></joint>
  <link name="left"><collision><geometry><mesh filename="ADDRESS"/></geometry></collision></link>
  <link name="right"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
</robot>"""
CORNERS = 0.01 * np.eye(4, 3)


@pytest.fixture
def load(tmp_path):
    hand = tmp_path / "ws/src/hands-main/description"
    hand.mkdir(parents=True)
    (hand / "package.xml").write_text("<package><name>hand_description</name></package>")
    vertices = ["v {} {} {}".format(*corner) for corner in CORNERS]
    (hand / "tip.obj").write_text("\n".join([*vertices, "f 1 2 3", "f 2 3 4"]))
    (tmp_path / "arm.xacro").write_text(ARM)

    def load(address="package://hand_description/tip.obj", **keys):
        (hand / "hand.xacro").write_text(HAND.replace("ADDRESS", address))
        profile = {"name": "one", "urdf": "arm.xacro", "packages": ["ws"], "joints": ["a"]}
        profile |= {"home": [0], "tool": {"link": "palm"}, **keys}
        (tmp_path / "arm.yaml").write_text(yaml.safe_dump(profile))
        return load_arm(tmp_path / "arm.yaml")

    return load


def gap(arm, link, point):
    """From `point` to the link's capsule [m]."""
    (capsule,) = (each for each in capsules(arm) if each.link == link)
    return np.linalg.norm(np.linspace(*capsule.ends, 500) - point, axis=1).min() - capsule.radius


@pytest.mark.parametrize(
    "address",
    [
        "package://hand_description/tip.obj",
        "file://$(find hand_description)/tip.obj",
        "ws/src/hands-main/description/tip.obj",
    ],
)
def test_a_fingers_shape_covers_every_opening(load, address):
    arm = load(address)
    for opening in (0.01, 0.027, 0.05):
        assert max(gap(arm, "left", at) for at in CORNERS + np.array([0, opening, 0])) < 1e-4
        assert gap(arm, "right", [0, -2 * opening, 0]) < -0.009
    assert gap(arm, "right", [0, 0, 0]) > 0


def test_a_locked_finger_takes_the_one_that_mimics_it_along(load):
    arm = load(locked={"left": 0.03})
    assert_allclose(gap(arm, "right", [0, 0, 0]), 0.05)


def test_a_finger_that_carries_the_tool_must_be_locked(load):
    with pytest.raises(InputError, match="`left` cannot be at 0"):
        load(tool={"link": "left"})
    assert_allclose(load(tool={"link": "right"}, locked={"left": 0.03}).chain.tool[1, 3], -0.06)


def test_packages_come_from_the_profile_or_a_sourced_workspace(load, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"no package 'hand_description'.*`packages`"):
        load(packages=[])
    with pytest.raises(InputError, match="sw, which is not a folder"):
        load(packages=["sw"])
    (tmp_path / "install/share").mkdir(parents=True)
    (tmp_path / "install/share/hand_description").symlink_to("../../ws/src/hands-main/description")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    assert gap(load(packages=[]), "left", [0, 0.02, 0]) < 0


def test_a_profile_saved_elsewhere_keeps_its_packages(load, tmp_path):
    profile = load(locked={"left": 0.02}).profile
    save_profile(profile, tmp_path / "ws/copy.yaml")
    assert load_profile(tmp_path / "ws/copy.yaml") == profile
