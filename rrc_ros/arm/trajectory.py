"""Joint trajectories."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Waypoints joined by cubics where velocities are given, and by lines otherwise.

    A plan's times are on the task's clock: 0 at the start pose, the scene's duration at the
    goal. A replan therefore begins later than 0. Outside its times a trajectory is at rest.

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
        if (np.diff(self.times) <= 0).any():
            raise InputError("A trajectory's times must strictly increase.")

    @property
    def start_time(self) -> float:
        """[s]"""
        return float(self.times[0])

    @property
    def end_time(self) -> float:
        """[s]"""
        return float(self.times[-1])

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

    def _inside(self, times: ArrayLike) -> Array:
        t = np.asarray(times, dtype=float)[..., None]
        return np.asarray((t >= self.times[0]) & (t <= self.times[-1]), dtype=float)

    def _pieces(self, times: ArrayLike) -> tuple[Array, Array, tuple[Array, Array, Array, Array]]:
        """Each time's share of its piece, the piece's length [s], and its coefficients."""
        t = np.clip(np.asarray(times, dtype=float), self.times[0], self.times[-1])
        i = np.minimum(np.searchsorted(self.times, t, side="right"), len(self.times) - 1) - 1
        step = (self.times[i + 1] - self.times[i])[..., None]
        share = (t - self.times[i])[..., None] / step
        first, rise = self.positions[i], self.positions[i + 1] - self.positions[i]
        if self.velocities is None:
            return share, step, (first, rise, 0 * rise, 0 * rise)
        v0, v1 = self.velocities[i] * step, self.velocities[i + 1] * step
        return share, step, (first, v0, 3 * rise - 2 * v0 - v1, v0 + v1 - 2 * rise)
