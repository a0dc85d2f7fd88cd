"""A way through clutter: RRT-Connect (Kuffner and LaValle, 2000), and then shortcuts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.kernels.sweep import first_touch

if TYPE_CHECKING:
    from rrc_ros.arrays import Array, Indices
    from rrc_ros.kernels.gaps import Joints, Pairs, Shapes

    Space = tuple[Joints, Shapes, Pairs, Array, float, float]  # With floors, stride and haste.

STEP = 1.0
"""The longest new branch of a tree [rad]."""

KEPT = 0.8
SHORTEST = 0.3
"""Of a branch that is blocked, this share of the clear part is kept if it is so long [rad]."""

DOMAIN = 3.0
REDRAWS = 8
"""A sample this far [rad] from a node that has been blocked is drawn again, up to so many times."""

WORTHWHILE = 0.005
"""The least that a shortcut must save [rad]."""


def uniform(seed: Indices) -> float:
    """The next of Lehmer's random numbers, from 0 to 1."""
    seed[0] = seed[0] * 48271 % 2147483647
    return float(seed[0] / 2147483647.0)


def apart(a: Array, i: int, b: Array, k: int) -> float:
    """The distance between the rows `a[i]` and `b[k]`."""
    total = 0.0
    for j in range(a.shape[1]):
        total += (a[i, j] - b[k, j]) ** 2
    return math.sqrt(total)


def copy_row(a: Array, i: int, into: Array, row: int) -> None:
    for j in range(a.shape[1]):
        into[row, j] = a[i, j]


def blend(a: Array, i: int, b: Array, k: int, share: float, into: Array, row: int) -> None:
    """Write the point that is a `share` of the way from `a[i]` to `b[k]` `into[row]`."""
    for j in range(a.shape[1]):
        into[row, j] = a[i, j] + share * (b[k, j] - a[i, j])


def clear_share(space: Space, a: Array, i: int, b: Array, k: int) -> float:
    """How much of the line from `a[i]` to `b[k]` is clear."""
    dof = a.shape[1]
    line, speeds = np.zeros((4, 1, dof)), np.empty((1, dof))
    for j in range(dof):
        line[0, 0, j], line[1, 0, j] = a[i, j], b[k, j] - a[i, j]
        speeds[0, j] = abs(line[1, 0, j])
    joints, shapes, pairs, floors, stride, haste = space
    return first_touch(joints, shapes, pairs, line, speeds, floors, 2.0, stride, haste)[1]


def nearest_node(nodes: Array, tree: list[int], target: Array, row: int) -> int:
    best, least = tree[0], np.inf
    for node in tree:
        distance = apart(nodes, node, target, row)
        if distance < least:
            best, least = node, distance
    return best


def ancestors(parents: list[int], node: int) -> list[int]:
    """From `node` to the root of its tree."""
    line = [node]
    while parents[line[-1]] >= 0:
        line.append(parents[line[-1]])
    return line


# pythran export connect(SPACE, ROWS, ROWS, int, int)
def connect(space: Space, ends: Array, bounds: Array, tries: int, number: int) -> Array:
    """The corners of a clear path between two `ends`, or none after so many `tries`.

    Args:
        bounds: Of the samples, shape (2, joints).
        number: Each gives other samples.
    """
    dof, seed = ends.shape[1], np.full(1, 1 + 7919 * (number + 1), dtype=np.intp)
    nodes, target = np.empty((tries + 2, dof)), np.empty((1, dof))
    copy_row(ends, 0, nodes, 0)
    copy_row(ends, 1, nodes, 1)
    trees, parents, blocked = [[0], [1]], [-1, -1], [False, False]
    for attempt in range(tries):
        # The smaller tree is the one that is hemmed in, and gets most of the samples.
        smaller = int(len(trees[1]) <= len(trees[0]))
        side, near = smaller if attempt % 4 else attempt // 4 % 2, 0
        for _ in range(REDRAWS):
            for j in range(dof):
                target[0, j] = bounds[0, j] + uniform(seed) * (bounds[1, j] - bounds[0, j])
            near = nearest_node(nodes, trees[side], target, 0)
            if not blocked[near] or apart(nodes, near, target, 0) < DOMAIN:
                break
        distance = apart(nodes, near, target, 0)
        length: float = min(distance, STEP)
        blend(nodes, near, target, 0, length / (distance + 1e-12), target, 0)
        share = clear_share(space, nodes, near, target, 0)
        if share < 1:
            blocked[near] = True
            share *= KEPT
            if share * length < SHORTEST:
                continue
        new = len(parents)
        blend(nodes, near, target, 0, share, nodes, new)
        parents.append(near)
        blocked.append(False)
        trees[side].append(new)

        other = nearest_node(nodes, trees[1 - side], nodes, new)
        # A line is soonest found blocked from the end that is hemmed in.
        first, last = (new, other) if side == smaller else (other, new)
        if clear_share(space, nodes, first, nodes, last) >= 1:
            line = ancestors(parents, other if side else new)
            line.reverse()
            line.extend(ancestors(parents, new if side else other))
            path = np.empty((len(line), dof))
            for i in range(len(line)):
                copy_row(nodes, line[i], path, i)
            return path
    return np.empty((0, dof))


def without_detours(space: Space, path: Array, count: int) -> int:
    """Drop each of the first `count` corners that a clear line passes by. Returns the new count."""
    kept, here = 1, 0
    while here < count - 1:
        there = count - 1
        while there > here + 1 and clear_share(space, path, there, path, kept - 1) < 1:
            there -= 1
        copy_row(path, there, path, kept)
        kept, here = kept + 1, there
    return kept


def length_between(path: Array, first: int, last: int) -> float:
    total = 0.0
    for i in range(first, last):
        total += apart(path, i, path, i + 1)
    return total


def straighten(space: Space, path: Array, first: int, last: int, seed: Indices) -> None:
    """Move some joints evenly from one corner to a later one, if that is clear."""
    trial, dof = path[first : last + 1].copy(), path.shape[1]
    before = length_between(path, first, last)
    surely = int(uniform(seed) * dof)
    for j in range(dof):
        if j == surely or uniform(seed) < 0.15:
            for i in range(first + 1, last):
                share = length_between(path, first, i) / (before + 1e-12)
                trial[i - first, j] = path[first, j] + share * (path[last, j] - path[first, j])
    if before - length_between(trial, 0, last - first) < WORTHWHILE:
        return
    for i in range(last - first, 0, -1):
        if clear_share(space, trial, i, trial, i - 1) < 1:
            return
    for i in range(first + 1, last):
        copy_row(trial, i - first, path, i)


def cut_corner(space: Space, path: Array, count: int, i: int, seed: Indices) -> int:
    """Put two corners in the place of one, if that is clear. Returns their new `count`."""
    cut = np.empty((2, path.shape[1]))
    blend(path, i, path, i - 1, uniform(seed), cut, 0)
    blend(path, i, path, i + 1, uniform(seed), cut, 1)
    saved = apart(cut, 0, path, i) + apart(path, i, cut, 1) - apart(cut, 0, cut, 1)
    if saved < WORTHWHILE or clear_share(space, cut, 1, cut, 0) < 1:
        return count
    for k in range(count, i, -1):
        copy_row(path, k - 1, path, k)
    copy_row(cut, 0, path, i)
    copy_row(cut, 1, path, i + 1)
    return count + 1


# pythran export shorten(SPACE, ROWS, int)
def shorten(space: Space, corners: Array, rounds: int) -> Array:
    """A shorter clear path with the same ends, after so many `rounds` of shortcuts."""
    path, seed = np.empty((len(corners) + rounds, corners.shape[1])), np.full(1, 1, dtype=np.intp)
    for i in range(len(corners)):
        copy_row(corners, i, path, i)
    count = without_detours(space, path, len(corners))
    for attempt in range(1, rounds + 1):
        if count < 3:
            break
        corner = 1 + int(uniform(seed) * (count - 2))
        if attempt % 40 == 0:
            count = without_detours(space, path, count)
        elif attempt % 4 == 0:
            count = cut_corner(space, path, count, corner, seed)
        else:
            first = max(corner - 1 - int(uniform(seed) * 4), 0)
            straighten(
                space, path, first, min(corner + 1 + int(uniform(seed) * 4), count - 1), seed
            )
    return path[:count].copy()
