"""The two ways in which people push, each as odds against an aimless push.

Everything that depends on the weights has one column for each of n particles, in single precision.
"""

from __future__ import annotations

from itertools import combinations
from math import log, pi
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.reward.rays import aimless, along_ray
from rrc_ros.reward.wish import Quadratic, single

if TYPE_CHECKING:
    from rrc_ros.reward.push import Push, PushModel

_LEVER, _ELSEWHERE = 0.08, 0.08  # How far a radian of the tool, or of any joint, moves a hand [m].
_REACH = 0.4  # How far a joint typically moves the tool [m/rad].
_POINT = 0.03  # The size of a single point of contact [m].
_TREMOR = 0.004  # The error of a deflection, however small [rad].
_SIZES = 3.0  # The range of the log of a push's size, where that says nothing.
_RATIOS = np.linspace(0.1, 0.9, 5)[:, None, None, None]  # Of two features in one push.
_FORESIGHT = 0.2  # The share of the task by which people look ahead.
_ACROSS = 0.2  # The least share of a pull that can be made across the arm's way.
_LIKELIEST = 8  # Of the features and pairs of them that a push may mend, so many are scored.


class Habits(NamedTuple):
    """Each particle's person: their rationality, and their values of `PushModel`; shapes (n,)."""

    beta: Array
    log_firmness: Array
    completes: Array


class Grasp:
    """The arm as hands meet it. Its matrices weigh joint motions, or spread joint torques [m^2].

    Attributes:
        hand, held: For one point of the tool; for hands that steer.
        wrenches: For forces at the tool with no twist, with a little, and with much.
        log_aimless: The density of the push's direction, if it was for nothing known.
        at_a_point, held_back: The odds against that of a plain force on the tool, and of a hand
            that only held the arm back.
    """

    def __init__(self, push: Push, model: PushModel) -> None:
        arm, plan, at = push.task.arm, push.deformation.plan, push.deformation.at
        self.poses = arm.poses(plan.position(at) + push.displacement / 2)
        self.heading = plan.velocity(at)
        self.stiffness = arm.profile.per_joint(arm.profile.compliance.stiffness)
        jacobian, axes, joints = self.poses.tool_jacobian[0], self.poses.axes[0], np.eye(arm.dof)
        moving, turning = jacobian.T @ jacobian, axes @ axes.T
        self.hand = moving + _POINT**2 * (turning + joints)
        self.held = moving + _LEVER**2 * turning + _ELSEWHERE**2 * joints
        twisting = moving + model.twist**2 * (turning + joints / 4)
        self.wrenches = self.hand, (3 * self.hand + twisting) / 4, twisting
        give = np.outer(self.stiffness, self.stiffness) ** -1
        each = [
            aimless(push.deflection, spread)
            for spread in (*(np.array(self.wrenches) * give), joints)
        ]
        self.log_aimless = float(np.logaddexp.reduce(each) - log(len(each)))
        self.at_a_point = float(np.exp(np.array(each[:2]) - self.log_aimless).mean())
        self.drag = _unit(self.held @ self.heading / self.stiffness)
        dragged = aimless(push.deflection, np.outer(self.drag, self.drag) + model.blur**2 * joints)
        self.held_back = float(np.exp(dragged - self.log_aimless)) if push.lagged else 1.0


class Steering:
    """They pull the arm toward the nearest point of their own best path.

    Hands that hold the tool are a spring against the arm's, so the deflection is the wish as that
    pair passes it on. A force at one point shows only where the tool should go. The size is a
    measure of the wish if they got their way, and else only a bound.
    """

    def __init__(self, push: Push, model: PushModel, grasp: Grasp, cost: Quadratic) -> None:
        self._model, self._lagged, seen = model, push.lagged, push.deflection
        # The first axis of each view is that in which a hand holds the arm back.
        axes, springs = _axes(grasp.drag), (model.firm, model.spent) if push.felt else (np.inf,) * 2
        arm = np.diag(grasp.stiffness)
        responses = np.array([np.linalg.solve(arm / k + grasp.held, grasp.held) for k in springs])
        responses *= np.linalg.norm(seen) / np.linalg.norm(responses @ seen, axis=1)[:, None, None]
        log_odds = log(1 - model.at_the_hand) - grasp.log_aimless
        self._joints = _View(push, model, cost, axes @ responses, axes @ seen, log_odds)
        jacobian = grasp.poses.tool_jacobian[0] / _REACH
        view = _axes(jacobian @ grasp.heading) @ jacobian
        force = np.linalg.lstsq(view.T, grasp.stiffness * seen, rcond=1e-2)[0]
        force = _unit(force) * np.linalg.norm(view @ seen) + 1e-9
        log_odds = log(model.at_the_hand * grasp.at_a_point + 1e-30) - aimless(force, np.eye(3))
        self._tool = _View(push, model, cost, view[None], force, log_odds)
        self._origin = single((0 * seen if push.given_way is None else push.given_way)[:, None])
        s = push.deformation.at / push.task.duration
        self._climb = model.climb * min(max((1 - 2 * s) / (s - s * s), -4), 4) / push.task.duration
        self._heading, self._metric = single(grasp.heading[:, None]), single(grasp.held)

    def odds(self, wish: Array, give: Array, habits: Habits) -> Array:
        """For each particle's `wish` and `give`, as `Quadratic.minimum` has them; shape (n,)."""
        target, unsure = self._nearest(wish) if self._lagged else (wish, 0.0)
        given = target - self._origin, unsure, give, habits
        return self._joints.odds(*given) + self._tool.odds(*given)

    def _nearest(self, wish: Array) -> tuple[Array, Array | float]:
        """The point of their path that is nearest the arm [rad], and what that adds to its size."""
        model, heading = self._model, self._heading + self._climb * wish
        drag = self._metric @ heading
        late = _dot(drag, wish - self._origin) / (_dot(drag, heading) + 1e-6)
        late = np.clip(late, -model.window, model.window)
        return wish - late * heading, (model.timing * late) ** 2 * (self._heading**2).sum()


class _View:
    """A push as it is `seen` on some axes, shape (axes,), and the `log_odds` of seeing it so.

    Args:
        responses: Take a wish to those axes: first if the person got their way, last if they did
            not. Shape (1 or 2, axes, joints).
    """

    def __init__(
        self,
        push: Push,
        model: PushModel,
        cost: Quadratic,
        responses: Array,
        seen: Array,
        log_odds: float,
    ) -> None:
        self._responses, self._seen = single(responses), single(seen)
        self._model, self._log_odds = model, log_odds
        self._slip = model.slip if push.felt else model.written_slip
        self._log_share = log(model.share if push.given_way is None else model.mean_share)
        self._looseness = single(cost.stiffness * (responses[0] @ cost.basis) ** 2)
        self._blur = np.full((len(seen), 1), min(_TREMOR**2 / (seen @ seen), 9), dtype=np.float32)
        self._blur[0] += model.lag**2 * push.lagged

    def odds(self, wish: Array, unsure: Array | float, give: Array, habits: Habits) -> Array:
        model, seen, mean = self._model, self._seen, self._responses @ wish
        # Equation 1 spreads a choice by H^-1 / beta, and in proportion to its size.
        precision = 1 / (self._blur + (self._slip**2 + self._looseness @ give) / habits.beta)
        size = np.einsum("wan,wan->wn", mean, mean) + unsure + model.small**2
        weighted = precision * mean
        ray = along_ray(
            seen**2 @ precision / size,
            seen @ weighted / size,
            np.einsum("wan,wan->wn", weighted, mean) / size,
            np.log(precision).sum(axis=0) - len(seen) * np.log(size),
            len(seen),
            model.freedom,
        )
        direction = np.exp(np.minimum(ray.log_density + self._log_odds, 60))
        off = ray.log_stretch[0] + (self._log_share + habits.log_firmness)
        spread = model.share_spread**2 + ray.variance[0]
        measure = (
            direction[0] * _SIZES * np.exp(-0.5 * off * off / spread) / np.sqrt(2 * pi * spread)
        )
        bound = direction[-1] * _step(2 * ray.log_stretch[-1], model.overshoots)
        return np.asarray(bound + habits.completes * (measure - bound))


class Mending:
    """They press against one or two features that they mind, and leave the others for later.

    The force then follows those features' gradients whatever the weights are, and says that the
    wish goes at least as far in them. Features whose weight can have either sign count twice.

    Args:
        slopes: Of each feature's cost in the displacement [1/rad], shape (features, joints).
    """

    def __init__(self, push: Push, model: PushModel, grasp: Grasp, slopes: Array) -> None:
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
        fits = done / (done + model.notable) * _step(5 * np.log(gain / self._done), model.urge)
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


def _slopes_here_and_ahead(push: Push, grasp: Grasp) -> Array:
    """Of each feature, as torques at the arm's present pose; shape (2, features, joints)."""
    task, deformation = push.task, push.deformation
    soon = min(deformation.at + _FORESIGHT * task.duration, deformation.plan.end_time)
    ahead = task.arm.poses(deformation.plan.position(soon))
    slopes, jacobian = task.gradients(ahead)[0], ahead.tool_jacobian[0]
    forces = slopes @ np.linalg.pinv(jacobian, 1e-2)
    carried = slopes + forces @ (grasp.poses.tool_jacobian[0] - jacobian)
    return np.array([task.gradients(grasp.poses)[0], carried])


def _aimed(
    push: Push, model: PushModel, grasp: Grasp, wrench: Array, one: Array, other: Array
) -> Array:
    """The odds that the torque blends `one` and the `other`, shapes (2, m, joints); shape (m,)."""
    whiten = np.linalg.inv(np.linalg.cholesky(wrench))  # From torques to forces on hands.
    along, to_force = _unit(whiten @ grasp.hand @ grasp.heading), whiten * grasp.stiffness
    pulls = np.array([one, other]) @ whiten.T
    # They press straight against a feature, or across the arm's way: round it here, or ahead.
    across = pulls - (pulls @ along)[..., None] * along
    # What is left of a pull that lies along the way points anywhere.
    lengths = np.linalg.norm([across, pulls], axis=-1, keepdims=True)
    across = np.where(lengths[0] > _ACROSS * lengths[1], across, pulls)
    a, b = _unit(np.concatenate([pulls[:, :1], across], axis=1))
    means = _unit(_RATIOS * a + (1 - _RATIOS) * b)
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


def logistic(x: Array) -> Array:
    """By tanh, which NumPy vectorises and which cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))


def _step(x: Array, floor: float) -> Array:
    return floor + (1 - floor) * logistic(x)


def _axes(first: Array) -> Array:
    """Orthonormal rows, of which the first lies along `first`."""
    return np.asarray(np.linalg.svd(first[None])[2])


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("jn,jn->n", a, b))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))
