"""Pairs of shapes that must not touch, and the gaps between them."""

from __future__ import annotations

import numpy as np

from rrc_ros import _kernels
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array, Indices
from rrc_ros.geometry.shape_table import ShapeTable
from rrc_ros.kernels.sweep import SKIN


class Pairs:
    """Some `pairs` (n, 2) of rows of `shapes`. The first is a part, and is nearer the tool.

    Args:
        reach: The most that each moving part moves as each joint turns [m/rad], (parts, joints).
        allowance: By how much the shapes of each pair may overlap [m].

    Attributes:
        reach: The most that each gap changes as a joint turns [m/rad], shape (pairs, joints).
        tables: The first three arguments of the kernels. Pairs that follow each other with the
            same `reach` make a group; the last holds the pairs, what to take off each gap, where
            each group begins, and its reach.
    """

    def __init__(
        self, arm: Arm, shapes: ShapeTable, pairs: Indices, reach: Array, allowance: Array
    ) -> None:
        self.arm, self.pairs = arm, np.ascontiguousarray(pairs)
        between = np.arange(arm.dof) > shapes.kinds[pairs[:, 1], :1]
        self.reach: Array = reach[pairs[:, 0]] * between
        starts = np.flatnonzero(np.diff(self.reach, axis=0, prepend=-1).any(axis=1))
        girths = shapes.sizes[pairs, 4].sum(axis=1) + SKIN - allowance
        groups = self.pairs, girths, np.append(starts, len(pairs)), self.reach[starts]
        self.tables = (arm.chain.placements, arm.chain.axes), shapes, groups

    def __len__(self) -> int:
        return len(self.pairs)

    def gaps(self, q: Array, which: Indices | None = None, within: float = np.inf) -> Array:
        """Of all pairs or of `which` at `q` (n, joints) [m], negative in collision: (pairs, n).

        A gap over `within` [m] may be given as anything between the two, which is much quicker.
        """
        return np.asarray(self._measure(q, which, within, False)[0])

    def slopes(self, q: Array, which: Indices) -> Array:
        """Of `gaps` [m/rad], shape (pairs, n, joints)."""
        return self._measure(q, which, np.inf, True)[1:].transpose(1, 2, 0)

    def _measure(self, q: Array, which: Indices | None, within: float, slopes: bool) -> Array:
        every = np.arange(len(self))
        chosen = every if which is None else every[which]  # The kernel checks no index.
        return _kernels.measure(*self.tables, self.arm.chain.checked(q), chosen, within, slopes)
