"""Steering: a person pulls the arm toward a better bend of its present plan.

Everything that depends on the weights has one column for each of n particles, in single precision.
"""

from __future__ import annotations

from math import log, pi
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rrc_ros.arrays import Array, single
from rrc_ros.reward.felt import Push
from rrc_ros.reward.hand_contact import HandContact
from rrc_ros.reward.rays import aimless, along_ray, axes_along, dot, step, unit
from rrc_ros.reward.wish import Wish

if TYPE_CHECKING:
    from rrc_ros.reward.push import PushModel

_REACH = 0.4  # How far a joint typically moves the tool [m/rad].
_TREMOR = 0.004  # The error of a deflection, however small [rad].
_SIZES = 3.0  # The range of the log of a push's size, where that says nothing.


class Habits(NamedTuple):
    """Each particle's person: their rationality, and their values of `PushModel`; shapes (n,)."""

    beta: Array
    log_firmness: Array
    completes: Array


class Steering:
    """The odds of a push against an aimless one, if it aims at the nearest point of the wish.

    Hands that hold the tool are a spring against the arm's, so the deflection is the wish as that
    pair passes it on. A force at one point shows only where the tool should go. The size is a
    measure of the wish if they got their way, and else only a bound.
    """

    def __init__(self, push: Push, model: PushModel, grasp: HandContact, cost: Wish) -> None:
        self._model, self._lagged, seen = model, push.lagged, push.deflection
        # The first axis of each view is that in which a hand holds the arm back.
        axes, springs = (
            axes_along(grasp.drag),
            (model.firm, model.spent) if push.felt else (np.inf,) * 2,
        )
        arm = np.diag(grasp.stiffness)
        responses = np.array([np.linalg.solve(arm / k + grasp.held, grasp.held) for k in springs])
        responses *= np.linalg.norm(seen) / np.linalg.norm(responses @ seen, axis=1)[:, None, None]
        log_odds = log(1 - model.at_the_hand) - grasp.log_aimless
        self._joints = _View(push, model, cost, axes @ responses, axes @ seen, log_odds)
        jacobian = grasp.poses.tool_jacobian[0] / _REACH
        view = axes_along(jacobian @ grasp.heading) @ jacobian
        force = np.linalg.lstsq(view.T, grasp.stiffness * seen, rcond=1e-2)[0]
        force = unit(force) * np.linalg.norm(view @ seen) + 1e-9
        log_odds = log(model.at_the_hand * grasp.at_a_point + 1e-30)
        log_odds -= float(aimless(force, np.eye(3)))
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
        late = dot(drag, wish - self._origin) / (dot(drag, heading) + 1e-6)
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
        cost: Wish,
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
        self._blur += model.inexact**2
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
        bound = direction[-1] * step(2 * ray.log_stretch[-1], model.overshoots)
        return np.asarray(bound + habits.completes * (measure - bound))
