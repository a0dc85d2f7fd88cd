"""The controller's set point: short pieces that continue each other and end at rest."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array

STEP = 0.04
"""Between knots, with constant acceleration, which a controller's cubics reproduce exactly [s]."""

LATENCY = 0.02
"""A piece repeats the one before it for this long, so it may arrive this late [s]."""

_PAST = 0.01  # A controller whose clock is this far behind still finds the first knot past [s].
_SHORTEST = 0.002  # Or rounding the times to nanoseconds would show as acceleration [s].
_GAIN = 6.0  # Of closing the distance to a target [1/s].
_ON_TARGET = 1e-4  # [rad]


class Knot(NamedTuple):
    """A set point [rad, rad/s], with the task's clock [s] and its rate."""

    position: Array
    velocity: Array
    at: float = 0.0
    rate: float = 0.0

    def stepped(self, step: float, velocity: Array, rate: float) -> Knot:
        """The knot `step` [s] later, which has that `velocity` [rad/s] and `rate`."""
        position = self.position + step * (self.velocity + velocity) / 2
        return Knot(position, velocity, self.at + step * (self.rate + rate) / 2, float(rate))


class Command(NamedTuple):
    """A `JointTrajectory` for the controller. The last velocity is exactly zero.

    Its first point is in the past. Otherwise the controller would lead in to it from the measured
    state, which lags the set point.

    Attributes:
        start: Its stamp, on the joint states' clock [s].
        times: From `start` [s], shape (n,).
        positions, velocities: [rad, rad/s], shape (n, joints).
    """

    start: float
    times: Array
    positions: Array
    velocities: Array


@dataclass(frozen=True, eq=False)
class Piece:
    """Knots at `times` from `start` [s]. The set point rests before the first and at the last."""

    start: float
    times: tuple[float, ...]
    knots: tuple[Knot, ...]

    @classmethod
    def resting(cls, position: Array, since: float, at: float = 0.0) -> Piece:
        """At `position` [rad] from `since` [s] on."""
        return cls(since, (0.0,), (Knot(position, np.zeros_like(position), at),))

    def trajectory(self, first: int = 0) -> Trajectory:
        """From the knot `first` on. Its times count from `start`."""
        positions, velocities, *_ = zip(*self.knots[first:], strict=True)
        return Trajectory(np.array(self.times[first:]), np.array(positions), np.array(velocities))

    @cached_property
    def moves(self) -> bool:
        """Whether any of it is motion."""
        return any(knot.velocity.any() for knot in self.knots)

    @property
    def end(self) -> float:
        """When it has come to rest [s]."""
        return self.start + self.times[-1] * self.moves

    def state(self, now: float) -> Knot:
        """The set point at `now` [s]."""
        return self._after(now - self.start)

    def at_clock(self, at: float) -> Piece:
        """The same motion, with the task's clock standing at `at` [s]."""
        return replace(self, knots=tuple(knot._replace(at=at, rate=0.0) for knot in self.knots))

    def committed(self, now: float) -> Piece:
        """The part around `now` [s] that it is too late to change. It may end in motion."""
        present = now - self.start
        first = bisect_right(self.times, present - _PAST) - 1
        last = bisect_right(self.times, present + LATENCY)
        kept = list(zip(self.times, self.knots, strict=True))[max(first, 0) : last]
        if first == len(self.times) - 1:
            kept = [(present - _PAST, self.knots[-1])]
        elif first < 0:
            kept.insert(0, (present - _PAST - _SHORTEST, self.knots[0]))
        splice = max(present + LATENCY, kept[-1][0] + _SHORTEST)
        times, knots = zip(*kept, (splice, self._after(splice)), strict=True)
        return Piece(self.start + times[0], tuple(time - times[0] for time in times), knots)

    def continued(
        self, advance: Callable[[Knot, float], Knot], until: float, braking: Array
    ) -> Piece:
        """Go on by `advance` up to `until` [s], then brake at `braking` [rad/s^2] at most."""
        times, knots = list(self.times), list(self.knots)
        for step in chain([STEP / 2] * 2, repeat(STEP)):  # The next piece may come that soon.
            if self.start + times[-1] + step > until:
                break
            times.append(times[-1] + step)
            knots.append(advance(knots[-1], step))
        moving = knots[-1]
        step = max(float(np.abs(moving.velocity / braking).max()), _SHORTEST)
        rest = moving.stepped(step, np.zeros_like(moving.velocity), 0.0)
        return Piece(self.start, (*times, times[-1] + step), (*knots, rest))

    def _after(self, elapsed: float) -> Knot:
        index = bisect_right(self.times, elapsed)
        if not 0 < index < len(self.times):
            return self.knots[max(index - 1, 0)]
        first, second = self.knots[index - 1 : index + 1]
        step = elapsed - self.times[index - 1]
        share = step / (self.times[index] - self.times[index - 1])
        velocity = first.velocity + share * (second.velocity - first.velocity)
        return first.stepped(step, velocity, first.rate + share * (second.rate - first.rate))


def closing(error: Array, hardest: Array, gain: float = _GAIN) -> Array:
    """The velocity [rad/s] that closes `error` [rad] along a line, and can stop in time."""
    if np.abs(error).max() <= _ON_TARGET:
        return np.zeros_like(error)
    # The second term is the gain from which half the acceleration limit can stop in time.
    return np.asarray(error * min(gain, np.abs(error / hardest).max() ** -0.5))


def overshoot(vector: Array, limits: Array | float) -> float:
    """What `vector` must be divided by, at least 1, for no entry to exceed its limit."""
    return max(float(np.abs(vector / limits).max()), 1.0)
