"""Distances against Coal, and their slopes against finite differences."""

import numpy as np
import pinocchio as pin
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from harness.problems import collision_model
from rrc_ros.geometry.body import BULGE
from rrc_ros.geometry.clearance import Clearance

seeds = st.integers(0, 2**32 - 1)


def test_each_distance_is_coals_less_at_most_the_bulge_of_the_spheres(cluttered):
    arm, clearance = cluttered.arm, Clearance(cluttered.arm, cluttered.layout)
    geometry = collision_model(arm, cluttered.scene)
    data, placed = arm.model.createData(), geometry.createData()
    names = [shape.name for shape in geometry.geometryObjects]
    ours = [clearance.names(pair) for pair in range(len(clearance.groups))]
    theirs = [(names[pair.first], names[pair.second]) for pair in geometry.collisionPairs]
    touches = 0
    for q in np.random.default_rng(0).uniform(arm.lower, arm.upper, (20, arm.dof)):
        pin.computeDistances(arm.model, data, geometry, placed, q)
        exact, found = {}, {}
        for pair, result in zip(theirs, placed.distanceResults, strict=True):
            exact[pair] = min(exact.get(pair, np.inf), result.min_distance)
        for pair, distance in zip(ours, clearance.distances(arm.poses(q))[:, 0], strict=True):
            found[pair] = min(found.get(pair, np.inf), distance)
        for pair, distance in exact.items():
            touches += distance < 0
            assert found[pair] <= max(distance, 0) + 1e-4, pair
            assert distance < 0 or found[pair] >= distance - BULGE - 1e-4, pair
    assert touches > 10


@given(seeds)
def test_gradients_equal_finite_differences_and_reach_bounds_them(cluttered, seed):
    arm, clearance, step = cluttered.arm, Clearance(cluttered.arm, cluttered.layout), 1e-3
    q = np.random.default_rng(seed).uniform(arm.lower, arm.upper)
    gaps = clearance.distances(arm.poses(q))
    pairs = np.flatnonzero((gaps > 0) & (gaps < 2))
    ahead, behind = (
        clearance.distances(arm.poses(q + sign * step * np.eye(arm.dof)))[pairs] for sign in (1, -1)
    )
    differences = (ahead - behind) / (2 * step)
    smooth = np.abs(ahead + behind - 2 * gaps[pairs]).max(axis=1) < 1e-5
    assert smooth.mean() > 0.9
    found = clearance.gradients(arm.poses(q), pairs, np.zeros_like(pairs))
    assert_allclose(found[smooth], differences[smooth], atol=5e-3)
    assert (np.abs(differences) <= clearance.reach[pairs] + 1e-3).all()
