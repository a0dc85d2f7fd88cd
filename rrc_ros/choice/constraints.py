"""Constraint inference (equation 4): the weights under which every choice was the best one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Evidence, Rationality, total_costs
from rrc_ros.choice.prior import WeightPrior

_REACH = 6.0  # Weights are sought within this many scales of the prior.
_THIN = 1e-6  # A set with no ball of this radius in it holds only ties.
_STEEPNESS = 30.0  # Of the wall around the feasible set [1/weight].


@dataclass(frozen=True, eq=False)
class Constraint:
    """Evidence as a wall, so that a `Belief` holds the prior cut down to the feasible set."""

    soft: Evidence
    log_unexplained: float = 0.0

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.soft.kinds

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        return np.asarray(_STEEPNESS * total_costs(self.constraints(), weights).min(0, initial=0))

    def constraints(self) -> Array:
        """Scaled to measure distance in weights. Rows that no weight can change are left out."""
        rows = self.soft.constraints()
        size = np.linalg.norm(rows[:, 1:], axis=1)
        return np.asarray(rows[size > 1e-9] / size[size > 1e-9, None])


def feasible(evidence: Sequence[Evidence], weights: Array) -> np.typing.NDArray[np.bool_]:
    """Which of `weights` (n, features) satisfy every constraint, shape (n,)."""
    rows = np.vstack([each.constraints() for each in evidence])
    return np.asarray((total_costs(rows, weights) >= -1e-9).all(axis=0))


def contradiction(evidence: Sequence[Evidence], priors: Sequence[WeightPrior]) -> list[int]:
    """The indices of some feedback that no allowed weights satisfy; empty if all of it agrees.

    The set is minimal: without any one of its members, the rest can be satisfied.
    """
    walls = [Constraint(each).constraints() for each in evidence]
    guilty = list(range(len(walls)))
    if _has_room(walls, priors):
        return []
    for index in range(len(walls)):
        others = [i for i in guilty if i != index]
        if not _has_room([walls[i] for i in others], priors):
            guilty = others
    return guilty


def _has_room(walls: Sequence[Array], priors: Sequence[WeightPrior]) -> bool:
    """Whether some allowed weights lie strictly inside all the walls."""
    rows = np.vstack([np.empty((0, 1 + len(priors))), *walls])
    bounds = [
        (-_REACH * p.scale * (p.sign != "positive"), _REACH * p.scale * (p.sign != "negative"))
        for p in priors
    ]
    margin = linprog(
        c=[0] * len(priors) + [-1],
        A_ub=np.column_stack([-rows[:, 1:], np.ones(len(rows))]),
        b_ub=rows[:, 0],
        bounds=[*bounds, (None, 1)],
    )
    return bool(-margin.fun > _THIN)
