"""The planner: a plan for each request of the executor, and a new one for new weights."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from rrc_ros.errors import InputError, RrcError
from rrc_ros.interface import topics
from rrc_ros.interface.messages import (
    flat_fields,
    plan_fields,
    read_request,
    read_sightings,
    read_time,
    read_trajectory,
)
from rrc_ros.nodes.support.base import Answer, Health, RrcNode, run
from rrc_ros.planning.replanner import Replanner
from rrc_ros.reward.score import score
from rrc_ros.reward.task import Task
from rrc_ros.tracks import placed

_FRESH = 0.05  # A plan for weights that turn out final this soon is not made again [s].


class PlannerNode(RrcNode):
    """Only the newest status and belief count, so it never falls behind."""

    def __init__(self) -> None:
        super().__init__("planner")
        self._replanner = Replanner(self.task, first_id=time.time_ns())
        self._status: Any = None
        self._belief: Any = None
        self._outdated = False
        self._planned: tuple[float, object] = -np.inf, None  # When [s], and for which weights.
        self._health = Health()
        self._send_plan = self.sender(topics.PLAN)
        self.follow_scene(self._on_task)
        self.listen(topics.BELIEF, self._on_belief)
        self.listen(topics.STATUS._replace(qos="stream"), self._on_status)
        self.serve(topics.SCORE, self._score)

    def health(self) -> Health:
        return self._health

    def _score(self, request: Any) -> Answer:
        task, belief = self.task, self._belief
        if belief is None or tuple(belief.estimate.names) != task.names:
            raise RrcError("The learner has not been heard yet; see whether it is running.")
        if (path := read_trajectory(request.trajectory, self.joints)) is None:
            raise InputError("The trajectory has no points.")
        here = task.within(placed(task.layout, read_sightings(self._status)))
        found = score(here, path, np.array(belief.estimate.mean))
        return flat_fields(found) | {
            "message": f"It costs {found.cost:.3f}.",
            "names": list(found.features),
            "features": list(found.features.values()),
            "weights": belief.estimate.mean,
        }

    def _on_task(self, task: Task) -> None:
        self._replanner.set_task(task)
        self._planned = -np.inf, None

    def _on_belief(self, belief: Any) -> None:
        old, self._belief = self._belief, belief
        changed = old is None or old.estimate.mean != belief.estimate.mean
        settled = old is not None and old.provisional and not belief.provisional
        self._outdated |= changed or settled or bool(belief.path.points)
        self._plan()

    def _on_status(self, status: Any) -> None:
        self._status = status
        self._plan()

    def _plan(self) -> None:
        status, belief = self._status, self._belief
        # After a change of scene, wait to hear of it, if the executor has.
        if status is None or status.scene > self.scene_revision:
            return
        if belief is None or tuple(belief.estimate.names) != self.task.names:
            return
        request = read_request(status)
        if request is None or (self._replanner.answered(request) and not self._outdated):
            return
        self._outdated, began = False, time.perf_counter()
        weights, detour = np.array(belief.estimate.mean), read_trajectory(belief.path, self.joints)
        stamp, (then, planned_for) = read_time(status.header.stamp), self._planned
        alike = 0 <= stamp - then < _FRESH and planned_for == weights.tolist() and not detour
        if not (plan := self._replanner.repeat(request) if alike else None):
            if (plan := self._replanner.answer(request, weights, detour)) is None:
                return
            solve_time = {"solve_ms": f"{1000 * (time.perf_counter() - began):.1f}"}
            self._health = Health("ERROR" if plan.error else "OK", plan.error, solve_time)
            self._planned = stamp, None if detour else weights.tolist()
        self._send_plan(
            plan_fields(plan, self.joints, stamp)
            | {
                "weights": belief.estimate.mean,
                "feedback_id": belief.feedback_id,
                "provisional": belief.provisional,
            }
        )


def main() -> None:
    run(PlannerNode, background=True)


if __name__ == "__main__":
    main()
