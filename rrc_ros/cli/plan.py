"""`rrc plan`: one plan for given weights."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Annotated

import typer

from rrc_ros.cli._process import loading, postpone_numpy_tools
from rrc_ros.cli.options import (
    JsonOption,
    RobotOption,
    SceneOption,
    print_json,
    printable,
    terminal,
)
from rrc_ros.errors import InputError
from rrc_ros.settings import parse_weights, validate

if TYPE_CHECKING:
    from rrc_ros.arm.trajectory import Trajectory
    from rrc_ros.arrays import Array
    from rrc_ros.reward.task import Task

AnglesOption = Annotated[
    str | None, typer.Option(help="Comma-separated radians, in place of the scene's.", metavar="Q")
]


def plan(
    weights: Annotated[
        str | None,
        typer.Option(
            help="Such as laptop=8,cup=3; the rest are zero. By default the prior's mean."
        ),
    ] = None,
    start: AnglesOption = None,
    goal: AnglesOption = None,
    duration: Annotated[
        float | None,
        typer.Option(
            help="Seconds. By default the scene's, or what a move between other ends needs."
        ),
    ] = None,
    robot: RobotOption = "panda",
    scene: SceneOption = "tabletop",
    as_json: JsonOption = False,
) -> None:
    """Plan one motion from the start to the goal."""
    with loading():
        postpone_numpy_tools()
        from rrc_ros.arm.model import load_arm
        from rrc_ros.planning.export import plan_as_json
        from rrc_ros.planning.planner import Planner
        from rrc_ros.reward.scene import Scene, load_scene
        from rrc_ros.reward.task import Task

    given = {"start": start, "goal": goal}
    ends: dict[str, object] = {
        name: _angles(name, text) for name, text in given.items() if text is not None
    }
    if ends or duration is not None:  # The scene's duration is that of its own move.
        ends |= {"duration": duration} | ({"proportional": True} if ends else {})
    with loading():  # These too are needed to the end.
        task = Task(load_arm(robot), validate(Scene, load_scene(scene).model_dump() | ends, scene))
        named = None if weights is None else parse_weights(weights)
        vector = _untaught(task) if named is None else task.weights(named)
        planner = Planner(task)
    trajectory = planner.plan(vector)
    paced = planner.paced(trajectory)
    if as_json:
        print_json(plan_as_json(task.arm, paced) | {"cost": task.cost(trajectory, vector)})
    else:
        _show(task, paced, task.costs(trajectory), vector)


def _untaught(task: Task) -> Array:
    if task.scene.past is None:  # The learner is slow to load, and only a past needs it.
        return task.prior_weights
    from rrc_ros.teaching.learner import Learner

    return Learner(task).estimate.mean


def _angles(name: str, text: str) -> list[float]:
    try:
        angles = [float(angle) for angle in text.split(",")]
    except ValueError:
        angles = [math.nan]
    if not all(map(math.isfinite, angles)):
        raise InputError(f"Cannot read --{name} {text!r}; give radians, such as 0,-0.3,1.57.")
    return angles


def _show(task: Task, trajectory: Trajectory, terms: Array, weights: Array) -> None:
    from rich.table import Table

    hands = task.arm.poses(trajectory.positions).tool_position
    path = Table("time [s]", "hand [m]", "joints [rad]", box=None)
    for time, hand, q in zip(trajectory.times, hands, trajectory.positions, strict=True):
        path.add_row(f"{time:5.2f}", *(" ".join(f"{x:5.2f}" for x in row) for row in (hand, q)))
    costs = Table("term", "weight", "cost", box=None)
    for name, weight, cost in zip(("smoothness", *task.names), (1, *weights), terms, strict=True):
        costs.add_row(printable(name), f"{weight:.3g}", f"{weight * cost:.3f}")
    terminal().print(path, "", costs)
