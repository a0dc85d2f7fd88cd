"""A few convex hulls, of few corners each, that together enclose a mesh closely."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from rrc_ros.arrays import Array

FEW = 100
"""A hull with no more corners is kept as it is."""

HOLES = 0.05
"""The share of a hull that may bridge deeper places, such as bolt holes and seams."""

_MESH_SAMPLES, _HULL_SAMPLES = 20_000, 400
_SHAVE = 2e-4  # A cut along a face passes just outside it [m].


class Hull(NamedTuple):
    """Its corners [m], shape (n, 3), and about how far it stands out of the mesh [m]."""

    points: Array
    excess: float


class _Piece(NamedTuple):
    excess: float
    cuts: Array
    corners: Array


def cover(corners: Array, tolerance: float, most: int) -> list[Hull]:
    """At `most` so many hulls around a mesh (triangles, 3, 3), out by up to `tolerance` [m].

    The piece whose hull stands out most is cut in two, through that place or the mesh under it.
    """
    volume = np.linalg.det(corners).sum() / 6
    if abs(volume) > 0.999 * _hull(corners).volume:
        return [thinned(corners, tolerance / 2)]
    surface, normals = _samples(corners, _MESH_SAMPLES)
    tree, normals = KDTree(surface), normals * (-1 if volume < 0 else 1)

    def measured(piece: Array) -> _Piece:
        places, _ = _samples(piece.reshape(-1, 3)[_hull(piece).simplices], _HULL_SAMPLES)
        gaps, nearest = tree.query(places, eps=0.1)
        # A cut face lies inside the mesh, and a place between two samples lies on it.
        gaps = np.minimum(gaps, 2 * ((places - surface[nearest]) * normals[nearest]).sum(axis=1))
        under = nearest[gaps.argmax()]
        cuts = np.array([places[gaps.argmax()], surface[under] + _SHAVE * normals[under]])
        return _Piece(max(float(np.quantile(gaps, 1 - HOLES)), 0.0), cuts, piece)

    pieces = [measured(corners)]
    while len(pieces) < most and pieces[-1].excess > tolerance / 2:
        _, cuts, piece = pieces[-1]
        if not (halves := _best_cut(piece, cuts)):
            break
        pieces = sorted([*pieces[:-1], *map(measured, halves)], key=lambda each: each.excess)
    hulls = [(thinned(piece.corners, tolerance / 2), piece.excess) for piece in pieces]
    return [Hull(hull.points, hull.excess + excess) for hull, excess in hulls]


def thinned(corners: Array, tolerance: float) -> Hull:
    """Some of the `corners` (..., 3), moved outward by up to `tolerance` [m] to enclose all."""
    points = corners.reshape(-1, 3)
    if len(points) < 4:
        return Hull(points, 0.0)
    points = np.unique(points[_hull(points).vertices], axis=0)
    if len(points) <= FEW:
        return Hull(points, 0.0)
    centre = points.mean(axis=0)
    rays = points - centre
    size = float(np.linalg.norm(rays, axis=1).max())
    kept = np.unique((rays @ np.random.default_rng(0).normal(size=(3, 40))).argmax(axis=0))
    while len(kept) >= 4:
        planes = _hull(rays[kept]).equations
        growth = rays @ planes[:, :3].T / np.maximum(-planes[:, 3], 1e-12) - 1
        if (excess := max(float(growth.max()), 0.0) * size) <= tolerance:
            return Hull(centre + rays[kept] * (1 + excess / size), excess)
        wanted = np.setdiff1d(growth.argmax(axis=0)[growth.max(axis=0) * size > tolerance], kept)
        if not len(wanted):  # It is flat.
            break
        kept = np.append(kept, wanted)
    return Hull(points, 0.0)


def _hull(corners: Array) -> ConvexHull:
    """Joggled, so that a flat piece has one too."""
    points = corners.reshape(-1, 3)
    return ConvexHull(points if len(points) > 3 else np.vstack([points, points]), False, "QJ")


def _samples(corners: Array, count: int) -> tuple[Array, Array]:
    """Points spread evenly over some triangles, and the normal at each."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1) + 1e-20
    faces = areas.cumsum().searchsorted((np.arange(count) + 0.5) / count * areas.sum())
    shares = np.random.default_rng(0).dirichlet(np.ones(3), count)
    return (shares[:, None] @ corners[faces])[:, 0], (normals / areas[:, None])[faces]


def _best_cut(corners: Array, places: Array) -> list[Array]:
    """The halves with the smallest hulls, cut across an axis at one of `places` or halfway."""
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    # A few points of a fine mesh tell as much.
    points, few = _samples(corners, _HULL_SAMPLES)[0], len(corners) < _HULL_SAMPLES

    def volume(cut: tuple[int, float]) -> float:
        axis, at = cut
        if few:
            sides = [_clipped(corners, sign * (corners[..., axis] - at)) for sign in (1, -1)]
        else:
            sides = [points[sign * (points[:, axis] - at) > 0] for sign in (1, -1)]
        return sum(_hull(side).volume if side.size > 6 else np.inf for side in sides)

    cuts = [
        (axis, at)
        for axis in range(3)
        for at in (*places[:, axis], (low[axis] + high[axis]) / 2)
        if low[axis] + 1e-3 < at < high[axis] - 1e-3
    ]
    if not cuts:
        return []
    axis, at = min(cuts, key=volume)
    return [_clipped(corners, sign * (corners[..., axis] - at)) for sign in (1, -1)]


def _clipped(corners: Array, heights: Array) -> Array:
    """What lies above a plane, given the `heights` (triangles, 3) of the corners over it."""
    above = heights >= 0
    kept = [corners[above.all(axis=1)]]
    for count in (1, 2):
        rows = np.flatnonzero(above.sum(axis=1) == count)
        # The corner that is alone on its side comes first.
        order = ((above[rows] == (count == 1)).argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = corners[rows, order.T]
        at_a, at_b, at_c = heights[rows, order.T, None]
        ab, ac = a + (b - a) * at_a / (at_a - at_b), a + (c - a) * at_a / (at_a - at_c)
        triangles = [(a, ab, ac)] if count == 1 else [(ab, b, c), (ab, c, ac)]
        kept += [np.stack(triangle, axis=1) for triangle in triangles]
    return np.concatenate(kept)
