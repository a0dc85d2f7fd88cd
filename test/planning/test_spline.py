"""The spline's banded maps against dense ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline

from rrc_ros.planning.spline import FREE, SPAN, Spline


@pytest.mark.parametrize(("waypoints", "density"), [(5, 1), (5, 16), (8, 3), (20, 1)])
def test_banded_hessian_is_the_dense_one(waypoints, density):
    spline = Spline(waypoints, density)
    curvature = np.random.default_rng(0).normal(size=(len(spline.nodes), 2, 2))
    free = spline.basis[:, FREE]
    dense = np.einsum("n,na,nb,nij->abij", spline.shares, free, free, curvature)
    dense = np.pad(dense, ((0, 0), (0, SPAN), (0, 0), (0, 0)))
    bands = [dense[i, i : i + SPAN] for i in range(len(dense))]
    assert_allclose(spline.hessian(curvature), bands, atol=1e-12)


@pytest.mark.parametrize("waypoints", [5, 20])
def test_the_curve_is_scipys(waypoints):
    spline = Spline(waypoints, 2)
    control = np.random.default_rng(0).normal(size=(waypoints + 2, 2))
    curve = BSpline(np.pad(spline.times, 3, mode="edge"), control, 3)
    path = spline.trajectory(control, 0, 1)
    assert_allclose(spline.basis @ control, curve(spline.nodes), atol=1e-12)
    assert_allclose(path.positions, curve(spline.times), atol=1e-12)
    assert_allclose(path.velocities, curve(spline.times, 1), atol=1e-10)
    assert_allclose(spline.rates[-waypoints:] @ control, curve(spline.times, 2), atol=1e-8)
