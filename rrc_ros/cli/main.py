"""The `rrc` command: each module of this package is a subcommand."""

import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from rrc_ros import cli
from rrc_ros.cli.options import printable
from rrc_ros.errors import RrcError

SUBCOMMANDS = [
    name
    for _, name, _ in pkgutil.iter_modules(cli.__path__)
    if name not in ("main", "options") and not name.startswith("_")
]


def command_group(summary: str) -> typer.Typer:
    """An application that stays a group of subcommands even when it is given only one."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help=summary)(lambda: None)
    return app


def needed(names: Sequence[str]) -> Sequence[str]:
    """The one of `names` on the command line, to spare the others' imports; else all of them."""
    return [name for name in sys.argv[1:2] if name in names] or names


def execute(app: typer.Typer, name: str) -> None:
    """Run `app`. What the user can mend ends it with one message and exit status 1."""
    try:
        app(prog_name=name)
    except (RrcError, OSError) as error:
        sys.exit(printable(f"{name}: {error}"))


def main() -> None:
    """The entry point of `rrc`."""
    app = command_group("Teach a robot arm by pushing, stopping and advising it.")
    for name in needed(SUBCOMMANDS):
        module = import_module(f"{cli.__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    execute(app, "rrc")
