"""`rrc figure`: what each type of feedback says, on a gridworld."""

from pathlib import Path
from typing import Annotated

import typer

from rrc_ros.cli._process import loading
from rrc_ros.cli.options import terminal
from rrc_ros.errors import InputError


def figure(
    output: Annotated[Path, typer.Argument(help="A .png, .pdf or .svg file.")] = Path("figure.png"),
) -> None:
    """Draw the choices, grounding and feasible rewards of each type of feedback."""
    with loading():
        from rrc_ros.grid.figure import draw_figure
        from rrc_ros.grid.rug import RugWorld

    if output.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"Cannot draw {output}; name a .png, .pdf or .svg file.")
    draw_figure(RugWorld()).savefig(output, dpi=100)
    terminal().print(f"Drew {output}.")
