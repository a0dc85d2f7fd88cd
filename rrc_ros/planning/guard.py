"""The last check before a trajectory reaches the arm. It knows nothing of the optimizer."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.clearance import Clearance
from rrc_ros.reward.task import Task

STRIDE = 0.03
"""The farthest that any point of the arm moves between two collision tests [m]."""

FINE = 16
"""How many more tests are made in a stride that could hide a touch."""

ROUNDING = 1e-6


class Guard:
    """Checks position, velocity and acceleration limits and collisions at every instant.

    A push can leave the arm beyond a limit or against an obstacle. A trajectory that starts in
    such a violation may brake and move out of it, but may not make it worse or enter another.
    """

    def __init__(self, task: Task) -> None:
        self.arm, self.clearance = task.arm, Clearance(task)

    def violations(self, trajectory: Trajectory) -> list[str]:
        """One sentence for each kind of fault; none if the trajectory is safe."""
        joints = trajectory.positions.shape[1]
        if joints != self.arm.dof:
            return [f"it moves {joints} joints, and the arm has {self.arm.dof}"]
        pieces = _Pieces(trajectory)
        brake = self._braking(trajectory)
        # Limits come first: they also bound the number of collision tests.
        return self._limits(trajectory, pieces, brake) or self._collisions(
            trajectory, pieces, brake
        )

    def collision(self, q: Array) -> str | None:
        """What touches what in the configuration `q` [rad], if anything does."""
        distances = self._distances(q)[0]
        if distances.min() >= 0:
            return None
        link, other = self.clearance.names(int(distances.argmin()))
        return f"{link} is {-1000 * distances.min():.0f} mm inside {other}"

    def _braking(self, trajectory: Trajectory) -> Array:
        """The start, and where the arm would rest if it braked hard there; shape (2, joints)."""
        start = trajectory.positions[0]
        velocity = 0 * start if trajectory.velocities is None else trajectory.velocities[0]
        seconds = np.max(np.abs(velocity) / self.arm.max_acceleration)
        return np.array([start, start + velocity * seconds / 2])

    def _limits(self, trajectory: Trajectory, pieces: _Pieces, brake: Array) -> list[str]:
        arm = self.arm
        lower = np.where(brake[0] < arm.lower, brake.min(axis=0), arm.lower)
        upper = np.where(brake[0] > arm.upper, brake.max(axis=0), arm.upper)
        # An arm that starts too fast may stay so only for as long as it is slowing down.
        fastest = np.tile(arm.max_velocity, (len(pieces.speed), 1))
        if trajectory.velocities is not None:
            slowing = np.abs(trajectory.velocities[:-1])
            fastest = np.maximum(fastest, np.minimum.accumulate(slowing))
            fastest[-1] = np.where(
                np.abs(trajectory.velocities[-1]) > arm.max_velocity, arm.max_velocity, fastest[-1]
            )
        checks = (
            ("lower position", "rad", -1, pieces.lowest, lower),
            ("upper position", "rad", 1, pieces.highest, upper),
            ("velocity", "rad/s", 1, pieces.speed, fastest),
            ("acceleration", "rad/s^2", 1, pieces.acceleration, arm.max_acceleration),
        )
        found = []
        for name, unit, sign, values, limit in checks:
            excess = sign * (values - limit)
            if not excess.max() <= ROUNDING:
                piece, joint = divmod(int(excess.argmax()), arm.dof)
                found.append(
                    f"{arm.joint_names[joint]} passes its {name} limit by {excess.max():.3g} "
                    f"{unit} after {trajectory.times[piece]:.2f} s"
                )
        return found

    def _collisions(self, trajectory: Trajectory, pieces: _Pieces, brake: Array) -> list[str]:
        travel = pieces.speed @ self.clearance.body.reach * np.diff(trajectory.times)
        covered = np.concatenate([[0], np.cumsum(travel + 1e-9)])
        marks = np.linspace(0, covered[-1], int(covered[-1] / STRIDE) + 2)

        def measure(at: Array) -> tuple[Array, Array]:
            times = np.interp(at, covered, trajectory.times)
            return times, self._distances(trajectory.position(times))

        times, distances = measure(marks)
        floor = np.zeros(distances.shape[1])
        if distances[0].min() < 0:
            # One link in one solid is one violation, though it spans several spheres.
            braking = self._distances(np.linspace(brake[0], brake[1], FINE)).min(axis=0)
            groups = self.clearance.groups
            np.minimum.at(
                floor, groups, np.where(np.isin(groups, groups[distances[0] < 0]), braking, 0)
            )
            floor = floor[groups]
        room = (distances - floor).min(axis=1)
        # No distance changes faster than the arm moves, so wide gaps need no closer look.
        unsure = room[:-1] + room[1:] < marks[1]
        if unsure.any() and room.min() >= -ROUNDING:
            times, distances = measure((marks[:-1][unsure, None] + marks[1] * _FINE).ravel())
        faults = np.argwhere(distances < floor - ROUNDING)
        if not len(faults):
            return []
        link, other = self.clearance.names(int(faults[0, 1]))
        return [f"{link} hits {other} at {times[faults[0, 0]]:.2f} s"]

    def _distances(self, q: Array) -> Array:
        return self.clearance.measure(self.arm.poses(q)).distances


_FINE = np.arange(1, FINE) / FINE


class _Pieces:
    """The exact extremes of each piece of a trajectory, each of shape (pieces, joints)."""

    def __init__(self, trajectory: Trajectory) -> None:
        step = np.diff(trajectory.times)[:, None]
        first, rise = trajectory.positions[:-1], np.diff(trajectory.positions, axis=0)
        v0 = v1 = rise
        if trajectory.velocities is not None:
            v0, v1 = trajectory.velocities[:-1] * step, trajectory.velocities[1:] * step
        c2, c3 = 3 * rise - 2 * v0 - v1, v0 + v1 - 2 * rise
        with np.errstate(divide="ignore", invalid="ignore"):
            # The stable form of the roots of the velocity, a quadratic.
            half = -c2 - np.copysign(np.sqrt(np.abs(c2 * c2 - 3 * c3 * v0)), c2)
            shares = np.array([half / (3 * c3), v0 / half, -c2 / (3 * c3), 0 * c2, 0 * c2 + 1])
        s = np.fmin(np.fmax(shares, 0), 1)
        positions = first + s * (v0 + s * (c2 + s * c3))
        self.lowest, self.highest = positions.min(axis=0), positions.max(axis=0)
        self.speed = np.abs(v0 + s * (2 * c2 + 3 * s * c3)).max(axis=0) / step
        self.acceleration = 2 * np.maximum(np.abs(c2), np.abs(c2 + 3 * c3)) / step**2
        if trajectory.velocities is None:
            # Lines have no acceleration of their own: judge each corner by the time around it.
            corners = np.abs(np.diff(rise / step, axis=0)) / (step[:-1] + step[1:]) * 2
            self.acceleration = np.vstack([np.zeros_like(rise[:1]), corners])
