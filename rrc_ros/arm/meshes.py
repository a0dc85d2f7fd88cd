"""The shapes in a URDF's `<collision>` and `<visual>` elements, with meshes found and in metres."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, SubElement, iterparse, tostring

import numpy as np
import pinocchio as pin

from rrc_ros.arm.description import parser_errors
from rrc_ros.arm.packages import Packages
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

SMALLEST = 0.002
"""A smaller mesh [m] has been scaled to metres twice."""


class Hull(NamedTuple):
    """All within `radius` [m] of the convex hull of `points` [m], shape (n, 3)."""

    points: Array
    radius: float


def read_hulls(element: Element, link: str, packages: Packages, largest: float) -> list[Hull]:
    """What covers one shape of `link`, in its frame. A mesh over `largest` [m] is refused."""
    collision = Element("collision")
    collision.extend(deepcopy(part) for part in element if part.tag in ("origin", "geometry"))
    if (mesh := collision.find("geometry/mesh")) is None:
        shape = _parse(collision)
        return [Hull(moved(ends, shape.placement), size) for ends, size in _bars(shape.geometry)]
    address = mesh.get("filename", "")
    try:
        path = packages.file(address)
        mesh.set("filename", str(path.absolute()))
        shape = _parse(collision)
        points = np.reshape(shape.geometry.vertices(), (-1, 3)) * _unit(path)
        size = np.ptp(points, axis=0).max() if len(points) else 0.0
        if not SMALLEST <= size <= largest:
            raise InputError(f"it is {size:.3g} m across; give it a `scale` that makes it metres")
    except InputError as error:
        raise InputError(
            f"Cannot use the {element.tag} mesh {address} of the link {link}: {error}."
        ) from error
    return [Hull(moved(points, shape.placement), 0.0)]


def moved(points: Array, pose: pin.SE3) -> Array:
    """`points` (n, 3) of the frame at `pose`, in the frame in which `pose` is given."""
    result: Array = points @ pose.rotation.T + pose.translation
    return result


def _parse(collision: Element) -> Any:
    robot = Element("robot", name="link")
    SubElement(robot, "link", name="link").append(collision)
    urdf = tostring(robot, encoding="unicode")
    with parser_errors():
        model = pin.buildModelFromXML(urdf)
        (shape,) = pin.buildGeomFromUrdfString(model, urdf, pin.COLLISION).geometryObjects
    return shape


def _unit(path: Path) -> float:
    """The length that a COLLADA file states for its unit [m], which the mesh loader drops."""
    if path.suffix.lower() != ".dae":
        return 1.0
    try:
        with path.open("rb") as file:
            for _, element in iterparse(file):
                if element.tag.rpartition("}")[2] == "asset":  # The first is the whole file's.
                    unit = element.find("{*}unit")
                    return 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    except (ParseError, ValueError) as error:
        raise InputError(f"its unit cannot be read ({error})") from error
    return 1.0


def _bars(shape: Any) -> Iterator[tuple[Array, float]]:
    """The ends (2, 3) and the radius of each capsule, in the frame of one of Coal's primitives."""
    if hasattr(shape, "radius"):
        half = getattr(shape, "halfLength", 0.0)
        yield np.array([[0, 0, -half], [0, 0, half]]), shape.radius
        return
    thin, wide, long = np.diag(shape.halfSide)[np.argsort(shape.halfSide)]
    # Several bars side by side fit a flat box more closely than one.
    bars = int(np.clip(wide.sum() / max(thin.sum(), 0.015), 1, 8))
    radius = float(np.linalg.norm(thin + wide / bars))
    for share in (2 * np.arange(bars) + 1) / bars - 1:
        yield share * wide + np.array([-long, long]), radius
