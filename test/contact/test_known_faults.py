"""Joint states as drivers really send them, and faults that others have reported."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rrc_ros.arm.model import load_arm
from rrc_ros.contact.calibration import calibrate
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.dynamics import Dynamics, with_payload
from rrc_ros.contact.intake import Intake

DOWN = np.array([0.0, 0.0, -15.0])
EXTERNAL = {"kind": "external", "sign": -1, "topic": "external_joint_torques"}


def wander(t):
    return 0.6 * np.sin(0.5 * t) * np.cos(np.arange(7))


def test_a_bias_that_depends_on_the_pose_is_no_push(panda, record, press, released):
    """frankarobotics/franka_ros#404"""
    log = record(panda, 8, 50, wander, press(DOWN, 6, 7))
    (event,) = released(panda, replace(log, effort=log.effort + np.cos(2 * log.position)))
    assert 6 < event.start < 6.2


def test_a_push_is_felt_where_a_wrench_is_zero(panda, record, released, changed):
    """frankarobotics/libfranka#25: stretched out, the elbow is pushed and the hand is not."""
    arm = changed(panda, home=[0, 0.5, 0, -0.07, 0, 3.1, 0])
    log = record(arm)
    torque = DOWN @ arm.poses(log.position[0]).point_jacobian(np.array([[0.2, 0, 0.6]]), 2)[0]
    pushed = log.effort - np.outer((log.time > 1) & (log.time < 1.5), torque)
    assert [e.kind for e in released(arm, replace(log, effort=pushed))] == ["correction"]


def test_an_unknown_tool_does_not_move_the_arm(panda, record):
    """lbr-stack/lbr_fri_ros2_stack#232"""
    detector, truth = Detector(panda), Dynamics(with_payload(panda, 1.8)).model
    for sample in record(panda, 8, 50, wander, truth=truth):
        assert detector.update(sample) == []
        assert not detector.torque.any()


def test_a_load_that_the_drivers_estimate_lacks_is_calibrated_away(panda, record, changed):
    """lbr-stack/lbr_fri_ros2_stack#232"""
    arm, truth = changed(panda, effort=EXTERNAL), Dynamics(with_payload(panda, 1.8)).model
    log = record(panda, 12, 20, wander, truth=truth)
    estimate = log.effort - record(panda, 12, 20, wander, seed=1).effort
    result = calibrate(arm, [replace(log, effort=estimate)])
    assert result.residual_before > 4 > 0.2 > result.residual_after


def test_a_base_on_a_wall_and_a_drifting_bias_are_no_push(panda, record, released, changed):
    """Kinovarobotics/ros_kortex#239"""
    wall = panda.model.copy()
    wall.gravity.linear = np.array([9.81, 0, 0])
    log = record(panda, 100, 10, lambda t: wander(t) * np.exp(-t / 10), truth=wall)
    drift = np.outer(log.time / 100, DOWN @ panda.poses(log.position[-1]).tool_jacobian[0])
    log = replace(log, effort=log.effort + drift)
    assert released(changed(panda, gravity=[9.81, 0, 0]), log) == []
    assert released(panda, log) != []


@given(st.permutations(range(9)))
def test_joints_are_found_by_name_in_every_message(panda, order):
    """ros-controls/ros2_controllers#159"""
    intake, names = Intake(panda), np.array([*panda.joint_names, "finger", "wheel"])
    values = np.r_[np.arange(7.0), np.nan, np.nan]
    for rows in (order, order[::-1]):
        sample = intake.joint_state(1.0, list(names[rows]), *[k * values[rows] for k in (1, 2, 3)])
        assert_array_equal(sample[1:], np.outer([1, 2, 3], range(7)))


def test_other_joints_are_no_sign_of_life(panda):
    intake = Intake(panda)
    assert intake.joint_state(1.0, ["finger"], [0.0], [0.0], [0.0]) is None
    assert intake.joint_state(1.0, panda.joint_names[:6], *np.zeros((3, 6))) is None
    assert intake.joint_state(1.0, [], [], [], []) is None


@pytest.mark.parametrize("nothing", [[], [np.nan] * 7, [0.0] * 3])
def test_velocities_may_be_missing_but_efforts_may_not(panda, record, press, released, nothing):
    """kroshu/kuka_drivers#254"""
    intake, names, log = Intake(panda), panda.joint_names, record(panda, force=press(DOWN, 1, 1.5))
    samples = [intake.joint_state(t, names, q, nothing, tau) for t, q, _, tau in log]
    assert [event.kind for event in released(panda, samples)] == ["correction"]
    detector = Detector(panda)
    for t, q, v, _ in log:
        detector.update(intake.joint_state(t, names, q, v, nothing))
    assert "NaN" in detector.trouble


def test_a_stop_from_before_the_start_halts_and_teaches_nothing():
    """UniversalRobots/Universal_Robots_ROS2_Driver#973"""
    arm = load_arm("ur")
    detector, (signal,) = Detector(arm), arm.profile.stops
    assert [(e.kind, e.phase) for e in detector.status(signal, 7)] == [
        ("fault", "onset"),
        ("fault", "release"),
    ]
    assert "mode = 7" in detector.trouble


def test_a_joint_may_cross_half_a_turn(record, press, released, changed):
    """Kinovarobotics/ros2_kortex#32"""
    arm = changed(load_arm("gen3"), home=[2.7, 0.26, 0, 1.5, 0, 1.38, -3.0])
    log = record(arm, 2.5, 100, lambda t: 0.3 * t * [1, 0, 0, 0, 0, 0, -1], press(2 * DOWN, 1, 2))
    wrapped = replace(log, position=(log.position + np.pi) % (2 * np.pi) - np.pi, velocity=None)
    (event,) = released(arm, wrapped)
    assert_allclose(event.position - event.start_position, [0.3, 0, 0, 0, 0, 0, -0.3], atol=0.05)


def test_a_franka_needs_only_its_joint_states():
    """frankarobotics/franka_ros2#105. Every other test here runs without its status, too."""
    for name in ("panda", "fr3"):
        profile = load_arm(name).profile
        assert (profile.effort.topic, profile.driver.joint_states) == (None, "franka/joint_states")


def test_an_external_torque_is_joined_in_by_name_and_goes_stale(panda, changed):
    intake, names, q = Intake(changed(panda, effort=EXTERNAL)), panda.joint_names, np.zeros(7)
    intake.effort(0.0, np.arange(7.0), names[::-1])
    intake.effort(0.0, [9.0], ["finger"])
    efforts = [intake.joint_state(0.0, names, q, q, q).effort for _ in range(200)]
    assert_array_equal(efforts[0], np.arange(7.0)[::-1])
    assert np.isnan(efforts[-1]).all()


def test_a_wrench_becomes_joint_torque_and_currents_are_never_used():
    arm = load_arm("ur")
    intake, q, currents = Intake(arm), np.array(arm.profile.home) + 0.3, np.ones(6)
    poses, force, twist = arm.poses(q), np.array([3.0, -4, 5]), np.array([0.1, 0.2, -0.3])
    turn = poses.tool_frame[0, :3, :3]
    intake.effort(0.0, np.r_[force @ turn, twist @ turn])
    sample = intake.joint_state(0.0, arm.joint_names, q, q, currents)
    assert_allclose(
        sample.effort, force @ poses.tool_jacobian[0] + poses.axes[0] @ twist, atol=1e-9
    )
    intake.effort(0.0, np.zeros(6))  # frankarobotics/libfranka#25: zeros are not "no push".
    assert np.isnan(intake.joint_state(0.0, arm.joint_names, q, q, currents).effort).all()
