"""Some of the problems as whole lessons in PyBullet, with a person who pushes the arm."""

from itertools import cycle

import numpy as np

from bench.clutter.problems import Judge, Problem
from rrc_ros.cli.options import terminal
from rrc_ros.errors import RrcError
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.teaching.learner import Learner

FEATURES = {"height": {"type": "height", "prior": {"sign": "any"}}, "cup": {"type": "tilt"}}
WANTS = ({"height": 10}, {"height": -10}, {"height": 8, "cup": 6})
RUNS = 2


def run(problems: list[Problem], count: int, among: str) -> dict[str, float]:
    """The first problem of each family with `among` in its name, then the second, and so on."""
    fitting = [problem for problem in problems if among in problem.family] or problems
    chosen = sorted(fitting, key=lambda problem: problem.index)[:count]
    rows = [lesson(*each) for each in zip(chosen, cycle(WANTS))]
    pushes, touched, faults = np.sum(rows, axis=0)
    return {
        "lessons": len(rows),
        "lessons_pushed": np.count_nonzero([row[0] for row in rows]),
        "lesson_pushes": pushes,
        "lessons_touching": touched,
        "lesson_faults": faults,
    }


def lesson(problem: Problem, wants: dict[str, float]) -> tuple[int, bool, int]:
    """The pushes; whether PyBullet or the real meshes touched anything; the holds for a fault."""
    task = problem.task(features=FEATURES)
    person = Person(task, task.weights(wants), seed=problem.index)
    simulation = Simulation(Learner(task, seed=problem.index), person, problem.index)
    world, executor = simulation.robot.world, simulation.loop.executor
    path, felt, faults = [task.start], [], {}

    def probe() -> None:
        if np.abs(world.position - path[-1]).max() > 0.003:
            path.append(world.position)
            felt.extend(world.contacts())
        if executor.state == "fault":
            faults[executor.reason] = True

    simulation.probe = probe
    try:
        simulation.teach(RUNS)
    except RrcError as error:
        faults[str(error)] = True
    touched = bool(felt) or Judge(problem).touches(np.array(path))
    said = [f"{task.scene.name}: {person.pushes} pushes", *["a touch"] * touched, *faults]
    terminal(True).print("; ".join(said), markup=False)
    return person.pushes, touched, len(faults)
