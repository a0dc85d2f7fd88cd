"""The whole loop around PyBullet, with no ROS, and what is needed to judge it afterwards."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from harness.audit import Ban, unsafe
from harness.trial import arm_named
from rrc_ros.arm.model import Arm
from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import HOLDS, TICK
from rrc_ros.execution.set_point import Command
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner
from rrc_ros.tracks import tracked

RATE = 250
"""Of the driver, at most, which is several times quicker to run [Hz]."""
MOVING = 0.03
"""An arm moves if a joint is faster [rad/s]."""


class Cell:
    """Times are the simulated robot's own, which no fault makes jump [s].

    Args:
        tally: Takes `unnoticed`, `learned_from` and whatever else is counted.
    """

    def __init__(self, robot: str, scene: Scene, seed: int, tally: Counter[str]) -> None:
        arm = arm_named(robot)
        driver = arm.profile.driver.model_copy(update={"rate": min(arm.profile.driver.rate, RATE)})
        self.task = Task(Arm(arm.profile.model_copy(update={"driver": driver}), arm.urdf), scene)
        self.learner, self.tally = Learner(self.task), tally
        self.random = np.random.default_rng(seed)
        self.simulation = Simulation(self.learner, seed=seed)
        self.executor, self.world = self.simulation.loop.executor, self.simulation.robot.world
        self.bans: list[Ban] = []
        self._sent: list[tuple[float, Command]] = []
        self._take, self.executor.take_command = self.executor.take_command, self._noted
        self.wait(0.7)

    @property
    def now(self) -> float:
        return self.simulation.robot.time

    @property
    def speed(self) -> float:
        """Of the fastest joint, from the physics [rad/s]."""
        return float(np.abs(self.world.velocity).max())

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Let so long pass, or less. Returns whether `until` came true."""
        end = self.now + seconds - TICK / 2
        while not (done := bool(until())) and self.now < end:
            self.simulation.step()
        return done

    def send_across(self) -> None:
        """To the farther of the task's ends."""
        end = max(self.task.start, self.task.goal, key=lambda q: np.ptp(q - self.world.position))
        self.executor.go_to(self.simulation.driver.now, end)

    def keep_moving(self) -> None:
        """Have the arm well under way between the task's ends, on a plan that could teach."""

        def moves() -> bool:
            executor, now = self.executor, self.simulation.driver.now
            with suppress(RrcError):  # It is tried again.
                if executor.state in HOLDS:
                    executor.resume(now)
                elif not executor.busy:
                    self.send_across()
            return executor.state == "moving" and self.speed > 3 * MOVING

        if not self.wait(20, moves):
            raise RrcError(f"The arm does not go on: {self.executor.state}. {self.executor.reason}")
        self.wait(self.random.uniform(0, 0.2))

    @contextmanager
    def fault(self) -> Iterator[None]:
        """Around one fault, which must teach nothing."""
        lessons = len(self.learner.updates)
        yield
        self.tally["learned_from"] += len(self.learner.updates) - lessons

    def audit(self, loose: tuple[str, ...] = ()) -> None:
        """Count every unsafe command, among all objects but the tracked and the `loose` ones."""
        layout, free = self.task.layout, {"role": "movable"}
        names = (*tracked(layout), *loose)
        fixed = layout.with_objects({n: layout.objects[n].model_copy(update=free) for n in names})
        self.tally["commands"] += len(self._sent)
        for fault, times in unsafe(self.task.within(fixed), self._sent, self.bans).items():
            self.tally[f"unsafe: {fault}"] += times

    def _noted(self, now: float) -> Command | None:
        if command := self._take(now):
            self._sent.append((self.now, command))
        return command
