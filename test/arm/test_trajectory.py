"""Trajectories against SciPy's splines."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline, make_interp_spline

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import InputError


@given(st.integers(0, 2**32 - 1), st.integers(2, 9), st.booleans())
def test_a_trajectory_and_any_part_of_it_equal_scipys_spline(seed, count, cubic):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.uniform(0.1, 2, count))
    positions, velocities = random.normal(size=(2, count, 3))
    whole = Trajectory(times, positions, velocities if cubic else None)
    spline = (
        CubicHermiteSpline(times, positions, velocities)
        if cubic
        else make_interp_spline(times, positions, k=1)
    )
    first, *inner, last = np.sort(random.uniform(times[0], times[-1], 12))
    for trajectory in (whole, whole.between(first, last)):
        assert_allclose(trajectory.position(inner), spline(inner), atol=1e-9)
        assert_allclose(trajectory.velocity(inner), spline(inner, 1), atol=1e-7)
        assert_allclose(trajectory.acceleration(inner), spline(inner, 2), atol=1e-5)


def test_outside_its_times_it_rests_at_its_ends():
    line = Trajectory(np.array([1.0, 2.0]), np.array([[0.0], [3.0]]))
    assert line.position([0, 5]).tolist() == [[0], [3]]
    assert not line.velocity([0, 5]).any()


@pytest.mark.parametrize(
    ("times", "positions", "reason"),
    [
        ([0], [[0]], "two waypoints"),
        ([0, 1], [[0]], "each joint at each time"),
        ([0, 1], [[0], [np.nan]], "NaN"),
        ([1, 1], [[0], [0]], "strictly increase"),
    ],
)
def test_a_malformed_one_is_refused(times, positions, reason):
    with pytest.raises(InputError, match=reason):
        Trajectory(np.array(times, float), np.array(positions, float))
