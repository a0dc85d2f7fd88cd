"""The spline's banded maps against dense ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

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
