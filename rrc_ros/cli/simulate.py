"""`rrc simulate`: the demo's lesson with no ROS, as fast as it can run."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from rrc_ros.cli import _lesson
from rrc_ros.cli._process import loading
from rrc_ros.cli.options import JsonOption, RobotOption, SceneOption, printable, terminal
from rrc_ros.settings import parse_weights
from rrc_ros.sim.routine import RUNS, hidden_weights, usual_wants
from rrc_ros.sim.styles import DEFAULT_STYLE, STYLES


def simulate(
    wants: _lesson.SceneWantsOption = None,
    style: Annotated[
        str, typer.Option(help=f"How the person pushes: {', '.join(STYLES)}, or file.py:Class.")
    ] = DEFAULT_STYLE,
    runs: Annotated[int, typer.Option(min=1, max=100, help="Of the task, at most.")] = RUNS,
    record: _lesson.RecordOption = "",
    rule: _lesson.RuleOption = "bayes",
    profile: _lesson.ProfileOption = "",
    seed: _lesson.SeedOption = 0,
    robot: RobotOption = "panda",
    scene: SceneOption = "tabletop",
    as_json: JsonOption = False,
) -> None:
    """Let a simulated person teach a simulated arm, with no ROS. With --wants "" nobody does."""
    with loading():
        from rrc_ros.arm.model import load_arm
        from rrc_ros.bags.recorder import BagRecorder
        from rrc_ros.geometry.steps import check_steps
        from rrc_ros.planning.planner import Planner
        from rrc_ros.reward.scene import load_scene
        from rrc_ros.reward.task import Task
        from rrc_ros.sim.lesson import Simulation
        from rrc_ros.sim.own_people import make_person
        from rrc_ros.teaching.learner import Learner
        from rrc_ros.teaching.lesson import Update
        from rrc_ros.teaching.profiles import Profile

    task, console = Task(load_arm(robot), load_scene(scene)), terminal(as_json)
    check_steps(task.scene.steps, task.arm, task.layout)
    wants = usual_wants(task.scene.name) if wants is None else wants
    hidden, learner, planner = hidden_weights(task, wants), Learner(task, rule, seed), Planner(task)
    planner.plan(learner.estimate.mean)  # If there is no safe plan, say so before anything starts.
    person = make_person(task, hidden, style, seed) if parse_weights(wants) else None
    _lesson.introduce(wants, as_json)
    memory = Profile(profile, task.arm) if profile else None

    def tell(time: float, news: Update | str) -> None:
        if isinstance(news, Update):
            weights = news.estimate.items()
            news = f"{news.sentence} ({', '.join(f'{name} {w:.1f}' for name, w in weights)})"
        console.print(printable(f"{time:5.1f} s  {news}"), soft_wrap=True)

    with BagRecorder(Path(record).expanduser(), task) if record else nullcontext() as bag:
        simulation = Simulation(learner, person, seed, bag, profile=memory)
        for refusal in simulation.loop.pipeline.left_out:
            console.print(printable(refusal))
        simulation.loop.listener = tell
        simulation.teach(runs)
    effort = simulation.loop.interpreter.effort
    totals = {"runs": simulation.runs, "pushes": effort.pushes, "stops": effort.stops}
    _lesson.conclude(task, learner.task, learner.lesson() | totals, hidden, record, as_json)
