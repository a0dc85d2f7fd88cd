"""Signed distances from the whole arm to the table, the obstacles and itself."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arm.kinematics import Poses, cross
from rrc_ros.arrays import Array
from rrc_ros.planning.body import shared_body
from rrc_ros.planning.solids import Solids
from rrc_ros.reward.task import Task

MARGINS = {"table": 0.015, "obstacle": 0.02, "person": 0.08, "itself": 0.01}
"""The room that plans leave [m]."""


class Clearance:
    """Every pair of things that must not touch: a sphere of the arm and a solid, or two links.

    Attributes:
        margins: The room that plans leave in each pair [m], shape (pairs,).
        groups: A number that the pairs with the same `names` share, shape (pairs,).
    """

    def __init__(self, task: Task) -> None:
        self.arm, self.body, self.solids = task.arm, shared_body(task.arm), Solids(task.scene)
        body, spheres, solids = self.body, len(self.body.radii), len(self.solids.names)
        self._scene_pairs = spheres * solids
        # A body that only turns on the table may stand in it, and can get no deeper.
        self._radii = np.tile(body.radii, (solids, 1))
        self._radii[0, body.level] = -1e3
        self._moving = np.concatenate([np.tile(body.bodies, solids), [a.body for a, _ in body.pairs]])
        self._still = np.concatenate([np.full(self._scene_pairs, -1), [b.body for _, b in body.pairs]])
        links = np.unique(body.links, return_inverse=True)[1]
        self.groups = np.concatenate(
            [
                (links + spheres * np.arange(solids)[:, None]).ravel(),
                self._scene_pairs + np.arange(len(body.pairs)),
            ]
        )
        self.margins: Array = np.repeat(
            [MARGINS[role] for role in (*self.solids.roles, "itself")],
            [spheres] * solids + [len(body.pairs)],
        )

    def measure(self, poses: Poses) -> Gaps:
        """The distance in every pair."""
        centres = self.body.centres(poses)
        points, apart, between_links = self.body.nearest(centres)
        to_scene = self.solids.distances(centres[..., : len(self.body.radii)]) - self._radii
        distances = np.concatenate([to_scene.reshape(len(poses.q), -1), between_links], axis=1)
        return Gaps(poses, distances, centres, points, apart)

    def gradients(self, gaps: Gaps, poses: NDArray[np.intp], pairs: NDArray[np.intp]) -> Array:
        """Of `gaps.distances[poses, pairs]` [m/rad], shape (m, joints)."""
        points, normals = np.empty((2, len(pairs), 3))
        scene = pairs < self._scene_pairs
        solid, sphere = np.divmod(pairs[scene], len(self.body.radii))
        points[scene] = gaps.centres[:, poses[scene], sphere].T
        normals[scene] = self.solids.normals(points[scene], solid)
        own = (slice(None), poses[~scene], pairs[~scene] - self._scene_pairs)
        points[~scene], normals[~scene] = gaps.points[own].T, gaps.apart[own].T
        normals /= np.sqrt((normals**2).sum(axis=1, keepdims=True)) + 1e-12
        moments = cross(points[:, None] - gaps.poses.origins[poses], normals[:, None])
        joints = np.arange(self.arm.dof)
        between = (joints > self._still[pairs, None]) & (joints <= self._moving[pairs, None])
        return np.asarray(np.einsum("mjx,mjx->mj", moments, gaps.poses.axes[poses]) * between)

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
        distances: [m], negative in collision, shape (n, pairs).
        centres, points, apart: As `Body.centres` and `Body.nearest` give them.
    """

    poses: Poses
    distances: Array
    centres: Array
    points: Array
    apart: Array
