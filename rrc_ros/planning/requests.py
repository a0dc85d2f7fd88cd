"""What the executor asks of the planner, and what it gets back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rrc_ros.arm.goal import MotionGoal
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.tracks import Sighting

NEAR_START = 0.05
"""An arm this near a start is there, and joins the plan that begins there [rad]."""

# So that an arm that has learned to go slowly still arrives.
_MOST_SLOWDOWN, _LEAST_PACE = 0.75, 0.15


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

    def share(self, at: float, speed: float) -> float:
        """How much of the executor's `speed` the person's wishes leave at `at` [s]: 1 at most."""
        share = 1 - min(self.slowdown, _MOST_SLOWDOWN) if self.slowdown > 0 else 1.0
        if (path := self.trajectory) is None or not (self.pace and np.isfinite(self.pace).all()):
            return share
        times = np.linspace(path.start_time, path.end_time, len(self.pace))
        # A pace is of the real speed, so it does not add to the operator's own slowing.
        return min(share, max(float(np.interp(at, times, self.pace)), _LEAST_PACE) / speed)
