"""One person's session: five cycles in which they teach, and one in which they only watch."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from bench.tasks.judge import JudgedSimulation
from bench.tasks.problems import Cycle, random_cycle, random_kitchen
from rrc_ros.arm.model import load_arm
from rrc_ros.execution.executor import TICK
from rrc_ros.records.measures import Measures
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.person import Person
from rrc_ros.sim.routine import hidden_weights
from rrc_ros.teaching.learner import Learner

TAUGHT = 5
SHORT = 0.05
"""The length of the short move [m]."""


class Outcome(NamedTuple):
    """Of one session.

    Attributes:
        regrets: On the last cycle's carry, untaught and taught.
        speeds: Of the hand beside the person on that carry, untaught and taught [m/s]; or NaN.
        short: The time that a short move took [s], and its way over the straight one.
        misplaced: How far each thing stood from where it was to go [m].
    """

    counts: Counter[str]
    notes: list[str]
    regrets: tuple[float, float]
    speeds: tuple[float, float]
    short: tuple[float, float]
    misplaced: list[float]


def session(robot: str, wants: str, seed: int) -> Outcome:
    """Everything random follows from the `seed`."""
    random, arm = np.random.default_rng(seed), load_arm(robot)
    cycles = [random_cycle(random, (-1) ** (number + seed)) for number in range(TAUGHT + 1)]
    task = Task(arm, random_kitchen(random, cycles[0]))
    hidden, learner = hidden_weights(task, wants), Learner(task, seed=seed)
    lesson = JudgedSimulation(learner, Person(task, hidden, seed=seed), seed)
    for cycle in cycles[:TAUGHT]:
        lesson.cycle(cycle)

    # The last cycle is run anew, so that an untaught arm can meet the same walk.
    scene, slow = random_kitchen(random, cycles[-1]), "slow" in wants
    learner.set_task(Task(arm, scene))
    last = _watched(learner, cycles[-1], seed)
    speeds = np.nan, np.nan
    if slow:
        untaught = _watched(Learner(Task(arm, scene)), cycles[-1], seed)
        speeds = float(np.mean(untaught.near)), float(np.mean(last.near))
    short = _short_move(last, random)
    return Outcome(
        lesson.counts + last.counts,
        lesson.notes + [f"last cycle, {note}" for note in last.notes],
        _regrets(learner, scene.changed(**cycles[-1].carry), hidden),
        speeds,
        short,
        lesson.misplaced + last.misplaced,
    )


def _watched(learner: Learner, cycle: Cycle, seed: int) -> JudgedSimulation:
    simulation = JudgedSimulation(learner, None, seed)
    simulation.cycle(cycle)
    return simulation


def _regrets(learner: Learner, scene: Scene, hidden: np.ndarray) -> tuple[float, float]:
    """With the cook at their first place of work."""
    objects = {name: thing for name, thing in scene.objects.items() if thing.mass is None}
    task = Task(learner.task.arm, scene.changed(objects=objects))
    measures, grown = Measures(task), learner.extended(task)
    # A feature that was learned about the thing costs nothing while that is carried.
    weights = np.array([learner.estimate[name] for name in grown.names])
    return (
        measures.regret(hidden, task.prior_weights),
        measures.regret(hidden, weights, grown),
    )


def _short_move(simulation: JudgedSimulation, random: np.random.Generator) -> tuple[float, float]:
    """With what has been learned, in a random direction that is not downward; nobody is near."""
    direction = random.standard_normal(3)
    direction[2] = abs(direction[2])
    simulation.send_away()
    since = len(simulation.hands) - 1
    simulation.perform([{"move": {"by": SHORT * direction / np.linalg.norm(direction)}}])
    steps = np.linalg.norm(np.diff(simulation.hands[since:], axis=0), axis=1)
    straight = np.linalg.norm(simulation.hands[-1] - simulation.hands[since])
    return TICK * len(steps), float(steps.sum() / straight)
