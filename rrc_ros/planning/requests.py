"""What the executor asks of the planner, and what it gets back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.reward.task import Task

NEAR_START = 0.05
"""An arm this near a start is there, and joins the plan that begins there [rad]."""


@dataclass(frozen=True, eq=False)
class PlanRequest:
    """Where a plan must begin and end. Arrays have shape (joints,).

    Attributes:
        id: Changes when plans made earlier are of no more use, as after a hold.
        at: On the task's clock [s].
        position, goal: [rad]
        velocity: [rad/s, on the task's clock]
    """

    id: int
    at: float
    position: Array
    velocity: Array
    goal: Array


@dataclass(frozen=True, eq=False)
class Plan:
    """The answer to a request: a trajectory on the task's clock, or why there is none."""

    id: int
    request: int
    trajectory: Trajectory | None
    error: str = ""


def toward(task: Task, start: Array, goal: Array) -> Task:
    """`task` with other ends [rad], unless `goal` is its own. The way back takes half the time."""
    if np.array_equal(goal, task.goal):
        return task
    ends = {"start": np.clip(start, task.arm.lower, task.arm.upper), "goal": goal}
    changes = {key: tuple(value.tolist()) for key, value in ends.items()}
    duration = task.duration / (2 if np.array_equal(goal, task.start) else 1)
    return Task(task.arm, task.scene.model_copy(update={**changes, "duration": duration}))
