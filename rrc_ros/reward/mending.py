"""Mending: a person presses against one or two features, and leaves the others for later.

Everything that depends on the weights has one column for each of n particles, in single precision.
"""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.arrays import Array, Indices, single
from rrc_ros.reward.felt import Push
from rrc_ros.reward.hand_contact import HandContact
from rrc_ros.reward.rays import along_ray, dot, step, unit
from rrc_ros.reward.widened import OneOf, Widened, listed_count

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
        self._model = model
        self._signs = single(directions[:, None] * np.eye(len(slopes))[features])
        better = -self._signs @ slopes
        least = 0.1 * np.linalg.norm(better, axis=1) * np.linalg.norm(push.displacement) + 1e-6
        self._better = single(better)
        self._done = single(np.maximum(better @ push.displacement, least)[:, None])
        self._listed = count = int((features < listed_count(push.task)).sum())
        rows = np.flatnonzero((np.isin(features, push.about) | (not push.about))[:count])
        pairs = [(a, b) for a, b in combinations(rows, 2) if features[a] != features[b]]
        first, second = np.array([*zip(rows, rows, strict=True), *pairs], int).reshape(-1, 2).T
        pulls = -self._signs @ _slopes_here_and_ahead(push, grasp)
        odds = _aimed(push, model, grasp, pulls[:, :count], first, second)
        best = np.argsort(-odds)[:_LIKELIEST]
        self._odds, self._first, self._second = single(odds[best, None]), first[best], second[best]
        if isinstance(push.task, Widened):  # A candidate is mended alone, or with a listed feature.
            own = np.arange(count, len(features))
            partners = np.vstack([own, rows[:, None] + 0 * own])
            odds = _aimed(push, model, grasp, pulls, np.tile(own, len(partners)), partners.ravel())
            odds = odds.reshape(partners.shape)
            self._odds = single(np.vstack([self._odds + 0 * own, odds]))
            self._first = np.append(self._first, [count] * len(odds))
            self._second = np.append(self._second, [count, *rows])

    def odds(self, weights: Array, wish: Array) -> Array:
        """For `weights` (features, n) and their `wish` (joints, n); shape (n,)."""
        model, a, b = self._model, self._first, self._second
        cares, gain, made, odds = self._stakes(weights, wish)
        lacks, done, pair = cares * gain, cares * made, (a != b)[:, None]
        fits = done / (done + model.notable) * step(5 * np.log(gain / made), model.urge)
        # They go for what is worst, and what they leave for later says little.
        mended = lacks[a] + pair * lacks[b] + model.notable
        chosen = mended / (
            mended + model.worst_first * (lacks.sum(axis=0) + model.notable - mended)
        )
        return dot(odds, chosen * fits[a] * np.where(pair, model.pairs * fits[b], 1))

    def _stakes(self, weights: Array, wish: Array) -> tuple[Array, Array, Array, Array]:
        """How much they mind each feature, would save of it, and did; and each aim's odds."""
        count = self._listed
        cares, gain = self._signs[:count] @ weights, self._better[:count] @ wish
        made, odds = self._done[:count], self._odds
        if isinstance(weights, OneOf):  # One more row, for each particle's own candidate.
            index = weights.which - (len(weights.values) - 1)
            cares = np.vstack([cares, abs(weights.values[-1])])
            gain = np.vstack([gain, dot(self._better[count + index].T, wish)])
            made = np.vstack([made.repeat(len(index), axis=1), self._done[count + index].T])
            odds = odds.take(index, axis=1)
        return np.maximum(cares, 0), np.maximum(gain, 1e-6), made, odds


def _slopes_here_and_ahead(push: Push, grasp: HandContact) -> Array:
    """Of each feature, as torques at the arm's present pose; shape (2, features, joints)."""
    task, deformation = push.task, push.deformation
    soon = min(deformation.at + _FORESIGHT * task.duration, deformation.plan.end_time)
    poses = task.arm.poses(np.vstack([grasp.poses.q, deformation.plan.position(soon)]))
    slopes, (here, ahead) = task.gradients(poses), poses.tool_jacobian
    slopes[1] += slopes[1] @ np.linalg.pinv(ahead, 1e-2) @ (here - ahead)
    return slopes


def _aimed(
    push: Push, model: PushModel, grasp: HandContact, pulls: Array, one: Indices, other: Indices
) -> Array:
    """The odds that the torque blends two of `pulls` (2, features, joints); shaped as `one`.

    The first axis of each array is that of the `grasp`'s wrenches.
    """
    whiten = np.linalg.inv(np.linalg.cholesky(grasp.wrenches))  # From torques to forces on hands.
    along, to_force = unit(whiten @ (grasp.hand @ grasp.heading)), whiten * grasp.stiffness
    pulls, way = pulls @ whiten.swapaxes(1, 2)[:, None], along[:, None, None]
    # They press straight against a feature, or across the arm's way: round it here, or ahead.
    across = pulls - (pulls * way).sum(axis=-1, keepdims=True) * way
    # What is left of a pull that lies along the way points anywhere.
    lengths = np.linalg.norm([across, pulls], axis=-1, keepdims=True)
    across = np.where(lengths[0] > _ACROSS * lengths[1], across, pulls)
    aims = unit(np.concatenate([pulls[:, :1], across], axis=1))
    errors = model.drift**2 * along[:, None] * along[..., None]
    precision = np.linalg.inv(errors + model.aim**2 * np.eye(along.shape[1]))
    seen = (to_force @ push.deflection)[:, None, None]

    def blended(products: Array) -> Array:
        """The square of each blend, from the `products` of each aim with each."""
        pure = products.diagonal(axis1=-2, axis2=-1)
        mixed = 2 * _RATIOS * (1 - _RATIOS) * products[..., one, other]
        return np.asarray(
            _RATIOS**2 * pure[..., one] + (1 - _RATIOS) ** 2 * pure[..., other] + mixed
        )

    weighted, squared = aims @ precision[:, None], blended(aims @ aims.swapaxes(2, 3)) + 1e-12
    toward = (weighted * seen).sum(axis=-1)
    ray = along_ray(
        (seen @ precision[:, None] * seen).sum(axis=-1),
        (_RATIOS * toward[..., one] + (1 - _RATIOS) * toward[..., other]) / np.sqrt(squared),
        blended(weighted @ aims.swapaxes(2, 3)) / squared,
        np.linalg.slogdet(to_force.swapaxes(1, 2) @ precision @ to_force)[1][:, None, None],
        along.shape[1],
        2 * model.freedom,  # Light tails, or any push at all would raise some weight.
    )
    return np.asarray(np.exp(ray.log_density - grasp.log_aimless).mean(axis=(0, 1, 2)))
