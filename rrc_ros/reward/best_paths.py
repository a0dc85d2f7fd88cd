"""The path that a person would like, for thousands of weights at once.

A path is the smoothest one plus `bends`: the few smoothest ways to bend it, in each joint. Features
are far from quadratic over a long way, so no one expansion of the cost serves all weights. There
are some dozens, the anchors, each about the best path for weights from the prior. Any other weights
take one Newton step from the anchor that costs them least.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import ClassVar, NamedTuple, cast

import numpy as np
from scipy.interpolate import CubicSpline

from rrc_ros.arrays import Array, Indices, Singles, single
from rrc_ros.choice.belief import GIVE_WAY
from rrc_ros.choice.particles import spread_evenly
from rrc_ros.reward.deformation import norm_matrix, widths
from rrc_ros.reward.features import Feature
from rrc_ros.reward.task import Task
from rrc_ros.reward.widened import Widened, as_columns, listed_count

_PIECES, _MODES = 16, 5
SHARES = np.linspace(0, 1, _PIECES + 1)
"""Of the task: where paths are measured."""

_WIDTHS = widths(SHARES)
_ANCHORS, _STEPS = 64, 5
_STRIDE, _DAMPING = 0.35, 0.65  # The longest step [rad rms], and the share of one that is taken.
_ON_TIME = 0.1  # Where a path passes twice, the whole task's time counts as this distance [m].
_WALL = 500.0  # The cost of going through a limit [1/rad^2].


class Walls(NamedTuple):
    """Limits normal . (q - position) >= -room [rad], one for each row; a zero normal is none."""

    positions: Array
    normals: Array
    room: Array


class Bends(NamedTuple):
    """The best paths of n particles, sorted by their anchors.

    Attributes:
        columns: Shape (bends, n).
        order: The particle of each column.
        ends: Of each anchor's columns.
    """

    columns: Array
    order: Indices
    ends: Indices


class Series(NamedTuple):
    """The first three terms of paths' Taylor series in time, as `constant + matrix @ bends`.

    There is one of each for a run of anchors, which ends with one of `lasts`.
    """

    lasts: Indices
    constants: Array
    matrices: Array

    def __call__(self, bends: Bends) -> Array:
        """Shape (3, axes, n), in the order of `bends`."""
        terms = np.empty((self.matrices.shape[1], len(bends.order)), np.float32)
        for run, (first, last) in enumerate(pairwise([0, *bends.ends[self.lasts].tolist()])):
            if first < last:
                moved = self.matrices[run] @ bends.columns[:, first:last]
                np.add(moved, self.constants[run], out=terms[:, first:last])
        return cast(Array, terms.reshape(3, -1, len(bends.order)))


class BestPaths:
    """For the features of a `task`.

    Args:
        walls: What paths cannot cross, at each of `SHARES`. The search then begins at those.
    """

    _last: ClassVar[tuple[BestPaths, Array, Bends] | None] = None  # One for all: it is megabytes.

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
        curve = CubicSpline(SHARES, np.hstack([self._smoothest, self._modes]))
        units = 1, task.duration, 2 * task.duration**2
        self._taylor = np.stack([curve(SHARES, k) / unit for k, unit in enumerate(units)], axis=1)

        weights = _anchor_weights(task)
        begin = 0 * self._smoothest if walls is None else walls.positions - self._smoothest
        fit = (modes * stiffness).T * _WIDTHS
        bends = self._searched(np.tile((fit @ begin).ravel(), (len(weights), 1)), weights)
        # In the order of how far they are ahead of time, so that neighbours share a series.
        order = np.argsort(self.positions(bends).sum(axis=1) @ (ends[1] - ends[0]))
        self._expand(bends[order], weights[order])

    def _expand(self, bends: Array, weights: Array) -> None:
        """Keep the fixed cost and that of each feature, to second order about each anchor."""
        task, self._anchors = self._task, self.positions(bends)
        values, slopes, curves = self._along(bends, task.features)
        # An anchor's H is kept diagonal in one basis, so that no particle needs a factorisation.
        usual = np.abs(weights) + 0.5 * (np.arange(weights.shape[1]) < listed_count(task))
        basis = np.linalg.eigh(self._curvature(curves, _with_fixed(usual)))[1]
        moves = single(self._modes @ basis.reshape(len(basis), _MODES, -1))
        moves = moves.reshape(*curves.shape[:3], -1)  # Of each joint at each point.
        weighed = single(_WIDTHS)[:, None, None] * moves
        pairs = weighed[:, :, :, None] * moves[:, :, None]
        self._costs = single(_WIDTHS @ values)
        self._slopes = _rows(weighed).swapaxes(1, 2) @ _rows(slopes)
        self._curves = np.maximum(_rows(pairs).swapaxes(1, 2) @ _rows(curves), 0)
        self._costs[:, 0] += (bends**2).sum(axis=1) / 2
        self._slopes[..., 0] += (bends[:, None] @ basis)[:, 0]
        self._curves[..., 0] += 1
        self._basis, self._about = single(basis), single(bends[..., None])

    def positions(self, bends: Array) -> Array:
        """The paths [rad] for `bends` (m, bends), at `SHARES`; shape (m, points, joints)."""
        return np.asarray(self._smoothest + self._modes @ bends.reshape(len(bends), _MODES, -1))

    def series(self, time: float, origin: Array, axes: Array) -> Series:
        """Of each path, near where it passes an arm at `origin` [rad] at the task's `time` [s].

        A path may pass there seconds sooner or later than the arm does, as when it hurries by
        something. Distances are measured on `axes` [m/rad], of shape (count, joints).
        """
        apart = (((self._anchors - origin) @ axes.T) ** 2).sum(axis=2)
        nearest = (apart + (_ON_TIME * (SHARES - time / self._task.duration)) ** 2).argmin(axis=1)
        lasts = np.flatnonzero(np.diff(nearest, append=-1))
        terms = self._taylor[nearest[lasts]]
        terms[:, 0, :-_MODES] -= origin
        matrices = terms[:, :, None, -_MODES:, None] * axes[:, None]
        constants = (terms[..., :-_MODES] @ axes.T).reshape(len(lasts), -1, 1)
        return Series(lasts, single(constants), single(matrices.reshape(*constants.shape[:2], -1)))

    def __call__(self, weights: Array) -> Bends:
        """The best bends for `weights` (n, features).

        Every push of a task asks about the same particles in turn, so the last answer is kept.
        """
        if (last := self._last) is None or last[0] is not self or last[1] is not weights:
            BestPaths._last = last = self, weights, self._solved(weights)
        return last[2]

    def _solved(self, weights: Array) -> Bends:
        columns = as_columns(self._task, weights)
        nearest = (self._costs[:, :1] + self._costs[:, 1:] @ columns).argmin(axis=0)
        order = np.argsort(nearest.astype(np.int16), kind="stable")
        ends = np.cumsum(np.bincount(nearest, minlength=len(self._costs)))
        columns = as_columns(self._task, weights[order])
        sizes = abs(columns)  # So that H is positive definite for negative weights too.
        bends = np.empty((self._basis.shape[1], len(order)), np.float32)
        for index, (first, last) in enumerate(pairwise([0, *ends.tolist()])):
            if first < last:
                slopes, curves = self._slopes[index], self._curves[index]
                step = slopes[:, :1] + slopes[:, 1:] @ columns[:, first:last]
                step /= curves[:, :1] + curves[:, 1:] @ sizes[:, first:last]
                bends[:, first:last] = self._about[index] - self._basis[index] @ step
        return Bends(cast(Array, bends), order, ends)

    def _searched(self, bends: Array, weights: Array) -> Array:
        """By Gauss-Newton from `bends` (m, bends), for each row of `weights` (m, features)."""
        used = np.flatnonzero(weights.any(axis=0))
        features, rows = [self._task.features[k] for k in used], _with_fixed(weights[:, used])
        for count in range(_STEPS):
            _, slopes, curves = self._along(bends, features)
            slope = (self._modes.T * _WIDTHS) @ (slopes @ rows[:, None, :, None])[..., 0]
            slope = (bends + slope.reshape(bends.shape))[..., None]
            step = np.linalg.solve(self._curvature(curves, np.abs(rows)), slope)[..., 0]
            moved = self._modes @ step.reshape(len(step), _MODES, -1)
            stride = np.sqrt((moved**2).sum(axis=2).mean(axis=1))[:, None]
            bends = bends - step * _DAMPING ** bool(count) * _STRIDE / np.maximum(stride, _STRIDE)
        return bends

    def _along(self, bends: Array, features: Sequence[Feature]) -> tuple[Array, Array, Array]:
        """The value, gradient and curvature at each point, of the walls and of each feature.

        The shapes are (m, points, terms), with one and with two axes of joints before the last.
        """
        GIVE_WAY.get()()
        task = self._task
        paths = self.positions(bends)
        poses = task.arm.poses(paths.reshape(-1, task.arm.dof))
        values, slopes, curves = (
            np.zeros((1 + len(features), len(poses.q), *[task.arm.dof] * order), np.float32)
            for order in range(3)
        )
        if (walls := self._walls) is not None:
            depth = ((walls.positions - paths) * walls.normals).sum(axis=2) - walls.room
            normals = (walls.normals * (depth > 0)[..., None]).reshape(poses.q.shape)
            depth = np.maximum(depth, 0).ravel()
            values[0], slopes[0] = _WALL * depth**2 / 2, -_WALL * depth[:, None] * normals
            curves[0] = _WALL * normals[:, None] * normals[..., None]
        for term, feature in enumerate(features, 1):
            values[term] = feature.value(poses, task.layout)
            slopes[term] = feature.gradient(poses, task.layout)
            curves[term] = feature.curvature(poses, task.layout)

        def by_path(each: Singles) -> Array:
            return cast(
                Array, np.moveaxis(each, 0, -1).reshape(*paths.shape[:2], *each.shape[2:], -1)
            )

        return by_path(values), by_path(slopes), by_path(curves)

    def _curvature(self, curves: Array, rows: Array) -> Array:
        """In the bends, shape (m, bends, bends), of `curves` that `rows` (m, terms) weigh."""
        modes, (count, points, joints) = self._modes, curves.shape[:3]
        summed = (_rows(curves) @ single(rows[..., None])).reshape(count, points, -1)
        pairs = (_WIDTHS[:, None, None] * modes[:, :, None] * modes[:, None]).reshape(points, -1)
        blocks = (pairs.T @ summed).reshape(count, _MODES, _MODES, joints, joints)
        size = _MODES * joints
        return np.asarray(blocks.swapaxes(2, 3).reshape(count, size, size) + np.eye(size))


def best_paths(task: Task, walls: Walls | None) -> BestPaths:
    """They are kept, since each preview of a push asks for them again."""
    return _kept(task, walls and np.hstack([*walls[:2], walls.room[:, None]]).tobytes())


@lru_cache(8)
def _kept(task: Task, walls: bytes | None) -> BestPaths:
    if walls is None:
        return BestPaths(task)
    rows, joints = np.frombuffer(walls).reshape(len(SHARES), -1), task.arm.dof
    return BestPaths(task, Walls(rows[:, :joints], rows[:, joints:-1], rows[:, -1]))


def _rows(array: Array) -> Array:
    """With all axes but the first and the last as one."""
    return array.reshape(len(array), -1, array.shape[-1])


def _with_fixed(weights: Array) -> Array:
    return np.hstack([np.ones((len(weights), 1)), weights])


def _anchor_weights(task: Task) -> Array:
    """Weights over the prior, or else the likely ones; shape (anchors, features)."""
    if isinstance(task, Widened):
        return np.transpose(np.eye(len(task.features)) @ as_columns(task, task.likely))
    z = spread_evenly(_ANCHORS, len(task.priors), 0)
    wider = (each.model_copy(update={"zero": each.zero**1.5}) for each in task.priors)
    return np.reshape([p.from_normal(z[:, k]) for k, p in enumerate(wider)], (-1, _ANCHORS)).T


@cache
def _modes() -> tuple[Array, Array]:
    """The modes, (n, modes), and smoothness, (n, n)."""
    norm = norm_matrix(SHARES, "smoothness")
    modes = np.linalg.eigh(norm[1:-1, 1:-1])[1][:, :_MODES] * np.sqrt(_PIECES)
    return np.pad(modes, ((1, 1), (0, 0))), norm
