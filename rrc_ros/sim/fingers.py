"""A gripper's fingers in PyBullet: links with motors, which hold a thing by friction alone."""

from __future__ import annotations

from xml.etree.ElementTree import fromstring

from rrc_ros.arm.model import Arm
from rrc_ros.arm.other_joints import OtherJoints
from rrc_ros.sim.engine import bullet, joint_indices

PAD = {"lateralFriction": 1.0, "spinningFriction": 0.005, "frictionAnchor": True}
"""Rubber. Without the anchor, a held thing creeps."""

LEVER = 0.06
"""Turns a grip's force into the torque of a finger that turns [m]."""


class Fingers:
    """Positions are those of the leading joint [m or rad], whichever joint they are read from.

    Attributes:
        joints: The leading joint, and those that mimic it.
    """

    def __init__(self, arm: Arm, client: int) -> None:
        self.joints = OtherJoints(fromstring(arm.urdf), arm.profile).finger_joints()
        self._client, self._body = client, -1
        self._links: list[int] = []

    def mount(self, body: int, position: float) -> None:
        """Take charge of the fingers of the arm that PyBullet has as `body`."""
        numbers = joint_indices(body, self._client)
        self._body, self._links = body, [numbers[joint.name] for joint in self.joints]
        for link, joint in zip(self._links, self.joints, strict=True):
            place = joint.factor * position + joint.offset
            bullet.resetJointState(body, link, place, physicsClientId=self._client)
            bullet.changeDynamics(body, link, physicsClientId=self._client, **PAD)

    @property
    def positions(self) -> list[float]:
        """As each joint has it."""
        states = bullet.getJointStates(self._body, self._links, self._client)
        pairs = zip(states, self.joints, strict=True)
        return [(state[0] - joint.offset) / joint.factor for state, joint in pairs if joint.factor]

    def drive(self, position: float, speed: float, force: float) -> None:
        """From now on, make for `position` at up to `speed`, each with up to `force` [N]."""
        for link, joint in zip(self._links, self.joints, strict=True):
            bullet.setJointMotorControl2(
                self._body,
                link,
                bullet.POSITION_CONTROL,
                targetPosition=joint.factor * position + joint.offset,
                maxVelocity=abs(joint.factor) * speed,
                force=force if joint.slides else force * LEVER,
                physicsClientId=self._client,
            )
