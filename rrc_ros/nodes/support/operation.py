"""The executor and its sequencer as one, with the scene's own task and the gripper."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import Executor
from rrc_ros.execution.first_move import wide_turn
from rrc_ros.execution.sequencer import Sequencer, StepResult
from rrc_ros.geometry.layout import Layout
from rrc_ros.interface.messages import Fields
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.gripper_link import GripperActionLink, SimulatedGripperLink


class ArmOperation:
    """Times are on the joint states' clock [s].

    Args:
        on_grip: Takes the layout after a grip or a release.

    Attributes:
        runs: How many goals have been reached. A task of steps counts once.
        tasks: How many tasks of steps have been begun.
    """

    def __init__(
        self, node: RrcNode, core: Executor, simulated: bool, on_grip: Callable[[Layout], None]
    ) -> None:
        self._node, self._on_grip = node, on_grip
        self.core, self.sequencer, self.runs, self.tasks = core, Sequencer(core), 0, 0
        self._gripper: SimulatedGripperLink | GripperActionLink | None = None
        if gripper := node.arm.profile.gripper:
            link = SimulatedGripperLink(node) if simulated else None
            self._gripper = link or GripperActionLink(node, gripper)
        self._repeating, self._simulated = False, simulated
        self._has_moved = False  # Under rrc, since it was enabled.
        self._ended: tuple[StepResult, int] | None = None  # With the executor's `orders` then.

    def start(self, now: float) -> None:
        """Run the scene's task, unless a real arm's first move would be a wide one."""
        if turn := self._wide_first_move():
            self.core.check_free(now)  # Its objections come first.
            raise RrcError(turn)
        if steps := self._node.task.scene.steps:
            self.run(now, steps)
        else:
            self.core.start(now)
        self._repeating = bool(steps) and self.core.settings.repeat

    def run(self, now: float, steps: Sequence[object]) -> None:
        """Run other `steps`."""
        self.sequencer.run(now, steps)
        self.tasks, self._repeating = self.tasks + 1, False

    def cancel(self, now: float) -> None:
        """Come to rest, and forget any goal or task."""
        self.sequencer.cancel(now)
        self.core.cancel(now)

    def tick(self, now: float) -> None:
        """Go on."""
        core, sequencer = self.core, self.sequencer
        moves, tasks, stepping = core.runs, sequencer.runs, sequencer.active
        for state in self._gripper.states() if self._gripper else ():
            sequencer.on_gripper(state)
        core.tick(now)
        sequencer.tick(now)
        self.runs += sequencer.runs - tasks if stepping else core.runs - moves
        if self._gripper and (command := sequencer.take_gripper_command()):
            self._gripper.command(command)
        if layout := sequencer.take_layout():
            self._on_grip(layout)
        if stepping and (result := sequencer.result):
            self._ended = result, core.orders
            self._repeating &= result.code == "succeeded"
            if result.code not in ("succeeded", "cancelled"):
                self._node.get_logger().warning(f"The task has failed. {result.reason}")
        elif self._repeating and not stepping and self._ended:
            self._repeating = self._ended[1] == core.orders
            with suppress(RrcError):  # It is tried again.
                if self._repeating:
                    self.start(now)

    def status_fields(self) -> Fields:
        """What it adds to the executor's own report: a step, a failure, or a wide first move."""
        sequencer, fields = self.sequencer, dict[str, object](runs=self.runs)
        turn = self._wide_first_move()
        if sequencer.active and sequencer.steps:
            step = sequencer.steps[sequencer.index]
            fields["step"] = f"{step} ({sequencer.index + 1} of {len(sequencer.steps)})"
        elif self.core.state == "idle" and turn:
            fields["reason"] = turn
        elif self._ended and self.core.state == "idle":
            result, orders = self._ended
            if orders == self.core.orders and result.code not in ("succeeded", "cancelled"):
                fields |= {"cause": result.code, "reason": result.reason}
        return fields

    def _wide_first_move(self) -> str:
        """It sees every state, since each is reported, also one that ends before a tick."""
        core = self.core
        if core.state in ("disabled", "moving", "returning"):
            self._has_moved = core.state != "disabled"
        if self._simulated or self._has_moved or core.stream is None:
            return ""
        return wide_turn(core.arm, core.stream.rest.position, core.goal.start)
