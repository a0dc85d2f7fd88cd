"""A change of load: a steady force along gravity, at the tool."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array

OFF_CENTRE = 0.04
"""About how far a load's centre is from the tool's origin [m]."""
MISFIT_LEVEL, MISFIT_SHARE = 0.6, 0.1
"""A weight explains a torque to within this share of the threshold, or this share of itself."""
STEADY_TIME, UNLIKELY_TIME = 0.3, 1.5
"""How long it must be steady [s], and how long if it is not `likely`."""
GRIPPED_TIME = 0.9
"""And how long a light one must be beside a gripped thing, where it is mostly a hand [s]."""
STEADY_SHARE, STEADY_MASS = 0.08, 0.04
"""A steady mass wavers by less than this share of itself, and this much [kg]."""
REMNANT = 0.5
"""The least share of a touch's peak that its weight has, if it is nothing but a weight."""
LIGHTEST = 0.15
"""A lighter change is left to the offsets [kg]."""
PLAIN_MASS = 0.4
"""A lighter load at the start cannot be told from the sensors' offsets [kg]."""
PLAIN_LEVER = 0.15
"""Nor can one with a shorter lever, as when the arm points straight up [m]."""
FIT_PERIOD = 0.02
"""Between two fits during a touch [s]."""


class Weight(NamedTuple):
    """The load that best explains a torque.

    Attributes:
        parameters: Its mass [kg], then its first moments in the tool's frame [kg m]; shape (4,).
        misfit: What it leaves unexplained; at most 1 if it `fits`.
    """

    parameters: Array
    misfit: float = 0.0

    @property
    def fits(self) -> bool:
        """Whether it explains all of the torque."""
        return self.misfit <= 1

    @property
    def mass(self) -> float:
        """[kg]; negative for one that is put down."""
        return float(self.parameters[0])


def is_remnant(torque: Array, peak: Array) -> bool:
    """Whether `torque` is only what is left of a much larger touch, whose `peak` was that [N m]."""
    return bool(np.linalg.norm(torque) < REMNANT * np.linalg.norm(peak))


class LoadEstimator:
    """Recognises a change of load, and gives the torque of all changes so far.

    Args:
        tool_mass: What the model has on the tool [kg].

    Attributes:
        parameters: The sum of the changes that have been absorbed, as in `Weight`.
        likely: Whether the present touch looks like a weight, and one that it could have put down.
        gripping: Set it while the gripper holds a thing that has been weighed.
    """

    def __init__(self, arm: Arm, tool_mass: float) -> None:
        self._model, self._data, self._tool_mass = arm.model, arm.model.createData(), tool_mass
        self._frame = arm.model.getFrameId(arm.profile.tool.link)
        self._gravity = np.array(arm.profile.gravity, dtype=float)
        self.parameters, self.likely, self.gripping = np.zeros(4), False, False
        self._last = b"", np.empty(0)
        self._recent: deque[tuple[float, Weight]] = deque()

    def torque(self, q: Array, parameters: Array) -> Array:
        """What a load of these `parameters` applies to the arm at `q` [N m], shape (joints,)."""
        return self._regressor(q) @ parameters if parameters[0] else 0 * q

    def fit(self, q: Array, torque: Array, threshold: Array) -> Weight:
        """The load nearest to `torque`, whose error in each joint is about `threshold` [N m]."""
        regressor, level = self._regressor(q) / threshold[:, None], torque / threshold
        down = regressor[:, 0]
        spread = OFF_CENTRE * abs(down @ level) / (down @ down + 1e-6) + 1e-6
        tolerance = max(MISFIT_LEVEL, MISFIT_SHARE * float(np.linalg.norm(level)))
        prior = np.diag([1e-6, *[(tolerance / 2 / spread) ** 2] * 3])
        parameters = np.linalg.solve(regressor.T @ regressor + prior, regressor.T @ level)
        misfit = np.sum((level - regressor @ parameters) ** 2) + parameters @ prior @ parameters
        return Weight(parameters, float(np.sqrt(misfit)) / tolerance)

    def steady(
        self, time: float, q: Array, torque: Array, threshold: Array, offset: Array, peak: Array
    ) -> Weight | None:
        """The change of load that a touch has come to be, given its next `torque` [N m].

        Args:
            offset: Of the untouched arm's torques, which holds a load that it began with [N m].
            peak: The touch's largest torque so far [N m].
        """
        recent = self._recent
        if recent and 0 <= time - recent[-1][0] < FIT_PERIOD:
            return None
        weight = self.fit(q, torque, threshold)
        spread = STEADY_SHARE * abs(weight.mass) + STEADY_MASS
        recent.append((time, weight))
        while len(recent) > 1 and not all(
            each.fits and abs(each.mass - weight.mass) < spread for _, each in recent
        ):
            recent.popleft()
        # A load that sets a compliant arm in motion is accelerated too, and fits less well.
        self.likely = weight.misfit <= 1 + 2 * self.likely and not is_remnant(torque, peak)
        if self.likely and weight.mass < 0:
            carried = self._tool_mass + self.parameters[0] + self.fit(q, offset, threshold).mass
            self.likely = -weight.mass < 1.3 * carried + 0.1
        lasted = (time - recent[0][0]) * (abs(weight.mass) > LIGHTEST)
        needed = GRIPPED_TIME if self.gripping and abs(weight.mass) < PLAIN_MASS else STEADY_TIME
        if lasted < (needed if self.likely else UNLIKELY_TIME):
            return None
        return Weight(np.mean([each.parameters for _, each in recent][-5:], axis=0))

    def begin(self, q: Array, offset: Array, threshold: Array) -> Array:
        """Take in a load that the first `offset` plainly holds, and return its torque [N m]."""
        weight = self.fit(q, offset, threshold)
        lever = np.linalg.norm(self._regressor(q)[:, 0]) / np.linalg.norm(self._gravity)
        if weight.fits and weight.mass > PLAIN_MASS and lever > PLAIN_LEVER:
            self.parameters = weight.parameters
        return self.torque(q, self.parameters)

    def forget(self) -> None:
        """The touch is over."""
        self._recent.clear()
        self.likely = False

    def _regressor(self, q: Array) -> Array:
        """Joint torques for each of a load's parameters, shape (joints, 4)."""
        if (pose := q.tobytes()) != self._last[0]:  # One reading asks for it several times.
            self._last = pose, self._regressor_at(q)
        return self._last[1]

    def _regressor_at(self, q: Array) -> Array:
        pin.computeJointJacobians(self._model, self._data, q)
        jacobian = pin.getFrameJacobian(self._model, self._data, self._frame, pin.LOCAL)
        turn = pin.updateFramePlacement(self._model, self._data, self._frame).rotation
        gravity = self._gravity @ turn
        return np.column_stack([gravity @ jacobian[:3], -jacobian[3:].T @ pin.skew(gravity)])
