"""The push likelihood against direct integration and a solver, mostly on a planar arm."""

import pickle
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import minimize

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import single
from rrc_ros.reward.best_paths import Walls
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.felt import Push
from rrc_ros.reward.hand_contact import HandContact
from rrc_ros.reward.push import HABITS, PushModel
from rrc_ros.reward.rays import aimless, along_ray
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.reward.wish import Quadratic, Wish

JOINT = """<link name="{1}"/><joint name="to_{1}" type="{2}">
  <parent link="{0}"/><child link="{1}"/><origin xyz="0 0 0.4"/><axis xyz="0 1 0"/>
  <limit lower="-3" upper="3" effort="50" velocity="2"/></joint>"""
CHAIN = [("base", "upper", "revolute"), ("upper", "fore", "revolute"), ("fore", "hand", "fixed")]
AT = 4.0
STEERING = PushModel(for_features=0, at_the_hand=0)


@pytest.fixture(scope="module")
def task():
    joints = "".join(JOINT.format(*joint) for joint in CHAIN)
    profile = {"name": "planar", "joints": ["to_upper", "to_fore"], "home": [0, 0]}
    profile["tool"] = {"link": "hand", "up": [0, 0, 1]}
    arm = Arm(RobotProfile(**profile), f'<robot name="p"><link name="base"/>{joints}</robot>')
    features = {"table": {"type": "height"}, "cup": {"type": "tilt"}}
    return Task(
        arm, Scene(name="s", start=(1.2, -1.0), goal=(1.7, -1.4), features=features, duration=10)
    )


@pytest.fixture(scope="module")
def deformation(task):
    ends = np.array([task.start, task.goal])
    return Deformation(task, Trajectory(np.array([0, 10.0]), ends, 0 * ends), AT)


@pytest.fixture(scope="module")
def push(task, deformation):
    return lambda vector, **more: Push(task, deformation, vector, vector, **more)


def odds(push, weights, model=STEERING, beta=30.0):
    traits = {"correction": np.array([beta])} | dict.fromkeys(HABITS, np.ones(1))
    return np.exp(model.likelihood(push).log_likelihood(np.array([weights], float), traits)[0])


def best(task, deformation, weights):
    return minimize(lambda d: task.cost(deformation(d), np.array(weights, float)), np.zeros(2)).x


@given(st.integers(0, 999), st.integers(2, 7), st.floats(3, 30))
def test_the_integral_along_a_ray_equals_quadrature(seed, dimensions, freedom):
    rng = np.random.default_rng(seed)
    seen, mean = rng.normal(size=(2, dimensions)) * [[1], [rng.uniform(0, 4)]]
    root = rng.normal(size=(dimensions, dimensions)) + 3 * np.eye(dimensions)
    precision, logs = root @ root.T / 9 + 0.1 * np.eye(dimensions), np.linspace(-9, 9, 3000)
    student = stats.multivariate_t(mean, np.linalg.inv(precision), freedom)
    along = np.exp(dimensions * logs) * student.pdf(np.outer(np.exp(logs), seen))
    products = (a @ precision @ b for a, b in ((seen, seen), (seen, mean), (mean, mean)))
    ray = along_ray(*products, np.linalg.slogdet(precision)[1], dimensions, freedom)
    assert ray.log_density == pytest.approx(np.log(along.sum() * np.diff(logs)[0]), abs=0.35)
    assert ray.log_stretch == pytest.approx(logs[along.argmax()], abs=0.01)


def test_aimless_pushes_have_a_density_over_directions():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    logs = [aimless(np.array([np.cos(a), np.sin(a)]), np.array([[3, 1], [1, 1]])) for a in angles]
    assert np.exp(logs).sum() * angles[1] == pytest.approx(1)


@pytest.mark.parametrize("weights", [(1, 0), (0, 4), (6, 2), (16, 0)])
@pytest.mark.parametrize("shown", [1, 0.3])
def test_the_wish_is_the_best_displacement_however_little_is_shown(
    task, deformation, weights, shown
):
    exact = best(task, deformation, weights)
    wish = Wish(task, deformation, shown * exact, None)(single(np.array([weights]).T))[0]
    assert_allclose(wish[:, 0], exact, atol=0.12 * np.linalg.norm(exact))


@given(st.integers(0, 999))
def test_the_best_displacement_at_a_wall_equals_a_solver_s(task, deformation, seed):
    rng = np.random.default_rng(seed)
    cost, weights = Quadratic(task, deformation, rng.normal(0, 0.2, 2)), rng.uniform(0, 9, (2, 1))
    wall, d = (rng.normal(size=2), rng.uniform(-0.2, 0)), cp.Variable(2)
    free, give = (each[:, 0] for each in cost.minimum(single(weights)))
    excess = cp.sum(cp.square(cost.basis.T @ (d - free)) / give)
    cp.Problem(cp.Minimize(excess), [wall[0] @ d >= wall[1]]).solve(cp.PIQP)
    assert_allclose(cost.minimum(single(weights), wall)[0][:, 0], d.value, atol=1e-4)


@pytest.mark.parametrize("weights", [(1, 0), (0, 4), (1, 2)])
def test_a_sure_hand_s_directions_equal_quadrature_of_equation_1(task, deformation, push, weights):
    """With the normaliser, which depends on the weights."""
    beta, angles, radii = 8.0, np.linspace(0, 2 * np.pi, 24, False), np.linspace(0.02, 0.6, 15)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    costs = [[task.cost(deformation(r * ray), np.array(weights)) for r in radii] for ray in rays]
    exact = np.exp(-beta * np.array(costs)) @ radii
    exact /= exact.sum() * angles[1]
    # No slip, no word on the size, and `small` so large that the noise does not grow with the push.
    pure = replace(STEERING, freedom=1e3, least_rationality=0, written_slip=0, small=1.0)
    pure = replace(pure, completes=0, overshoots=1, inexact=0)
    scaled = beta * Quadratic(task, deformation, np.zeros(2)).stiffness * pure.small**2
    for index in np.argsort(-exact)[:3]:
        given = push(0.3 * rays[index])
        ours = (
            odds(given, weights, pure, scaled)
            * np.exp(HandContact(given, pure).log_aimless)
            * 0.3**2
        )
        assert ours == pytest.approx(exact[index], rel=0.2)


def test_a_push_is_a_bound_as_well_as_a_measure(task, deformation, push):
    shown = push(0.75 * best(task, deformation, (4, 0)))
    same, more, less = (odds(shown, (weight, 0)) for weight in (4, 24, 0.7))
    assert same > more > 0.05 * same
    assert less < more / 2


def test_a_push_that_ends_at_a_limit_sets_no_upper_bound(task, deformation, push):
    vector, model = best(task, deformation, (4, 0)), replace(STEERING, completes=1 - 1e-9, share=1)
    size = np.linalg.norm(vector)

    def odds_of_much_more(limits):
        given = push(vector, limits=limits)
        return odds(given, (24, 0), model) / odds(given, (4, 0), model)

    assert odds_of_much_more(None) < 0.01
    assert odds_of_much_more(lambda q: Walls(q, -vector[None] / size, np.zeros(1))) > 0.05


def test_leaving_a_feature_alone_is_weak_evidence_against_it(task, deformation, push):
    downward = -task.gradients(task.arm.poses(deformation.plan.position(AT)))[0, 0]
    given = push(0.2 * downward / np.linalg.norm(downward), felt=True)
    assert odds(given, (8, 8), PushModel()) > 0.05 * odds(given, (8, 0), PushModel())
    assert odds(given, (0, 8), PushModel()) < 0.05 * odds(given, (8, 0), PushModel())


def test_a_push_can_be_sent_to_another_process(push):
    traits = {"correction": np.full(1, 5.0)} | dict.fromkeys(HABITS, np.ones(1))
    here = PushModel().likelihood(push(np.array([0.1, 0.2])))
    scores = [
        e.log_likelihood(np.ones((1, 2)), traits) for e in (here, pickle.loads(pickle.dumps(here)))
    ]
    assert np.isfinite(scores[0]) and scores[0] == scores[1]
