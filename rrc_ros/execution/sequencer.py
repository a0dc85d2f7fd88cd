"""A task of several steps, carried out one after the other through the executor."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from rrc_ros.arm.goal import move
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, RrcError, UnknownFrame
from rrc_ros.execution.command_stream import CommandStream
from rrc_ros.execution.executor import Executor
from rrc_ros.execution.grasp import Grasp, aim
from rrc_ros.execution.gripper import GripperCommand, GripperState
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.places import HandPose, configuration
from rrc_ros.geometry.steps import Code, Shift, Step, StepError, check_steps, read_steps

Script = Iterator[None]
"""Does a part of the task, and yields wherever it must wait for the next tick."""

THERE, ASTRAY = 0.002, 0.01
"""An arm this near a goal need not move; one this far from it has been moved off [rad]."""
STILL_SPEED, STEADY_LOAD, CALM_TIME = 0.03, 0.15, 0.2
"""The arm is calm once it is this slow [rad/s], its load this steady [N m], for this long [s]."""
CALM_PATIENCE = 4.0
"""An untouched arm that is not calm by then is as calm as it gets [s]."""
LANDING = 2.0
"""A thing that has met no surface by then is let go in the air [s]."""
REFUSAL_PATIENCE = 5.0
"""For an executor that cannot set out at once, as when the arm still swings [s]."""


@dataclass(frozen=True)
class StepResult:
    """How a task ended.

    Attributes:
        reason: For people.
        step: The index of the step at which it ended, from 0.
    """

    code: Code
    reason: str
    step: int


class Sequencer:
    """Runs one task at a time. However that ends, the arm comes to rest with what it holds.

    A hold only interrupts a task, which goes on after `resume`. Any other order to the executor
    cancels it. Call `tick` after each of the executor's, and then pass on `take_gripper_command`
    and `take_layout`. Times are on the joint states' clock [s].

    Attributes:
        steps, index: The task, and the step that it has got to, from 0.
        result: None until the task has ended.
        runs: How many tasks have succeeded.
    """

    def __init__(self, executor: Executor) -> None:
        self._executor, gripper = executor, executor.arm.profile.gripper
        self._grasp = Grasp(executor, gripper) if gripper else None
        self.steps: tuple[Step, ...] = ()
        self.index, self.runs, self._orders, self._now = 0, 0, 0, 0.0
        self.result: StepResult | None = None
        self._script: Script | None = None
        self._goal: Array | None = None  # Where the last motion was to end [rad].

    @property
    def active(self) -> bool:
        """Whether a task is under way."""
        return self._script is not None

    def run(self, now: float, steps: Sequence[object]) -> None:
        """Begin `steps` from where the arm is, in place of any other goal or task.

        They are `Step`s, or dictionaries as in a scene file. Raises `StepError`, and changes
        nothing, if they cannot begin.
        """
        executor = self._executor
        try:
            task = read_steps(steps)
            check_steps(task, executor.arm, executor.layout)
            executor.check_free(now)
        except StepError:
            raise
        except RrcError as error:
            raise StepError("refused", str(error)) from error
        self.cancel(now)
        if executor.busy:
            executor.cancel(now)
        self.steps, self.index, self.result, self._goal = task, 0, None, None
        self._script, self._orders, self._now = self._perform(), executor.orders, now

    def cancel(self, now: float) -> None:
        """End the task, if there is one."""
        self._end(now, "cancelled", "The task was cancelled.")

    def tick(self, now: float) -> None:
        """Go on as far as is possible now."""
        self._now, executor = now, self._executor
        try:
            if self._grasp:
                self._grasp.tick(now)
            if self._script is None:
                return
            if executor.orders != self._orders:
                self._end(now, "cancelled", "Another order has taken the task's place.")
            elif executor.cause == "no_way":
                self._end(now, "unreachable", f"Step {self.index + 1}: {executor.reason}")
            else:
                next(self._script)
        except StopIteration:
            self.runs += 1
            self._end(now, "succeeded", "The task is done.")
        except StepError as error:
            if error.code == "dropped" and not self.active:
                executor.hold(now, "fault", str(error))  # No result will tell anybody.
            self._end(now, error.code, f"Step {self.index + 1}: {error}")

    def on_gripper(self, state: GripperState) -> None:
        """Take the gripper's newest report."""
        if self._grasp:
            self._grasp.on_gripper(state)

    def take_gripper_command(self) -> GripperCommand | None:
        """What must be sent to the gripper, once."""
        return self._grasp.take_command() if self._grasp else None

    def take_layout(self) -> Layout | None:
        """The executor's layout, once, after a grip or a release, for the planner and learner."""
        return self._grasp.take_layout() if self._grasp else None

    def _end(self, now: float, code: Code, reason: str) -> None:
        if self._script is None:
            return
        self._script, self.result = None, StepResult(code, reason, self.index)
        if self._executor.busy and self._executor.orders == self._orders:
            self._executor.cancel(now)
        if self._grasp:
            self._grasp.announce("carrying")

    def _perform(self) -> Script:
        yield from self._until(lambda: not (self._grasp and self._grasp.busy))
        for self.index, step in enumerate(self.steps):  # noqa: B020
            if step.place is not None:
                yield from self._travel(step)
            elif step.wait is not None:
                yield from self._wait(step.wait)
            else:
                yield from self._handle(step)

    def _wait(self, seconds: float) -> Script:
        since = self._now
        yield from self._until(lambda: abs(self._now - since) >= seconds)

    def _travel(self, step: Step) -> Script:
        later = (each.verb for each in self.steps[self.index + 1 :])
        purpose = next((verb for verb in later if verb not in ("approach", "wait")), None)
        last = [each.verb for each in self.steps[self.index + 1 :][:1]] == ["release"]
        executor, grasp, line = self._executor, self._grasp, step.verb == "approach"
        yield from self._until()
        if grasp and purpose == "grip" and not grasp.is_open:
            yield from self._until(lambda: not executor.crowded)
            grasp.open(self._now)
            yield from self._until(lambda: not grasp.busy)
        if line:  # A line that began while the arm was pushed aside would be another line.
            yield from self._regain()
        self._goal = self._configuration(step)
        if grasp and line and last:
            grasp.announce("lowering")
        yield from self._go(self._goal, step.duration, line, step.teaches and not line)

    def _handle(self, step: Step) -> Script:
        """Grip or release. The weight changes hands while the arm stands still."""
        grasp = self._grasp
        assert grasp is not None
        yield from self._regain()
        grasp.announce("releasing")
        yield from self._land()
        yield from self._calm()
        while self._astray:  # It was guided off meanwhile.
            yield from self._regain()
            yield from self._calm()
        if step.grip is None:
            grasp.open(self._now)
        else:
            grasp.close(self._now, step.grip)
        yield from self._until(lambda: not grasp.busy)
        yield from self._calm()

    def _configuration(self, step: Step) -> Array:
        executor, place = self._executor, step.place
        here = self._stream.rest.position if self._goal is None else self._goal
        if isinstance(place, Shift):
            pose = pin.SE3ToXYZQUAT(pin.SE3(executor.arm.poses(here).tool_frame[0]))
            place = HandPose(hand=tuple(pose[:3] + place.by), orientation=tuple(pose[3:]))
        assert place is not None
        try:
            goal = configuration(executor.arm, executor.layout, place, here)
        except InputError as error:
            code: Code = "unknown_frame" if isinstance(error, UnknownFrame) else "unreachable"
            raise StepError(code, str(error)) from error
        return executor.arm.nearest_turn(goal, here)

    def _go(self, end: Array, duration: float | None, line: bool, teaches: bool) -> Script:
        executor, since = self._executor, self._now
        while np.abs((here := self._stream.rest.position) - end).max() > THERE:
            try:
                goal = move(executor.arm, here, end, duration, line=line, teaches=teaches)
                executor.carry_out(self._now, goal)
            except InputError as error:
                raise StepError("unreachable", str(error)) from error
            except RrcError as error:
                if abs(self._now - since) > REFUSAL_PATIENCE:
                    raise StepError("refused", str(error)) from error
                yield
                yield from self._until()
            else:
                self._orders = executor.orders
                yield from self._until(lambda: not executor.busy)
                return

    def _regain(self) -> Script:
        """Be where the last motion ended, and untouched, whatever a person has done since."""
        stream = self._stream

        def is_back() -> bool:
            aside = np.abs(stream.rest.position - aim(stream, self._now)).max()
            return not stream.beat.touching and bool(aside <= ASTRAY)

        yield from self._until(is_back)
        if self._goal is not None and self._astray:
            yield from self._go(self._goal, None, line=False, teaches=False)

    def _land(self) -> Script:
        """Give a yielding arm time to sink until a surface takes some of its thing's weight."""
        stream, since = self._stream, self._now
        if self._executor.layout.held and stream.arm.profile.compliance.yields:
            half = np.linalg.norm(stream.beat.load) / 2
            while np.linalg.norm(stream.beat.load) > half and abs(self._now - since) < LANDING:
                yield

    def _calm(self) -> Script:
        """Wait for the arm to stand still, left alone, and a yielding one under a steady load."""
        executor, sags = self._executor, self._executor.arm.profile.compliance.yields
        load, since, untouched = self._stream.beat.load, self._now, self._now
        while abs(self._now - since) < CALM_TIME and abs(self._now - untouched) < CALM_PATIENCE:
            yield
            beat = self._stream.beat
            if beat.touching or executor.crowded or executor.state != "idle":
                since = untouched = self._now
            elif self._stream.path is None:  # With none, a yielding arm makes up for no new load.
                self._stream.stay(self._now)
            changed = sags and np.linalg.norm(beat.load - load) > STEADY_LOAD
            if changed or np.abs(beat.velocity).max() > STILL_SPEED:
                load, since = beat.load, self._now

    def _until(self, done: Callable[[], bool] = lambda: True) -> Script:
        """Wait for that, and for any hold to be over."""
        while not (self._executor.state == "idle" and done()):
            yield

    @property
    def _astray(self) -> bool:
        here = aim(self._stream, self._now)
        return self._goal is not None and bool(np.abs(here - self._goal).max() > ASTRAY)

    @property
    def _stream(self) -> CommandStream:
        assert self._executor.stream is not None
        return self._executor.stream
