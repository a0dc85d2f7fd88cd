"""Options and output that the commands share."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console

RobotOption = Annotated[str, typer.Option(help="A shipped robot or a YAML profile.")]
SceneOption = Annotated[str, typer.Option(help="A shipped scene or a YAML file.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def terminal(as_json: bool = False) -> "Console":
    """Where a command speaks to people. Markup is off, so that users' names stay text."""
    from rich.console import Console  # A script that asks for JSON need not wait for it.

    return Console(stderr=as_json, markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    """`text` with its control characters spelled out, so that a file cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def print_json(result: Mapping[str, object]) -> None:
    """Write the one object that `--json` promises."""
    print(json.dumps(result, allow_nan=False))
