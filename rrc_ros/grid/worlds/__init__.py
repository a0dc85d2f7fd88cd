"""The six worlds of Shah et al., one in which care costs steps, and users' own rooms."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from rrc_ros.errors import InputError
from rrc_ros.grid.worlds import apples, rooms, trains
from rrc_ros.grid.worlds.case import Case

WORLDS: dict[str, Callable[[], Case[Any]]] = {
    "room": partial(rooms.room, rooms.ROOM),
    "train": trains.train,
    "apples": apples.apples,
    "batteries_easy": partial(trains.batteries, easy=True),
    "batteries_hard": partial(trains.batteries, easy=False),
    "far_vase": partial(rooms.room, rooms.FAR_VASE),
    "detour": partial(rooms.room, rooms.DETOUR),
}


def load_world(name_or_path: str | Path) -> Case[Any]:
    """A shipped world by name, or a room from the user's text map."""
    if build := WORLDS.get(str(name_or_path)):
        return build()
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        raise InputError(
            f"No world {str(name_or_path)!r}; give a text map or one of: {', '.join(WORLDS)}."
        )
    return rooms.room(rooms.read_map(path))
