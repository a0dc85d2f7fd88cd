"""The arm and its URDF's furniture, and which of their shapes could meet."""

from __future__ import annotations

import logging
from collections import Counter
from copy import copy
from functools import lru_cache

import numpy as np
import pinocchio as pin

from rrc_ros.arm.description import exempt_pairs
from rrc_ros.arm.link_shapes import LinkShape
from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import BASE, Part, described, parts, tool_parts
from rrc_ros.arrays import Array, Indices
from rrc_ros.geometry.layout import Held, SceneObject, solid_at
from rrc_ros.geometry.pairs import Pairs
from rrc_ros.geometry.shape_table import shape_table

TRIES, NEVER_NEAR = 4000, 0.05
"""Parts of the arm that stay this far apart [m] in so many random poses cannot meet."""

RESTING = 0.003
"""A held thing may seem this deep in what it stands on [m], since no grasp is exact."""


class Body:
    """The shapes that no scene changes: the `parts`, those that move first, then the `furniture`.

    Attributes:
        links: The link of each shape.
        reach: The most that each moving part moves as each joint turns [m/rad], (parts, joints).
        pairs: The shapes that could meet, the one nearer the tool first, shape (pairs, 2).
        allowance: How far each pair may overlap, since it does at home and its links do not [m].
        held: How many of the first `parts` are those of a held thing.
    """

    def __init__(self, arm: Arm, fingers: float | None) -> None:
        self.parts = tuple(sorted(parts(arm, fingers), key=lambda part: part.body == BASE))
        self.furniture = list(furniture(arm).values())
        self.links = [part.link for part in self.parts]
        self.links += [link for link, _ in described(arm).furniture]
        self.reach = np.array([_reach(arm, part) for part in self.parts if part.body != BASE])
        shapes = shape_table(self.parts, self.furniture)
        bodies, exempt = shapes.kinds[:, 0], exempt_pairs(arm.urdf)
        is_part = np.arange(len(bodies)) < len(self.parts)
        pairs = np.argwhere(bodies[:, None] - bodies > is_part)  # Neighbours are made to meet.
        names = [frozenset((self.links[a], self.links[b])) for a, b in pairs]
        unchecked = Pairs(arm, shapes, pairs, self.reach, np.zeros(len(pairs)))

        at_home = unchecked.gaps(np.array([arm.profile.home]), within=0.01)[:, 0]
        excess = np.pad([part.excess for part in self.parts], (0, len(self.furniture)))
        own = is_part[pairs[:, 1]]
        # The first body may turn inside what it is mounted on. Other furniture is always solid.
        mounted = own | (bodies[pairs[:, 0]] == 0)
        allowance = np.where(mounted & (at_home < 0), excess[pairs].sum(axis=1), 0)
        joined = {names[i] for i in np.flatnonzero(mounted & (at_home + allowance < 0))} - exempt
        for name in sorted(map(sorted, joined)):
            logging.getLogger(__name__).warning(
                "%s overlap at `home`, so they are taken to be built that way and never tested. "
                "If they are, list them in an SRDF; if not, mend their shapes.",
                " and ".join(name),
            )
        kept = np.array([name not in exempt for name in names], dtype=bool)
        kept &= ~(mounted & np.array([name in joined for name in names], dtype=bool))
        tried = np.random.default_rng(0).uniform(arm.lower, arm.upper, (TRIES, arm.dof))
        far = np.flatnonzero(kept & own)
        for some in np.split(tried, [40, 400]):  # Most that ever come near soon do.
            far = far[unchecked.gaps(some, far, NEVER_NEAR).min(axis=1) >= NEVER_NEAR]
        kept[far] = False
        self.pairs: Indices = pairs[kept]
        self.allowance: Array = allowance[kept]
        self.held = 0

    def with_load(self, arm: Arm, load: list[Part]) -> Body:
        """The same with the parts of a held thing, which may touch the hand and the wrist."""
        body, count = copy(self), len(load)
        body.parts, body.held = (*load, *self.parts), count
        body.links = [part.link for part in load] + self.links
        body.reach = np.vstack([[_reach(arm, part) for part in load], self.reach])
        bodies = np.array([part.body for part in body.parts] + [BASE] * len(self.furniture))
        others = np.flatnonzero(bodies < max(arm.dof - 2, 0))
        added = np.array([(part, other) for part in range(count) for other in others], dtype=int)
        body.pairs = np.vstack([added.reshape(-1, 2), self.pairs + count])
        resting = np.tile(RESTING * (others >= len(body.parts)), count)
        body.allowance = np.append(resting, self.allowance)
        return body


@lru_cache(maxsize=16)
def shared_body(arm: Arm, fingers: float | None = None) -> Body:
    """The one `Body` of `arm`, with its `fingers` as in a `Layout`."""
    return Body(arm, fingers)


@lru_cache(maxsize=16)
def loaded_body(arm: Arm, fingers: float | None, held: Held, thing: SceneObject) -> Body:
    """That `Body` with a `thing` in its gripper."""
    shape = LinkShape(thing.shape, 2 * thing.half, pin.SE3(held.frame), thing.triangles)
    return shared_body(arm, fingers).with_load(arm, tool_parts(arm, f"the {held.name}", shape))


@lru_cache(maxsize=16)
def furniture(arm: Arm) -> dict[str, SceneObject]:
    """The solids that the URDF fixes around the arm, named after their links."""
    found, seen = {}, Counter[str]()
    for link, (kind, size, pose, triangles) in described(arm).furniture:
        seen[link] += 1
        keys = solid_at(pose, shape=kind, size=tuple(size.tolist()), triangles=triangles)
        name = link if seen[link] == 1 else f"{link} ({seen[link]})"
        found[name] = SceneObject.model_construct(**keys)
    return found


def _reach(arm: Arm, part: Part) -> Array:
    """The farthest that a corner of `part` can be from each joint's axis [m], shape (joints,)."""
    reach, points, beyond = np.zeros(arm.dof), part.corners, 0.0
    for joint in range(part.body, -1, -1):
        axis, placement = arm.chain.axes[joint], arm.chain.placements[joint]
        along = np.outer(points @ axis, axis)
        beyond = np.linalg.norm(points - along, axis=1) + beyond
        reach[joint] = np.max(beyond)
        # A point's foot on the axis is fixed in the body before, and the rest turns about it.
        points = along @ placement[:3, :3].T + placement[:3, 3]
    return reach
