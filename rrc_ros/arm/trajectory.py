"""Joint trajectories."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

EASING = 0.05
"""About the share of the task that a plan takes to speed up, and again to slow down."""


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Waypoints joined by cubics where velocities are given, and by lines otherwise.

    A plan's times are on the task's clock: 0 at the start pose, the scene's duration at the
    goal. A replan therefore begins later than 0. Outside its times a trajectory is at rest.
    Its arrays must not be changed in place.

    Attributes:
        times: [s], strictly increasing, shape (n,), n >= 2.
        positions: [rad], shape (n, joints).
        velocities: [rad/s], shape (n, joints), or None.
    """

    times: Array
    positions: Array
    velocities: Array | None = None

    def __post_init__(self) -> None:
        given = [a for a in (self.positions, self.velocities) if a is not None]
        if self.times.ndim != 1 or len(self.times) < 2:
            raise InputError("A trajectory needs at least two waypoints.")
        shape = (len(self.times), self.positions.shape[-1])
        if any(array.shape != shape for array in given):
            raise InputError("A trajectory needs one value for each joint at each time.")
        if not all(np.isfinite(array).all() for array in (self.times, *given)):
            raise InputError("The trajectory holds NaN or infinity.")
        if self.steps.min() <= 0:
            raise InputError("A trajectory's times must strictly increase.")

    def __repr__(self) -> str:
        span = f"{self.start_time:.3g} to {self.end_time:.3g} s"
        return (
            f"Trajectory({len(self.times)} waypoints of {self.positions.shape[1]} joints, {span})"
        )

    @property
    def start_time(self) -> float:
        """[s]"""
        return float(self.times[0])

    @property
    def end_time(self) -> float:
        """[s]"""
        return float(self.times[-1])

    @cached_property
    def steps(self) -> Array:
        """The length of each piece [s], shape (n - 1,)."""
        return self.times[1:] - self.times[:-1]

    @cached_property
    def cubics(self) -> Array:
        """Each piece's coefficients of 1, s, s^2 and s^3, for s in 0 to 1: (4, n - 1, joints)."""
        first, rise = self.positions[:-1], self.positions[1:] - self.positions[:-1]
        if self.velocities is None:
            return np.array([first, rise, 0 * rise, 0 * rise])
        step = self.steps[:, None]
        v0, v1 = self.velocities[:-1] * step, self.velocities[1:] * step
        return np.array([first, v0, 3 * rise - 2 * v0 - v1, v0 + v1 - 2 * rise])

    def position(self, times: ArrayLike) -> Array:
        """[rad], shape (joints,) for one time and (m, joints) for m."""
        s, _, (c0, c1, c2, c3) = self._pieces(times)
        return c0 + s * (c1 + s * (c2 + s * c3))

    def velocity(self, times: ArrayLike) -> Array:
        """[rad/s], shaped like `position`."""
        s, step, (_, c1, c2, c3) = self._pieces(times)
        return self._inside(times) * (c1 + s * (2 * c2 + 3 * s * c3)) / step

    def acceleration(self, times: ArrayLike) -> Array:
        """[rad/s^2], shaped like `position`."""
        s, step, (_, _, c2, c3) = self._pieces(times)
        return self._inside(times) * (2 * c2 + 6 * s * c3) / step**2

    def between(self, start: float, end: float) -> Trajectory:
        """The same motion from `start` to `end` [s]."""
        inner = self.times[(self.times > start + 1e-9) & (self.times < end - 1e-9)]
        times = np.concatenate([[start], inner, [end]])
        velocities = None if self.velocities is None else self.velocity(times)
        return Trajectory(times, self.position(times), velocities)

    def lasting(self, seconds: float, start: float = 0.0) -> Trajectory:
        """The same way, evenly slowed or hurried to take so long from `start` [s]."""
        stretch = seconds / (self.end_time - self.start_time)
        if (start, stretch) == (self.start_time, 1):
            return self
        velocities = None if self.velocities is None else self.velocities / stretch
        times = start + (self.times - self.start_time) * stretch
        return Trajectory(times, self.positions, velocities)

    def at_rates(self, rates: Array) -> Trajectory:
        """The same way, at these shares of its speed, which are evenly spaced over its time."""
        places = np.linspace(self.start_time, self.end_time, len(rates))
        times = np.union1d(self.times.round(6), places.round(6))
        times[[0, -1]] = self.start_time, self.end_time
        rates = np.interp(times, places, rates)
        clock = self.start_time + np.append(
            0, (2 * np.diff(times) / (rates[1:] + rates[:-1])).cumsum()
        )
        return Trajectory(clock, self.position(times), self.velocity(times) * rates[:, None])

    def _inside(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)[..., None]
        return np.asarray((t >= self.times[0]) & (t <= self.times[-1]), dtype=float)

    def _pieces(self, times: ArrayLike) -> tuple[Array, Array, tuple[Array, ...]]:
        """Each time's share of its piece, the piece's length [s], and its coefficients."""
        t = np.minimum(np.maximum(times, self.times[0]), self.times[-1])
        piece = self.times[1:-1].searchsorted(t, side="right")
        step = self.steps.take(piece)[..., None]
        share = (t - self.times.take(piece))[..., None] / step
        return share, step, tuple(self.cubics.take(piece, axis=1))
