"""Goals as poses, moves of any length, lines, and another program's paths."""

from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from rrc_ros.arm.goal import move
from rrc_ros.arm.model import load_arm
from rrc_ros.arm.reference import following
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import InputError, UnknownFrame, Unreachable
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.places import HandPose, configuration
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.score import score
from rrc_ros.reward.task import Task

STRONG = {"table": 30, "cup": 20, "laptop": 30, "person": 20}


def tool(arm, q, link=None):
    """By Pinocchio, which the inverse kinematics does not use."""
    data = arm.model.createData()
    pin.framesForwardKinematics(arm.model, data, q)
    return data.oMf[arm.model.getFrameId(link or arm.profile.tool.link)].homogeneous


def hands(arm, plan):
    return arm.poses(plan.position(np.linspace(plan.start_time, plan.end_time, 300))).tool_position


def travel(arm, plan):
    return np.linalg.norm(np.diff(hands(arm, plan), axis=0), axis=1).sum()


def between(task, first, last, **how):
    start = configuration(task.arm, task.layout, HandPose(hand=first, yaw=0))
    end = configuration(task.arm, task.layout, HandPose(hand=last, yaw=0), start)
    return task.toward(move(task.arm, start, end, **how))


@pytest.mark.parametrize("name", ["panda", "fr3", "gen3", "iiwa", "ur"])
def test_any_pose_that_the_arm_can_take_is_found(name):
    arm, random = load_arm(name), np.random.default_rng(1)
    for q in random.uniform(
        np.maximum(arm.lower, -3) + 0.1, np.minimum(arm.upper, 3) - 0.1, (8, arm.dof)
    ):
        wanted = tool(arm, q)
        turn = Rotation.from_matrix(wanted[:3, :3]).as_quat()
        pose = HandPose(hand=wanted[:3, 3].tolist(), orientation=turn.tolist())
        assert_allclose(tool(arm, configuration(arm, Layout(table=None), pose)), wanted, atol=1e-4)


def test_yaw_turns_the_hand_and_a_frame_carries_the_pose(changed, panda):
    mug = {
        "shape": "cylinder",
        "position": (0.4, -0.2, 0.05),
        "size": (0.06, 0.06, 0.1),
        "yaw": 0.5,
    }
    layout, home = changed({"mug": mug}).layout, np.array(panda.profile.home)
    found = tool(
        panda, configuration(panda, layout, HandPose(hand=(0.1, 0, 0.2), yaw=0.3, frame="mug"))
    )
    assert_allclose(
        found[:3, 3], [0.4 + 0.1 * np.cos(0.5), -0.2 + 0.1 * np.sin(0.5), 0.25], atol=1e-4
    )
    assert_allclose(found[:3, [0, 2]].T, [[np.cos(0.8), np.sin(0.8), 0], [0, 0, -1]], atol=1e-4)
    for frame, link in (("tool", None), ("panda_hand", "panda_hand")):
        pose = HandPose(hand=(0, 0, 0.15), frame=frame)
        found = tool(panda, configuration(panda, layout, pose, home))
        assert_allclose(found[:, 3], tool(panda, home, link) @ [0, 0, 0.15, 1], atol=1e-4)
        assert_allclose(found[:3, :3], tool(panda, home)[:3, :3], atol=1e-4)


def test_a_bad_pose_is_refused_with_its_reason(tabletop, panda):
    with pytest.raises(UnknownFrame, match=r"No frame 'mug'.*laptop.*panda_link0"):
        configuration(panda, tabletop.layout, HandPose(hand=(0, 0, 0), frame="mug"))
    with pytest.raises(Unreachable, match="goal is unreachable"):
        configuration(panda, tabletop.layout, HandPose(hand=(1.5, 0, 0.3), yaw=0))
    with pytest.raises(ValueError, match="not both"):
        HandPose(hand=(0, 0, 0), yaw=1, orientation=(1, 0, 0, 0))


@pytest.mark.parametrize("way", np.vstack([np.eye(3), -np.eye(3)]).tolist())
def test_a_move_of_5_cm_is_quick_and_direct_whatever_was_taught(tabletop, way):
    first = np.array([0.55, 0.05, 0.25])
    task = between(tabletop, first.tolist(), (first + 0.05 * np.array(way)).tolist())
    planner = Planner(task)
    for weights in (task.prior_weights, STRONG):
        plan = planner.paced(planner.plan(weights))
        assert plan.end_time <= 2 and travel(task.arm, plan) <= 1.2 * 0.05


def test_a_short_step_from_a_joint_limit_is_direct_or_refused(tabletop, panda):
    here, refused = tabletop.start.copy(), 0
    here[5] = panda.upper[5]
    for way in np.vstack([np.eye(3), -np.eye(3)]):
        step = HandPose(hand=tuple(0.05 * way), frame="tool")
        try:
            there = configuration(panda, tabletop.layout, step, here)
        except Unreachable as error:
            refused += "another posture" in str(error) and "panda_joint6" in str(error)
        else:
            assert travel(panda, Trajectory(np.array([0, 1.0]), np.array([here, there]))) < 0.065
    assert 0 < refused < 6


def test_a_lesson_bends_each_move_in_proportion(tabletop):
    shares = []
    for half in (0.1, 0.25, 0.45):
        task = between(tabletop, (0.45, -half, 0.35), (0.45, half, 0.35))
        dip = 0.35 - hands(task.arm, Planner(task).plan({"table": 8}))[:, 2].min()
        shares.append(dip / task.length)
    assert 0.005 < shares[0] < shares[1] and shares[1] == pytest.approx(shares[2], rel=0.35)


def test_a_short_move_round_a_wall_takes_the_time_of_its_way(changed):
    wall = {"shape": "box", "position": (0.55, 0, 0.2), "size": (0.5, 0.01, 0.4)}
    task = between(changed({"wall": wall}), (0.5, -0.14, 0.1), (0.5, 0.14, 0.1))
    plan = Planner(task).plan({})
    assert travel(task.arm, plan) / plan.end_time < 0.2 and plan.end_time > task.duration


def test_a_scene_states_the_same_move_as_its_task(tabletop):
    task = between(tabletop, (0.5, 0, 0.3), (0.5, 0.1, 0.3), line=True)
    again = Task(task.arm, Scene.from_json(task.scene.to_json()))
    assert again.motion_goal.same_way(task.motion_goal) and again.smoothness == task.smoothness
    short = tabletop.scene.changed(
        duration=None, goal={"hand": [0.34, -0.4, 0.36], "tilt": [-0.6, 0]}
    )
    assert Task(task.arm, short).duration < 2


def test_a_line_is_straight_and_goes_on_from_wherever_the_arm_is_pushed(tabletop):
    task = between(tabletop, (0.4, -0.2, 0.35), (0.45, 0.1, 0.1), line=True)
    planner = Planner(task)
    plan = planner.plan(STRONG)
    offsets = hands(task.arm, plan) - [0.4, -0.2, 0.35]
    way = offsets[-1] / np.linalg.norm(offsets[-1])
    assert np.linalg.norm(np.cross(offsets, way), axis=1).max() < 2e-4
    assert plan.end_time == pytest.approx(task.duration)
    for at in (1.0, task.duration):
        state = plan.position(at) + 0.05, plan.velocity(at)
        again = planner.replan({}, at, *state, plan)
        assert_allclose([again.positions[0], again.velocities[0]], state)
        assert_allclose(again.positions[-1], task.goal)
        ends = hands(task.arm, again)[[0, -1]]
        assert travel(task.arm, again) < 1.05 * np.linalg.norm(ends[1] - ends[0])


def test_a_blocked_line_is_refused_and_does_not_go_round(cluttered):
    task = between(cluttered, (0.5, -0.3, 0.2), (0.5, 0.3, 0.2), line=True)
    with pytest.raises(NoSafePlan, match=r"no straight way.*crate"):
        Planner(task).plan({})


@pytest.fixture(scope="module")
def arch(tabletop):
    """A path that no weight would give, timed as MoveIt would: a point every 0.1 s."""
    times = np.linspace(0, 8, 81)[:, None]
    s, rate = (1 - np.cos(np.pi * times / 8)) / 2, np.pi / 16 * np.sin(np.pi * times / 8)
    way, lift = tabletop.goal - tabletop.start, np.array([0, -0.3, 0, 0.1, 0.3, 0, 0])
    positions = tabletop.start + s * way + np.sin(np.pi * s) * lift
    return Trajectory(times[:, 0], positions, rate * (way + np.pi * np.cos(np.pi * s) * lift))


def test_a_given_path_is_unchanged_until_something_is_taught(tabletop, arch):
    task = tabletop.toward(following(tabletop.arm, arch))
    planner, untaught = Planner(task), task.prior_weights
    plan = planner.replan(untaught, 0.0, task.start + 0.005, 0 * task.start)
    assert_allclose(plan.position(arch.times), arch.positions, atol=1e-9)
    state = 2.0, arch.position(2), arch.velocity(2)
    astray = [
        np.abs(bent.position(arch.times[20:]) - arch.positions[20:]).max()
        for bent in (
            planner.replan(untaught + more * np.eye(4)[0], *state, plan) for more in (0, 1, 8)
        )
    ]
    assert astray[0] < 1e-9 < astray[1] < 0.05 < astray[2]
    assert task.costs(plan)[0] == pytest.approx(0, abs=1e-9)


def test_a_given_path_is_taken_up_again_after_a_stop(tabletop, arch):
    planner = Planner(tabletop.toward(following(tabletop.arm, arch)))
    plan = planner.replan({}, 3.0, arch.position(3), np.zeros(7))
    lag = plan.end_time - 8
    assert not plan.velocities[0].any() and 0 < lag < 0.5 and not planner.guard.violations(plan)
    assert_allclose(plan.position(arch.times[40:] + lag), arch.positions[40:], atol=1e-9)


def test_a_given_path_bends_round_what_is_in_its_way(changed, arch, panda):
    top = hands(panda, arch)[150]
    ball = {
        "shape": "sphere",
        "position": (top + 0.05 * np.eye(3)[0]).tolist(),
        "size": (0.1, 0.1, 0.1),
    }
    planner = Planner(changed({"ball": ball}).toward(following(panda, arch)))
    plan = planner.plan({})
    assert planner.guard.violations(arch) and not planner.guard.violations(plan)
    assert np.linalg.norm(hands(panda, plan) - hands(panda, arch), axis=1).max() < 0.15


def test_a_given_path_is_only_slowed_to_meet_the_limits(tabletop, arch, panda):
    planner = Planner(tabletop.toward(following(panda, arch.lasting(0.5))))
    plan = planner.plan({})
    assert planner.guard.violations(plan.lasting(0.95 * plan.end_time))
    assert_allclose(plan.lasting(8).position(arch.times), arch.positions, atol=1e-9)
    corners = Trajectory(np.array([1.0, 5, 9]), arch.positions[[0, 40, 80]])
    halfway = following(panda, corners).path.position([2, 6])
    assert_allclose(halfway, corners.position([3, 7]), atol=1e-9)
    dense = np.linspace(0, 8, 8001)
    thin = following(panda, Trajectory(dense, arch.position(dense))).path
    assert (
        len(thin.times) <= 200 and np.abs(thin.position(dense) - arch.position(dense)).max() < 2e-4
    )
    with pytest.raises(Unreachable, match="radians"):
        following(panda, replace(arch, positions=np.degrees(arch.positions)))
    with pytest.raises(InputError, match="6 joints"):
        following(panda, Trajectory(arch.times, arch.positions[:, :6]))


def test_a_score_is_of_the_way_and_not_of_its_timing(tabletop, arch):
    dense = np.linspace(0, 8, 500)
    uneven = Trajectory(np.append(0, np.exp(dense)), arch.position(np.append(0, dense)))
    usual, quick, odd = (score(tabletop, p, STRONG) for p in (arch, arch.lasting(1, 5), uneven))
    assert quick.cost == pytest.approx(usual.cost) and odd.cost == pytest.approx(
        usual.cost, rel=1e-3
    )
    weights = {"laptop": 8}
    avoiding, direct = (Planner(tabletop).plan(w) for w in (weights, {}))
    assert score(tabletop, avoiding, weights).cost < score(tabletop, direct, weights).cost
    assert score(tabletop, direct, {}).cost < score(tabletop, avoiding, {}).cost
    straight = Trajectory(np.array([0.0, 1]), np.array([tabletop.start, tabletop.goal]))
    found = score(tabletop, straight, weights)
    assert_allclose(
        list(found.features.values()), tabletop.costs(straight.lasting(10))[1:], rtol=1e-3
    )
