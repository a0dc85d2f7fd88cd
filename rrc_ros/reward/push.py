"""The likelihood of a push on an arm, where the options Q - Q are a continuum.

To second order, the trajectory deformed by d costs g.d + d'Hd/2, with g and H linear in the
weights. The Boltzmann rule over d is then a Gaussian about -H^-1 g, whose normaliser depends on
the weights. Pushing takes effort, so a person covers only some share of d.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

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
        indifference: A wish smaller than this [rad] is no more exact than one of this size.
        lag: The error along the arm's way, over the size of the wish: a hand holds it back.
        at_the_hand: The chance that they only move the hand, and let the joints follow.
        off_the_hand: How far such a push strays from a pure force there, over its size.
        expansion: The share of the push at which the cost is expanded.
    """

    shares: tuple[float, ...] = (1.05, 0.72, 0.45)
    firmness: float = 0.3
    freedom: float = 6.0
    least_rationality: float = 20.0
    slip: float = 0.12
    indifference: float = 0.15
    lag: float = 0.6
    drop: float = 0.0
    across: float = 0.0
    floor: float = 0.0
    at_the_hand: float = 0.3
    off_the_hand: float = 0.12
    expansion: float = 0.6


PEOPLE = PushModel()
FIRMNESS = "firmness"
"""The trait that says how far this person pushes. It is learned beside their rationality."""

_SMALL = 0.03  # Smaller pushes [rad] are not told apart.
_SIZES = 4.0  # The range of the log of a push's size, if it is about nothing known.


class Push:
    """Evidence from a `displacement` [rad], shape (joints,), at the deformation's moment."""

    kinds = ("correction", FIRMNESS)

    def __init__(
        self,
        task: Task,
        deformation: Deformation,
        displacement: Array,
        wall: Wall | None = None,
        model: PushModel = PEOPLE,
    ) -> None:
        self._model, joints = model, len(displacement)
        self._saved = task.costs(deformation(0 * displacement)) - task.costs(
            deformation(displacement)
        )
        size = float(np.hypot(np.linalg.norm(displacement), _SMALL))
        # Each way to push: its log chance, the wish that it suggests, and what it shows of one.
        ways = [(np.log1p(-model.at_the_hand), displacement, None)]
        if model.at_the_hand:
            ways.append(_through_the_hand(task, deformation, displacement, size, model))
        heading = deformation.plan.velocity(deformation.at)
        self._ways = []
        for chance, wish, shown in ways:
            unit = heading / (np.linalg.norm(heading) + 1e-12)
            about = model.expansion * (wish - model.drop * unit * (unit @ wish))
            self._ways.append(
                _Way(
                    chance,
                    Quadratic(task, deformation, about),
                    shown,
                    wall,
                    displacement,
                    heading,
                    model,
                )
            )
        anyhow = [
            chance + _log_any_push(displacement if shown is None else shown @ displacement)
            for chance, _, shown in ways
        ]
        self.log_unexplained = float(np.logaddexp.reduce(anyhow))

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        # Single precision halves the time of the belief's inner loop.
        columns = weights.T.astype(np.float32)
        beta = (rationality["correction"] + self._model.least_rationality).astype(np.float32)
        shares = np.outer(self._model.shares, rationality[FIRMNESS] ** self._model.firmness)
        reach = 1 / shares.astype(np.float32)
        scores = np.concatenate([way.scores(columns, beta, reach) for way in self._ways])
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
    """

    def __init__(self, task: Task, deformation: Deformation, about: Array) -> None:
        shape, widths, q = deformation.shape, deformation.widths, deformation.displaced(about)
        norm = norm_matrix(deformation.times / task.duration, "smoothness")
        pull, poses = task.scene.smoothness * shape @ norm, task.arm.poses(q)
        slopes = np.tensordot(widths * shape, task.gradients(poses), 1)
        curves = np.tensordot(widths * shape**2, task.curvatures(poses), 1)
        self.basis: Array = np.linalg.eigh(curves.sum(axis=0))[1]
        self.stiffness = float(pull @ shape)
        self._fixed = (self.basis.T @ (pull @ deformation.positions))[:, None].astype(np.float32)
        self._slopes = (self.basis.T @ slopes.T).astype(np.float32)
        diagonals = np.einsum("ia,kij,ja->ak", self.basis, curves, self.basis)
        self._curves = np.maximum(diagonals, 0).astype(np.float32)
        self._about = (self.basis.T @ about)[:, None].astype(np.float32)

    def best(self, weights: Array) -> tuple[Array, Array]:
        """-H^-1 g and the diagonal of H^-1, each (joints, n), for `weights` (features, n)."""
        curve = self._curves @ np.abs(weights)
        give = 1 / (self.stiffness + curve)
        return (curve * self._about - self._fixed - self._slopes @ weights) * give, give


@dataclass(frozen=True, eq=False)
class _Way:
    """One way to push. `shown` (3, joints) takes a wish to the part that a force can show."""

    log_chance: float
    cost: Quadratic
    shown: Array | None
    wall: Wall | None
    displacement: Array
    heading: Array
    model: PushModel

    def scores(self, weights: Array, beta: Array, reach: Array) -> Array:
        """The joint log density of the push and each share, shape (shares, n)."""
        wish, give = self.cost.best(weights)
        basis, single, model = self.cost.basis, np.float32, self.model
        if self.wall is not None:
            # What lies beyond a limit is no option: the best one left is on the wall.
            normal = (self.wall[0] @ basis).astype(single)
            depth = np.maximum(self.wall[1] - normal @ wish, 0)
            wish = wish + normal[:, None] * give * (depth / (normal**2 @ give))
        if self.shown is None:
            view, noise = basis.T, model.slip**2 + give * (self.cost.stiffness / beta)
        else:
            view, noise = self.shown, np.tile(model.slip**2 + 1 / beta, (3, 1))
            wish = (view @ basis).astype(single) @ wish
        seen, along = (view @ self.displacement).astype(single), view @ self.heading
        along = (model.lag * along / (np.linalg.norm(along) + 1e-12)).astype(single)
        precision = 1 / noise
        weighted = precision * wish
        miss = reach * (reach * (seen**2 @ precision) - 2 * (seen @ weighted))
        miss += (weighted * wish).sum(axis=0)
        # The lag adds one direction to the covariance (Sherman and Morrison).
        stretch = 1 + along**2 @ precision
        miss -= (reach * ((seen * along) @ precision) - along @ weighted) ** 2 / stretch
        # People are as sloppy, in proportion, about a large wish as about a small one.
        size, count = (wish * wish).sum(axis=0) + model.indifference**2, len(seen)
        size = size - model.across * (along @ wish / model.lag) ** 2 + (model.floor * reach) ** 2
        scale = (np.log(precision.prod(axis=0) / stretch) - count * np.log(size)) / 2
        offsets = count * np.log(reach) + float(self.log_chance - np.log(len(reach)))
        return np.asarray(_log_t(miss / size, count, model.freedom) + offsets + scale)


def _through_the_hand(
    task: Task, deformation: Deformation, displacement: Array, size: float, model: PushModel
) -> tuple[float, Array, Array]:
    """A force at the hand bends the joints within three dimensions, and says only where it goes."""
    profile = task.arm.profile
    jacobian = task.arm.poses(deformation.plan.position(deformation.at)).tool_jacobian[0]
    reachable = np.linalg.qr((jacobian / profile.per_joint(profile.compliance.stiffness)).T)[0]
    stray = (displacement - reachable @ (reachable.T @ displacement)) / (model.off_the_hand * size)
    others = len(displacement) - 3
    chance = np.log(model.at_the_hand) - others * np.log(model.off_the_hand * size)
    return (
        float(chance + _log_t(stray @ stray, others, 4.0)),
        np.linalg.pinv(jacobian, 1e-2) @ jacobian @ displacement,
        np.linalg.pinv(jacobian @ reachable, 1e-2) @ jacobian,
    )


def _log_t(squared: Array, dimensions: int, freedom: float) -> Array:
    """The log density of a standard Student t, at this squared distance from its centre."""
    power = (freedom + dimensions) / 2
    peak = gammaln(power) - gammaln(freedom / 2) - dimensions / 2 * np.log(freedom * np.pi)
    return float(peak) - power * np.log(1 + np.maximum(squared, 0) / freedom)


def _log_any_push(push: Array) -> float:
    """The log density of a push of any direction and of log-uniform size."""
    dimensions, size = len(push), np.hypot(np.linalg.norm(push), _SMALL)
    sphere = np.log(2) + dimensions / 2 * np.log(np.pi) - gammaln(dimensions / 2)
    return float(-sphere - dimensions * np.log(size) - np.log(_SIZES))
