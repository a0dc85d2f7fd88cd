import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.reward.deformation import Deformation, whole
from rrc_ros.reward.model import Groundings
from rrc_ros.reward.task import Task

PUSH = np.array([0.1, -0.2, 0, 0.3, 0, 0.05, 0])


def eased(task):
    ends = np.array([task.start, task.goal])
    return Trajectory(np.array([0, task.duration]), ends, 0 * ends)


@pytest.mark.parametrize(
    ("norm", "of_speed", "of_bend"),
    [("velocity", 1, 0), ("acceleration", 0, 1), ("smoothness", 1, EASING**2)],
)
def test_deformation_solves_equation_5(tabletop, norm, of_speed, of_bend):
    scene = tabletop.scene.model_copy(update={"groundings": Groundings(norm=norm)})
    task, n = Task(tabletop.arm, scene), 200
    change = cp.Variable((n + 1, 7))
    rest = np.zeros((1, 7))
    speed, bend = cp.diff(change), cp.diff(cp.vstack([rest, change, rest]), 2)
    size = of_speed * n * cp.sum_squares(speed) + of_bend * n**3 * cp.sum_squares(bend)
    cp.Problem(cp.Minimize(size), [change[0] == 0, change[n] == 0, change[62] == PUSH]).solve()

    plan, times = eased(task), np.linspace(0, 10, n + 1)
    deformed = Deformation(task, plan, 3.1)(PUSH)
    assert_allclose(deformed.position(times), plan.position(times) + change.value, atol=4e-3)


@given(at=st.floats(0.3, 9.7), since=st.floats(0, 0.9))
def test_a_deformed_replan_keeps_the_task_s_ends_and_passes_through_the_push(tabletop, at, since):
    replan = eased(tabletop).between(since * at, 10)
    deformed = Deformation(tabletop, replan, at)(PUSH)
    expected = [tabletop.start, replan.position(at) + PUSH, tabletop.goal]
    assert_allclose(deformed.position([0, at, 10]), expected, atol=1e-4)
    assert_allclose(whole(tabletop, replan).position(at), replan.position(at), atol=1e-12)
