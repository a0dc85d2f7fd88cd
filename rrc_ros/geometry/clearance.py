"""Signed distances from the whole arm to the table, the obstacles and itself."""

from __future__ import annotations

import numpy as np

from rrc_ros._native import Geometry, Solid
from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array, Indices, Singles
from rrc_ros.geometry.body import compiled_pairs, shared_body
from rrc_ros.geometry.layout import Layout, SceneObject

MARGINS = {"table": 0.015, "obstacle": 0.02, "person": 0.08, "itself": 0.01}
"""The room that plans leave [m]."""


class Clearance:
    """Every pair of things that must not touch: a sphere of the arm and a solid, or two links.

    Attributes:
        reach: The most that each distance changes as a joint turns [m/rad], shape (pairs, joints).
        groups: A number that the pairs with the same `names` share, shape (pairs,).
        people: The pairs of a link and a person.
    """

    def __init__(self, arm: Arm, layout: Layout) -> None:
        body, things = shared_body(arm), layout.obstacles
        self.arm, self._body, self._solids = arm, body, ("table", *things)
        self._geometry = Geometry(
            arm.dof,
            body.spheres,
            layout.table.height,
            [solid(thing) for thing in things.values()],
            compiled_pairs(body.pairs),
        )
        spheres, solids = len(body.spheres), len(self._solids)
        self._scene_pairs = spheres * solids
        links = np.unique(body.links, return_inverse=True)[1]
        self.groups = np.concatenate(
            [
                (links + spheres * np.arange(solids)[:, None]).ravel(),
                self._scene_pairs + np.arange(len(body.pairs)),
            ]
        )
        self.reach: Array = np.vstack([*[body.reach] * solids, body.pair_reach])
        roles = ("table", *(thing.role for thing in things.values()), "itself")
        counts = [spheres] * solids + [len(body.pairs)]
        self._margins = np.repeat([MARGINS[role] for role in roles], counts)
        self.people: Indices = np.flatnonzero(np.repeat(roles, counts) == "person")

    def margins(self, ends: Singles) -> Singles:
        """The room to leave in each pair [m], from its distances at a motion's ends, (pairs, 2).

        A gap that is narrow at both ends may be so by design, and two of the arm's own links
        that are close at either end may not be able to part.
        """
        usual = np.maximum(*ends.T)
        usual[self._scene_pairs :] = np.maximum(ends[self._scene_pairs :].min(axis=1), 0.002)
        return np.asarray(np.minimum(usual, self._margins, dtype=ends.dtype))

    def distances(self, poses: Poses) -> Singles:
        """In every pair [m], negative in collision, shape (pairs, n)."""
        return self._geometry.distances(poses.frames)

    def gradients(self, poses: Poses, pairs: Indices, nodes: Indices) -> Array:
        """Of `distances(poses)[pairs, nodes]` [m/rad], shape (m, joints)."""
        return self._geometry.gradients(poses.frames, poses.axes, pairs, nodes)

    def names(self, pair: int) -> tuple[str, str]:
        """The link, and what it must not touch."""
        if pair >= self._scene_pairs:
            first, second = self._body.pairs[pair - self._scene_pairs]
            return first.link, second.link
        thing, sphere = divmod(pair, len(self._body.spheres))
        return self._body.links[sphere], f"the {self._solids[thing]}"


def solid(thing: SceneObject) -> Solid:
    """`thing` as a signed distance field."""
    x, y, z = (extent / 2 for extent in thing.size)
    half, rim, ball = {
        "box": ((x, y, z), 0.0, 0.0),
        "cylinder": ((0.0, 0.0, z), x, 0.0),
        "sphere": ((0.0, 0.0, 0.0), 0.0, x),
    }[thing.shape]
    return Solid(thing.position, thing.yaw, half, rim, ball)
