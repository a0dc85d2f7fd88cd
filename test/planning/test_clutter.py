"""Ways that no local start finds, and passages narrower than the margins."""

import numpy as np
import pytest

from bench.clutter.problems import Judge, load
from harness.problems import is_clear
from rrc_ros.planning.optimizer import Optimizer
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.planning.search import Search


def dense(plan):
    return plan.position(np.linspace(plan.start_time, plan.end_time, 500))


@pytest.fixture(scope="module")
def problems(shared):
    return [problem for problem in load() if problem.within_limits()]


@pytest.fixture
def no_local_starts(monkeypatch):
    monkeypatch.setattr(Search, "_sketched", lambda _: iter(()))


def test_the_first_problem_of_each_family_is_solved_without_touching_the_real_meshes(problems):
    for problem in {each.family: each for each in reversed(problems)}.values():
        plan, judge = Planner(problem.task()).plan({}), Judge(problem)
        assert not judge.touches(dense(plan))
        assert np.abs(plan.velocities[1:-1]).max(axis=1).all()


def test_the_judge_finds_the_straight_way_out_of_a_cage_blocked(problems):
    cage = next(each for each in problems if each.family == "cage")
    assert Judge(cage).touches(np.array([cage.start, cage.goal]))


def test_a_sampled_way_is_optimized_and_always_the_same(cluttered, request):
    weights = np.array([0.0, 3, 0, 0])
    local = cluttered.cost(Planner(cluttered).plan(weights), weights)
    request.getfixturevalue("no_local_starts")
    plan, again = (Planner(cluttered).plan(weights) for _ in range(2))
    assert is_clear(cluttered, plan) and (plan.positions == again.positions).all()
    assert cluttered.cost(plan, weights) < 1.5 * local


def test_if_the_optimizer_fails_the_arm_stops_at_each_corner(changed, cluttered, monkeypatch):
    monkeypatch.setattr(Optimizer, "descend", lambda *_, **__: None)
    task = changed(cluttered.scene.model_dump()["objects"], duration=40)
    plan = Planner(task).plan({})
    assert is_clear(task, plan) and len(plan.times) > 2 and not plan.velocities.any()
    assert (plan.start_time, plan.end_time) == (0, 40)


@pytest.mark.parametrize(("role", "passes"), [("obstacle", True), ("person", False)])
def test_margins_shrink_in_a_passage_but_not_beside_a_person(changed, panda, role, passes):
    # The side of the shoulder turns past a block, and no posture takes it farther from that.
    home = np.array(panda.profile.home)
    ends = {"start": tuple(home), "goal": tuple(home + 2.85 * np.eye(7)[0])}
    post = {"shape": "box", "position": (0.166, 0, 0.333), "size": (0.05, 0.01, 0.05), "role": role}
    task = changed({"post": post}, **ends)
    planner = Planner(task)
    if passes:
        clearance, plan = planner.guard.clearance, planner.plan({})
        assert is_clear(task, plan) and 0.004 < clearance.gaps(dense(plan)).min() < 0.012
    else:
        with pytest.raises(NoSafePlan):
            planner.plan({})
