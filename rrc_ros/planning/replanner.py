"""Answers the executor's requests for plans."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.planning.requests import NEAR_START, Plan, PlanRequest
from rrc_ros.reward.features import slowdown
from rrc_ros.reward.pace import planned_pace
from rrc_ros.reward.task import Task
from rrc_ros.tracks import Sighting, placed, standoff, tracked, untracked

_LAST_MOMENT = 0.3  # A plan with less than this left is not worth changing [s].
_WORTH_A_PLAN = (0.25, 0.1), (1.0, 0.03)  # After so long [s], something that has moved so far [m].
_ASIDE = 3.5  # What stays farther from the base shapes no plan [m].
_SPARE = 0.05  # Beyond the gap at which the arm would wait [m].
_CROWDED = 0.1  # An arm this deep in someone's berth waits, whatever is planned [m].


class Replanner:
    """Plans to any goal, each time starting from its last plan to that goal.

    Plans keep a berth around tracked people. Where there is no such way, the plan is the one that
    will do once they have left, and the executor waits for that.

    Args:
        first_id: Of its plans; no earlier replanner may have used it.
    """

    def __init__(self, task: Task, first_id: int = 1) -> None:
        self._ids = count(first_id)
        self._last: Plan | None = None
        self._seen: dict[str, Sighting] = {}  # As things stood for the last plan.
        self.set_task(task)

    def set_task(self, task: Task) -> None:
        """Go on in another scene."""
        self.task, self._planner = task, Planner(task)

    def answered(self, request: PlanRequest) -> bool:
        """Whether a plan has been made for it, since when nothing has moved much.

        Another is then needed only for new weights.
        """
        moved = any(_has_moved(self._seen.get(each.name), each) for each in request.sightings)
        return self._has_served(request) and not moved

    def answer(
        self, request: PlanRequest, weights: Array, detour: Trajectory | None = None
    ) -> Plan | None:
        """The plan for `weights`, or the `detour` that a learner gave in its place.

        None if the plan in force should stay. Any failure is a plan with an `error`.
        """
        previous = self._last.trajectory if self._last else None
        something_moved = self._has_served(request) and not self.answered(request)
        if previous is None or not self.answered(request):
            detour = None
        self._seen = {each.name: each for each in request.sightings}
        if previous and self._has_served(request) and request.at > previous.end_time - _LAST_MOMENT:
            return None
        try:
            path = detour or self._plan(request, weights, previous)
            slower = slowdown(self.task.features, weights)
            present = self.task.within(placed(self.task.layout, request.sightings))
            pace = planned_pace(present, path, weights)
            self._last = Plan(next(self._ids), request.id, path, "", request.goal, slower, pace)
        except Exception as error:  # The arm must hold, whatever a solver or a feature raises.
            if previous and something_moved and isinstance(error, NoSafePlan):
                return None  # The plan in force is as good as ever, once the way is clear.
            self._last = Plan(next(self._ids), request.id, None, str(error) or repr(error))
        return self._last

    def repeat(self, request: PlanRequest) -> Plan | None:
        """The last plan under a new id, if that is a safe one and has `answered` this request."""
        if self._last is None or self._last.error or not self.answered(request):
            return None
        self._last = replace(self._last, id=next(self._ids))
        return self._last

    def _has_served(self, request: PlanRequest) -> bool:
        return self._last is not None and self._last.request == request.id

    def _plan(
        self, request: PlanRequest, weights: Array, previous: Trajectory | None
    ) -> Trajectory:
        if not request.goal.same_way(self._planner.task.motion_goal):
            self._planner = Planner(self.task.toward(request.goal))
        planner, arm, goal = self._planner, self.task.arm, request.goal.end
        at_start = np.abs(request.position - planner.task.start).max() <= NEAR_START
        moves = tracked(self.task.layout)
        if at_start and request.at == 0 and planner.task is self.task and not moves:
            return planner.plan(weights)
        if previous is not None:
            end = arm.nearest_turn(previous.positions[-1], goal)
            if request.at == 0 or not np.allclose(end, goal):
                previous = None
        state = weights, request.at, request.position, request.velocity, previous
        if not moves:
            return planner.replan(*state)
        layout = placed(self.task.layout, request.sightings)
        around = planner.within(_with_berths(layout, arm.profile.driver.command_lag))
        clearance = around.guard.clearance
        if clearance.gaps(request.position[None], clearance.people).min(initial=0) > -_CROWDED:
            with suppress(NoSafePlan):
                return around.replan(*state)
        return planner.within(untracked(layout)).replan(*state)


def _has_moved(then: Sighting | None, now: Sighting) -> bool:
    if then is None or now.stamp < then.stamp:
        return True
    if min(math.hypot(*then.position), math.hypot(*now.position)) > _ASIDE:
        return False
    way = math.dist(then.position, now.position)
    return any(now.stamp - then.stamp >= wait and way > far for wait, far in _WORTH_A_PLAN)


def _with_berths(layout: Layout, lag: float) -> Layout:
    """With a solid around each tracked person, in which the arm would have to wait.

    Args:
        lag: By which the arm's driver delays commands [s].
    """
    berths: dict[str, SceneObject] = {}
    for name, source in tracked(layout).items():
        if (person := layout.objects[name]).role == "person":
            size = 2 * (person.half + standoff(source.speed, lag) + _SPARE)
            shape = "box" if person.shape == "mesh" else person.shape
            keys = {"shape": shape, "size": tuple(size.tolist()), "triangles": None, "track": None}
            berths[f"room around the {name}"] = person.model_copy(update=keys)
    return layout.with_objects(berths)
