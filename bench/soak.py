"""The live speed benchmark, for long enough to show whether memory and latency grow."""

from typing import Annotated

import typer

from bench.speed import live


def run(minutes: Annotated[float, typer.Option(min=live.SOAK)] = 20.0) -> dict[str, float]:
    """Push the live graph steadily for a long time."""
    return live.run(minutes)
