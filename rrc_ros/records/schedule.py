"""What the arm was doing, in a recording that holds no reports of rrc's executor."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rrc_ros.arm.goal import MotionGoal
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.bags.bag import Bag
from rrc_ros.bags.logs import read_plans
from rrc_ros.bags.recording import Message, Recording
from rrc_ros.contact.events import Sample
from rrc_ros.errors import InputError
from rrc_ros.execution.progress import Progress
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_command
from rrc_ros.interface.topics import TRAJECTORY
from rrc_ros.planning.planner import Planner
from rrc_ros.planning.requests import Plan
from rrc_ros.reward.task import Task
from rrc_ros.teaching.history import on_schedule
from rrc_ros.teaching.learner import Learner

NEAR = 0.35
"""An arm this close to a plan in every joint may be following it [rad]."""
_UNDER_WAY = 0.01  # An arm that has come this far from its start has set off [rad].

Plans = list[tuple[float, Trajectory]]
"""A plan and its replans, on one task's clock, each after the stamp from which it held [s]."""


class Planned(NamedTuple):
    """A plan that came into force at `stamp` [s]."""

    stamp: float
    plan: Plan


def plan_beside(path: Path) -> Path:
    """Where the plan of `trial.csv` or `trial.bag` is looked for: `trial.plan.csv`."""
    return path.parent / f"{path.name if path.is_dir() else path.stem}.plan.csv"


def schedule(
    recording: Recording, task: Task, plan: Path | None, start: float | None
) -> Iterator[Planned | Progress]:
    """The plans and the progress of an arm that kept to them, in the order of their stamps.

    They come from the first that there is: `plan`, `plan_beside`, a trajectory topic, the scene.

    Args:
        start: How long after the first joint state the task began [s]. By default this is
            read from the plan, if the arm was then at its start, and otherwise from the motion.
    """
    plan = plan or next(filter(Path.is_file, [plan_beside(recording.path)]), None)
    attempts = []
    if plan is None and recording.bag:
        attempts = _from_topic(recording, recording.bag)
    if not attempts:
        if plan is None:
            recording.notes.append("With no --plan, the arm is taken to follow the scene's plan.")
            plans = [(np.nan, Planner(task).plan(Learner(task).estimate.mean))]
        else:
            plans = read_plans(plan, task.arm)
        attempts = _aligned(recording, plans, start)
    return _reports(attempts)


def _reports(attempts: list[Plans]) -> Iterator[Planned | Progress]:
    count = 0
    for plans in attempts:
        first = plans[0][1]
        issued = [
            Planned(stamp, Plan(count + index, 0, plan, goal=_goal(first, plan)))
            for index, (stamp, plan) in enumerate(plans)
        ]
        progress = on_schedule(plans, plans[0][0] - first.start_time)
        both: list[Any] = [issued, [replace(each, plan=each.plan + count) for each in progress]]
        yield from heapq.merge(*both, key=lambda item: item.stamp)
        count += len(plans)


def _goal(first: Trajectory, plan: Trajectory) -> MotionGoal:
    """What somebody else's `plan` carries out, after the `first` of its attempt."""
    return MotionGoal(first.positions[0], plan.positions[-1], plan.end_time)


def _aligned(recording: Recording, plans: Plans, start: float | None) -> list[Plans]:
    """`plans` on the recording's axis and a clock that starts at 0; none if they do not fit."""
    issued, first = plans[0]
    if start is not None:
        began = next(recording.samples()).time + start
    elif _is_at_start(recording, first, issued):
        began = issued
    elif (departure := _departure(recording, first)) is not None:
        began = departure
        after = began - next(recording.samples()).time
        recording.notes.append(f"The arm sets off along its plan {after:.2f} s into the recording.")
    else:
        recording.notes.append(
            "The arm never sets off along its plan, so pushes teach nothing. Give the --plan "
            "that it followed, or the --scene, or the --start of the task."
        )
        return []
    delays = [0.0, *(stamp - issued for stamp, _ in plans[1:])]
    clocks = [replace(plan, times=plan.times - first.start_time) for _, plan in plans]
    return [[(began + delay, plan) for delay, plan in zip(delays, clocks, strict=True)]]


def _distances(recording: Recording, plan: Trajectory) -> Iterator[tuple[float, float]]:
    """Each sample's stamp [s], and the most that any joint is off the plan's start [rad]."""
    origin = plan.positions[0]
    for sample in recording.samples():
        offset = recording.arm.nearest_turn(sample.position, origin) - origin
        yield sample.time, float(np.abs(offset).max())


def _is_at_start(recording: Recording, plan: Trajectory, stamp: float) -> bool:
    """Whether the recording covers `stamp` [s], and shows the arm at the plan's start then."""
    for time, distance in _distances(recording, plan):
        if not time < stamp:
            return time - stamp < 1 and distance < NEAR
    return False


def _departure(recording: Recording, plan: Trajectory) -> float | None:
    """When the arm first set off from the plan's start [s], allowing for the plan's easing in."""
    times = np.linspace(plan.start_time, plan.end_time, 2000)
    planned = np.abs(plan.position(times) - plan.positions[0]).max(axis=1)
    easing = float(times[np.argmax(planned > _UNDER_WAY)] - plan.start_time)
    nearest, last_there, away = np.inf, None, False
    for time, distance in _distances(recording, plan):
        nearest = min(nearest, distance)
        away = distance > min(nearest + _UNDER_WAY, NEAR)
        if not away:
            last_there = time
        elif last_there is not None and distance > nearest + min(NEAR, planned.max() / 2):
            break
    return last_there - easing if away and last_there is not None else None


def _from_topic(recording: Recording, bag: Bag) -> list[Plans]:
    """The trajectories that the arm was sent. One that interrupts another is a replan."""
    attempts: list[Plans] = []
    began = ends = -np.inf
    for stamp, path in _commands(recording, bag):
        if not began < stamp < ends:
            began = stamp
            attempts.append([])
        attempts[-1].append((stamp, replace(path, times=path.times + (stamp - began))))
        ends = stamp + path.end_time
    return attempts


def _commands(recording: Recording, bag: Bag) -> Iterator[tuple[float, Trajectory]]:
    """When each began [s], and the motion that a trajectory controller makes of it."""
    arm = recording.arm
    named = bag.find(arm.profile.driver.command, TRAJECTORY)
    candidates = [topics.Topic(name, TRAJECTORY, "events") for name in bag.of_type(TRAJECTORY)]
    candidates = [topic for topic in candidates if named in (None, topic.name)]
    now, source, waiting = None, None, []
    for item in recording.stream(candidates) if candidates else ():
        if isinstance(item, Sample) and np.isfinite(item.position.sum()):
            now = item
        elif isinstance(item, Message) and set(item.content.joint_names) >= set(arm.joint_names):
            if source not in (None, item.name):
                raise InputError(
                    f"{bag.path} has trajectories for the arm on {source} and {item.name}; name "
                    "the one that it followed as the profile's `driver.controller`, or give --plan."
                )
            source = item.name
            waiting += [item.content] if item.content.points else []
        while now and waiting:
            message = waiting.pop(0)
            stamp, times, positions, given = read_command(message, message.joint_names)
            order = [message.joint_names.index(name) for name in arm.joint_names]
            positions, speeds = positions[:, order], given[:, order] if given.size else None
            if times[0] > 0:  # The controller leads in from where the arm is.
                times = np.append(0.0, times)
                positions = np.vstack([arm.nearest_turn(now.position, positions[0]), positions])
                speeds = None if speeds is None else np.vstack([0 * speeds[0], speeds])
            if len(times) > 1:
                yield stamp or now.time, Trajectory(times, positions, speeds)
