"""Forward kinematics of many configurations at once."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rrc_ros import _kernels
from rrc_ros.arrays import Array, rows


class Chain:
    """A serial chain of revolute joints. Body j is everything that joint j is the last to move.

    Args:
        placements: Each joint's frame in the body before it, at angle 0, shape (joints, 4, 4).
        axes: Unit axes in the joints' own frames, shape (joints, 3).
        tool: The tool's frame in the last body, shape (4, 4).
        up: The cup's unit axis in the tool's frame, shape (3,).
    """

    def __init__(self, placements: Array, axes: Array, tool: Array, up: Array) -> None:
        self.placements, self.axes, self.tool = map(np.ascontiguousarray, (placements, axes, tool))
        self.up = up

    def poses(self, q: Array) -> Poses:
        """Every body's pose for configurations `q` [rad], shape (n, joints)."""
        q = self.checked(q)
        frames, axes, tool = _kernels.forward(self.placements, self.axes, self.tool[None], q)
        return Poses(self, q, frames.reshape(*q.shape, 4, 4), axes.reshape(*q.shape, 3), tool)

    def checked(self, q: Array) -> Array:
        """`q` as the kernels take it, if it has the shape (n, joints)."""
        if q.shape[1:] != (len(self.axes),):
            raise ValueError("q has the wrong shape.")
        return rows(q)


@dataclass(frozen=True, eq=False)
class Poses:
    """The arm in n configurations. Everything is in the base frame, in metres and radians.

    Attributes:
        q: Shape (n, joints).
        frames: Each body's frame, shape (n, joints, 4, 4).
        axes: Each joint's unit axis, shape (n, joints, 3).
        tool_frame: Shape (n, 4, 4).
        memo: For what a feature's value, gradient and curvature in these poses have in common.
        velocities: See `qd`.
        pace: The share of its plan's speed at which the arm passes, shape (n,) or one for all.
    """

    chain: Chain
    q: Array
    frames: Array
    axes: Array
    tool_frame: Array
    memo: dict[object, Any] = field(default_factory=dict, repr=False)
    velocities: Array | None = None
    pace: Array | float = 1.0

    @property
    def qd(self) -> Array:
        """The joints' velocities [rad/s], shape (n, joints). Zero unless they were given."""
        return np.zeros(self.q.shape) if self.velocities is None else self.velocities

    @property
    def tool_velocity(self) -> Array:
        """[m/s], shape (n, 3)."""
        if self.velocities is None:
            return np.zeros((len(self.q), 3))
        return np.asarray((self.tool_jacobian @ self.velocities[..., None])[..., 0])

    def moving(self, qd: Array, pace: Array | float = 1.0) -> Poses:
        """The same configurations, passed at velocities `qd` [rad/s], shape (n, joints)."""
        return replace(self, velocities=qd, pace=pace, memo={})

    @property
    def origins(self) -> Array:
        """A point on each joint's axis, shape (n, joints, 3)."""
        return self.frames[:, :, :3, 3]

    @property
    def tool_position(self) -> Array:
        """Shape (n, 3)."""
        return self.tool_frame[:, :3, 3]

    @cached_property
    def tool_jacobian(self) -> Array:
        """Of `tool_position`, shape (n, 3, joints)."""
        return self.point_jacobian(self.tool_position, len(self.chain.axes) - 1)

    @cached_property
    def cup_axis(self) -> Array:
        """The unit vector that points up when the cup is upright, shape (n, 3)."""
        return self.tool_frame[:, :3, :3] @ self.chain.up

    @cached_property
    def cup_axis_jacobian(self) -> Array:
        """Of `cup_axis`, shape (n, 3, joints)."""
        return self._jacobian(self.cup_axis, len(self.chain.axes) - 1, 0.0)

    def point_jacobian(self, points: Array, body: int) -> Array:
        """Of `points` (n, 3) that move with `body`, shape (n, 3, joints)."""
        if points.shape != (len(self.q), 3):
            raise ValueError("points has the wrong shape.")
        return self._jacobian(points, body, 1.0)

    def _jacobian(self, vectors: Array, body: int, weight: float) -> Array:
        frames, axes = self.frames.reshape(-1, 4, 4), self.axes.reshape(-1, 3)
        return _kernels.jacobian(frames, axes, rows(vectors), int(body), weight).transpose(0, 2, 1)
