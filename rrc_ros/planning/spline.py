"""The planner's trajectories: cubic B-splines with evenly spaced waypoints."""

from __future__ import annotations

from functools import lru_cache, partial

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array

SPAN = 4
"""The number of control points that shape one piece."""

FREE = slice(2, -2)
"""The control points left once position and velocity are fixed at both ends."""


class Spline:
    """Linear maps from control points, shape (waypoints + 2, joints), on a time from 0 to 1.

    A spline lies within the range of its control points, and so does each derivative. Bounds on
    `control` and on `rates @ control` therefore hold at every instant.

    Attributes:
        nodes, shares: Gauss's rule, as in `Task.quadrature`; each of shape (nodes,).
        basis: To the positions at the nodes.
        local: Each node's `SPAN` weights in `basis`, from its piece's first control point.
        rates: To the velocity's control points but the two ends, then to the acceleration's.
        speed_times, widths: When each of the velocity's control points acts, and for how long.
        stretching, bending: Quadratic forms of the integrals of |q'|^2 and |q''|^2.
    """

    def __init__(self, waypoints: int, density: int) -> None:
        self.pieces, size = waypoints - 1, waypoints + 2
        self.times = np.linspace(0, 1, waypoints)
        knots = np.pad(self.times, 3, mode="edge")
        curve = partial(_basis, knots)
        self._positions, self._velocities = curve(self.times), curve(self.times, 1)

        cells = self.pieces * density
        roots, weights = np.polynomial.legendre.leggauss(3)
        self.nodes: Array = ((np.arange(cells)[:, None] + (1 + roots) / 2) / cells).ravel()
        self.shares: Array = np.tile(weights / 2 / cells, cells)
        self.basis: Array = curve(self.nodes)
        first = np.arange(len(self.nodes)) // (3 * density)
        self.local: Array = np.take_along_axis(self.basis, first[:, None] + np.arange(SPAN), 1)

        self.widths: Array = (knots[4:-1] - knots[1:-4]) / 3
        speeds = np.diff(np.eye(size), axis=0) / self.widths[:, None]
        self.speed_times: Array = (knots[2:-3] + knots[3:-2]) / 2
        self.rates: Array = np.vstack([speeds[1:-1], curve(self.times, 2)])
        self.stretching, self.bending = (
            curve(self.nodes, order).T * self.shares @ curve(self.nodes, order) for order in (1, 2)
        )
        self._fit = np.linalg.pinv(self.basis)
        free = self.basis[:, FREE].T
        later = np.pad(free, ((0, SPAN), (0, 0)))
        products = [free * later[gap : gap + len(free)] * self.shares for gap in range(SPAN)]
        # A control point reaches only the nodes of its own pieces.
        reached = min(3 * density * SPAN, len(self.nodes))
        firsts = np.minimum((free > 0).argmax(axis=1), len(self.nodes) - reached)
        self._reached = firsts[:, None] + np.arange(reached)
        self._products = np.take_along_axis(np.stack(products, axis=1), self._reached[:, None], 2)
        rows = np.arange(size)[FREE, None]
        self._in_band = rows + np.arange(SPAN) <= rows[-1]
        self._band = (rows * (size + 1) + np.arange(SPAN)) * self._in_band

    def fit(self, positions: Array) -> Array:
        """The control points nearest to `positions` at the nodes, shape (nodes, joints)."""
        control: Array = self._fit @ positions
        return control

    def hessian(self, curvature: Array) -> Array:
        """Of an integral in the free control points, from its integrand's, (nodes, joints, joints).

        Entry [i, gap] is the block of control points i and i + gap: (free, SPAN, joints, joints).
        """
        reached = curvature.reshape(len(curvature), -1).take(self._reached, axis=0)
        blocks: Array = self._products @ reached
        return blocks.reshape(-1, SPAN, *curvature.shape[1:])

    def banded(self, form: Array) -> Array:
        """Entry [i, gap] of a quadratic `form`, for the free control points i and i + gap."""
        return np.asarray(form.take(self._band) * self._in_band)

    def trajectory(self, control: Array, start: float, end: float) -> Trajectory:
        """The same curve from time `start` to time `end` [s]."""
        return Trajectory(
            start * (1 - self.times) + end * self.times,
            self._positions @ control,
            self._velocities @ control / (end - start),
        )


def _basis(knots: Array, times: Array, order: int = 0) -> Array:
    """That derivative of each cubic B-spline, by Cox and de Boor; shape (times, control points).

    SciPy's `BSpline` takes longer to load than a plan takes to make.
    """
    pieces = np.minimum(np.searchsorted(knots, times, side="right") - 1, len(knots) - SPAN - 1)
    values: Array = (pieces[:, None] == np.arange(len(knots) - 1)).astype(float)
    for degree in range(1, SPAN):
        starts, ends = knots[:-degree], knots[degree:]
        values /= np.where(ends > starts, ends - starts, np.inf)
        if degree >= SPAN - order:
            values = -degree * np.diff(values)
        else:
            rising, falling = (times[:, None] - starts) * values, (ends - times[:, None]) * values
            values = rising[:, :-1] + falling[:, 1:]
    return values


@lru_cache(maxsize=8)
def shared_spline(waypoints: int, density: int) -> Spline:
    """The one `Spline` with `3 * density` nodes between neighbouring waypoints."""
    return Spline(waypoints, density)
