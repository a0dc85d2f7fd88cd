"""Vectors and rigid frames as tuples, which cost no memory once compiled."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rrc_ros.arrays import Array

    Vector = tuple[float, float, float]
    Frame = tuple[Vector, Vector, Vector, Vector]  # The axes x, y and z, then the origin.


def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def sub(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


def unit(a: Vector) -> Vector:
    """Upward, if `a` has no length."""
    length = norm(a)
    return scaled(a, 1 / length) if length > 1e-12 else (0.0, 0.0, 1.0)


def rotated(frame: Frame, a: Vector) -> Vector:
    """A direction of `frame`, in the frame in which that is given."""
    return add(add(scaled(frame[0], a[0]), scaled(frame[1], a[1])), scaled(frame[2], a[2]))


def unrotated(frame: Frame, a: Vector) -> Vector:
    return dot(frame[0], a), dot(frame[1], a), dot(frame[2], a)


def placed(frame: Frame, point: Vector) -> Vector:
    return add(rotated(frame, point), frame[3])


def composed(a: Frame, b: Frame) -> Frame:
    return rotated(a, b[0]), rotated(a, b[1]), rotated(a, b[2]), placed(a, b[3])


def seen_from(a: Frame, b: Frame) -> Frame:
    return unrotated(a, b[0]), unrotated(a, b[1]), unrotated(a, b[2]), unrotated(a, sub(b[3], a[3]))


def vector_at(rows: Array, row: int, column: int) -> Vector:
    return rows[row, column], rows[row, column + 1], rows[row, column + 2]


def frame_at(matrices: Array, i: int) -> Frame:
    """One of some homogeneous `matrices`, shape (n, 4, 4)."""
    return (
        (matrices[i, 0, 0], matrices[i, 1, 0], matrices[i, 2, 0]),
        (matrices[i, 0, 1], matrices[i, 1, 1], matrices[i, 2, 1]),
        (matrices[i, 0, 2], matrices[i, 1, 2], matrices[i, 2, 2]),
        (matrices[i, 0, 3], matrices[i, 1, 3], matrices[i, 2, 3]),
    )


def put_frame(matrices: Array, i: int, frame: Frame) -> None:
    for row in range(3):
        matrices[i, row, 0], matrices[i, row, 1] = frame[0][row], frame[1][row]
        matrices[i, row, 2], matrices[i, row, 3] = frame[2][row], frame[3][row]
    matrices[i, 3, 0] = matrices[i, 3, 1] = matrices[i, 3, 2] = 0.0
    matrices[i, 3, 3] = 1.0
