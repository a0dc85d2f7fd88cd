"""The convex step of the optimizer, stated in cvxpy."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import cvxpy as cp
import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpbsv

from rrc_ros.arrays import Array, Indices
from rrc_ros.planning.compiled import EXACT, CompiledProgram
from rrc_ros.planning.spline import FREE, SPAN, shared_spline

CONTACTS = 4
"""How many of a piece's smallest gaps each step keeps open."""

# In these units of gap [m] and of cost, and with rows of one size, PIQP takes a third fewer steps.
_GAP_UNIT, _COST_UNIT = 0.01, 10.0


@dataclass(frozen=True)
class Increment:
    """A change of the free control points.

    Attributes:
        change: [rad], shape (free, joints).
        promise: The fall in cost, to first order.
        price: What it would cost to widen the tightest piece's gaps [1/m].
    """

    change: Array
    promise: float
    price: float


class Subproblem:
    """A quadratic model of the cost, under the limits and the gaps made linear.

    Attributes:
        parameters: In the order that `solve` takes their values.
        no_contacts: The values of `gaps` and `slopes` that leave collision out.
    """

    def __init__(self, waypoints: int, joints: int) -> None:
        spline = shared_spline(waypoints, 1)
        free, contacts = waypoints - 2, spline.pieces * CONTACTS
        size = free * joints
        rates = sparse.kron(spline.rates[:, FREE], sparse.eye(joints), format="csr")

        # Each piece's slack sits among the control points, so that the solver sees a band.
        x = cp.Variable(size + spline.pieces)
        slacks = np.arange(spline.pieces) * (joints + 1)
        self._changes = changes = np.delete(np.arange(x.size), slacks)
        self.change = change = x[changes]
        slack = x[slacks]

        blocks = cp.Parameter(free * SPAN * joints**2)
        gradient, lowest, highest = (cp.Parameter(size) for _ in range(3))
        slowest, fastest = (cp.Parameter(rates.shape[0]) for _ in range(2))
        gaps, slopes = cp.Parameter(contacts), cp.Parameter(contacts * SPAN * joints)
        penalty = cp.Parameter()

        point, offset, i, j = np.indices((free, SPAN, joints, joints)).reshape(4, -1)
        row, column = point * joints + i, (point + offset) * joints + j
        used = np.flatnonzero((row <= column) & (column < size))
        row, column = row[used], column[used]
        self._band = np.zeros((size, SPAN * joints), dtype=int)  # LAPACK's storage, transposed.
        self._band[row, column - row] = used
        self._in_band = np.zeros(self._band.shape)
        self._in_band[row, column - row] = 1
        cells = np.unique(np.hstack([[row, column, used], [column, row, used]]), axis=1)
        hessian = _matrix((x.size, x.size), changes[cells[0]], changes[cells[1]], blocks, cells[2])

        row, within = np.indices((contacts, SPAN * joints)).reshape(2, -1)
        column = (row // CONTACTS - FREE.start) * joints + within
        used = np.flatnonzero((column >= 0) & (column < size))
        jacobian = _matrix((contacts, size), row[used], column[used], slopes, used)

        cost = cp.quad_form(x, hessian, assume_PSD=True) / 2 + gradient @ change
        row_sizes = abs(rates).max(axis=1).toarray().ravel()
        self.problem = cp.Problem(
            cp.Minimize((cost + penalty * _GAP_UNIT * cp.sum(slack)) / _COST_UNIT),
            [
                (gaps + jacobian @ change) / _GAP_UNIT >= -slack[np.arange(contacts) // CONTACTS],
                slack >= 0,
                change >= lowest,
                change <= highest,
                (rates @ change - slowest) / row_sizes >= 0,
                (rates @ change - fastest) / row_sizes <= 0,
            ],
        )
        limits = (lowest, highest, slowest, fastest)
        self.parameters = (blocks, gradient, *limits, gaps, slopes, penalty)
        self.no_contacts = np.ones(gaps.size), np.zeros(slopes.size)
        self._program = CompiledProgram(self.problem, self.parameters, contacts)

    def newton(self, blocks: Array, gradient: Array) -> Array | None:
        """The step if no constraint binds, or None if the model is not convex."""
        band = (blocks.take(self._band) * self._in_band).T
        _, change, failed = dpbsv(band, -gradient.ravel(), lower=1, overwrite_ab=1)
        return None if failed else np.asarray(change.reshape(gradient.shape))

    def solve(
        self, blocks: Array, gradient: Array, *others: Array | float, precision: float = EXACT
    ) -> Increment | None:
        """The best step for the values of `parameters`, or None if the limits allow none."""
        solution = self._program.solve((blocks, gradient, *others), precision)
        if solution is None:
            return None
        x, multipliers = solution
        prices = multipliers.reshape(-1, CONTACTS).sum(axis=1)
        change = x[self._changes].reshape(gradient.shape)
        price = float(prices.max()) * _COST_UNIT / _GAP_UNIT
        return Increment(change, -float(np.vdot(gradient, change)), price)


@lru_cache(maxsize=8)
def shared_subproblem(waypoints: int, joints: int) -> Subproblem:
    """The one compiled `Subproblem` of this size."""
    return Subproblem(waypoints, joints)


def _matrix(
    shape: tuple[int, int], rows: Indices, columns: Indices, entries: cp.Parameter, used: Indices
) -> cp.Expression:
    """The sparse matrix that holds `entries[used]` in those rows and columns."""
    cells = (np.ones(len(used)), (rows + columns * shape[0], used))
    spread = sparse.csc_array(cells, shape=(shape[0] * shape[1], entries.size))
    return cp.reshape(spread @ entries, shape, order="F")
