"""The arm's body as capsules, for collision, drawing and the places where a person can push."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, fromstring

import numpy as np
import pinocchio as pin

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

BASE = -1
"""The body that never moves."""

GIRTH = (0.075, 0.045)
"""The radius of a body without geometry, as a share of the arm's length: at the base and tool."""


@dataclass(frozen=True, eq=False)
class Capsule:
    """All points within `radius` [m] of a segment.

    Attributes:
        link: The URDF link that it encloses.
        body: The last joint that moves it, or `BASE`.
        ends: [m], in that body's frame, shape (2, 3).
    """

    link: str
    body: int
    ends: Array
    radius: float

    def placed(self, poses: Poses) -> Array:
        """The ends in the base frame [m], shape (n, 2, 3)."""
        if self.body == BASE:
            return np.broadcast_to(self.ends, (len(poses.q), 2, 3))
        frames = poses.frames[:, self.body, :3]
        return self.ends @ frames[:, :, :3].transpose(0, 2, 1) + frames[:, None, :, 3]


@lru_cache(maxsize=16)
def capsules(arm: Arm) -> tuple[Capsule, ...]:
    """Capsules around the whole arm, from the base to the tool.

    They enclose the URDF's collision shapes. Where those are missing, or are meshes that are not
    on this machine, they follow the arm's skeleton with a generous radius.
    """
    links = {link.get("name"): link for link in fromstring(arm.urdf).findall("link")}
    frames = [frame for frame in arm.model.frames if frame.type == pin.FrameType.BODY]
    found: list[Capsule] = []
    for body in range(BASE, arm.dof):
        members = [frame for frame in frames if frame.parentJoint == body + 1]
        shapes = [
            _enclose(collision, frame)
            for frame in members
            for collision in links[frame.name].findall("collision")
        ]
        found += [capsule for shape in shapes for capsule in shape]
        if not shapes or not all(shapes):
            found += _skeleton(arm, body, members)
    return tuple(found)


def _enclose(collision: Element, frame: pin.Frame) -> list[Capsule]:
    """Capsules around one collision element of a link; none if its shape is unknown."""
    origin, shape = collision.find("origin"), collision.find("geometry/*")
    if shape is None:
        raise InputError(f"A collision element of {frame.name} has no geometry; mend the URDF.")
    rotation = pin.rpy.rpyToMatrix(_numbers(origin, "rpy", "0 0 0"))
    pose = frame.placement * pin.SE3(rotation, _numbers(origin, "xyz", "0 0 0"))
    return [
        Capsule(
            frame.name, frame.parentJoint - 1, ends @ pose.rotation.T + pose.translation, radius
        )
        for ends, radius in _segments(shape)
    ]


def _segments(shape: Element) -> Iterator[tuple[Array, float]]:
    """The ends (2, 3) and the radius of each capsule, in the shape's own frame."""
    if shape.tag in ("cylinder", "sphere"):
        half = _numbers(shape, "length", "0")[0] / 2
        yield np.array([[0, 0, -half], [0, 0, half]]), _numbers(shape, "radius", "0")[0]
    elif shape.tag == "box":
        size = _numbers(shape, "size", "0 0 0")
        thin, wide, long = np.eye(3)[np.argsort(size)] * size
        # Several bars side by side fit a flat box more closely than one.
        bars = int(np.clip(wide.sum() / max(thin.sum(), 0.03), 1, 8))
        for share in (np.arange(bars) + 0.5) / bars - 0.5:
            radius = np.linalg.norm(thin + wide / bars) / 2
            yield share * wide + np.array([-long, long]) / 2, float(radius)


def _skeleton(arm: Arm, body: int, members: list[pin.Frame]) -> list[Capsule]:
    """Capsules from a body's joint to the next, or to everything that the last body carries."""
    joints = [placement.translation for placement in arm.model.jointPlacements[1:]]
    length = np.linalg.norm([*joints[1:], arm.chain.tool[:3, 3]], axis=1).sum()
    radius = float(length * np.interp(body, [0, arm.dof - 1], GIRTH))
    if body + 1 < arm.dof:
        paths = [
            [members[-1].placement.translation if body == BASE else np.zeros(3), joints[body + 1]]
        ]
    else:
        paths = [[np.zeros(3), frame.placement.translation] for frame in members]
    return [
        Capsule(members[0].name, body, np.array(ends), radius)
        for path in paths
        for ends in pairwise(path)
    ]


def _numbers(element: Element | None, key: str, default: str) -> Array:
    return np.array((default if element is None else element.get(key, default)).split(), float)
