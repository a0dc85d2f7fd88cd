"""The signed distance between two convex shapes, after Gilbert, Johnson and Keerthi.

Every result is the separation that was measured along some direction. So it is never more than
the true distance, whatever rounding does and however early the search ends.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.kernels.vectors import (
    add,
    cross,
    dot,
    norm,
    placed,
    scaled,
    sub,
    unit,
    unrotated,
    vector_at,
)

if TYPE_CHECKING:
    from rrc_ros.arrays import Array
    from rrc_ros.kernels.vectors import Frame, Vector

    Convex = tuple[int, Vector, int, int]  # A kind, half its extents, and a range of points.
    Contact = tuple[float, Vector, Vector]  # A gap, the way to widen it, and a point of the first.

BOX = 0
CYLINDER = 1
HULL = 2
TRIANGLE = 3
MESH = 4

PRECISION = 1e-6
"""Of a distance [m]."""

LIFT = 1e-3
"""How far overlapping shapes are parted to find a shorter way out [m]."""


def support(points: Array, shape: Convex, way: Vector) -> Vector:
    """The point of `shape` that lies farthest along `way`, in its own frame."""
    kind, half, first, last = shape
    if kind == HULL:  # It has as many points for each octant of directions.
        count = (last - first) // 8
        first += count * (4 * int(way[0] > 0) + 2 * int(way[1] > 0) + int(way[2] > 0))
        last = first + count
    if kind >= HULL:
        best, most = first, -np.inf
        for i in range(first, last):
            along = dot(vector_at(points, i, 0), way)
            if along > most:
                best, most = i, along
        return vector_at(points, best, 0)
    z = math.copysign(half[2], way[2])
    if kind == CYLINDER:
        factor = half[0] / (math.sqrt(way[0] * way[0] + way[1] * way[1]) + 1e-300)
        return way[0] * factor, way[1] * factor, z
    return math.copysign(half[0], way[0]), math.copysign(half[1], way[1]), z


def off_box(point: Vector, half: Vector) -> Vector:
    """To `point` from the nearest one of a box around the origin."""
    return (
        math.copysign(max(abs(point[0]) - half[0], 0.0), point[0]),
        math.copysign(max(abs(point[1]) - half[1], 0.0), point[1]),
        math.copysign(max(abs(point[2]) - half[2], 0.0), point[2]),
    )


def nearest_shares(w: Vector, u: Vector, v: Vector) -> tuple[float, float]:
    """The s and t of w + s u + t v nearest the origin: inside that triangle, or else along u."""
    uu, uv, vv, wu, wv = dot(u, u), dot(u, v), dot(v, v), dot(w, u), dot(w, v)
    area, s, t = uu * vv - uv * uv, uv * wv - vv * wu, uv * wu - uu * wv
    if area > 1e-13 * uu * vv and s >= 0 and t >= 0 and s + t <= area:
        return s / area, t / area
    return min(max(-wu / (uu + 1e-300), 0.0), 1.0), 0.0


def holds_origin(w: Vector, p: Vector, q: Vector, r: Vector) -> bool:
    """Whether the tetrahedron with the corner `w` and the edges `p`, `q` and `r` does."""
    volume = dot(p, cross(q, r))
    sign = -math.copysign(1.0, volume)
    s, t, u = sign * dot(w, cross(q, r)), sign * dot(w, cross(r, p)), sign * dot(w, cross(p, q))
    return abs(volume) > 1e-18 and s >= 0 and t >= 0 and u >= 0 and s + t + u <= abs(volume)


def separation(
    points: Array, a: Convex, frame: Frame, b: Convex, way: Vector, enough: float, slack: float
) -> Contact:
    """Of `a`, at `frame` in that of `b`, starting from a guess of the `way` from `b` to `a`.

    It stops at `enough`, or within `slack` [m] of the distance. An overlap gives 0 or less.
    """
    normal = unit(way)
    point = placed(frame, support(points, a, scaled(unrotated(frame, normal), -1.0)))
    nearest = sub(point, support(points, b, normal))
    gap = dot(normal, nearest)
    # A triangle in the difference of the shapes, and the points of `a` that its corners came from.
    p, q, r, from_p, from_q, from_r = nearest, nearest, nearest, point, point, point
    for _ in range(64):
        if gap >= enough:
            break
        most = norm(nearest)
        if not most - max(gap, 0.0) > slack:
            break
        tried = scaled(nearest, 1 / most)
        from_w = placed(frame, support(points, a, scaled(unrotated(frame, tried), -1.0)))
        w = sub(from_w, support(points, b, tried))
        if dot(tried, w) > gap:
            gap = dot(tried, w)
            normal = tried
        if gap >= enough or most - gap <= slack:
            break
        if gap <= 0 and holds_origin(w, sub(p, w), sub(q, w), sub(r, w)):
            break
        least, kept = most * most, (p, q, from_p, from_q)
        for face in ((p, q, from_p, from_q), (q, r, from_q, from_r), (r, p, from_r, from_p)):
            u = sub(face[0], w)
            v = sub(face[1], w)
            s, t = nearest_shares(w, u, v)
            found = add(w, add(scaled(u, s), scaled(v, t)))
            if dot(found, found) < least:
                least = dot(found, found)
                nearest, kept = found, face
                point = add(scaled(from_w, 1 - s - t), add(scaled(face[2], s), scaled(face[3], t)))
        if least >= most * most:
            break
        p, q, r, from_p, from_q, from_r = w, kept[0], kept[1], from_w, kept[2], kept[3]
    return gap, normal, point


def penetration(points: Array, a: Convex, frame: Frame, b: Convex, found: Contact) -> Contact:
    """The shortest way out of an overlap that `separation` has `found`, or nearly.

    The shapes are parted along the best way known. The normal between them is then a better one.
    """
    best, side = found, unit(off_box(frame[3], (0.0, 0.0, np.inf)))
    if b[0] == TRIANGLE:
        corner = vector_at(points, b[2], 0)
        u, v = vector_at(points, b[2] + 1, 0), vector_at(points, b[2] + 2, 0)
        side = cross(sub(u, corner), sub(v, corner))
    for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), side):
        for sign in (1.0, -1.0):
            tried = separation(points, a, frame, b, scaled(axis, sign), -np.inf, 0.0)
            if tried[0] > best[0]:
                best = tried
    for _ in range(12):
        shift = scaled(best[1], LIFT - best[0])
        parted = frame[0], frame[1], frame[2], add(frame[3], shift)
        gap, normal, point = separation(points, a, parted, b, best[1], np.inf, PRECISION / 10)
        gain: float = gap - dot(normal, shift) - best[0]
        if gain > -PRECISION:
            best = best[0] + gain, normal, sub(point, shift)
        if not gain > PRECISION:
            break
    return best
