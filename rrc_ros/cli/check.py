"""`rrc check`: test a running driver before anything moves."""

from typing import Annotated

import typer
from rich.table import Table
from rich.text import Text

from rrc_ros.cli._process import loading
from rrc_ros.cli._ros import require_ros
from rrc_ros.cli.options import (
    JsonOption,
    RobotOption,
    SceneOption,
    print_json,
    printable,
    terminal,
)
from rrc_ros.settings import validate

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def check(
    robot: RobotOption = "panda",
    scene: SceneOption = "tabletop",
    namespace: Annotated[str, typer.Option(help="The one that you will launch rrc in.")] = "",
    seconds: Annotated[float, typer.Option(min=1, max=60, help="How long to listen.")] = 3.0,
    use_sim_time: Annotated[bool, typer.Option("--use-sim-time", help="Follow /clock.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Test an untouched arm's topics, controller, rate, joint names, clock, sign and residual."""
    with loading():
        require_ros("check")
        from rrc_ros.nodes.bringup.graph import HardwareGraph
        from rrc_ros.nodes.tools.check import CheckNode
        from rrc_ros.nodes.tools.visit import visiting

    given = {"robot": robot, "scene": scene, "namespace": namespace, "use_sim_time": use_sim_time}
    with visiting(CheckNode, validate(HardwareGraph, given, "The options")) as node:
        findings = list(node.findings(seconds))
    failures = sum(finding.verdict == "failed" for finding in findings)

    table = Table(box=None, show_header=False)
    for name, verdict, detail, remedy in findings:
        table.add_row(
            Text(verdict, _COLOURS[verdict]), name, printable(f"{detail}\n{remedy}".strip())
        )
    ending = "Mend what failed before you enable the arm." if failures else "Nothing failed."
    terminal(as_json).print(table, "", ending)
    if as_json:
        print_json({"passed": not failures, "findings": [each._asdict() for each in findings]})
    raise typer.Exit(1 if failures else 0)
