"""From a wrench at the wrist, in whichever frame it is given, to joint torques."""

from __future__ import annotations

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

PENDANT_TOOL = "tool0_controller"
"""UR's name for the tool centre point that is set on the pendant. No URDF has it."""


class WrenchFrames:
    """A wrench is a force [N] and then a torque [N m], shape (6,), in the axes of a link.

    In a link that moves with the sensor, the torque is about that link's origin. In any other, such
    as the base, it is still about the sensor: the profile's `effort.frame`, or else the tool.
    """

    def __init__(self, arm: Arm) -> None:
        self._model, self._data = arm.model, arm.model.createData()
        self._links = {
            frame.name: index
            for index, frame in enumerate(arm.model.frames)
            if frame.type == pin.FrameType.BODY
        }
        self._bodies = [frame.parentJoint for frame in arm.model.frames]
        name, self._may_guess = arm.profile.effort.frame, arm.profile.allow_guesses
        if name not in self._links:
            raise InputError(f"`effort.frame`: the URDF has no link {name!r}.")
        self._usual = self._links[name]
        moves = self._bodies[self._usual] > 0
        self._sensor = self._usual if moves else self._links[arm.profile.tool.link]

    def joint_torque(self, q: Array, wrench: Array, frame: str = "") -> Array:
        """[N m] at `q` [rad], from a `wrench` in `frame`, by default the profile's."""
        axes, origin = self._placed(frame)
        if axes != origin:
            turn = self._turn(q, axes, origin)
            wrench = (wrench.reshape(2, 3) @ turn.T).ravel()
        torque: Array = wrench @ pin.computeFrameJacobian(self._model, self._data, q, origin)
        return torque

    def reading(self, q: Array, in_base: pin.Force) -> Array:
        """What the sensor gives in the profile's frame, for a force about the base's origin."""
        axes, origin = self._placed("")
        turn = self._turn(q, axes, origin)
        return np.ravel(self._data.oMf[origin].actInv(in_base).vector.reshape(2, 3) @ turn)

    def _turn(self, q: Array, axes: int, origin: int) -> Array:
        """From the axes of the first frame to those of the second, shape (3, 3)."""
        pin.framesForwardKinematics(self._model, self._data, q)
        return np.array(self._data.oMf[origin].rotation.T @ self._data.oMf[axes].rotation)

    def _placed(self, frame: str) -> tuple[int, int]:
        """The frames that give a wrench its axes and its origin."""
        name = frame.lstrip("/")
        if name in self._links:
            axes = self._links[name]
        elif not name or name.endswith(PENDANT_TOOL) or self._may_guess:
            axes = self._usual
        else:
            raise InputError(
                f"The wrench is given in the frame {frame!r}, which is not the profile's "
                f"{self._model.frames[self._usual].name!r}, nor any other link of the URDF. "
                "Add that link to the URDF, or mend the publisher's `frame_id`."
            )
        return axes, axes if self._bodies[axes] == self._bodies[self._sensor] else self._sensor
