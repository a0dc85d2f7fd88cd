"""Joint states as drivers really send them, made into samples."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import EffortSource
from rrc_ros.arrays import Array, Indices
from rrc_ros.contact.events import Sample
from rrc_ros.contact.wrench import WrenchFrames

LEAP = 0.1
"""No joint turns this far between two messages and then stands still [rad]."""


class Intake:
    """Picks the arm's joints out of each message by name, and joins in a separate effort topic.

    What is missing becomes NaN, which the detector skips and, if it lasts, reports as a fault.

    Args:
        source: Where the efforts are, if not where the profile says.
    """

    def __init__(self, arm: Arm, source: EffortSource | None = None) -> None:
        self._arm, self._source = arm, source or arm.profile.effort
        self._missing = np.full(arm.dof, np.nan)
        self._names: list[str] = []
        self._order: Indices | None = None
        self._latest: Array | None = None
        self._age = 0
        profile = arm.profile
        self._max_age = max(1.0, profile.detection.silence * profile.driver.rate / 2)
        self._wrenches = WrenchFrames(arm) if self._source.kind == "wrench" else None
        self._frame = ""
        self._gives_efforts = self._gives_speeds = False
        self._position: Array | None = None

    def joint_state(
        self,
        stamp: float,
        names: Sequence[str],
        position: ArrayLike,
        velocity: ArrayLike,
        effort: ArrayLike,
    ) -> Sample | None:
        """The sample in a `JointState`; None for a gripper, another robot or a filler."""
        order = self._find(names)
        if order is None:
            return None
        q, v = _pick(position, order, len(names)), _pick(velocity, order, len(names))
        own = _pick(effort, order, len(names))
        if self._is_filler(q, v, own):
            return None
        if not self._gives_speeds and v is not None:
            self._gives_speeds = bool(v.any())
            # Zeros beside angles that change stand for velocities that the driver lacks.
            moved = q is not None and self._position is not None and (q != self._position).any()
            v = None if moved and not self._gives_speeds else v
        self._position = self._position if q is None else q
        torque = self._joined(q) if self._source.topic else own
        return Sample(
            stamp,
            self._missing if q is None else q,
            v,
            self._missing if torque is None else torque,
        )

    def effort(
        self, stamp: float, values: ArrayLike, names: Sequence[str] = (), frame: str = ""
    ) -> None:
        """Keep the latest message of the profile's `effort.topic`.

        Args:
            stamp: Not compared with the joint states': some of these messages have none.
            values: Joint torques [N m], or a wrench's force [N] and then torque [N m].
            names: Of the joints, where the message gives them.
            frame: Of a wrench, where the message names one.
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
        self._age, self._frame = 0, frame

    def _is_filler(self, q: Array | None, v: Array | None, effort: Array | None) -> bool:
        """Whether a second publisher, such as a `joint_state_publisher`, made these values up."""
        if effort is not None and any(effort.tolist()):
            self._gives_efforts = self._gives_efforts or bool(np.isfinite(effort).all())
        elif q is not None and self._position is not None and (v is None or not v.any()):
            # A driver's own efforts may lapse, but not as its angles leap.
            leaps = abs(self._arm.nearest_turn(q, self._position) - self._position).max() > LEAP
            return bool(leaps and (self._gives_efforts or not q.any()))
        return False

    def _joined(self, q: Array | None) -> Array | None:
        self._age += 1
        if self._latest is None or q is None or self._age > self._max_age:
            return None
        if self._wrenches:
            return self._wrenches.joint_torque(q, self._latest, self._frame)
        return self._latest

    def _find(self, names: Sequence[str]) -> Indices | None:
        if names != self._names:
            self._names = list(names)
            ours = self._arm.joint_names
            whole = set(ours) <= set(names)
            self._order = np.array([self._names.index(name) for name in ours]) if whole else None
        return self._order


def _pick(values: ArrayLike, order: Indices, count: int) -> Array | None:
    array = np.asarray(values, dtype=float)
    return array[order] if array.shape == (count,) else None
