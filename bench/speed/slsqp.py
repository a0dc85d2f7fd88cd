"""SciPy's SLSQP as a peer, with the planner's own cost, gradients, constraints and warm start."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.problem import Iterate, TrajectoryProblem
from rrc_ros.planning.spline import FREE, SPAN

TOLERANCE = 1e-4
"""Of the cost. With ten times as much, SLSQP stops well above the planner's cost."""

GAPS = 2
"""Of each piece, as constraints: the quickest number that costs SLSQP no success."""


def replan(motion: TrajectoryProblem, previous: Trajectory, preconditioned: bool) -> Trajectory:
    """SLSQP starts from an identity Hessian, so its variables are scaled to make that about right.

    If `preconditioned`, it is also given the planner's Hessian of the smoothness cost.
    """
    spline, start = motion.spline, motion.like(previous)
    joints, stiffness = start.shape[1], motion.stiffness[FREE, FREE]
    root = np.linalg.cholesky(stiffness if preconditioned else np.diag(stiffness.diagonal()))
    spread = np.zeros((len(start), len(root)))
    spread[FREE] = solve_triangular(root.T, np.eye(len(root)))
    windows = sliding_window_view(spread, SPAN, axis=0)

    def control(x: Array) -> Array:
        return start + spread @ x.reshape(-1, joints)

    @lru_cache(maxsize=1)
    def evaluate(x: bytes) -> Iterate:
        return motion.evaluate(control(np.frombuffer(x)))

    def gradient(x: Array) -> Array:
        here = evaluate(x.tobytes())
        return (spread[FREE].T @ motion.gradient(here.control, motion.derivatives(here)[0])).ravel()

    @lru_cache(maxsize=1)
    def contacts(x: bytes) -> tuple[Array, Array]:
        here = evaluate(x)  # Its gaps are in order, so each row is continuous, as SLSQP needs.
        room, slopes = here.room[:, :GAPS], here.slopes()[:, :GAPS]
        rows = windows[:, None] @ slopes
        return room.ravel(), rows.reshape(room.size, -1)

    bounded = np.vstack([np.eye(len(start))[FREE], spline.rates])
    middle = (bounded @ start).ravel()
    lower = np.vstack([motion.lower, -motion.max_rates]).ravel() - middle
    upper = np.vstack([motion.upper, motion.max_rates]).ravel() - middle
    rows = np.kron(bounded @ spread, np.eye(joints))
    rows, bounds = np.vstack([rows, -rows]), np.concatenate([lower, -upper])
    result = minimize(
        lambda x: evaluate(x.tobytes()).cost,
        np.zeros(rows.shape[1]),
        jac=gradient,
        method="SLSQP",
        constraints=[
            {"type": "ineq", "fun": lambda x: rows @ x - bounds, "jac": lambda _: rows},
            {
                "type": "ineq",
                "fun": lambda x: contacts(x.tobytes())[0],
                "jac": lambda x: contacts(x.tobytes())[1],
            },
        ],
        options={"ftol": TOLERANCE},
    )
    return motion.trajectory(control(result.x))
