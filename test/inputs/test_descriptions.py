"""Nothing about the arm is guessed in silence."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm import shapes
from rrc_ros.arm.model import load_arm
from rrc_ros.arm.shapes import capsules
from rrc_ros.bags import recorded
from rrc_ros.bags.recorded import recorded_arm
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Sample
from rrc_ros.geometry.body import furniture
from rrc_ros.reward.task import Task

PLAN = "plan --robot arm.yaml --scene scene.yaml"


def of_link(arm, link):
    return np.array([[*c.ends.ravel(), c.radius] for c in capsules(arm) if c.link == link])


def test_a_collada_file_is_in_the_unit_that_it_states(case, rrc, edit):
    case("dae_unit")
    plan, stated = rrc(PLAN), of_link(load_arm("arm.yaml"), "l2")
    edit("link.dae", 'meter="0.001"', 'meter="1"')
    assert "link.dae of the link l2: it is 400 m across" in rrc(PLAN)
    edit("arm.urdf", '"link.dae"', '"link.dae" scale="0.001 0.001 0.001"')
    assert_allclose(of_link(load_arm("arm.yaml"), "l2"), stated, atol=1e-6)
    assert rrc(PLAN)["joint_names"] == plan["joint_names"]
    edit("link.dae", 'meter="1"', 'meter="0.001"')
    assert "it is 0.0004 m across" in rrc(PLAN)


def test_a_missing_mesh_is_named_until_its_package_is_listed(case, rrc, edit):
    case("missing_mesh_silent")
    assert "collision mesh package://my_cell/meshes/post.stl" in rrc(PLAN)
    Path("package.xml").write_text("<package><name>my_cell</name></package>")
    assert "post" in furniture(load_arm("arm.yaml"))
    assert "post" in rrc(PLAN).partition("goal")[2]
    Path("meshes/post.stl").write_text("version 1\noid 12\n")
    assert "Cannot use the collision mesh" in rrc(PLAN)


def test_a_massless_arm_has_no_torques_to_model(case, rrc):
    case("no_inertials")
    for command in ("detect log.csv", "calibrate log.csv", "simulate --runs 1"):
        assert "moving links have no mass" in rrc(f"{command} --robot arm.yaml")
    assert rrc("plan --robot arm.yaml")["joint_names"]


def test_one_massless_link_is_named(case, rrc, edit):
    case("gravity_free_effort")
    edit("arm.urdf", '<mass value="2"/>', '<mass value="0"/>')
    assert "modelled: l3." in rrc("detect log.csv --robot arm.yaml")


def test_a_lift_stands_where_the_profile_says(case, rrc, edit):
    case("other_joint_at_zero")
    complaint = rrc(PLAN)
    assert "`lift` cannot be at 0: its range is 0.3 to 0.7 m" in complaint
    assert "`locked: {lift: 0.5}`" in complaint
    edit("arm.urdf", 'lower="0.3"', 'lower="-0.3"')
    assert "does not say where lift is held" in rrc(PLAN)
    edit("arm.yaml", "name: stick", "name: stick\nlocked: {lift: 0.4}")
    upright = load_arm("arm.yaml").poses(np.zeros(6)).tool_position[0]
    assert_allclose(upright, [0, 0, 0.4 + 1.33])
    edit("arm.yaml", "0.4}", "400}")
    assert "`lift` cannot be at 400" in rrc(PLAN)
    edit("arm.yaml", "lift: 400", "lfit: 0.4")
    assert "other moving joints are: lift" in rrc(PLAN)


@pytest.fixture
def record_arm(tabletop):
    def record(arm):
        with BagRecorder(Path("bag"), Task(arm, tabletop.scene)) as recorder:
            recorder.sample(Sample(1.0, *np.ones((3, arm.dof))))
        return recorded_arm(Path("bag"))

    return record


def test_a_bag_carries_the_shape_of_meshes_that_stay_behind(case, record_arm, caplog):
    case("dae_unit")
    arm = load_arm("arm.yaml")
    real, stored = of_link(arm, "l2"), record_arm(arm)
    Path("link.dae").unlink()
    assert_allclose(of_link(stored, "l2"), real, atol=1e-9)
    assert not caplog.text


def test_an_older_bag_opens_without_its_meshes_and_says_so(case, record_arm, monkeypatch, caplog):
    case("dae_unit")
    monkeypatch.setattr(recorded, "self_contained", lambda arm: arm.urdf)
    stored = record_arm(load_arm("arm.yaml"))
    Path("link.dae").unlink()
    assert of_link(stored, "l2").size
    assert "link.dae" in caplog.text and "The shape of l2 is a guess" in caplog.text


def test_an_older_bag_opens_without_masses_or_its_lifts_place(case, record_arm, edit, caplog):
    case("other_joint_at_zero")
    edit("arm.yaml", "name: stick", "name: stick\nallow_guesses: true")
    edit("arm.urdf", '<mass value="2"/>', '<mass value="0"/>')
    assert Detector(record_arm(load_arm("arm.yaml"))).torque.shape == (6,)
    assert "Taking lift to be at 0" in caplog.text


def test_a_touch_is_placed_without_meshes(case):
    case("missing_mesh_silent")
    assert {capsule.body for capsule in shapes.outline(load_arm("arm.yaml"))} == set(range(-1, 6))


def test_the_released_bag_opens(shared, rrc, tmp_path):
    bag = shutil.copytree(shared / "released/format-1/bag", tmp_path / "bag")
    assert [event["kind"] for event in rrc(f"detect {bag}")["events"]] == ["correction"] * 4
