"""The gaps between the arm's parts and all that they must not touch, and their slopes.

`geometry.shape_table` and `geometry.pairs` say what the arrays hold.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.kernels.chain import move_bodies
from rrc_ros.kernels.convex import BOX, MESH, PRECISION, TRIANGLE, off_box, penetration, separation
from rrc_ros.kernels.vectors import (
    composed,
    cross,
    dot,
    frame_at,
    norm,
    placed,
    put_frame,
    rotated,
    seen_from,
    sub,
    unrotated,
    vector_at,
)

if TYPE_CHECKING:
    from rrc_ros.arrays import Array, Indices
    from rrc_ros.kernels.convex import Contact, Convex
    from rrc_ros.kernels.vectors import Frame

    Shapes = tuple[Array, Indices, Array, Array, Array]
    Pairs = tuple[Indices, Array, Indices, Array]
    Joints = tuple[Array, Array]
    State = tuple[Array, Array, Array]

LEAF = 4
"""The triangles in each of a mesh's smallest boxes."""

ROUGHLY = 2e-5
"""The precision of the gaps that an optimizer gets [m]."""

DEEP = -0.01
"""An optimizer need not know whether another triangle of a mesh is deeper than this [m]."""


def convex_at(shapes: Shapes, i: int) -> Convex:
    kinds, sizes = shapes[1], shapes[2]
    return kinds[i, 1], vector_at(sizes, i, 0), kinds[i, 2], kinds[i, 3]


def to_mesh(
    shapes: Shapes, a: Convex, frame: Frame, mesh: int, enough: float, deep: float, slack: float
) -> Contact:
    """`separation` from the nearest triangle, or from the first that is nearer than `deep`."""
    kinds, points, boxes = shapes[1], shapes[3], shapes[4]
    first, root = kinds[mesh, 2], kinds[mesh, 4]
    leaves = (kinds[mesh, 3] - first) // (3 * LEAF)
    best: Contact = enough + slack, (0.0, 0.0, 1.0), frame[3]
    waiting = [(-np.inf, 1)]
    while waiting and best[0] >= deep:
        bound, node = waiting.pop()
        if bound >= best[0] - slack:
            continue
        if node >= leaves:
            for i in range(LEAF):
                corner = first + 3 * (LEAF * (node - leaves) + i)
                b = TRIANGLE, (0.0, 0.0, 0.0), corner, corner + 3
                way = sub(frame[3], vector_at(points, corner, 0))
                found = separation(points, a, frame, b, way, best[0], slack)
                if found[0] <= 0 and found[0] < best[0] and deep <= 0:
                    found = penetration(points, a, frame, b, found)
                if found[0] < best[0]:
                    best = found
            continue
        for child in (2 * node, 2 * node + 1):
            centre = sub(frame[3], vector_at(boxes, root + child, 0))
            box = BOX, vector_at(boxes, root + child, 3), 0, 0
            shifted, way = (frame[0], frame[1], frame[2], centre), off_box(centre, box[1])
            apart = separation(points, a, shifted, box, way, best[0] - slack, slack)[0]
            waiting.append((apart, child))
        if waiting[-1][0] > waiting[-2][0]:  # The nearer goes first.
            waiting[-1], waiting[-2] = waiting[-2], waiting[-1]
    return best[0] - slack, best[1], best[2]


def contact(
    shapes: Shapes, pairs: Pairs, now: State, pair: int, enough: float, deep: float, slack: float
) -> Contact:
    """Of a `pair` as it is `now`, in the base frame. It is too small by up to `slack`.

    It is only a bound once it is over `enough`, and may be one once it is under `deep`.
    """
    i = pairs[0][pair, 0]
    j = pairs[0][pair, 1]
    girth = pairs[1][pair]
    other = frame_at(now[1], j)
    centre = now[1][i, 0, 3], now[1][i, 1, 3], now[1][i, 2, 3]
    way = off_box(unrotated(other, sub(centre, other[3])), vector_at(shapes[2], j, 0))
    bound: float = norm(way) - shapes[2][i, 3] - girth
    if not bound < max(enough, 0.0):  # NaN ends here too.
        return bound, (0.0, 0.0, 0.0), centre
    frame = seen_from(other, frame_at(now[1], i))
    a = convex_at(shapes, i)
    b = convex_at(shapes, j)
    if b[0] == MESH:
        found = to_mesh(shapes, a, frame, j, enough + girth, deep + girth, slack)
    else:
        if dot(vector_at(now[2], pair, 0), vector_at(now[2], pair, 0)):
            way = vector_at(now[2], pair, 0)
        found = separation(shapes[3], a, frame, b, way, enough + girth, slack)
        if found[0] <= 0 and found[0] < enough + girth and min(deep, deep + girth) < 0:
            found = penetration(shapes[3], a, frame, b, found)
        now[2][pair, 0], now[2][pair, 1], now[2][pair, 2] = found[1]
    return found[0] - girth, rotated(other, found[1]), placed(other, found[2])


def new_state(joints: Joints, shapes: Shapes, pairs: Pairs) -> State:
    """Room for the bodies' frames, the shapes' frames, and each pair's latest normal."""
    return np.empty((len(joints[1]), 4, 4)), shapes[0].copy(), np.zeros((len(pairs[1]), 3))


def move_parts(joints: Joints, shapes: Shapes, q: Array, now: State) -> None:
    """Make `now` the state at `q` (joints,)."""
    move_bodies(joints[0], joints[1], q, now[0], 0)
    homes, kinds = shapes[0], shapes[1]
    for i in range(len(kinds)):
        if kinds[i, 0] < 0:
            break
        put_frame(now[1], i, composed(frame_at(now[0], kinds[i, 0]), frame_at(homes, i)))


def slope(
    joints: Joints, shapes: Shapes, pairs: Pairs, bodies: Array, pair: int, at: Contact, joint: int
) -> float:
    """Of the gap `at` a pair, as a joint turns [m/rad]."""
    if not shapes[1][pairs[0][pair, 1], 0] < joint <= shapes[1][pairs[0][pair, 0], 0]:
        return 0.0
    body = frame_at(bodies, joint)
    return dot(at[1], cross(rotated(body, vector_at(joints[1], joint, 0)), sub(at[2], body[3])))


# pythran export measure(TABLES, ROWS, int[:], float, bool)
def measure(
    joints: Joints,
    shapes: Shapes,
    pairs: Pairs,
    q: Array,
    which: Indices,
    enough: float,
    slopes: bool,
) -> Array:
    """The gaps of `which` pairs at `q` (n, joints), then any `slopes`: (1 or more, which, n)."""
    n, count = q.shape
    found = np.empty((1 + count if slopes else 1, len(which), n))
    now = new_state(joints, shapes, pairs)
    for pose in range(n):
        move_parts(joints, shapes, q[pose], now)
        for row in range(len(which)):
            at = contact(shapes, pairs, now, which[row], enough, -np.inf, PRECISION)
            found[0, row, pose] = at[0]
            for j in range(len(found) - 1):
                found[1 + j, row, pose] = slope(joints, shapes, pairs, now[0], which[row], at, j)
    return found


# pythran export tightest(TABLES, ROWS, ROWS, ROWS, int, int, float)
def tightest(
    joints: Joints,
    shapes: Shapes,
    pairs: Pairs,
    q: Array,
    margins: Array,
    regained: Array,
    pieces: int,
    count: int,
    horizon: float,
) -> tuple[Array, Indices, Array]:
    """The `count` gaps with the least room beyond their margins, in each equal run of `q`.

    Args:
        margins: Each pair's usual one, those at the start and the goal, a factor, and the room
            beyond which it is left out; shape (pairs, 5).
        regained: What is added at each pose to the two ends', times that factor, shape (n, 2).
        horizon: The room that fills up the result, with no slope.

    Returns:
        The room, the least first; the index of the pose; and the slopes (pieces, count, joints).
    """
    n, dof = q.shape
    starts, reach = pairs[2], pairs[3]
    room, poses = np.full((pieces, count), horizon), np.zeros((pieces, count), dtype=np.intp)
    slopes = np.zeros((pieces, count, dof))
    now = new_state(joints, shapes, pairs)
    # A gap that was wide stays so until its parts have travelled far enough.
    travelled, known = np.zeros(len(reach)), np.full(len(margins), -np.inf)
    for pose in range(n):
        piece = pose // (n // pieces)
        move_parts(joints, shapes, q[pose], now)
        for group in range(len(reach)):
            for j in range(dof):
                travelled[group] += reach[group, j] * abs(q[pose, j] - q[max(pose - 1, 0), j])
            for pair in range(starts[group], starts[group + 1]):
                bar = min(room[piece, count - 1], margins[pair, 4])
                if known[pair] - travelled[group] >= bar:
                    continue
                early = margins[pair, 1] + margins[pair, 3] * regained[pose, 0]
                late = margins[pair, 2] + margins[pair, 3] * regained[pose, 1]
                margin = min(margins[pair, 0], min(early, late))
                at = contact(shapes, pairs, now, pair, bar + margin, DEEP, ROUGHLY)
                known[pair] = at[0] - margins[pair, 0] + travelled[group]
                if at[0] - margin >= bar - ROUGHLY:
                    continue
                slot = count - 1
                while slot > 0 and room[piece, slot - 1] > at[0] - margin:
                    room[piece, slot] = room[piece, slot - 1]
                    poses[piece, slot] = poses[piece, slot - 1]
                    for j in range(dof):
                        slopes[piece, slot, j] = slopes[piece, slot - 1, j]
                    slot -= 1
                room[piece, slot], poses[piece, slot] = at[0] - margin, pose
                for j in range(dof):
                    slopes[piece, slot, j] = slope(joints, shapes, pairs, now[0], pair, at, j)
    return room, poses, slopes
