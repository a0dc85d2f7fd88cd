"""Whole runs of the task, pieced together from replans or from a guiding hand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.execution.progress import Progress
from rrc_ros.planning.requests import Plan
from rrc_ros.reward.guided import retimed
from rrc_ros.reward.task import Task
from rrc_ros.teaching.interpreter import Interpretation

_JOINT = 0.1  # The least time from the old plan's last waypoint to the new plan's first [s].
_MISSING = 1 / 3  # How much of the way a demonstration may lack at each end.
_LONGEST_GUIDING = 15_000  # Positions; ten minutes.


class RunPath:
    """The present or last run, from the plans that the executor has followed.

    Attributes:
        path: All of it, on the task's clock.
        scene: Its scene as JSON, with the run's own goal.
    """

    def __init__(self) -> None:
        self.path: Trajectory | None = None
        self.scene = ""

    def add(self, task: Task, plan: Plan) -> str | None:
        """Take the next plan, and return `scene`; or None if its goal does not teach."""
        path, goal = plan.trajectory, plan.goal
        if path is None or (goal and not goal.teaches):
            return None
        self.path = _spliced(self.path, path)
        if goal is None:  # In the first bags, a plan says only where it goes.
            start = self.path.positions[0] if self.path.start_time == 0 else task.start
            goal = replace(task.motion_goal, start=start, end=path.positions[-1], duration=0.0)
        # A plan that runs late takes its task's clock with it.
        goal = replace(goal, duration=max(goal.duration, path.end_time))
        self.scene = task.toward(goal).scene.to_json()
        return self.scene


class Guiding:
    """Makes a demonstration of the way that the arm goes while the executor is guiding.

    Attributes:
        tracing: The feature that traces are wanted for. Any other guided way is then one of them.
    """

    def __init__(self) -> None:
        self._way: list[Array] = []
        self.tracing = ""

    def add(self, task: Task, report: Progress, positions: Iterable[Array]) -> list[Interpretation]:
        """Take the next `report`, with the arm's `positions` [rad] since the last."""
        if report.state == "guiding":
            self._way.extend(positions if len(self._way) < _LONGEST_GUIDING else ())
            return []
        way, self._way, name = self._way, [], f"guided-{report.stamp:.3f}"
        if not way:
            return []
        try:
            if report.state != "idle":
                raise InputError("The guiding was cut short, so it teaches nothing.")
            shown = self._shown(task, way)
        except InputError as error:
            return [Interpretation(name, "ignored", note=str(error))]
        shown = replace(shown, id=name, source="guiding", time=report.stamp)
        return [Interpretation(name, "final", shown)]

    def _shown(self, task: Task, way: list[Array]) -> Feedback[Trajectory]:
        try:
            return Feedback.demonstration(demonstration(task, way))
        except InputError:
            if not self.tracing:
                raise
        # Each step lasts as long, since a trace's pace says nothing.
        positions = np.array([*way[:: 1 + len(way) // 200], way[-1]])
        path = Trajectory(np.arange(len(positions), dtype=float), positions)
        return Feedback.trace([path], self.tracing)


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
    arm = task.arm
    way = np.array([*guided, guided[-1]])
    way = np.where(arm.continuous, np.unwrap(way, axis=0), way)
    way += arm.nearest_turn(way[0], task.start) - way[0]
    hands = arm.poses(np.array([task.start, way[0], task.goal, way[-1]])).tool_position
    lacking = np.linalg.norm(hands[[0, 2]] - hands[[1, 3]], axis=1)
    if lacking.max() > _MISSING * np.linalg.norm(hands[0] - hands[2]):
        raise InputError(
            f"A demonstration must lead from the start to the goal; this one began "
            f"{lacking[0]:.2f} m from the start and ended {lacking[1]:.2f} m from the goal."
        )
    return retimed(task, Trajectory(np.arange(len(way), dtype=float), way))
