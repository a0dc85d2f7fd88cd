"""Small loops around the solver, which in NumPy would take longer than it does."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from rrc_ros.arrays import Array, Indices

NOISE = 1e-13
"""Of positions [rad], which a very short piece would magnify."""


# pythran export extremes(float[:,:,:], float[:])
def extremes(cubics: Array, steps: Array) -> Array:
    """Of a `Trajectory`'s pieces: the lowest and highest position, the top speed and acceleration.

    The shape is (4, pieces, joints).
    """
    _, pieces, joints = cubics.shape
    found = np.empty((4, pieces, joints))
    for i in range(pieces):
        for j in range(joints):
            c0: float = cubics[0, i, j]
            c1: float = cubics[1, i, j]
            c2: float = cubics[2, i, j]
            c3: float = cubics[3, i, j]
            lowest, highest, speed = c0, c0, abs(c1)
            # The stable form of the velocity's roots, then the acceleration's root, and the end.
            half: float = -c2 - math.copysign(math.sqrt(abs(c2 * c2 - 3 * c3 * c1)), c2)
            for above, below in ((half, 3 * c3), (c1, half), (-c2, 3 * c3), (1.0, 1.0)):
                s: float = min(max(above / below, 0.0), 1.0) if below != 0 else 0.0
                position: float = c0 + s * (c1 + s * (c2 + s * c3))
                lowest, highest = min(position, lowest), max(position, highest)
                speed = max(abs(c1 + s * (2 * c2 + 3 * s * c3)), speed)
            found[0, i, j], found[1, i, j] = lowest, highest
            found[2, i, j] = max(speed - NOISE, 0.0) / steps[i]
            found[3, i, j] = 2 * (max(abs(c2 + 3 * c3), abs(c2)) - NOISE) / steps[i] ** 2
    return found


# pythran export gather(float[:], int[:], float[:], int[:], float[:])
def gather(
    values: Array, sources: Indices, factors: Array, targets: Indices, entries: Array
) -> None:
    """`entries[targets] = factors * values[sources]`."""
    for i in range(len(sources)):
        entries[targets[i]] = factors[i] * values[sources[i]]
