"""`rrc feature`: learn a feature from traces, and write learned features into a scene file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rrc_ros.cli._process import loading
from rrc_ros.cli.options import RobotOption, SceneOption, printable, terminal
from rrc_ros.errors import InputError
from rrc_ros.settings import plain

if TYPE_CHECKING:
    from rrc_ros.teaching.pipeline import Pipeline

app = typer.Typer(
    help="Learn a feature from traces, or export those learned.", no_args_is_help=True
)


@app.command()
def fit(
    name: Annotated[str, typer.Argument(help="Of the new feature.")],
    traces: Annotated[
        list[Path], typer.Argument(help="CSV files of `time, q1…`, each from best to worst.")
    ],
    profile: Annotated[str | None, typer.Option(help="Keep the traces in this profile.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write the scene, with the feature.")] = None,
    robot: RobotOption = "panda",
    scene: SceneOption = "tabletop",
) -> None:
    """Fit a feature to traces. Five are enough."""
    with loading():
        from rrc_ros.bags.logs import read_trajectory
        from rrc_ros.choice.feedback import Feedback

    if not (profile or out):
        raise InputError("Say where the feature goes: --profile NAME, or --out SCENE.yaml.")
    pipeline = _pipeline(robot, scene, profile)
    paths = [read_trajectory(path, pipeline.learner.task.arm) for path in traces]
    status, update = pipeline.give(Feedback.trace(paths, name, source="file"))
    if status != "learned":
        raise InputError(update.sentence)
    terminal().print(printable(update.sentence))
    if out:
        _write(pipeline, scene, out)


@app.command()
def export(
    profile: Annotated[str, typer.Argument(help="A profile's name, or its file.")],
    out: Annotated[Path, typer.Argument(help="The scene file to write.")],
    robot: RobotOption = "panda",
    scene: SceneOption = "tabletop",
) -> None:
    """Write a copy of the scene that lists the features which a profile has learned."""
    from rrc_ros.teaching.profiles import Profile

    Profile(profile)  # Without an arm, a mistyped name is refused and not created.
    _write(_pipeline(robot, scene, profile), scene, out)


def _pipeline(robot: str, scene: str, profile: str | None) -> Pipeline:
    from rrc_ros.arm.model import load_arm
    from rrc_ros.reward.scene import load_scene
    from rrc_ros.reward.task import Task
    from rrc_ros.teaching.learner import Learner
    from rrc_ros.teaching.pipeline import Pipeline
    from rrc_ros.teaching.profiles import Profile

    task = Task(load_arm(robot), load_scene(scene))
    pipeline = Pipeline(Learner(task), Profile(profile, task.arm) if profile else None)
    for reason in pipeline.left_out:
        terminal().print(printable(reason))
    return pipeline


def _write(pipeline: Pipeline, scene: str, out: Path) -> None:
    """The user's own file with its comments, and the learned features added."""
    from ruamel.yaml import YAML

    from rrc_ros.resources import find_config
    from rrc_ros.reward.scene import load_scene

    learned = {
        name: entry.feature(name).model_dump(mode="json", exclude_defaults=True)
        | {"type": entry.type, "prior": entry.prior.model_dump()}
        for name, entry in pipeline.learner.task.scene.features.items()
        if entry.learned
    }
    if not learned:
        raise InputError("No feature has been learned that fits this scene.")
    if out.exists():
        raise InputError(f"{out} exists already; name a new file.")
    yaml = YAML()
    yaml.default_flow_style, yaml.width = None, 100
    content = yaml.load(find_config("scene", scene).read_bytes())
    key = next((key for key in content if plain(key) == "features"), "features")
    content[key] = content.get(key) or {}
    content[key].update(learned)
    yaml.dump(content, out)
    try:
        load_scene(out)
    except InputError as error:
        out.unlink()
        raise InputError(f"{error} Write it beside the scene, whose files it names.") from error
    terminal().print(printable(f"{out} has the features {', '.join(learned)}."))
