"""The short ways to the solver give what cvxpy itself gives."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from rrc_ros.planning.spline import shared_spline
from rrc_ros.planning.subproblem import Subproblem


@pytest.mark.parametrize("bound", [0.05, 100], ids=["tight", "slack"])
def test_steps_equal_cvxpys_own_solution(bound):
    random, spline, subproblem = np.random.default_rng(0), shared_spline(7, 1), Subproblem(7, 3)
    roots = random.normal(size=(len(spline.nodes), 3, 3))
    blocks = spline.hessian(50 * roots @ roots.transpose(0, 2, 1))
    gradient = random.normal(size=(5, 3))
    sizes = [parameter.size for parameter in subproblem.parameters]
    limits = [
        scale * bound * random.uniform(0.5, 1, size)
        for scale, size in zip((-1, 1, -80, 80), sizes[2:6], strict=True)
    ]
    contacts = random.normal(bound - 0.04, 0.02, sizes[6]), random.normal(size=sizes[7])
    values = (blocks, gradient, *limits, *contacts, 30.0)
    for parameter, value in zip(subproblem.parameters, values, strict=True):
        parameter.value = np.reshape(value, parameter.shape)
    subproblem.problem.solve(cp.CLARABEL)
    expected = subproblem.change.value.reshape(gradient.shape)

    step = subproblem.solve(*values)
    assert_allclose(step.change, expected, atol=1e-3)
    assert (step.price > 0.1) == (bound < 1)
    assert np.allclose(subproblem.newton(blocks, gradient), expected, atol=1e-5) == (bound > 1)
