"""An arm built from its profile and URDF."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from rrc_ros.arm.description import keep_only, parser_errors, read_description, with_srdf
from rrc_ros.arm.kinematics import Chain, Poses
from rrc_ros.arm.profile import RobotProfile, load_profile
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

LONGEST = 10.0
"""Of an arm [m]."""


class Arm:
    """A serial arm of revolute joints. Its other joints are locked: see `OtherJoints`.

    Attributes:
        urdf: The description as it was given, with any xacro expanded.
        locked_urdf: The same with only the arm's joints left to move, as its joint states do.
        base_link: The URDF's root, whose frame is the base frame.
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
            self.continuous = keep_only(root, profile)
            self.locked_urdf = ElementTree.tostring(root, encoding="unicode")
            with parser_errors():
                self.model = pin.buildModelFromXML(self.locked_urdf)
        except (ElementTree.ParseError, InputError) as error:
            raise InputError(f"Cannot use the URDF of {profile.name}: {error}.") from error
        self.base_link: str = next(
            frame.name for frame in self.model.frames if frame.type == pin.FrameType.BODY
        )
        self.chain = _chain(self.model, profile)
        self.lower: Array = self.model.lowerPositionLimit.copy()
        self.upper: Array = self.model.upperPositionLimit.copy()
        self.max_velocity: Array = np.minimum(self.model.velocityLimit, profile.limits.velocity)
        self.max_acceleration: Array = np.full(self.dof, profile.limits.acceleration)
        for joint in np.flatnonzero(~((self.lower < self.upper) & (self.max_velocity > 0))):
            raise InputError(
                f"The URDF of {profile.name} does not let {profile.joints[joint]} move; "
                "its <limit> needs `lower` below `upper`, and a positive `velocity`."
            )

    def __repr__(self) -> str:
        return f"Arm({self.profile.name}, {self.dof} joints)"

    def __reduce__(self) -> tuple[object, ...]:
        return Arm, (self.profile, self.urdf)

    @property
    def dof(self) -> int:
        """The number of joints."""
        return len(self.joint_names)

    @property
    def build(self) -> tuple[float, ...]:
        """Where the tool is in two fixed poses [m], which tells arms with the same joints apart."""
        poses = self.poses(np.outer([0.4, -0.9], np.cos(np.arange(self.dof))))
        return tuple(poses.tool_position.ravel().round(4).tolist())

    def poses(self, q: Array) -> Poses:
        """Kinematics of `q` [rad], shape (n, joints) or (joints,); the latter gives n = 1."""
        return self.chain.poses(np.atleast_2d(q))

    def nearest_turn(self, q: Array, reference: Array) -> Array:
        """`q` with each continuous joint moved by whole turns to lie nearest `reference`."""
        turns: Array = np.round((reference - q) / (2 * np.pi)) * self.continuous
        return q + 2 * np.pi * turns


def load_arm(name_or_path: str | Path, urdf: str | None = None) -> Arm:
    """The arm of a shipped profile, or of the user's.

    Args:
        urdf: The driver's `robot_description`, for a profile that names no file.
    """
    profile = load_profile(name_or_path)
    if profile.urdf is not None:
        urdf = read_description(profile.urdf, profile)
    if urdf is None:
        raise InputError(
            f"The profile of {profile.name} names no `urdf`, and there is no driver here to "
            f"send one. Save `{profile.driver.robot_description}` to a file and name that."
        )
    return Arm(profile, with_srdf(urdf, profile))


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
    for name, axis in zip(profile.joints, axes, strict=True):
        if not abs(np.linalg.norm(axis) - 1) < 1e-6:
            raise InputError(f"In the URDF of {profile.name}, the axis of {name} has no direction.")
    length = sum(np.linalg.norm(pose.translation) for pose in model.jointPlacements[2:])
    if length > LONGEST:
        raise InputError(f"{profile.name} would be {length:.0f} m long; a URDF is in metres.")
    up = np.array(profile.tool.up, dtype=float)
    return Chain(
        placements=np.array([placement.homogeneous for placement in model.jointPlacements[1:]]),
        axes=np.array(axes),
        tool=on_last_body[profile.tool.link].placement.homogeneous,
        up=up / np.linalg.norm(up),
    )
