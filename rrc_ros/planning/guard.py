"""The last check before a trajectory reaches the arm. It knows nothing of the optimizer."""

from __future__ import annotations

import numpy as np

from rrc_ros import _kernels
from rrc_ros.arm.contact_point import SHORTEST_LEVER, locate
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array, Indices, rows
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.geometry.layout import Layout
from rrc_ros.kernels.sweep import CLEAR, TOO_LONG
from rrc_ros.planning.speed_limit import SpeedLimit

SLOWING = 0.1
"""The least share of the acceleration limit with which a joint that starts too fast must slow."""

LINK_SLOWING = 0.2
"""Likewise, the least that a link which starts too fast near a person must slow [m/s^2]."""

AGAINST, SNAGGED = 0.0015, 8.0
"""An arm this near to a solid [m], and pressed off it with this force [N], is caught on it."""

ROUNDING = 2e-6


class Guard:
    """Checks position, velocity and acceleration limits and collisions at every instant.

    A push can leave the arm beyond a limit or against an obstacle. A trajectory that starts in
    such a violation may brake and move out of it, but may not make it worse, return to it, or
    enter another.
    """

    def __init__(self, arm: Arm, layout: Layout) -> None:
        self.arm, self.clearance = arm, Clearance(arm, layout)
        self.speed_limit = SpeedLimit(self.clearance)

    def violations(self, trajectory: Trajectory) -> list[str]:
        """One sentence for each kind of fault; none if the trajectory is safe."""
        joints = trajectory.positions.shape[1]
        if joints != self.arm.dof:
            return [f"it moves {joints} joints, and the arm has {self.arm.dof}"]
        extremes = _Extremes(trajectory)
        # Limits come first: they also bound the number of collision tests.
        return self._limits(trajectory, extremes) or self._collisions(trajectory, extremes)

    def command_violations(self, command: Trajectory) -> list[str]:
        """`violations` of a trajectory in real time, which must also be slow near a person."""
        return self.violations(command) or self._speeding(command)

    def leaves(self, trajectory: Trajectory, room: Array) -> bool:
        """Whether no gap of a safe `trajectory` is ever under its `room` [m], shape (pairs,)."""
        return self._first_touch(trajectory, _Extremes(trajectory), room, np.inf)[0] == CLEAR

    def collision(self, q: Array) -> str | None:
        """What touches what in `q` [rad], one configuration or many, if anything does."""
        return self._overlap(q, np.arange(len(self.clearance)))

    def person_collision(self, q: Array) -> str | None:
        """The same, of people alone."""
        return self._overlap(q, self.clearance.people)

    def excess_force(self, q: Array, torque: Array) -> str | None:
        """What is wrong with a contact that causes `torque` [N m] at `q` [rad], if anything."""
        link, _, force = locate(self.arm, q, torque)
        size, limit = np.linalg.norm(force), self.arm.profile.limits.force
        if size > limit:
            return f"{size:.0f} N on {link} is over the limit of {limit:g} N"
        return self._snag(q, torque) if self.arm.profile.compliance.yields else None

    def _snag(self, q: Array, torque: Array) -> str | None:
        """A pushed spring can catch on an edge that its set point passes, which is no push."""
        clearance = self.clearance
        touching = clearance.solids[
            clearance.gaps(q[None], clearance.solids, AGAINST)[:, 0] < AGAINST
        ]
        for pair, slope in zip(touching, clearance.slopes(q[None], touching)[:, 0], strict=True):
            if (pressure := slope @ torque / (slope @ slope + SHORTEST_LEVER**2)) > SNAGGED:
                return "{:.0f} N holds {} against {}".format(pressure, *clearance.names(int(pair)))
        return None

    def _overlap(self, q: Array, pairs: Indices) -> str | None:
        distances = self.clearance.gaps(np.atleast_2d(q), pairs, within=0.0).min(axis=1)
        if distances.min(initial=0) >= 0:
            return None
        link, other = self.clearance.names(int(pairs[distances.argmin()]))
        return f"{link} is {np.ceil(-1000 * distances.min()):.0f} mm inside {other}"

    def _speeding(self, command: Trajectory) -> list[str]:
        if not len(self.clearance.people):
            return []
        limits, elapsed = self.arm.profile.limits, command.end_time - command.start_time
        times = np.union1d(command.times, command.start_time + np.arange(0, elapsed, 0.02))
        q = command.position(times)
        speeds = self.speed_limit.link_speeds(q, command.velocity(times))
        slowed = speeds[0] - LINK_SLOWING * (times - times[0])
        excess = speeds - np.maximum(limits.speed_near_person, slowed)
        if (excess * (self.speed_limit.distances(q) < limits.person_distance)).max() <= ROUNDING:
            return []
        return [f"it is faster than {limits.speed_near_person:g} m/s near a person"]

    def _limits(self, trajectory: Trajectory, extremes: _Extremes) -> list[str]:
        arm, positions = self.arm, trajectory.positions[:-1]
        brake = self._braking(trajectory)
        below = np.logical_and.accumulate(positions < arm.lower)
        above = np.logical_and.accumulate(positions > arm.upper)
        lower = np.where(below, brake.min(axis=0), arm.lower)
        upper = np.where(above, brake.max(axis=0), arm.upper)
        too_fast = extremes.speed - arm.max_velocity
        if trajectory.velocities is not None:
            speeds, elapsed = np.abs(trajectory.velocities), trajectory.times - trajectory.times[0]
            slowed = speeds[0] - SLOWING * arm.max_acceleration * elapsed[:, None]
            allowed = np.maximum(arm.max_velocity, slowed)
            too_fast = np.maximum(extremes.speed - allowed[:-1], speeds[1:] - allowed[1:])
        excesses = (
            ("lower position", "rad", lower - extremes.lowest),
            ("upper position", "rad", extremes.highest - upper),
            ("velocity", "rad/s", too_fast),
            ("acceleration", "rad/s^2", extremes.acceleration - arm.max_acceleration),
        )
        found = []
        for name, unit, excess in excesses:
            if not excess.max() <= ROUNDING:
                piece, joint = divmod(int(excess.argmax()), arm.dof)
                found.append(
                    f"{arm.joint_names[joint]} passes its {name} limit by {excess.max():.3g} "
                    f"{unit} after {trajectory.times[piece]:.2f} s"
                )
        return found

    def _collisions(self, trajectory: Trajectory, extremes: _Extremes) -> list[str]:
        floors, pieces = np.zeros(len(self.clearance)), np.arange(len(trajectory.times))
        pair, place = self._first_touch(trajectory, extremes, floors, 0.0)
        if pair >= 0 and place == 0:
            braked = trajectory.start_time
            braked += braking_time(self.arm, trajectory.velocity(braked))
            grace = float(np.interp(braked, trajectory.times, pieces))
            pair, place = self._first_touch(trajectory, extremes, self._excused(trajectory), grace)
        if pair < 0:
            return ["it is too long to check"] if pair == TOO_LONG else []
        link, other = self.clearance.names(pair)
        return [f"{link} hits {other} at {np.interp(place, pieces, trajectory.times):.2f} s"]

    def _first_touch(
        self, trajectory: Trajectory, extremes: _Extremes, floors: Array, grace: float
    ) -> tuple[int, float]:
        path = rows(trajectory.cubics), extremes.speed * trajectory.steps[:, None]
        pair, _, place = _kernels.first_touch(
            *self.clearance.tables, *path, floors, grace, 0.0, 1.0
        )
        return pair, place

    def _excused(self, trajectory: Trajectory) -> Array:
        """How deep each pair may be because the trajectory starts so [m]; 0 or less."""
        brake, groups = self._braking(trajectory), self.clearance.groups
        braking = np.linspace(brake[0], brake[1], 16 if (brake[0] != brake[1]).any() else 1)
        gaps, floors = self.clearance.gaps(braking, within=0.0), np.zeros(len(groups))
        # One body in one solid is one violation, though it spans several parts.
        for group in np.unique(groups[gaps[:, 0] < 0]):
            floors[groups == group] = gaps[groups == group].min()
        return floors

    def _braking(self, trajectory: Trajectory) -> Array:
        """The start, and where the arm would rest if it braked hard there; shape (2, joints)."""
        start = trajectory.positions[0]
        velocity = 0 * start if trajectory.velocities is None else trajectory.velocities[0]
        return np.array([start, start + velocity * braking_time(self.arm, velocity) / 2])


def braking_time(arm: Arm, velocity: Array) -> float:
    """The least time [s] in which the arm can stop from `velocity` [rad/s] along a line."""
    return float((np.abs(velocity) / arm.max_acceleration).max())


class _Extremes:
    """The exact extremes of each piece of a trajectory, each of shape (pieces, joints)."""

    def __init__(self, trajectory: Trajectory) -> None:
        found = _kernels.extremes(rows(trajectory.cubics), rows(trajectory.steps))
        self.lowest, self.highest, self.speed, self.acceleration = found
        if trajectory.velocities is None:
            # Lines have no acceleration of their own: judge each corner by the time around it.
            step, rise = trajectory.steps[:, None], trajectory.cubics[1]
            corners = np.abs(np.diff(rise / step, axis=0)) / (step[:-1] + step[1:]) * 2
            self.acceleration = np.vstack([np.zeros_like(rise[:1]), corners])
