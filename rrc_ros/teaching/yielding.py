"""How the set point gives way to a person."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.teaching.heartbeat import Heartbeat

_LEAD = 0.5  # The share of the admittance's velocity fed forward. Both none and all of it ring.
_SWING = 1.0  # A smaller net torque has no direction worth noting [N m].
_CAUTION_STEP, _MOST_CAUTION = 2.5, 10.0
_CALMING = 0.5  # How soon the damping is the profile's again, once untouched [s].


class Spring:
    """For an arm whose controller yields. The set point trails it, which caps the spring's force.

    All arrays have shape (joints,); positions are in radians and velocities in rad/s.

    Args:
        max_torque: The cap on the norm of the spring's joint torques [N m].
    """

    def __init__(self, arm: Arm, max_torque: float) -> None:
        self._stiffness = arm.profile.per_joint(arm.profile.compliance.stiffness)
        self._max_torque = max_torque
        self._held_at: Array | None = None

    def feel(self, beat: Heartbeat) -> None:
        """Take the newest state."""
        self._held_at = beat.position if beat.touching else None

    def target(self, position: Array, velocity: Array) -> tuple[Array, Array]:
        """Where the set point should be, and its velocity, given the plan's."""
        if self._held_at is None:
            return position, velocity
        stretch = position - self._held_at
        torque = self._stiffness * stretch
        size = float(np.linalg.norm(torque))
        if size <= self._max_torque:
            return position, velocity
        # Leave out the part of the plan's velocity that would stretch the spring further.
        growth = max(float(torque @ (self._stiffness * velocity)) / size**2, 0.0)
        share = self._max_torque / size
        return self._held_at + share * stretch, share * (velocity - growth * stretch)

    def origin(self, position: Array) -> Array:
        """Where a new plan should begin, given the old plan's position."""
        return self.target(position, 0 * position)[0]

    def guided(self, set_point: Array) -> tuple[Array, Array]:
        """The target and its velocity when the arm follows a hand freely."""
        return set_point if self._held_at is None else self._held_at, 0 * set_point

    def restart(self, offset: Array) -> None:
        """The spring keeps no state."""


class Admittance:
    """For a stiff arm: damping * x' + stiffness * x = torque, for a bounded offset x from the plan.

    The arm answers a torque a tenth of a second late, so against a firm hand it would ring. Each
    time the net torque swings round under one touch, the damping therefore grows.

    Its methods are those of `Spring`.
    """

    def __init__(self, arm: Arm) -> None:
        profile = arm.profile
        self._stiffness = profile.per_joint(profile.compliance.stiffness)
        self._damping = profile.per_joint(profile.compliance.damping)
        self._bound = profile.compliance.max_deflection
        self._offset = self._torque = self._swing = np.zeros(arm.dof)
        self._caution = 1.0  # What the profile's damping is multiplied by.
        self._stamp: float | None = None

    def feel(self, beat: Heartbeat) -> None:
        elapsed = 0.0 if self._stamp is None else max(beat.stamp - self._stamp, 0.0)
        kept = np.exp(-elapsed * self._rate)
        self._offset = kept * self._offset + (1 - kept) * self._settled
        self._stamp, self._torque = beat.stamp, beat.torque
        if not beat.touching:
            calm = np.exp(-elapsed / _CALMING)
            self._caution, self._swing = 1 + calm * (self._caution - 1), calm * self._swing
        elif np.linalg.norm(net := self._stiffness * (self._settled - self._offset)) > _SWING:
            if net @ self._swing < -(_SWING**2) / 2:
                self._caution = min(_CAUTION_STEP * self._caution, _MOST_CAUTION)
            self._swing = net

    def target(self, position: Array, velocity: Array) -> tuple[Array, Array]:
        lead = _LEAD * self._rate * (self._settled - self._offset)
        return position + self._offset, velocity + lead

    def origin(self, position: Array) -> Array:
        # The offset stays outside the plan, or each replan would renew its bound.
        return position

    def guided(self, set_point: Array) -> tuple[Array, Array]:
        return set_point, self._torque / (self._caution * self._damping)

    def restart(self, offset: Array) -> None:
        """Go on from this `offset` [rad], which is as far as the set point could follow."""
        self._offset = np.clip(offset, -self._bound, self._bound)

    @property
    def _rate(self) -> Array:
        """Of the offset's approach to where it settles [1/s]."""
        return self._stiffness / (self._caution * self._damping)

    @property
    def _settled(self) -> Array:
        """The offset that the present torque leads to [rad]."""
        return np.clip(self._torque / self._stiffness, -self._bound, self._bound)
