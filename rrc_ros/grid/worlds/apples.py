"""An orchard in which apples grow back at random."""

from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from rrc_ros.grid.cells import MOVES, STAY, Cell, ahead, find, move
from rrc_ros.grid.mdp import Mdp
from rrc_ros.grid.worlds.case import Case

ROWS = ("Y.Y", "...", "PU.", "...", "..Y")
TREES, (BASKET,), FLOOR = find(ROWS, "Y"), find(ROWS, "U"), find(ROWS, ".P")
INTERACT = len(MOVES)
REGROWTH = 0.1
CAPACITY = 10


class Orchard(NamedTuple):
    """The agent's cell and the move that it faces, and where the apples are."""

    cell: Cell
    facing: int
    bearing: tuple[bool, ...]
    basket: int
    holding: bool = False


def apples() -> Case[Orchard]:
    """The robot is told nothing, but two apples did not walk into the basket."""
    crops = list(product((False, True), repeat=len(TREES)))
    parts = product(FLOOR, range(STAY), crops, range(CAPACITY + 1), (False, True))
    return Case(
        ROWS,
        Mdp.explore(map(Orchard._make, parts), INTERACT + 1, _step, _features),
        past=Orchard(find(ROWS, "P")[0], facing=0, bearing=(True, True, True), basket=0),
        present=Orchard((1, 1), facing=1, bearing=(True, False, True), basket=2),
        horizon=11,
        told={},
        wanted={"apples_in_basket": 1},
        events=_events,
    )


def _step(state: Orchard, action: int) -> dict[Orchard, float]:
    cell, facing, bearing, basket, holding = state
    faced, picked = ahead(cell, facing), None
    if action < STAY:
        cell, facing = move(cell, action, FLOOR), action
    elif action == INTERACT and holding:
        holding, basket = False, min(CAPACITY, basket + (faced == BASKET))
    elif action == INTERACT and faced in TREES and bearing[TREES.index(faced)]:
        holding, picked = True, faced
    return {
        Orchard(cell, facing, crop, basket, holding): chance
        for crop, chance in _crops(bearing, picked).items()
    }


@cache
def _crops(bearing: tuple[bool, ...], picked: Cell | None) -> dict[tuple[bool, ...], float]:
    """The chance of each crop after a step. Only trees that were bare before it can regrow."""
    fates = [
        {tree != picked: 1.0} if bears else {False: 1 - REGROWTH, True: REGROWTH}
        for tree, bears in zip(TREES, bearing, strict=True)
    ]
    return {
        crop: prod(fate[bears] for fate, bears in zip(fates, crop, strict=True))
        for crop in product(*fates)
    }


def _features(state: Orchard) -> dict[str, float]:
    return {
        "apples_in_basket": state.basket,
        "apples_on_trees": sum(state.bearing),
        "holding_apple": state.holding,
        **{f"at_{x}_{y}": state.cell == (x, y) for x, y in FLOOR},
    }


def _events(before: Orchard, after: Orchard) -> dict[str, bool]:
    return {
        "picks an apple": after.holding > before.holding,
        "adds it to the basket": after.basket > before.basket,
        "drops an apple": after.holding < before.holding and after.basket == before.basket,
    }
