"""The path that a person would like, for thousands of weights at once.

A path is the smoothest one plus `bends`: the few smoothest ways to bend it, in each joint. Features
are far from quadratic over a long way, so no one expansion of the cost serves all weights. There
are some dozens, the anchors, each about the best path for weights from the prior. Any other weights
take one Newton step from the anchor that costs them least.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from rrc_ros.arrays import Array, single
from rrc_ros.choice.particles import spread_evenly
from rrc_ros.reward.deformation import norm_matrix, widths
from rrc_ros.reward.task import Task

_PIECES, _MODES = 16, 5
SHARES = np.linspace(0, 1, _PIECES + 1)
"""Of the task: where paths are measured."""

_WIDTHS = widths(SHARES)
_ANCHORS, _STEPS = 32, 5
_STRIDE, _DAMPING = 0.35, 0.65  # The longest step [rad rms], and the share of one that is taken.
_WALL = 500.0  # The cost of going through a limit [1/rad^2].


class Walls(NamedTuple):
    """Limits normal . (q - position) >= -room [rad], one for each row; a zero normal is none."""

    positions: Array
    normals: Array
    room: Array


class BestPaths:
    """For the features of a `task`.

    Args:
        walls: What paths cannot cross, at each of `SHARES`. The search then begins at those.
    """

    def __init__(self, task: Task, walls: Walls | None = None) -> None:
        modes, norm = _modes()
        self._task, self._walls = task, walls
        usual = (
            task.reference.position(SHARES * task.duration) if task.reference else 0 * modes[:, :1]
        )
        ends = np.array([task.start, task.arm.nearest_turn(task.goal, task.start)]) - usual[[0, -1]]
        inner = np.linalg.solve(norm[1:-1, 1:-1], -norm[1:-1, [0, -1]] @ ends)
        self._smoothest = usual + np.vstack([ends[0], inner, ends[1]])
        # In units in which smoothness costs |bends|^2 / 2.
        stiffness = np.sqrt(task.smoothness * np.einsum("nk,nm,mk->k", modes, norm, modes))
        self._modes = modes / stiffness
        self._curve = CubicSpline(SHARES, np.hstack([self._smoothest, self._modes]))

        weights = _spread(task)
        begin = 0 * self._smoothest if walls is None else walls.positions - self._smoothest
        fit = (modes * stiffness).T * _WIDTHS
        bends = self._searched(np.tile((fit @ begin).ravel(), (len(weights), 1)), weights)
        costs, slopes, curves = self._expanded(bends)
        # An anchor's H is kept diagonal in one basis, so that no particle needs a factorisation.
        usual = np.hstack([np.ones((len(weights), 1)), np.abs(weights) + 0.5])
        basis = np.linalg.eigh((usual[..., None, None] * curves).sum(axis=1))[1]
        diagonals = np.maximum((curves @ basis[:, None] * basis[:, None]).sum(axis=2), 0)
        self._costs, self._basis = single(costs), single(basis)
        self._about = single(bends[..., None])
        self._slopes = single((slopes @ basis).transpose(0, 2, 1))
        self._curves = single(diagonals.transpose(0, 2, 1))
        self._last: tuple[Array | None, Array] = None, bends

    def series(self, time: float, origin: Array, axes: Array) -> tuple[Array, Array]:
        """The first three terms of the path's Taylor series at the task's `time` [s].

        They are measured from `origin` [rad], on `axes` of shape (count, joints).

        Returns:
            The terms one above the other, as `constant + matrix @ bends`; shapes (3 count, 1)
            and (3 count, bends).
        """
        duration = self._task.duration
        terms = np.array([self._curve(time / duration, order) for order in range(3)])
        terms /= np.array([[1], [duration], [2 * duration**2]])
        terms[0, :-_MODES] -= origin
        matrix = terms[:, None, -_MODES:, None] * axes[:, None]
        constant = terms[:, :-_MODES] @ axes.T
        return single(constant.reshape(-1, 1)), single(matrix.reshape(constant.size, -1))

    def __call__(self, weights: Array) -> Array:
        """The best bends for `weights` (n, features), shape (bends, n).

        Every push of a task asks about the same particles in turn, so the last answer is kept.
        """
        asked, bends = self._last
        if asked is not weights:
            bends = self._solved(weights)
            self._last = weights, bends
        return bends

    def _solved(self, weights: Array) -> Array:
        rows = np.ones((len(weights), 1 + weights.shape[1]), np.float32)
        rows[:, 1:] = weights
        nearest = (rows @ self._costs.T).argmin(axis=1)
        order, ends = (
            np.argsort(nearest.astype(np.int16), kind="stable"),
            np.cumsum(np.bincount(nearest)),
        )
        columns = np.ascontiguousarray(rows[order].T)
        sizes = np.abs(columns)  # So that H is positive definite for negative weights too.
        bends = np.empty((self._basis.shape[1], len(order)), np.float32)
        for index, (first, last) in enumerate(zip([0, *ends], ends, strict=False)):
            if first < last:
                step = self._slopes[index] @ columns[:, first:last]
                step /= self._curves[index] @ sizes[:, first:last]
                bends[:, first:last] = self._about[index] - self._basis[index] @ step
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        return single(bends.take(back, axis=1))

    def _searched(self, bends: Array, weights: Array) -> Array:
        """By Gauss-Newton from `bends` (m, bends), for each row of `weights` (m, features)."""
        rows = np.hstack([np.ones((len(weights), 1)), weights])
        for count in range(_STEPS):
            _, slopes, curves = self._expanded(bends, rows)
            step = np.linalg.solve(curves[:, 0], slopes.transpose(0, 2, 1))[..., 0]
            moved = self._modes @ step.reshape(len(step), _MODES, -1)
            stride = np.sqrt((moved**2).sum(axis=2).mean(axis=1))[:, None]
            bends = bends - step * _DAMPING ** bool(count) * _STRIDE / np.maximum(stride, _STRIDE)
        return bends

    def _expanded(self, bends: Array, rows: Array | None = None) -> tuple[Array, Array, Array]:
        """The cost, gradient and curvature in the bends, of the fixed part and of each feature.

        The shapes are (m, terms), (m, terms, bends) and (m, terms, bends, bends). With `rows` of
        weights for the terms, the last two are summed into one.
        """
        task, modes, (count, size) = self._task, self._modes, bends.shape
        paths = self._smoothest + modes @ bends.reshape(count, _MODES, -1)
        poses = task.arm.poses(paths.reshape(-1, task.arm.dof))
        normals, depth = np.zeros_like(paths), np.zeros(paths.shape[:2])
        if (walls := self._walls) is not None:
            depth = np.maximum(
                ((walls.positions - paths) * walls.normals).sum(axis=2) - walls.room, 0
            )
            normals = walls.normals * (depth > 0)[..., None]
        fixed = (
            depth**2 / 2,
            -depth[..., None] * normals,
            normals[..., None] * normals[..., None, :],
        )
        found = task.values(poses), task.gradients(poses), task.curvatures(poses)
        values, slopes, curves = (
            np.concatenate(
                [_WALL * a[:, :, None], b.reshape(count, len(modes), *b.shape[1:])], axis=2
            )
            for a, b in zip(fixed, found, strict=True)
        )
        if rows is not None:
            slopes = np.einsum("mf,mnfj->mnj", rows, slopes)[:, :, None]
            curves = np.einsum("mf,mnfij->mnij", np.abs(rows), curves)[:, :, None]
        terms, joints = slopes.shape[2:]
        pairs = (_WIDTHS[:, None, None] * modes[:, :, None] * modes[:, None]).reshape(
            len(modes), -1
        )
        slopes = (modes.T * _WIDTHS) @ slopes.reshape(count, len(modes), -1)
        slopes = (
            slopes.reshape(count, _MODES, terms, joints).swapaxes(1, 2).reshape(count, terms, size)
        )
        curves = pairs.T @ curves.reshape(count, len(modes), -1)
        curves = curves.reshape(count, _MODES, _MODES, terms, joints, joints)
        curves = curves.transpose(0, 3, 1, 4, 2, 5).reshape(count, terms, size, size)
        costs = _WIDTHS @ values
        costs[:, 0] += (bends**2).sum(axis=1) / 2
        slopes[:, 0] += bends
        curves[:, 0] += np.eye(size)
        return costs, slopes, curves


def best_paths(task: Task, walls: Walls | None) -> BestPaths:
    """They are kept, since each preview of a push asks for them again."""
    return _kept(task, walls and np.hstack([*walls[:2], walls.room[:, None]]).tobytes())


@lru_cache(8)
def _kept(task: Task, walls: bytes | None) -> BestPaths:
    if walls is None:
        return BestPaths(task)
    rows, joints = np.frombuffer(walls).reshape(len(SHARES), -1), task.arm.dof
    return BestPaths(task, Walls(rows[:, :joints], rows[:, joints:-1], rows[:, -1]))


def _spread(task: Task) -> Array:
    """Weights over the prior, shape (anchors, features)."""
    z = spread_evenly(_ANCHORS, len(task.priors), 0)
    wider = (each.model_copy(update={"zero": each.zero**1.5}) for each in task.priors)
    return np.reshape([p.from_normal(z[:, k]) for k, p in enumerate(wider)], (-1, _ANCHORS)).T


@cache
def _modes() -> tuple[Array, Array]:
    """The modes, (n, modes), and smoothness, (n, n)."""
    norm = norm_matrix(SHARES, "smoothness")
    modes = np.linalg.eigh(norm[1:-1, 1:-1])[1][:, :_MODES] * np.sqrt(_PIECES)
    return np.pad(modes, ((1, 1), (0, 0))), norm
