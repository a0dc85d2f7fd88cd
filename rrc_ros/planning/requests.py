"""What the executor asks of the planner, and what it gets back."""

from __future__ import annotations

from dataclasses import dataclass

from rrc_ros.arm.goal import MotionGoal
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.tracks import Sighting

NEAR_START = 0.05
"""An arm this near a start is there, and joins the plan that begins there [rad]."""


@dataclass(frozen=True, eq=False)
class PlanRequest:
    """Where a plan must begin and end. Arrays have shape (joints,).

    Attributes:
        id: Changes when plans made earlier are of no more use, as after a hold.
        at: On the task's clock [s].
        position: [rad]
        velocity: [rad/s, on the task's clock]
        sightings: Where everything that is tracked was last seen.
    """

    id: int
    at: float
    position: Array
    velocity: Array
    goal: MotionGoal
    sightings: tuple[Sighting, ...] = ()


@dataclass(frozen=True, eq=False)
class Plan:
    """The answer to a request: a trajectory on the task's clock, or why there is none.

    Attributes:
        goal: What it was made for. Other programs' plans, and the first bags', do not say.
        slowdown: The share of its speed that the person wants the arm to give up, from 0 to 1.
        pace: The fastest that the task's clock may run, evenly over the trajectory's time. Empty is
            no limit.
    """

    id: int
    request: int
    trajectory: Trajectory | None
    error: str = ""
    goal: MotionGoal | None = None
    slowdown: float = 0.0
    pace: tuple[float, ...] = ()
