"""Where the optimizer begins. A path straight over an object has no slope to either side."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.planning.problem import Iterate, TrajectoryProblem
from rrc_ros.planning.spline import FREE

SWERVE = 0.25
"""How far the hand is moved to find another valley [m]."""


def usual_starts(motion: TrajectoryProblem) -> Iterator[Iterate]:
    """The smoothest path, then the same with the hand to either side, and over the top."""
    yield motion.evaluate(motion.straight)
    yield from map(motion.evaluate, swerves(motion, motion.straight, SWERVE))


def swerves(motion: TrajectoryProblem, control: Array, distance: float) -> list[Array]:
    """`control` with the hand moved halfway by `distance` [m]: to either side, and upward."""
    middle = len(control) // 2
    poses = motion.task.arm.poses(control[[middle, 0, -1]])
    east, north, _ = poses.tool_position[2] - poses.tool_position[1]
    heading = np.arctan2(north, east)
    side = np.array([-np.sin(heading), np.cos(heading), 0])
    jacobian = poses.tool_jacobian[0]
    inverse = np.linalg.solve(jacobian @ jacobian.T + 0.01 * np.eye(3), jacobian).T
    bump = np.zeros((len(control), 1))
    bump[FREE, 0] = np.sin(np.linspace(0, np.pi, len(control) - 2))[1:-1]
    return [control + distance * bump * (inverse @ way) for way in (side, -side, [0, 0, 1])]
