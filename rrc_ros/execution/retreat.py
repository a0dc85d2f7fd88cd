"""The first moments of a hold, in which the arm gives back any force."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.execution.heartbeat import Heartbeat
from rrc_ros.execution.set_point import Knot, closing

DURATION = 1.5
"""After this long the arm gives way no more, whatever it feels [s]."""
FARTHEST = 0.4
"""Nor a stiff arm, once a joint has gone this far [rad]."""
SPRING_RETREAT, STIFF_RETREAT = (0.06, 0.15), (0.02, 0.06)
"""How far [rad] and how fast [rad/s] it backs away from something, as norms.

That frees what it ran into, and is enough for a hand that holds on to be felt.
"""

_STILL = 0.005  # [rad/s]
_RETRACING = 0.7  # For so long after it was last clear, a stiff arm may go back there [s].
_BRISK, _BACK = 15.0, 0.001  # The gain of that [1/s], and when it is there [rad].


class Retreat:
    """Begins at `now` [s], with the arm coming to rest at `position` [rad].

    Args:
        away: The torque of what it ran into [N m], or None to back away from nothing.
        clear: The arm's state just before it was touched.

    Attributes:
        velocity: With which to back away now [rad/s], shape (joints,).
    """

    def __init__(
        self, arm: Arm, now: float, position: Array, away: Array | None, clear: Heartbeat
    ) -> None:
        self._began, self._origin, self._last = now, position, now
        self._yields = arm.profile.compliance.yields
        self._left, self._speed = SPRING_RETREAT if self._yields else STIFF_RETREAT
        size = 0.0 if away is None else float(np.linalg.norm(away))
        self._direction = 0 * position if away is None or not size else away / size
        self._clear, self._out = clear, clear.position - position
        blind = arm.profile.effort.kind == "wrench" and self._was_just_clear(now)
        if blind and clear.velocity @ self._direction < -_STILL:
            # It would not feel a link that any other way pressed against the same thing.
            self._direction = -clear.velocity / np.linalg.norm(clear.velocity)
        self._place: Array | None = None
        self.velocity = self._speed * self._direction
        self._hardest = arm.max_acceleration

    def retracing(self, set_point: Array, now: float) -> Array | None:
        """The velocity [rad/s] with which a stiff arm leaves the way it came, if it is to.

        Friction can hold it against any other way, and this one needs no reading of the force.
        """
        if self._yields or not self._was_just_clear(now) or self._out @ self._direction <= 0:
            return None
        error = self._clear.position - set_point
        inside = error @ self._out > _BACK * np.linalg.norm(self._out)
        return closing(error, self._hardest, _BRISK) if inside else None

    def update(self, beat: Heartbeat, now: float) -> Array | None:
        """Where a spring should now rest [rad], if that has changed."""
        if not self.velocity.any():
            return None
        step, self._last = self._speed * (now - self._last), now
        self._place = (
            beat.position if self._place is None else self._place
        ) + step * self._direction
        pull = float(beat.torque @ self._direction)
        self._left -= step * (pull <= 0)
        if held := pull < -0.5 * np.linalg.norm(beat.torque):
            self._place = beat.position
        if held or self._left <= 0:
            self.velocity = 0 * self.velocity
        return self._place

    def is_late(self, now: float) -> bool:
        """Whether its time is up."""
        return not 0 <= now - self._began < DURATION

    def is_over(self, now: float, set_point: Knot) -> bool:
        """Whether it must end. A spring's set point only goes to the arm, so it may finish."""
        late = self.is_late(now)
        if self._yields:
            return late and bool(np.abs(set_point.velocity).max() < _STILL)
        return late or bool(np.abs(set_point.position - self._origin).max() > FARTHEST)

    def _was_just_clear(self, now: float) -> bool:
        return 0 <= now - self._clear.stamp < _RETRACING
