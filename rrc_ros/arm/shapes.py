"""The arm's body as convex parts, and the furniture that its URDF fixes around it."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

import numpy as np
import pinocchio as pin

from rrc_ros.arm.hulls import Hull, cover, thinned
from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.link_shapes import BASE as BASE
from rrc_ros.arm.link_shapes import LinkShape, elements_of, length_of, links_of, read_shape
from rrc_ros.arm.meshes import centred, unpack
from rrc_ros.arm.model import Arm
from rrc_ros.arm.other_joints import OtherJoints, numbers, origin_of
from rrc_ros.arm.packages import Packages
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

NEAR_HAND, ELSEWHERE = (0.005, 12), (0.03, 3)
"""How far the hulls of a mesh may stand out [m], and their most: on the last two bodies, or not."""

CARRIED = 0.002, 1
"""The same of a held mesh. Cutting one up would keep the arm waiting."""

LARGEST_FOOT = 0.6
"""A larger shape [m] on the link that the first joint stands on is furniture."""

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


@dataclass(frozen=True, eq=False)
class Part:
    """All within `radius` [m] of a box, a cylinder, or the convex hull of some points.

    A sphere is a box of no size, and a capsule one of no width.

    Attributes:
        link: The URDF link that it encloses, or some of.
        body: The last joint that moves it, or `BASE`.
        pose: Of its centre, in that body's frame.
        half: Half its extents, less the radius [m], shape (3,).
        points: Of a hull, in its own frame [m], shape (n, 3).
        excess: About how far it stands out of what the URDF describes [m].
    """

    link: str
    body: int
    pose: pin.SE3
    half: Array
    radius: float = 0.0
    cylinder: bool = False
    points: Array | None = None
    excess: float = 0.0

    @cached_property
    def corners(self) -> Array:
        """Points whose hull holds it, but for the radius; in its body's frame [m], shape (n, 3)."""
        if self.points is not None:
            return moved(self.points, self.pose)
        turn, sides = np.arange(16) * np.pi / 8, list(product((-1, 1), repeat=2))
        ring = np.c_[np.cos(turn), np.sin(turn)] / np.cos(np.pi / 16) if self.cylinder else sides
        own = np.array([(*side, end) for side in ring for end in (-1, 1)]) * self.half
        return moved(np.unique(own, axis=0), self.pose)

    @cached_property
    def capsule(self) -> Capsule:
        """One that holds it."""
        if self.points is None and (self.cylinder or not self.half[:2].any()):
            ends = moved(np.outer([-1, 1], [0, 0, self.half[2]]), self.pose)
            return Capsule(self.link, self.body, ends, self.radius + float(self.half[0]))
        ends, radius = _around(self.corners)
        return Capsule(self.link, self.body, ends, self.radius + radius)


class Description(NamedTuple):
    """The `parts` of the arm from the base to the tool, and each fixed link's other shapes.

    Both are in their bodies' frames, with the fingers where the arm's model has them.
    """

    parts: tuple[Part, ...]
    furniture: tuple[tuple[str, LinkShape], ...]


@lru_cache(maxsize=16)
def described(arm: Arm) -> Description:
    """The URDF's collision shapes, or the visual ones of a body that has no others.

    A body with neither gets a guess, which is logged. A collision mesh that cannot be loaded is
    refused, unless the profile allows guesses.
    """
    root, packages = fromstring(arm.urdf), Packages(arm.profile)
    found: list[Part] = []
    furniture, guessed = [], []
    for body in range(BASE, arm.dof):
        links = links_of(arm, body)
        elements, whole = elements_of(root, links), True
        for frame, element in elements:
            try:
                shape = read_shape(arm, frame, element, packages)
            except InputError as error:
                if element.tag == "collision" and not arm.profile.allow_guesses:
                    raise
                logging.getLogger(__name__).warning("%s", error)
                whole = False
                continue
            placed = shape._replace(pose=frame.placement * shape.pose)
            if body == BASE and (frame.name != foot(arm).name or shape.size.max() > LARGEST_FOOT):
                furniture.append((frame.name, placed))
            else:
                fit = NEAR_HAND if body >= max(arm.dof - 2, 0) else ELSEWHERE
                found += _parts(frame.name, body, placed, _is_capsule(root, frame.name, shape), fit)
        if not (elements and whole):
            found += map(_guess, _skeleton(arm, body, links))
            guessed.append(links[0].name)
    if guessed:
        logging.getLogger(__name__).warning(
            "The shape of %s is a guess, which the real arm may stand out of. "
            "Give the URDF collision shapes for close work.",
            ", ".join(guessed),
        )
    return Description(tuple(p for p in found if not _is_cap(p, found)), tuple(furniture))


@lru_cache(maxsize=16)
def parts(arm: Arm, fingers: float | None = None) -> tuple[Part, ...]:
    """The parts of the arm with its `fingers` at that position [m or rad].

    By default they are where the profile locks them, or else cover their whole range.
    """
    others = OtherJoints(fromstring(arm.urdf), arm.profile)
    if fingers is not None:
        others.check_fingers(fingers)
    found = []
    for part in described(arm).parts:
        link = arm.model.frames[arm.model.getFrameId(part.link, pin.FrameType.BODY)].placement
        moves = [link * pose * link.inverse() for pose in others.sweep(part.link, fingers)]
        if len(moves) > 1:
            swept = np.vstack([moved(part.corners, move) for move in moves])
            hull = thinned(swept, NEAR_HAND[0] / 2)
            found.append(_hull_part(replace(part, pose=pin.SE3.Identity(), cylinder=False), hull))
        else:
            found.append(replace(part, pose=moves[0] * part.pose) if moves else part)
    return tuple(found)


def tool_parts(arm: Arm, name: str, shape: LinkShape) -> list[Part]:
    """The parts of something that moves with the tool, in whose frame its `shape` is given."""
    placed = shape._replace(pose=pin.SE3(arm.chain.tool) * shape.pose)
    return _parts(name, arm.dof - 1, placed, False, CARRIED)


def capsules(arm: Arm) -> tuple[Capsule, ...]:
    """One around each of the `parts`: enough for speeds, and for the places of a push."""
    return tuple(part.capsule for part in parts(arm))


@lru_cache(maxsize=16)
def outline(arm: Arm) -> tuple[Capsule, ...]:
    """`capsules`, or the skeleton if a mesh is missing: enough to say where a touch was."""
    try:
        return capsules(arm)
    except InputError:
        bodies = range(BASE, arm.dof)
        return tuple(bone for body in bodies for bone in _skeleton(arm, body, links_of(arm, body)))


def foot(arm: Arm) -> pin.Frame:
    """The link that the first joint stands on."""
    frames = arm.model.frames
    return frames[frames[arm.model.getFrameId(arm.joint_names[0], pin.JOINT)].parentFrame]


def moved(points: Array, pose: pin.SE3) -> Array:
    """`points` (n, 3) of the frame at `pose`, in the frame in which `pose` is given."""
    result: Array = points @ pose.rotation.T + pose.translation
    return result


def _parts(
    link: str, body: int, shape: LinkShape, capsule: bool, fit: tuple[float, int]
) -> list[Part]:
    box = Part(link, body, shape.pose, shape.size / 2)
    if shape.triangles:
        return [_hull_part(box, hull) for hull in cover(unpack(shape.triangles), *fit)]
    if capsule or shape.kind == "sphere":
        return [replace(box, half=box.half * [0, 0, capsule], radius=float(box.half[0]))]
    return [replace(box, cylinder=shape.kind == "cylinder")]


def _hull_part(like: Part, hull: Hull) -> Part:
    """A `hull` that is given in the frame of `like`, in its place."""
    points, centre, size = centred(hull.points)
    pose = like.pose * pin.SE3(np.eye(3), centre)
    return replace(like, pose=pose, half=size / 2, points=points, excess=like.excess + hull.excess)


def _is_capsule(root: Element, link: str, shape: LinkShape) -> bool:
    """URDF has no capsule. It is written as a cylinder with a sphere at each end."""
    owner = next(each for each in root.findall("link") if each.get("name") == link)
    centres = [
        origin_of(element).translation
        for element in owner
        if abs(numbers(element.find("geometry/sphere"), "radius", "0")[0] - shape.size[0] / 2)
        < 1e-9
    ]
    if shape.kind != "cylinder" or not centres:
        return False
    ends = moved(np.outer([-0.5, 0.5], [0, 0, shape.size[2]]), shape.pose)
    return bool(np.linalg.norm(ends[:, None] - centres, axis=2).min(axis=1).max() < 1e-3)


def _is_cap(part: Part, others: list[Part]) -> bool:
    """Whether it is a sphere that ends a capsule, and so adds nothing."""
    return not part.half.any() and any(
        (other.link, other.radius) == (part.link, part.radius)
        and other.half[2]
        and np.linalg.norm(other.corners - part.corners, axis=1).min() < 1e-4
        for other in others
    )


def _guess(bone: Capsule) -> Part:
    axis, along = bone.ends[1] - bone.ends[0], np.array([0.0, 0, 1])
    length = float(np.linalg.norm(axis))
    turn = pin.Quaternion.FromTwoVectors(along, axis if length else along).matrix()
    pose = pin.SE3(turn, bone.ends.mean(axis=0))
    return Part(bone.link, bone.body, pose, along * length / 2, bone.radius, excess=bone.radius / 2)


def _around(points: Array) -> tuple[Array, float]:
    """A small capsule around `points` (n, 3), along their longest direction."""
    axes = np.linalg.eigh(np.cov(points.T))[1]
    local = points @ axes
    middle = (local.min(axis=0) + local.max(axis=0)) / 2
    local -= middle
    squares = (local[:, :2] ** 2).sum(axis=1)
    # A little more than the least radius lets the ends retreat a long way.
    radius = 1.05 * np.sqrt(squares.max()) + 1e-9
    cap = np.sqrt(radius**2 - squares)
    ends = np.tile(middle, (2, 1))
    ends[:, 2] += (local[:, 2] + cap).min(), (local[:, 2] - cap).max()
    return ends @ axes.T, float(radius)


def _skeleton(arm: Arm, body: int, members: list[pin.Frame]) -> list[Capsule]:
    """Capsules from a body's joint to the next, and to everything else that is fixed to it."""
    joints = [placement.translation for placement in arm.model.jointPlacements[1:]]
    bounds = length_of(arm) * np.array(SLENDERNESS)
    radius = np.clip(GIRTH * np.cbrt(arm.model.effortLimit.max()), *bounds)
    if body == BASE:
        bones = [np.array([foot(arm).placement.translation, joints[0]])]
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
