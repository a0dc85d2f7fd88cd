"""The compiled loops against NumPy, and what their callers refuse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rrc_ros._kernels import tightest
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.planning.guard import Guard

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(1, 9), st.integers(1, 7), st.integers(1, 4))
def test_tightest_are_the_first_of_a_sort(cluttered, seed, pieces, nodes, count):
    random, clearance = np.random.default_rng(seed), Clearance(cluttered.arm, cluttered.layout)
    q = cluttered.start + random.normal(0, 0.08, (pieces * nodes, 7)).cumsum(axis=0)
    margins, regained = random.uniform(0, 0.05, (len(clearance), 5)), random.random((len(q), 2))
    margins[:, 4] = horizon = 0.2
    room, poses, slopes = tightest(*clearance.tables, q, margins, regained, pieces, count, horizon)
    at_ends = margins[:, None, 1:3] + margins[:, 3, None, None] * regained
    every = clearance.gaps(q) - np.minimum(margins[:, :1], at_ends.min(axis=2))
    assert_allclose(room, np.sort(every.T.reshape(pieces, -1))[:, :count].clip(max=0.2), atol=1e-4)
    for piece, (least, pose, slope) in enumerate(zip(room, poses, slopes, strict=True)):
        first, second = every[:, pose[0]].argsort()[:2]
        if 0 < least[0] < every[second, pose[0]] - 1e-3 < horizon:
            assert pose[0] // nodes == piece
            assert_allclose(slope[0], clearance.slopes(q, [first])[0, pose[0]], atol=0.05)


@given(seeds, st.integers(0, 10))
def test_a_distance_does_not_depend_on_the_poses_beside_it(cluttered, seed, count):
    arm, clearance = cluttered.arm, Clearance(cluttered.arm, cluttered.layout)
    q = np.random.default_rng(seed).uniform(arm.lower, arm.upper, (count, arm.dof))
    together = clearance.gaps(np.asfortranarray(q))
    assert together.shape == (len(clearance), count)
    for column, each in zip(together.T, q, strict=True):
        assert_allclose(column.clip(0), clearance.gaps(each[None])[:, 0].clip(0), atol=1e-5)


@pytest.mark.parametrize("joint", range(7))
@pytest.mark.parametrize("angle", [np.nan, np.inf])
def test_an_angle_that_is_no_number_is_never_clear(cluttered, joint, angle):
    guard, q = Guard(cluttered.arm, cluttered.layout), cluttered.start.copy()
    assert not guard.collision(q)
    q[joint] = angle
    assert guard.collision(q)


def test_wrong_shapes_and_indices_are_errors(cluttered):
    arm, clearance = cluttered.arm, Clearance(cluttered.arm, cluttered.layout)
    poses = arm.poses(cluttered.start)
    for measure in (arm.poses, clearance.gaps):
        with pytest.raises(ValueError, match="q has the wrong shape"):
            measure(np.zeros((1, arm.dof - 1)))
    with pytest.raises(ValueError, match="points has the wrong shape"):
        poses.point_jacobian(np.zeros((2, 3)), 0)
    with pytest.raises(IndexError):
        clearance.slopes(poses.q, np.array([len(clearance)]))
