"""An application of subcommands, for `rrc` and for the benchmarks."""

import sys

import typer

from rrc_ros.cli.options import printable
from rrc_ros.errors import RrcError


def command_group(summary: str) -> typer.Typer:
    """An application that stays a group of subcommands even when it is given only one."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help=summary)(lambda: None)
    return app


def execute(app: typer.Typer, name: str) -> None:
    """Run `app`. What the user can mend ends it with one message and exit status 1."""
    try:
        app(prog_name=name)
    except (RrcError, OSError) as error:
        sys.exit(printable(f"{name}: {error}"))
