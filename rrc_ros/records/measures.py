"""What a table says of learned weights and of the arm's way: regret, and path measures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.task import Task
from rrc_ros.teaching.effort import InteractionEffort
from rrc_ros.teaching.lesson import Estimate

Row = dict[str, Any]

WAY_PERIOD = 0.1
"""Between the positions from which a path is measured [s]."""


def regret(task: Task, wants: Array, plan: Trajectory, ideal: Trajectory) -> float:
    """What `plan` costs someone who `wants` those weights, above their `ideal` one."""
    # A local optimizer can miss the best plan by a little.
    return max(task.cost(plan, wants) - task.cost(ideal, wants), 0.0)


class Measures:
    """Judges weights and paths in one `task`.

    Args:
        unseen: Tasks in which nothing was taught, for `regret_unseen`.
    """

    def __init__(self, task: Task, unseen: Sequence[Task] = ()) -> None:
        self._task, self._unseen = task, [Measures(other) for other in unseen]
        planner = cache(lambda: Planner(task))
        self._plan = cache(lambda weights: planner().plan(np.array(weights)))

    def regret(self, wants: Array, weights: Array, grown: Task | None = None) -> float:
        """The true cost of the whole-task plan for `weights`, less that of the one for `wants`.

        Args:
            grown: The task that `weights` are of, if feedback has added features to this one.
        """
        is_grown = grown is not None and grown.names != self._task.names
        plan = Planner(grown).plan(weights) if grown and is_grown else self._plan(tuple(weights))
        return regret(self._task, wants, plan, self._plan(tuple(wants)))

    def rows(
        self,
        estimate: Estimate,
        wants: Array | None,
        way: Sequence[Array] = (),
        grown: Task | None = None,
    ) -> Iterator[Row]:
        """One for each feature. What is not known is left out.

        Args:
            wants: The person's true weights, shape (features,).
            way: The arm's positions [rad] while it was at its task, every `WAY_PERIOD`.
            grown: As for `regret`.
        """
        task, shared = self._task, Row()
        spread = {key: getattr(estimate, key) for key in ("sd", "low", "high") if estimate.sd.any()}
        learned, measured = {"weight": estimate.mean, **spread}, {}
        if wants is not None and estimate.names == (grown or task).names:
            measured["true_weight"] = wants
            shared["regret"] = self.regret(wants, estimate.mean, grown)
            if others := [other._regret_by_name(task, wants, estimate) for other in self._unseen]:
                shared["regret_unseen"] = float(np.mean(others))
        if len(way) > 1:
            poses = task.arm.poses(np.array(way))
            steps = np.linalg.norm(np.diff(poses.tool_position, axis=0), axis=1)
            shared["path_length"] = float(steps.sum())
            measured["feature_mean"] = task.values(poses).mean(axis=0)
            if wants is not None:
                ideal = self._hand_along(self._plan(tuple(wants)))
                gaps = np.linalg.norm(poses.tool_position[:, None] - ideal, axis=2).min(axis=1)
                shared["path_deviation"] = float(gaps.mean())
        for k, name in enumerate(estimate.names):
            row = shared | {"feature": name} | {key: float(v[k]) for key, v in learned.items()}
            if name in task.names:
                row |= {key: float(v[task.names.index(name)]) for key, v in measured.items()}
            yield row

    def _regret_by_name(self, taught: Task, wants: Array, estimate: Estimate) -> float:
        """A feature that feedback has added stays in the task in which it was taught."""
        order = [taught.names.index(name) for name in self._task.names]
        return self.regret(wants[order], np.array([estimate[name] for name in self._task.names]))

    def _hand_along(self, plan: Trajectory) -> Array:
        times = np.linspace(plan.start_time, plan.end_time, 500)
        return self._task.arm.poses(plan.position(times)).tool_position


def effort_row(effort: InteractionEffort) -> Row:
    """The person's totals, by the names of their columns."""
    return {key: getattr(effort, key) for key in ("pushes", "stops", "interaction_time", "effort")}


def widened(estimate: Estimate, names: tuple[str, ...]) -> Estimate:
    """`estimate` of these features. One that feedback had not yet added weighs nothing."""
    same = np.array([[old == new for new in names] for old in estimate.names], dtype=float)
    same = same.reshape(len(estimate.names), len(names))
    parts = estimate.mean, estimate.sd, estimate.low, estimate.high
    return Estimate(names, *(part @ same for part in parts))
