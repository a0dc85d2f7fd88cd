"""Injects faults while the arm moves, into the live graph and into the loop without ROS."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice

import numpy as np
from rich.table import Table

from rrc_ros.cli._ros import require_ros
from rrc_ros.cli.options import terminal

_FAULTS_PER_KILL = 50  # Of each node. A restart takes as long as several other faults.
_SHARES = {"track": 0.6, "driver": 0.2, "gripper": 0.08, "model": 0.12}
_FAULTS_PER_VISIT = 4  # A visit with a sound tracker is no fault, and is not counted as one.


def run(count: int = 108, offline: int = 1000, seed: int = 0) -> dict[str, float]:
    """Inject `count` faults into the live graph and `offline` without ROS; judge every command."""
    if count:
        require_ros("bench faults")
    tally, injected, figures = Counter[str](), Counter[str](), {}
    # The live part comes last, since a fork is not safe once DDS has run.
    figures |= _offline(offline, seed, tally, injected) if offline else {}
    figures |= _live(count, seed, tally, injected) if count else {}
    table = Table("fault", "injected", box=None)
    for name, times in sorted(injected.items()):
        table.add_row(name, str(times))
    unsafe = {fault: times for fault, times in tally.items() if fault.startswith("unsafe")}
    terminal(True).print(table, *(f"{times} commands {fault}." for fault, times in unsafe.items()))
    return {
        "faults_injected": injected.total(),
        "faults_injected_live": count,
        "commands_checked": tally["commands"],
        "unsafe_commands": sum(unsafe.values()),
        "faults_learned_from": tally["learned_from"],
        "faults_unnoticed": tally["unnoticed"],
    } | figures


def _live(count: int, seed: int, tally: Counter[str], injected: Counter[str]) -> dict[str, float]:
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
    injected.update(injector.injected)
    tally.update({f"unsafe: {fault}": n for fault, n in injector.unsafe_commands().items()})
    tally.update(learned_from=injector.learned_from, unnoticed=injector.unnoticed)
    tally.update(commands=len(injector.rig.heard[injector.rig.command]))
    delays = 1000 * np.array(injector.delays)
    return {
        "restarts_that_forgot": injector.forgotten,
        "stops_timed": len(delays),
        "stop_to_hold_p50_ms": np.percentile(delays, 50),
        "stop_to_hold_p99_ms": np.percentile(delays, 99),
    }


def _offline(
    count: int, seed: int, tally: Counter[str], injected: Counter[str]
) -> dict[str, float]:
    from bench.faults import gripper, language, tracks
    from harness.trial import ROBOTS

    random, drawn = np.random.default_rng(seed), {}
    kinds = (tracks.TRACK_FAULTS, tracks.DRIVER_FAULTS, gripper.GRIPPER_FAULTS, language.possible())
    for (part, share), faults in zip(_SHARES.items(), kinds, strict=True):
        drawn[part] = list(islice(cycle(faults), round(share * count)))
        injected.update(f"{part} {fault}, without ROS" for fault in drawn[part])
    visits = [f"{part} {fault}" for part in ("track", "driver") for fault in drawn[part]]
    visits += ["track sound"] * (len(drawn["track"]) // _FAULTS_PER_VISIT)
    shares = [each.tolist() for each in np.array_split(random.permutation(visits), len(ROBOTS))]
    seeds = random.integers(2**31, size=count + len(ROBOTS)).tolist()
    with ProcessPoolExecutor() as pool:
        grips = pool.map(gripper.inject, cycle(gripper.ROBOTS), drawn["gripper"], seeds)
        walks = list(pool.map(tracks.inject, ROBOTS, shares, seeds))
    for counted in (*grips, *(each for each, _ in walks), language.inject(drawn["model"], seed)):
        tally.update(counted)
    gaps = [gap for _, each in walks for gap in each]
    return {
        "visits": len(gaps),
        "touches_while_moving": tally["touches"],
        "least_gap_while_moving_m": min(gaps, default=np.nan),
        "needless_holds": tally["needless_holds"],
    }
