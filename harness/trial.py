"""One simulated arm at its task, and what the physics says happened to it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from rrc_ros.arm.model import load_arm
from rrc_ros.arrays import Array
from rrc_ros.execution.executor import HOLDS
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.controller import Distribution
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner

ROBOTS = ("panda", "fr3", "gen3", "iiwa", "ur")
DISTRIBUTIONS: tuple[Distribution, ...] = ("humble", "jazzy", "rolling")

_SAMPLING = 0.0035  # Of forces and speeds [s].

arm_named = cache(load_arm)


def tabletop(**changes: object) -> Scene:
    """The shipped scene, with other values for some keys."""
    return load_scene("tabletop").changed(**changes)


def random_task(robot: str, random: np.random.Generator) -> Task:
    """The tabletop between other ends, either way round, in 7 to 12 s."""
    while True:
        ends = [
            {"hand": random.uniform([0.3, 0.25, 0.25], [0.55, 0.45, 0.5]) * [1, side, 1]}
            | {"tilt": random.uniform(-0.4, 0.4, 2)}
            for side in random.permutation([-1, 1])
        ]
        scene = tabletop(start=ends[0], goal=ends[1], duration=random.uniform(7, 12))
        try:
            task = Task(arm_named(robot), scene)
            Planner(task).plan(task.prior_weights)
        except (NoSafePlan, ValueError):
            continue
        return task


class Trial:
    """Steps the simulation with the `grips` in force, and measures as it goes.

    Attributes:
        held_at: When the executor first held [s], or None.
        times: Of the measurements [s].
        forces: The sum of the sizes of all that hands and things apply [N].
        speeds: Of the hand [m/s].
        jump: Since then, the controller's largest step beyond its velocity [rad]. Its own
            step to the arm, when a blow has forced that past its path tolerance, is left out.
    """

    def __init__(
        self, task: Task, speed: float, seed: int = 0, distribution: Distribution = "jazzy"
    ) -> None:
        self.task, self.arm, self.learner = task, task.arm, Learner(task)
        self.simulation = Simulation(self.learner, None, seed, None, distribution, speed)
        self.robot, self.executor = self.simulation.robot, self.simulation.loop.executor
        self.grips: list[Grip] = []
        self.held_at: float | None = None
        self.times, self.forces, self.speeds, self.jump = [], [], [], 0.0
        self._set_point, self._aborts = self.robot.set_point, 0
        self.simulation.probe = self._measure

    @property
    def now(self) -> float:
        """[s]"""
        return self.robot.time

    @property
    def hand(self) -> Array:
        """Where the tool is [m]."""
        return self.arm.poses(self.robot.world.position).tool_position[0]

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """Let so long pass, or less."""
        end = self.now + seconds
        while self.now < end - 1e-9 and not until():
            self.robot.hands.hold(self.grips, self.now)
            self.simulation.step()

    def run_to(self, share: float) -> None:
        """Start, and go on for that share of the task; to save time, at full speed at first."""
        self.simulation.start()
        stream, at = self.executor.stream, share * self.task.duration
        speed, stream.speed = stream.speed, 1.0
        self.wait(60, lambda: self.executor.progress(self.now).at >= at or self.held_at)
        stream.speed = speed
        self.wait(3.0 * (speed < 1))

    def grip(self, offset: Array, aside: float = 0.0, **strength: float) -> Grip:
        """A hand that pulls the tool, or a point `aside` [m] from it, by `offset` [m]."""
        point = self.arm.chain.tool[:3, 3] + [aside, 0, 0]
        held = self.arm.poses(self.robot.world.position).frames[0, -1, :3] @ [*point, 1]
        return Grip(self.arm.dof - 1, tuple(point), tuple(held + offset), **strength)

    def carry(self, mass: float, seconds: float) -> None:
        """Have the tool's load become `mass` [kg] over so long."""
        for between in np.linspace(self.robot.world.load, mass, int(seconds / 0.02) + 2)[1:]:
            self.robot.world.carry(between)
            self.wait(0.02)

    def largest(self, values: list[float], start: float, end: float = np.inf) -> float:
        """Of `forces` or `speeds`, between two moments [s]."""
        times = np.array(self.times)
        return float(np.array(values)[(start <= times) & (times <= end)].max(initial=0))

    def _measure(self) -> None:
        robot, world = self.robot, self.robot.world
        if self.held_at is None and self.executor.state in HOLDS:
            self.held_at = self.now
        (before, was), (position, velocity) = self._set_point, robot.set_point
        step = self.arm.nearest_turn(position, before) - before
        gave_up = robot.controller.aborts > self._aborts
        if self.held_at is not None and not gave_up:
            self.jump = max(self.jump, np.abs(step - robot.period * (was + velocity) / 2).max())
        self._set_point, self._aborts = robot.set_point, robot.controller.aborts
        if self.times and self.now - self.times[-1] < _SAMPLING:
            return
        self.times.append(self.now)
        forces = [each.force for each in (*robot.forces, *world.contacts())]
        self.forces.append(float(np.linalg.norm(forces, axis=1).sum()) if forces else 0.0)
        velocity = self.arm.poses(world.position).tool_jacobian[0] @ world.velocity
        self.speeds.append(float(np.sqrt(velocity @ velocity)))
