"""The shapes that a URDF gives its links, with meshes found and in metres."""

from __future__ import annotations

from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import numpy as np
import pinocchio as pin

from rrc_ros.arm.meshes import centred, pack, read_mesh
from rrc_ros.arm.model import LONGEST, Arm
from rrc_ros.arm.other_joints import numbers, origin_of, place
from rrc_ros.arm.packages import Packages
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

BASE = -1
"""The body that never moves."""


class LinkShape(NamedTuple):
    """One `<collision>` or `<visual>` element.

    Attributes:
        size: Its full extents [m], shape (3,). A cylinder's axis is z.
        pose: Of its centre, in its link's frame.
        triangles: Of a mesh, packed.
    """

    kind: Literal["box", "cylinder", "sphere", "mesh"]
    size: Array
    pose: pin.SE3
    triangles: str | None = None


def links_of(arm: Arm, body: int) -> list[pin.Frame]:
    """The frames of the links that make up a `body`."""
    frames = arm.model.frames
    return [f for f in frames if f.type == pin.FrameType.BODY and f.parentJoint == body + 1]


def elements_of(root: Element, links: list[pin.Frame]) -> list[tuple[pin.Frame, Element]]:
    """A body's collision elements, or else its visual ones, each with its link's frame."""
    named = {link.get("name"): link for link in root.findall("link")}
    collisions, visuals = (
        [(frame, element) for frame in links for element in named[frame.name].findall(tag)]
        for tag in ("collision", "visual")
    )
    return collisions or visuals


def length_of(arm: Arm) -> float:
    """From the first joint to the tool, by way of the others [m]."""
    steps = [placement.translation for placement in arm.model.jointPlacements[2:]]
    return float(np.linalg.norm([*steps, arm.chain.tool[:3, 3]], axis=1).sum())


def read_shape(arm: Arm, link: pin.Frame, element: Element, packages: Packages) -> LinkShape:
    """The shape in an `element` of `link`, which Pinocchio has found well formed."""
    pose, shape = origin_of(element), element.findall("geometry/*")[0]
    if shape.tag == "box":
        triangles = shape.get("triangles")  # See `self_contained`.
        size = np.abs(numbers(shape, "size", "0 0 0"))
        return LinkShape("mesh" if triangles else "box", size, pose, triangles)
    width, height = 2 * abs(numbers(shape, "radius", "0")[0]), abs(numbers(shape, "length", "0")[0])
    if shape.tag == "sphere":
        return LinkShape("sphere", np.full(3, width), pose)
    if shape.tag != "mesh":  # Some parsers know a `capsule`.
        height += width * (shape.tag == "capsule")
        return LinkShape("cylinder", np.array([width, width, height]), pose)
    # A larger mesh is in another unit. The base may have a whole room fixed to it.
    largest = 2 * LONGEST if link.parentJoint == BASE + 1 else 1 + 2 * length_of(arm)
    address = shape.get("filename", "")
    try:
        mesh = read_mesh(packages.file(address), numbers(shape, "scale", "1 1 1"), largest)
    except InputError as error:
        raise InputError(
            f"Cannot use the {element.tag} mesh {address} of the link {link.name}: {error}."
        ) from error
    corners, centre, size = centred(mesh)
    return LinkShape("mesh", size, pose * pin.SE3(np.eye(3), centre), pack(corners))


def self_contained(arm: Arm) -> str:
    """The URDF with each mesh inside it, so that it needs no other file.

    Other programs see the mesh's bounding box. A mesh that cannot be loaded here stays as it is.
    """
    root, packages, changed = fromstring(arm.urdf), Packages(arm.profile), False
    links = {link.get("name"): link for link in root.findall("link")}
    for body in range(BASE, arm.dof):
        elements = elements_of(root, links_of(arm, body))
        if all(element.find("geometry/mesh") is None for _, element in elements):
            continue
        try:
            shapes = [read_shape(arm, frame, element, packages) for frame, element in elements]
        except InputError:
            continue
        for (frame, element), shape in zip(elements, shapes, strict=True):
            if element.tag == "collision":
                links[frame.name].remove(element)
            collision = SubElement(links[frame.name], "collision")
            if shape.triangles is None:
                collision.extend(part for part in element if part.tag in ("origin", "geometry"))
                continue
            place(SubElement(collision, "origin"), shape.pose)
            size = " ".join(map(repr, shape.size.tolist()))
            SubElement(SubElement(collision, "geometry"), "box", size=size).set(
                "triangles", shape.triangles
            )
        changed = True
    return tostring(root, encoding="unicode") if changed else arm.urdf
