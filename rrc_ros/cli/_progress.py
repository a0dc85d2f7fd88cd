"""The progress bar of a long command."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import Progress

from rrc_ros.cli.options import terminal


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes each further share of the work. Only a terminal shows it."""
    errors = terminal(True)
    # It has no thread of its own, since workers are forked.
    with Progress(
        console=errors,
        transient=True,
        auto_refresh=False,
        speed_estimate_period=3600,
        disable=not errors.is_terminal,
    ) as progress:
        bar = progress.add_task(title, total=1.0)
        yield lambda share: progress.update(bar, advance=share, refresh=True)
