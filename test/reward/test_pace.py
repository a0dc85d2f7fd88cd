"""Features of speed: the pace that they plan, and what holding the arm back says of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rrc_ros.choice.feedback import Feedback
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.features import Feature
from rrc_ros.reward.pace import SLOWEST, HoldingBack, planned_pace, wanted_rates
from rrc_ros.reward.score import score
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner


class JointSpeed(Feature):
    def value(self, poses, layout):
        return (poses.qd**2).sum(axis=1)


@pytest.fixture(scope="module")
def task(tabletop):
    features = {
        "slow": {"type": "speed_near", "object": "person", "radius": 0.45},
        "linger": {"type": "delay"},
        "own": JointSpeed(),
    }
    return Task(tabletop.arm, tabletop.scene.changed(features=features))


@pytest.fixture(scope="module")
def plan(task):
    return Planner(task).plan({})


def hand_speed(task, path, times):
    ahead, behind = (task.arm.poses(path.position(times + h)).tool_position for h in (1e-4, -1e-4))
    return np.linalg.norm(ahead - behind, axis=1) / 2e-4


def test_the_wanted_rate_is_the_minimum_in_closed_form(task, plan):
    q, qd = plan.position([5.0]), plan.velocity([5.0])
    weights = np.array([[0, 0, 0], [0, 0, -900], [0, 0, 900], [0, 10, 900], [0, 0, 1e6]])
    squared = (qd**2).sum()
    expected = [1, 1, np.sqrt(5 / 900 / squared), np.sqrt(15 / 900 / squared), SLOWEST]
    assert_allclose(wanted_rates(task, q, qd, weights)[0], expected, rtol=0.04)


def test_a_weight_on_speed_slows_the_arm_near_the_person_and_keeps_its_way(task, plan):
    planner = Planner(task)
    careful = planner.plan({"slow": 20})
    assert_allclose(careful.positions, plan.positions, atol=1e-6)
    pace = planned_pace(task, careful, task.weights({"slow": 20}))
    assert pace[3] == 1 and min(pace[30:]) < 0.5
    assert planned_pace(task, plan, np.zeros(3)) == ()
    timed = planner.paced(careful)
    assert not planner.guard.command_violations(timed)
    times = np.linspace(0, timed.end_time, 200)
    hands = task.arm.poses(timed.position(times)).tool_position
    nearness = np.exp(-(((hands[:, :2] - [1.0, 0.5]) / 0.45) ** 2).sum(axis=1) / 2)
    wanted = 0.07 * np.sqrt(5 / (20 * nearness))
    assert (hand_speed(task, timed, times) / wanted).max() == pytest.approx(1, abs=0.15)
    slow, brisk = (score(task, path, {"slow": 20}) for path in (timed, plan))
    assert slow.pace_cost < brisk.pace_cost / 2 and slow.cost == pytest.approx(brisk.cost, rel=1e-3)


def test_only_someone_who_wants_it_slower_than_it_is_holds_the_arm_back(task, tabletop, plan):
    weights = np.array([[0, 0, 0], [20, 0, 0]])

    def odds(at, turn=None, rate=1.0, task=task):
        jacobian = task.arm.poses(plan.position(at)).tool_jacobian[0]
        torque = jacobian.T @ (-np.eye(3) if turn is None else turn) @ jacobian @ plan.velocity(at)
        return np.atleast_1d(HoldingBack(task, plan, at, torque, rate).odds(weights.T))

    indifferent, careful = odds(7.5)
    assert indifferent == 0 and careful > 30
    assert odds(7.5, rate=0.35).max() < careful / 3
    assert odds(1.0).max() < 1  # The person is far off.
    assert odds(7.5, np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])).max() < 0.01
    assert not odds(7.5, task=tabletop).any()


def test_a_stop_says_slower_only_where_the_arm_was_fast_and_near(task, plan):
    before = Learner(task).estimate["slow"]
    near, crawling = (
        Learner(task).preview(Feedback("off", plan, at=7.0, values={"pace": pace}))["slow"]
        for pace in (1.0, 0.15)
    )
    far = Learner(task).preview(Feedback("off", plan, at=0.8))["slow"]
    assert near > 2 * before and far < near and crawling < near
