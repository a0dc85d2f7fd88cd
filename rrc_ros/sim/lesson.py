"""One lesson, as fast as it can run: a simulated person teaches a simulated arm."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.contact.intake import Intake
from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import TICK, ExecutorSettings
from rrc_ros.execution.sequencer import StepResult
from rrc_ros.geometry.steps import StepError, read_steps
from rrc_ros.sim.controller import Distribution, JointTrajectory, Point
from rrc_ros.sim.driver import Report, SimulatedDriver
from rrc_ros.sim.loop import Loop
from rrc_ros.sim.person import Action, Person
from rrc_ros.sim.robot import SimulatedRobot
from rrc_ros.sim.routine import Operator, Situation
from rrc_ros.sim.teacher import Teacher
from rrc_ros.sim.walker import Walkers
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.profiles import Profile
from rrc_ros.tracks import placed


class Simulation(Operator):
    """The robot's `loop`, closed around PyBullet. The person reaches it only through the arm.

    Args:
        learner: Its task is the one that is run, and it keeps what is learned.
        person: None leaves the arm alone.
        speed: The share of the planned speed.
        profile: Where the feedback is kept. What it holds is learned first.

    Attributes:
        walkers: The people and things that the scene tracks, on their routes.
        probe: Is called after each cycle of the driver, for measurements.
    """

    def __init__(
        self,
        learner: Learner,
        person: Person | None = None,
        seed: int = 0,
        recorder: BagRecorder | None = None,
        distribution: Distribution = "jazzy",
        speed: float = 1.0,
        profile: Profile | None = None,
    ) -> None:
        self.task, self.person = learner.task, person
        self.robot = SimulatedRobot(self.task, seed, distribution)
        self.driver, self._intake = SimulatedDriver(self.robot), Intake(self.task.arm)
        self.loop = Loop(learner, ExecutorSettings(enabled=True, speed=speed), recorder, profile)
        self.walkers = Walkers(self.task.layout, seed)
        self._teacher: Teacher | None = None
        self.probe: Callable[[], None] = lambda: None
        self._next_tick = TICK

    @property
    def runs(self) -> int:
        """How often the whole task has been done."""
        return (self.loop.sequencer if self.task.scene.steps else self.loop.executor).runs

    def start(self) -> None:
        """Set the arm off, once the detector has had a second at most to settle."""
        self._settle()
        if steps := self.task.scene.steps:
            self.loop.sequencer.run(self.driver.now, steps)
        else:
            self.loop.executor.start(self.driver.now)

    def perform(self, steps: Sequence[object]) -> StepResult:
        """Carry out `steps` from where the arm is, each a `Step` or a dictionary as in a scene.

        Raises `RrcError` if the arm keeps halting, or never gets there.
        """
        sequencer, steps = self.loop.sequencer, read_steps(steps)
        self._settle()
        try:
            sequencer.run(self.driver.now, steps)
        except StepError as error:
            return StepResult(error.code, str(error), 0)
        self._see_through(lambda: not sequencer.active, self._patience(steps))
        assert sequencer.result is not None
        return sequencer.result

    def step(self) -> None:
        """Let one `TICK` pass."""
        while self.robot.time < self._next_tick - 1e-9:
            if report := self.driver.step():
                self._hear(report)
                self._command()
            self.probe()
        self._next_tick += TICK
        now, loop = self.driver.now, self.loop
        for place in (places := self.walkers.places(now)):
            self.robot.world.move(place.name, place.position)
        for sighting in self.walkers.sightings(now):
            loop.executor.on_sighting(sighting, now)
        held = loop.learner.task.layout.held
        loop.tick(now)
        if (layout := loop.learner.task.layout).held != held:
            self.robot.world.furnish(layout)
        if gripper := self.robot.gripper:
            if command := loop.sequencer.take_gripper_command():
                gripper.command(command)
            loop.sequencer.on_gripper(gripper.state)
        if self.person:
            if self._teacher is None or self._teacher.person is not self.person:
                self._teacher = Teacher(self.task, self.person)
            state, plan = loop.executor.progress(now).state, loop.executor.plan
            seen = plan.goal if plan else None, placed(layout, places)
            self._carry_out(self._teacher.act(now, self.robot.position, state, *seen), now)
        self._command()

    def _settle(self) -> None:
        self._let_pass(1.0, lambda: not self.loop.executor.trouble(self.driver.now))

    def _command(self) -> None:
        if sent := self.loop.executor.take_command(self.driver.now):
            points = list(map(Point, sent.times, sent.positions, sent.velocities))
            self.driver.command(JointTrajectory(self.task.arm.joint_names, points, sent.start))

    def _situation(self) -> Situation:
        executor, effort = self.loop.executor, self.loop.interpreter.effort
        touches = self.loop.detector.touching, effort.pushes + effort.stops
        status, result = (executor.state, executor.reason), self.loop.sequencer.result
        failure = result.reason if result and result.code != "succeeded" else ""
        return Situation(*status, self.runs, *touches, executor.cause, failure)

    def _let_pass(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        end = self.robot.time + seconds - TICK / 2
        while not (done := bool(until())) and self.robot.time < end:
            self.step()
        return done

    def _resume(self) -> bool:
        reason = self.loop.executor.reason
        try:
            self.loop.executor.resume(self.driver.now)
        except RrcError:
            return False
        self.loop.listener(self.driver.now, f"The arm holds, and is resumed: {reason}")
        return True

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
