"""Sequential convex optimization with a trust region and an exact penalty on collision."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.planning.compiled import EXACT
from rrc_ros.planning.problem import Iterate, TrajectoryProblem
from rrc_ros.planning.spline import FREE
from rrc_ros.planning.subproblem import Increment, shared_subproblem

MAX_STEPS = 60

PENALTY = 100
"""The most that a lack of room costs, over the sum of all the weights [1/m]."""

FIRST_RADIUS, TIGHT_RADIUS = 0.6, 0.15
"""Of the trust region, a box around each control point [rad]; the second in a narrow passage."""

SETTLED = 5e-3
"""The lack of room, summed over the pieces, that the margins can spare [m]."""

NEAR = 0.01
"""With less room than this, the gaps are likely to shape the optimum [m]."""

SAME_VALLEY = 0.15
"""A descent this near to a known optimum will end there [rad]."""

HOPE = 3
"""A descent is given up when this many more steps like its last could not beat a rival."""

SLIDING = 2.5e-4
"""The least tolerance in contact, over the smoothness weight; sliding along gains little."""


class _Effort(NamedTuple):
    """How hard to try without features, when the cost is convex and only its length is at stake.

    Attributes:
        gain: The least that is worth a step, as a share of the cost. The length gains half as much.
        precision: The solver's.
    """

    gain: float
    precision: float


PLAIN_PLAN, PLAIN_SKETCH = _Effort(0.003, 3e-4), _Effort(0.007, 1e-2)

PLAIN_RADIUS = 0.9
"""The first radius without features, whose cost is exactly its model [rad]."""


class Optimizer:
    """Finds local optima of one `TrajectoryProblem`.

    Args:
        sketch: Whether they need only show which way round to go.

    Attributes:
        penalty: The most that a lack of room costs [1/m].
    """

    def __init__(self, motion: TrajectoryProblem, sketch: bool = False) -> None:
        self.motion, spline, joints = motion, motion.spline, motion.task.arm.dof
        self._subproblem = shared_subproblem(spline.pieces + 1, joints)
        self._smoothness = spline.banded(motion.stiffness)[:, :, None, None] * np.eye(joints)
        self.penalty = PENALTY * (
            motion.task.reward_model.smoothness + sum(abs(w) for w, _ in motion.terms)
        )
        self._crowded = False
        self._plain = PLAIN_SKETCH if sketch else PLAIN_PLAN
        self._precision = EXACT if motion.terms else self._plain.precision
        self._radius = FIRST_RADIUS if motion.terms else PLAIN_RADIUS

    def descend(
        self, start: Iterate, tolerance: float, rivals: Sequence[Iterate] = (), tight: bool = False
    ) -> Iterate | None:
        """The optimum below `start`, to within `tolerance` of its cost.

        None if it lacks room, unless it may be `tight`, or would be no better than the `rivals`.
        """
        if not self._obeys(start.control):
            control = self._nearest_within_limits(start.control)
            if control is None:
                return None
            start = self.motion.evaluate(control)
        if not self._crowded and start.room.min() > NEAR:
            # In open space no gap need be measured until the end.
            optimum = self._descend(start, tolerance, rivals, avoid=False)
            if optimum is None or not optimum.shortfall:
                return optimum
        self._crowded = True
        sliding = SLIDING * self.motion.task.reward_model.smoothness
        tolerance = max(tolerance, sliding if self.motion.terms else self._plain.gain * start.cost)
        optimum = self._descend(start, tolerance, rivals, avoid=True, tight=tight)
        return optimum if optimum and (tight or is_roomy(optimum)) else None

    def _descend(
        self,
        here: Iterate,
        tolerance: float,
        rivals: Sequence[Iterate],
        avoid: bool,
        tight: bool = False,
    ) -> Iterate | None:
        radius, price = (TIGHT_RADIUS, self.penalty) if tight else (self._radius, 0.0)
        best = min((rival.cost for rival in rivals), default=np.inf)
        before: tuple[Array, Array] | None = None

        def lack(at: Iterate) -> float:
            return at.shortfall if avoid else 0.0

        for _ in range(MAX_STEPS):
            step = self._step(here, radius, avoid)
            if step is None:
                break
            # The least penalty that is still exact lets steps follow a curved obstacle.
            price = min(max(2 * step.price, price / 2, self.penalty / PENALTY), self.penalty)
            if avoid and step.promise + price * lack(here) < tolerance:
                break
            length = np.abs(step.change).max()
            steady = length < 0.9 * radius and lack(here) < SETTLED
            for share, control in self._trials(
                here.control, step.change, before if steady else None
            ):
                trial = self.motion.evaluate(control)
                gain = here.cost - trial.cost + price * (lack(here) - lack(trial))
                if gain > -tolerance / 10:
                    radius = min(max(radius, 2 * length), 1.0) if share == 1 else share * length
                    break
            else:
                break
            here, before = trial, (here.control, step.change) if steady else None
            if any(np.abs(here.control - rival.control).max() < SAME_VALLEY for rival in rivals):
                return None
            stuck = price == self.penalty and gain < 0.05 * price * lack(here)
            if stuck if lack(here) > SETTLED else gain < tolerance:
                break
            if here.cost - HOPE * gain > best:
                return None
        return here

    def _trials(
        self, control: Array, change: Array, before: tuple[Array, Array] | None
    ) -> Iterator[tuple[float, Array]]:
        """Where to go, boldest first, with the share of `change` that each stands for.

        The model leaves out all concave curvature, so steps shrink only geometrically near an
        optimum. Anderson's extrapolation sums that series.
        """
        if before is not None:
            moved, shrunk = (control - before[0])[FREE], change - before[1]
            leap = change - (moved + shrunk) * (
                np.vdot(change, shrunk) / (np.vdot(shrunk, shrunk) + 1e-30)
            )
            if np.vdot(leap, change) <= 0:
                leap = 3 * change  # The steps grow: this is a ridge.
            if self._obeys(ahead := _moved(control, leap)):
                yield 1.0, ahead
        for share in (1.0, 0.5, 0.2, 0.05):
            yield share, _moved(control, share * change)

    def _step(self, here: Iterate, radius: float, avoid: bool) -> Increment | None:
        gradient, hessian = self._model(here)
        if avoid:
            return self._solve(here.control, hessian, gradient, radius, here.room, here.slopes())
        change = self._subproblem.newton(hessian, gradient)
        if change is not None:
            change *= radius / max(np.abs(change).max(), radius)
            if self._obeys(_moved(here.control, change)):
                return Increment(change, -float(np.vdot(gradient, change)), 0.0)
        return self._solve(here.control, hessian, gradient, radius, *self._subproblem.no_contacts)

    def _model(self, here: Iterate) -> tuple[Array, Array]:
        """The cost's gradient and its convex Hessian, in the free control points."""
        motion = self.motion
        if not motion.terms:
            return motion.gradient(here.control), self._smoothness
        slope, curvature = motion.derivatives(here)
        gradient = motion.gradient(here.control, slope)
        if not np.isfinite(here.cost + gradient.sum()):
            raise InputError("A feature is NaN or infinite along the way; mend its `value`.")
        return gradient, self._smoothness + motion.spline.hessian(curvature)

    def _solve(
        self, control: Array, hessian: Array, gradient: Array, radius: float, *contacts: Array
    ) -> Increment | None:
        motion, rates = self.motion, self.motion.spline.rates @ control
        return self._subproblem.solve(
            hessian,
            gradient,
            np.maximum(motion.lower - control[FREE], -radius),
            np.minimum(motion.upper - control[FREE], radius),
            -motion.max_rates - rates,
            motion.max_rates - rates,
            *contacts,
            self.penalty,
            precision=self._precision,
        )

    def _obeys(self, control: Array) -> bool:
        motion, free = self.motion, control[FREE]
        excess = np.abs(motion.spline.rates @ control) - motion.max_rates
        beyond = np.maximum(motion.lower - free, free - motion.upper)
        return bool(max(excess.max(), beyond.max()) < 1e-4)

    def _nearest_within_limits(self, control: Array) -> Array | None:
        """The nearest control points that obey the joints' limits, as all later steps will."""
        contacts = self._subproblem.no_contacts
        step = self._solve(control, self._smoothness, 0 * control[FREE], 100.0, *contacts)
        return None if step is None else _moved(control, step.change)


def is_roomy(at: Iterate) -> bool:
    """Whether it keeps the margins, as nearly as the optimizer tries to."""
    return at.shortfall < 2 * SETTLED


def _moved(control: Array, change: Array) -> Array:
    moved = control.copy()
    moved[FREE] += change
    return moved
