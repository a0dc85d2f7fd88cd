"""Plans for programs that join waypoints with straight lines."""

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory

SAMPLES_A_PIECE = 10
"""Lines between this many samples stray from a cubic by a hundredth of its sag."""


def plan_as_json(arm: Arm, plan: Trajectory) -> dict[str, object]:
    """`joint_names`, `times` [s], `positions` [rad] and `velocities` [rad/s]."""
    times = np.linspace(plan.start_time, plan.end_time, (len(plan.times) - 1) * SAMPLES_A_PIECE + 1)
    return {
        "joint_names": list(arm.joint_names),
        "times": times.tolist(),
        "positions": plan.position(times).tolist(),
        "velocities": plan.velocity(times).tolist(),
    }
