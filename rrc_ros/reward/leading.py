"""Leading: a person takes the arm onto their own best path, and keeps it there.

Everything that depends on the weights has one column for each of n particles, in single precision.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from rrc_ros.arrays import Array, single
from rrc_ros.reward.best_paths import Bends, BestPaths, best_paths
from rrc_ros.reward.felt import Moment, Push
from rrc_ros.reward.rays import aimless, along_ray, axes_along, dot, tilted, unit

_LIKELY = 0.2  # A way to hold the arm that is this much less likely than another is not scored.


@dataclass(frozen=True)
class LeadingModel:
    """How a person of the usual rationality leads an arm."""

    lever: float = 0.1
    """Half the length over which they grip the tool [m]."""
    elbow: float = 0.8
    """How much a hand on the elbow counts, beside that grip."""
    tremor: float = 0.01
    """The lever of the torques that no hand at those places explains [m]."""
    window: float = 1.0
    """They aim at the nearest point of their path, which is sought this far from a guess [s]."""

    aim: float = 0.35
    """The error of their first force in each direction, over its size."""
    lag: float = 0.15
    """The further error along the arm's way."""
    small: float = 0.005
    """A smaller gap [m] is judged no more exactly than one of this size."""
    aim_freedom: float = 8.0
    """Of that error's Student t."""
    lost: float = 0.03
    """The chance that their first force says nothing."""

    arrives: float = 0.9
    """The chance that they then bring the arm to their path, and do not merely shove it."""
    easing: float = 1.5
    """What easing off adds to the log odds of that."""
    left: float = 0.05
    """The share of the first gap that they leave."""
    left_spread: float = 0.27
    """Its standard deviation from push to push."""
    left_habit: float = 0.18
    """The same from person to person."""
    firm: float = 1800.0
    """Their force over the gap that they are still closing [N/m]."""
    unsure_firm: float = 3000.0
    """The same over that gap's error [N/m]."""
    steadiness: float = 0.007
    """The error of where they keep the arm [m]."""
    straying: float = 0.25
    """Its further error, over how far they took the arm from its plan."""
    held_freedom: float = 5.0
    """Of that error's Student t."""
    anywhere: float = 0.06
    """How far from the plan a path lies that no feature explains [m]."""
    trust: float = 0.25
    """How much the hold counts, since it shares its errors with the first force."""
    sureness: float = 1.2
    """The precision of both grows as their rationality to this power."""
    surest: float = 8.0
    """It grows by no more than this factor, since best paths have errors of their own."""


class Leading:
    """The odds of a push against an aimless one, over the ways in which hands can hold the arm.

    Hands say nothing of what they cannot move. Which way it was shows in the torques alone.
    """

    def __init__(self, push: Push, model: LeadingModel) -> None:
        self._model, self._eased = model, model.easing * push.eased
        self._paths = best_paths(push.task, push.walls)
        holds, noise = _holds(push, model), model.tremor**2 * np.eye(push.task.arm.dof)
        torque = push.moments[0].torque
        chances = softmax(aimless(torque, np.array([at.T @ at + noise for at, *_ in holds])))
        chances *= chances > _LIKELY * chances.max()
        self._holds = [
            (chance, _Hands(push, model, self._paths, points))
            for chance, points in zip((chances / chances.sum()).tolist(), holds, strict=True)
            if chance
        ]

    def odds(self, weights: Array, wits: Array, care: Array, firmness: Array) -> Array:
        """For `weights` (n, features) and a person's habits, as standard scores; shapes (n,).

        Args:
            wits: The log of their rationality over the usual.
        """
        model, bends = self._model, self._paths(weights)
        wits, care, firmness = (each.take(bends.order) for each in (wits, care, firmness))
        arrives = tilted(model.arrives, self._eased + care)
        left = model.left - model.left_habit * firmness
        sloppiness = (1 + (model.surest - 1) * np.exp(-model.sureness * wits)) / model.surest
        given = bends, 1 / sloppiness, arrives, left
        odds = np.empty_like(wits)
        odds[bends.order] = sum(chance * hands.odds(*given) for chance, hands in self._holds)
        return odds


def _holds(push: Push, model: LeadingModel) -> list[Array]:
    """How hands move with the joints [m/rad]; each of shape (moments, axes, joints).

    They touch one point of the tool; or grip it; or hold the elbow too; or can twist it as well.
    """
    arm, middle = push.task.arm, (push.task.arm.dof - 1) // 2
    poses = arm.poses(np.array([each.position for each in push.moments]))
    tool, tilt = poses.tool_jacobian, model.lever * poses.cup_axis_jacobian
    elbow = model.elbow * poses.point_jacobian(poses.origins[:, middle].copy(), middle)
    twist = model.lever * poses.cup_axis[:, None] @ poses.axes.transpose(0, 2, 1)
    grip = [tool + tilt, tilt]
    return [np.hstack(each) for each in ([tool], grip, [*grip, elbow], [*grip, elbow, twist])]


class _Gap:
    """From hands to the nearest point of a person's path [m], at one `moment`.

    Args:
        points: How the hands move with the joints [m/rad], in `count` independent ways.

    Attributes:
        axes: The same in those ways, the first along the arm's; shape (count, joints).
        force: On those axes [N].
    """

    def __init__(
        self,
        push: Push,
        model: LeadingModel,
        paths: BestPaths,
        moment: Moment,
        points: Array,
        count: int,
    ) -> None:
        _, sizes, ways = np.linalg.svd(points, full_matrices=False)
        sizes, ways = sizes[:count], ways[:count]
        heading = sizes * (ways @ push.deformation.plan.velocity(moment.at))
        turn = axes_along(heading)
        self.axes: Array = turn * sizes @ ways
        self.force: Array = turn * (sizes / (sizes**2 + model.tremor**2)) @ ways @ moment.torque
        self._window = model.window
        self._series = paths.series(moment.at, moment.position, self.axes)

    def __call__(self, bends: Bends) -> Array:
        """By two steps of Newton's method in the time along the path; shape (count, n)."""
        gap, speed, turn = self._series(bends)
        late = self._late(gap, speed)
        turn *= late
        speed -= turn
        gap -= late * speed
        speed -= turn
        return np.asarray(gap - self._late(gap, speed) * speed)

    def _late(self, gap: Array, speed: Array) -> Array:
        return (dot(gap, speed) / (dot(speed, speed) + 1e-6)).clip(-self._window, self._window)


class _Hands:
    """A push as it was made by hands at some `points`, shape (moments, axes, joints).

    The first force points along the gap. If they got there, the arm then lies on their path, but
    for a share of that gap and for what they are still pressing for.
    """

    def __init__(self, push: Push, model: LeadingModel, paths: BestPaths, points: Array) -> None:
        self._model, count = model, int(np.linalg.matrix_rank(points[0], 1e-6))
        self._first = first = _Gap(push, model, paths, push.moments[0], points[0], count)
        self._held = None
        if push.moments[1:]:
            self._held = _Held(
                push, model, _Gap(push, model, paths, push.moments[1], points[1], count), first
            )
        # In these units the error is the same in every direction.
        scale = np.ones(count) / model.aim
        scale[0] = 1 / np.hypot(model.aim, model.lag)
        seen = unit(self._first.force) + 1e-9
        self._seen, self._squares = single(seen * scale**2), single(scale**2)
        self._seen_seen = float(seen**2 @ scale**2)
        self._log_odds = float(np.log(scale).sum() - aimless(seen, np.eye(count)))

    def odds(self, bends: Bends, sureness: Array, arrives: Array, left: Array) -> Array:
        model, gap, count = self._model, self._first(bends), len(self._seen)
        squared = gap * gap
        precision = sureness / (squared.sum(axis=0) + model.small**2)
        ray = along_ray(
            self._seen_seen * precision,
            self._seen @ gap * precision,
            self._squares @ squared * precision,
            count * np.log(precision),
            count,
            model.aim_freedom,
        )
        aimed = model.lost + (1 - model.lost) * np.exp(ray.log_density + self._log_odds)
        if self._held is None:
            return np.asarray(aimed)
        kept = np.exp(model.trust * self._held.log_odds(bends, gap, sureness, left))
        return np.asarray(aimed * (1 + arrives * (kept - 1)))


class _Held:
    """Where hands kept the arm, across its way: the `gap` that they left of the `first`."""

    def __init__(self, push: Push, model: LeadingModel, gap: _Gap, first: _Gap) -> None:
        self._model, self._gap, force, moment = model, gap, gap.force[1:], push.moments[1]
        to_plan = gap.axes[1:] @ (push.deformation.plan.position(moment.at) - moment.position)
        each = np.eye(len(force))
        spread = (model.steadiness**2 + model.straying**2 * to_plan @ to_plan) * each
        spread += np.outer(force, force) / model.unsure_firm**2
        whiten, broad = np.linalg.inv(
            np.linalg.cholesky([spread, spread + model.anywhere**2 * each])
        )
        self._whiten = single(np.hstack([0 * each[:, :1], whiten]))
        self._pressed = single(whiten @ force / model.firm)[:, None]
        self._carried = single(whiten @ gap.axes[1:] @ np.linalg.pinv(first.axes, 0.05))
        self._power = (model.held_freedom + len(force)) / 2
        self._log_odds = float(
            np.log(whiten.diagonal() / broad.diagonal()).sum()
            + self._power * np.log1p(((broad @ to_plan) ** 2).sum() / model.held_freedom)
        )

    def log_odds(self, bends: Bends, first: Array, sureness: Array, left: Array) -> Array:
        """A Student t about their path, against a far broader one about the plan."""
        model, began = self._model, self._carried @ first
        miss = self._whiten @ self._gap(bends) - self._pressed - left * began
        # The share that they leave varies, which widens the error along the first gap.
        varies = model.left_spread**2 * sureness
        wider = 1 + varies * dot(began, began)
        distance = sureness * np.maximum(
            dot(miss, miss) - varies * dot(miss, began) ** 2 / wider, 0
        )
        volume = len(miss) * np.log(sureness) - np.log(wider)
        return np.asarray(
            self._log_odds + volume / 2 - self._power * np.log(1 + distance / model.held_freedom)
        )
