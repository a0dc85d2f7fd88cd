"""Injects faults into the live graph while the arm moves, and judges every command."""

from itertools import cycle, islice

import numpy as np
from rich.table import Table

from rrc_ros.cli._ros import require_ros
from rrc_ros.cli.options import terminal

_FAULTS_PER_KILL = 50  # Of each node. A restart takes as long as several other faults.


def run(count: int = 108, seed: int = 0) -> dict[str, float]:
    """Inject faults into the live graph while the arm moves, and judge every command."""
    require_ros("bench faults")
    from bench.faults.injector import faulty_graph

    console = terminal(True)
    with faulty_graph(seed) as injector:
        kills = [name for name in injector.faults if name.startswith("kill")]
        others = [name for name in injector.faults if name not in kills]
        kills *= max(count // _FAULTS_PER_KILL, 1)
        names = [*kills, *islice(cycle(others), max(count - 1 - len(kills), 0))]
        # A stop comes first, so that there is a lesson for the restarts to keep.
        shuffled = np.random.default_rng(seed).permutation(names)[: count - 1]
        for number, name in enumerate(["stop during a replan", *map(str, shuffled)], 1):
            injector.inject(name)
            console.print(f"{number:4} {name}: {injector.rig.status.reason or 'no hold'}")
    unsafe, commands = injector.unsafe_commands(), injector.rig.heard[injector.rig.command]
    table = Table("fault", "injected", box=None)
    for name, times in sorted(injector.injected.items()):
        table.add_row(name, str(times))
    console.print(table, *(f"{times} commands: {fault}." for fault, times in unsafe.items()))
    delays = 1000 * np.array(injector.delays)
    return {
        "faults_injected": injector.injected.total(),
        "commands_checked": len(commands),
        "unsafe_commands": unsafe.total(),
        "faults_learned_from": injector.learned_from,
        "faults_unnoticed": injector.unnoticed,
        "restarts_that_forgot": injector.forgotten,
        "stops_timed": len(delays),
        "stop_to_hold_p50_ms": np.percentile(delays, 50),
        "stop_to_hold_p99_ms": np.percentile(delays, 99),
    }
