"""Joint states as drivers really send them, made into samples."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.events import Sample
from rrc_ros.errors import InputError


class Intake:
    """Picks the arm's joints out of each message by name, and joins in a separate effort topic.

    What is missing becomes NaN, which the detector skips and, if it lasts, reports as a fault.
    """

    def __init__(self, arm: Arm) -> None:
        self._arm, self._source = arm, arm.profile.effort
        self._missing = np.full(arm.dof, np.nan)
        self._names: list[str] = []
        self._order: list[int] | None = None
        self._latest: Array | None = None
        self._age = 0
        profile = arm.profile
        self._max_age = max(1.0, profile.detection.silence * profile.driver.rate / 2)
        if self._source.kind == "wrench":
            if not arm.model.existFrame(self._source.frame):
                raise InputError(f"`effort.frame`: the URDF has no link {self._source.frame!r}.")
            self._frame = arm.model.getFrameId(self._source.frame)
            self._data = arm.model.createData()

    def joint_state(
        self,
        stamp: float,
        names: Sequence[str],
        position: ArrayLike,
        velocity: ArrayLike,
        effort: ArrayLike,
    ) -> Sample | None:
        """The sample in a `JointState`; None if it is about a gripper or another robot."""
        order = self._find(names)
        if order is None:
            return None
        q, v = _pick(position, order, len(names)), _pick(velocity, order, len(names))
        torque = self._joined(q) if self._source.topic else _pick(effort, order, len(names))
        return Sample(
            stamp,
            self._missing if q is None else q,
            v,
            self._missing if torque is None else torque,
        )

    def effort(self, stamp: float, values: ArrayLike, names: Sequence[str] = ()) -> None:
        """Keep the latest message of the profile's `effort.topic`.

        Args:
            stamp: Not compared with the joint states': some of these messages have none.
            values: Joint torques [N m], or a wrench's force [N] and then torque [N m].
            names: Of the joints, where the message gives them.
        """
        array = np.asarray(values, dtype=float)
        if len(names):
            order = self._find(names)
            if order is None:
                return
            self._latest = _pick(array, order, len(names))
        elif self._source.kind == "wrench":
            # Drivers send exact zeros when they cannot tell, as near a singularity.
            self._latest = array if array.shape == (6,) and array.any() else None
        else:
            self._latest = array if array.shape == (self._arm.dof,) else None
        self._age = 0

    def joint_torque(self, q: Array, wrench: Array) -> Array:
        """[N m] from a `wrench` in the profile's `effort.frame`, at `q` [rad]."""
        jacobian = pin.computeFrameJacobian(self._arm.model, self._data, q, self._frame)
        torque: Array = wrench @ jacobian
        return torque

    def _joined(self, q: Array | None) -> Array | None:
        self._age += 1
        if self._latest is None or q is None or self._age > self._max_age:
            return None
        return self.joint_torque(q, self._latest) if self._source.kind == "wrench" else self._latest

    def _find(self, names: Sequence[str]) -> list[int] | None:
        if names != self._names:
            self._names = list(names)
            ours = self._arm.joint_names
            whole = set(ours) <= set(names)
            self._order = [self._names.index(name) for name in ours] if whole else None
        return self._order


def _pick(values: ArrayLike, order: list[int], count: int) -> Array | None:
    array = np.asarray(values, dtype=float)
    return array.take(order) if array.shape == (count,) else None
