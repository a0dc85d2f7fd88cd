"""What a simulated lesson is about and when it ends, with or without ROS."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rrc_ros.errors import InputError
from rrc_ros.settings import parse_weights

if TYPE_CHECKING:
    from rrc_ros.arrays import Array
    from rrc_ros.reward.task import Task

WANTS = "laptop=8,cup=3"
"""The simulated person's weights, unless others are given."""

RUNS = 3
"""How often it repeats the task, at most. A run that the person leaves alone is the last."""

PATIENCE = 10.0
"""A run that takes this many times the task's duration is stuck."""

MAX_FAULTS = 5
"""How often the arm is resumed after a fault, as an operator would, before the lesson fails."""


def hidden_weights(task: Task, wants: str) -> Array:
    """The simulated person's weights, shape (features,), from text such as `WANTS`."""
    named = parse_weights(wants)
    try:
        return task.weights(named)
    except InputError as error:
        remedy = f"The simulated person wants {wants}; give them other `wants`."
        raise InputError(f"{error} {remedy}") from error
