"""Velocities that ease a set point up to a limit or a solid, rather than have it refused."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.geometry.clearance import Clearance

KEPT = 0.008
"""The gap that a pushed arm keeps [m]. It covers the depth to which a held thing may rest."""

_NEAR, _GAIN = 0.07, 4.0  # A narrower gap [m] closes at this share of itself [1/s].
_STIFFLY = 1e-3  # A gap with a far smaller squared slope is not worth steering by [m^2/rad^2].
_SWEEPS = 3  # Over all gaps, which settles a corner.


def inside_limits(arm: Arm, position: Array, velocity: Array, hardest: Array) -> Array:
    """`velocity` [rad/s], less what `hardest` [rad/s^2] could not stop short of a joint's limit."""
    room = np.maximum([arm.upper - position, position - arm.lower], 1e-4) - 1e-4
    up, down = np.minimum(6 * room, np.sqrt(hardest * room) / 2)
    return np.asarray(np.clip(velocity, -down, up))


class NearSolids:
    """The solids that are near an arm at `position` [rad], each taken for flat."""

    def __init__(self, clearance: Clearance, position: Array) -> None:
        slip = clearance.slip[clearance.solids]
        within = _NEAR + slip.max(initial=0)
        gaps = clearance.gaps(position[None], clearance.solids, within)[:, 0] - slip
        self._position, self._gaps = position, gaps[gaps < _NEAR]
        self._slopes = clearance.slopes(position[None], clearance.solids[gaps < _NEAR])[:, 0]

    def along(self, position: Array, velocity: Array) -> Array:
        """`velocity` [rad/s] at `position` [rad], less its part that leads into a solid."""
        slopes = self._slopes
        gaps = self._gaps + slopes @ (position - self._position)
        fastest = _GAIN * np.maximum(gaps - KEPT, 0)
        for _ in range(_SWEEPS * len(gaps)):
            excess = -slopes @ velocity - fastest
            if excess[worst := excess.argmax()] < 1e-4:
                break
            slope = slopes[worst]
            velocity = velocity + excess[worst] * slope / (slope @ slope + _STIFFLY)
        return velocity
