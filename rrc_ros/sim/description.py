"""The URDF that PyBullet gets: one link for each moving body, made of the planner's parts.

Users' own files name meshes that may be missing, and PyBullet gives 1 kg to a link without
inertia. Here every link has one, and a joint's index is its place in the profile.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from rrc_ros.arm.model import Arm
from rrc_ros.arm.other_joints import FingerJoint
from rrc_ros.arm.shapes import BASE, Part, described, parts
from rrc_ros.arrays import Array

NO_LOAD = 1e-9
"""The mass of the last link, which is what the tool carries, while it is empty [kg]."""

FINGER = pin.Inertia.FromSphere(0.03, 0.1)
"""Of each link that a finger joint moves, and taken out of the last body's. Were it any easier to
turn, PyBullet's solver would let a heavy thing slip."""


def describe(
    arm: Arm,
    inertias: list[pin.Inertia],
    fingers: float | None,
    folder: Path,
    moving: Sequence[FingerJoint] = (),
) -> str:
    """`arm` with these `inertias`, one for each moving body, in its frame.

    Its `fingers` are as in a `Layout`, but for the `moving` ones, which keep their joints' names.
    Its meshes are written to `folder`.
    """
    robot, last = Element("robot", name="arm"), inertias[-1].toDynamicParameters()
    for finger in moving:
        last = last - _frame(arm, finger).act(FINGER).toDynamicParameters()
    if moving:
        inertias = [*inertias[:-1], pin.Inertia.FromDynamicParameters(last)]
    apart = {link for finger in moving for link in finger.links}
    for body, inertia in enumerate([pin.Inertia.Zero(), *inertias], start=BASE):
        link = SubElement(robot, "link", name=f"body{body}")
        _add_inertia(link, inertia)
        for number, part in enumerate(parts(arm, fingers)):
            if part.body == body != BASE and part.link not in apart:
                _add_part(link, part, folder / f"{number}.obj")
    for body, name in enumerate(arm.joint_names):
        joint = SubElement(robot, "joint", name=name)
        joint.set("type", "continuous" if arm.continuous[body] else "revolute")
        SubElement(joint, "parent", link=f"body{body - 1}")
        SubElement(joint, "child", link=f"body{body}")
        SubElement(joint, "axis", xyz=_text(arm.chain.axes[body]))
        _add_origin(joint, arm.model.jointPlacements[body + 1])
        if not arm.continuous[body]:
            SubElement(joint, "limit", lower=_text(arm.lower[body]), upper=_text(arm.upper[body]))
    _add_inertia(SubElement(robot, "link", name="load"), pin.Inertia.FromSphere(NO_LOAD, 0.03))
    grasp = SubElement(robot, "joint", name="grasp", type="fixed")
    SubElement(grasp, "parent", link=f"body{arm.dof - 1}")
    SubElement(grasp, "child", link="load")
    _add_origin(grasp, pin.SE3(arm.chain.tool))
    _add_fingers(robot, arm, moving, folder)
    indent(robot)  # PyBullet breaks a line of over 8 kB, wherever that falls.
    return tostring(robot, encoding="unicode")


def _add_fingers(robot: Element, arm: Arm, moving: Sequence[FingerJoint], folder: Path) -> None:
    frames = {finger.name: _frame(arm, finger) for finger in moving}
    for finger in moving:
        frame, link = frames[finger.name], SubElement(robot, "link", name=f"on {finger.name}")
        _add_inertia(link, FINGER)
        for number, part in enumerate(described(arm).parts):
            if part.link in finger.links:
                own = replace(part, pose=frame.actInv(part.pose))
                _add_part(link, own, folder / f"finger{number}.obj")
        joint = SubElement(robot, "joint", name=finger.name)
        joint.set("type", "prismatic" if finger.slides else "revolute")
        carrier = f"on {finger.parent}" if finger.parent else f"body{arm.dof - 1}"
        SubElement(joint, "parent", link=carrier)
        SubElement(joint, "child", link=f"on {finger.name}")
        SubElement(joint, "axis", xyz=_text(finger.axis))
        SubElement(joint, "limit", lower="-10", upper="10")  # Its motor keeps it in its range.
        twist = np.outer([finger.slides, not finger.slides], finger.axis).ravel()
        at_zero = frame * pin.exp6(-finger.locked * twist)
        _add_origin(joint, frames[finger.parent].actInv(at_zero) if finger.parent else at_zero)


def _frame(arm: Arm, finger: FingerJoint) -> pin.SE3:
    """Of the joint's child as the arm's model has it, in the last body's frame."""
    return arm.model.frames[arm.model.getFrameId(finger.links[0], pin.FrameType.BODY)].placement


def _add_inertia(link: Element, inertia: pin.Inertia) -> None:
    inertial = SubElement(link, "inertial")
    _add_origin(inertial, pin.SE3(np.eye(3), inertia.lever))
    SubElement(inertial, "mass", value=_text(inertia.mass))
    moments = {
        f"i{'xyz'[row]}{'xyz'[column]}": _text(inertia.inertia[row, column])
        for row, column in zip(*np.triu_indices(3), strict=True)
    }
    SubElement(inertial, "inertia", moments)


def _add_part(link: Element, part: Part, file: Path) -> None:
    collision = SubElement(link, "collision")
    _add_origin(collision, part.pose)
    geometry, length = SubElement(collision, "geometry"), _text(2 * part.half[2])
    if part.points is not None:
        rounding = part.radius * np.vstack([np.eye(3), -np.eye(3)])
        write_obj(file, _hull(part.points[:, None] + rounding))
        SubElement(geometry, "mesh", filename=str(file))
    elif part.cylinder:
        SubElement(geometry, "cylinder", radius=_text(part.half[0]), length=length)
    elif part.radius:
        SubElement(geometry, "capsule", radius=_text(part.radius), length=length)
    else:
        SubElement(geometry, "box", size=_text(2 * part.half))


def write_obj(file: Path, corners: Array) -> None:
    """A mesh (triangles, 3, 3), in the one way that PyBullet takes those of any size."""
    with file.open("w", encoding="ascii") as out:
        np.savetxt(out, corners.reshape(-1, 3), "v %.6f %.6f %.6f")
        np.savetxt(out, 1 + np.arange(3 * len(corners)).reshape(-1, 3), "f %d %d %d")


def _hull(points: Array) -> Array:
    points = np.unique(points.reshape(-1, 3), axis=0)
    if len(points) < 4:
        return np.resize(points, (1, 3, 3))
    return np.asarray(points[ConvexHull(points, qhull_options="QJ").simplices])


def _add_origin(parent: Element, pose: pin.SE3) -> None:
    angles = pin.rpy.matrixToRpy(pose.rotation)
    SubElement(parent, "origin", xyz=_text(pose.translation), rpy=_text(angles))


def _text(numbers: ArrayLike) -> str:
    return " ".join(map(repr, np.ravel(numbers).tolist()))
