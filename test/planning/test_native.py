"""The compiled loops against NumPy, and what they refuse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rrc_ros._native import Geometry, Sphere, tightest
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.planning.guard import Guard

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(4, 40), st.integers(1, 9), st.integers(1, 7), st.integers(1, 4))
def test_tightest_are_the_first_of_a_sort(seed, pairs, pieces, nodes, count):
    shape = (2, pairs, pieces * nodes)
    distances, margins = np.random.default_rng(seed).integers(-9, 9, shape).astype(np.float32)
    room, cells = tightest(distances, margins, pieces, count)
    by_piece = (distances - margins).T.reshape(pieces, -1)
    assert_array_equal(room, np.sort(by_piece)[:, :count])
    assert_array_equal((distances - margins).take(cells), room)
    assert (cells % shape[2] // nodes == np.arange(pieces)[:, None]).all()
    assert len(np.unique(cells)) == cells.size


@given(seeds, st.integers(0, 40))
def test_a_distance_does_not_depend_on_the_poses_beside_it(cluttered, seed, count):
    arm, clearance = cluttered.arm, Clearance(cluttered.arm, cluttered.layout)
    q = np.random.default_rng(seed).uniform(arm.lower, arm.upper, (count, arm.dof))
    together = clearance.distances(arm.poses(np.asfortranarray(q)))
    assert together.shape == (len(clearance.groups), count)
    for column, each in zip(together.T, q, strict=True):
        assert_allclose(column, clearance.distances(arm.poses(each))[:, 0], atol=1e-6)


@pytest.mark.parametrize("joint", range(7))
@pytest.mark.parametrize("angle", [np.nan, np.inf])
def test_an_angle_that_is_no_number_is_never_clear(cluttered, joint, angle):
    guard, q = Guard(cluttered.arm, cluttered.layout), cluttered.start.copy()
    assert not guard.collision(q)
    q[joint] = angle
    assert guard.collision(q)


def test_wrong_shapes_and_indices_are_errors(cluttered):
    arm, clearance = cluttered.arm, Clearance(cluttered.arm, cluttered.layout)
    poses, pairs = arm.poses(cluttered.start), len(clearance.groups)
    with pytest.raises(ValueError, match="q has the wrong shape"):
        arm.poses(np.zeros(arm.dof - 1))
    with pytest.raises(ValueError, match="points has the wrong shape"):
        poses.point_jacobian(np.zeros((2, 3)), 0)
    for pair, pose in ((-1, 0), (pairs, 0), (0, -1), (0, 1)):
        with pytest.raises(IndexError):
            clearance.gradients(poses, np.array([pair]), np.array([pose]))
    with pytest.raises(IndexError):
        Geometry(2, [Sphere(2, (0, 0, 0), 0.1, False)], 0.0, [], [])
