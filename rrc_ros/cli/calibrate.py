"""`rrc calibrate`: a better profile from runs in which nobody touches the arm."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from rrc_ros.cli._process import loading
from rrc_ros.cli._ros import require_ros
from rrc_ros.cli.options import JsonOption, RobotOption, print_json, printable, terminal
from rrc_ros.errors import InputError
from rrc_ros.settings import validate

if TYPE_CHECKING:
    from rrc_ros.arm.model import Arm
    from rrc_ros.contact.calibration import Calibrated
    from rrc_ros.contact.events import Sample


def calibrate(
    files: Annotated[list[Path] | None, typer.Argument(help="CSV logs or bags.")] = None,
    robot: RobotOption = "panda",
    output: Annotated[
        Path, typer.Option(help="The profile to write. It must not exist yet.")
    ] = Path("calibrated.yaml"),
    since: Annotated[float, typer.Option(help="Use no sample before this time [s].")] = -math.inf,
    until: Annotated[float, typer.Option(help="Nor from this time on [s].")] = math.inf,
    topic: Annotated[str | None, typer.Option(help="Of the joint states, among several.")] = None,
    live: Annotated[
        float | None,
        typer.Option(min=1, max=600, metavar="SECONDS", help="Listen to the running driver."),
    ] = None,
    namespace: Annotated[str, typer.Option(help="With --live: the driver's.")] = "",
    scene: Annotated[str, typer.Option(help="With --live: one that the arm reaches.")] = "tabletop",
    as_json: JsonOption = False,
) -> None:
    """Fit the sign, payload, masses, offsets, friction and thresholds to untouched motion."""
    with loading():
        from rrc_ros.arm.model import load_arm
        from rrc_ros.arm.profile import save_profile
        from rrc_ros.bags.recording import read_samples
        from rrc_ros.contact import calibration

    if bool(files) == (live is not None):
        raise InputError("Give either recordings of the untouched arm, or --live SECONDS.")
    if output.exists() or not output.parent.is_dir():
        raise InputError(f"Give --output a new file in a folder that exists; not {output}.")
    recordings: Iterable[Iterable[Sample]]
    if live is None:
        arm = load_arm(robot)
        recordings = (read_samples(file, arm, topic) for file in files or ())
    else:
        terminal(True).print(f"Listening for {live:g} s, or until Ctrl-C. Move the arm, untouched.")
        arm, *recordings = _listen(live, robot=robot, scene=scene, namespace=namespace)
    result = calibration.calibrate(
        arm, ((s for s in samples if since <= s.time < until) for samples in recordings)
    )
    save_profile(result.profile, output)
    if as_json:
        print_json(asdict(result) | {"profile": str(output)})
    else:
        _show(result, output)


def _listen(seconds: float, **options: str) -> tuple[Arm, list[Sample]]:
    require_ros("calibrate --live")
    from rrc_ros.nodes.bringup.graph import HardwareGraph
    from rrc_ros.nodes.tools.listener import ListenerNode
    from rrc_ros.nodes.tools.visit import visiting

    with visiting(ListenerNode, validate(HardwareGraph, options, "The options")) as node:
        return node.arm, node.collect(seconds)


def _show(result: Calibrated, output: Path) -> None:
    table = Table("", "before", "after", box=None)
    sign = result.profile.effort.sign
    table.add_row("sign", f"{-sign if result.reversed_sign else sign:+}", f"{sign:+}")
    table.add_row("payload [kg]", f"{result.payload_before:.2f}", f"{result.payload:.2f}")
    table.add_row("residual [N m]", f"{result.residual_before:.2f}", f"{result.residual_after:.2f}")
    console = terminal()
    console.print(table)
    if result.reversed_sign:
        console.print(
            "The torques opposed gravity, so their sign has been reversed. If the arm hangs "
            "upside down, set `gravity` instead, and calibrate again."
        )
    if result.profile.effort.kind != "torque":
        console.print("An untouched run cannot show this effort's sign: check it with a push.")
    for time in result.touches:
        console.print(f"Left out a run in which something touched the arm, at {time:.1f} s.")
    for time in result.jolts:
        console.print(
            f"The new profile still feels a jolt at {time:.1f} s; it was too hard to hide."
        )
    for need in result.needs:
        console.print(printable(need), soft_wrap=True)
    console.print(printable(f"Wrote {output}; give it as --robot."), soft_wrap=True)
