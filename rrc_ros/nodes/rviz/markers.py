"""Shapes as RViz markers, and back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from rrc_ros.console.shapes import Shape

_TYPES: dict[Any, int] = {
    "box": Marker.CUBE,
    "cylinder": Marker.CYLINDER,
    "sphere": Marker.SPHERE,
    "mesh": Marker.TRIANGLE_LIST,
    "line": Marker.LINE_STRIP,
    "dashes": Marker.LINE_LIST,
    "arrow": Marker.ARROW,
    "label": Marker.TEXT_VIEW_FACING,
}
_KINDS = {number: kind for kind, number in _TYPES.items()}


def marker_array(shapes: Iterable[Shape], frame: str, moving: bool = False) -> MarkerArray:
    """A layer that replaces the one before. Its stamps are zero, so that it suits any clock."""
    markers = [Marker(action=Marker.DELETEALL), *map(marker, shapes)]
    for index, each in enumerate(markers):
        each.header.frame_id, each.id, each.frame_locked = frame, index, moving
    return MarkerArray(markers=markers)


def marker(shape: Shape) -> Marker:
    """One shape, in no frame yet."""
    red, green, blue = (channel / 255 for channel in shape.color)
    return Marker(
        ns=shape.name,
        type=_TYPES[shape.kind],
        pose=Pose(
            position=point(shape.position),
            orientation=Quaternion(**_fields(shape.orientation)),
        ),
        scale=Vector3(**_fields(shape.size)),
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
        points=[point(each) for each in shape.points],
        # RViz looks up a glyph for each byte, and its font has none beyond ASCII.
        text="".join(each if " " <= each <= "~" or each == "\n" else "?" for each in shape.text),
    )


def shapes_of(array: MarkerArray) -> list[Shape]:
    """The inverse of `marker_array`."""
    return [
        Shape(
            each.ns,
            _KINDS[each.type],
            (round(255 * each.color.r), round(255 * each.color.g), round(255 * each.color.b)),
            xyz(each.scale),
            xyz(each.pose.position),
            (*xyz(each.pose.orientation), each.pose.orientation.w),
            tuple(map(xyz, each.points)),
            each.text,
        )
        for each in array.markers
        if each.action == Marker.ADD
    ]


def point(position: Iterable[float]) -> Point:
    """Three numbers as a message."""
    return Point(**_fields(position))


def xyz(message: Any) -> tuple[float, float, float]:
    """The inverse of `point`."""
    return message.x, message.y, message.z


def _fields(numbers: Iterable[float]) -> dict[str, float]:
    return dict(zip("xyzw", map(float, numbers), strict=False))
