"""One plan, run in PyBullet with nobody there."""

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import InputError
from rrc_ros.reward.task import Task
from rrc_ros.sim.controller import JointTrajectory
from rrc_ros.sim.robot import SimulatedRobot

SETTLING = 1.0
"""For what is falling at the end to land [s]."""


def play(task: Task, plan: Trajectory, seed: int = 0) -> list[str]:
    """The scene's things that lie on their side after the arm has followed a whole-task plan."""
    robot = SimulatedRobot(task, seed, "humble")
    if objection := robot.command(JointTrajectory.of(task.arm, plan)):
        raise InputError(f"The controller rejects the plan: {objection}.")
    while robot.time < plan.end_time + SETTLING:
        robot.step()
    return robot.world.fallen
