"""The guard against dense sampling, and on the faults that hide between waypoints."""

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.shapes import capsules
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.planning.guard import Guard


def path(times, positions, velocities=None):
    positions = np.array(positions, dtype=float)
    velocities = 0 * positions if velocities is None else np.array(velocities, dtype=float)
    return Trajectory(np.array(times, dtype=float), positions, velocities)


def joint(index, value):
    return value * np.eye(7)[index]


@pytest.fixture(scope="module")
def guard(tabletop):
    return Guard(tabletop.arm, tabletop.layout)


@pytest.fixture(scope="module")
def home(panda):
    return np.array(panda.profile.home)


@given(st.integers(0, 2**32 - 1))
def test_the_verdict_is_that_of_dense_sampling(cluttered, seed):
    arm, random, guard = (
        cluttered.arm,
        np.random.default_rng(seed),
        Guard(cluttered.arm, cluttered.layout),
    )
    moves = random.normal(0, 0.25, (3, 7)) * [[0], [1], [1]]
    trajectory = path([0, 1.3, 2.5], cluttered.start + moves, random.normal(0, 0.2, (3, 7)))
    times = np.linspace(0, 2.5, 1500)
    q = trajectory.position(times)
    safe = (
        ((arm.lower <= q) & (q <= arm.upper)).all()
        and (np.abs(trajectory.velocity(times)) <= arm.max_velocity).all()
        and (np.abs(trajectory.acceleration(times)) <= arm.max_acceleration).all()
        and guard.collision(q) is None
    )
    assert (not guard.violations(trajectory)) == safe


@pytest.mark.parametrize(
    ("seconds", "rise", "speeds", "fault"),
    [
        (1, 0.7, (0, 0), "velocity"),
        (0.3, 0.05, (0, 0), "acceleration"),
        (16, 0, (0.8, -0.8), "upper position"),
        (16, 0, (-0.8, 0.8), "lower position"),
    ],
)
def test_a_limit_is_found_between_waypoints(guard, home, seconds, rise, speeds, fault):
    ends = [home, home + joint(0, rise)]
    found = guard.violations(path([0, seconds], ends, [joint(0, speed) for speed in speeds]))
    assert f"panda_joint1 passes its {fault} limit" in found[0]


@pytest.mark.parametrize("bearing", np.linspace(-0.5, 0.5, 5))
def test_a_graze_of_a_wire_is_found_wherever_it_is(changed, home, bearing):
    sweep = path([0, 4], [home - joint(0, 1), home + joint(0, 1)])

    def wired(radius):
        position = (radius * np.cos(bearing), radius * np.sin(bearing), 1)
        wire = {"shape": "cylinder", "position": position, "size": (1e-3, 1e-3, 2)}
        task = changed({"wire": wire})
        return Guard(task.arm, task.layout)

    clearance = wired(0.6).clearance
    gaps = clearance.gaps(sweep.position(np.linspace(0, 4, 400)))
    wire = [clearance.names(pair)[1] == "the wire" for pair in range(len(gaps))]
    touching = 0.6 - float(gaps[wire].min())
    assert "hits the wire" in wired(touching - 5e-4).violations(sweep)[0]
    assert not wired(touching + 5e-4).violations(sweep)


def test_the_arm_may_not_fold_into_itself(guard, home):
    (fault,) = guard.violations(path([0, 5], [home, [0, -0.3, 0, -3.05, 0, 0.8, 0.785]]))
    assert fault.count("panda_") == 2


def test_a_violation_may_be_left_but_not_deepened_or_returned_to(guard, panda, home):
    beyond = home + joint(0, panda.upper[0] + 0.05)
    down = next(
        q for q in home + np.outer(np.arange(0, 1.5, 0.02), joint(1, 1)) if guard.collision(q)
    )
    for start, deeper in ((beyond, joint(0, 0.01)), (down + joint(1, 0.04), joint(1, 0.01))):
        away = start - 30 * deeper
        assert not guard.violations(path([0, 1], [start, start]))
        assert not guard.violations(path([0, 1], [start, away]))
        assert guard.violations(path([0, 1], [start, start + deeper]))
        assert guard.violations(path([0, 1], [start, start + deeper / 100]))
        assert guard.violations(path([0, 1, 2], [start, away, start - deeper]))


def test_a_start_that_is_too_fast_must_slow_down(guard, home):
    fast = joint(0, 1.2)
    assert not guard.violations(path([0, 0.5], [home, home + fast / 4], [fast, 0 * fast]))
    assert guard.violations(path([0, 0.5], [home, home + fast / 2], [fast, fast]))


def test_a_corner_between_lines_is_an_acceleration(guard, home):
    corner = np.array([home, home + joint(0, 0.09), home])
    assert "acceleration" in guard.violations(Trajectory(np.array([0, 0.1, 0.2]), corner))[0]
    assert not guard.violations(Trajectory(np.array([0.0, 1, 2]), corner))


def test_a_sliver_left_by_cutting_a_plan_is_no_fault(guard, home):
    plan = path([0, 2, 4], [home, home + 0.3, home])
    assert not guard.violations(plan.between(2 - 3e-9, 4))


def test_another_arms_trajectory_is_refused(guard):
    assert "6 joints" in guard.violations(path([0, 1], np.zeros((2, 6))))[0]


def test_a_command_that_is_fast_near_a_person_is_refused_but_may_brake(tabletop):
    guard, near, turn = Guard(tabletop.arm, tabletop.layout), tabletop.goal, np.eye(7)[0]

    def command(start, *speeds):
        velocities = np.outer(speeds, turn)
        steps = np.vstack([0 * turn, 0.1 * (velocities[1:] + velocities[:-1])])
        return Trajectory(0.2 * np.arange(len(speeds)), start + steps.cumsum(axis=0), velocities)

    assert "near a person" in guard.command_violations(command(near, 0, 0.5, 0))[0]
    assert not guard.violations(command(near, 0, 0.5, 0))
    assert not guard.command_violations(command(near, 0, 0.3, 0))
    assert not guard.command_violations(command(near, 0.55, 0))
    assert not guard.command_violations(command(tabletop.start, 0, 0.5, 0))


@given(st.integers(0, 1000))
def test_link_speeds_bound_every_point_of_the_arm_closely(tabletop, seed):
    arm, random = tabletop.arm, np.random.default_rng(seed)
    q, v = random.uniform(arm.lower, arm.upper), random.uniform(-1, 1, 7)
    data, speeds = arm.model.createData(), []
    pin.forwardKinematics(arm.model, data, q, v)
    for capsule in filter(lambda capsule: capsule.body >= 0, capsules(arm)):
        ways, twist = random.normal(size=(200, 1, 3)), data.v[capsule.body + 1]
        points = capsule.ends + capsule.radius * ways / np.linalg.norm(ways, axis=2, keepdims=True)
        speeds.append(np.linalg.norm(twist.linear + np.cross(twist.angular, points), axis=2).max())
    bound = Guard(tabletop.arm, tabletop.layout).speed_limit.link_speeds(q[None], v[None])[0]
    assert max(speeds) - 1e-4 <= bound <= 1.2 * max(speeds)


@pytest.mark.parametrize(("robot", "slowed"), [("panda", True), ("ur", False)])
def test_an_arm_that_yields_is_slow_close_to_a_solid(robot, slowed):
    arm = load_arm(robot)
    q, turn = np.array([arm.profile.home]), np.eye(arm.dof)[:1]
    lowest = Guard(arm, Layout()).clearance
    hand = lowest.pairs[:, 0] == len(lowest.body.reach) - 1
    height = lowest.gaps(q, np.intersect1d(np.flatnonzero(hand), lowest.solids)).min()
    x, y, _ = arm.poses(q).tool_position[0]

    def pace(gap):
        board = {"shape": "box", "position": (x, y, height - gap - 0.01), "size": (0.2, 0.2, 0.02)}
        limit = Guard(arm, Layout(table=None, objects={"board": board})).speed_limit
        return limit.unhurried(q, turn, 1.0)[0]

    assert pace(0.4) == np.inf
    speed = pace(0.02) * np.hypot(x, y)
    assert 0.14 < speed < 0.19 if slowed else speed == np.inf


def test_an_arm_that_a_known_solid_presses_on_is_caught_and_not_pushed(panda, home):
    height = Guard(panda, Layout()).clearance
    height = height.gaps(home[None], height.solids[height.pairs[height.solids, 0] > 6]).min()
    x, y, _ = panda.poses(home).tool_position[0]
    upward = 20 * panda.poses(home).tool_jacobian[0, 2]

    def guard(gap):
        board = {"shape": "box", "position": (x, y, height - gap - 0.01), "size": (0.2, 0.2, 0.02)}
        return Guard(panda, Layout(objects={"board": board}))

    assert "N holds panda_leftfinger against the board" in guard(0.001).excess_force(home, upward)
    assert not guard(0.001).excess_force(home, -upward)
    assert not guard(0.005).excess_force(home, upward)


def test_an_arm_that_is_off_its_plan_waits_only_if_that_brings_it_near_a_solid(guard, home):
    lowered = home + np.outer(np.arange(0, 1.5, 0.002), joint(1, 1))
    gaps = guard.clearance.gaps(lowered, guard.clearance.solids).min(axis=0)
    close, down = lowered[[np.argmax(gaps < 0.02)]], joint(1, 0.03)
    paces = [guard.speed_limit.astray(close, offset) for offset in (0 * down, -down, down)]
    assert paces == [1, 1, 0] and guard.speed_limit.astray(home[None], down) == 1


def test_a_plan_waits_rather_than_pass_on_the_other_side_of_a_solid(panda):
    home, aside = np.array(panda.profile.home), joint(0, 1.4)
    between = panda.poses(home + aside / 2).tool_position[0]
    post = SceneObject(shape="box", position=tuple(between), size=(0.02, 0.02, 0.2))
    guard = Guard(panda, Layout(objects={"post": post}))
    assert guard.speed_limit.astray(np.array([home, home + aside]), 0 * aside) == 1
    assert not guard.collision(home + aside)
    assert guard.speed_limit.astray(home[None], aside) == 0
