"""Hands that take hold of the simulated arm."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.settings import Vector3

STIFFNESS = 1000.0
"""Of the flesh and muscle between where a hand means to be and the arm [N/m]."""

LAPSE = 0.4
"""Hands let go when nobody has spoken for them for this long [s]."""

MAX_FORCE = 300.0
"""The most that one hand can be asked for [N]."""


@dataclass(frozen=True)
class Grip:
    """A hand that pulls a point of the arm toward a target.

    Attributes:
        body: The last joint that moves the point.
        point: In that body's frame [m].
        target: In the base frame [m].
        max_force: [N]
        speed: Of the hand [m/s]. The force therefore builds up, and fades, over a real push's time.
        stiffness: Of the hand [N/m].
    """

    body: int
    point: Vector3
    target: Vector3
    max_force: float = 30.0
    speed: float = 0.25
    stiffness: float = STIFFNESS


class Force(NamedTuple):
    """A `force` [N] on a moving `body` at `point` [m]; both in the base frame."""

    body: int
    point: Array
    force: Array


class _Hand:
    def __init__(self, grip: Grip) -> None:
        self.grip, self.holding = grip, True
        self.point = np.array(grip.point)
        self._place: Array | None = None
        self._stretch = np.zeros(3)

    def pull(self, held: Array, step: float) -> Array:
        """Move for `step` [s]; return the force [N] on the point, which is at `held` [m]."""
        travel = self.grip.speed * step
        if self.holding:
            place = held if self._place is None else self._place
            place = place + _at_most(self.grip.target - place, travel)
            self._stretch = _at_most(place - held, self.grip.max_force / self.grip.stiffness)
        else:  # An opening hand goes along with the arm as it springs back.
            self._stretch = self._stretch - _at_most(self._stretch, travel)
        self._place = held + self._stretch
        return self.grip.stiffness * self._stretch


class Hands:
    """Any number of grips, as springs that act at the rate of the physics."""

    def __init__(self, arm: Arm) -> None:
        self._arm, self._data = arm, arm.model.createData()
        self._hands: dict[tuple[int, Vector3], _Hand] = {}
        self._heard = -math.inf

    def hold(self, grips: Iterable[Grip], now: float) -> None:
        """Hold these points and let go of any others. Repeat it to keep holding."""
        wanted = {(grip.body, grip.point): self._checked(grip) for grip in grips}
        for key, hand in self._hands.items():
            hand.holding = key in wanted
        for key, grip in wanted.items():
            self._hands.setdefault(key, _Hand(grip)).grip = grip
        self._heard = now

    def forces(self, position: Array, now: float, step: float) -> list[Force]:
        """Let the hands move for `step` [s] on an arm at `position` [rad]."""
        if not self._hands:
            return []
        if now - self._heard > LAPSE:
            self.hold([], now)
        pin.forwardKinematics(self._arm.model, self._data, position)
        forces = []
        for key, hand in list(self._hands.items()):
            held = self._data.oMi[hand.grip.body + 1].act(hand.point)
            forces.append(Force(hand.grip.body, held, hand.pull(held, step)))
            if not (hand.holding or forces[-1].force.any()):
                del self._hands[key]
        return forces

    def _checked(self, grip: Grip) -> Grip:
        if not 0 <= grip.body < self._arm.dof:
            raise InputError(f"The moving bodies are 0 to {self._arm.dof - 1}, not {grip.body}.")
        if not (np.isfinite(grip.target).all() and np.linalg.norm(grip.point) < 1):
            raise InputError("A grip needs a finite target, and a point within 1 m of its body.")
        positive = 0 < grip.speed < math.inf and 0 < grip.stiffness < math.inf
        if not (positive and 0 < grip.max_force <= MAX_FORCE):
            raise InputError(
                f"A grip needs a positive speed and stiffness, and a force up to {MAX_FORCE:g} N."
            )
        return grip


def _at_most(vector: Array, length: float) -> Array:
    norm = math.sqrt(vector.dot(vector))
    return vector if norm <= length else vector * (length / norm)
