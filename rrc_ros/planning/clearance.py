"""Signed distances from the whole arm to the table, the obstacles and itself."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arm.kinematics import Poses, cross
from rrc_ros.arrays import Array
from rrc_ros.planning.body import Placed, Singles, shared_body
from rrc_ros.planning.solids import Solids
from rrc_ros.reward.task import Task

MARGINS = {"table": 0.015, "obstacle": 0.02, "person": 0.08, "itself": 0.01}
"""The room that plans leave [m]."""


class Clearance:
    """Every pair of things that must not touch: a sphere of the arm and a solid, or two links.

    Attributes:
        reach: The most that each distance changes as a joint turns [m/rad], shape (pairs, joints).
        groups: A number that the pairs with the same `names` share, shape (pairs,).
    """

    def __init__(self, task: Task) -> None:
        self.arm, self.body, self.solids = task.arm, shared_body(task.arm), Solids(task.scene)
        body, spheres, solids = self.body, len(self.body.radii), len(self.solids.names)
        self._scene_pairs = spheres * solids
        # A body that only turns on the table may stand in it, and can get no deeper.
        self._radii = np.tile(body.radii, solids)[:, None].astype(np.float32)
        self._radii[np.flatnonzero(body.level)] = -1e3
        links = np.unique(body.links, return_inverse=True)[1]
        self.groups = np.concatenate(
            [
                (links + spheres * np.arange(solids)[:, None]).ravel(),
                self._scene_pairs + np.arange(len(body.pairs)),
            ]
        )
        self.reach: Array = np.vstack([*[body.reach] * solids, body.pair_reach])
        self._margins = np.repeat(
            [MARGINS[role] for role in (*self.solids.roles, "itself")],
            [spheres] * solids + [len(body.pairs)],
        )

    def margins(self, ends: Singles) -> Singles:
        """The room to leave in each pair [m], from its distances at a motion's ends, (pairs, 2).

        A gap that is narrow at both ends may be so by design, and two of the arm's own links
        that are close at either end may not be able to part.
        """
        usual = ends.max(axis=1)
        usual[self._scene_pairs :] = np.maximum(ends[self._scene_pairs :].min(axis=1), 0.002)
        return np.asarray(np.minimum(usual, self._margins, dtype=ends.dtype))

    def measure(self, poses: Poses) -> Gaps:
        """The distance in every pair."""
        placed = self.body.place(poses)
        distances = np.empty((len(self.reach), len(poses.q)), dtype=np.float32)
        to_scene = distances[: self._scene_pairs]
        self.solids.distances(
            placed.centres.reshape(4, -1), to_scene.reshape(len(self.solids.names), -1)
        )
        to_scene -= self._radii
        distances[self._scene_pairs :] = placed.distances
        return Gaps(poses, distances, placed)

    def gradients(self, gaps: Gaps, pairs: NDArray[np.intp], poses: NDArray[np.intp]) -> Array:
        """Of `gaps.distances[pairs, poses]` [m/rad], shape (m, joints)."""
        solid, sphere = np.divmod(np.minimum(pairs, self._scene_pairs - 1), len(self.body.radii))
        centres = gaps.placed.centres[:, sphere, poses].astype(float)
        points, normals = centres[:3], self.solids.normals(centres, solid)
        own = np.flatnonzero(pairs >= self._scene_pairs)
        cells = (slice(None), pairs[own] - self._scene_pairs, poses[own])
        points[:, own], normals[:, own] = gaps.placed.points[cells], gaps.placed.apart[cells]
        normals /= np.sqrt((normals * normals).sum(axis=0)) + 1e-12
        wrenches = np.hstack([cross(points.T, normals.T), normals.T])
        return np.asarray(
            (gaps.twists[poses] @ wrenches[:, :, None])[..., 0] * (self.reach[pairs] > 0)
        )

    def names(self, pair: int) -> tuple[str, str]:
        """The link, and what it must not touch."""
        if pair >= self._scene_pairs:
            first, second = self.body.pairs[pair - self._scene_pairs]
            return first.link, second.link
        solid, sphere = divmod(pair, len(self.body.radii))
        return self.body.links[sphere], f"the {self.solids.names[solid]}"


@dataclass(frozen=True, eq=False)
class Gaps:
    """The arm's clearance in n poses.

    Attributes:
        distances: [m], negative in collision, shape (pairs, n).
    """

    poses: Poses
    distances: Singles
    placed: Placed

    @property
    def twists(self) -> Array:
        """Each joint's axis and its moment about the base's origin, shape (n, joints, 6)."""
        return np.concatenate([self.poses.axes, cross(self.poses.origins, self.poses.axes)], axis=2)
