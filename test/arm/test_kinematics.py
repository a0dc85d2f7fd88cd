"""The batched kinematics against Pinocchio, and the shipped models against published figures."""

from functools import cache

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.reach import TOLERANCE, reach
from rrc_ros.errors import InputError

ARMS = ("panda", "fr3", "gen3", "iiwa", "ur")
arm_named = cache(load_arm)


@given(st.sampled_from(ARMS), st.integers(0, 2**32 - 1))
def test_poses_and_jacobians_equal_pinocchios(name, seed):
    arm = arm_named(name)
    q = np.random.default_rng(seed).uniform(arm.lower, arm.upper, (3, arm.dof))
    poses, data = arm.poses(q), arm.model.createData()
    tool = arm.model.getFrameId(arm.profile.tool.link, pin.BODY)
    for i in range(len(q)):
        pin.framesForwardKinematics(arm.model, data, q[i])
        assert_allclose(poses.frames[i], [pose.homogeneous for pose in data.oMi][1:], atol=1e-12)
        assert_allclose(poses.tool_frame[i], data.oMf[tool].homogeneous, atol=1e-12)
        twist = pin.computeFrameJacobian(arm.model, data, q[i], tool, pin.LOCAL_WORLD_ALIGNED)
        assert_allclose(poses.tool_jacobian[i], twist[:3], atol=1e-12)
        turning = np.cross(twist[3:].T, poses.cup_axis[i]).T
        assert_allclose(poses.cup_axis_jacobian[i], turning, atol=1e-12)


def screw(axis, angle, shift):
    return pin.SE3(pin.utils.rotate(axis, angle), shift * np.eye(3)["xyz".index(axis)])


@pytest.mark.parametrize("name", ["panda", "fr3"])
def test_a_franka_follows_the_makers_denavit_hartenberg_table(name):
    a = [0, 0, 0, 0.0825, -0.0825, 0, 0.088, 0]
    d = [0.333, 0, 0.316, 0, 0.384, 0, 0, 0.107 + 0.1034]
    alpha = np.array([0, -1, 1, 1, -1, 1, 1, 0]) * np.pi / 2
    q, pose = np.array([0.3, -0.5, 0.7, -1.9, 1.1, 1.3, -0.4]), pin.SE3.Identity()
    for row in zip(alpha, a, [*q, -np.pi / 4], d, strict=True):
        pose = pose * screw("x", *row[:2]) * screw("z", *row[2:])
    assert_allclose(arm_named(name).poses(q).tool_frame[0], pose.homogeneous, atol=1e-9)


def test_the_ur5e_follows_the_makers_denavit_hartenberg_table():
    a, d = [0, -0.425, -0.3922, 0, 0, 0], [0.1625, 0, 0, 0.1333, 0.0997, 0.0996]
    alpha = np.array([1, 0, 0, 1, -1, 0]) * np.pi / 2
    q, pose = np.array([0.3, -1.2, 0.7, -1.9, 1.1, 0.4]), screw("z", np.pi, 0)
    for row in zip(q, d, alpha, a, strict=True):
        pose = pose * screw("z", *row[:2]) * screw("x", *row[2:])
    assert_allclose(arm_named("ur").poses(q).tool_frame[0], pose.homogeneous, atol=1e-9)


@pytest.mark.parametrize(("name", "height"), [("gen3", 1.1873), ("iiwa", 1.306)])
def test_an_upright_arm_has_its_published_height(name, height):
    assert arm_named(name).poses(np.zeros(7)).tool_position[0, 2] == pytest.approx(height, abs=2e-4)


@pytest.mark.parametrize("name", ARMS)
def test_reach_puts_the_hand_there_within_the_limits(name):
    arm, hand, axis = arm_named(name), np.array([0.4, -0.3, 0.3]), np.array([0, 0.6, 0.8])
    q = reach(arm, hand, axis)
    assert_allclose(arm.poses(q).tool_position[0], hand, atol=2 * TOLERANCE)
    assert_allclose(arm.poses(q).cup_axis[0], axis, atol=2 * TOLERANCE)
    assert (arm.lower < q).all() and (q < arm.upper).all()


def test_a_pose_out_of_reach_is_refused(panda):
    with pytest.raises(InputError, match="cannot reach"):
        reach(panda, np.array([1.5, 0, 0.3]), np.array([0, 0, 1.0]))


def test_only_continuous_joints_move_by_whole_turns():
    moved = arm_named("gen3").nearest_turn(np.full(7, -3.0), np.full(7, 3.0))
    assert_allclose(moved, np.array([1, 0, 1, 0, 1, 0, 1]) * 2 * np.pi - 3)
