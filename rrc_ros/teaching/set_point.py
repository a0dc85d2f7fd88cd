"""The controller's set point: short pieces that continue each other and end at rest."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array

STEP = 0.04
"""Between knots, with constant acceleration, which a controller's cubics reproduce exactly [s]."""

LATENCY = 0.02
"""A piece repeats the one before it for at least this long, so it may arrive this late [s]."""

_GAIN = 6.0  # Of closing the distance to a target [1/s].
_ON_TARGET = 1e-4  # [rad]


class Knot(NamedTuple):
    """A set point [rad, rad/s], with the task's clock [s] and its rate."""

    position: Array
    velocity: Array
    at: float = 0.0
    rate: float = 0.0


class Command(NamedTuple):
    """A `JointTrajectory` for the controller. The last velocity is exactly zero.

    Attributes:
        start: Its stamp, on the joint states' clock [s]. Zero means on arrival.
        times: From `start` [s], shape (n,).
        positions, velocities: [rad, rad/s], shape (n, joints).
    """

    start: float
    times: Array
    positions: Array
    velocities: Array

    @property
    def is_hold(self) -> bool:
        """A hold is one point, which the controller reaches from wherever it is."""
        return len(self.times) == 1


@dataclass(frozen=True, eq=False)
class Piece:
    """Knots `STEP` apart from `start` [s]. The set point rests before the first and at the last."""

    start: float
    knots: tuple[Knot, ...]

    @classmethod
    def resting(cls, position: Array, since: float, at: float = 0.0) -> Piece:
        """At `position` [rad] from `since` [s] on."""
        return cls(since, (Knot(position, np.zeros_like(position), at),) * 2)

    @cached_property
    def trajectory(self) -> Trajectory:
        """Its times count from `start`."""
        positions, velocities, *_ = zip(*self.knots, strict=True)
        times = STEP * np.arange(len(self.knots), dtype=np.float64)
        return Trajectory(times, np.array(positions), np.array(velocities))

    @property
    def command(self) -> Command:
        """With a stamp, so that it joins the piece before whenever it arrives."""
        path = self.trajectory
        assert path.velocities is not None
        return Command(self.start, path.times, path.positions, path.velocities)

    @cached_property
    def moves(self) -> bool:
        """Whether any of it is motion."""
        return any(knot.velocity.any() for knot in self.knots)

    @property
    def end(self) -> float:
        """When it has come to rest [s]."""
        return self.start + STEP * (len(self.knots) - 1) * self.moves

    def state(self, now: float) -> Knot:
        """The set point at `now` [s]."""
        steps = max(now - self.start, 0.0) / STEP
        first, second = self._knot(floor(steps)), self._knot(floor(steps) + 1)
        share = steps % 1
        velocity = first.velocity + share * (second.velocity - first.velocity)
        position = first.position + share * STEP * (first.velocity + velocity) / 2
        return Knot(position, velocity, first.at + share * (second.at - first.at), first.rate)

    def committed(self, now: float) -> Piece:
        """The part around `now` [s] that it is too late to change. It may end in motion."""
        first = max(floor((now - self.start) / STEP), 0)
        last = max(ceil((now + LATENCY - self.start) / STEP), first)
        return Piece(self.start + first * STEP, tuple(map(self._knot, range(first, last + 1))))

    def continued(self, advance: Callable[[Knot], Knot], until: float, braking: Array) -> Piece:
        """Go on by `advance` up to `until` [s], then brake at `braking` [rad/s^2] at most."""
        knots = list(self.knots)
        while self.start + len(knots) * STEP <= until:
            knots.append(advance(knots[-1]))
        moving = knots[-1]
        steps = max(ceil(np.abs(moving.velocity / braking).max() / STEP), 1)
        for left in np.arange(steps - 1, -1, -1) / steps:
            # Adding zero turns -0.0 into 0.0.
            knots.append(stepped(knots[-1], left * moving.velocity + 0.0, left * moving.rate))
        return Piece(self.start, tuple(knots))

    def _knot(self, index: int) -> Knot:
        return self.knots[min(index, len(self.knots) - 1)]


def stepped(knot: Knot, velocity: Array, rate: float) -> Knot:
    """The next knot, which has that `velocity` [rad/s] and `rate`."""
    position = knot.position + STEP * (knot.velocity + velocity) / 2
    return Knot(position, velocity, knot.at + STEP * (knot.rate + rate) / 2, float(rate))


def pursue(knot: Knot, position: Array, velocity: Array, fastest: Array, hardest: Array) -> Array:
    """The next velocity that closes on a moving target along a straight line, within limits.

    Args:
        position: Where the target is at this knot [rad].
        velocity: The target's at the next knot [rad/s].
        fastest, hardest: The limits on velocity [rad/s] and acceleration [rad/s^2].
    """
    error = position - knot.position
    if np.abs(error).max() > _ON_TARGET:
        # The second term is the gain from which half the acceleration limit can stop in time.
        velocity = velocity + error * min(_GAIN, np.abs(error / hardest).max() ** -0.5)
    velocity = within(velocity, fastest)
    change = velocity - knot.velocity
    if (np.abs(change) <= hardest * STEP).all():
        return velocity
    return knot.velocity + within(change, hardest * STEP)


def within(vector: Array, limits: Array) -> Array:
    """`vector`, shortened if need be so that no entry exceeds its limit."""
    return vector / max(float(np.abs(vector / limits).max()), 1.0)
