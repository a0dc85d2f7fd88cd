"""Things to want that the learner's scene does not list. None has the form of any candidate."""

from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
from scipy.special import expit

from bench.learning.tasks import Layout, case
from rrc_ros.errors import RrcError
from rrc_ros.reward.features import Feature
from rrc_ros.reward.task import Task

WORTH = 0.3
"""A case counts only if planning without the hidden wish has this much regret."""


class Hot(Feature):
    """A plateau over a box's footprint, with a soft edge."""

    object: str

    def value(self, poses, layout):
        thing = layout.objects[self.object]
        offset = (poses.tool_position - thing.position)[:, :2] / (
            np.array(thing.size[:2]) / 2 + 0.06
        )
        return 2.5 * expit(3.5 * (1 - ((offset**4).sum(axis=1) + 1e-3) ** 0.25))


class Fragile(Feature):
    """Falls off as a power of the distance from an object's top."""

    object: str

    def value(self, poses, layout):
        thing = layout.objects[self.object]
        offset = poses.tool_position - thing.position - [0, 0, thing.size[2] / 2]
        return 5 / (1 + (offset**2).sum(axis=1) / 0.25**2) ** 1.5


class Draught(Feature):
    """A cone around a place where the scene lists nothing."""

    place: tuple[float, float, float]

    def value(self, poses, layout):
        distance = np.sqrt(
            (((poses.tool_position - self.place) * [1, 0.7, 0.6]) ** 2).sum(axis=1) + 1e-3
        )
        return 0.4 * np.logaddexp(0, (0.28 - distance) / 0.04)


class Steam(Feature):
    """The cup's mouth, which is minded only while it faces an object."""

    object: str

    def value(self, poses, layout):
        way = (layout.objects[self.object].position - poses.tool_position) * [1, 1, 0]
        facing = (poses.cup_axis * way).sum(axis=1) / np.linalg.norm(way, axis=1)
        return 0.5 * np.logaddexp(0, 5 * facing + 1)


class Headroom(Feature):
    """The elbow under a shelf that the scene does not list."""

    def value(self, poses, layout):
        return 0.5 * np.logaddexp(0, (poses.origins[:, 3, 2] - 0.5) / 0.05)


KINDS = ("hot", "fragile", "draught", "steam", "headroom")


@dataclass(frozen=True, eq=False)
class Case:
    """The person's world, the same after its object has moved, and the learner's view of each."""

    true: Layout
    moved: Layout | None

    @staticmethod
    def told(layout: Layout, grows: bool = True) -> Task:
        """The task without the hidden wish."""
        scene = layout.task.scene
        listed = {name: entry for name, entry in scene.features.items() if name != "hidden"}
        return Task(layout.task.arm, scene.changed(features=listed, new_features=grows))


@cache
def missing(seed: int) -> Case:
    """A random desk with two more objects; a hidden wish, and half of the time a listed one."""
    rng, kind = np.random.default_rng([seed, 18]), KINDS[seed % len(KINDS)]
    attempts = count()
    while True:
        # On some desks the wish hardly matters, wherever the objects stand.
        task = case(seed + 100_000 * (next(attempts) // 1000))[0].task
        wants = np.zeros(len(task.names) + 1)
        wants[-1] = rng.uniform(6, 14)
        wants[rng.integers(len(task.names))] = rng.uniform(3, 8) * rng.integers(2)
        place, aside = (
            rng.uniform([0.35, -0.25], [0.65, 0.25]),
            rng.uniform([0.5, -0.55], [0.8, 0.55]),
        )
        hidden = {
            "hot": Hot(object="stove"),
            "fragile": Fragile(object="vase"),
            "draught": Draught(place=(*place, rng.uniform(0.25, 0.5))),
            "steam": Steam(object="person"),
            "headroom": Headroom(),
        }[kind]
        stove, vase = (place, aside) if kind == "hot" else (aside, np.add(place, [0.05, 0]))
        if kind == "draught":
            vase = rng.uniform([0.5, -0.55], [0.8, 0.55])
        objects = task.scene.model_dump(exclude_unset=True)["objects"] | {
            "stove": {"shape": "box", "position": (*stove, 0.02), "size": (0.22, 0.26, 0.04)},
            "vase": {"shape": "cylinder", "position": (*vase, 0.07), "size": (0.08, 0.08, 0.14)},
        }
        features, turn = task.scene.features | {"hidden": hidden}, rng.uniform(0, 2 * np.pi)
        try:
            layouts = [
                Layout(
                    Task(task.arm, task.scene.changed(objects=objects, features=features)), wants
                )
            ]
            if name := getattr(hidden, "object", None):
                shift = (
                    [0, 0.3 * np.sign(np.sin(turn)), 0]
                    if kind == "steam"
                    else [0.15 * np.cos(turn), 0.15 * np.sin(turn), 0]
                )
                objects[name] = objects[name] | {
                    "position": tuple(np.add(objects[name]["position"], shift))
                }
                layouts += [
                    Layout(
                        Task(task.arm, task.scene.changed(objects=objects, features=features)),
                        wants,
                    )
                ]
            unaware = np.append(wants[:-1], 0)
            regrets = [each.regret(each.planner.plan(unaware)) for each in layouts]
            if regrets[0] > WORTH:
                return Case(layouts[0], layouts[1] if layouts[1:] else None)
        except RrcError:  # In collision.
            continue
