"""A task's world, with the planner behind its alternatives and its limits."""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.best_paths import Walls
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.reward.world import ArmWorld
from rrc_ros.tracks import untracked

_CLOSE = 0.1  # A limit farther than this [rad] from a push did not shorten it.
_PAIRS = 24  # So many of the narrowest gaps are looked at.


def arm_world(task: Task) -> ArmWorld:
    """The task's world. Its planner is built only if some feedback needs alternatives."""
    planner = cache(lambda: _planner(task))
    return ArmWorld(task, lambda w: planner().plan(w), _Limits(task))


class _Limits:
    """Finds walls, and keeps the latest: each preview of a push asks for those along its plan."""

    def __init__(self, task: Task) -> None:
        self._task, clearance = task, cache(lambda: Clearance(task.arm, task.layout))
        self._near = lru_cache(8)(
            lambda rows: _nearest_walls(clearance(), np.array(rows, dtype=float))
        )

    def __call__(self, q: Array) -> Walls | None:
        return self._near(tuple(map(tuple, q.tolist())))

    def __reduce__(self) -> tuple[object, ...]:
        return _Limits, (self._task,)


def _planner(task: Task) -> Planner:
    """The arm waits for someone who stands at an end of its way, so they rule out no plan."""
    planner = Planner(task)
    if planner.guard.collision(np.array([task.start, task.goal])):
        return planner.within(untracked(task.layout))
    return planner


def earlier_world(task: Task, then: Scene) -> ArmWorld:
    """An earlier layout, with those of the present features that can be measured in it.

    Only the present scene's classes are loaded, so a stored scene never runs code.
    """
    meaning = dict(task.reward_model)
    meaning["features"] = {
        name: entry
        for name, entry in task.scene.features.items()
        if entry.objects <= then.objects.keys()
    }
    if task.names and not meaning["features"]:
        raise InputError(f"No feature of {task.scene.name!r} can be measured in {then.name!r}.")
    return arm_world(Task(task.arm, then.model_copy(update=meaning)))


def _nearest_walls(clearance: Clearance, q: Array) -> Walls | None:
    """The joint limit or obstacle that is close to each row of `q` [rad]; None if none is."""
    arm = clearance.arm
    gaps = clearance.gaps(q, within=0.15)  # A wider gap is over `_CLOSE` away.
    pairs = np.argsort(gaps.min(axis=1))[:_PAIRS]
    joints = np.broadcast_to(np.eye(arm.dof)[:, None], (arm.dof, *q.shape))
    normals = np.vstack([clearance.slopes(q, pairs), joints, -joints])
    lengths = np.linalg.norm(normals, axis=2)
    room = np.maximum(np.vstack([gaps[pairs], (q - arm.lower).T, (arm.upper - q).T]), 0)
    # Pairs that the joints can hardly move are no walls.
    angles = np.where(lengths > 0.05, room / np.maximum(lengths, 0.05), np.inf)
    nearest = angles.argmin(axis=0), np.arange(len(q))
    if not (close := angles[nearest] <= _CLOSE).any():
        return None
    normals = normals[nearest] * (close / np.maximum(lengths[nearest], 0.05))[:, None]
    return Walls(q, normals, np.where(close, angles[nearest], 0))
