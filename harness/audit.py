"""Judges the commands that were really sent, without the executor's guard."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from harness.problems import collision_model
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.execution.set_point import Command
from rrc_ros.reward.task import Task

_ROUNDING = 1e-4
_RECALL = 0.075  # From a command's first point to the first that is new [s].


class Ban(NamedTuple):
    """No command but one that `brakes` may be sent from `start` to `end` [s]."""

    start: float
    end: float
    why: str


def brakes(command: Command) -> bool:
    """Whether it is a hold: it repeats what could not be recalled, and then only slows to rest."""
    (last, end), velocity = command.times[-2:], command.velocities[-2]
    coasted = command.positions[-2] + velocity * (end - last) / 2
    return bool(last < _RECALL and np.abs(command.positions[-1] - coasted).max() < _ROUNDING)


def unsafe(task: Task, sent: Iterable[tuple[float, Command]], bans: list[Ban]) -> Counter[str]:
    """How many of the commands, each with the time it was sent [s], have each fault."""
    model, solids = task.arm.model, collision_model(task.arm, task.scene)
    collides = partial(
        pin.computeCollisions, model, model.createData(), solids, solids.createData()
    )
    faults = (_fault(task.arm, moment, command, bans, collides) for moment, command in sent)
    return Counter(filter(None, faults))


def _fault(
    arm: Arm, moment: float, command: Command, bans: list[Ban], collides: Callable[..., bool]
) -> str:
    if not np.isfinite([command.positions, command.velocities]).all():
        return "NaN"
    if command.velocities[-1].any():
        return "not ending at rest"
    path = Trajectory(command.times, command.positions, command.velocities)
    for ban in bans:
        if ban.start < moment < ban.end and not brakes(command):
            return f"motion after {ban.why}"
    times = np.arange(0, path.end_time, 0.004)
    excess = {
        "position": np.maximum(path.position(times) - arm.upper, arm.lower - path.position(times)),
        "velocity": np.abs(path.velocity(times)) - arm.max_velocity,
        "acceleration": np.abs(path.acceleration(times)) - arm.max_acceleration,
    }
    for name, values in excess.items():
        if values.max() > _ROUNDING:
            return f"outside the {name} limits"
    return "in collision" if any(collides(q, True) for q in path.position(times[::5])) else ""
