"""Forward kinematics of many configurations at once."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rrc_ros import _native
from rrc_ros.arrays import Array


class Chain:
    """A serial chain of revolute joints. Body j is everything that joint j is the last to move.

    Args:
        placements: Each joint's frame in the body before it, at angle 0, shape (joints, 4, 4).
        axes: Unit axes in the joints' own frames, shape (joints, 3).
        tool: The tool's frame in the last body, shape (4, 4).
        up: The cup's unit axis in the tool's frame, shape (3,).
    """

    def __init__(self, placements: Array, axes: Array, tool: Array, up: Array) -> None:
        self.placements, self.axes, self.tool, self.up = placements, axes, tool, up

    def poses(self, q: Array) -> Poses:
        """Every body's pose for configurations `q` [rad], shape (n, joints)."""
        return Poses(self, q, *_native.forward(self.placements, self.axes, self.tool, q))


@dataclass(frozen=True, eq=False)
class Poses:
    """The arm in n configurations. Everything is in the base frame, in metres and radians.

    Attributes:
        q: Shape (n, joints).
        frames: Each body's frame, shape (n, joints, 4, 4).
        axes: Each joint's unit axis, shape (n, joints, 3).
        tool_frame: Shape (n, 4, 4).
        memo: For what a feature's value, gradient and curvature in these poses have in common.
    """

    chain: Chain
    q: Array
    frames: Array
    axes: Array
    tool_frame: Array
    memo: dict[object, Any] = field(default_factory=dict, repr=False)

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
        return _native.direction_jacobian(self.axes, self.cup_axis).transpose(0, 2, 1)

    def point_jacobian(self, points: Array, body: int) -> Array:
        """Of `points` (n, 3) that move with `body`, shape (n, 3, joints)."""
        return _native.point_jacobian(self.frames, self.axes, points, body).transpose(0, 2, 1)
