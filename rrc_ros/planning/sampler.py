"""Ways through clutter that no local start would find: clear lines from corner to corner."""

from __future__ import annotations

import numpy as np

from rrc_ros import _kernels
from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.problem import HEADROOM, TrajectoryProblem

TRIES, SHORTCUTS = 4000, 160
"""How many branches a search grows before it gives up, and how many shortcuts it then tries."""

ROOM = 0.5
"""The share of the margins that the lines keep."""

STRIDE, HASTE = 0.08, 3.0
"""Of the tests along a line that need not be proved clear; see `kernels.sweep.first_touch`."""


def sampled(motion: TrajectoryProblem, number: int, proved: bool = False) -> Array | None:
    """The corners [rad] of a way between the ends, shape (n, joints), or None if none is found.

    Args:
        number: Each gives another way, and always the same one.
        proved: Whether every instant is tested. Otherwise it may graze, and is a start at best.
    """
    ends = np.array([motion.ends.position, motion.ends.goal])
    floors = motion.least_room(ROOM)
    steps = (0.0, 1.0) if proved else (STRIDE, HASTE)
    space = (*motion.clearance.tables, floors, *steps)
    # A joint that turns without end need not go round more than once.
    lower = np.maximum(motion.lower[-1], ends.min(axis=0) - 1.5 * np.pi)
    upper = np.minimum(motion.upper[-1], ends.max(axis=0) + 1.5 * np.pi)
    path = _kernels.connect(space, ends, np.array([lower, upper]), TRIES, number)
    return _kernels.shorten(space, path, SHORTCUTS) if len(path) else None


def smoothest(shares: Array) -> Array:
    """How far the smoothest plan has come at these `shares` of its time, from 0 to 1."""
    rise = shares - 0.5 - EASING * np.sinh((shares - 0.5) / EASING) / np.cosh(0.5 / EASING)
    return np.asarray(0.5 + rise / (1 - 2 * EASING))


def along(motion: TrajectoryProblem, corners: Array) -> Array:
    """Control points that round off the `corners`, at the pace of the smoothest plan."""
    lengths = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    places = smoothest(motion.spline.nodes) * lengths[-1]
    return motion.fitted(np.column_stack([np.interp(places, lengths, q) for q in corners.T]))


def stop_and_go(motion: TrajectoryProblem, corners: Array) -> Trajectory | None:
    """Exactly along the lines, and so at rest at each corner. None if that takes too long."""
    arm, ends, moves = motion.task.arm, motion.ends, np.abs(np.diff(corners, axis=0)) / HEADROOM
    least = np.maximum(1.5 * moves / arm.max_velocity, np.sqrt(6 * moves / arm.max_acceleration))
    times = np.append(0, (least.max(axis=1) + 1e-3).cumsum())
    if times[-1] > ends.seconds or ends.velocity.any():
        return None
    return Trajectory(
        np.interp(times, times[[0, -1]], [ends.start, ends.end]), corners, 0 * corners
    )
