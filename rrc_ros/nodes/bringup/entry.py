"""The executable `rrc_NAME`, which runs the node in the module NAME."""

import signal
import sys
from importlib import import_module
from pathlib import Path


def start() -> None:
    """A node's imports take seconds, and a Ctrl-C during them should be as clean as a later one."""
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: sys.exit())
    import_module(f"rrc_ros.nodes.{Path(sys.argv[0]).name.removeprefix('rrc_')}").main()
