"""Trajectories that a person has made, by hand or in a file."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_lsq_spline

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.errors import InputError
from rrc_ros.reward.task import Task

_SAMPLES = 81
_STRIDE = 0.03  # Motion smaller than this [rad] is tremor.
_LEVER = 0.1  # Joints that raise the tool by less [m/rad] are hardly asked to.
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


def carried(path: Trajectory, other: Trajectory, sign: int = 1) -> Trajectory:
    """A `retimed` path with the same bends, or the opposite ones, between the ends of another."""
    first, last = other.positions[[0, -1]] - sign * path.positions[[0, -1]]
    positions = sign * path.positions + first + np.outer(_COVERED, last - first)
    velocities = sign * path.velocity(path.times) + _RATE / path.end_time * (last - first)
    return Trajectory(path.times, positions, velocities)


def rebounded(arm: Arm, paths: Sequence[Trajectory], floor: float) -> list[Trajectory]:
    """`retimed` paths whose tool is as far above the height `floor` [m] as it was below it."""
    given = np.vstack([path.positions for path in paths])
    q, wanted = given, floor + np.abs(arm.poses(given).tool_position[:, 2] - floor)
    for _ in range(3):
        poses = arm.poses(q)
        up, short = poses.tool_jacobian[:, 2], wanted - poses.tool_position[:, 2]
        q = q + up * (short / ((up**2).sum(axis=1) + _LEVER**2))[:, None]
    return [
        Trajectory(
            p.times, p.positions + lift, p.velocity(p.times) + np.gradient(lift, p.times, axis=0)
        )
        for p, lift in zip(paths, np.split(q - given, len(paths)), strict=True)
    ]
