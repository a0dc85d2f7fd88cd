"""The speed benchmark compares like with like."""

import numpy as np
import pytest

from bench.speed import planner as benchmark
from bench.speed.tesseract import eased
from harness.problems import is_clear
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.planning.planner import Planner


def test_slsqp_and_the_planner_reach_the_same_cost():
    figures = benchmark.run(count=1, seed=3, with_tesseract=False, plot=None)
    assert figures["replan_cost_over_slsqp"] == pytest.approx(1, abs=0.005)
    assert figures["replan_success"] == figures["slsqp_success"] == figures["plan_success"] == 1


def test_a_straight_path_is_costed_as_the_smoothest_plan_and_fails_among_obstacles(
    tabletop, cluttered
):
    line = Trajectory(np.linspace(0, 1, 20), np.linspace(tabletop.start, tabletop.goal, 20))
    best = tabletop.cost(Planner(tabletop).plan(np.zeros(4)), np.zeros(4))
    assert tabletop.cost(eased(tabletop, line), np.zeros(4)) == pytest.approx(best, rel=1e-3)
    assert is_clear(tabletop, line) and not is_clear(cluttered, line)
