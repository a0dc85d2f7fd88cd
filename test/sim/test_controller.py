import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import BPoly

from rrc_ros.arm.model import load_arm
from rrc_ros.sim.controller import JointTrajectory, Point, TrajectoryController

ZERO, ONE = np.zeros(7), np.ones(7)
ALL = {"humble", "jazzy", "rolling"}
NOW = 50.0


def commanded(arm, *points, distribution="jazzy", stamp=0.0, measured=ZERO, **options):
    controller = TrajectoryController(arm, ZERO, distribution, **options)
    assert (
        controller.receive(JointTrajectory(arm.joint_names, points, stamp), NOW, measured, ZERO)
        is None
    )
    return controller


@pytest.mark.parametrize(
    ("change", "rejected_by"),
    [
        ({}, set()),
        ({"points": []}, ALL),
        ({"points": [Point(1, ONE, 1e-6 * ONE)]}, {"jazzy", "rolling"}),
        ({"points": [Point(1, ONE, 1e-8 * ONE)]}, set()),
        ({"points": [Point(1, ONE), Point(1, ONE)]}, ALL),
        ({"points": [Point(1, ONE[:6])]}, ALL),
        ({"points": [Point(1, ONE, ZERO[:6])]}, ALL),
        ({"points": [Point(1, ONE, ZERO, ZERO[:1])]}, ALL),
        ({"points": [Point(1, ONE, effort=ONE)]}, {"humble", "jazzy"}),
        ({"stamp": NOW - 1.1}, ALL),
        ({"stamp": NOW - 0.9}, set()),
        ({"joint_names": [f"panda_joint{j}" for j in range(1, 7)]}, ALL),
        ({"joint_names": [f"panda_joint{j}" for j in range(2, 9)]}, ALL),
    ],
)
@pytest.mark.parametrize("distribution", sorted(ALL))
def test_rejections_leave_the_old_trajectory_running(panda, distribution, change, rejected_by):
    controller = commanded(panda, Point(2, -ONE), distribution=distribution, takes_effort=True)
    command = JointTrajectory(
        **{"joint_names": panda.joint_names, "points": [Point(1, ONE)], **change}
    )
    rejected = distribution in rejected_by
    assert bool(controller.receive(command, NOW, ZERO, ZERO)) == rejected
    assert_allclose(controller.set_point(NOW + 9)[0], -ONE if rejected else ONE)


@given(st.integers(1, 3), st.integers(0, 1000), st.floats(0, 0.999))
def test_pieces_are_linear_cubic_or_quintic(panda, known, seed, share):
    states = np.random.default_rng(seed).normal(size=(2, known, 7))
    controller = commanded(
        panda, Point(0, *states[0]), Point(0.7, *states[1]), distribution="humble"
    )
    expected = BPoly.from_derivatives([0, 0.7], states)
    position, velocity = controller.set_point(NOW + 0.7 * share)
    assert_allclose(position, expected(0.7 * share), atol=1e-8)
    assert_allclose(velocity, expected(0.7 * share, 1), atol=1e-8)


def test_joints_are_matched_by_name(panda):
    controller = TrajectoryController(panda, ZERO)
    controller.receive(
        JointTrajectory(panda.joint_names[::-1], [Point(1, np.arange(7))]), NOW, ZERO, ZERO
    )
    assert_allclose(controller.set_point(NOW + 1)[0], np.arange(7)[::-1])


def test_a_later_first_point_starts_from_the_measured_state_and_one_at_zero_jumps(panda):
    assert_allclose(commanded(panda, Point(1, ONE), measured=0.2 * ONE).set_point(NOW)[0], 0.2)
    assert_allclose(commanded(panda, Point(0, ONE), measured=0.2 * ONE).set_point(NOW)[0], 1)


@pytest.mark.parametrize(("blends", "expected"), [(False, 0.9 / 2), (True, 0.5)])
def test_only_blending_keeps_the_old_trajectory_until_the_new_one_starts(panda, blends, expected):
    controller = commanded(panda, Point(1, ONE), Point(2, ONE), blends=blends)
    later = JointTrajectory(panda.joint_names, [Point(0.5, 0.9 * ONE)], stamp=NOW + 0.5)
    controller.receive(later, NOW, ZERO, ZERO)
    assert_allclose(controller.set_point(NOW + 0.5)[0], expected)


@pytest.mark.parametrize(("blends", "expected"), [(False, 0.5), (True, 0.3)])
def test_blending_takes_a_past_stamp_for_the_present(panda, blends, expected):
    controller = commanded(panda, Point(1, ONE), Point(2, ONE), blends=blends)
    points = [Point(0, 0.3 * ONE), Point(0.7, ONE)]
    controller.receive(JointTrajectory(panda.joint_names, points, NOW + 0.3), NOW + 0.5, ZERO, ZERO)
    assert_allclose(controller.set_point(NOW + 0.5)[0], expected)


def test_beyond_the_path_tolerance_it_holds_where_the_arm_is(panda):
    controller = commanded(panda, Point(1, ONE), path_tolerance=0.2)
    assert_allclose(controller.update(NOW + 0.25, 0.1 * ONE)[0], 0.25)
    controller.update(NOW + 0.35, 0.1 * ONE)
    assert_allclose(controller.update(NOW + 1, 0.12 * ONE)[0], 0.1)


@pytest.mark.parametrize(("distribution", "halfway"), [("jazzy", -np.pi), ("humble", 0)])
def test_a_continuous_joint_takes_the_short_way_to_the_first_point(distribution, halfway):
    point, arm = Point(1, -3.1 * ONE), load_arm("gen3")
    controller = commanded(arm, point, measured=3.1 * ONE, distribution=distribution)
    assert_allclose(controller.set_point(NOW + 0.5)[0][:2], [halfway, 0], atol=1e-9)
