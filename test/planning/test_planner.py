"""Plans against closed forms, another optimizer and another collision test."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

from harness.problems import is_clear, problems
from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.profile import load_profile
from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.errors import InputError
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.reward.features import Height
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task

NONE, REST = np.zeros(4), np.zeros(7)


def assert_safe(task, plan):
    times = np.linspace(plan.start_time, plan.end_time, 2000)
    assert is_clear(task, plan)
    assert (np.abs(plan.velocity(times)) <= task.arm.max_velocity).all()
    assert (np.abs(plan.acceleration(times)) <= task.arm.max_acceleration + 1e-6).all()
    assert_allclose(plan.velocities[-1], 0, atol=1e-12)


def hands(task, plan):
    return task.arm.poses(plan.positions).tool_position


@pytest.mark.parametrize(("waypoints", "error"), [(20, 1e-3), (100, 1e-5)])
def test_without_features_the_plan_solves_the_euler_lagrange_equation(tabletop, waypoints, error):
    plan = Planner(tabletop, waypoints).plan(NONE)
    s = plan.times[:, None] / tabletop.duration - 0.5
    rise = s - EASING * np.sinh(s / EASING) / np.cosh(0.5 / EASING)
    expected = tabletop.start + (tabletop.goal - tabletop.start) * (0.5 + rise / rise[-1] / 2)
    assert_allclose(plan.positions, expected, atol=error)


@pytest.mark.parametrize("weights", [(0, 3, 8, 0), (-4, 6, -2, 5)])
def test_no_smooth_change_lowers_the_tasks_cost(tabletop, weights):
    weights = np.array(weights, dtype=float)
    plan = Planner(tabletop).plan(weights)
    s, orders = plan.times[:, None] / tabletop.duration, np.arange(1, 3)
    waves = np.sin(np.pi * s) * np.sin(np.pi * orders * s)
    slopes = np.cos(np.pi * s) * np.sin(np.pi * orders * s)
    slopes += orders * np.sin(np.pi * s) * np.cos(np.pi * orders * s)

    def cost(x):
        x = x.reshape(2, 7)
        velocities = plan.velocities + np.pi / tabletop.duration * slopes @ x
        return tabletop.cost(
            Trajectory(plan.times, plan.positions + waves @ x, velocities), weights
        )

    assert minimize(cost, np.zeros(14), tol=1e-3).fun > tabletop.cost(plan, weights) - 5e-4


@pytest.mark.parametrize("name", ["panda", "fr3", "gen3", "iiwa", "ur"])
def test_every_arm_comes_down_to_the_laptop_and_no_further(changed, name):
    task = changed(arm=load_arm(name))
    plan = Planner(task).plan(np.array([200.0, 5, 0, 0]))
    assert_safe(task, plan)
    assert hands(task, plan)[:, 2].min() < 0.08


def test_the_jaco_plans_without_geometry_and_within_its_low_speed(shared):
    folder = Path(__file__).parents[2] / "bench" / "jaco"
    profile = load_profile(folder / "robot.yaml")
    arm = Arm(profile, (shared / "data/jaco_pushes/j2s7s300.urdf").read_text())
    task = Task(arm, load_scene(folder / "scene.yaml"))
    plain, low = (Planner(task).plan(task.weights({"table": weight})) for weight in (0, 100))
    assert_safe(task, low)
    assert task.arm.max_velocity.max() == 0.35
    assert hands(task, low)[:, 2].mean() < hands(task, plain)[:, 2].mean() - 0.1


def test_random_blocked_problems_are_solved(panda):
    for task in problems(panda, 4, seed=7):
        assert_safe(task, Planner(task).plan(np.array([3.0, 0, 5, 0])))


def test_a_thin_wall_is_not_jumped_between_nodes(changed):
    wall = {"shape": "box", "position": (0.6, 0, 0.2), "size": (0.5, 0.001, 0.4)}
    task = changed({"wall": wall}, duration=2.6)
    assert_safe(task, Planner(task, waypoints=6).plan(NONE))


def test_a_path_straight_over_the_laptop_falls_off_to_one_side(changed, panda):
    # The hand is turned and lifted by the same joints at both ends, so the slope is exactly zero.
    home = np.array(panda.profile.home)
    lifted = home + 0.3 * np.eye(7)[3] - 0.1 * np.eye(7)[1]
    x = panda.poses(home).tool_position[0, 0]
    laptop = {"shape": "box", "position": (x, 0, 0.015), "size": (0.2, 0.3, 0.03)}
    task = changed({"laptop": laptop}, start=tuple(home), goal=tuple(lifted))
    planner, weights = Planner(task), task.weights({"laptop": 10})
    straight = planner.plan(NONE)
    for plan in (planner.plan(weights), planner.replan(weights, 0, home, REST, straight)):
        assert task.cost(plan, weights) < task.cost(straight, weights) - 5


def test_a_plan_does_not_depend_on_earlier_ones(cluttered):
    weights = np.array([5.0, 2, 4, 0])
    first = Planner(cluttered).plan(weights)
    Planner(cluttered).plan(-weights)
    assert_array_equal(Planner(cluttered).plan(weights).positions, first.positions)


@pytest.mark.parametrize("weights", [(0, 3, 8, 0), (40, 0, 0, 5)])
def test_unchanged_weights_give_the_rest_of_the_same_plan(cluttered, weights):
    planner, weights = Planner(cluttered), np.array(weights, dtype=float)
    first = plan = planner.plan(weights)
    for at in (1.0, 3.3, 9.9):
        state = (weights, at, plan.position(at), plan.velocity(at), plan)
        plan, times = planner.replan(*state), np.linspace(at, 10, 50)
        assert_allclose(plan.position(times), first.position(times), atol=1e-9)
        # A planner that did not make it finds nearly the same again.
        again = Planner(cluttered).replan(*state)
        assert_allclose(again.position(times), first.position(times), atol=0.03)


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.floats(0, 10.5), st.sampled_from([0.1, 0.7]))
def test_a_replan_joins_any_pushed_state_to_the_goal(tabletop, seed, at, speed):
    random, planner = np.random.default_rng(seed), Planner(tabletop)
    previous = planner.plan(NONE)
    position, velocity = (
        previous.position(at) + random.normal(0, 0.08, 7),
        random.normal(0, speed, 7),
    )
    plan = planner.replan(random.uniform(-10, 20, 4), at, position, velocity, previous)
    assert (plan.start_time, plan.end_time >= 10) == (at, True)
    assert_allclose([plan.positions[0], plan.velocities[0]], [position, velocity], atol=1e-9)
    assert is_clear(tabletop, plan) and not planner.guard.violations(plan)


@pytest.mark.parametrize("speed", [0, 0.3])
def test_a_replan_recovers_from_beyond_a_limit_and_from_the_table(tabletop, speed):
    planner, axes = Planner(tabletop), np.eye(7)
    beyond = np.where(axes[6], tabletop.arm.upper + 0.05, tabletop.start)
    lowered = tabletop.start + np.outer(np.arange(0, 1.5, 0.02), axes[1])
    pressed = next(q for q in lowered if planner.guard.collision(q))
    for position, further in ((beyond, axes[6]), (pressed, axes[1])):
        plan = planner.replan(NONE, 2.0, position, speed * further)
        assert (plan.position(np.linspace(2, 4, 200)) @ further).max() < position @ further + 0.016
        assert_safe(tabletop, plan.between(4, plan.end_time))


def test_a_continuous_joint_takes_the_short_way_however_its_turns_are_counted(changed):
    arm, turn = load_arm("gen3"), 2 * np.pi * np.eye(7)[6]
    start, goal = (np.append(arm.profile.home[:6], angle) for angle in (3.0, -3.0))
    planner = Planner(changed(arm=arm, start=tuple(start), goal=tuple(goal)))
    plan = planner.plan(NONE)
    assert_allclose(plan.positions[-1], goal + turn)
    wrapped = planner.replan(NONE, 7.0, plan.position(7) - turn, plan.velocity(7), plan)
    assert_allclose(wrapped.position([8, 10]), plan.position([8, 10]) - turn)


def test_the_duration_that_a_refusal_names_is_enough(changed):
    with pytest.raises(NoSafePlan, match="1 s is too short") as caught:
        Planner(changed(duration=1)).plan(NONE)
    task = changed(duration=float(str(caught.value).split("allow ")[1].split()[0]))
    assert task.duration < 2
    assert_safe(task, Planner(task).plan(np.array([0.0, 3, 8, 0])))


@pytest.mark.parametrize(
    ("position", "size", "reason"),
    [
        ((0.34, 0.45, 0.36), (0.1, 0.1, 0.1), "goal is in collision.*the crate"),
        ((0.34, -0.45, 0.36), (0.1, 0.1, 0.1), "start is in collision.*the crate"),
        ((1.22, 0, 1), (2, 0.01, 2), "no safe way.*the crate"),
    ],
)
def test_what_is_in_the_way_is_named(changed, position, size, reason):
    task = changed({"crate": {"shape": "box", "position": position, "size": size}}, duration=1.8)
    with pytest.raises(NoSafePlan, match=reason):
        Planner(task).plan(NONE)


def test_bad_numbers_are_refused(tabletop, monkeypatch):
    planner = Planner(tabletop)
    for state in ((np.nan, tabletop.start), (0, tabletop.start * np.nan), (0, tabletop.start * 57)):
        with pytest.raises(InputError, match="NaN or far beyond"):
            planner.replan(NONE, *state, REST)
    with pytest.raises(InputError, match="one finite weight"):
        planner.plan(np.array([0, np.inf, 0, 0]))
    monkeypatch.setattr(Height, "value", lambda _, poses, scene: np.full(len(poses.q), np.nan))
    with pytest.raises(InputError, match="feature is NaN"):
        planner.plan(np.ones(4))


def test_the_example_in_the_docs_lowers_the_hand():
    page = (Path(__file__).parents[2] / "docs/method/planner.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert hands(names["task"], names["plan"])[:, 2].min() < 0.25


def test_nothing_is_compiled_once_the_planner_is_made(tabletop, monkeypatch):
    planner = Planner(tabletop, waypoints=13)
    monkeypatch.delattr("cvxpy.Problem.get_problem_data")
    plan, low = planner.plan(NONE), np.array([30.0, 0, 0, 0])  # So low that the table binds.
    assert_safe(tabletop, planner.replan(low, 2.0, plan.position(2.0), plan.velocity(2.0), plan))
