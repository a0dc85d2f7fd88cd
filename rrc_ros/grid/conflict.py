"""Where the reward that was specified and the one that was inferred disagree about what to do."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Choice
from rrc_ros.choice.types.comparison import Comparison
from rrc_ros.grid.worlds.case import Case

Side = Literal["specified", "inferred"]

_SAME = 1e-6


@dataclass(frozen=True, eq=False)
class Conflict:
    """Two behaviours to put before the person.

    Attributes:
        totals: The features' sums when acting on the specified reward alone, and when acting on
            the inferred one too; shape (2, features).
        specified: The specified reward, shape (features,).
    """

    names: tuple[str, ...]
    totals: Array
    specified: Array

    @property
    def differences(self) -> dict[str, tuple[float, float]]:
        """The features on which they differ, with both sums."""
        pairs = zip(self.names, self.totals.T.tolist(), strict=True)
        return {name: (a, b) for name, (a, b) in pairs if abs(a - b) > _SAME}

    @property
    def price(self) -> float:
        """The specified reward that heeding the past gives up."""
        return float((self.totals[0] - self.totals[1]) @ self.specified)

    def answered(self, preferred: Side) -> Choice:
        """The answer as a comparison. The specified reward is its fixed term."""
        options = np.column_stack([-self.totals @ self.specified, self.totals])
        return Choice(Comparison.kind, options, chosen=int(preferred == "inferred"))


def find_conflict(case: Case[Any], reward: Array) -> Conflict | None:
    """Between the specified reward and `reward`, which includes what was inferred."""
    totals = np.array([case.totals(case.policy(each)) for each in (case.specified, reward)])
    conflict = Conflict(case.mdp.names, totals, case.specified)
    return conflict if conflict.differences else None
