"""How fast to go along a way: what features of speed ask for, and what holding the arm back says.

A feature at rest, f(q, 0), shapes the way. What motion adds to it sets the pace. A stretch that the
plan passes at q', when it is passed at the share r of that, costs for each second of the plan

    (progress + sum_k w_k [f_k(q, r q') - f_k(q, 0)]) / r.

Every second costs `progress`, so the arm slows only as far as a feature repays. No weight takes r
above 1. docs/pace.md has examples.
"""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.reward.features import Speed
from rrc_ros.reward.task import Task

SLOWEST = 0.15
"""The least share of a plan's speed, so that an arm which has learned to go slowly arrives."""

RATES = np.geomspace(1, SLOWEST, 32)
"""Those to choose from, 6% apart."""

PLACES = 48
"""Along a plan, at which its pace is given."""

HURRIED, VAGUE = 1.25, 0.08
"""Half of people hold back an arm that is this many times as fast as they want; and the scale of
the logistic curve in the log of that."""


def motion_costs(task: Task, q: Array, qd: Array, pace: Array | float = 1.0) -> Array:
    """What moving at `qd` [rad/s] adds to each feature at `q` [rad]; shape (n, features)."""
    poses = task.arm.poses(q)
    added = task.values(poses.moving(qd, pace)) - task.values(poses)
    if not np.isfinite(added).all():
        raise InputError("A feature is NaN or infinite in motion; mend its `value`.")
    return added


def wanted_rates(task: Task, q: Array, qd: Array, weights: Array) -> Array:
    """The best share of the velocities `qd` at `q` (n, joints), for `weights` (m, features).

    Returns:
        Shape (n, m).
    """
    if not motion_costs(task, q, qd / 2, 0.5).any():
        return np.ones((len(q), len(weights)))
    rates = np.tile(RATES, len(q))
    q, qd = (each.repeat(len(RATES), axis=0) for each in (q, qd))
    added = motion_costs(task, q, rates[:, None] * qd, rates) @ weights.T
    costs = (task.reward_model.progress + added) / rates[:, None]
    return np.asarray(RATES[costs.reshape(-1, len(RATES), len(weights)).argmin(axis=1)])


def planned_pace(task: Task, plan: Trajectory, weights: Array) -> tuple[float, ...]:
    """The most that the task's clock may run at, evenly along `plan`. Empty if nothing slows it."""
    times = np.linspace(plan.start_time, plan.end_time, PLACES)
    rates = wanted_rates(task, plan.position(times), plan.velocity(times), weights[None])[:, 0]
    if rates.min() == 1:
        return ()
    # The arm is slow by the time that it gets there, and the steps of `RATES` do not show.
    early = np.minimum(rates, np.append(rates[1:], rates[-1]))
    return tuple(np.convolve(np.pad(early, 1, "edge"), [0.25, 0.5, 0.25], "valid").tolist())


class HoldingBack:
    """Whether a person would hold back an arm that passes the time `at` [s] of its `plan`.

    They would if it is faster than they want there. Their hand does not show by how much, so each
    hold is only a bound, and they hold it again if it is still too fast.

    Args:
        rate: Of the task's clock when they took hold.

    Attributes:
        matters: Whether the task has a feature that can ask for another pace there.
    """

    def __init__(self, task: Task, plan: Trajectory, at: float, rate: float = 1.0) -> None:
        self._rate = max(rate, SLOWEST)
        q, qd = plan.position([at]).repeat(len(RATES), axis=0), np.outer(RATES, plan.velocity(at))
        self._costs = motion_costs(task, q, qd, RATES) / RATES[:, None]
        self._delay = task.reward_model.progress / RATES
        self._halvings = np.array([isinstance(f, Speed) and 1 / f.halving for f in task.features])
        self.matters = bool(self._costs.any() or self._halvings.any())

    def chance(self, weights: Array) -> Array:
        """For `weights` of shape (n, features); shape (n,)."""
        if not self.matters:
            return np.zeros(len(weights))
        local = RATES[(weights @ self._costs.T + self._delay).argmin(axis=1)]
        wanted = np.minimum(local, 0.5 ** np.maximum(weights @ self._halvings, 0))
        return np.asarray(expit(np.log(self._rate / wanted / HURRIED) / VAGUE) * (wanted < 1))
