"""Another program's trajectory, such as MoveIt's, as a goal to keep to."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.goal import MotionGoal
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, Unreachable

MOST_WAYPOINTS = 100_000

FEW, FAITHFUL = 100, 1e-4
"""A path of more waypoints loses those that it follows anyway, to within this [rad]."""

CORNER = 0.35
"""A path with no velocities stops where it turns by more [rad], and so keeps to its lines."""

HEADROOM = 0.97
"""The share of the velocity and acceleration limits that a path may use."""


def following(arm: Arm, trajectory: Trajectory, *, teaches: bool = True, id: int = 0) -> MotionGoal:
    """The goal of keeping to `trajectory`, from rest to rest.

    Its timing is kept too, unless it is over the arm's limits. It is then slowed evenly.
    """
    given = checked_path(arm, trajectory)
    velocities = _rounding(given) if given.velocities is None else given.velocities.copy()
    velocities[[0, -1]] = 0
    path = _thinned(Trajectory(given.times - given.start_time, given.positions, velocities))
    path = path.lasting(path.end_time * max(haste(arm, path) / HEADROOM, 1.0))
    table = np.column_stack([path.times, path.positions, path.velocity(path.times)])
    first, last = path.positions[[0, -1]]
    reference = tuple(table.ravel().tolist())
    return MotionGoal(first, last, path.end_time, teaches, id, True, reference=reference)


def checked_path(arm: Arm, path: Trajectory) -> Trajectory:
    """`path` if it is one of this `arm`, with no leap where a continuous joint wraps."""
    if not isinstance(path, Trajectory):
        raise InputError("Give the path as a `Trajectory`.")
    if (joints := path.positions.shape[1]) != arm.dof:
        raise InputError(f"The trajectory has {joints} joints; the arm has {arm.dof}.")
    if len(path.times) > MOST_WAYPOINTS:
        raise InputError(f"The trajectory has more than {MOST_WAYPOINTS} waypoints; thin it out.")
    # A step of over half a turn may be meant. Only one of nearly a whole turn is a wrap.
    unwrapped = np.unwrap(path.positions, discont=1.75 * np.pi, axis=0)
    q = np.where(arm.continuous, unwrapped, path.positions)
    for row, joint in np.argwhere((q < arm.lower - 1e-6) | (q > arm.upper + 1e-6))[:1]:
        raise Unreachable(
            f"The trajectory has {arm.joint_names[joint]} at {q[row, joint]:g} after "
            f"{path.times[row]:g} s, outside {arm.lower[joint]:.3f} to {arm.upper[joint]:.3f}. "
            "Angles are in radians."
        )
    return Trajectory(path.times, q, path.velocities)


def haste(arm: Arm, path: Trajectory) -> float:
    """How many times as long `path` must take to just meet the velocity and acceleration limits."""
    _, c1, c2, c3 = path.cubics
    fastest = np.clip(-c2 / (3 * np.where(c3, c3, 1)), 0, 1)
    speeds = [np.abs(c1 + s * (2 * c2 + 3 * s * c3)) for s in (0, fastest, 1)]
    steps = path.steps[:, None]
    hardest = np.abs([2 * c2, 2 * c2 + 6 * c3]) / steps**2 / arm.max_acceleration
    return float(max((np.array(speeds) / steps / arm.max_velocity).max(), np.sqrt(hardest.max())))


def _rounding(path: Trajectory) -> Array:
    """Velocities [rad/s] for waypoints that have none, shape (n, joints)."""
    slopes = np.diff(path.positions, axis=0) / path.steps[:, None]
    speeds = np.linalg.norm(slopes, axis=1)
    gentle = (slopes[:-1] * slopes[1:]).sum(axis=1) > np.cos(CORNER) * speeds[:-1] * speeds[1:]
    velocities = np.gradient(path.positions, path.times, axis=0)
    # More than thrice the speed of the slower piece would overshoot it.
    most = 3 * np.minimum(speeds[:-1], speeds[1:]) * gentle
    sizes = np.linalg.norm(velocities[1:-1], axis=1) + 1e-12
    velocities[1:-1] *= np.minimum(most / sizes, 1)[:, None]
    return np.asarray(velocities)


def _thinned(path: Trajectory) -> Trajectory:
    """The goal travels with every report of the executor, so it should be small."""
    count = len(path.times)
    kept = np.unique(np.linspace(0, count - 1, FEW).round().astype(int))
    while True:
        times = path.times[kept]
        thin = Trajectory(times, path.positions[kept], path.velocity(times))
        astray = np.abs(thin.position(path.times) - path.positions).max(axis=1) > FAITHFUL
        if not astray.any():
            return thin
        after = np.unique(kept.searchsorted(np.flatnonzero(astray)))
        kept = np.union1d(kept, (kept[after - 1] + kept[after]) // 2)
