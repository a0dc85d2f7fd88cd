"""Some of the problems as whole lessons in PyBullet, with a person who pushes the arm."""

from itertools import cycle

import numpy as np

from bench.clutter.problems import Judge, Problem
from rrc_ros.arrays import Array
from rrc_ros.cli.options import terminal
from rrc_ros.errors import RrcError
from rrc_ros.execution.progress import State
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import REST, Action, Person
from rrc_ros.teaching.learner import Learner

FEATURES = {"height": {"type": "height", "prior": {"sign": "any"}}, "cup": {"type": "tilt"}}
WANTS = ({"height": 10}, {"height": -10}, {"height": 8, "cup": 6})
RUNS = 2

WARY = 0.04
"""A person pushes no part of the arm that is this near to a solid any nearer [m]."""


class MindsTheShelves(Person):
    """`Person` sees only the arm, and would drag it through a panel to their own way beyond."""

    def __init__(self, task: Task, weights: Array, seed: int) -> None:
        super().__init__(task, weights, seed=seed)
        self._clearance, self._off_until = Clearance(task.arm, task.layout), -np.inf

    def act(self, now: float, position: Array, state: State) -> Action:
        action = super().act(now, position, state)
        if action.grips and self._endangers(position, action.grips):
            self._off_until = now + REST
        return action._replace(grips=()) if now < self._off_until else action

    def _endangers(self, position: Array, grips: tuple[Grip, ...]) -> bool:
        clearance, arm = self._clearance, self._clearance.arm
        poses, torque = arm.poses(position), np.zeros(arm.dof)
        for grip in grips:
            point = poses.frames[:, grip.body, :3] @ [*grip.point, 1]
            torque += (grip.target - point[0]) @ poses.point_jacobian(point, grip.body)[0]
        near = clearance.solids[clearance.gaps(poses.q, clearance.solids, WARY)[:, 0] < WARY]
        giving = torque / arm.profile.per_joint(arm.profile.compliance.stiffness)
        return bool((clearance.slopes(poses.q, near) @ giving < 0).any())


def run(problems: list[Problem], count: int, among: str, careless: bool) -> dict[str, float]:
    """The first problem of each family with `among` in its name, then the second, and so on."""
    fitting = [problem for problem in problems if among in problem.family] or problems
    chosen = sorted(fitting, key=lambda problem: problem.index)[:count]
    rows = [lesson(*each, careless) for each in zip(chosen, cycle(WANTS))]
    pushes, touched, faults, holds = np.sum(rows, axis=0)
    return {
        "lessons": len(rows),
        "lessons_pushed": np.count_nonzero([row[0] for row in rows]),
        "lesson_pushes": pushes,
        "lessons_touching": touched,
        "lesson_faults": faults,
        "lesson_holds": holds,
    }


def lesson(problem: Problem, wants: dict[str, float], careless: bool) -> tuple[int, bool, int, int]:
    """The pushes felt; whether anything was touched; the faults; and the holds for an object."""
    task = problem.task(features=FEATURES)
    person = (Person if careless else MindsTheShelves)(
        task, task.weights(wants), seed=problem.index
    )
    simulation = Simulation(Learner(task, seed=problem.index), person, problem.index)
    world, executor = simulation.robot.world, simulation.loop.executor
    path, felt, faults, holds = [task.start], [], [], set()

    def probe() -> None:
        if np.abs(world.position - path[-1]).max() > 0.003:
            path.append(world.position)
            felt.extend(world.contacts())
        if executor.reason.startswith("something in the way"):
            holds.add(executor.reason)
        if executor.state == "fault":
            raise RrcError(executor.reason)

    simulation.probe = probe
    try:
        simulation.teach(RUNS)
    except RrcError as error:
        faults.append(str(error))
    touched = bool(felt) or Judge(problem).touches(np.array(path))
    pushes = simulation.loop.interpreter.effort.pushes
    said = [f"{task.scene.name}: {pushes} pushes", *["a touch"] * touched, *faults, *holds]
    terminal(True).print("; ".join(said), markup=False)
    return pushes, touched, len(faults), len(holds)
