"""One lesson, as fast as it can run: a simulated person teaches a simulated arm."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from rrc_ros.contact.intake import Intake
from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import TICK, ExecutorSettings
from rrc_ros.sim.controller import Distribution, JointTrajectory, Point
from rrc_ros.sim.driver import Report, SimulatedDriver
from rrc_ros.sim.loop import Loop, Recorder
from rrc_ros.sim.person import Action, Person
from rrc_ros.sim.robot import SimulatedRobot
from rrc_ros.sim.routine import MAX_FAULTS, PATIENCE, RUNS
from rrc_ros.teaching.learner import Learner


class Simulation:
    """The robot's `loop`, closed around PyBullet. The person reaches it only through the arm.

    Args:
        learner: Its task is the one that is run, and it keeps what is learned.
        person: None leaves the arm alone.
        speed: The share of the planned speed.

    Attributes:
        probe: Is called after each cycle of the driver, for measurements.
    """

    def __init__(
        self,
        learner: Learner,
        person: Person | None = None,
        seed: int = 0,
        recorder: Recorder | None = None,
        distribution: Distribution = "jazzy",
        speed: float = 1.0,
    ) -> None:
        self.task, self.person = learner.task, person
        self.robot = SimulatedRobot(self.task, seed, distribution)
        self.driver, self._intake = SimulatedDriver(self.robot), Intake(self.task.arm)
        self.loop = Loop(learner, ExecutorSettings(enabled=True, speed=speed), recorder)
        self.probe: Callable[[], None] = lambda: None
        self._next_tick, self._faults = TICK, 0

    def teach(self, runs: int = RUNS) -> None:
        """Repeat the task until the person leaves a run alone, or `runs` times."""
        effort = self.loop.interpreter.effort
        for _ in range(runs):
            before = effort.pushes + effort.stops
            self.run()
            if effort.pushes + effort.stops == before:
                return

    def run(self) -> None:
        """Go from the start to the goal once. Raises `RrcError` if the arm cannot get there."""
        executor, runs = self.loop.executor, self.loop.executor.runs
        deadline = self.robot.time + PATIENCE * max(self.task.duration, 3.0)
        self.start()
        while executor.runs == runs or self.loop.detector.touching:
            self.step()
            if executor.state == "fault":
                self._recover()
            if self.robot.time > deadline:
                raise RrcError(
                    f"The arm does not reach its goal: it is {executor.state} ({executor.reason})."
                )
        self.step()  # The last release waits for the next report.

    def start(self) -> None:
        """Set the arm off, once the detector has had a second at most to settle."""
        for _ in range(round(1 / TICK)):
            if self.loop.executor.trouble(self.driver.now):
                self.step()
        self.loop.executor.start(self.driver.now)

    def step(self) -> None:
        """Let one `TICK` pass."""
        while self.robot.time < self._next_tick - 1e-9:
            if report := self.driver.step():
                self._hear(report)
                self._command()
            self.probe()
        self._next_tick += TICK
        now, loop = self.driver.now, self.loop
        loop.tick(now)
        if self.person:
            state = loop.executor.progress(now).state
            self._carry_out(self.person.act(now, self.robot.position, state), now)
        self._command()

    def _command(self) -> None:
        if sent := self.loop.executor.take_command():
            points = list(map(Point, sent.times, sent.positions, sent.velocities))
            self.driver.command(JointTrajectory(self.task.arm.joint_names, points, sent.start))

    def _recover(self) -> None:
        executor, self._faults = self.loop.executor, self._faults + 1
        if self._faults > MAX_FAULTS:
            raise RrcError(f"The arm keeps halting: {executor.reason}")
        self.loop.listener(self.driver.now, f"The arm holds, and is resumed: {executor.reason}")
        for _ in range(round(1 / TICK)):
            self.step()
        executor.resume(self.driver.now)

    def _hear(self, report: Report) -> None:
        for signal, value in report.signals.items():
            self.loop.signal(report.stamp, signal, value)
        if report.felt is not None:
            self._intake.effort(report.stamp, report.felt)
        if sample := self._intake.joint_state(*report[:5]):
            self.loop.sense(sample)

    def _carry_out(self, action: Action, now: float) -> None:
        self.robot.hands.hold(action.grips, self.robot.time)
        if action.button == "stop":
            self.loop.stop(now)
        elif action.button == "resume":
            with suppress(RrcError):  # They try again.
                self.loop.executor.resume(now)
