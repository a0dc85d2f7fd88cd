"""The likelihood of a push on an arm, where the options Q - Q are a continuum.

To second order, the trajectory deformed by d costs g.d + d'Hd/2, with g and H linear in the
weights. The Boltzmann rule over d is then a Gaussian about -H^-1 g, whose normaliser depends on
the weights. Pushing takes effort, so a person covers only some share of d.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from scipy.special import gammaln

from rrc_ros._native import misfit
from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Rationality
from rrc_ros.reward.deformation import Deformation, norm_matrix
from rrc_ros.reward.task import Task

Wall = tuple[Array, float]
"""A limit normal . d >= offset on the displacement d [rad]."""


@dataclass(frozen=True)
class PushModel:
    """How people push. The defaults were tuned on other seeds than the benchmarks'.

    Attributes:
        shares: Of the way to where they want the arm, all equally likely for a typical person.
        firmness: The standard deviation between people of the log of their shares.
        freedom: Of the Student t that results when each push's own rationality is integrated out.
        least_rationality: Below this, a push is taken to be about something else.
        slip: The hand's error in each joint, over the size of the push.
        small: A smaller push [rad] is no more exact than one of this size.
        lag: The error along the arm's way, over the size of a push that can have lagged.
        at_the_hand: The chance that they only move the hand, and let the joints follow.
        off_the_hand: How far such a push strays from a pure force there, over its size.
        expansion: The share of the push at which the cost is expanded.
    """

    shares: tuple[float, ...] = (1.3, 0.92, 0.64, 0.42)
    firmness: float = 0.15
    freedom: float = 12.0
    least_rationality: float = 20.0
    slip: float = 0.14
    small: float = 0.12
    lag: float = 0.8
    at_the_hand: float = 0.3
    off_the_hand: float = 0.12
    expansion: float = 0.6


PEOPLE = PushModel()
FIRMNESS = "firmness"
"""The trait that says how far this person pushes. It is learned beside their rationality."""

_SIZES = 4.0  # The range of the log of a push's size, if it is about nothing known.


class PushLikelihood:
    """Evidence from a `displacement` [rad], shape (joints,), at the deformation's moment.

    Args:
        lagged: Whether a hand may have held the moving arm back without meaning to.
    """

    kinds = ("correction", FIRMNESS)

    def __init__(
        self,
        task: Task,
        deformation: Deformation,
        displacement: Array,
        wall: Wall | None = None,
        lagged: bool = False,
        model: PushModel = PEOPLE,
    ) -> None:
        before, after = (task.costs(deformation(share * displacement)) for share in (0, 1))
        self._model, self._saved = model, before - after
        cost = Quadratic(task, deformation, model.expansion * displacement)
        ways = [_Way(float(np.log1p(-model.at_the_hand)), cost)]
        if model.at_the_hand:
            ways.append(_through_the_hand(task, deformation, displacement, model))
        heading = deformation.plan.velocity(deformation.at) * lagged
        self._views = [_View(way, displacement, heading, wall, model) for way in ways]
        anyhow = [way.log_chance + _log_any_push(way.view @ displacement) for way in ways]
        self.log_unexplained = float(np.logaddexp.reduce(anyhow))

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        model, columns = self._model, _single(weights.T)
        beta = _single(rationality["correction"]) + model.least_rationality
        # NumPy vectorises exp and log on most processors, but a power only with AVX-512.
        firmness = np.exp(model.firmness * np.log(_single(rationality[FIRMNESS])))
        shares = _single(np.array(model.shares))[:, None] * firmness
        scores = np.concatenate([view.scores(columns, beta, shares) for view in self._views])
        best = scores.max(axis=0)
        return np.asarray(best + np.log(np.exp(scores - best).sum(axis=0)), dtype=float)

    def constraints(self) -> Array:
        """The push beats no push. No real one beats every other, as equation 4 would have it."""
        return self._saved[None]


class Quadratic:
    """The deformed trajectory's cost, expanded at the displacement `about` [rad].

    H is kept diagonal in one basis for all weights, so that no particle needs a factorisation.
    It takes each weight's magnitude, and so is positive definite for negative weights too.

    Attributes:
        basis: Orthonormal columns, shape (joints, joints).
        stiffness: What smoothness adds to each diagonal entry of H [1/rad^2].
        fixed: Its part of g, in the basis [1/rad], shape (joints,).
        slopes, curves: Each feature's derivatives at `about`, in the basis; (joints, features).
        about: In the basis.
    """

    def __init__(self, task: Task, deformation: Deformation, about: Array) -> None:
        shape, widths, q = deformation.shape, deformation.widths, deformation.displaced(about)
        norm = norm_matrix(deformation.times / task.duration, "smoothness")
        pull, poses = task.reward_model.smoothness * shape @ norm, task.arm.poses(q)
        slopes = np.tensordot(widths * shape, task.gradients(poses), 1)
        curves = np.tensordot(widths * shape**2, task.curvatures(poses), 1)
        self.basis: Array = np.linalg.eigh(curves.sum(axis=0))[1]
        self.stiffness = float(pull @ shape)
        self.fixed: Array = self.basis.T @ (pull @ deformation.positions)
        self.slopes: Array = self.basis.T @ slopes.T
        diagonals = np.einsum("ia,kij,ja->ak", self.basis, curves, self.basis)
        self.curves: Array = np.maximum(diagonals, 0)
        self.about: Array = self.basis.T @ about


@dataclass(frozen=True, eq=False)
class _Way:
    """One way to push. `shown` (3, joints) takes a wish to the part that a force can show."""

    log_chance: float
    cost: Quadratic
    shown: Array | None = None

    @property
    def view(self) -> Array:
        """Takes a displacement to the coordinates in which it is scored."""
        return self.cost.basis.T if self.shown is None else self.shown


class _View:
    """One push, in the coordinates of one way to push."""

    def __init__(
        self, way: _Way, displacement: Array, heading: Array, wall: Wall | None, model: PushModel
    ) -> None:
        cost, heading = way.cost, way.view @ heading
        self._axes, self._freedom = len(heading), model.freedom
        self._log_chance = way.log_chance - float(np.log(len(model.shares)))
        self._terms: dict[str, Any] = {
            "fixed": cost.fixed,
            "slopes": cost.slopes,
            "curves": cost.curves,
            "about": cost.about,
            "stiffness": cost.stiffness,
            "wall": None if wall is None else (wall[0] @ cost.basis, wall[1]),
            "shown": None if way.shown is None else way.shown @ cost.basis,
            "seen": way.view @ displacement,
            "lag": model.lag * heading / (np.linalg.norm(heading) or 1),
            "slip": model.slip,
            "small": model.small,
        }

    def scores(self, weights: Array, beta: Array, shares: Array) -> Array:
        """The log density of the push, that way, and each of `shares`; shape (shares, n)."""
        distance, size, volume = misfit(weights, beta, shares, **self._terms)
        scale = self._log_chance + np.log(volume) / 2 - self._axes / 2 * np.log(size)
        return scale + _log_t(distance, self._axes, self._freedom)


def _through_the_hand(
    task: Task, deformation: Deformation, displacement: Array, model: PushModel
) -> _Way:
    """A force at the hand bends the joints within three dimensions, and says only where it goes."""
    profile = task.arm.profile
    jacobian = task.arm.poses(deformation.plan.position(deformation.at)).tool_jacobian[0]
    reachable = np.linalg.qr((jacobian / profile.per_joint(profile.compliance.stiffness)).T)[0]
    allowed = model.off_the_hand * _size(displacement)
    stray = (displacement - reachable @ (reachable.T @ displacement)) / allowed
    others = len(displacement) - 3
    # Light tails, or a twist of the wrist would pass for a faint force at the hand.
    fit = _log_t(stray @ stray, others, 30.0) - others * np.log(allowed)
    least_wish = np.linalg.pinv(jacobian, 1e-2) @ jacobian @ displacement
    return _Way(
        float(np.log(model.at_the_hand) + fit),
        Quadratic(task, deformation, model.expansion * least_wish),
        np.linalg.pinv(jacobian @ reachable, 1e-2) @ jacobian,
    )


def _single(array: Array) -> Array:
    """Single precision halves the time of the belief's inner loop."""
    return cast(Array, np.ascontiguousarray(array, dtype=np.float32))


def _size(push: Array) -> float:
    """[rad], and never quite zero."""
    return float(np.hypot(np.linalg.norm(push), 0.03))


def _log_t(squared: Array, dimensions: int, freedom: float) -> Array:
    """The log density of a standard Student t, at this squared distance from its centre."""
    power = (freedom + dimensions) / 2
    peak = gammaln(power) - gammaln(freedom / 2) - dimensions / 2 * np.log(freedom * np.pi)
    return float(peak) - power * np.log(1 + squared / freedom)


def _log_any_push(push: Array) -> float:
    """The log density of a push of any direction and of log-uniform size."""
    dimensions, size = len(push), _size(push)
    sphere = np.log(2) + dimensions / 2 * np.log(np.pi) - gammaln(dimensions / 2)
    return float(-sphere - dimensions * np.log(size) - np.log(_SIZES))
