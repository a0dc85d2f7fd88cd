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

from rrc_ros.arm.kinematics import Poses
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

RECOILING = 0.2
"""The chance that the arm looked as fast as its plan, whatever the clock did, as when it springs
back from the last hold."""

AIM = 12.0
"""The concentration of their force about the way that the hand came: within some 0.4 rad."""

PLAIN = 1 / 3
"""The share of aimless pushes that are a plain force on the hand, as a hold is."""

_LEVER = 0.3  # Compares a twist of the hand with a force [m].
_UNAIMED = 1e-3  # Lower odds than these are not scored.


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
    """The odds that a push was meant to slow the arm, against an aimless one.

    People hold back an arm that is faster than they want there, with a force against the hand's
    way. That does not show by how much, so each hold is only a bound, and they hold the arm again
    if it is still too fast.

    Args:
        at: When on the `plan` [s].
        torque: The person's, or anything in its direction, shape (joints,).
        rate: Of the task's clock when they took hold.
    """

    def __init__(
        self, task: Task, plan: Trajectory, at: float, torque: Array, rate: float = 1.0
    ) -> None:
        self._rate, q, qd = max(rate, SLOWEST), plan.position([at]), plan.velocity([at])
        self._aimed = _against_the_way(task.arm.poses(q).moving(qd), torque)
        self._halvings = np.array([isinstance(f, Speed) and 1 / f.halving for f in task.features])
        self._delay, self._costs = task.reward_model.progress / RATES, np.zeros(0)
        if self._aimed >= _UNAIMED:
            passes = q.repeat(len(RATES), axis=0), RATES[:, None] * qd
            self._costs = motion_costs(task, *passes, RATES) / RATES[:, None]

    def odds(self, weights: Array) -> Array | float:
        """For `weights` of shape (features, n); shape (n,), or 0 if no feature is about speed."""
        if self._aimed < _UNAIMED or not (self._costs.any() or self._halvings.any()):
            return 0.0
        local = RATES[(self._costs @ weights + self._delay[:, None]).argmin(axis=0)]
        wanted = np.minimum(local, 0.5 ** np.maximum(self._halvings @ weights, 0))
        too_fast = RECOILING * _minds(1 / wanted) + (1 - RECOILING) * _minds(self._rate / wanted)
        return np.asarray(self._aimed * too_fast * (wanted < 1))


def _minds(haste: Array) -> Array:
    """The chance that someone holds back an arm which is so many times as fast as they want."""
    return np.asarray(expit(np.log(haste / HURRIED) / VAGUE))


def _against_the_way(poses: Poses, torque: Array) -> float:
    """The density of the direction of the force on the hand, over that of an aimless push."""
    moving, heading = poses.tool_jacobian[0], poses.tool_velocity[0]
    force = np.linalg.lstsq(np.hstack([moving.T, _LEVER * poses.axes[0]]), torque, rcond=None)[0]
    # A twist counts against it, as a force to one side does.
    cosine = -force[:3] @ heading / (np.linalg.norm(force) * np.linalg.norm(heading) + 1e-12)
    return float(2 * AIM * np.exp(AIM * (cosine - 1)) / PLAIN)
