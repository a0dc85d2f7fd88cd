"""A floor with a rug, dirt and a goal, in which every type of feedback has an exact normaliser."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise, product

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.grid.cells import Cell, find

Walk = tuple[Cell, ...]

FLOOR = ("..dd...", ".......", "S.rrr.G", "..rrr..", "...d...")
SEGMENT = 2
"""The steps in a part that a person picks as the best."""

MAX_COLUMNS = 10


class RugWorld:
    """See `choice.world.World`.

    In each step the robot moves one column to the right and at most one row up or down; or it
    stops for good. All such walks are enumerated. The costs are the steps onto the `rug`, the
    steps into `dirt`, and 1 for ending anywhere but at the `goal`.

    Args:
        rows: A map with S (start) to the left of G (goal), r (rug), d (dirt) and . (floor).
        effort: The fixed cost of a cell's length of walking.
    """

    names = ("rug", "dirt", "goal")

    def __init__(self, rows: Sequence[str] = FLOOR, effort: float = 0.0) -> None:
        if len({len(row) for row in rows}) != 1 or set("".join(rows)) - set("SGrd."):
            raise InputError("The map needs rows of one length, made of S, G, r, d and dots.")
        if len(rows[0]) > MAX_COLUMNS or [len(find(rows, end)) for end in "SG"] != [1, 1]:
            raise InputError(f"The map needs one S, one G and at most {MAX_COLUMNS} columns.")
        self.rows, self.effort = rows, effort
        (self.start,), (self.goal,) = find(rows, "S"), find(rows, "G")
        if abs(self.goal[1] - self.start[1]) > self.goal[0] - self.start[0]:
            raise InputError("No walk leads from S to G; move G to the right.")
        self._floor = set(find(rows, "SGrd."))
        self._walks: list[Walk] = [(self.start,)]
        for walk in self._walks:  # Grows as it is walked.
            self._walks += [(*walk, cell) for cell in self._next(walk[-1])]
        self._walks.sort(key=_length)
        self._costs, self._deformations = cache(self._score), cache(self._deform)
        self._table = np.array([self.costs(walk) for walk in self._walks])

    def costs(self, path: Walk) -> Array:
        return self._costs(path)

    def alternatives(self) -> Sequence[Walk]:
        return self._walks

    def best(self, weights: Array) -> Walk:
        """The shortest, of walks that are equally good."""
        return self._walks[int((self._table @ np.append(1, weights)).round(9).argmin())]

    def proxies(self) -> Array:
        """Each feature is avoided, ignored or sought."""
        return np.array(list(product((1.0, 0.0, -1.0), repeat=len(self.names))))

    def vocabulary(self) -> Mapping[str, Sequence[Walk]]:
        return self._vocabulary

    def displacements(self, plan: Walk, at: float) -> Sequence[tuple[float, ...]]:
        return list(self._deformations(plan, self._step(plan, at)))

    def deformed(self, plan: Walk, at: float, displacement: tuple[float, ...]) -> Walk:
        possible = self._deformations(plan, self._step(plan, at))
        if displacement not in possible:
            raise InputError(f"No walk is displaced by {displacement}; choose from {[*possible]}.")
        return possible[displacement]

    def frozen_and_continued(self, plan: Walk, at: float) -> tuple[Walk, Walk]:
        return plan[: self._step(plan, at) + 1], plan

    def segments(self, plan: Walk) -> Mapping[float, Walk]:
        return {t: plan[t : t + SEGMENT + 1] for t in range(max(1, len(plan) - SEGMENT))}

    def pasts(self) -> Mapping[str, Sequence[Walk]]:
        """A state shows what has been stepped on, and whether the person is at the goal."""
        return self._pasts

    @cached_property
    def _vocabulary(self) -> dict[str, list[Walk]]:
        rug, dirt, missed = self._table[:, 1:].T > 0
        obeyed = {
            "avoid the rug": ~missed & ~rug,
            "go over the rug": ~missed & rug,
            "avoid the dirt": ~missed & ~dirt,
            "go through the dirt": ~missed & dirt,
            "go to the goal": ~missed,
            "stay away from the goal": missed,
        }
        return {
            sentence: [self._walks[i] for i in np.flatnonzero(rows)]
            for sentence, rows in obeyed.items()
            if rows.any()
        }

    @cached_property
    def _pasts(self) -> dict[str, list[Walk]]:
        states: dict[str, list[Walk]] = {}
        for walk, (rug, dirt, missed) in zip(self._walks, self._table[:, 1:], strict=True):
            state = (
                "rug trodden" if rug else "rug fresh",
                "shoes dirty" if dirt else "shoes clean",
                "elsewhere" if missed else "at the goal",
            )
            states.setdefault(", ".join(state), []).append(walk)
        return states

    def _next(self, cell: Cell) -> list[Cell]:
        ahead = ((cell[0] + 1, cell[1] + rise) for rise in (0, -1, 1))
        return [each for each in ahead if each in self._floor]

    def _score(self, path: Walk) -> Array:
        steps = all(after in self._next(before) for before, after in pairwise(path))
        if not (path and path[0] in self._floor and steps):
            raise InputError("A walk stays on the map, and goes right and at most one row a step.")
        trodden = [self.rows[y][x] for x, y in path[1:]]
        missed = path[-1] != self.goal
        return np.array([self.effort * _length(path), *map(trodden.count, "rd"), missed])

    def _step(self, plan: Walk, at: float) -> int:
        if at not in range(len(plan)):
            raise InputError(f"`at` must be a step of the plan, from 0 to {len(plan) - 1}.")
        return int(at)

    def _deform(self, plan: Walk, step: int) -> dict[tuple[float, ...], Walk]:
        """Equation 5 by enumeration, in the velocity norm, for every displacement."""
        walks = [walk for walk in self._walks if (walk[0], walk[-1]) == (plan[0], plan[-1])]
        if plan not in walks:
            raise InputError("The plan must be a walk from the start.")
        shifts = np.array(walks) - plan
        norms = (np.diff(shifts, axis=1) ** 2).sum(axis=(1, 2))
        nearest: dict[tuple[float, ...], Walk] = {}
        # Of equally near walks, that which is displaced the most is the smoothest.
        for i in np.lexsort((-np.abs(shifts).sum(axis=(1, 2)), norms)):
            nearest.setdefault(tuple(shifts[i, step].tolist()), walks[i])
        return nearest


def _length(walk: Walk) -> float:
    return sum(1 if a[1] == b[1] else 2**0.5 for a, b in pairwise(walk))
