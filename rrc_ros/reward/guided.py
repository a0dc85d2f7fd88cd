"""Trajectories that a person has made, by hand or in a file."""

import numpy as np
from scipy.interpolate import make_lsq_spline

from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.errors import InputError
from rrc_ros.reward.task import Task

_SAMPLES = 81
_STRIDE = 0.03  # Motion smaller than this [rad] is tremor.
_KNOTS = np.concatenate([[0.0] * 3, np.linspace(0, 1, 7), [1.0] * 3])

# A steady pace that eases out of rest and back into it, over the share s of the task.
_S = np.linspace(0, 1, 21)
_FIRST, _LAST = np.exp(-_S / EASING), np.exp((_S - 1) / EASING)
_COVERED = (_S + EASING * (_FIRST - _LAST - 1)) / (1 - 2 * EASING)
_RATE = ((1 - _FIRST - _LAST) / (1 - 2 * EASING))[:, None]


def retimed(task: Task, path: Trajectory) -> Trajectory:
    """The same way, smoothed, and at a steady speed over the task's duration.

    A hand's pace and tremor say nothing of the weights, but would outweigh them in the cost.
    """
    kept = [path.positions[0]]
    for q in path.position(np.linspace(path.start_time, path.end_time, 4 * _SAMPLES)):
        if np.linalg.norm(q - kept[-1]) > _STRIDE:
            kept.append(q)
    if len(kept) < 3:
        raise InputError("The trajectory barely moves; guide the arm from the start to the goal.")
    way = np.array([*kept, path.positions[-1]])
    length = np.append(0, np.cumsum(np.linalg.norm(np.diff(way, axis=0), axis=1)))
    along = np.linspace(0, 1, _SAMPLES)
    even = np.column_stack([np.interp(along, length / length[-1], angles) for angles in way.T])
    ends_held = np.pad(np.ones(_SAMPLES - 2), 1, constant_values=1e3)
    spline = make_lsq_spline(along, even, _KNOTS, w=ends_held)
    return Trajectory(
        _S * task.duration, spline(_COVERED), spline(_COVERED, 1) * _RATE / task.duration
    )


def carried(path: Trajectory, other: Trajectory) -> Trajectory:
    """A `retimed` path with the same bends, between the ends of another."""
    first, last = other.positions[[0, -1]] - path.positions[[0, -1]]
    velocities = path.velocity(path.times) + _RATE / path.end_time * (last - first)
    return Trajectory(
        path.times, path.positions + first + np.outer(_COVERED, last - first), velocities
    )
