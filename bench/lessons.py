"""Whole lessons as `rrc simulate` runs them: PyBullet, detector, learner, planner and executor."""

from __future__ import annotations

from itertools import cycle

import numpy as np

from rrc_ros.arm.model import load_arm
from rrc_ros.cli.options import terminal
from rrc_ros.errors import RrcError
from rrc_ros.records.measures import Measures
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.sim.routine import hidden_weights
from rrc_ros.sim.styles import DEFAULT_STYLE
from rrc_ros.teaching.learner import Learner

WANTS = (
    *("laptop=8,cup=3", "table=8", "cup=8", "laptop=8", "person=8"),
    *("table=5,cup=6", "laptop=5,person=10", "table=-5,laptop=6", "laptop=20", "table=4,person=6"),
)


def run(
    seeds: int = 20, wants: str = "", robot: str = "panda", style: str = DEFAULT_STYLE
) -> dict[str, float]:
    """One lesson for each seed, with the same `wants` or else with ten in turn."""
    task, rows = Task(load_arm(robot), load_scene("tabletop")), []
    measures, console, halted, added = Measures(task), terminal(True), 0, 0
    for seed, text in zip(range(seeds), cycle([wants] if wants else WANTS)):
        hidden, learner = hidden_weights(task, text), Learner(task, seed=seed)
        simulation = Simulation(learner, Person(task, hidden, style, seed), seed)
        try:
            simulation.teach()
        except RrcError as error:
            halted += 1
            console.print(str(error))
        before = measures.regret(hidden, task.prior_weights)
        after = measures.regret(hidden, learner.estimate.mean, learner.task)
        added += learner.task.names != task.names
        effort = simulation.loop.interpreter.effort
        rows.append((before, after, effort.pushes, effort.stops, effort.interaction_time))
        console.print(
            f"{seed:2} {text:20} regret {before:.3f} -> {after:.3f}, "
            f"{effort.pushes} pushes, {effort.stops} stops"
        )
    names = ("regret_before", "regret_after", "pushes", "stops", "interaction_time")
    figures = dict(zip(names, np.mean(rows, axis=0).tolist(), strict=True))
    shares = [after / before for before, after, *_ in rows if before]
    return figures | {
        "regret_ratio": figures["regret_after"] / figures["regret_before"],
        "median_ratio": float(np.median(shares)),
        "worst_ratio": max(shares),
        "halted": halted,
        "added_a_feature": added,
    }
