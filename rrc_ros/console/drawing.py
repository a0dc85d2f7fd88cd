"""The scene, the paths, the push and the weights as shapes, for RViz and the page alike."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from rrc_ros.arm.meshes import unpack
from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import capsules
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.console.shapes import (
    CUP,
    FAN,
    INK,
    PLAN,
    PREVIOUS,
    PUSH,
    Color,
    Shape,
    label,
    stroke,
    vector,
)
from rrc_ros.geometry.body import furniture
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.lesson import Estimate
from rrc_ros.tracks import Sighting, placed

WOOD: Color = (112, 94, 76)
SHADE: Color = (84, 68, 54)
ROLES: dict[str, Color] = {
    "obstacle": (160, 170, 186),
    "movable": (176, 112, 196),
    "person": (186, 122, 116),
}

MOST_LABELS = 12
"""Among more objects, obstacles go without."""


def draw_scene(task: Task) -> list[Shape]:
    """The table, the URDF's furniture, the ends of the task, and the features that were learned."""
    ends = task.arm.poses(np.array([task.start, task.goal])).tool_position
    shapes = [_table(task, ends)] if task.scene.table else []
    for name, thing in furniture(task.arm).items():
        shapes += _solids(name, thing)
    for name, feature in zip(task.names, task.features, strict=True):
        if task.scene.features[name].learned and (lines := feature.outline(task.layout)):
            shapes += [stroke(name, "line", PUSH, 0.005, line) for line in lines]
            shapes.append(label(name, name, vector(lines[0][0])))
    for name, end in () if task.scene.steps else zip(("start", "goal"), ends, strict=True):
        shapes.append(Shape(name, "sphere", INK, (0.022, 0.022, 0.022), vector(end)))
        shapes.append(label(name, name, vector(end - [0, 0, 0.07])))
    return shapes


def draw_objects(scene: Scene) -> list[Shape]:
    """Each object that stays put, and its label, under its own name."""
    still = {k: v for k, v in scene.objects.items() if not (v.track or scene.holds(k))}
    return _labelled(still, len(scene.objects))


def draw_moving(task: Task, q: Array, sightings: Iterable[Sighting]) -> list[Shape]:
    """What is tracked, where it was last seen; and what the arm holds at `q` [rad]."""
    layout = placed(task.layout, sightings)
    things = layout.seen(task.arm.poses(q).tool_frame[0])
    held = [shape for name in things if layout.holds(name) for shape in _solids(name, things[name])]
    tracked = {k: v for k, v in things.items() if v.track and not layout.holds(k)}
    return held + _labelled(tracked, len(things))


def draw_paths(
    task: Task,
    plan: Trajectory | None,
    previous: Trajectory | None = None,
    deformed: Trajectory | None = None,
) -> list[Shape]:
    """The hand's way along each trajectory; under the plan, its shadow and the cup's lean."""
    shapes = []
    if previous is not None:
        shapes.append(draw_path("previous plan", task.arm, previous, PREVIOUS, 0.006))
    if deformed is not None:
        shapes.append(stroke("deformed", "dashes", PUSH, 0.007, _hand(task.arm, deformed)))
    if plan is not None:
        shadow = _hand(task.arm, plan)
        shadow[:, 2] = task.scene.floor + 0.003
        poses = task.arm.poses(plan.position(np.linspace(plan.start_time, plan.end_time, 9)))
        leans = np.stack([poses.tool_position, poses.tool_position + 0.05 * poses.cup_axis], 1)
        shapes += [
            draw_path("plan", task.arm, plan, PLAN, 0.011),
            stroke("plan", "dashes", PLAN, 0.004, leans.reshape(-1, 3)),
            stroke("plan", "line", SHADE, 0.008, shadow),
        ]
    return shapes


def draw_path(name: str, arm: Arm, path: Trajectory, color: Color, width: float) -> Shape:
    """The hand's way along `path`, as a line of `width` [m]."""
    return stroke(name, "line", color, width, _hand(arm, path))


def deformed_by(task: Task, feedback: Feedback[Trajectory]) -> Trajectory | None:
    """The trajectory that a push suggests; None for any other feedback."""
    if feedback.kind != "correction" or feedback.plan is None or not feedback.vector:
        return None
    return Deformation(task, feedback.plan, feedback.at)(np.array(feedback.vector))


def draw_fan(task: Task, samples: Array) -> list[Shape]:
    """A plan for each draw of the weights, shape (n, features). They close up as it learns."""
    from rrc_ros.planning.planner import NoSafePlan, Planner  # Large, and often nobody looks.

    planner, shapes = Planner(task), []
    for weights in np.unique(samples, axis=0):
        with suppress(NoSafePlan):
            shapes.append(draw_path("fan", task.arm, planner.plan(weights), FAN, 0.002))
    return shapes


def draw_push(arm: Arm, q: Array, torque: Array) -> list[Shape]:
    """An arrow for the felt `torque` [N m] at `q` [rad], or nothing if there is none."""
    if not torque.any():
        return []
    point, force = locate_push(arm, q, torque)
    newtons = max(float(np.linalg.norm(force)), 1e-6)
    tip = _way_out(arm, q, point, -force / newtons)
    ends = tip - force / newtons * (0.08 + newtons / 100), tip
    return [Shape("push", "arrow", PUSH, (0.024, 0.06, 0.06), points=tuple(map(vector, ends)))]


def _way_out(arm: Arm, q: Array, inside: Array, direction: Array) -> Array:
    """Where the ray from a point `inside` the arm has left both it and the cup [m]."""
    poses, ray = arm.poses(q), inside + np.outer(np.linspace(0.08, 0.35, 28), direction)
    buried = np.zeros(len(ray), dtype=bool)
    for capsule in capsules(arm):
        first, last = capsule.placed(poses)[0]
        axis = np.linspace(first, last, 12)
        buried |= np.linalg.norm(ray[:, None] - axis, axis=2).min(axis=1) < capsule.radius
    return np.asarray(ray[buried.argmin()])


def locate_push(arm: Arm, q: Array, torque: Array) -> tuple[Array, Array]:
    """The point [m] and force [N] that best explain `torque`: at the hand, or else at a joint."""
    poses = arm.poses(q)
    last = arm.dof - 1
    places = [(poses.tool_position, last)]
    places += [(poses.origins[:, body], body) for body in range(last, 1, -1)]
    fits = []
    for point, body in places:
        lever = poses.point_jacobian(point, body)[0].T
        force = np.linalg.lstsq(lever, torque, rcond=0.05)[0]
        fits.append((np.linalg.norm(lever @ force - torque), point[0], force))
    # Several places may fit about equally; taking the outermost keeps the arrow from jumping.
    good = min(misfit for misfit, _, _ in fits) + 0.1 * np.linalg.norm(torque)
    return next((point, force) for misfit, point, force in fits if misfit <= good)


def draw_weights(task: Task, estimate: Estimate) -> list[Shape]:
    """A bar for each weight's mean, and a whisker for its interval, in rows behind the arm's base.

    They face RViz's first view, in which nothing stands before them.
    """
    mean, low, high = estimate.mean, estimate.low, estimate.high
    least = min(low.min(initial=0), 0)
    metres = 0.3 / max(high.max(initial=0) - least, 1e-6)
    pitch = min(0.11, 0.8 / max(len(mean), 1))
    across, turn = np.array([0.883, 0.469, 0.0]), (0.0, 0.0, 0.2419, np.sqrt(1 - 0.2419**2))
    shapes = []
    for index, name in enumerate(estimate.names):
        left = np.array([-0.55, -0.33, task.layout.floor + 0.8 - pitch * index])
        zero, bar = left - least * metres * across, metres * float(mean[index])
        whisker = zero + [0.012, -0.022, 0] + metres * np.outer([low[index], high[index]], across)
        # RViz warns of a solid with no extent.
        size = max(abs(bar), 1e-3), 0.02, 0.3 * pitch
        above = left + 0.15 * across + [0, 0, 0.42 * pitch]
        shapes += [
            Shape(name, "box", PLAN, size, vector(zero + bar / 2 * across), turn),
            stroke(name, "line", INK, 0.005, whisker),
            label(name, f"{name} {round(float(mean[index]), 1) + 0.0}", vector(above)),
        ]
    return shapes


def _labelled(things: dict[str, SceneObject], among: int) -> list[Shape]:
    shapes = []
    for name, thing in things.items():
        shapes += _solids(name, thing)
        if among <= MOST_LABELS or thing.role != "obstacle":
            (x, y, z), up = thing.pose[0], float(np.abs(thing.frame[2, :3]) @ thing.half)
            shapes.append(label(name, name, (x, y, z + up + 0.05)))
    return shapes


def _hand(arm: Arm, path: Trajectory) -> Array:
    """An even number of the hand's positions [m], so that they also pair up as dashes."""
    return arm.poses(path.position(np.linspace(path.start_time, path.end_time, 48))).tool_position


def _table(task: Task, ends: Array) -> Shape:
    """The table has no edge in the model; this one is under all but the people."""
    corners = [np.array([-0.25, -0.65]), np.array([0.8, 0.65]), *ends[:, :2]]
    for thing in task.scene.objects.values():
        if thing.role != "person":
            corners += [np.add(thing.position, np.multiply(thing.size, s))[:2] for s in (-0.5, 0.5)]
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    centre = np.append((low + high) / 2, task.scene.floor - 0.02)
    return Shape("table", "box", WOOD, vector(np.append(high - low, 0.04)), vector(centre))


def _solids(name: str, thing: SceneObject) -> list[Shape]:
    """An object as it is modelled; a person's cylinder as a body and a head that fit inside it."""
    color, (centre, turn), (width, _, height) = ROLES[thing.role], thing.pose, thing.size
    color = CUP if thing.mass and thing.role == "obstacle" else color  # It is there to be carried.
    if thing.triangles:
        points = tuple((x, y, z) for x, y, z in unpack(thing.triangles).reshape(-1, 3).tolist())
        return [Shape(name, "mesh", color, (1.0, 1.0, 1.0), centre, turn, points)]
    standing = thing.shape == "cylinder" and height >= 2 * width and thing.frame[2, 2] > 0.9999
    if thing.role != "person" or not standing:
        return [Shape(name, thing.shape, color, vector(2 * thing.half), centre, turn)]
    x, y, z = centre
    head, top, bottom = 0.55 * width, z + height / 2, z - height / 2
    shoulders = top - 0.95 * head - width / 2
    body = (width, width, shoulders - bottom)
    return [
        Shape(name, "cylinder", color, body, (x, y, (shoulders + bottom) / 2)),
        Shape(name, "sphere", color, (width, width, width), (x, y, shoulders)),
        Shape(name, "sphere", color, (head, head, head), (x, y, top - head / 2)),
    ]
