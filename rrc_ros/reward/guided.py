"""Trajectories that a person has made, by hand or in a file."""

import numpy as np
from scipy.interpolate import make_lsq_spline

from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.errors import InputError
from rrc_ros.reward.task import Task

_SAMPLES = 81
_STRIDE = 0.03  # Motion smaller than this [rad] is tremor.
_KNOTS = np.concatenate([[0.0] * 3, np.linspace(0, 1, 7), [1.0] * 3])


def retimed(task: Task, path: Trajectory) -> Trajectory:
    """The same way, smoothed, from the task's start to its goal at a steady speed.

    A hand's pace and tremor say nothing of the weights, but would outweigh them in the cost.
    """
    kept = [task.start]
    for q in path.position(np.linspace(path.start_time, path.end_time, 4 * _SAMPLES)):
        if np.linalg.norm(q - kept[-1]) > _STRIDE:
            kept.append(q)
    if len(kept) < 3:
        raise InputError("The trajectory barely moves; guide the arm from the start to the goal.")
    way = np.array([*kept, task.goal])
    length = np.append(0, np.cumsum(np.linalg.norm(np.diff(way, axis=0), axis=1)))
    along = np.linspace(0, 1, _SAMPLES)
    even = np.column_stack([np.interp(along, length / length[-1], angles) for angles in way.T])
    ends_held = np.pad(np.ones(_SAMPLES - 2), 1, constant_values=1e3)
    spline = make_lsq_spline(along, even, _KNOTS, w=ends_held)
    s = np.linspace(0, 1, 21)
    first, last = np.exp(-s / EASING), np.exp((s - 1) / EASING)
    covered = (s + EASING * (first - last - 1)) / (1 - 2 * EASING)
    rate = (1 - first - last) / (1 - 2 * EASING) / task.duration
    return Trajectory(s * task.duration, spline(covered), spline(covered, 1) * rate[:, None])
