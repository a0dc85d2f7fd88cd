"""Hits, grabs, objects, loads and people around the arm, with forces taken from the physics."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, repeat

import numpy as np

from bench.contact import recorded
from harness.contact_cases import CASES, Measured, bump_beside, grab, landing, with_bystander
from harness.trial import DISTRIBUTIONS, ROBOTS, Trial, random_task
from rrc_ros.cli.options import terminal

HAND_LIMIT = 140.0
"""The most that ISO/TS 15066 allows on a trapped hand [N]."""

_COUNTS = ("hits_missed", "moved_into_person", "overpowered")
_LARGEST = ("hold_step_mrad", "held_force_n", "free_speed", "load_drift_m")


def run(cases: int = 390, beside: int = 60, seed: int = 0) -> dict[str, float]:
    """Hit, grab, obstruct, load and push each arm at random; and obstruct it `beside` a person."""
    values = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        landings = pool.map(fastest_landing, ROBOTS)
        usual = pool.map(measure, range(cases), repeat(seed))
        for measured in chain(usual, pool.map(measure_beside, range(beside), repeat(seed))):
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


def measure(index: int, seed: int) -> Measured:
    """One case; nothing if the arm never met what was prepared for it."""
    return _measure(CASES[index % len(CASES)], index, np.random.default_rng([seed, index]))


def measure_beside(index: int, seed: int) -> Measured:
    """Likewise, of an object beside a person."""
    return _measure(bump_beside, index, np.random.default_rng([seed, index, 1]))


def _measure(case: Callable[..., Measured], index: int, random: np.random.Generator) -> Measured:
    speed = random.choice([0.25, 1.0] if case is grab else [0.1, 0.25, 0.25, 0.5, 1.0, 1.0])
    task = random_task(ROBOTS[index % len(ROBOTS)], random)
    task = with_bystander(task, random) if case is bump_beside else task
    trial = Trial(task, speed, index, random.choice(DISTRIBUTIONS))
    measured = case(trial, random)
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
