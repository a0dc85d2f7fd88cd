"""The executable `rrc_NAME`, which runs the node in the module NAME."""

import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path


def on_ending(handler: Callable[..., object] | signal.Handlers) -> None:
    """What to do at Ctrl-C and at SIGTERM."""
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, handler)


def leave_at_once(*_: object) -> None:
    """For a program that is still starting. An exception could surface inside any import."""
    os._exit(0)


def start() -> None:
    """A node's imports take seconds, and a Ctrl-C during them should be as clean as a later one."""
    on_ending(leave_at_once)
    import_module(f"rrc_ros.nodes.{Path(sys.argv[0]).name.removeprefix('rrc_')}").main()
