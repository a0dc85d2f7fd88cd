"""The arm as its maker drew it: a URDF's `<visual>` elements, if any of them is a mesh."""

from __future__ import annotations

import logging
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import numpy as np
import trimesh

from rrc_ros.arm.link_shapes import BASE, LinkShape, links_of, read_shape
from rrc_ros.arm.meshes import unpack
from rrc_ros.arm.model import Arm
from rrc_ros.arm.other_joints import numbers
from rrc_ros.arm.packages import Packages
from rrc_ros.console.shapes import Color
from rrc_ros.errors import InputError

Visual = tuple[Color | None, trimesh.Trimesh]
"""A mesh in its body's frame [m], and its colour if the URDF gives one."""


def visuals(arm: Arm) -> dict[int, list[Visual]]:
    """By body. One that has none is left out, and so is one with a mesh that cannot be read."""
    root, packages = fromstring(arm.urdf), Packages(arm.profile)
    found: dict[int, list[Visual]] = {}
    links = {link.get("name"): link for link in root.findall("link")}
    for body in range(BASE, arm.dof) if root.findall("link/visual/geometry/mesh") else ():
        parts = []
        try:
            for frame in links_of(arm, body):
                for element in links[frame.name].findall("visual"):
                    shape = read_shape(arm, frame, element, packages)
                    pose = (frame.placement * shape.pose).homogeneous
                    parts.append((_color(root, element), _mesh(shape).apply_transform(pose)))
        except InputError as error:
            logging.getLogger(__name__).warning("%s That part is drawn stylised.", error)
        else:
            found |= {body: parts} if parts else {}
    return found


def _mesh(shape: LinkShape) -> Any:
    if shape.triangles:
        corners = unpack(shape.triangles).reshape(-1, 3)
        return trimesh.Trimesh(corners.copy(), np.arange(len(corners)).reshape(-1, 3))
    width, _, height = shape.size
    if shape.kind == "sphere":
        return trimesh.creation.icosphere(2, width / 2)
    if shape.kind == "box":
        return trimesh.creation.box(shape.size)
    return trimesh.creation.cylinder(width / 2, height)


def _color(root: Element, visual: Element) -> Color | None:
    """That of the element's material, which may only name one that is defined elsewhere."""
    names = [material.get("name") for material in visual.findall("material")]
    named = [each for each in root.iter("material") if each.get("name") in names]
    colors = [*visual.findall("material/color"), *(c for each in named for c in each.iter("color"))]
    if not colors:
        return None
    red, green, blue, _ = map(int, 255 * np.clip(numbers(colors[0], "rgba", "1 1 1 1"), 0, 1))
    return red, green, blue
