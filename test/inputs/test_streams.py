"""A recording is read as it is meant."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pinocchio as pin
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.profile import load_profile
from rrc_ros.bags.logs import read_log
from rrc_ros.bags.playlist import Playlist
from rrc_ros.contact.calibration import calibrate
from rrc_ros.contact.detector import detect
from rrc_ros.contact.dynamics import Dynamics
from rrc_ros.contact.intake import Intake
from rrc_ros.contact.wrench import WrenchFrames
from rrc_ros.errors import InputError


def released(arm, samples):
    return [event for event in detect(arm, samples) if event.phase == "release"]


@pytest.mark.parametrize(
    ("name", "robot", "start", "end"),
    [
        ("csv_libfranka", "panda", 514.0, 514.6),
        ("csv_plotjuggler", "panda", 1.7e9 + 2, 1.7e9 + 2.6),
        ("csv_rostopic", "panda", 1.7e9 + 2, 1.7e9 + 2.6),
        ("csv_rtde", "ur", 4101.2, 4102.0),
        ("kuka_sign", "iiwa", 2.5, 3.1),
    ],
)
def test_the_one_push_is_found(case, rrc, name, robot, start, end):
    case(name)
    (push,) = rrc(f"detect log.csv --robot {robot}")["events"]
    assert push["kind"] == "correction"
    assert_allclose([push["start"], push["end"]], [start, end], rtol=0, atol=0.15)
    assert name != "kuka_sign" or push["peak_torque"][1] > 5


def test_rtdes_force_is_in_the_axes_of_the_base_frame(case):
    case("csv_rtde")
    arm, table = load_arm("ur"), np.loadtxt("log.csv", skiprows=1)
    row = table[abs(table[:, 13:16]).sum(axis=1).argmax()]
    poses, half_turn = arm.poses(row[1:7]), np.array([-1, -1, 1])
    torque = row[13:16] * half_turn @ poses.tool_jacobian[0] + poses.axes[0] @ (
        row[16:] * half_turn
    )
    log = read_log(Path("log.csv"), arm)
    assert_allclose(log.effort[log.time == row[0]][0], torque, atol=1e-6)


def test_a_wrench_is_in_the_frame_that_it_names(case, rrc):
    case("wrench_frame")
    (push,) = rrc("detect run --robot ur --json")["events"]
    assert_allclose(push["peak_torque"], [0, 9.8, 9.8, 2, 0, 0], atol=0.1)


def test_one_force_gives_one_torque_in_any_frame():
    arm, wrench = load_arm("ur"), np.array([3.0, -4, 5, 0.1, 0.2, -0.3])
    frames, q = WrenchFrames(arm), np.array(arm.profile.home) + 0.3
    torque, turn = frames.joint_torque(q, wrench), arm.poses(q).tool_frame[0, :3, :3]
    in_base = (wrench.reshape(2, 3) @ turn.T).ravel()
    assert_allclose(frames.joint_torque(q, in_base, "/base_link"), torque)
    assert_allclose(frames.joint_torque(q, wrench, "left_tool0_controller"), torque)
    effort = arm.profile.effort.model_copy(update={"frame": "base_link"})
    based = WrenchFrames(Arm(arm.profile.model_copy(update={"effort": effort}), arm.urdf))
    assert_allclose(based.joint_torque(q, in_base), torque)
    about_origin = pin.SE3(arm.poses(q).tool_frame[0]).act(pin.Force(wrench))
    assert_allclose(based.reading(q, about_origin), in_base)
    with pytest.raises(InputError, match="'ft_sensor', which is not the profile's 'tool0'"):
        frames.joint_torque(q, wrench, "ft_sensor")


@pytest.mark.parametrize(
    ("name", "file"), [("two_publishers", "run"), ("zero_velocity", "log.csv")]
)
def test_zeros_that_stand_for_nothing_raise_nothing(case, rrc, name, file):
    case(name)
    assert rrc(f"detect {file} --robot panda")["events"] == []


def test_one_joints_velocity_may_be_the_only_zero(case, panda):
    case("zero_velocity")
    log = read_log(Path("log.csv"), panda)
    velocity = np.gradient(log.position, log.time, axis=0)
    velocity[:, abs(velocity).max(axis=0).argmax()] = 0
    assert released(panda, replace(log, velocity=velocity)) == []


def test_zero_velocities_beside_moving_angles_are_none(panda):
    intake, q, names = Intake(panda), np.array(panda.profile.home), panda.joint_names
    assert intake.joint_state(0.0, names, q, 0 * q, q).velocity is not None
    assert intake.joint_state(0.1, names, q + 0.01, 0 * q, q).velocity is None


@pytest.mark.parametrize("filler", [[], [0.0] * 6])
def test_a_second_publisher_does_not_move_an_arm_that_feels_a_wrench(filler):
    arm = load_arm("ur")
    intake, q, names = Intake(arm), np.array(arm.profile.home), arm.joint_names
    assert intake.joint_state(0.0, names, q, 0 * q, 1 + 0 * q)
    assert intake.joint_state(0.1, names, 0 * q, filler, filler) is None
    assert intake.joint_state(0.2, names, q / 2, filler, filler) is None
    assert intake.joint_state(0.3, names, q, 0 * q, 1 + 0 * q)


def test_efforts_without_gravity_are_no_power_cut(case, rrc):
    case("gravity_free_effort")
    (fault,) = rrc("detect log.csv --robot arm.yaml")["events"]
    assert "no gravity: set `effort.kind: external`" in fault["reason"]
    assert "power" not in fault["reason"]


def test_nor_are_they_with_offsets_and_the_arm_may_be_switched_on_late(case):
    case("gravity_free_effort")
    arm = load_arm("arm.yaml")
    log = read_log(Path("log.csv"), arm)
    (fault,) = released(arm, replace(log, effort=log.effort + 1))
    assert "no gravity" in fault.reason
    gravity = np.array(list(map(Dynamics(arm).gravity, log.position)))
    late = replace(log, effort=log.effort + gravity * (log.time[:, None] > 0.5))
    cut = replace(late, effort=np.where(log.time[:, None] > 1.5, log.effort, late.effort))
    faults = [event.reason for event in released(arm, cut) if event.kind == "fault"]
    assert "no gravity" in faults[0] and "power is cut" in faults[1]


def test_motor_currents_are_not_calibrated(case, rrc):
    case("calibrate_currents")
    complaint = rrc("calibrate log.csv --robot arm.yaml --output out.yaml")
    assert "cannot be the arm's joint torques" in complaint and "motor currents" in complaint
    assert not Path("out.yaml").exists()


@pytest.mark.parametrize(
    "scale", [4, 1000, [1000, 12, 12, 12, 12, 1000], [12, 12, -12, 12, 12, 12]]
)
def test_nor_are_they_on_any_other_scale(case, scale):
    case("calibrate_currents")
    arm = load_arm("arm.yaml")
    log = read_log(Path("log.csv"), arm)
    with pytest.raises(InputError, match=r"cannot be the arm's joint torques|impossible"):
        calibrate(arm, [replace(log, effort=log.effort * scale)])


def test_the_simulators_bag_of_a_ur_is_read_with_the_shipped_profile(rrc, tmp_path):
    bag = tmp_path / "bag"
    assert rrc(f"simulate --robot ur --runs 1 --record {bag}")["pushes"] > 0
    own = rrc(f"detect {bag}")
    assert own["events"] and rrc(f"detect {bag} --robot ur") == own
    effort = Playlist(bag, load_arm("ur")).profile.effort
    assert (effort.kind, effort.topic) == ("external", None)
    assert load_profile("ur").effort.topic
