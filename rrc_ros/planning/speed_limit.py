"""How fast the arm may move near a person or a solid. A plan is slowed to it as it is followed."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np

from rrc_ros.arm.shapes import BASE
from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.arrays import Array
from rrc_ros.geometry.clearance import Clearance

HEADROOM = 0.75
"""The share of the limit that is commanded: a compliant arm overshoots its set point."""
RAMP = 1.0
"""What may be added for each metre beyond a person's surroundings, so as to slow in time [1/s]."""
STROLL = 0.05
"""A slower hand never counts as hurrying [m/s]."""
CREEP, PER_GAP = 0.1, 4.0
"""A part of a yielding arm passes a solid at this speed [m/s], and this much more for each metre
between them [1/s]. A spring strays by what it covers in about 50 ms."""

_CLOSE = 0.04  # An offset that leaves this gap does no harm [m].
_STRIDE = 0.03  # Between the poses that are tested along an offset [rad].
_OPEN = 0.25  # A wider gap slows nothing [m].
_NOTICEABLE = 0.02  # Of a change of pace.
_INSTANT = 1e-6  # [s]
_FINE = 2**40  # The pace that just makes up the time is found to one part in this.


class SpeedLimit:
    """Configurations `q` [rad] and velocities `v` [rad/s] have shape (n, joints)."""

    def __init__(self, clearance: Clearance) -> None:
        self._clearance, self._arm = clearance, clearance.arm
        moving = [part.capsule for part in clearance.body.parts if part.body != BASE]
        self._bodies = [capsule.body for capsule in moving]
        self._ends = np.array([np.vstack([capsule.ends.T, [1, 1]]) for capsule in moving])
        self._radii = np.array([capsule.radius for capsule in moving])

    def distances(self, q: Array) -> Array:
        """From the moving links to the nearest person [m], shape (n,); infinite with nobody."""
        found = self._clearance.gaps(np.atleast_2d(q), self._clearance.people)
        return np.asarray(found.min(axis=0, initial=np.inf), dtype=float)

    def link_speeds(self, q: Array, v: Array) -> Array:
        """Of the fastest point of the arm, or slightly more [m/s], shape (n,)."""
        return np.asarray(self._part_speeds(q, v).max(axis=1))

    def _part_speeds(self, q: Array, v: Array) -> Array:
        poses = self._arm.poses
        change = (poses(q + _INSTANT * v).frames - poses(q).frames)[:, self._bodies, :3] / _INSTANT
        ends = np.sqrt(((change @ self._ends) ** 2).sum(axis=2).max(axis=2))
        turning = np.sqrt((change[..., :3] ** 2).sum(axis=(2, 3)) / 2)
        return np.asarray(ends + self._radii * turning)

    def allowed(self, distances: Array) -> Array:
        """The fastest that a link is sent at these `distances` from a person [m/s]."""
        return HEADROOM * self._arm.profile.limits.speed_near_person + self._leeway(distances)

    def usual_speed(self, plan: Trajectory) -> float:
        """The hand's top speed on the smoothest way between the ends of `plan` [m/s]."""
        first, last = plan.positions[[0, -1]]
        cruise = (last - first) / ((plan.end_time - plan.start_time) * (1 - 2 * EASING))
        line = first + np.linspace(4 * EASING, 1 - 4 * EASING, 9)[:, None] * (last - first)
        return max(float(self._hand_speeds(line, cruise).max()), STROLL)

    def unhurried(self, q: Array, v: Array, usual: float) -> Array:
        """The most of the pace `v` at which to follow a plan, shape (n,).

        Near a person the hand is no faster than `usual` [m/s]. Near a solid, a yielding arm is slow
        enough to stay close to the plan.
        """
        pace, clearance = self._past_people(q, v, usual), self._clearance
        if not self._arm.profile.compliance.yields:
            return pace
        gaps = clearance.gaps(q, clearance.solids, _OPEN)
        allowed = np.where(gaps < _OPEN, CREEP + PER_GAP * np.maximum(gaps, 0), np.inf)
        speeds = self._part_speeds(q, v).T[clearance.pairs[clearance.solids, 0]]
        return np.asarray(np.minimum(pace, (allowed / (speeds + 1e-9)).min(axis=0, initial=np.inf)))

    def astray(self, q: Array, offset: Array) -> float:
        """The share of its pace for a yielding arm that is an `offset` [rad] off its plan `q`.

        It waits to be back on the plan rather than carry the offset into a solid, or get a solid
        between itself and the plan, against which its spring would then pull it.
        """
        clearance = self._clearance
        if not (self._arm.profile.compliance.yields and len(clearance.solids)):
            return 1.0
        shares = np.linspace(0, 1, 2 + min(int(np.linalg.norm(offset) / _STRIDE), 12))
        between = (q + shares[:, None, None] * offset).reshape(-1, len(offset))
        gaps = clearance.gaps(between, clearance.solids, _CLOSE).min(axis=0).clip(0.002, _CLOSE)
        planned, left = gaps[: len(q)], gaps[len(q) :].reshape(-1, len(q)).min(axis=0)
        # It slows once an eighth of the planned gap is lost, and waits at three eighths.
        return float(np.clip(4 * (left + 0.002) / planned - 2.5, 0, 1).min())

    def _past_people(self, q: Array, v: Array, usual: float) -> Array:
        """A cost that is summed over time is lowered by hurrying, which is not what a person who
        wants the arm to keep away has asked for.
        """
        return (usual + self._leeway(self.distances(q))) / (self._hand_speeds(q, v) + 1e-9)

    def retimed(self, plan: Trajectory) -> Trajectory:
        """The same path, slowed near people. It makes up the time elsewhere, as far as it can."""
        arm, times = self._arm, np.union1d(plan.times, plan.times[1:] - plan.steps / 2)
        q, v, usual = plan.position(times), plan.velocity(times), self.usual_speed(plan)
        slow = self.allowed(self.distances(q)) / (self.link_speeds(q, v) + 1e-9)
        most = np.minimum(slow, self._past_people(q, v, usual))
        most[[0, -1]] = most[[1, -2]]  # At rest any pace would do, but not on the way there.
        if most.min() >= 1 - _NOTICEABLE:
            return plan
        spare = min(
            1 / np.abs(v / arm.max_velocity).max(),
            np.abs(plan.acceleration(times) / arm.max_acceleration).max() ** -0.5,
        )

        def rates(top: float) -> Array:
            return np.minimum(most, top)

        def clock(top: float) -> Array:
            steps = 2 * np.diff(times) / (rates(top)[1:] + rates(top)[:-1])
            return np.asarray(plan.start_time + np.append(0, steps.cumsum()))

        top = float(np.clip(0.7 * spare, 1, 2))
        if in_time := clock(top)[-1] < plan.end_time:
            tops = range(_FINE, 2 * _FINE)
            least = bisect_left(tops, True, key=lambda top: clock(top / _FINE)[-1] < plan.end_time)
            top = 1 + least / _FINE
        ends = np.append(clock(top)[:-1], plan.end_time if in_time else clock(top)[-1])
        return Trajectory(ends, q, v * rates(top)[:, None])

    def _leeway(self, distances: Array) -> Array:
        return RAMP * np.maximum(distances - self._arm.profile.limits.person_distance, 0)

    def _hand_speeds(self, q: Array, v: Array) -> Array:
        return np.asarray(np.linalg.norm(self._arm.poses(q).tool_jacobian @ v[..., None], axis=1))[
            :, 0
        ]
