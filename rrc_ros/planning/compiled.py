"""The short way from a cvxpy problem's parameters to the solver."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock

import cvxpy as cp
import numpy as np
import piqp
from scipy import sparse

from rrc_ros.arrays import Array


class CompiledProgram:
    """A quadratic program with inequalities only, solved by PIQP without cvxpy's overhead.

    Each number that cvxpy hands the solver must be a constant or a multiple of one parameter
    entry. Compiling with known values shows which, and from then on filling in is one lookup.
    """

    def __init__(self, problem: cp.Problem, parameters: Sequence[cp.Parameter]) -> None:
        edges = np.cumsum([parameter.size for parameter in parameters])

        def compiled(values: Array) -> list[sparse.csc_matrix]:
            for parameter, part in zip(parameters, np.split(values, edges[:-1]), strict=True):
                parameter.value = part.reshape(parameter.shape)
            data = problem.get_problem_data(cp.PIQP)[0]
            return [sparse.triu(data["P"], format="csc"), data["q"], data["F"].tocsc(), data["G"]]

        numbered = compiled(np.arange(1.0, edges[-1] + 1))
        self._hessian, self._rows = (sparse.csc_matrix(numbered[i]) for i in (0, 2))
        for matrix in (self._hessian, self._rows):
            matrix.eliminate_zeros()
            matrix.sort_indices()
        cells = [matrix.tocoo(copy=True) for matrix in (self._hessian, self._rows)]

        def flat(data: list[sparse.csc_matrix]) -> list[Array]:
            hessian, rows = (
                np.ravel(data[i][c.row, c.col]) for i, c in zip((0, 2), cells, strict=True)
            )
            return [hessian, data[1], rows, data[3]]

        self._maps = []
        zeros, ones = (flat(compiled(np.full(edges[-1], value))) for value in (0.0, 1.0))
        for constant, one, number in zip(zeros, ones, flat(numbered), strict=True):
            factor = one - constant
            index = np.rint((number - constant) / np.where(factor, factor, np.inf)).astype(int) - 1
            self._maps.append((constant, factor, index))

        self._lock, self._solver = Lock(), piqp.SparseSolver()
        settings = self._solver.settings
        settings.eps_abs, settings.eps_rel = 1e-7, 1e-8
        settings.eps_duality_gap_abs, settings.eps_duality_gap_rel = 1e-7, 1e-6
        settings.max_iter = 60
        self._solver.setup(self._hessian, zeros[1], G=self._rows, h_u=zeros[3])

    def solve(self, values: Sequence[Array | float]) -> tuple[Array, Array] | None:
        """The variables and the constraints' multipliers, or None if there is no solution."""
        entries = np.concatenate([np.ravel(value) for value in values])
        hessian, cost, rows, bounds = (c + f * entries[i] for c, f, i in self._maps)
        with self._lock:
            self._hessian.data, self._rows.data = hessian, rows
            self._solver.update(self._hessian, cost, G=self._rows, h_u=bounds)
            if self._solver.solve() != piqp.PIQP_SOLVED:
                return None
            return self._solver.result.x.copy(), self._solver.result.z_u.copy()
