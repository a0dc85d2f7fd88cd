"""Hits, grabs, objects, loads and people around the arm, with forces taken from the physics."""

from __future__ import annotations

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

import numpy as np

from bench.contact import recorded
from harness.contact_cases import CASES, Measured, grab, landing
from harness.trial import DISTRIBUTIONS, ROBOTS, Trial, random_task
from rrc_ros.cli.options import terminal

HAND_LIMIT = 140.0
"""The most that ISO/TS 15066 allows on a trapped hand [N]."""

_COUNTS = ("hits_missed", "moved_into_person", "overpowered")
_LARGEST = ("hold_step_mrad", "held_force_n", "free_speed", "load_drift_m")


def run(cases: int = 390, seed: int = 0) -> dict[str, float]:
    """Hit, grab, obstruct, load and push each arm at random, and measure what it does."""
    values = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        landings = pool.map(fastest_landing, ROBOTS)
        for measured in pool.map(measure, range(cases), repeat(seed)):
            for name, value in measured.items():
                values[name].append(value)
    terminal(True).print(", ".join(f"{name}: {len(each)} cases" for name, each in values.items()))
    figures = {"cases": len(values["hold_step_mrad"])}
    for name, each in values.items():
        figures[name] = (sum if name in _COUNTS else max if name in _LARGEST else np.mean)(each)
    for robot, (peak, fastest) in zip(ROBOTS, landings, strict=True):
        figures["hand_peak_n"] = max(peak, figures.get("hand_peak_n", 0))
        figures[f"safe_approach_{robot}"] = fastest
    simulated, real = figures["pushes_taught"], recorded.pushes_taught()
    shares = {"pushes_taught_simulated": simulated, "pushes_taught_jaco": real}
    return figures | shares | {"pushes_taught": min(simulated, real)}


def set_up(index: int, seed: int) -> tuple[Trial, np.random.Generator]:
    """The arm, task, speed and controller of one case."""
    random, case = np.random.default_rng([seed, index]), CASES[index % len(CASES)]
    speed = random.choice([0.25, 1.0] if case is grab else [0.1, 0.25, 0.25, 0.5, 1.0, 1.0])
    task = random_task(ROBOTS[index % len(ROBOTS)], random)
    return Trial(task, speed, index, random.choice(DISTRIBUTIONS)), random


def measure(index: int, seed: int) -> Measured:
    """One case; nothing if the arm never met what was prepared for it."""
    trial, random = set_up(index, seed)
    measured = CASES[index % len(CASES)](trial, random)
    aborted = trial.robot.controller.aborts > 0
    return measured and measured | {"hold_step_mrad": 1000 * trial.jump, "overpowered": aborted}


def fastest_landing(robot: str) -> tuple[float, float]:
    """The peak on a hand at the default `speed` [N], and the fastest safe approach tried [m/s]."""
    tried, safe = {speed: landing(robot, speed) for speed in np.arange(2, 9) / 8}, 0.0
    for met, peak in tried.values():
        if peak > HAND_LIMIT:
            break
        safe = met
    return tried[0.25][1], safe
