"""The compiled part of the push likelihood, against dense matrices and a convex solver."""

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rrc_ros._native import misfit

FEATURES = 3


def random_case(seed, joints=4, particles=9, wall=True, hand=True):
    rng, axes = np.random.default_rng(seed), 3 if hand else joints
    return {
        "weights": rng.normal(0, 3, (FEATURES, particles)),
        "betas": rng.uniform(5, 50, particles),
        "shares": rng.uniform(0.3, 1.5, (2, particles)),
        "fixed": rng.normal(size=joints),
        "slopes": rng.normal(size=(joints, FEATURES)),
        "curves": rng.uniform(0, 2, (joints, FEATURES)),
        "about": rng.normal(0, 0.2, joints),
        "stiffness": rng.uniform(5, 20),
        "wall": (rng.normal(size=joints), rng.uniform(-0.2, 0)) if wall else None,
        "shown": rng.normal(size=(axes, joints)) if hand else None,
        "seen": rng.normal(0, 0.2, axes),
        "lag": rng.normal(0, 0.3, axes),
        "slip": 0.14,
        "small": 0.12,
    }


def wish_and_hessian(case, weights):
    d, curve = cp.Variable(len(case["fixed"])), case["curves"] @ np.abs(weights)
    cost = case["fixed"] @ d + case["stiffness"] * cp.sum_squares(d) / 2
    cost += (case["slopes"] @ weights) @ d + curve @ cp.square(d - case["about"]) / 2
    limits = [case["wall"][0] @ d >= case["wall"][1]] if case["wall"] else []
    cp.Problem(cp.Minimize(cost), limits).solve(cp.PIQP)
    return d.value, np.diag(case["stiffness"] + curve)


@given(st.integers(0, 999), st.integers(1, 7), st.integers(0, 17), st.booleans(), st.booleans())
def test_it_equals_the_dense_formulas(seed, joints, particles, wall, hand):
    case = random_case(seed, joints, particles, wall, hand)
    distances, sizes, volumes = misfit(**case)
    assert distances.shape == sizes.shape == (2, particles)
    for i, (weights, beta) in enumerate(zip(case["weights"].T, case["betas"], strict=True)):
        wish, hessian = wish_and_hessian(case, weights)
        looseness = np.eye(3) if hand else case["stiffness"] * np.linalg.inv(hessian)
        spread = case["slip"] ** 2 * np.eye(len(looseness)) + looseness / beta
        spread += np.outer(case["lag"], case["lag"])
        assert_allclose(volumes[i], 1 / np.linalg.det(spread), rtol=1e-4)
        for row, share in enumerate(case["shares"][:, i]):
            centre = share * (case["shown"] @ wish if hand else wish)
            size, miss = centre @ centre + case["small"] ** 2, case["seen"] - centre
            assert_allclose(sizes[row, i], size, rtol=1e-3)
            distance = miss @ np.linalg.solve(size * spread, miss)
            assert_allclose(distances[row, i], distance, rtol=1e-3, atol=1e-3)


def test_a_weight_that_is_no_number_spoils_only_its_own_particle():
    case = random_case(0)
    case["weights"][1, 2] = np.nan
    assert np.flatnonzero(np.isnan(misfit(**case)[0]).all(axis=0)).tolist() == [2]


@pytest.mark.parametrize(
    "name", ["weights", "shares", "fixed", "curves", "about", "shown", "seen", "lag"]
)
def test_a_wrong_shape_is_an_error(name):
    case = random_case(0)
    with pytest.raises(ValueError, match=f"{name} has the wrong shape"):
        misfit(**case | {name: case[name][..., :-1]})
