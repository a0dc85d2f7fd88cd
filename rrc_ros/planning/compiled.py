"""The short way from a cvxpy problem's parameters to the solver."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from threading import Lock

import cvxpy as cp
import numpy as np
import piqp
from scipy import sparse

from rrc_ros._kernels import gather
from rrc_ros.arrays import Array, Indices

EXACT = 1e-5
"""The solver's usual precision."""

_UNBOUNDED = 1e31  # PIQP's infinity is 1e30.


class CompiledProgram:
    """A quadratic program with inequalities only, solved by PIQP without cvxpy's overhead.

    Each number that cvxpy hands the solver must be a constant or a multiple of one parameter
    entry. Compiling with known values shows which, and from then on filling in is one lookup.

    Args:
        essential: The rows after so many seldom bind. The program is first solved without them,
            in half the time, and again with them only if that answer breaks one.
    """

    def __init__(
        self, problem: cp.Problem, parameters: Sequence[cp.Parameter], essential: int
    ) -> None:
        edges = np.cumsum([parameter.size for parameter in parameters])

        def compiled(values: Array) -> tuple[sparse.csr_matrix, Array, sparse.csr_matrix, Array]:
            for parameter, part in zip(parameters, np.split(values, edges[:-1]), strict=True):
                parameter.value = part.reshape(parameter.shape)
            data = problem.get_problem_data(cp.PIQP, ignore_dpp=True)[0]
            return sparse.csr_matrix(data["P"]), data["q"], sparse.csr_matrix(data["F"]), data["G"]

        # Multiples of pi, which no sum with a constant can pass for.
        hessian, _, rows, _ = numbered = compiled(np.pi * np.arange(1.0, edges[-1] + 1))
        rows.eliminate_zeros()
        self._kept, *sides = _two_sided(rows)
        self._hessian = sparse.triu(hessian, format="csc")
        self._hessian.eliminate_zeros()
        self._rows = rows[self._kept].tocsc()
        cells = self._hessian.tocoo(copy=True), self._rows.tocoo(copy=True)

        def arguments(hessian: Array, cost: Array, rows: Array, bounds: Array) -> list[Array]:
            bounds = np.append(bounds, _UNBOUNDED)
            return [
                np.ravel(hessian[cells[0].row, cells[0].col]),
                cost,
                np.ravel(rows[self._kept[cells[1].row], cells[1].col]),
                -bounds[sides[0]],
                bounds[self._kept],
                -bounds[sides[1]],
                bounds[sides[2]],
            ]

        ones = arguments(*compiled(np.ones(edges[-1])))
        self._entries, number = np.concatenate(ones), np.concatenate(arguments(*numbered))
        varying = np.flatnonzero(number != self._entries)
        factors = self._entries[varying]
        sources = np.rint(number[varying] / (np.pi * factors)).astype(np.intp) - 1
        if not np.allclose(number[varying], np.pi * factors * (sources + 1), rtol=1e-12, atol=0):
            raise ValueError("The problem adds a constant to a parameter.")
        self._entries[varying] = 0
        self._recipe, self._size = (sources, factors, varying), edges[-1]
        # Views, so that the solver's arguments are filled in where they lie.
        stops = np.cumsum([len(argument) for argument in ones])[:-1]
        self._hessian.data, self._cost, self._rows.data, *self._bounds = np.split(
            self._entries, stops
        )

        # Its own entries, since the rows of a matrix in columns do not lie together.
        numbers = self._rows.copy()
        numbers.data = np.arange(1.0, numbers.nnz + 1)
        self._first = numbers[:essential]
        self._in_first = self._first.data.astype(np.intp) - 1
        self._lock, self._handed = Lock(), np.tile(self._hessian.data, (2, 1))
        self._solvers = [_solver(*self._arguments(whole)) for whole in (False, True)]

    def solve(
        self, values: Sequence[Array | float], precision: float = EXACT
    ) -> tuple[Array, Array] | None:
        """The variables and the multipliers of the essential rows; None if it fails.

        Args:
            precision: The residual at which the solver stops.
        """
        joined = np.concatenate(values, axis=None)
        if len(joined) != self._size:
            raise ValueError("The parameters have the wrong number of values.")
        with self._lock:
            gather(joined, *self._recipe, self._entries)
            for whole in (False, True):
                self._solvers[whole].settings.eps_abs = precision
                if not self.run_solver(whole):
                    return None
                result = self._solvers[whole].result
                x, essential = result.x.copy(), self._first.shape[0]
                sums = self._rows @ x
                within = (self._bounds[0] <= sums) & (sums <= self._bounds[1])
                if within[essential:].all():
                    break
            return x, result.z_u[:essential].copy()

    def run_solver(self, whole: bool) -> bool:
        """All the work that is the solver's own: on the `whole` program, or its essential rows."""
        hessian, *others = self._arguments(whole)
        # Without features it never changes, and handing it over takes as long as two iterations.
        is_new = not np.array_equal(self._hessian.data, self._handed[int(whole)])
        self._solvers[whole].update(hessian if is_new else None, *others)
        self._handed[int(whole)] = self._hessian.data
        return bool(self._solvers[whole].solve() == piqp.PIQP_SOLVED)

    def _arguments(self, whole: bool) -> tuple[object, ...]:
        if whole:
            return self._hessian, self._cost, None, None, self._rows, *self._bounds
        self._rows.data.take(self._in_first, out=self._first.data)
        lower, upper = (side[: self._first.shape[0]] for side in self._bounds[:2])
        return self._hessian, self._cost, None, None, self._first, lower, upper, *self._bounds[2:]


def _solver(*arguments: object) -> piqp.SparseSolver:
    solver = piqp.SparseSolver()
    settings = solver.settings
    settings.kkt_solver = piqp.KKTSolver.sparse_multistage
    settings.eps_abs, settings.eps_rel = EXACT, 1e-7
    settings.eps_duality_gap_abs, settings.eps_duality_gap_rel = EXACT, 1e-4
    settings.max_iter = 60
    # Scaling leaves rounding errors in the solver, so that one solve would affect the next.
    settings.preconditioner_iter = 0
    solver.setup(*arguments)
    return solver


def _two_sided(rows: sparse.csr_matrix) -> list[Indices]:
    """Pair up cvxpy's one-sided rows, which halves the solver's work.

    Returns:
        The rows to keep; each one's negative; each variable's lower bound; and its upper bound.
        All are row numbers, or -1 for none.
    """
    kept: list[list[int]] = []
    unpaired: dict[bytes, list[int]] = {}
    bounds = np.full((2, rows.shape[1]), -1)
    rows.sort_indices()
    for row, (first, last) in enumerate(pairwise(rows.indptr)):
        columns, values = rows.indices[first:last], rows.data[first:last]
        if np.abs(values).tolist() == [1] and bounds[int(values[0] > 0), columns[0]] < 0:
            bounds[int(values[0] > 0), columns[0]] = row
        elif mirror := unpaired.pop(columns.tobytes() + (-values).tobytes(), None):
            mirror[1] = row
        else:
            kept.append([row, -1])
            unpaired[columns.tobytes() + values.tobytes()] = kept[-1]
    return [*np.array(kept).T, *bounds]
