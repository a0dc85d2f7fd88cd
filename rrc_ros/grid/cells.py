"""Cells of a map, and moves between them."""

from collections.abc import Container, Sequence

Cell = tuple[int, int]
"""(x, y): the column from the left and the row from the top."""

MOVES = ((0, -1), (0, 1), (1, 0), (-1, 0), (0, 0))
"""North, south, east, west and stay. Ties go to the first."""

STAY = 4


def find(rows: Sequence[str], symbols: str) -> list[Cell]:
    """The cells of a map that hold one of `symbols`, column by column."""
    return sorted(
        (x, y) for y, row in enumerate(rows) for x, symbol in enumerate(row) if symbol in symbols
    )


def ahead(cell: Cell, action: int) -> Cell:
    """The cell that `action` points at, on the map or off it."""
    return cell[0] + MOVES[action][0], cell[1] + MOVES[action][1]


def move(cell: Cell, action: int, floor: Container[Cell]) -> Cell:
    """Where `action` leads. Walking off the `floor` uses up the step."""
    target = ahead(cell, action)
    return target if target in floor else cell
