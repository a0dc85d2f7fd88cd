"""Inverse kinematics: configurations that put the hand somewhere."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arm.goal import hand_travel
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import Unreachable

TOLERANCE = 5e-3
"""Of a pose that is solved from `home`: [m] for the position and [rad] for an axis."""

EXACT = 1e-5
"""The same of any other."""

ROOM = 0.05
"""What a solution leaves at each joint's limits [rad]."""

GUESSES = 64
"""The other postures to start from, if the nearest leads to nothing that will do."""

SHORT_STEP = 0.15
"""A pose this near the hand's is reached directly, or not at all [m]."""

_DIRECT, _SLACK = 1.2, 0.005  # A direct way is at most this many times the step, and so much [m].
_LEVER = 0.3  # Weighs a turn against a move [m].
_STRIDE = 0.4  # The longest step of a joint [rad].
_PULL = 0.01  # Toward home, which picks one of a redundant arm's many solutions [m/rad].


def reach(arm: Arm, position: Array, cup_axis: Array) -> Array:
    """The configuration [rad] near home with the tool at `position` [m], in the base frame."""
    found = _near_home(arm, position, arm.chain.up[None], cup_axis[None])
    if found is None:
        raise Unreachable(f"{arm.profile.name} cannot reach {position.tolist()} with that tilt.")
    return found


def solutions(
    arm: Arm, position: Array, axes: Array, directions: Array, near: Array | None = None
) -> Iterator[Array]:
    """Configurations [rad] with the tool at `position` [m], the nearest to `near` first.

    Args:
        axes, directions: Unit vectors of the tool's frame, and where they must point; (k, 3).
        near: Where the arm is; by default `home`.

    Raises:
        Unreachable: If it is a short step from `near`, and the hand could only swing far out to it.
    """
    found = _postures(arm, position, axes, directions, near)
    if near is None or (step := _step(arm, near, position, axes, directions)) > SHORT_STEP:
        yield from found
        return
    ways = []
    for q in found:
        ways.append(hand_travel(arm, np.array([near, q])))
        if ways[-1] <= _DIRECT * step + _SLACK:
            yield q
    if ways and min(ways) > _DIRECT * step + _SLACK:
        room = np.minimum(near - arm.lower, arm.upper - near)
        joint, least = arm.joint_names[room.argmin()], max(room.min(), 0)
        raise Unreachable(
            f"That short step needs another posture, and would take the hand {min(ways):.2f} m; "
            f"{joint} is {least:.2f} rad from its limit. Give joint angles to go that way."
        )


def _step(arm: Arm, q: Array, position: Array, axes: Array, directions: Array) -> float:
    """How far the pose is from that of `q`, with its turn counted as a move [m]."""
    miss = _miss(arm, q, position, axes, directions, _LEVER)[0].reshape(-1, 3)
    moved, *turned = np.linalg.norm(miss, axis=1)
    return float(moved + max(turned))


def _postures(
    arm: Arm, position: Array, axes: Array, directions: Array, near: Array | None
) -> Iterator[Array]:
    if near is None:
        near = np.array(arm.profile.home)
        if len(axes) == 1 and (first := _near_home(arm, position, axes, directions)) is not None:
            yield first
    spread = np.random.default_rng(0).uniform(-1, 1, (GUESSES, arm.dof))
    spread *= np.linspace(0.3, np.pi, GUESSES)[:, None]
    for guesses in (near[None], np.vstack([arm.profile.home, near + spread])):
        q, met = projected(arm, guesses, position, axes, directions, near)
        # A joint with more than a turn of range may have gone the long way round.
        turned = q + 2 * np.pi * np.round((near - q) / (2 * np.pi))
        q = np.where((arm.lower + ROOM <= turned) & (turned <= arm.upper - ROOM), turned, q)[met]
        yield from q[np.linalg.norm(q - near, axis=1).argsort()].round(6)


def projected(
    arm: Arm, q: Array, positions: Array, axes: Array, directions: Array, near: Array
) -> tuple[Array, NDArray[np.bool_]]:
    """Each of `q` (n, joints) moved the least to meet its pose, and whether it does, shape (n,).

    Args:
        positions, directions: As in `solutions`, for all or for each.
        near: A joint that is nearer its limit here than `ROOM` may stay so.
    """
    inside = np.clip(np.atleast_2d(near), arm.lower, arm.upper)
    lower = np.minimum(arm.lower + ROOM, inside.min(axis=0))
    upper = np.maximum(arm.upper - ROOM, inside.max(axis=0))
    q = np.clip(q, lower, upper)
    for _ in range(60):
        miss, slope = _miss(arm, q, positions, axes, directions, _LEVER)
        if (met := np.abs(miss).max(axis=1) < EXACT * _LEVER).all():
            break
        q = _stepped(q, miss, slope, (lower, upper), q, 0.0)
    return q, met


def _miss(
    arm: Arm, q: Array, positions: Array, axes: Array, directions: Array, lever: float
) -> tuple[Array, Array]:
    """How far each of `q` is from its pose, (n, 3 + 3 k); and its slope, (n, 3 + 3 k, joints)."""
    poses = arm.poses(q)
    pointing = axes @ poses.tool_frame[:, :3, :3].transpose(0, 2, 1)
    turning = np.cross(poses.axes[:, :, None], pointing[:, None]).reshape(*poses.q.shape, -1)
    askew = (pointing - directions).reshape(len(poses.q), -1)
    miss = np.hstack([poses.tool_position - positions, lever * askew])
    return miss, np.concatenate([poses.tool_jacobian, lever * turning.transpose(0, 2, 1)], axis=1)


def _near_home(arm: Arm, position: Array, axes: Array, directions: Array) -> Array | None:
    home, limits = np.array([arm.profile.home]), (arm.lower + ROOM, arm.upper - ROOM)
    q = np.clip(home, *limits)
    for _ in range(200):
        miss, slope = _miss(arm, q, position, axes, directions, 1)
        before, q = q, _stepped(q, miss, slope, limits, home, _PULL)
        if np.abs(q - before).max() < 1e-8:
            break
    # Rounding makes the task the same on every machine.
    return None if np.abs(miss).max() > TOLERANCE else q[0].round(4)


def _stepped(
    q: Array, miss: Array, slope: Array, limits: tuple[Array, Array], rest: Array, pull: float
) -> Array:
    """Each of `q` after a step of damped least squares, with a `pull` [m/rad] toward `rest`."""
    downhill = pull**2 * (rest - q) - (miss[:, None] @ slope)[:, 0]
    # A joint that presses on its limit is left out, so that the others make up for it.
    free = ~(((q <= limits[0]) & (downhill < 0)) | ((q >= limits[1]) & (downhill > 0)))
    slope = slope * free[:, None]
    damping = (pull**2 + 0.1 * (miss**2).sum(axis=1) + 1e-9)[:, None, None] * np.eye(q.shape[1])
    curvature = slope.transpose(0, 2, 1) @ slope + damping
    step = np.linalg.solve(curvature, (downhill * free)[..., None])[..., 0]
    step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / _STRIDE, 1)
    return np.asarray(np.clip(q + step, *limits))
