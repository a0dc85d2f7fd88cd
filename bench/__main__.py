"""`python -m bench NAME`: each module here that defines `run` is a benchmark."""

import inspect
import math
import pkgutil
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from rich.table import Table

import bench
from rrc_ros.cli._app import command_group, execute
from rrc_ros.cli._process import interruptible
from rrc_ros.cli.options import JsonOption, print_json, terminal


def as_command(run: Callable[..., dict[str, float]]) -> Callable[..., None]:
    """`run`, with a `--json` option beside its own, printing the figures that it returns."""

    def command(as_json: bool, **options: Any) -> None:
        figures = {name: float(value) for name, value in run(**options).items()}
        if as_json:  # JSON has no NaN or infinity.
            print_json(
                {"figures": {k: v if math.isfinite(v) else None for k, v in figures.items()}}
            )
            return
        table = Table("figure", "value", box=None)
        for name, value in figures.items():
            table.add_row(name, f"{value:.4g}")
        terminal().print(table)

    own = inspect.signature(run, eval_str=True).parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    as_json = inspect.Parameter("as_json", keyword, default=False, annotation=JsonOption)
    command.__signature__ = inspect.Signature([*own, as_json])  # type: ignore[attr-defined]
    command.__annotations__ = {option.name: option.annotation for option in (*own, as_json)}
    return command


def main() -> None:
    """Run the benchmark named on the command line."""
    app = command_group("Measure rrc. The method of each benchmark is in docs/benchmarks.")
    modules = [module.name for module in pkgutil.iter_modules(bench.__path__)]
    names = [name for name in modules if not name.startswith("_")]
    for name in [name for name in sys.argv[1:2] if name in names] or names:  # Spare the imports.
        module = import_module(f"bench.{name}")
        if hasattr(module, "run"):
            app.command(name, help=module.run.__doc__ or module.__doc__)(as_command(module.run))
    execute(app, "python -m bench")


if __name__ == "__main__":
    with interruptible():
        main()
