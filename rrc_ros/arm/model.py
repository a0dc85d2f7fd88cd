"""An arm built from its profile and URDF."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from rrc_ros.arm.kinematics import Chain, Poses
from rrc_ros.arm.profile import RobotProfile, load_profile
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

UNWRAPPED_LIMIT = 4 * np.pi
"""How far a continuous joint may turn either way [rad]."""


class Arm:
    """A serial arm of revolute joints. Joints outside the profile, such as fingers, are locked.

    Attributes:
        urdf: The description as it was given.
        model: Pinocchio's model, in which a configuration is the vector of joint angles.
        continuous: Which joints turn without end, shape (joints,).
        lower, upper: Position limits [rad], shape (joints,).
        max_velocity: [rad/s], shape (joints,).
        max_acceleration: [rad/s^2], shape (joints,).
    """

    def __init__(self, profile: RobotProfile, urdf: str) -> None:
        self.profile, self.urdf, self.joint_names = profile, urdf, profile.joints
        try:
            root = ElementTree.fromstring(urdf)
            self.continuous = _keep_only(root, profile.joints)
            self.model = pin.buildModelFromXML(ElementTree.tostring(root, encoding="unicode"))
        except (ElementTree.ParseError, ValueError) as error:
            raise InputError(f"Cannot use the URDF of {profile.name}: {error}") from error
        self.chain = _chain(self.model, profile)
        self.lower: Array = self.model.lowerPositionLimit.copy()
        self.upper: Array = self.model.upperPositionLimit.copy()
        self.max_velocity: Array = np.minimum(self.model.velocityLimit, profile.limits.velocity)
        self.max_acceleration: Array = np.full(self.dof, profile.limits.acceleration)

    @property
    def dof(self) -> int:
        """The number of joints."""
        return len(self.joint_names)

    def poses(self, q: Array) -> Poses:
        """Kinematics of `q` [rad], shape (n, joints) or (joints,); the latter gives n = 1."""
        return self.chain.poses(np.atleast_2d(q))

    def nearest_turn(self, q: Array, reference: Array) -> Array:
        """`q` with each continuous joint moved by whole turns to lie nearest `reference`."""
        turns: Array = np.round((reference - q) / (2 * np.pi)) * self.continuous
        return q + 2 * np.pi * turns


def load_arm(name_or_path: str | Path) -> Arm:
    """The arm of a shipped profile, or of the user's."""
    profile = load_profile(name_or_path)
    try:
        return Arm(profile, profile.urdf.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read the URDF of {profile.name}: {error}") from error


def _keep_only(root: ElementTree.Element, names: tuple[str, ...]) -> Array:
    """Lock all other joints and give continuous ones limits; return which were continuous."""
    joints = {joint.get("name"): joint for joint in root.findall("joint")}
    for name, joint in joints.items():
        if name not in names:
            joint.set("type", "fixed")
    continuous = []
    for name in names:
        if name not in joints or joints[name].get("type") not in ("revolute", "continuous"):
            raise InputError(f"it has no revolute joint {name!r}; its joints are {list(joints)}.")
        joint = joints[name]
        continuous.append(joint.get("type") == "continuous")
        if continuous[-1]:
            limit = joint.find("limit")
            if limit is None:
                limit = ElementTree.SubElement(joint, "limit", effort="1e3", velocity="1e3")
            limit.attrib.update(lower=str(-UNWRAPPED_LIMIT), upper=str(UNWRAPPED_LIMIT))
            joint.set("type", "revolute")
    return np.array(continuous)


def _chain(model: pin.Model, profile: RobotProfile) -> Chain:
    count = len(profile.joints)
    if tuple(model.names[1:]) != profile.joints or list(model.parents[1:]) != list(range(count)):
        raise InputError(f"List the joints of {profile.name} as one chain, from base to tool.")
    on_last_body = {
        frame.name: frame
        for frame in model.frames
        if frame.type == pin.FrameType.BODY and frame.parentJoint == count
    }
    if profile.tool.link not in on_last_body:
        raise InputError(
            f"The tool link {profile.tool.link!r} is not beyond the last joint; "
            f"choose from {list(on_last_body)}."
        )
    data = model.createData()
    axes = [
        pin.computeJointJacobian(model, data, np.zeros(count), j + 1).reshape(6, count)[3:, j]
        for j in range(count)
    ]
    up = np.array(profile.tool.up, dtype=float)
    return Chain(
        placements=np.array([placement.homogeneous for placement in model.jointPlacements[1:]]),
        axes=np.array(axes),
        tool=on_last_body[profile.tool.link].placement.homogeneous,
        up=up / np.linalg.norm(up),
    )
