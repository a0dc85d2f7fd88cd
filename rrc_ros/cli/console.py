"""`rrc console`: the browser page, for a graph that is already running."""

import os
import sys
from typing import Annotated

import typer

from rrc_ros.cli._process import loading
from rrc_ros.cli._ros import require_ros
from rrc_ros.cli.options import RobotOption, SceneOption
from rrc_ros.settings import validate


def console(
    robot: RobotOption = "panda",
    scene: SceneOption = "tabletop",
    sim: Annotated[bool, typer.Option("--sim", help="Join the graph of sim.launch.py.")] = False,
    namespace: Annotated[str, typer.Option(help="The graph's, if you gave it one.")] = "",
    port: Annotated[int, typer.Option(help="On 127.0.0.1; the next free one if taken.")] = 8080,
) -> None:
    """Serve the page that shows a running arm and lets you teach it, until Ctrl-C."""
    with loading():
        require_ros("console")
        from rrc_ros.nodes.bringup.graph import HardwareGraph, SimulationGraph
        from rrc_ros.nodes.bringup.network import loopback
        from rrc_ros.nodes.console import main

    given = {"robot": robot, "scene": scene, "port": port}
    given |= {"namespace": namespace} if namespace else {}
    options = validate(SimulationGraph if sim else HardwareGraph, given, "The options")
    if options.local:
        os.environ.update(loopback(os.environ.get("RMW_IMPLEMENTATION", "")))
    sys.argv[1:] = options.node("console", port=port).ros_arguments(options.namespace)
    main()
