"""`rrc demo`: the whole ROS graph in real time, with a simulated arm."""

from __future__ import annotations

import signal
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rrc_ros.cli import _lesson
from rrc_ros.cli._process import handling, interrupt, loading
from rrc_ros.cli._ros import require_ros
from rrc_ros.cli.options import JsonOption, RobotOption, SceneOption, printable, terminal
from rrc_ros.settings import parse_weights, validate
from rrc_ros.sim.routine import hidden_weights, usual_wants

if TYPE_CHECKING:
    from rich.console import Console

    from rrc_ros.nodes.bringup.graph import SimulationGraph
    from rrc_ros.reward.task import Task


def demo(
    wants: _lesson.SceneWantsOption = None,
    interactive: Annotated[
        bool, typer.Option("--interactive", help="Teach it yourself, in a browser, until Ctrl-C.")
    ] = False,
    page: Annotated[
        bool, typer.Option("--console", help="Watch the simulated person's lesson in a browser.")
    ] = False,
    record: _lesson.RecordOption = "",
    rule: _lesson.RuleOption = "bayes",
    profile: _lesson.ProfileOption = "",
    seed: _lesson.SeedOption = 0,
    robot: RobotOption = "panda",
    scene: SceneOption = "tabletop",
    as_json: JsonOption = False,
) -> None:
    """Watch a simulated person teach a simulated arm, on a live ROS 2 graph."""
    with loading():
        require_ros("demo")
        from rrc_ros.nodes.bringup.graph import SimulationGraph
        from rrc_ros.planning.planner import Planner
        from rrc_ros.reward.scene import load_scene

    wants = usual_wants(load_scene(scene).name) if wants is None else wants
    person = bool(parse_weights(wants)) and not interactive
    given = {"robot": robot, "scene": scene, "rule": rule, "profile": profile, "seed": seed}
    given |= {"wants": wants, "record": record, "person": person}
    given |= {"console": interactive or page, "repeat": interactive, "use_sim_time": True}
    options = validate(SimulationGraph, given, "The options")
    task = options.verify()
    planner, console = Planner(task), terminal(as_json)
    planner.plan(task.prior_weights)  # If there is no safe plan, say so before anything starts.
    if not interactive:
        _lesson.introduce(wants, as_json)
    taught, lesson = perform(options, console)
    hidden = None if interactive else hidden_weights(task, wants)
    _lesson.conclude(task, taught, lesson, hidden, record, as_json)


def perform(options: SimulationGraph, console: Console) -> tuple[Task, dict[str, Any]]:
    """Run the graph and tell its story. Returns its task as it ended, and its lesson."""
    from rrc_ros.nodes.bringup.network import private_network
    from rrc_ros.nodes.bringup.supervisor import Supervisor
    from rrc_ros.nodes.tools.demo_operator import DemoOperator
    from rrc_ros.nodes.tools.visit import visiting

    def say(time: float, line: str) -> None:
        console.print(printable(f"{time:5.1f} s  {line}"), soft_wrap=True)

    def note_ending(*_: object) -> None:
        if interrupts:
            interrupt()
        interrupts.append(True)  # The first waits for `check`, so that rclpy is left whole.

    def check() -> None:
        if interrupts:
            raise KeyboardInterrupt
        nodes.check()

    interrupts: list[bool] = []
    marks_trials = options.study or options.record
    specs = [spec for spec in options.nodes() if marks_trials or spec.module != "study"]
    with (
        handling(signal.SIGINT, note_ending),
        handling(signal.SIGTERM, note_ending),
        private_network() as network,
        TemporaryDirectory(prefix="rrc-") as logs,
        visiting(lambda: DemoOperator(say), options) as operator,
        Supervisor(specs, Path(logs), options.namespace) as nodes,
    ):
        console.print(
            f"Starting {len(nodes.processes)} nodes in /{options.namespace}, "
            f"with ROS_DOMAIN_ID={network['ROS_DOMAIN_ID']}, on this machine only."
        )
        operator.check = check
        operator.follow_scene(lambda _: None)
        if options.repeat or options.study:
            with suppress(KeyboardInterrupt):
                operator.watch()
        else:
            operator.teach()
        lesson = operator.lesson()
        return operator.task, lesson
