"""Sequential convex optimization with a trust region and an exact penalty on collision."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.planning.motion import Iterate, Motion
from rrc_ros.planning.spline import FREE, SPAN
from rrc_ros.planning.subproblem import CONTACTS, Step, shared_subproblem

MAX_STEPS = 60
TOLERANCE = 1e-4
"""The gain in cost that is not worth another step, for each unit of the smoothness weight."""

SETTLED = 1e-3
"""The lack of room, summed over the pieces, that counts as none [m]."""

SAME_VALLEY = 0.1
"""A descent this near to a known optimum will end there [rad]."""


class Optimizer:
    """Finds local optima of one `Motion`."""

    def __init__(self, motion: Motion) -> None:
        self.motion, spline, joints = motion, motion.spline, motion.task.arm.dof
        self._subproblem = shared_subproblem(spline.pieces + 1, joints)
        stiffness = motion.stiffness[FREE, FREE]
        bands = np.zeros((len(stiffness), SPAN))
        for offset in range(SPAN):
            bands[: max(len(bands) - offset, 0), offset] = stiffness.diagonal(offset)
        self._smoothness = bands[:, :, None, None] * np.eye(joints)
        self.tolerance = TOLERANCE * motion.task.scene.smoothness / 4
        self._penalty = 100 * (motion.task.scene.smoothness + sum(abs(w) for w, _ in motion.terms))

    def descend(self, control: Array, known: Sequence[Iterate] = ()) -> Iterate | None:
        """The optimum below `control`; None if it is in collision, or is one of the `known`."""
        motion = self.motion
        within = self._within_limits(control)
        if within is None:
            return None
        here, radius, price = motion.evaluate(within), 0.6, 0.0
        for _ in range(MAX_STEPS):
            if any(np.abs(here.control - k.control).max() < SAME_VALLEY for k in known):
                return None
            slope, curvature = motion.derivatives(here)
            gradient = motion.gradient(here.control, slope)
            hessian = self._smoothness + motion.spline.hessian(curvature)
            step, trial = self._step(here, hessian, gradient, radius)
            if step is None:
                break
            price = min(max(2 * step.price, price / 2), self._penalty)
            merit = here.cost + price * here.shortfall
            for share in (1.0, 0.5, 0.2, 0.05):
                trial = trial or motion.evaluate(_moved(here.control, share * step.change))
                gain = merit - trial.cost - price * trial.shortfall
                if gain > -self.tolerance / 10:
                    break
                trial = None
            if trial is None:
                break
            length = share * np.abs(step.change).max()
            radius = min(max(radius, 2 * length), 1.0) if share == 1 else length
            here = trial
            stuck = here.shortfall > SETTLED and gain < 0.01 * price * here.shortfall
            if gain < self.tolerance or (stuck and price == self._penalty):
                break
        return here if here.shortfall < 10 * SETTLED else None

    def _step(
        self, here: Iterate, hessian: Array, gradient: Array, radius: float
    ) -> tuple[Step | None, Iterate | None]:
        """The next step, and where it leads if that is known already."""
        if here.room.min() > SETTLED:
            # Newton's step solves the subproblem whenever it meets no constraint.
            change = self._subproblem.newton(hessian, gradient)
            if change is not None:
                change *= radius / max(np.abs(change).max(), radius)
                control = _moved(here.control, change)
                if self._obeys(control) and not (trial := self.motion.evaluate(control)).shortfall:
                    return Step(change, 0.0), trial
        return self._solve(here.control, hessian, gradient, radius, *self._contacts(here)), None

    def _contacts(self, here: Iterate) -> tuple[Array, Array]:
        """Each piece's smallest gaps [m], and their slopes in that piece's control points."""
        pieces, width = here.room.shape
        smallest = np.argpartition(here.room, CONTACTS - 1, axis=1)[:, :CONTACTS]
        cells = (smallest + width * np.arange(pieces)[:, None]).ravel()
        nodes, pairs = np.divmod(cells, here.gaps.distances.shape[1])
        slopes = self.motion.clearance.gradients(here.gaps, nodes, pairs)
        return here.room.ravel()[cells], self.motion.spline.local[nodes, :, None] * slopes[:, None]

    def _solve(
        self, control: Array, hessian: Array, gradient: Array, radius: float, *contacts: Array
    ) -> Step | None:
        motion, rates = self.motion, self._subproblem.rates @ control
        return self._subproblem.solve(
            hessian,
            gradient,
            np.maximum(motion.lower - control[FREE], -radius),
            np.minimum(motion.upper - control[FREE], radius),
            -motion.max_rates - rates,
            motion.max_rates - rates,
            *contacts,
            self._penalty,
        )

    def _obeys(self, control: Array) -> bool:
        motion = self.motion
        return bool(
            (np.abs(self._subproblem.rates @ control) <= motion.max_rates + 1e-6).all()
            and (
                (motion.lower - 1e-6 <= control[FREE]) & (control[FREE] <= motion.upper + 1e-6)
            ).all()
        )

    def _within_limits(self, control: Array) -> Array | None:
        """The nearest control points that obey the joints' limits, as all later steps will."""
        if self._obeys(control):
            return control
        gaps = np.ones(self.motion.spline.pieces * CONTACTS)
        slopes = np.zeros((len(gaps), SPAN, control.shape[1]))
        step = self._solve(control, self._smoothness, 0 * control[FREE], 100.0, gaps, slopes)
        return None if step is None else _moved(control, step.change)


def _moved(control: Array, change: Array) -> Array:
    moved = control.copy()
    moved[FREE] += change
    return moved
