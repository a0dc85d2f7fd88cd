"""Plans whose way is given, and not searched for: a straight line, or another program's path."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arm.reach import projected
from rrc_ros.arm.reference import HEADROOM, haste
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.problem import Ends
from rrc_ros.reward.task import Task

KNOTS = 21

STRAIGHT = 1e-3
"""How far the tool may be from its line between the knots [m]."""

ON_THE_PATH = 0.03
"""An arm this near to a path [rad] is on it. The executor closes the rest."""

UNTAUGHT = 0.5
"""A weight that has grown by less does not bend a given path."""

JOINING = 0.5
"""The share of the acceleration limit with which an arm at rest takes up a path again."""


def line(arm: Arm, ends: Ends) -> Trajectory | None:
    """The tool straight to its goal, turning steadily; None if the joints cannot do that.

    It ends later than asked if the limits need that.
    """
    seconds = max(ends.seconds, 0.25)
    for _ in range(8):
        path = _line(arm, replace(ends, end=ends.start + seconds))
        if path is None or (needed := haste(arm, path) / HEADROOM) <= 1:
            break
        seconds *= min(1.05 * needed, 2.0)
    return path


def _line(arm: Arm, ends: Ends) -> Trajectory | None:
    from scipy.interpolate import CubicSpline  # It is slow to load, and most tasks have no line.

    s, way = np.linspace(0, 1, KNOTS)[:, None], ends.goal - ends.position
    # What it already has of the right velocity is kept, and the rest dies away.
    setting_off = np.clip(ends.velocity @ way * ends.seconds / (way @ way + 1e-12), 0, 3)
    fading = s * (1 - s) ** 2
    covered = s**2 * (3 - 2 * s) + setting_off * fading
    first, last = arm.poses(np.array([ends.position, ends.goal])).tool_frame[:, :3]
    turn, shift = pin.log3(first[:, :3].T @ last[:, :3]), last[:, 3] - first[:, 3]
    directions = np.array([(first[:, :3] @ pin.exp3(share * turn)).T for share in covered])
    guess, hands = ends.position + covered * way, first[:, 3] + covered * shift
    q, met = projected(arm, guess, hands, np.eye(3), directions, guess[[0, -1]])
    q[[0, -1]] = ends.position, ends.goal
    between = arm.poses(CubicSpline(s[:, 0], q)(s[1:, 0] - 0.5 / (KNOTS - 1))).tool_position
    along = np.clip((between - hands[0]) @ shift / (shift @ shift + 1e-12), 0, 1)
    astray = np.linalg.norm(between - hands[0] - np.outer(along, shift), axis=1).max()
    if not met[1:-1].all() or astray > STRAIGHT:
        return None  # The arm would have to change its posture on the way.
    times = ends.start + s[:, 0] * ends.seconds
    rest = np.zeros(arm.dof)
    own = CubicSpline(times, q, bc_type=("not-a-knot", (1, rest)))(ends.start, 1) * (
        setting_off > 0
    )
    q += (ends.velocity - own) * ends.seconds * fading * (1 - s) ** 2
    velocities = CubicSpline(times, q, bc_type=((1, ends.velocity), (1, rest)))(times, 1)
    velocities[[0, -1]] = ends.velocity, rest
    return Trajectory(times, q, velocities)


def taught(task: Task, weights: Array) -> Array:
    """The part of the `weights` that goes beyond the prior's mean, which alone bends a reference.

    Whoever made the path had no reason to heed the prior, and has been given none since.
    """
    usual = task.prior_weights
    beyond = weights - np.clip(weights, np.minimum(usual, 0), np.maximum(usual, 0))
    return np.asarray(beyond * (np.abs(beyond) > UNTAUGHT))


def rest_of(arm: Arm, path: Trajectory, ends: Ends) -> Trajectory | None:
    """What is left of `path`, if the arm is on it with as much time to go as `ends` has."""
    at = max(path.end_time - ends.seconds, 0.0)
    if at > path.end_time - 1e-3:
        return None
    rest = path.between(at, path.end_time).lasting(path.end_time - at, ends.start)
    first, speed = rest.positions[0], rest.velocity(ends.start)
    rest = replace(rest, positions=rest.positions + arm.nearest_turn(first, ends.position) - first)
    astray = np.abs(rest.positions[[0, -1]] - [ends.position, ends.goal]).max(axis=1)
    if astray[0] > ON_THE_PATH or astray[1] > 1e-5:
        return None
    if ends.velocity.any() or not speed.any():
        return rest if np.abs(speed - ends.velocity).max() < ON_THE_PATH else None
    # From rest, the first stretch takes twice as long as it would have.
    lag = float(np.abs(speed / arm.max_acceleration).max()) / JOINING / 2 + 0.01
    if ends.start + lag > rest.end_time - 1e-3:
        return None
    later = rest.between(ends.start + lag, rest.end_time)
    return Trajectory(
        np.append(ends.start, later.times + lag),
        np.vstack([rest.positions[0], later.positions]),
        np.vstack([0 * speed, later.velocity(later.times)]),
    )
