"""Between the project's objects and its messages, with or without ROS.

A `read_` function takes any object with the message's attributes, from rclpy or from a bag. A
`_fields` function gives a nested dictionary, from which either can build the message.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import MISSING, fields
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from rrc_ros.arm.goal import MotionGoal
from rrc_ros.arm.profile import EffortSource
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.queries import Question
from rrc_ros.contact.events import Event
from rrc_ros.errors import InputError
from rrc_ros.execution.executor import Executor
from rrc_ros.execution.heartbeat import Heartbeat
from rrc_ros.execution.progress import Progress, progress_state
from rrc_ros.execution.set_point import Command
from rrc_ros.planning.requests import Plan, PlanRequest
from rrc_ros.teaching.lesson import Estimate, Update
from rrc_ros.tracks import Sighting

Fields = dict[str, Any]
T = TypeVar("T")
Joints = Sequence[str]

_PLAIN_FEEDBACK = ("kind", "id", "source", "text", "scene", "meaning")


def time_fields(seconds: float) -> Fields:
    """A `Time` or a `Duration`."""
    whole, nanoseconds = divmod(round(seconds % 1 * 1e9), 10**9)
    return {"sec": int(seconds // 1) + whole, "nanosec": nanoseconds}


def read_time(message: Any) -> float:
    """[s]"""
    return float(message.sec + message.nanosec / 1e9)


def header_fields(stamp: float) -> Fields:
    """A `Header` with no frame."""
    return {"stamp": time_fields(stamp)}


def joint_order(names: Joints, joints: Joints) -> list[int]:
    """Where each of `joints` is in `names`. No names means the same order."""
    given = list(names or joints)
    if sorted(given) != sorted(joints):
        raise InputError(f"The message names the joints {given}; the arm has {list(joints)}.")
    return [given.index(joint) for joint in joints]


def read_joints(values: Any, names: Joints, joints: Joints) -> Array:
    """One value for each of `names`, in the order of `joints`; or no values."""
    array = np.array(values, dtype=float)
    if len(array) not in (0, len(joints)):
        raise InputError(f"The message has {len(array)} values for {len(joints)} joints.")
    return array[joint_order(names, joints)] if len(array) else array


def trajectory_fields(path: Trajectory | Command | None, joints: Joints) -> Fields:
    """A `JointTrajectory`; with no points for None."""
    if path is None:
        return {}
    speeds = [[]] * len(path.times) if path.velocities is None else path.velocities.tolist()
    rows = zip(path.times.tolist(), path.positions.tolist(), speeds, strict=True)
    return {
        "header": header_fields(path.start if isinstance(path, Command) else 0.0),
        "joint_names": list(joints),
        "points": [
            {"time_from_start": time_fields(time), "positions": position, "velocities": velocity}
            for time, position, velocity in rows
        ],
    }


def read_trajectory(message: Any, joints: Joints) -> Trajectory | None:
    """A `JointTrajectory` in the order of `joints`, or None if it has no points."""
    if not len(message.points):
        return None
    _, times, positions, velocities = read_command(message, joints)
    return Trajectory(times, positions, velocities if velocities.size else None)


def read_command(message: Any, joints: Joints) -> Command:
    """A `JointTrajectory` with its stamp. The velocities are empty if it gives none."""
    order, points = joint_order(message.joint_names, joints), message.points
    lengths = {(len(point.positions), len(point.velocities)) for point in points}
    if lengths not in ({(len(joints), 0)}, {(len(joints), len(joints))}):
        raise InputError("Give every point a position for each joint, and all or none velocities.")
    velocities = np.array([point.velocities for point in points], dtype=float)
    return Command(
        read_time(message.header.stamp),
        np.array([read_time(point.time_from_start) for point in points]),
        np.array([point.positions for point in points], dtype=float)[:, order],
        velocities[:, order] if velocities.size else velocities,
    )


def feedback_fields(feedback: Feedback[Trajectory], joints: Joints) -> Fields:
    """A `Feedback`."""
    return {
        **{key: getattr(feedback, key) for key in _PLAIN_FEEDBACK},
        "time": float(feedback.time),
        "at": float(feedback.at),
        "plan": trajectory_fields(feedback.plan, joints),
        "paths": [trajectory_fields(path, joints) for path in feedback.paths],
        "joint_names": list(joints),
        "vector": list(map(float, feedback.vector)),
        "torque": list(map(float, feedback.torque)),
        "course": [float(value) for row in feedback.course for value in row],
        "value_names": list(feedback.values),
        "values": list(map(float, feedback.values.values())),
        "available": list(feedback.available),
    }


def read_feedback(message: Any, joints: Joints) -> Feedback[Trajectory]:
    """Raises `InputError` if the message's fields do not fit each other or the arm."""
    names = list(message.value_names)
    if not len(set(names)) == len(names) == len(message.values):
        raise InputError("Give one of `values` for each of `value_names`, and each name once.")
    paths = [read_trajectory(path, joints) for path in message.paths]
    if None in paths:
        raise InputError("One of the feedback's paths has no points.")
    return Feedback(
        **{key: getattr(message, key, "") for key in _PLAIN_FEEDBACK},  # Older bags lack `meaning`.
        time=message.time,
        at=message.at,
        plan=read_trajectory(message.plan, joints),
        paths=tuple(path for path in paths if path is not None),
        vector=tuple(read_joints(message.vector, message.joint_names, joints).tolist()),
        torque=tuple(read_joints(message.torque, message.joint_names, joints).tolist()),
        course=_read_course(message, joints),
        values=dict(zip(names, map(float, message.values), strict=True)),
        available=tuple(message.available),
    )


def _read_course(message: Any, joints: Joints) -> tuple[tuple[float, ...], ...]:
    values, width = np.array(getattr(message, "course", ()), dtype=float), 1 + 2 * len(joints)
    if len(values) % width:
        raise InputError(f"`course` has {len(values)} values; give rows of {width}.")
    order = 1 + np.array(joint_order(message.joint_names if len(values) else (), joints))
    rows = values.reshape(-1, width)[:, [0, *order, *(order + len(joints))]]
    return tuple(map(tuple, rows.tolist()))


def update_fields(update: Update, status: str, joints: Joints, stamp: float) -> Fields:
    """An `Update`."""
    return {
        "header": header_fields(stamp),
        "status": status,
        "feedback": feedback_fields(update.feedback, joints),
        "estimate": estimate_fields(update.estimate),
        "confidence": float(update.confidence),
        "sentence": update.sentence,
        "choices": list(update.choices),
    }


def question_fields(question: Question[Trajectory], joints: Joints) -> Fields:
    """A `Question`."""
    return flat_fields(question) | {
        "plan": trajectory_fields(question.plan, joints),
        "paths": [trajectory_fields(path, joints) for path in question.paths],
    }


def read_question(message: Any, joints: Joints) -> Question[Trajectory]:
    """A `Question`."""
    paths = (read_trajectory(path, joints) for path in message.paths)
    plan = read_trajectory(message.plan, joints)
    return Question(**_flat(Question, message, plan=plan, paths=tuple(filter(None, paths))))


def plan_fields(plan: Plan, joints: Joints, stamp: float) -> Fields:
    """A `Plan`, less what it says of the belief."""
    return flat_fields(plan) | {
        "header": header_fields(stamp),
        "trajectory": trajectory_fields(plan.trajectory, joints),
        "goal": flat_fields(plan.goal) if plan.goal else {},
    }


def read_plan(message: Any, joints: Joints) -> Plan:
    """A `Plan`. Those in the first bags have no `goal`."""
    path, goal = read_trajectory(message.trajectory, joints), getattr(message, "goal", None)
    goal = read_flat(MotionGoal, goal) if goal and goal.duration else None
    return Plan(**_flat(Plan, message, trajectory=path, goal=goal))


def progress_fields(progress: Progress) -> Fields:
    """The part of an `ExecutorStatus` that the interpreter reads."""
    rest = flat_fields(progress)
    return {"header": header_fields(rest.pop("stamp")), **rest}


def read_progress(message: Any) -> Progress:
    """From an `ExecutorStatus`."""
    teaches = message.state != "waiting" or message.request.goal.teaches
    state = progress_state(message.state, getattr(message, "cause", ""), teaches)
    given = {"stamp": read_time(message.header.stamp), "sightings": read_sightings(message)}
    return Progress(**_flat(Progress, message, state=state, **given))


def status_fields(executor: Executor, now: float) -> Fields:
    """An `ExecutorStatus`, less what only the node knows."""
    status = progress_fields(executor.progress(now))
    status |= {name: getattr(executor, name) for name in ("state", "reason", "cause", "runs")}
    if executor.stream is not None:
        set_point = executor.stream.set_point(now)
        status.update(set_point=set_point.position.tolist(), rate=set_point.rate)
    if request := executor.request(now):
        status["request"] = flat_fields(request)
        del status["request"]["sightings"]  # The status has them.
    return status


def read_request(status: Any) -> PlanRequest | None:
    """That of an `ExecutorStatus`, or None if no plan is wanted."""
    if not (message := status.request).id:
        return None
    goal, sightings = read_flat(MotionGoal, message.goal), read_sightings(status)
    return PlanRequest(**_flat(PlanRequest, message, goal=goal, sightings=sightings))


def heartbeat_fields(beat: Heartbeat) -> Fields:
    """A `Heartbeat`."""
    rest = flat_fields(beat)
    return {"header": header_fields(rest.pop("stamp")), **rest}


def read_heartbeat(message: Any) -> Heartbeat:
    """A `Heartbeat`."""
    return Heartbeat(**_flat(Heartbeat, message, stamp=read_time(message.header.stamp)))


def read_field(message: Any, field: str) -> Any:
    """The `field` of a driver's message that a profile names, dotted if nested."""
    try:
        return attrgetter(field)(message)
    except AttributeError:
        name = type(message).__name__
        raise InputError(f"{name} has no field {field!r}; mend the profile.") from None


def read_effort(message: Any, source: EffortSource) -> tuple[Any, Joints, str]:
    """The values on a profile's `effort.topic`, with any joints' names and frame that it gives."""
    values, frame = read_field(message, source.field), ""
    if source.kind == "wrench":
        values = [getattr(part, axis) for part in (values.force, values.torque) for axis in "xyz"]
        parent = source.field.rpartition(".")[0]  # A `WrenchStamped` may be inside another message.
        owner = read_field(message, parent) if parent else message
        frame = owner.header.frame_id if hasattr(owner, "header") else ""
    return values, getattr(message, "name", ()), frame


def read_event(message: Any) -> Event:
    """A `ContactEvent`."""
    return read_flat(Event, message)


def estimate_fields(estimate: Estimate) -> Fields:
    """An `Estimate`. Its learned features travel with the scene."""
    return {key: value for key, value in flat_fields(estimate).items() if key != "learned"}


def read_estimate(message: Any) -> Estimate:
    """An `Estimate`."""
    return Estimate(**_flat(Estimate, message, names=tuple(message.names), learned={}))


def read_sightings(message: Any) -> tuple[Sighting, ...]:
    """Those of an `ExecutorStatus`. Older bags have none."""
    return tuple(read_flat(Sighting, each) for each in getattr(message, "sightings", ()))


def read_flat(cls: type[T], message: Any) -> T:
    """The dataclass that `message` mirrors."""
    return cls(**_flat(cls, message))


def flat_fields(item: Any) -> Fields:
    """The message that mirrors a dataclass, such as a `ContactEvent` or a `MotionGoal`."""
    return {field.name: _plain(getattr(item, field.name)) for field in fields(item)}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return flat_fields(value) if isinstance(value, Sighting | MotionGoal) else value


def _flat(cls: Any, message: Any, **given: Any) -> Fields:
    """The arguments of the dataclass `cls`, from the message's fields of the same names."""
    for field in fields(cls):
        # A field with a default may be newer than a bag.
        if field.name not in given and (field.default is MISSING or hasattr(message, field.name)):
            value = getattr(message, field.name)
            if field.type == "Array":
                value = np.array(value, dtype=float)
            elif isinstance(value, np.ndarray | array):
                value = tuple(value.tolist())
            given[field.name] = value
    return given
