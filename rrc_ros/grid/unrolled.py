"""An MDP laid out in time, keeping only what bears on one observation."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rrc_ros.arrays import Array, Indices
from rrc_ros.errors import InputError
from rrc_ros.grid.mdp import Mdp

MAX_TRANSITIONS = 8_000_000
"""Over all times. They take about 100 bytes each."""

_DENSE = 20_000
"""A matrix with fewer entries is multiplied sooner than a sparse one is dispatched."""


class Layer(NamedTuple):
    """The step from one time to the next, each with the states that can be reached by then.

    A *choice* is a state and an action, numbered `action * states + state`. An *edge* is a choice
    and an outcome that lie on some way to the observation. Edges are sorted by their outcome.

    Attributes:
        ahead: P(outcome | choice), shape (choices, next states).
        behind: Its transpose.
        choice, state, outcome, log_chance: Of each edge.
        source, target: Its state and outcome again, numbered among those that edges join.
        firsts: The first edge into each target.
    """

    ahead: Array | csr_array
    behind: Array | csr_array
    choice: Indices
    state: Indices
    outcome: Indices
    log_chance: Array
    source: Indices
    target: Indices
    firsts: Indices


class Unrolled:
    """`horizon` times, from any of `starts` to any state that is `observed`.

    Attributes:
        reached: The states that can be reached at each time.
        layers: The steps between them. Empty if no way leads to the observation.
        first, last: Where the ways begin and end, as places in `reached[0]` and `reached[-1]`.
    """

    def __init__(
        self, mdp: Mdp[Any], starts: Indices, observed: NDArray[np.bool_], horizon: int
    ) -> None:
        moves, actions = mdp.transitions, np.arange(mdp.actions)[:, None]
        self.reached, room = [starts], MAX_TRANSITIONS
        steps: list[tuple[Indices, Indices, Array]] = []
        for _ in range(horizon - 1):
            rows = (self.reached[-1] * len(actions) + actions).ravel()
            begins = moves.indptr[rows]
            counts = moves.indptr[rows + 1] - begins
            choice = np.arange(len(rows)).repeat(counts)
            if (room := room - len(choice)) < 0:
                raise InputError(
                    f"The past is too large; use a horizon of at most {len(steps) + 1}."
                )
            entry = np.arange(len(choice)) + (begins + counts - counts.cumsum())[choice]
            states, outcome = _renumber(moves.indices[entry], len(mdp))
            self.reached.append(states)
            steps.append((choice, outcome, moves.data[entry]))

        self.first = self.last = observed[self.reached[-1]].nonzero()[0]
        self.layers: list[Layer] = []
        while steps and len(self.last):
            now, then = map(len, self.reached[len(steps) - 1 : len(steps) + 1])
            choice, outcome, chance = steps.pop()
            ahead = _matrix(choice, outcome, chance, (now * len(actions), then))
            number = np.full(then, -1)
            number[self.first] = targets = np.arange(len(self.first))
            edges = (number[outcome] >= 0).nonzero()[0]
            edges = edges[outcome[edges].argsort(kind="stable")]
            choice, outcome = choice[edges], outcome[edges]
            state, target = choice % now, number[outcome]
            self.first, source = _renumber(state, now)
            edge = (choice, state, outcome, np.log(chance[edges]), source, target)
            self.layers.insert(0, Layer(ahead, ahead.T, *edge, target.searchsorted(targets)))


def _matrix(
    rows: Indices, columns: Indices, values: Array, shape: tuple[int, int]
) -> Array | csr_array:
    """From its entries, sorted by row."""
    if shape[0] * shape[1] > _DENSE:
        return csr_array((values, columns, rows.searchsorted(np.arange(shape[0] + 1))), shape)
    return np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).reshape(shape)


def _renumber(values: Indices, size: int) -> tuple[Indices, Indices]:
    """As `np.unique` with the inverse, for `values` below `size`, without a sort."""
    present = np.zeros(size, dtype=bool)
    present[values] = True
    kept = present.nonzero()[0]
    number = np.empty(size, dtype=np.intp)
    number[kept] = np.arange(len(kept))
    return kept, number[values]
