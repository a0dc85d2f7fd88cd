"""Parts and solids as the arrays that the kernels take."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from rrc_ros.arm.meshes import unpack
from rrc_ros.arm.shapes import BASE, Part
from rrc_ros.arrays import Array, Indices
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.kernels.convex import BOX, CYLINDER, HULL, MESH
from rrc_ros.kernels.gaps import LEAF


class ShapeTable(NamedTuple):
    """One row for each shape, those that move first.

    Attributes:
        frames: In its body's, shape (n, 4, 4).
        kinds: Its body, its kind, where its points begin and end, and where its boxes begin.
        sizes: Half its extents, and how far it reaches from its centre [m]; then its `radius`.
        points: The corners of hulls by octant, and of meshes' triangles in their trees' order.
        boxes: Centres and half extents. In each mesh's tree, box k holds boxes 2k and 2k + 1.
    """

    frames: Array
    kinds: Indices
    sizes: Array
    points: Array
    boxes: Array


def shape_table(parts: tuple[Part, ...], solids: Sequence[SceneObject]) -> ShapeTable:
    """`parts`, then `solids`. Only new meshes take time."""
    own, ranges = _own(parts, tuple(solid.triangles for solid in solids if solid.triangles))
    kinds, sizes = np.zeros((len(solids), 5), dtype=np.intp), np.zeros((len(solids), 5))
    for kind, size, solid in zip(kinds, sizes, solids, strict=True):
        kind[:2] = BASE, {"cylinder": CYLINDER, "mesh": MESH}.get(solid.shape, BOX)
        if solid.shape == "sphere":
            size[4] = solid.half[0]
        else:
            size[:3] = solid.half
    kinds[kinds[:, 1] == MESH, 2:] = ranges
    frames = np.array([*own.frames, *(solid.frame for solid in solids)])
    return own._replace(
        frames=frames, kinds=np.vstack([own.kinds, kinds]), sizes=np.vstack([own.sizes, sizes])
    )


@lru_cache(maxsize=8)
def _own(parts: tuple[Part, ...], meshes: tuple[str, ...]) -> tuple[ShapeTable, Indices]:
    """The rows of `parts` with all points and boxes, and the last three `kinds` of the `meshes`."""
    trees = [_tree(mesh) for mesh in meshes]
    points = [_by_octant(part) for part in parts]
    points += [corners for corners, _ in trees]
    boxes = [np.zeros((1, 6)), *(tree for _, tree in trees)]
    edges, roots = np.cumsum([0, *map(len, points)]), np.cumsum(list(map(len, boxes)))
    kinds, sizes = [], []
    for part, first, last in zip(parts, edges, edges[1:], strict=False):
        kind = CYLINDER if part.cylinder else BOX if part.points is None else HULL
        reach = np.linalg.norm(part.corners - part.pose.translation, axis=1).max()
        kinds.append((part.body, kind, first, last, 0))
        sizes.append((*part.half, reach, part.radius))
    frames = np.array([part.pose.homogeneous for part in parts])
    table = ShapeTable(frames, np.array(kinds), np.array(sizes), *map(np.vstack, (points, boxes)))
    return table, np.c_[edges[len(parts) : -1], edges[len(parts) + 1 :], roots[:-1]]


@lru_cache(maxsize=512)  # A grip changes only the fingers, and must not keep the arm waiting.
def _by_octant(part: Part) -> Array:
    """For each octant of directions, equally many of its points: all that no other one outdoes."""
    if (points := part.points) is None:
        return np.empty((0, 3))
    lists = []
    for signs in product((-1, 1), repeat=3):
        signed = np.unique(points * signs, axis=0)
        lists.append(signed[(signed[:, None] <= signed).all(axis=2).sum(axis=1) == 1] * signs)
    return np.vstack([np.resize(each, (max(map(len, lists)), 3)) for each in lists])


@lru_cache(maxsize=1024)
def _tree(mesh: str) -> tuple[Array, Array]:
    """The corners (n, 3) and the boxes of a packed mesh, halved again and again across its length.

    Some triangles come twice, so that all halves are equal.
    """
    corners = unpack(mesh)
    depth = max(int(np.ceil(np.log2(len(corners) / LEAF))), 0)
    order: Indices = np.arange(LEAF << depth) % len(corners)
    centres = corners.mean(axis=1)
    for level in range(depth):
        order = order.reshape(1 << level, -1)
        held = centres[order]
        longest = np.ptp(held, axis=1).argmax(axis=1)
        along = held[np.arange(len(held)), :, longest]
        order = np.take_along_axis(order, along.argpartition(order.shape[1] // 2, axis=1), axis=1)
    leaves = corners[order].reshape(1 << depth, -1, 3)
    lows, highs = [leaves.min(axis=1)], [leaves.max(axis=1)]
    for _ in range(depth):
        lows.insert(0, np.minimum(lows[0][::2], lows[0][1::2]))
        highs.insert(0, np.maximum(highs[0][::2], highs[0][1::2]))
    low, high = np.vstack([lows[0], *lows]), np.vstack([highs[0], *highs])  # There is no box 0.
    return leaves.reshape(-1, 3), np.hstack([high + low, high - low]) / 2
