"""How fast rrc plans, learns and answers a push."""

from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer


class Part(str, Enum):
    """Each is a module here with a `run` function."""

    planner = "planner"
    learner = "learner"
    live = "live"


def run(
    part: Annotated[list[Part] | None, typer.Option(help="Run only this; may be repeated.")] = None,
    problems: Annotated[int, typer.Option(min=2, help="Planning problems for each arm.")] = 50,
    seed: Annotated[int, typer.Option(min=0, help="Of the planning problems.")] = 0,
    tesseract: Annotated[bool, typer.Option(help="Install Tesseract, and run it.")] = True,
    plot: Annotated[Path | None, typer.Option(help="Draw the planners' times here.")] = None,
) -> dict[str, float]:
    """How fast rrc plans, learns and answers a push."""
    figures = {}
    for each in part or Part:
        arguments = (problems, seed, tesseract, plot) if each is Part.planner else ()
        figures |= import_module(f"{__name__}.{each.value}").run(*arguments)
    return figures
