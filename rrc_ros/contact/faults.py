"""Faults that show in the torques and speeds themselves. None shows who caused it."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.dynamics import Dynamics
from rrc_ros.contact.observer import Observation
from rrc_ros.contact.stops import Stop

LEAST_GRAVITY = 2.0
"""A smaller gravity torque says nothing about sign or power [N m]."""
SIGN_TIME = 0.1
"""The sign is judged over this much calm time [s]."""
POWERLESS_SHARE = 0.06
"""Torques below this share of gravity's hold up nothing."""
WEIGHTLESS_SHARE = 0.3
"""Torques that stay below this share of gravity's from the start do not include it."""
LOCKED_SPEED = 0.01
"""Braked joints are slower [rad/s]."""
BRAKING_TIME = 0.08
"""Brakes stop the arm within this long [s]."""
BRAKING_WAY = 0.75
"""And within this share of the way that it takes at the acceleration limit."""
MOVING_TIME = 0.04
"""They stop an arm that has kept its speed for this long [s]."""
CONFIRM_TIME = 0.02
"""Lost power and closed brakes last at least this long [s]."""

NO_GRAVITY = (
    "the efforts hold no gravity: set `effort.kind: external` if the driver takes it out; "
    "otherwise they are motor currents, or the arm is not switched on"
)


def lacks_gravity(effort: Array, gravity: Array) -> bool:
    """Whether untouched torques are too small to hold the arm up. N m, shape (..., joints)."""
    weight, size = (np.mean(np.sum(each**2, axis=-1)) for each in (gravity, effort))
    return bool(weight > LEAST_GRAVITY**2 and size < WEIGHTLESS_SHARE**2 * weight)


def opposes_gravity(effort: Array, gravity: Array) -> bool:
    """Whether untouched torques have the wrong sign. Both are in N m, shape (..., joints)."""
    weight = np.mean(np.sum(gravity**2, axis=-1))
    along = np.mean(np.sum(effort * gravity, axis=-1))
    return bool(weight > LEAST_GRAVITY**2 and along < -weight / 2)


class _Motion(NamedTuple):
    """At `time` [s], the fastest joint had `speed` [rad/s] and the arm was at `position` [rad]."""

    time: float
    speed: float
    position: Array


class FaultDetector:
    """Recognises a reversed sign, efforts without gravity, a loss of power and closing brakes.

    Attributes:
        trouble: Why the torques cannot be those of a working arm now, or None.
    """

    def __init__(self, arm: Arm, dynamics: Dynamics) -> None:
        self.trouble: str | None = None
        self._dynamics, self._has_gravity = dynamics, arm.profile.effort.kind == "torque"
        self._calm: list[tuple[Array, Array]] = []
        self._calm_time = 0.0
        self._judged = self._held = False
        self._limp_since: float | None = None
        # Our own holds stay within the acceleration limit.
        self._abrupt = 2 * arm.profile.limits.acceleration
        self._motions: deque[_Motion] = deque(maxlen=32)
        self._locked: _Motion | None = None

    def update(self, reading: Observation, speed: float, landing: bool = False) -> Stop | None:
        """The fault that `reading` confirms, in which the fastest joint has `speed` [rad/s].

        Args:
            landing: Whether a gripped thing may meet a surface, which stops the arm as brakes do.
        """
        if landing:
            self._motions.clear()
        stop = None
        if self._has_gravity:
            gravity = self._dynamics.gravity(reading.position)
            stop = None if self._judged else self._judge(reading, gravity)
            if self._has_gravity and self.trouble != NO_GRAVITY:
                stop = self._power(reading, gravity)
        return stop or self._brakes(reading, speed)

    def _judge(self, reading: Observation, gravity: Array) -> Stop | None:
        """Do the torques hold gravity, once it outweighs all else? A wrong sign lasts."""
        if np.linalg.norm(gravity) > LEAST_GRAVITY + 10 * np.linalg.norm(reading.doubt):
            self._calm.append((reading.effort, gravity))
            self._calm_time += reading.step
        if self._calm_time < SIGN_TIME:
            return None
        efforts, weights = np.stack(self._calm, axis=1)
        self._calm, self._calm_time = [], 0.0
        if self.trouble == NO_GRAVITY:
            # An arm that is switched on late comes to hold gravity. A push seldom looks like that.
            misfit = min(np.linalg.norm(sign * efforts - weights) for sign in (1, -1))
            if misfit > WEIGHTLESS_SHARE * np.linalg.norm(weights):
                return None
            self.trouble = self._limp_since = None
        elif lacks_gravity(efforts, weights) and not self._held:
            return self._fault(NO_GRAVITY, reading.time, reading.time)
        self._judged = True
        if not opposes_gravity(efforts, weights):
            return None
        self._has_gravity = False
        reason = "the torques oppose gravity: reverse `effort.sign`, or mend `gravity`"
        return self._fault(reason, reading.time, reading.time)

    def _power(self, reading: Observation, gravity: Array) -> Stop | None:
        weight = gravity.dot(gravity)
        if not self._held:
            self._held = abs(reading.effort.dot(gravity)) > weight / 2 > LEAST_GRAVITY**2 / 2
        if reading.effort.dot(reading.effort) > POWERLESS_SHARE**2 * weight:
            self.trouble = self._limp_since = None
        elif self._limp_since is None:
            self._limp_since = reading.time if weight > LEAST_GRAVITY**2 else None
        elif not self.trouble and reading.time - self._limp_since >= CONFIRM_TIME:
            self._judged &= self._held
            reason = "the torques fell to zero, as when power is cut" if self._held else NO_GRAVITY
            return self._fault(reason, self._limp_since, reading.time)
        return None

    def _fault(self, reason: str, start: float, detected: float) -> Stop:
        self.trouble = reason
        return Stop("fault", reason, start, detected)

    def _brakes(self, reading: Observation, speed: float) -> Stop | None:
        motion = _Motion(reading.time, speed, reading.position)
        if speed > LOCKED_SPEED:
            self._locked = None
            self._motions.append(motion)
            return None
        locked = self._locked = self._locked or motion
        if not self._motions or reading.time - locked.time < CONFIRM_TIME:
            return None
        motions = list(self._motions)
        self._motions.clear()
        for then in motions:
            # A wrist that is jolted, or one bad velocity, is quick for only a moment.
            began = [each.time for each in motions if each.time <= then.time - MOVING_TIME]
            kept = [each.speed for each in motions if began and began[-1] <= each.time <= then.time]
            if kept and self._is_abrupt(then._replace(speed=min(kept)), locked):
                reason = "every joint stopped dead, as when brakes close"
                return Stop("fault", reason, then.time, reading.time)
        return None

    def _is_abrupt(self, moving: _Motion, locked: _Motion) -> bool:
        """In time and in way: samples that stall, and then catch up, make any halt look sudden."""
        took, way = locked.time - moving.time, np.abs(locked.position - moving.position).max()
        quick = moving.speed > max(self._abrupt * took, 5 * LOCKED_SPEED)
        short = way < BRAKING_WAY * moving.speed**2 / self._abrupt
        return bool(0 < took <= BRAKING_TIME and quick and short)
