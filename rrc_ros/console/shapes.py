"""Shapes: what is drawn, in a form that becomes an RViz marker or a part of the page."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from rrc_ros.arrays import Array
from rrc_ros.settings import Vector3

Kind = Literal["box", "cylinder", "sphere", "mesh", "line", "dashes", "arrow", "label"]
Color = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""

INK: Color = (240, 243, 248)
PLAN: Color = (40, 140, 255)
PREVIOUS: Color = (226, 230, 236)
PUSH: Color = (255, 84, 0)
FAN: Color = (120, 175, 245)
CUP: Color = (0, 200, 150)


@dataclass(frozen=True)
class Shape:
    """One thing to draw, in metres, in the base frame.

    Attributes:
        name: What it is part of, such as an object or a path. A marker's namespace.
        size: A solid's full extents; a line's width first; an arrow's shaft diameter, head
            diameter and head length; a label's height last.
        position: A solid's or a label's centre.
        orientation: A solid's, as a quaternion (x, y, z, w).
        points: A line's corners; the ends of dashes, in pairs; an arrow's tail and tip; the corners
            of a mesh's triangles, in threes and in its own frame.
        text: What a label says.
    """

    name: str
    kind: Kind
    color: Color
    size: Vector3
    position: Vector3 = (0.0, 0.0, 0.0)
    orientation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    points: tuple[Vector3, ...] = ()
    text: str = ""


def vector(point: Array) -> Vector3:
    """An array of shape (3,) as plain numbers."""
    return float(point[0]), float(point[1]), float(point[2])


def stroke(name: str, kind: Kind, color: Color, width: float, points: Array) -> Shape:
    """A line or dashes of `width` [m] through `points` [m], shape (n, 3)."""
    return Shape(name, kind, color, (width, width, width), points=tuple(map(vector, points)))


def label(name: str, text: str, position: Vector3) -> Shape:
    """Text that faces the viewer."""
    return Shape(name, "label", INK, (0.02, 0.04, 0.04), position, text=text)
