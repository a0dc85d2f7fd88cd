"""What any trajectory costs under a learned reward, such as one that MoveIt has planned."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rrc_ros.arm.goal import hand_travel
from rrc_ros.arm.reference import checked_path
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.reward.pace import motion_costs
from rrc_ros.reward.task import Task, Weights, check_task, emphasis

_SAMPLES = 600


@dataclass(frozen=True)
class Score:
    """Less is better. Scores of trajectories between the same ends can be compared.

    Attributes:
        cost: Of the way, whatever its timing: `smoothness`, and `features` times their weights.
        smoothness: What its length costs.
        features: The mean of each over the way, by name and with no weight.
        pace_cost: The mean over time of the weighted features of speed, as it is timed.
    """

    cost: float
    smoothness: float
    features: dict[str, float]
    pace_cost: float


def score(task: Task, trajectory: Trajectory, weights: Weights) -> Score:
    """Score a `trajectory` between any ends, in the task's layout. It need not be safe.

    The way is taken at a steady speed in joint space, so pauses and the number of its waypoints
    count for nothing. Waypoints are joined as the `Trajectory` joins them.
    """
    check_task(task)
    arm, vector = task.arm, task.vector(weights)
    path = checked_path(arm, trajectory)
    # Samples go by length, so that a quick stretch gets as many as a slow one.
    chords = np.linalg.norm(np.diff(path.positions, axis=0), axis=1)
    knots = np.append(0, (chords + 1e-3 * chords.mean() + 1e-12).cumsum())
    times = np.union1d(
        np.interp(np.linspace(0, knots[-1], _SAMPLES), knots, path.times), path.times
    )
    q = path.position(times)
    steps, middles = np.diff(q, axis=0), (q[1:] + q[:-1]) / 2
    lengths = np.linalg.norm(steps, axis=1)
    means = np.average(task.values(arm.poses(middles)), axis=0, weights=lengths + 1e-15)

    ends = np.array([q[0], arm.nearest_turn(q[-1], q[0])])
    stiffness = task.reward_model.smoothness / emphasis(hand_travel(arm, ends))
    smoothness = float(stiffness / 2 * lengths.sum() ** 2)
    seconds = np.diff(times)
    added = motion_costs(task, middles, path.velocity(times[1:] - seconds / 2)) @ vector
    return Score(
        cost=smoothness + float(means @ vector),
        smoothness=smoothness,
        features=dict(zip(task.names, means.tolist(), strict=True)),
        pace_cost=float(np.average(added, weights=seconds)),
    )
