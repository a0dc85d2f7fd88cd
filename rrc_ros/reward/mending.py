"""Mending: a person presses against one or two features, and leaves the others for later.

Everything that depends on the weights has one column for each of n particles, in single precision.
"""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.arrays import Array, single
from rrc_ros.reward.felt import Push
from rrc_ros.reward.hand_contact import HandContact
from rrc_ros.reward.rays import along_ray, step, unit

if TYPE_CHECKING:
    from rrc_ros.reward.push import PushModel

_RATIOS = np.linspace(0.1, 0.9, 5)[:, None, None, None]  # Of two features in one push.
_FORESIGHT = 0.2  # The share of the task by which people look ahead.
_ACROSS = 0.2  # The least share of a pull that can be made across the arm's way.
_LIKELIEST = 8  # Of the features and pairs of them that a push may mend, so many are scored.


class Mending:
    """The odds of a push against an aimless one.

    The force follows those features' gradients whatever the weights are, and says that the
    wish goes at least as far in them. Features whose weight can have either sign count twice.

    Args:
        slopes: Of each feature's cost in the displacement [1/rad], shape (features, joints).
    """

    def __init__(self, push: Push, model: PushModel, grasp: HandContact, slopes: Array) -> None:
        signs = {"positive": [1], "negative": [-1], "any": [1, -1]}
        signed = [(k, s) for k, prior in enumerate(push.task.priors) for s in signs[prior.sign]]
        features, directions = np.array(signed, dtype=int).reshape(-1, 2).T
        self._model, self._said = model, np.isin(features, push.about)
        self._signs = single(directions[:, None] * np.eye(len(slopes))[features])
        better = -self._signs @ slopes
        least = 0.1 * np.linalg.norm(better, axis=1) * np.linalg.norm(push.displacement) + 1e-6
        self._better = single(better)
        self._done = single(np.maximum(better @ push.displacement, least)[:, None])
        rows = np.flatnonzero(self._said | (not push.about))
        pairs = [(a, b) for a, b in combinations(rows, 2) if features[a] != features[b]]
        first, second = np.array([*zip(rows, rows, strict=True), *pairs], int).reshape(-1, 2).T
        pulls = -self._signs @ _slopes_here_and_ahead(push, grasp)
        blends = pulls[:, first], pulls[:, second]
        odds = np.mean(
            [_aimed(push, model, grasp, each, *blends) for each in grasp.wrenches], axis=0
        )
        best = np.argsort(-odds)[:_LIKELIEST]
        self._odds, self._first, self._second = single(odds[best]), first[best], second[best]

    def odds(self, weights: Array, wish: Array) -> Array:
        """For `weights` (features, n) and their `wish` (joints, n); shape (n,)."""
        model, a, b = self._model, self._first, self._second
        cares, gain = self._cares(weights), self._gain(wish)
        lacks, done, pair = cares * gain, cares * self._done, (a != b)[:, None]
        fits = done / (done + model.notable) * step(5 * np.log(gain / self._done), model.urge)
        # They go for what is worst, and what they leave for later says little.
        mended = lacks[a] + pair * lacks[b] + model.notable
        chosen = mended / (
            mended + model.worst_first * (lacks.sum(axis=0) + model.notable - mended)
        )
        return np.asarray(
            self._odds @ (chosen * fits[a] * np.where(pair, model.pairs * fits[b], 1))
        )

    def named(self, weights: Array, wish: Array) -> Array:
        """The odds that their words name what they did: people name what they would save most."""
        saving = (self._cares(weights) * self._gain(wish)) ** 2 + 1e-4
        return np.asarray(saving[self._said].sum(axis=0) / saving.sum(axis=0) / self._said.mean())

    def _cares(self, weights: Array) -> Array:
        return np.asarray(np.maximum(self._signs @ weights, 0))

    def _gain(self, wish: Array) -> Array:
        return np.asarray(np.maximum(self._better @ wish, 1e-6))


def _slopes_here_and_ahead(push: Push, grasp: HandContact) -> Array:
    """Of each feature, as torques at the arm's present pose; shape (2, features, joints)."""
    task, deformation = push.task, push.deformation
    soon = min(deformation.at + _FORESIGHT * task.duration, deformation.plan.end_time)
    ahead = task.arm.poses(deformation.plan.position(soon))
    slopes, jacobian = task.gradients(ahead)[0], ahead.tool_jacobian[0]
    forces = slopes @ np.linalg.pinv(jacobian, 1e-2)
    carried = slopes + forces @ (grasp.poses.tool_jacobian[0] - jacobian)
    return np.array([task.gradients(grasp.poses)[0], carried])


def _aimed(
    push: Push, model: PushModel, grasp: HandContact, wrench: Array, one: Array, other: Array
) -> Array:
    """The odds that the torque blends `one` and the `other`, shapes (2, m, joints); shape (m,)."""
    whiten = np.linalg.inv(np.linalg.cholesky(wrench))  # From torques to forces on hands.
    along, to_force = unit(whiten @ grasp.hand @ grasp.heading), whiten * grasp.stiffness
    pulls = np.array([one, other]) @ whiten.T
    # They press straight against a feature, or across the arm's way: round it here, or ahead.
    across = pulls - (pulls @ along)[..., None] * along
    # What is left of a pull that lies along the way points anywhere.
    lengths = np.linalg.norm([across, pulls], axis=-1, keepdims=True)
    across = np.where(lengths[0] > _ACROSS * lengths[1], across, pulls)
    a, b = unit(np.concatenate([pulls[:, :1], across], axis=1))
    means = unit(_RATIOS * a + (1 - _RATIOS) * b)
    spread = model.aim**2 * np.eye(len(along)) + model.drift**2 * np.outer(along, along)
    precision, seen = np.linalg.inv(spread), to_force @ push.deflection
    ray = along_ray(
        seen @ precision @ seen,
        means @ precision @ seen,
        (means @ precision * means).sum(axis=-1),
        np.linalg.slogdet(to_force.T @ precision @ to_force)[1],
        len(seen),
        2 * model.freedom,  # Light tails, or any push at all would raise some weight.
    )
    return np.asarray(np.exp(ray.log_density - grasp.log_aimless).mean(axis=(0, 1)))
