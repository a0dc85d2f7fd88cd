"""Pick, carry and place in PyBullet, beside a person who walks about and teaches."""

from __future__ import annotations

import math
import os
from collections import Counter
from functools import partial
from itertools import product

import numpy as np

from bench.tasks.live import pose_to_brake
from bench.tasks.session import TAUGHT, Outcome, session
from rrc_ros.cli.options import printable, terminal
from rrc_ros.errors import RrcError
from rrc_ros.records.parallel import Failure, gather

WANTS = (
    *("stove=8,cup=3", "slow=15,cup=3", "counter=-6"),
    *("cook=8,cup=6", "slow=15,stove=6", "counter=5,cup=8"),
    *("stove=6,counter=-4", "slow=10,counter=-4", "stove=15"),
)


def run(
    cycles: int = 30,
    robots: str = "panda,iiwa_gripper",
    seed: int = 0,
    live: bool = True,
    jobs: int = os.cpu_count() or 1,
) -> dict[str, float]:
    """Pick, carry and place beside a person who walks and teaches; so many cycles on each arm."""
    seeds = range(seed, seed + math.ceil(cycles / (TAUGHT + 1)))
    work = [partial(_told, robot, each) for each, robot in product(seeds, robots.split(","))]
    outcomes = gather(work, jobs, lambda: None)
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            raise RrcError(outcome.reason)
    # The live part comes last, since a fork is not safe once DDS has run.
    return _figures(outcomes) | (pose_to_brake(seed=seed) if live else {})


def _told(robot: str, seed: int) -> Outcome:
    """One session, with a line about it and one for each thing that went wrong."""
    outcome = session(robot, wants := WANTS[seed % len(WANTS)], seed)
    before, after = outcome.regrets
    line = f"{robot}, seed {seed}, {wants}: regret {before:.3f} -> {after:.3f}"
    if np.isfinite(outcome.speeds).all():
        line += ", beside the person {:.3f} -> {:.3f} m/s".format(*outcome.speeds)
    terminal(True).print(printable("\n  ".join([line, *outcome.notes])), soft_wrap=True)
    return outcome


def _figures(outcomes: list[Outcome]) -> dict[str, float]:
    counts = sum((outcome.counts for outcome in outcomes), Counter[str]())
    cycles = counts["completed"] + counts["failed"]
    regrets = np.array([outcome.regrets for outcome in outcomes])
    slowed = [after / before for before, after in (o.speeds for o in outcomes) if before > 0]
    time, way = np.max([outcome.short for outcome in outcomes], axis=0)
    return {
        "cycles": cycles,
        "completed": counts["completed"] / cycles,
        "faults": counts["faults"],
        "touches_while_moving": counts["touches_while_moving"],
        "regret_ratio_last_cycle": regrets[:, 1].sum() / regrets[:, 0].sum(),
        "regret_ratio_worst_session": (regrets[:, 1] / regrets[:, 0]).max(),
        "speed_near_over_untaught": np.mean(slowed) if slowed else math.nan,
        "speed_near_worst_session": max(slowed, default=math.nan),
        "short_move_s": time,
        "short_move_way_over_straight": way,
        "misplaced_worst_mm": 1000 * max(each for o in outcomes for each in o.misplaced),
        **{key: counts[key] for key in ("pushes", "pushes_felt", "phantom_touches")},
        **{key: counts[key] for key in ("asked_holds", "waits")},
    }
