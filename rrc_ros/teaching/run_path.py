"""Whole runs of the task, pieced together from replans or from a guiding hand."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.planning.requests import toward
from rrc_ros.reward.task import Task

_JOINT = 0.1  # The least time from the old plan's last waypoint to the new plan's first [s].
_WAYPOINTS = 10  # Of a demonstration: few enough to leave out a hand's tremor.
_MISSING = 1 / 3  # How much of the way a demonstration may lack at each end.


class RunPath:
    """The present or last run, from the plans that the executor has followed.

    Attributes:
        path: All of it, on the task's clock.
        scene: Its scene as JSON, with the run's own ends if it was sent to another goal.
    """

    def __init__(self) -> None:
        self.path: Trajectory | None = None
        self.scene = ""

    def add(self, task: Task, plan: Trajectory) -> str | None:
        """Take the next plan, and return `scene`; or None for the way back, which is no run."""
        end = plan.positions[-1]
        at_start, at_goal = (
            np.allclose(end, task.arm.nearest_turn(q, end)) for q in (task.start, task.goal)
        )
        if at_start and not at_goal:
            return None
        self.path = _spliced(self.path, plan)
        own = task if at_goal else toward(task, self.path.positions[0], end)
        self.scene = own.scene.to_json()
        return self.scene


def _spliced(run: Trajectory | None, plan: Trajectory) -> Trajectory:
    """`run` up to where `plan` begins, and then `plan`."""
    if run is None or not len(past := run.times[run.times < plan.start_time - _JOINT]):
        return plan
    return Trajectory(
        np.concatenate([past, plan.times]),
        np.vstack([run.position(past), plan.positions]),
        np.vstack([run.velocity(past), plan.velocity(plan.times)]),
    )


def demonstration(task: Task, guided: Sequence[Array]) -> Trajectory:
    """The way that the arm was `guided` [rad], evenly paced from the task's start to its goal."""
    if not guided:
        raise InputError("The arm was not guided anywhere.")
    arm = task.arm
    way = np.array(guided)
    way = np.where(arm.continuous, np.unwrap(way, axis=0), way)
    way += arm.nearest_turn(way[0], task.start) - way[0]
    goal = arm.nearest_turn(task.goal, way[-1])
    hands = arm.poses(np.array([task.start, way[0], goal, way[-1]])).tool_position
    lacking = np.linalg.norm(hands[[0, 2]] - hands[[1, 3]], axis=1)
    if lacking.max() > _MISSING * np.linalg.norm(hands[0] - hands[2]):
        raise InputError(
            f"A demonstration must lead from the start to the goal; this one began "
            f"{lacking[0]:.2f} m from the start and ended {lacking[1]:.2f} m from the goal."
        )
    points = [task.start]
    for point in way:
        # Noise while the hand rests would otherwise count as distance.
        if np.abs(point - points[-1]).max() > 0.02:
            points.append(point)
    way = np.clip([*points, goal], arm.lower, arm.upper)
    covered = np.append(0, np.cumsum(np.linalg.norm(np.diff(way, axis=0), axis=1)))
    marks = np.linspace(0, covered[-1], _WAYPOINTS)
    positions = np.column_stack([np.interp(marks, covered, joint) for joint in way.T])
    times = np.linspace(0, task.duration, _WAYPOINTS)
    return Trajectory(times, positions, CubicSpline(times, positions, bc_type="clamped")(times, 1))
