"""Forward kinematics and Jacobians. Arrays of n poses have one row for each joint of each."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.kernels.vectors import (
    add,
    composed,
    cross,
    dot,
    frame_at,
    put_frame,
    rotated,
    scaled,
    sub,
    vector_at,
)

if TYPE_CHECKING:
    from rrc_ros.arrays import Array
    from rrc_ros.kernels.vectors import Frame, Vector


def turned(a: Vector, axis: Vector, cosine: float, sine: float) -> Vector:
    """Rodrigues' formula."""
    along = scaled(axis, dot(axis, a) * (1 - cosine))
    return add(add(scaled(a, cosine), scaled(cross(axis, a), sine)), along)


def move_bodies(placements: Array, axes: Array, q: Array, frames: Array, first: int) -> None:
    """Write each body's frame at `q` (joints,) into `frames`, from the row `first` on."""
    body: Frame = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, 0.0)
    for joint in range(len(q)):
        rest = composed(body, frame_at(placements, joint))
        axis = rotated(rest, vector_at(axes, joint, 0))
        cosine, sine = math.cos(q[joint]), math.sin(q[joint])
        x, y = turned(rest[0], axis, cosine, sine), turned(rest[1], axis, cosine, sine)
        body = x, y, cross(x, y), rest[3]
        put_frame(frames, first + joint, body)


# pythran export forward(float[:,:,:], ROWS, float[:,:,:], ROWS)
def forward(placements: Array, axes: Array, tool: Array, q: Array) -> tuple[Array, Array, Array]:
    """The bodies' frames, the joints' axes and the tool's frames, for a `tool` (1, 4, 4)."""
    n, joints = q.shape
    frames, tools = np.empty((n * joints, 4, 4)), np.empty((n, 4, 4))
    turning = np.empty((n * joints, 3))
    for pose in range(n):
        move_bodies(placements, axes, q[pose], frames, pose * joints)
        for joint in range(joints):
            row = pose * joints + joint
            axis = rotated(frame_at(frames, row), vector_at(axes, joint, 0))
            turning[row, 0], turning[row, 1], turning[row, 2] = axis
        last = frame_at(frames, (pose + 1) * joints - 1)
        put_frame(tools, pose, composed(last, frame_at(tool, 0)))
    return frames, turning, tools


# pythran export jacobian(float[:,:,:], ROWS, ROWS, int, float)
def jacobian(frames: Array, axes: Array, vectors: Array, body: int, weight: float) -> Array:
    """The columns (n, joints, 3) for points (`weight` 1) or directions (0) that `body` moves."""
    n = len(vectors)
    joints = len(axes) // max(n, 1)
    columns = np.zeros((n, joints, 3))
    for pose in range(n):
        for joint in range(min(body + 1, joints)):
            row = pose * joints + joint
            lever = sub(vector_at(vectors, pose, 0), scaled(frame_at(frames, row)[3], weight))
            column = cross(vector_at(axes, row, 0), lever)
            columns[pose, joint, 0], columns[pose, joint, 1], columns[pose, joint, 2] = column
    return columns
