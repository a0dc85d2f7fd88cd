"""How hands meet the arm in one push, and how likely its direction is by chance."""

from __future__ import annotations

from math import log
from typing import TYPE_CHECKING

import numpy as np

from rrc_ros.reward.felt import Push
from rrc_ros.reward.rays import aimless, unit

if TYPE_CHECKING:
    from rrc_ros.reward.push import PushModel

_LEVER, _ELSEWHERE = 0.08, 0.08  # How far a radian of the tool, or of any joint, moves a hand [m].
_POINT = 0.03  # The size of a single point of contact [m].


class HandContact:
    """The arm as hands meet it. Its matrices weigh joint motions, or spread joint torques [m^2].

    Attributes:
        hand, held: For one point of the tool; for hands that steer.
        wrenches: For forces at the tool with no twist, with a little, and with much.
        log_aimless: The density of the push's direction, if it was for nothing known.
        at_a_point, held_back: The odds against that of a plain force on the tool, and of a hand
            that only held the arm back.
    """

    def __init__(self, push: Push, model: PushModel) -> None:
        arm, plan, at = push.task.arm, push.deformation.plan, push.deformation.at
        self.poses = arm.poses(plan.position(at) + push.displacement / 2)
        self.heading = plan.velocity(at)
        self.stiffness = arm.profile.per_joint(arm.profile.compliance.stiffness)
        jacobian, axes, joints = self.poses.tool_jacobian[0], self.poses.axes[0], np.eye(arm.dof)
        moving, turning = jacobian.T @ jacobian, axes @ axes.T
        self.hand = moving + _POINT**2 * (turning + joints)
        self.held = moving + _LEVER**2 * turning + _ELSEWHERE**2 * joints
        twisting = moving + model.twist**2 * (turning + joints / 4)
        self.wrenches = np.array([self.hand, (3 * self.hand + twisting) / 4, twisting])
        give = np.outer(self.stiffness, self.stiffness) ** -1
        self.drag = unit(self.held @ self.heading / self.stiffness)
        dragging = np.outer(self.drag, self.drag) + model.blur**2 * joints
        *each, dragged = aimless(
            push.deflection, np.array([*self.wrenches * give, joints, dragging])
        )
        self.log_aimless = float(np.logaddexp.reduce(each) - log(len(each)))
        self.at_a_point = float(np.exp(np.array(each[:2]) - self.log_aimless).mean())
        self.held_back = float(np.exp(dragged - self.log_aimless)) if push.lagged else 1.0
