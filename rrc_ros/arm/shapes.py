"""The arm's body as capsules, for collision, drawing and the places where a person can push."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from functools import lru_cache
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import numpy as np
import pinocchio as pin

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.meshes import Hull, moved, read_hulls
from rrc_ros.arm.model import LONGEST, Arm
from rrc_ros.arm.other_joints import OtherJoints, place
from rrc_ros.arm.packages import Packages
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

    They enclose the URDF's collision shapes, or the visual ones of a body that has no others.
    A body with neither gets a guess, which is logged. A collision mesh that cannot be loaded is
    refused, unless the profile allows guesses.
    """
    root = fromstring(arm.urdf)
    others, packages = OtherJoints(root, arm.profile), Packages(arm.profile)
    found: list[Capsule] = []
    guessed = []
    for body in range(BASE, arm.dof):
        members = _members(arm, body)
        shapes, whole = _shapes(root, members), True
        for frame, element in shapes:
            try:
                hulls = read_hulls(element, frame.name, packages, _largest(arm, body))
            except InputError as error:
                if element.tag == "collision" and not arm.profile.allow_guesses:
                    raise
                logging.getLogger(__name__).warning("%s", error)
                whole = False
                continue
            for hull in hulls:
                ends, radius = _enclose(hull, others.sweep(frame.name))
                found.append(Capsule(frame.name, body, moved(ends, frame.placement), radius))
        if not (shapes and whole):
            found += _skeleton(arm, body, members)
            guessed.append(members[0].name)
    if guessed:
        logging.getLogger(__name__).warning(
            "The shape of %s is a guess, which the real arm may stand out of. "
            "Give the URDF collision shapes for close work.",
            ", ".join(guessed),
        )
    return tuple(found)


@lru_cache(maxsize=16)
def outline(arm: Arm) -> tuple[Capsule, ...]:
    """`capsules`, or the skeleton if a mesh is missing: enough to say where a touch was."""
    try:
        return capsules(arm)
    except InputError:
        bodies = range(BASE, arm.dof)
        return tuple(bone for body in bodies for bone in _skeleton(arm, body, _members(arm, body)))


def self_contained(arm: Arm) -> str:
    """The URDF with a cylinder for the capsule of each mesh, so that it needs no other file.

    A mesh that cannot be loaded here stays as it is.
    """
    root, packages, changed = fromstring(arm.urdf), Packages(arm.profile), False
    links = {link.get("name"): link for link in root.findall("link")}
    for body in range(BASE, arm.dof):
        shapes = _shapes(root, _members(arm, body))
        if all(element.find("geometry/mesh") is None for _, element in shapes):
            continue
        try:
            largest = _largest(arm, body)
            hulls = [read_hulls(element, f.name, packages, largest) for f, element in shapes]
        except InputError:
            continue
        for (frame, element), parts in zip(shapes, hulls, strict=True):
            if element.tag == "collision":
                if element.find("geometry/mesh") is None:
                    continue
                links[frame.name].remove(element)
            links[frame.name].extend(_cylinder(*_enclose(hull, [])) for hull in parts)
        changed = True
    return tostring(root, encoding="unicode") if changed else arm.urdf


def _members(arm: Arm, body: int) -> list[pin.Frame]:
    frames = arm.model.frames
    return [f for f in frames if f.type == pin.FrameType.BODY and f.parentJoint == body + 1]


def _shapes(root: Element, members: list[pin.Frame]) -> list[tuple[pin.Frame, Element]]:
    """A body's collision elements, or else its visual ones, each with its link's frame."""
    links = {link.get("name"): link for link in root.findall("link")}
    collisions, visuals = (
        [(frame, element) for frame in members for element in links[frame.name].findall(tag)]
        for tag in ("collision", "visual")
    )
    return collisions or visuals


def _largest(arm: Arm, body: int) -> float:
    """A larger mesh [m] is in another unit. The base may have a whole room fixed to it."""
    return 2 * LONGEST if body == BASE else 1 + 2 * _length(arm)


def _length(arm: Arm) -> float:
    """From the first joint to the tool, by way of the others [m]."""
    steps = [placement.translation for placement in arm.model.jointPlacements[2:]]
    return float(np.linalg.norm([*steps, arm.chain.tool[:3, 3]], axis=1).sum())


def _enclose(hull: Hull, sweep: list[pin.SE3]) -> tuple[Array, float]:
    """The ends (2, 3) and radius [m] of a capsule around `hull`, at each pose of any `sweep`."""
    points = np.vstack([moved(hull.points, pose) for pose in sweep]) if sweep else hull.points
    ends, radius = (points, 0.0) if len(points) == 2 else _around(points)
    return ends, radius + hull.radius


def _cylinder(ends: Array, radius: float) -> Element:
    axis, along = ends[1] - ends[0], np.array([0.0, 0, 1])
    length = float(np.linalg.norm(axis))
    turn = pin.Quaternion.FromTwoVectors(along, axis if length else along).matrix()
    collision = Element("collision")
    place(SubElement(collision, "origin"), pin.SE3(turn, ends.mean(axis=0)))
    geometry = SubElement(collision, "geometry")
    SubElement(geometry, "cylinder", radius=str(radius), length=str(length))
    return collision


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
    bounds = _length(arm) * np.array(SLENDERNESS)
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
