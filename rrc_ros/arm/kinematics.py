"""Forward kinematics of many configurations at once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rrc_ros.arrays import Array

_NEXT, _LAST = np.array([[1, 2, 0], [2, 0, 1]])


def cross(a: Array, b: Array) -> Array:
    """The cross product along the last axis, without the overhead of `np.cross`."""
    return np.asarray(a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1))


class Chain:
    """A serial chain of revolute joints. Body j is everything that joint j is the last to move.

    Args:
        placements: Each joint's frame in the body before it, at angle 0, shape (joints, 4, 4).
        axes: Unit axes in the joints' own frames, shape (joints, 3).
        tool: The tool's frame in the last body, shape (4, 4).
        up: The cup's unit axis in the tool's frame, shape (3,).
    """

    def __init__(self, placements: Array, axes: Array, tool: Array, up: Array) -> None:
        self.axes, self.tool, self.up = axes, tool, up
        turn = np.zeros_like(placements)
        turn[:, :3, :3] = np.cross(np.eye(3), axes[:, None, :])
        # Rodrigues' formula with the placement multiplied in.
        terms = [placements, placements @ turn, placements @ turn @ turn]
        self._terms = np.stack(terms, axis=1).reshape(-1, 3, 16)

    def poses(self, q: Array) -> Poses:
        """Every body's pose for configurations `q` [rad], shape (n, joints)."""
        factors = np.ones((*q.T.shape, 3))
        factors[..., 1], factors[..., 2] = np.sin(q.T), 1 - np.cos(q.T)
        frames = (factors @ self._terms).reshape(*q.T.shape, 4, 4)
        for joint in range(1, len(self.axes)):
            frames[joint] = frames[joint - 1] @ frames[joint]
        return Poses(self, q, frames.swapaxes(0, 1))


@dataclass(frozen=True, eq=False)
class Poses:
    """The arm in n configurations. Everything is in the base frame, in metres and radians.

    Attributes:
        q: Shape (n, joints).
        frames: Each body's frame, shape (n, joints, 4, 4).
    """

    chain: Chain
    q: Array
    frames: Array

    @property
    def origins(self) -> Array:
        """A point on each joint's axis, shape (n, joints, 3)."""
        return self.frames[:, :, :3, 3]

    @cached_property
    def axes(self) -> Array:
        """Each joint's unit axis, shape (n, joints, 3)."""
        return (self.frames[:, :, :3, :3] @ self.chain.axes[:, :, None])[..., 0]

    @cached_property
    def tool_frame(self) -> Array:
        """Shape (n, 4, 4)."""
        frame: Array = self.frames[:, -1] @ self.chain.tool
        return frame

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
        return cross(self.axes, self.cup_axis[:, None]).transpose(0, 2, 1)

    def point_jacobian(self, points: Array, body: int) -> Array:
        """Of `points` (n, 3) that move with `body`, shape (n, 3, joints)."""
        columns = cross(self.axes, points[:, None] - self.origins)
        columns[:, body + 1 :] = 0
        return columns.transpose(0, 2, 1)
