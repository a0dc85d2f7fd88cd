"""The convex step of the optimizer, stated in cvxpy."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg.lapack import dpbsv

from rrc_ros.arrays import Array
from rrc_ros.planning.compiled import CompiledProgram
from rrc_ros.planning.spline import FREE, SPAN, shared_spline

CONTACTS = 6
"""How many of a piece's smallest gaps each step keeps open."""


@dataclass(frozen=True)
class Step:
    """A change of the free control points.

    Attributes:
        change: [rad], shape (free, joints).
        price: What it would cost to widen the tightest piece's gaps [1/m].
    """

    change: Array
    price: float


class Subproblem:
    """A quadratic model of the cost, under the limits and the gaps made linear."""

    def __init__(self, waypoints: int, joints: int) -> None:
        spline = shared_spline(waypoints, 1)
        free, size, gaps = waypoints - 2, (waypoints - 2) * joints, spline.pieces * CONTACTS
        self.rates: Array = np.vstack([spline.speeds[1:-1], spline.bends])
        rates = sparse.kron(self.rates[:, FREE], sparse.eye(joints), format="csr")
        rates.eliminate_zeros()

        blocks = cp.Parameter(free * SPAN * joints**2)
        gradient, lowest, highest = (cp.Parameter(size) for _ in range(3))
        slowest, fastest = (cp.Parameter(rates.shape[0]) for _ in range(2))
        gap, slopes = cp.Parameter(gaps), cp.Parameter(gaps * SPAN * joints)
        penalty = cp.Parameter()
        change, slack = cp.Variable(size), cp.Variable(spline.pieces)

        point, offset, i, j = np.indices((free, SPAN, joints, joints)).reshape(4, -1)
        row, column = point * joints + i, (point + offset) * joints + j
        upper = (row <= column) & (column < size)
        hessian = _matrix(
            blocks, (size, size), (row, column, upper), (column, row, upper & (row < column))
        )
        # LAPACK's band storage, as indices into the blocks.
        self._band = np.zeros((SPAN * joints, size), dtype=int, order="F")
        self._band[(column - row)[upper], row[upper]] = np.flatnonzero(upper) + 1

        row, within = np.indices((gaps, SPAN * joints)).reshape(2, -1)
        column = (row // CONTACTS - FREE.start) * joints + within
        jacobian = _matrix(slopes, (gaps, size), (row, column, (column >= 0) & (column < size)))

        self.problem = cp.Problem(
            cp.Minimize(
                cp.quad_form(change, hessian, assume_PSD=True) / 2
                + gradient @ change
                + penalty * cp.sum(slack)
            ),
            [
                gap + jacobian @ change >= -slack[np.arange(gaps) // CONTACTS],
                slack >= 0,
                change >= lowest,
                change <= highest,
                rates @ change >= slowest,
                rates @ change <= fastest,
            ],
        )
        self.parameters = (
            blocks,
            gradient,
            lowest,
            highest,
            slowest,
            fastest,
            gap,
            slopes,
            penalty,
        )
        self._program = CompiledProgram(self.problem, self.parameters)
        self._size, self._gaps = size, gaps

    def newton(self, blocks: Array, gradient: Array) -> Array | None:
        """The step if no constraint binds, or None if the model is not convex."""
        band = np.append(0.0, blocks)[self._band.T].T
        _, change, failed = dpbsv(band, -gradient.ravel(), lower=1, overwrite_ab=1)
        return None if failed else np.asarray(change.reshape(gradient.shape))

    def solve(self, *values: Array | float) -> Step | None:
        """The best step for the values of `parameters`, or None if the limits allow none."""
        solution = self._program.solve(values)
        if solution is None:
            return None
        x, multipliers = solution
        prices = multipliers[: self._gaps].reshape(-1, CONTACTS).sum(axis=1)
        return Step(x[: self._size].reshape(np.shape(values[1])), float(prices.max()))


@lru_cache(maxsize=8)
def shared_subproblem(waypoints: int, joints: int) -> Subproblem:
    """The one compiled `Subproblem` of this size."""
    return Subproblem(waypoints, joints)


def _matrix(
    entries: cp.Parameter,
    shape: tuple[int, int],
    *places: tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.bool_]],
) -> cp.Expression:
    """A sparse matrix. Each place gives every entry's row and column, and which are used."""
    cells = np.concatenate([(row + column * shape[0])[used] for row, column, used in places])
    sources = np.concatenate([np.flatnonzero(used) for _, _, used in places])
    spread = sparse.csc_array(
        (np.ones(len(cells)), (cells, sources)), shape=(shape[0] * shape[1], entries.size)
    )
    return cp.reshape(spread @ entries, shape, order="F")
