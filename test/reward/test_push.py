"""The push likelihood against direct integration, on a planar arm of two joints."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.push import FIRMNESS, PushLikelihood, PushModel, Quadratic
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task

JOINT = """<link name="{1}"/><joint name="to_{1}" type="{2}">
  <parent link="{0}"/><child link="{1}"/><origin xyz="0 0 0.4"/><axis xyz="0 1 0"/>
  <limit lower="-3" upper="3" effort="50" velocity="2"/></joint>"""
CHAIN = [("base", "upper", "revolute"), ("upper", "fore", "revolute"), ("fore", "hand", "fixed")]
AT = 4.0
PURE = PushModel((1.0,), 0, 1e4, least_rationality=0, slip=0, small=5.0, at_the_hand=0)
"""The bare Boltzmann rule: `small` is so large that the noise does not grow with the push."""


@pytest.fixture(scope="module")
def task():
    joints = "".join(JOINT.format(*joint) for joint in CHAIN)
    profile = {"name": "planar", "joints": ["to_upper", "to_fore"], "home": [0, 0]}
    profile["tool"] = {"link": "hand", "up": [0, 0, 1]}
    arm = Arm(RobotProfile(**profile), f'<robot name="p"><link name="base"/>{joints}</robot>')
    features = {"table": {"type": "height"}, "cup": {"type": "tilt"}}
    return Task(arm, Scene(name="s", start=(1.2, -1.0), goal=(1.7, -1.4), features=features))


@pytest.fixture(scope="module")
def deformation(task):
    ends = np.array([task.start, task.goal])
    return Deformation(task, Trajectory(np.array([0, 10.0]), ends, 0 * ends), AT)


def density(push, weights, beta):
    rationality = {"correction": np.array([beta]), FIRMNESS: np.ones(1)}
    return np.exp(push.log_likelihood(np.array([weights], dtype=float), rationality)[0])


@pytest.mark.parametrize("weights", [(0, 0), (1, 0), (0, 4), (1, 2)])
def test_the_normaliser_equals_quadrature_of_equation_1(task, deformation, weights):
    beta, grid = 8.0, np.linspace(-0.5, 0.5, 21)
    pushes = np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 2)
    odds = np.exp([-beta * task.cost(deformation(push), np.array(weights)) for push in pushes])
    exact = odds / (odds.sum() * (grid[1] - grid[0]) ** 2)
    scaled = beta * Quadratic(task, deformation, np.zeros(2)).stiffness * PURE.small**2
    likely = np.argsort(-exact)[:6]
    ours = [
        density(PushLikelihood(task, deformation, pushes[i], model=PURE), weights, scaled)
        for i in likely
    ]
    assert_allclose(ours, exact[likely], rtol=0.08)


@pytest.mark.parametrize("lagged", [False, True])
def test_the_shipped_model_is_a_density(task, deformation, lagged):
    model, grid = PushModel(at_the_hand=0, expansion=0), np.linspace(-0.6, 0.6, 24)
    pushes = np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 2)
    values = [
        density(PushLikelihood(task, deformation, p, None, lagged, model), (6, 2), 5)
        for p in pushes
    ]
    assert sum(values) * (grid[1] - grid[0]) ** 2 == pytest.approx(1, abs=0.04)


def test_a_push_that_ends_at_a_limit_sets_no_upper_bound(task, deformation):
    push = minimize(lambda d: task.cost(deformation(d), np.array([4.0, 0])), np.zeros(2)).x
    size, model = np.linalg.norm(push), PushModel((1.0,), at_the_hand=0)

    def odds_of_much_more(wall):
        evidence = PushLikelihood(task, deformation, push, wall, model=model)
        return density(evidence, (16, 0), 30) / density(evidence, (4, 0), 30)

    assert odds_of_much_more(None) < 0.01
    assert odds_of_much_more((-push / size, -size)) > 0.1


def test_a_push_can_be_sent_to_another_process(task, deformation):
    push = PushLikelihood(task, deformation, np.array([0.1, 0.2]), model=PushModel(at_the_hand=0))
    assert density(pickle.loads(pickle.dumps(push)), (6, 2), 5) == density(push, (6, 2), 5) > 0
