"""Answers the executor's requests for plans."""

from __future__ import annotations

from itertools import count

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.planner import Planner
from rrc_ros.planning.requests import NEAR_START, Plan, PlanRequest
from rrc_ros.reward.features import slowdown
from rrc_ros.reward.task import Task

_LAST_MOMENT = 0.3  # A plan with less than this left is not worth changing [s].


class Replanner:
    """Plans to any goal, each time starting from its last plan to that goal.

    Args:
        first_id: Of its plans; no earlier replanner may have used it.
    """

    def __init__(self, task: Task, first_id: int = 1) -> None:
        self._ids = count(first_id)
        self._last: Plan | None = None
        self.set_task(task)

    def set_task(self, task: Task) -> None:
        """Go on in another scene."""
        self.task, self._planner = task, Planner(task)

    def answered(self, request: PlanRequest) -> bool:
        """Whether a plan has been made for it. Another is then needed only for new weights."""
        return self._last is not None and self._last.request == request.id

    def answer(
        self, request: PlanRequest, weights: Array, detour: Trajectory | None = None
    ) -> Plan | None:
        """The plan for `weights`, or the `detour` that a learner gave in its place.

        None if the plan in force should stay. Any failure is a plan with an `error`.
        """
        previous = self._last.trajectory if self._last else None
        if self.answered(request) and previous is not None:
            if request.at > previous.end_time - _LAST_MOMENT:
                return None
        else:
            detour = None
        try:
            path = detour or self._plan(request, weights, previous)
            slower = slowdown(self.task.features, weights)
            self._last = Plan(next(self._ids), request.id, path, "", request.goal, slower)
        except Exception as error:  # The arm must hold, whatever a solver or a feature raises.
            self._last = Plan(next(self._ids), request.id, None, str(error) or repr(error))
        return self._last

    def _plan(
        self, request: PlanRequest, weights: Array, previous: Trajectory | None
    ) -> Trajectory:
        if not request.goal.same_way(self._planner.task.motion_goal):
            self._planner = Planner(self.task.toward(request.goal))
        planner, arm, goal = self._planner, self.task.arm, request.goal.end
        at_start = np.abs(request.position - planner.task.start).max() <= NEAR_START
        if at_start and request.at == 0 and planner.task is self.task:
            return planner.plan(weights)
        if previous is not None:
            end = arm.nearest_turn(previous.positions[-1], goal)
            if request.at == 0 or not np.allclose(end, goal):
                previous = None
        return planner.replan(weights, request.at, request.position, request.velocity, previous)
