"""A task's world, with the planner behind its alternatives and its limits."""

from __future__ import annotations

from functools import cache

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.reward.wish import Wall
from rrc_ros.reward.world import ArmWorld

_CLOSE = 0.1  # A limit farther than this [rad] from a push did not shorten it.


def arm_world(task: Task) -> ArmWorld:
    """The task's world. Its planner is built only if some feedback needs alternatives."""
    planner, clearance = (
        cache(lambda: Planner(task)),
        cache(lambda: Clearance(task.arm, task.layout)),
    )
    return ArmWorld(task, lambda w: planner().plan(w), lambda q: _nearest_wall(clearance(), q))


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


def _nearest_wall(clearance: Clearance, q: Array) -> Wall | None:
    """The joint limit or obstacle that is nearest to `q` [rad], as a limit on moves from there."""
    arm = clearance.arm
    room = clearance.gaps(q[None], within=0.15)[:, 0]  # A wider gap is over `_CLOSE` away.
    pairs = np.argsort(room)[:8]
    normals = clearance.slopes(q[None], pairs)[:, 0]
    normals = np.vstack([normals, np.eye(arm.dof), -np.eye(arm.dof)])
    lengths = np.linalg.norm(normals, axis=1)
    room = np.maximum(np.concatenate([room[pairs], q - arm.lower, arm.upper - q]), 0)
    # Pairs that the joints can hardly move are no walls.
    angles = np.where(lengths > 0.05, room / np.maximum(lengths, 0.05), np.inf)
    nearest = int(np.argmin(angles))
    if angles[nearest] > _CLOSE:
        return None
    return normals[nearest] / lengths[nearest], -float(angles[nearest])
