"""Collision along a path, at every instant: no gap closes faster than its parts can move."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.kernels.convex import PRECISION
from rrc_ros.kernels.gaps import contact, move_parts, new_state

if TYPE_CHECKING:
    from rrc_ros.arrays import Array
    from rrc_ros.kernels.gaps import Joints, Pairs, Shapes

SKIN = 2.5e-4
"""Every gap counts as this much less [m], so that a test can always step on by as much."""

LOOK_AHEAD = 0.06
"""A wider gap is not measured exactly [m]."""

CLEAR = -1
TOO_LONG = -2
MOST_POSES = 200_000


# pythran export first_touch(TABLES, float[:,:,:], ROWS, float[:], float, float, float)
def first_touch(
    joints: Joints,
    shapes: Shapes,
    pairs: Pairs,
    cubics: Array,
    speeds: Array,
    floors: Array,
    grace: float,
    stride: float,
    haste: float,
) -> tuple[int, float, float]:
    """The first pair whose gap falls below its floor along a `Trajectory`'s `cubics`.

    Places along the path are a piece's index plus the share of it.

    Args:
        speeds: Each joint's greatest, for each piece [rad a piece], shape (pieces, joints).
        floors: [m], shape (pairs,).
        grace: From this place on, a negative floor becomes 0 once its gap has opened.
        stride, haste: With 0 and 1 the answer is a proof. Otherwise each test steps on by `haste`
            times its gap, and by at least `stride` [m].

    Returns:
        The pair, `CLEAR` or `TOO_LONG`; the last place that was clear; and the place of the touch.
    """
    pieces, dof = speeds.shape
    starts, reach = pairs[2], pairs[3]
    groups, lowest = len(reach), floors.copy()
    q, now = np.empty(dof), new_state(joints, shapes, pairs)
    # Each pair is tested again when its group has travelled as far as is `due`.
    rates, travelled = np.empty(groups), np.zeros(groups)
    due, first_due = np.zeros(len(floors)), np.zeros(groups)
    clear, tests = 0.0, 0
    for piece in range(pieces):
        for group in range(groups):
            rates[group] = 1e-12
            for j in range(dof):
                rates[group] += reach[group, j] * speeds[piece, j]
        s = 0.0
        while True:
            step = 1.0 - s
            for group in range(groups):
                step = min(step, max(first_due[group] - travelled[group], 0.0) / rates[group])
            for group in range(groups):
                travelled[group] += rates[group] * step
            ended = step >= 1.0 - s
            if ended and piece < pieces - 1:
                break
            s += step
            for j in range(dof):
                bend = cubics[2, piece, j] + s * cubics[3, piece, j]
                q[j] = cubics[0, piece, j] + s * (cubics[1, piece, j] + s * bend)
            move_parts(joints, shapes, q, now)
            for group in range(groups):
                # Those that would be due soon are tested too, and so no path ends in the skin.
                soon = travelled[group] + rates[group] * step + SKIN
                if first_due[group] > soon:
                    continue
                first_due[group] = np.inf
                for pair in range(starts[group], starts[group + 1]):
                    if due[pair] <= soon:
                        floor = lowest[pair]
                        enough = floor + LOOK_AHEAD / haste
                        gap = contact(shapes, pairs, now, pair, enough, floor, 0.002)[0]
                        if gap < floor + 0.004:
                            gap = contact(shapes, pairs, now, pair, enough, floor, PRECISION)[0]
                        if not gap >= floor - 10 * PRECISION:
                            return pair, clear, piece + s
                        if floor < 0 <= gap and piece + s >= grace:
                            lowest[pair] = 0.0
                        ahead = haste * (gap - lowest[pair]) + 0.9 * SKIN
                        due[pair] = travelled[group] + max(ahead, stride)
                    first_due[group] = min(first_due[group], due[pair])
            clear, tests = piece + s, tests + 1
            if tests > MOST_POSES:
                return TOO_LONG, clear, clear
            if ended:
                break
    return CLEAR, float(pieces), float(pieces)
