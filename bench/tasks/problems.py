"""Random work at a counter: things to carry from one side of a stove to the other, and a cook."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rrc_ros.geometry.layout import SceneObject
from rrc_ros.reward.scene import Scene, load_scene

THING = "thing"

MASSES = (0.2, 1.5)
"""[kg]"""
ZONE = (0.35, 0.28), (0.52, 0.45)
"""The corners of the part of the counter on the arm's left in which things stand [m]."""
GRIP_DEPTH, HOVER, GAP = 0.025, (0.15, 0.28), 0.002
"""The tool's place below a thing's top, the range of heights above that between which the thing is
carried, and how far above the counter it is let go [m]."""


class Cycle(NamedTuple):
    """A `thing`, and the steps that fetch it, carry it across and put it down at `place` [m]."""

    thing: SceneObject
    steps: list[dict[str, Any]]
    place: tuple[float, float, float]

    @property
    def carry(self) -> dict[str, Any]:
        """The keys of a scene whose one move is the carry."""
        x, y, z = self.thing.position
        above = self.steps[0]["move"]["hand"][2]
        start = {"hand": (x, y, z + above), "yaw": self.thing.yaw}
        return {"start": start, "goal": self.steps[4]["move"]}


def random_cycle(random: np.random.Generator, side: int) -> Cycle:
    """From the arm's left (`side` 1) or right (-1) to the other side."""
    (x, y), (to_x, to_y) = random.uniform(*ZONE, (2, 2)) * [[1, side], [1, -side]]
    width, height = random.uniform([0.03, 0.06], [0.05, 0.14])
    yaw, to_yaw = random.uniform(-0.6, 0.6, 2)
    lift, hover = random.uniform(*HOVER, 2)
    thing = SceneObject(
        shape=str(random.choice(["box", "cylinder"])),
        position=(x, y, height / 2),
        size=(width, width, height),
        yaw=yaw,
        mass=random.uniform(*MASSES),
    )
    grip, low = height / 2 - GRIP_DEPTH, height - GRIP_DEPTH + GAP
    steps: list[dict[str, Any]] = [
        {"move": {"hand": (0, 0, grip + lift), "frame": THING, "yaw": 0}},
        {"approach": {"hand": (0, 0, grip), "frame": THING, "yaw": 0}},
        {"grip": THING},
        {"approach": {"by": (0, 0, lift)}},
        {"move": {"hand": (to_x, to_y, low + hover), "yaw": to_yaw}},
        {"approach": {"by": (0, 0, -hover)}},
        {"release": THING},
        {"approach": {"by": (0, 0, hover)}},
    ]
    return Cycle(thing, steps, (to_x, to_y, height / 2))


def random_kitchen(random: np.random.Generator, first: Cycle) -> Scene:
    """The shipped kitchen's stove and features, with the `first` thing and a new route."""
    kitchen, route = load_scene("kitchen"), _route(random)
    cook = kitchen.objects["cook"].model_dump()
    cook["position"] = (*route[0][:2], cook["position"][2])
    cook["track"]["route"] = route
    objects = {"stove": kitchen.objects["stove"], "cook": cook, THING: first.thing}
    start = {"hand": (0.4, np.sign(first.thing.position[1]) * 0.3, 0.3), "yaw": 0}
    return kitchen.changed(objects=objects, start=start, goal=first.carry["goal"], steps=())


def _route(random: np.random.Generator) -> list[tuple[float, float, float]]:
    """They mostly work across the counter. In between they crowd one end of it, or go away."""
    route = []
    for _ in range(6):
        side = random.choice([-1, 1])
        stops = [(random.uniform(1.12, 1.25), random.uniform(-0.3, 0.3), random.uniform(6, 12))]
        if random.random() < 0.7:
            stops.append((1.0, side * random.uniform(0.5, 0.9), random.uniform(0.5, 3)))
        stops.append((random.uniform(1.5, 2.2), side * random.uniform(0, 1), random.uniform(0, 1)))
        route += [(far * np.cos(turn), far * np.sin(turn), stay) for far, turn, stay in stops]
    return route
