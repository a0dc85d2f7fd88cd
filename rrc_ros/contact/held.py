"""The thing in the gripper, whose weight passes from a surface to the arm and back.

Nobody says what it weighs. While it may rest on something, whatever a thing that the gripper can
lift could apply at the tool is put down to it. Once it is clear, it is weighed, and from then on
it is one more load, beside which a push is felt as usual.
"""

from __future__ import annotations

from typing import Literal

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.events import Handling
from rrc_ros.contact.load import LoadEstimator
from rrc_ros.contact.observer import LAG, Observation, blend, torque_lag

Stage = Literal["none", "resting", "weighing", "weighed", "leaving"]

LIFTED = 0.025
"""A thing that has moved this far from where it was gripped rests on nothing [m]."""
HANGING = 0.8
"""Nor does one that pulls with this share of its known weight."""
WEIGHING_TIME = 0.3
"""Its weight is averaged over this much untouched time [s]."""
LEAVING_TIME = 0.3
"""A thing that has been let go may still brush the fingers for this long [s]."""
SPARE = 1.2
"""It may apply this many times the weight of the gripper's `payload`."""
LEVER = 0.08
"""And that force this far from the tool's origin [m]."""
JAM = 3.0
"""Unless the fingers move, a resting thing's sideways force grows by at most this [N]."""
URGES, URGE_LAG = {"carrying": 2.5, "releasing": -4.0}, 0.15
"""How much more than it bears a yielding arm pulls with [N], and how gradually [s]."""
BORNE_LAG = 0.04
"""Smooths the weight that the arm bears, which a yielding arm's set point follows [s]."""


class HeldThing:
    """Follows the gripper's `Handling`, and keeps the thing's weight in the `loads` while known.

    Attributes:
        borne: The torque of as much weight as the arm is to bear, until the `loads` have it [N m].
            A spring that makes up for it, and is urged a little further, takes the whole weight
            over before it lifts, and hands it all back before it lets go.
    """

    def __init__(self, arm: Arm, loads: LoadEstimator) -> None:
        profile, self._loads = arm.profile, loads
        self._model, self._data = arm.model, arm.model.createData()
        self._frame = arm.model.getFrameId(profile.tool.link)
        self._gravity = float(np.linalg.norm(profile.gravity))
        self._down = np.array(profile.gravity) / self._gravity
        self._most = SPARE * self._gravity * (profile.gripper.payload if profile.gripper else 0.0)
        self._stiffness = profile.per_joint(profile.compliance.stiffness)
        self._lag = 2 * LAG + torque_lag(profile)
        self.handling: Handling = "empty"
        self.stage: Stage = "none"
        self.borne = self._zero = np.zeros(arm.dof)
        self._others = self._weight = np.zeros(4)  # As in `Weight`: without the thing, and its own.
        self._gripped_at: Array | None = None
        self._velocity: Array | None = None
        self._lasted = self._sideways = self._pull = self._urge = 0.0

    @property
    def unsettled(self) -> bool:
        """Whether its torque is still being told from the residual."""
        return self.stage not in ("none", "weighed")

    def handle(self, handling: Handling) -> None:
        """The gripper goes on to do this."""
        if self.stage == "none" and handling != "gripping":
            # It was gripped before this detector began, which has found it as a load.
            self._others, self.handling, self.stage = np.zeros(4), handling, "weighed"
            if handling == "carrying":
                return
        if self.stage == "none" or handling == "gripping":
            self._others, self._weight = self._loads.parameters, np.zeros(4)
            self._pull = self._urge = 0.0
        elif self.stage == "weighed":
            self._weight, self._urge = self._loads.parameters - self._others, 0.0
            self._weight = self._weight * (self._weight[0] > 0)
            self._loads.parameters, self._pull = self._others, self._gravity * self._weight[0]
        self.handling, self.stage = handling, "leaving" if handling == "empty" else "resting"
        self._gripped_at, self._velocity, self._lasted = None, None, 0.0

    def explain(
        self, reading: Observation, external: Array, threshold: Array, touched: bool
    ) -> Array:
        """What it applies beyond the `loads` [N m], given the `external` torque that they leave."""
        if self.stage == "none":
            return self._zero
        q, step = reading.position, reading.step
        jacobian = pin.computeFrameJacobian(
            self._model, self._data, q, self._frame, pin.LOCAL_WORLD_ALIGNED
        )
        sluggish = self._inertial(jacobian[:3], reading)
        if self.stage == "weighed":
            return float(self._loads.parameters[0] - self._others[0]) * sluggish
        if self.stage == "resting" and self.handling == "carrying" and self._is_clear(q):
            self.stage, self._weight = "weighing", np.array([self._pull / self._gravity, 0, 0, 0])
        if self.stage == "weighing":
            sluggish = self._weight[0] * sluggish
            if not touched:
                self._weigh(self._loads.fit(q, external - sluggish, threshold).parameters, step)
            self.borne = self._loads.torque(q, self._weight)
            return np.asarray(self.borne + sluggish)
        wrench = self._plausible(jacobian, external, threshold)
        self._bear(float(wrench[:3] @ self._down), jacobian, reading)
        self._lasted += step * (self.stage == "leaving")
        return np.asarray(wrench @ jacobian)

    def settle(self) -> bool:
        """Whether it has just been weighed, or is gone. The `loads` then say so."""
        if self.stage == "weighing" and self._lasted >= WEIGHING_TIME:
            self.stage, self._loads.parameters = "weighed", self._loads.parameters + self._weight
        elif self.stage == "leaving" and self._lasted >= LEAVING_TIME:
            self.stage = "none"
        else:
            return False
        self.borne = self._zero
        return True

    def _is_clear(self, q: Array) -> bool:
        """Whether it has been lifted; or was to be set down, and still hangs from the fingers."""
        if self._pull > HANGING * self._gravity * self._weight[0] > 0:
            return True
        pin.forwardKinematics(self._model, self._data, q)
        tool = pin.updateFramePlacement(self._model, self._data, self._frame).translation.copy()
        self._gripped_at = tool if self._gripped_at is None else self._gripped_at
        return bool(np.linalg.norm(tool - self._gripped_at) > LIFTED)

    def _inertial(self, jacobian: Array, reading: Observation) -> Array:
        """What accelerating it takes, as late as the observer shows that [N m/kg]."""
        velocity = jacobian @ reading.velocity
        before = velocity if self._velocity is None else self._velocity
        self._velocity = before + blend(reading.step, self._lag) * (velocity - before)
        return np.asarray((before - self._velocity) / reading.step @ jacobian)

    def _weigh(self, parameters: Array, step: float) -> None:
        mass = float(parameters[0])
        if not 0 < mass < self._most / self._gravity:
            parameters = np.array([np.clip(mass, 0, self._most / self._gravity), 0, 0, 0])
        self._lasted += step
        self._weight = self._weight + step / self._lasted * (parameters - self._weight)

    def _plausible(self, jacobian: Array, external: Array, threshold: Array) -> Array:
        """The nearest force [N] and torque [N m] at the tool that a resting thing could apply."""
        fit = np.linalg.lstsq((jacobian / threshold).T, external / threshold, rcond=1e-3)
        wrench: Array = fit[0].astype(float)
        down = float(wrench[:3] @ self._down)
        sideways = wrench[:3] - down * self._down
        if self.handling == "lowering":
            self._sideways = 0.0
        elif self.handling != "carrying":  # The fingers may be dragging it into line.
            self._sideways = min(float(np.linalg.norm(sideways)), self._most)
        force = _at_most(sideways, self._sideways + JAM)
        force = force + np.clip(down, -self._most, self._most) * self._down
        return np.concatenate([force, _at_most(wrench[3:], LEVER * self._most)])

    def _bear(self, pull: float, jacobian: Array, reading: Observation) -> None:
        """Take in the thing's downward `pull` on the tool [N]."""
        step, mass = reading.step, float(self._weight[0])
        urge = URGES.get(self.handling, 0.0)
        self._urge += blend(step, URGE_LAG) * (urge - self._urge)
        if self.handling != "lowering":  # Friction would pass for a surface, and the arm would sag.
            self._pull += blend(step, BORNE_LAG) * (pull * bool(urge) - self._pull)
        weight = float(np.clip(self._pull, 0, mass * self._gravity or self._most))
        kilogram = self._weight / mass if mass else np.eye(4)[0]
        # Springs in the joints give way sideways under a plain vertical force, and under this not.
        down = np.append(self._down, np.zeros(3))
        plumb = np.linalg.lstsq(jacobian / self._stiffness @ jacobian.T, down, rcond=1e-6)[0]
        urged = max(self._urge, -weight) * plumb / max(float(plumb @ down), 1e-9) @ jacobian
        self.borne = self._loads.torque(reading.position, weight / self._gravity * kilogram) + urged


def _at_most(vector: Array, length: float) -> Array:
    return vector * min(length / (float(np.linalg.norm(vector)) + 1e-12), 1.0)
