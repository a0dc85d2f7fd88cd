"""The last check before a trajectory reaches the arm. It knows nothing of the optimizer."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rrc_ros import _native
from rrc_ros.arm.contact_point import locate
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array, Indices, Singles
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.geometry.layout import Layout
from rrc_ros.planning.speed_limit import SpeedLimit

STRIDE = 0.15
"""The most that a gap can change between the first collision tests [m]."""

SPLIT, RESOLUTION = 4, 0.002
"""A stride that could hide a touch is split in so many, until it is this short [m]."""

SLOWING = 0.1
"""The least share of the acceleration limit with which a joint that starts too fast must slow."""

LINK_SLOWING = 0.2
"""Likewise, the least that a link which starts too fast near a person must slow [m/s^2]."""

MAX_STRIDES = 20_000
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

    def collision(self, q: Array) -> str | None:
        """What touches what in `q` [rad], one configuration or many, if anything does."""
        return self._overlap(q, np.arange(len(self.clearance.groups)))

    def person_collision(self, q: Array) -> str | None:
        """The same, of people alone."""
        return self._overlap(q, self.clearance.people)

    def excess_force(self, q: Array, torque: Array) -> str | None:
        """What is wrong with a contact that causes `torque` [N m] at `q` [rad], if anything."""
        link, _, force = locate(self.arm, q, torque)
        size, limit = np.linalg.norm(force), self.arm.profile.limits.force
        return f"{size:.0f} N on {link} is over the limit of {limit:g} N" if size > limit else None

    def _overlap(self, q: Array, pairs: Indices) -> str | None:
        distances = self._distances(q)[pairs].min(axis=1)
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
        """No gap closes faster than its links move, so only narrow ones need a closer look."""
        rates = self.clearance.reach @ extremes.speed.T
        strides = np.ceil(rates.max(axis=0) * trajectory.steps / STRIDE + 1e-9).astype(int)
        if strides.sum() > MAX_STRIDES:
            return ["it is too long to check"]
        steps = (trajectory.steps / strides).repeat(strides)
        times = np.concatenate([trajectory.times[:1], steps]).cumsum()
        distances = self._distances(trajectory.position(times))
        excuse = self._excuse(trajectory, times, distances)
        far = np.asarray((distances > STRIDE / 2).all(axis=1))  # No stride can close these.
        near = (~far).nonzero()[0]
        room = excuse(distances, times)[near]
        starts, left, right = times[:-1], room[:, :-1], room[:, 1:]
        travel = rates[near].repeat(strides, axis=1) * steps
        while room.min(initial=0) >= -ROUNDING:
            unsure = (travel > np.maximum(left + right, RESOLUTION)).any(axis=0).nonzero()[0]
            if not len(unsure):
                return []
            parts = np.concatenate([unsure] * SPLIT)
            steps, travel = steps[parts] / SPLIT, travel[:, parts] / SPLIT
            starts = starts[parts] + steps * (np.arange(len(parts)) // len(unsure))
            times = starts[len(unsure) :]
            room = excuse(self._distances(trajectory.position(times)), times)[near]
            marks = np.concatenate([left[:, unsure], room, right[:, unsure]], axis=1)
            left, right = marks[:, : len(parts)], marks[:, len(unsure) :]
        first = np.where(room.min(axis=0) < -ROUNDING, times, np.inf).argmin()
        link, other = self.clearance.names(int(near[room[:, first].argmin()]))
        return [f"{link} hits {other} at {times[first]:.2f} s"]

    def _excuse(
        self, trajectory: Trajectory, times: Array, distances: Singles
    ) -> Callable[[Singles, Array], Singles]:
        """Adds to distances at given times how deep each pair may be because it starts so [m]."""
        if distances[:, 0].min() >= 0:
            return lambda measured, _: measured
        # One link in one solid is one violation, though it spans several spheres.
        groups = self.clearance.groups
        brake = self._braking(trajectory)
        braking = self._distances(np.linspace(brake[0], brake[1], 16)).min(axis=1)
        depth, until = np.zeros((2, len(groups), 1))
        for group in np.unique(groups[distances[:, 0] < 0]):
            members = groups == group
            depth[members] = -braking[members].min()
            until[members] = times[distances[members].min(axis=0) >= 0].min(initial=np.inf)
        return lambda measured, at: measured + (depth * (at < until)).astype(np.float32)

    def _braking(self, trajectory: Trajectory) -> Array:
        """The start, and where the arm would rest if it braked hard there; shape (2, joints)."""
        start = trajectory.positions[0]
        velocity = 0 * start if trajectory.velocities is None else trajectory.velocities[0]
        return np.array([start, start + velocity * braking_time(self.arm, velocity) / 2])

    def _distances(self, q: Array) -> Singles:
        return self.clearance.distances(self.arm.poses(q))


def braking_time(arm: Arm, velocity: Array) -> float:
    """The least time [s] in which the arm can stop from `velocity` [rad/s] along a line."""
    return float((np.abs(velocity) / arm.max_acceleration).max())


class _Extremes:
    """The exact extremes of each piece of a trajectory, each of shape (pieces, joints)."""

    def __init__(self, trajectory: Trajectory) -> None:
        found = _native.extremes(trajectory.cubics, trajectory.steps)
        self.lowest, self.highest, self.speed, self.acceleration = found
        if trajectory.velocities is None:
            # Lines have no acceleration of their own: judge each corner by the time around it.
            step, rise = trajectory.steps[:, None], trajectory.cubics[1]
            corners = np.abs(np.diff(rise / step, axis=0)) / (step[:-1] + step[1:]) * 2
            self.acceleration = np.vstack([np.zeros_like(rise[:1]), corners])
