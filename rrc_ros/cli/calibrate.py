"""`rrc calibrate`: a better profile from runs in which nobody touches the arm."""

from __future__ import annotations

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

from rrc_ros.cli.options import JsonOption, RobotOption, print_json, printable, terminal
from rrc_ros.errors import InputError

if TYPE_CHECKING:
    from rrc_ros.contact.calibration import Calibrated


def calibrate(
    files: Annotated[list[Path] | None, typer.Argument(help="CSV logs or bags.")] = None,
    robot: RobotOption = "panda",
    output: Annotated[
        Path, typer.Option(help="The profile to write. It must not exist yet.")
    ] = Path("calibrated.yaml"),
    since: Annotated[float, typer.Option(help="Use no sample before this time [s].")] = -math.inf,
    until: Annotated[float, typer.Option(help="Nor from this time on [s].")] = math.inf,
    topic: Annotated[str | None, typer.Option(help="Of the joint states in a bag.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the sign, payload, masses, offsets, friction and thresholds to untouched motion."""
    from rrc_ros.arm.model import load_arm
    from rrc_ros.arm.profile import save_profile
    from rrc_ros.contact import calibration
    from rrc_ros.records.recording import read_samples

    if not files:
        raise InputError("Give recordings of the untouched arm.")
    if output.exists() or not output.parent.is_dir():
        raise InputError(f"Give --output a new file in a folder that exists; not {output}.")
    arm = load_arm(robot)
    recordings = (read_samples(file, arm, topic) for file in files)
    result = calibration.calibrate(
        arm, ((s for s in samples if since <= s.time < until) for samples in recordings)
    )
    save_profile(result.profile, output)
    if as_json:
        print_json(asdict(result) | {"profile": str(output)})
    else:
        _show(result, output)


def _show(result: Calibrated, output: Path) -> None:
    table = Table("", "before", "after", box=None)
    sign = result.profile.effort.sign
    table.add_row("sign", f"{-sign if result.reversed_sign else sign:+}", f"{sign:+}")
    table.add_row("payload [kg]", f"{result.payload_before:.2f}", f"{result.payload:.2f}")
    table.add_row("residual [N m]", f"{result.residual_before:.2f}", f"{result.residual_after:.2f}")
    console = terminal()
    console.print(table)
    if result.reversed_sign:
        console.print("The torques opposed gravity, so their sign has been reversed.")
    if result.profile.effort.kind != "torque":
        console.print("An untouched run cannot show this effort's sign: check it with a push.")
    for need in result.needs:
        console.print(printable(need))
    console.print(printable(f"Wrote {output}; use it as --robot {output}"))
