"""Users' own descriptions: xacro, meshes, missing parts and mistakes."""

import re
from itertools import product

import numpy as np
import pytest
import trimesh
import yaml
from numpy.testing import assert_allclose

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.shapes import capsules, parts
from rrc_ros.errors import InputError

URDF = """<?xml version="1.0"?>
<robot name="two" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="base"/><link name="upper">SHAPE</link><link name="lower"/><link name="tip"/>
  <joint name="a" type="continuous"><parent link="base"/><child link="upper"/>
    <origin xyz="0 0 0.2"/><axis xyz="0 0 1"/></joint>
  <joint name="b" type="revolute"><parent link="upper"/><child link="lower"/>
    <origin xyz="0.5 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="30" velocity="0.4"/></joint>
  <joint name="t" type="fixed"><parent link="lower"/><child link="tip"/>
    <origin xyz="0.3 0 0"/></joint>
</robot>"""
CORNERS = np.array(list(product((-0.2, 0.2), (-0.1, 0.1), (-0.02, 0.02))))


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", file="arm.urdf", **keys):
        (tmp_path / file).write_text(text, encoding=encoding)
        profile = {"name": "two", "urdf": file, "joints": ["a", "b"], "home": [0, 0]}
        profile |= {"tool": {"link": "tip"}, **keys}
        (tmp_path / "arm.yaml").write_text(yaml.safe_dump(profile))
        return load_arm(tmp_path / "arm.yaml", URDF)

    return load


def with_shape(geometry):
    origin = f'<origin xyz="0.25 0 0" rpy="0 0 {np.pi / 2}"/>'
    return URDF.replace("SHAPE", f"<collision>{origin}<geometry>{geometry}</geometry></collision>")


def outside(points, shapes):
    """How far each point is from the nearest capsule [m]."""
    axes = np.array([np.linspace(*shape.ends, 2000) for shape in shapes])
    distances = np.linalg.norm(points[:, None, None] - axes, axis=3).min(axis=2)
    return (distances - [shape.radius for shape in shapes]).min(axis=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_links_need_no_inertial_and_a_continuous_joint_no_limit(load, encoding):
    arm = load(URDF.replace("\n", "\r\n"), encoding)
    assert (arm.base_link, arm.continuous.tolist()) == ("base", [True, False])
    assert_allclose(arm.max_velocity, [1, 0.4])
    assert_allclose(arm.poses(np.array([np.pi / 2, 0])).tool_position[0], [0, 0.8, 0.2], atol=1e-12)


def test_xacro_is_expanded_with_the_profiles_arguments(load):
    text = URDF.replace('"0.3 0 0"', '"${2 * $(arg half)} 0 0"')
    assert_allclose(
        load(text, file="a.xacro", xacro_args={"half": 0.2}).chain.tool[:3, 3], [0.4, 0, 0]
    )
    with pytest.raises(InputError, match=r"half.*xacro_args"):
        load(text, file="a.xacro")


def test_the_drivers_description_serves_only_a_profile_without_a_file(load, tmp_path):
    assert_allclose(load(URDF.replace("0.3 0 0", "0.1 0 0")).chain.tool[0, 3], 0.1)
    assert_allclose(load("", urdf=None).chain.tool[0, 3], 0.3)
    with pytest.raises(InputError, match="names no `urdf`"):
        load_arm(tmp_path / "arm.yaml")


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("</robot>", "", "no element found"),
        ("SHAPE", "<xacro:link_shape/>", "ending .xacro"),
        ('name="b"', 'name="c"', "no revolute joint 'b'.*a, c"),
        ('type="revolute"', 'type="prismatic"', "no revolute joint 'b'"),
        ('<link name="tip"/>', "", r"\[tip\]"),
        ('<limit lower="-2" upper="2" effort="30" velocity="0.4"/>', "", "limits"),
        ('lower="-2" upper="2"', "", "does not let b move"),
        ('velocity="0.4"', 'velocity="0"', "does not let b move"),
        ('<axis xyz="0 1 0"/>', '<axis xyz="0 0 0"/>', "axis of b"),
        ("0.5 0 0", "0,5 0 0", "0,5"),
        ("0.5 0 0", "nan 0 0", "nan"),
        ("0.5 0 0", "500 0 0", "metres"),
        ("SHAPE", "<collision><geometry><sphere/></geometry></collision>", "radius"),
    ],
)
def test_a_broken_description_gets_one_sentence_and_no_noise(load, capfd, old, new, reason):
    with pytest.raises(InputError, match=reason) as caught:
        load(URDF.replace(old, new))
    assert "\n" not in str(caught.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "geometry", ['<box size="0.4 0.2 0.04"/>', '<mesh filename="box.obj" scale=".001 .001 .001"/>']
)
def test_a_box_and_its_mesh_are_the_same_part(load, tmp_path, geometry):
    trimesh.creation.box(1000 * np.ptp(CORNERS, axis=0)).export(tmp_path / "box.obj")
    (part,) = [part for part in parts(load(with_shape(geometry))) if part.body == 0]
    placed = CORNERS[:, [1, 0, 2]] + (0.25, 0, 0)
    assert_allclose(np.unique(part.corners.round(6), axis=0), np.unique(placed, axis=0), atol=1e-6)
    assert outside(placed, [part.capsule]).max() < 1e-4


@pytest.mark.parametrize(
    ("text", "allowed"),
    [(URDF, False), (with_shape('<mesh filename="package://gone/a.stl"/>'), True)],
)
def test_without_its_geometry_an_arm_is_covered_by_a_guess_that_is_told(
    load, capfd, caplog, text, allowed
):
    shapes = capsules(load(text, allow_guesses=allowed))
    assert "The shape of base, upper, lower is a guess" in caplog.text
    for body, tip in ((-1, [0, 0, 0.2]), (0, [0.5, 0, 0]), (1, [0.3, 0, 0])):
        own = [shape for shape in shapes if shape.body == body]
        assert outside(np.linspace([0, 0, 0], tip, 9), own).max() < -0.04
    assert capfd.readouterr() == ("", "")


def test_a_body_with_no_collision_shape_has_its_visual_one(load):
    shapes = capsules(load(with_shape('<sphere radius="0.3"/>').replace("collision", "visual")))
    assert [shape.radius for shape in shapes if shape.body == 0] == [0.3]


def test_the_guessed_shape_of_a_ur_finds_the_upper_arm_beside_its_joints():
    arm = load_arm("ur")
    bare = Arm(arm.profile, re.sub(r"<(collision|visual)>.*?</\1>", "", arm.urdf, flags=re.DOTALL))
    real = np.array([shape.ends for shape in capsules(arm) if shape.body == 1]).reshape(-1, 3)
    assert outside(real, [shape for shape in capsules(bare) if shape.body == 1]).max() < -0.06
