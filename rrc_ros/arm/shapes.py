"""The arm's body as capsules, for collision, drawing and the places where a person can push."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import numpy as np
import pinocchio as pin

from rrc_ros.arm.description import parser_errors
from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

BASE = -1
"""The body that never moves."""

GIRTH = 0.023
"""A link's radius [m] over the cube root of the arm's greatest rated torque [N m], generously."""

SLENDERNESS = (0.06, 0.11)
"""The range of that radius as a share of the arm's length, since a rating may be a placeholder."""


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

    They enclose the URDF's collision shapes. Where a body has none, or has a mesh that is not on
    this machine, they follow its skeleton with a generous radius.
    """
    links = {link.get("name"): link for link in fromstring(arm.urdf).findall("link")}
    frames = [frame for frame in arm.model.frames if frame.type == pin.FrameType.BODY]
    found: list[Capsule] = []
    for body in range(BASE, arm.dof):
        members = [frame for frame in frames if frame.parentJoint == body + 1]
        shapes = [
            _enclose(arm, collision, frame)
            for frame in members
            for collision in links[frame.name].findall("collision")
        ]
        found += [capsule for shape in shapes for capsule in shape]
        if not shapes or not all(shapes):
            found += _skeleton(arm, body, members)
    return tuple(found)


def _enclose(arm: Arm, collision: Element, frame: pin.Frame) -> list[Capsule]:
    """Capsules around one collision element of a link; none if its mesh cannot be loaded."""
    robot = Element("robot", name="link")
    SubElement(robot, "link", name=frame.name).append(collision)
    urdf, folder = tostring(robot, encoding="unicode"), Path(arm.profile.urdf or "").parent
    try:
        with parser_errors():
            (shape,) = pin.buildGeomFromUrdfString(
                pin.buildModelFromXML(urdf), urdf, pin.COLLISION, package_dirs=[str(folder)]
            ).geometryObjects
    except InputError:
        return []
    pose = frame.placement * shape.placement
    return [
        Capsule(frame.name, frame.parentJoint - 1, ends @ pose.rotation.T + pose.translation, size)
        for ends, size in _segments(shape.geometry)
    ]


def _segments(shape: Any) -> Iterator[tuple[Array, float]]:
    """The ends (2, 3) and the radius of each capsule, in the frame of one of Coal's shapes."""
    if hasattr(shape, "radius"):
        half = getattr(shape, "halfLength", 0.0)
        yield np.array([[0, 0, -half], [0, 0, half]]), shape.radius
    elif hasattr(shape, "halfSide"):
        thin, wide, long = np.diag(shape.halfSide)[np.argsort(shape.halfSide)]
        # Several bars side by side fit a flat box more closely than one.
        bars = int(np.clip(wide.sum() / max(thin.sum(), 0.015), 1, 8))
        radius = float(np.linalg.norm(thin + wide / bars))
        for share in (2 * np.arange(bars) + 1) / bars - 1:
            yield share * wide + np.array([-long, long]), radius
    else:
        yield _around(shape.vertices())


def _around(points: Array) -> tuple[Array, float]:
    """A small capsule around `points` (n, 3), along their longest direction."""
    axes = np.linalg.eigh(np.cov(points.T))[1]
    local = points @ axes
    middle = (local.min(axis=0) + local.max(axis=0)) / 2
    local -= middle
    squares = (local[:, :2] ** 2).sum(axis=1)
    # A little more than the least radius lets the ends retreat a long way.
    radius = 1.05 * np.sqrt(squares.max())
    cap = np.sqrt(radius**2 - squares)
    ends = np.tile(middle, (2, 1))
    ends[:, 2] += (local[:, 2] + cap).min(), (local[:, 2] - cap).max()
    return ends @ axes.T, float(radius)


def _skeleton(arm: Arm, body: int, members: list[pin.Frame]) -> list[Capsule]:
    """Capsules from a body's joint to the next, and to everything else that is fixed to it."""
    joints = [placement.translation for placement in arm.model.jointPlacements[1:]]
    bounds = np.linalg.norm([*joints[1:], arm.chain.tool[:3, 3]], axis=1).sum() * np.array(
        SLENDERNESS
    )
    radius = np.clip(GIRTH * np.cbrt(arm.model.effortLimit.max()), *bounds)
    if body == BASE:
        mount = arm.model.frames[arm.model.getFrameId(arm.joint_names[0])].parentFrame
        bones = [np.array([arm.model.frames[mount].placement.translation, joints[0]])]
    else:
        tips = np.unique(
            [f.placement.translation for f in members] + joints[body + 1 :][:1], axis=0
        )
        bones = [np.array([0 * tip, tip]) for tip in tips if tip.any() or len(tips) == 1]
    # A link that runs beside the line between its joints gives itself away by its mass.
    first, last = max(bones, key=lambda ends: np.linalg.norm(ends[1] - ends[0]))
    aside = arm.model.inertias[body + 1].lever - first
    aside -= (last - first) * (aside @ (last - first)) / (((last - first) ** 2).sum() + 1e-12)
    if body != BASE and radius / 4 < np.linalg.norm(aside) < 2 * radius:
        bones.append(np.array([first, last]) + aside)
    return [Capsule(members[0].name, body, ends, float(radius)) for ends in bones]
