"""`rrc past`: what the state of the world says about what a person wants."""

from enum import Enum
from typing import Annotated, Any

import typer
from rich.console import Console

from rrc_ros.cli._process import loading
from rrc_ros.cli.options import JsonOption, RobotOption, print_json, terminal
from rrc_ros.errors import InputError

Start = Enum("Start", {"known": "known", "uniform": "uniform"})
Combine = Enum("Combine", {"additive": "additive", "bayesian": "bayesian"})
Prefer = Enum("Prefer", {"specified": "specified", "inferred": "inferred"})

_WORLDS = "room, train, apples, batteries_easy, batteries_hard, far_vase, detour, or a text map."


def past(
    world: Annotated[str, typer.Argument(help=_WORLDS, show_default=False)] = "",
    horizon: Annotated[
        int | None, typer.Option(help="States in the person's past; by default the world's own.")
    ] = None,
    temperature: Annotated[float, typer.Option(help="How noisily the person acts.")] = 1.0,
    start: Annotated[Start, typer.Option(help="Where the person began.")] = Start.known,
    combine: Annotated[
        Combine, typer.Option(help="How the specified reward joins in.")
    ] = Combine.additive,
    posterior: Annotated[bool, typer.Option("--posterior", help="Add 90% intervals.")] = False,
    baselines: Annotated[bool, typer.Option("--baselines", help="Add impact penalties.")] = False,
    prefer: Annotated[Prefer | None, typer.Option(help="Your answer to a conflict.")] = None,
    scene: Annotated[str, typer.Option(help="An arm's scene, in place of a gridworld.")] = "",
    robot: RobotOption = "panda",
    as_json: JsonOption = False,
) -> None:
    """Infer a person's reward from the state in which they left a gridworld or a scene."""
    with loading():
        from rrc_ros.grid.joined_reward import JoinedReward
        from rrc_ros.grid.report import report
        from rrc_ros.grid.worlds import load_world

    out = terminal(as_json)
    answer: Any = prefer and prefer.value
    if bool(world) == bool(scene):
        raise InputError(f"Give either --scene or a gridworld: {_WORLDS}")
    if scene:
        settings = (horizon, temperature, start, combine, posterior, baselines)
        if settings != (None, 1, Start.known, Combine.additive, False, False):
            raise InputError("With --scene, only --robot, --prefer and --json apply.")
        result = _on_arm(out, robot, scene, answer)
    else:
        case = load_world(world)
        reading = JoinedReward(case, case.rlsp(start.value, horizon, temperature), combine.value)
        result = report(out, reading, answer, posterior, baselines)
    if as_json:
        print_json(result)


def _on_arm(out: Console, robot: str, scene: str, answer: str | None) -> dict[str, Any]:
    from rrc_ros.arm.model import load_arm
    from rrc_ros.choice.feedback import Feedback
    from rrc_ros.grid.report import weights_table
    from rrc_ros.reward.past.feedback import scene_past
    from rrc_ros.reward.scene import load_scene
    from rrc_ros.reward.task import Task
    from rrc_ros.teaching.learner import Learner

    task = Task(load_arm(robot), load_scene(scene))
    learner = Learner(task)
    out.print(learner.learn(scene_past(task.scene)).sentence)
    if conflict := learner.conflict():
        out.print(conflict.prompt)
    if answer:
        if conflict is None:
            raise InputError("The past leaves the plan as it is, so there is nothing to prefer.")
        paths = conflict.paths if answer == "specified" else conflict.paths[::-1]
        out.print(learner.learn(Feedback(conflict.kind, paths=paths)).sentence)
    elif conflict:
        out.print("Answer with --prefer specified or --prefer inferred.")
    columns = {key: getattr(learner.estimate, key) for key in ("mean", "low", "high")}
    out.print(weights_table(task.names, {"specified": task.prior_weights, **columns}))
    return learner.lesson() | {"conflict": conflict and conflict.prompt}
