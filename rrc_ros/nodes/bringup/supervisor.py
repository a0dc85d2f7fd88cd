"""Nodes as child processes that never outlive their parent, for machines without `launch`."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from rrc_ros.errors import RrcError
from rrc_ros.nodes.bringup.graph import NODE_ENVIRONMENT, NodeSpec

GRACE = 10.0
"""How long nodes have to finish their files before they are killed [s]."""


class Supervisor:
    """Starts nodes on entry and ends them on exit.

    Each writes its output to `logs/<module>.log`. Linux ends a node when the *thread* that
    started it ends, so enter and restart from the main thread.

    Attributes:
        processes: By module name.
    """

    def __init__(self, specs: Iterable[NodeSpec], logs: Path, namespace: str = "/") -> None:
        self.specs = {spec.module: spec for spec in specs}
        self.logs, self.namespace = logs, namespace
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Supervisor:
        try:
            for module in self.specs:
                self.restart(module)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def restart(self, module: str) -> None:
        """Start a node, killing it first if it is still there."""
        if old := self.processes.get(module):
            old.kill()
            old.wait()
        command = ["setpriv", "--pdeathsig", "TERM", sys.executable]
        command += ["-m", f"rrc_ros.nodes.{module}"]
        with self._log_path(module).open("ab") as log:
            self.processes[module] = subprocess.Popen(
                command + self.specs[module].ros_arguments(self.namespace),
                env=os.environ | NODE_ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches the parent alone, which ends each once.
            )

    def log(self, module: str) -> str:
        """All that a node has written."""
        return self._log_path(module).read_text(errors="replace")

    def check(self) -> None:
        """Raise, with its last words, if a node has ended."""
        for module, process in self.processes.items():
            if process.poll() is not None:
                last = "".join(self.log(module).strip().splitlines()[-1:])
                raise RrcError(f"The {module} node ended with status {process.returncode}. {last}")

    def close(self) -> None:
        """Ask every node to end, and kill those that have not after `GRACE` or a Ctrl-C."""
        try:
            for process in self.processes.values():
                process.terminate()
                process.send_signal(signal.SIGCONT)
            deadline = time.monotonic() + GRACE
            while time.monotonic() < deadline and any(
                process.poll() is None for process in self.processes.values()
            ):
                time.sleep(0.02)
        finally:
            for process in self.processes.values():
                process.kill()
                process.wait()

    def _log_path(self, module: str) -> Path:
        return self.logs / f"{module}.log"
