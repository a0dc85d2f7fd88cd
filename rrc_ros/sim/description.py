"""The URDF that PyBullet gets: one link for each moving body, with capsules for geometry.

Users' own files name meshes that may be missing, and PyBullet gives 1 kg to a link without
inertia. Here every link has one, and a joint's index is its place in the profile.
"""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike

from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import BASE, Capsule, capsules

NO_LOAD = 1e-9
"""The mass of the last link, which is what the tool carries, while it is empty [kg]."""


def describe(arm: Arm, inertias: list[pin.Inertia]) -> str:
    """`arm` with these `inertias`, one for each moving body, in its frame."""
    robot = Element("robot", name="arm")
    for body, inertia in enumerate([pin.Inertia.Zero(), *inertias], start=BASE):
        link = SubElement(robot, "link", name=f"body{body}")
        _add_inertia(link, inertia)
        for capsule in capsules(arm):
            if capsule.body == body != BASE:
                _add_capsule(link, capsule)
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
    indent(robot)  # PyBullet breaks a line of over 8 kB, wherever that falls.
    return tostring(robot, encoding="unicode")


def _add_inertia(link: Element, inertia: pin.Inertia) -> None:
    inertial = SubElement(link, "inertial")
    _add_origin(inertial, pin.SE3(np.eye(3), inertia.lever))
    SubElement(inertial, "mass", value=_text(inertia.mass))
    moments = {
        f"i{'xyz'[row]}{'xyz'[column]}": _text(inertia.inertia[row, column])
        for row, column in zip(*np.triu_indices(3), strict=True)
    }
    SubElement(inertial, "inertia", moments)


def _add_capsule(link: Element, capsule: Capsule) -> None:
    axis = capsule.ends[1] - capsule.ends[0]
    length = np.linalg.norm(axis)
    along = np.array([0.0, 0, 1])
    turn = pin.Quaternion.FromTwoVectors(along, axis if length else along).matrix()
    collision = SubElement(link, "collision")
    _add_origin(collision, pin.SE3(turn, capsule.ends.mean(axis=0)))
    geometry = SubElement(collision, "geometry")
    SubElement(geometry, "capsule", radius=_text(capsule.radius), length=_text(length))


def _add_origin(parent: Element, pose: pin.SE3) -> None:
    angles = pin.rpy.matrixToRpy(pose.rotation)
    SubElement(parent, "origin", xyz=_text(pose.translation), rpy=_text(angles))


def _text(numbers: ArrayLike) -> str:
    return " ".join(map(repr, np.ravel(numbers).tolist()))
