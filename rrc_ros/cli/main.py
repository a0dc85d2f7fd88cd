"""The `rrc` command: each module of this package is a subcommand."""

import pkgutil
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.resources import files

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
    for name in SUBCOMMANDS:
        if [name] != sys.argv[1:2]:  # Only listed, which is no reason to import it.
            app.command(name, help=_summary(name))(lambda: None)
            continue
        # Ctrl-C within an import would print a traceback, and there is nothing to clean up yet.
        handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
        module = import_module(f"{cli.__name__}.{name}")
        signal.signal(signal.SIGINT, handler)
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    execute(app, "rrc")


def _summary(name: str) -> str:
    """What follows the command's name in the first line of its module."""
    first = (files(cli) / f"{name}.py").read_text(encoding="utf-8").partition("\n")[0]
    summary = first.strip('"').partition(": ")[2]
    return summary[0].upper() + summary[1:]
