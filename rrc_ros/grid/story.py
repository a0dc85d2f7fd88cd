"""Behaviour in a gridworld, drawn and told in text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from rrc_ros.grid.cells import MOVES
from rrc_ros.grid.worlds.case import Case

_ARROWS = dict(zip(MOVES, "↑↓→←", strict=False))


def draw(case: Case[Any], path: Sequence[Any]) -> str:
    """The map, with an arrow in each cell for the way it was last left, and @ at the end."""
    marks = {}
    for before, after in pairwise(state.cell for state in path):
        if before != after:
            marks[before] = _ARROWS[after[0] - before[0], after[1] - before[1]]
    marks[path[-1].cell] = "@"
    return "\n".join(
        " ".join(symbol + marks.get((x, y), " ") for x, symbol in enumerate(row))
        for y, row in enumerate(case.rows)
    )


def tell(case: Case[Any], path: Sequence[Any]) -> str:
    """A line for each thing that happens besides walking, with its step."""
    return "\n".join(
        f"{step}: {event}"
        for step, pair in enumerate(pairwise(path), start=1)
        for event, happened in case.events(*pair).items()
        if happened
    )
