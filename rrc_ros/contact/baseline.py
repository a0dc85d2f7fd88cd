"""What the residual of an untouched arm looks like: its offset, and how far it strays."""

from __future__ import annotations

import math

import numpy as np

from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.contact.observer import Observation, blend

WARM_UP = 0.25
"""The offset is measured over this long at first [s]."""
LARGE_OFFSET, LONG_WARM_UP = 10.0, 4.0
"""A larger offset [N m] may be a hand, which is given this long to let go [s]."""
OFFSET_LAG = 1.5
"""The offset follows the residual, and thresholds settle after motion, this slowly [s]."""
LASTING_LAG = 15.0
"""A second offset follows this slowly, so that the start of a push leaves it as it was [s]."""
NOISE_LAG, NOISE_SHARE = 0.3, 0.1
"""Noise is averaged over this long [s], with no one reading counting for more than this."""
NOISE_GAIN = 2.5
"""Thresholds grow by this many times the mean size of the residual's ripple."""
MOVING_SPEED, MOVING_TRAVEL, MOVING_TORQUE = 0.06, 0.005, 15.0
"""With this speed [rad/s], recent travel [rad] or push [N m], friction can end up anywhere."""
TRAVEL_LAG = 0.7
"""How long travel counts as recent [s]."""
STILL_SHARE = 0.15
"""Below this share of each, friction stays as it is."""
CREEP = 1.5
"""The most that the two offsets differ, in thresholds of a moving arm."""
POSE_ERROR = 0.5
"""The offset's change with pose, as a share of its size [1/rad]."""


class Baseline:
    """Tracks each joint's offset and sets its threshold. Arrays are in N m, shape (joints,).

    Attributes:
        ready: Whether the warm-up is over.
        external: The residual less its offset.
        threshold: The semi-axes of the ellipsoid in which `external` is no touch.
        speed: Of the fastest joint [rad/s].
        motion, recent_speed: What the profile's `moving` and `per_speed` are multiplied by.
    """

    def __init__(self, profile: RobotProfile) -> None:
        self._rest = profile.per_joint(profile.detection.threshold)
        self._moving = profile.per_joint(profile.detection.moving)
        self._per_speed = profile.per_joint(profile.detection.per_speed)
        self.ready, self.speed, self.threshold = False, 0.0, self._rest
        self.offset = self.external = self._noise = self._lasting = np.zeros_like(self._rest)
        self._age = self.motion = self.recent_speed = 0.0
        self._warm_up, self._first, self._most_drift = WARM_UP, self.offset, profile.detection.hit
        self._anchor: Array | None = None

    def update(self, reading: Observation, touched: bool) -> float:
        """The size of the external torque over its threshold. A touch teaches no offset."""
        step, slow = reading.step, blend(reading.step, OFFSET_LAG)
        self._follow_motion(reading, slow, touched)
        if not self.ready:
            self._warm(reading)
        elif not touched:
            self._learn(reading, slow, min(blend(step, NOISE_LAG), NOISE_SHARE))
            if not self._bound_drift():
                self._lasting = self._lasting + step / LASTING_LAG * (self.offset - self._lasting)
        self.threshold = (
            self._rest
            + self.motion * self._moving
            + self.recent_speed * (self._per_speed + POSE_ERROR * OFFSET_LAG * abs(self._lasting))
            + NOISE_GAIN * self._noise
            + reading.doubt
        )
        self.external = self._beyond_offsets(reading.residual)
        scaled = self.external / self.threshold
        return math.sqrt(scaled.dot(scaled)) if self.ready else 0.0

    def explain(self, torque: Array) -> None:
        """Take out of the offsets a `torque` that will no longer be in the residual."""
        self.offset, self._lasting, self._first = (
            each - torque for each in (self.offset, self._lasting, self._first)
        )

    @property
    def widest(self) -> Array:
        """The threshold, or that of a slowly moving arm if it is greater."""
        return np.maximum(self.threshold, self._rest + self._moving)

    def _beyond_offsets(self, residual: Array) -> Array:
        """`residual` less the nearest point between the two offsets.

        The quick offset takes in some of a gentle push. Measured from it alone, letting go would
        look like a push the other way, and one that never ends.
        """
        external, doubt = residual - self.offset, self._lasting - self.offset
        weighted = doubt / self.threshold**2
        along = external.dot(weighted)
        return external - min(along / doubt.dot(weighted), 1.0) * doubt if along > 0 else external

    def _warm(self, reading: Observation) -> None:
        self._age += reading.step
        share = reading.step / min(self._age, max(WARM_UP, reading.step))
        self._learn(reading, share, share)
        self._lasting = self._first = self.offset
        if self._age >= self._warm_up and np.linalg.norm(self.offset) > LARGE_OFFSET:
            self._warm_up = LONG_WARM_UP
        self.ready = self._age >= self._warm_up

    def _bound_drift(self) -> bool:
        """Whether it had to: an arm that creeps into something would take any force for drift."""
        lately, free = CREEP * self.widest, self.offset
        for origin, most in ((self._lasting, lately), (self._first, self._most_drift)):
            drift = self.offset - origin
            if (size := math.hypot(*(drift / most).tolist())) > 1:
                self.offset = origin + drift / size
        return self.offset is not free

    def _learn(self, reading: Observation, offset_share: float, noise_share: float) -> None:
        self.offset = self.offset + offset_share * (reading.residual - self.offset)
        self._noise = self._noise + noise_share * (abs(reading.ripple) - self._noise)

    def _follow_motion(self, reading: Observation, slow: float, touched: bool) -> None:
        """Motion raises thresholds at once; they sink no faster than the offset catches up."""
        anchor = reading.position if self._anchor is None else self._anchor
        travel = reading.position - anchor
        self._anchor = anchor + blend(reading.step, TRAVEL_LAG) * travel
        self.speed = max(map(abs, reading.velocity.tolist()))
        stirred = max(
            self.speed / MOVING_SPEED,
            max(map(abs, travel.tolist())) / MOVING_TRAVEL,
            math.hypot(*self.external.tolist()) / MOVING_TORQUE,
        )
        motion = (stirred - STILL_SHARE) / (1 - STILL_SHARE)
        keep = 1.0 if touched else 1 - slow
        self.motion = max(min(motion, 1.0), keep * self.motion)
        self.recent_speed = max(self.speed, (1 - slow) * self.recent_speed)
