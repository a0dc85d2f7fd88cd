"""Best paths against the planner, and pushes that lead an arm onto one."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from rrc_ros.arm.model import load_arm
from rrc_ros.choice.feedback import Feedback
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.best_paths import SHARES, best_paths
from rrc_ros.reward.push import PushModel
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.worlds import arm_world

TIMES = 10 * SHARES[3:-3]


def tool_error(task, paths, weights, plan):
    found, planned = paths.positions(paths(weights[None]).columns.T)[0], plan.position(TIMES)
    ours, exact = (task.arm.poses(q).tool_position for q in (found[3:-3], planned))
    return np.linalg.norm(ours - exact, axis=1).mean()


@pytest.fixture(scope="module")
def planner(tabletop):
    return Planner(tabletop)


def test_best_paths_are_mostly_the_planner_s(tabletop, planner):
    """A few lie in another valley than the planner's."""
    rng, paths, errors = np.random.default_rng(0), best_paths(tabletop, None), []
    for weights in rng.uniform([-8, 0, 0, 0], 12, (30, 4)) * (rng.random((30, 4)) < 0.6):
        plan = planner.plan(weights)
        errors.append([tool_error(tabletop, paths, w, plan) for w in (weights, 0 * weights)])
    ours, unbent = np.transpose(errors)
    assert np.mean(ours < 0.005 + 0.25 * unbent) >= 0.7


def test_best_paths_go_round_what_the_plan_goes_round(tabletop):
    post = {"shape": "cylinder", "position": (0.55, 0, 0.2), "size": (0.12, 0.12, 0.4)}
    objects = tabletop.scene.model_dump()["objects"] | {"post": post}
    task = Task(tabletop.arm, tabletop.scene.changed(objects=objects))
    world, weights = arm_world(task), np.array([0, 3.0, 0, 0])
    plan = world.best(weights)
    walls = world.wall(plan.position(SHARES * task.duration))
    aware, blind = (tool_error(task, best_paths(task, w), weights, plan) for w in (walls, None))
    assert aware < blind / 2


def test_the_nearest_point_of_a_path_is_found_however_late_the_arm_is_there(tabletop):
    """Against a search along the whole path."""
    paths, weights = best_paths(tabletop, None), np.array([[0, 0, 12.0, 8], [9, 4, 0, 0]])
    bends, fine = paths(weights), np.linspace(0, 1, 2000)
    for way, column in zip(paths.positions(bends.columns.T), range(2), strict=True):
        dense = CubicSpline(SHARES, way)(fine)
        for time, share in product((1.0, 5.0, 9.0), (0.25, 0.75)):
            arm = dense[int(share * len(fine))] + [0, 0.05, 0, 0.05, 0, 0, 0]
            axes = tabletop.arm.poses(arm).tool_jacobian[0]
            gap, speed, turn = paths.series(time, arm, axes)(bends)[..., column]
            near = np.linspace(-1, 1, 400)[:, None]
            ours = np.linalg.norm(gap + near * speed + near**2 * turn, axis=1).min()
            exact = np.linalg.norm((dense - arm) @ axes.T, axis=1).min()
            assert ours == pytest.approx(exact, abs=0.003)


def led(task, plan, way, at, seconds=1.5):
    """A spring at the tool pulls an arm that follows `plan` onto `way`, with no physics."""
    stiffness, rows = task.arm.profile.per_joint(task.arm.profile.compliance.stiffness), []
    for time in at + np.arange(0.1, seconds, 0.1):
        here, gap = plan.position(time), way.position(time) - plan.position(time)
        poses = task.arm.poses(here)
        hands = np.vstack([poses.tool_jacobian[0], 0.12 * poses.cup_axis_jacobian[0]])
        spring = min(2e4 * (time - at) ** 2, 5e3) * hands.T @ hands
        shift = np.linalg.solve(spring + np.diag(stiffness), spring @ gap)
        rows.append((time, *shift, *stiffness * shift))
    felt = {"torque": tuple(np.mean(rows, axis=0)[8:]), "course": tuple(rows)}
    return Feedback.correction(plan, rows[-1][0], rows[-1][1:8], **felt)


@pytest.mark.parametrize("wants", [{"laptop": 10}, {"table": 8, "cup": 6}, {"table": -9}])
def test_three_pushes_that_lead_teach_most_of_a_wish(tabletop, planner, wants):
    learner, ideal = Learner(tabletop), planner.plan(wants)
    plan = planner.plan(learner.estimate)
    for at in (2.0, 4.0, 6.0):
        learner.take(led(tabletop, planner.plan(learner.estimate), ideal, at))
    before, after, best = (
        tabletop.cost(p, wants) for p in (plan, planner.plan(learner.estimate), ideal)
    )
    assert after - best < 0.4 * (before - best)


def test_two_like_pushes_are_no_double_click(tabletop, planner):
    learner = Learner(tabletop)
    push = led(tabletop, planner.plan(learner.estimate), planner.plan({"laptop": 10}), 3.5)
    first, second = (learner.take(replace(push, id=name)) for name in "ab")
    assert dict(second.estimate) != dict(first.estimate)


def test_someone_who_keeps_leading_a_stiff_arm_comes_to_be_read_so(tabletop):
    """Pushes that the listed features explain badly make the arm invent another."""
    task = Task(load_arm("iiwa"), tabletop.scene)
    learner, blind = Learner(task), Learner(task, push=PushModel(leads_stiff=0))
    Simulation(learner, Person(task, task.weights({"table": -9, "cup": 5}))).teach(pushes=6)
    blind.restart(task, "bayes", learner.feedback)
    assert learner.task.names == task.names
    assert learner.belief.log_evidence > blind.belief.log_evidence + 3
    assert learner.estimate["table"] == pytest.approx(-9, abs=1.5)
