"""Taking a thing and letting it go, judged by nothing but where the fingers stop."""

from __future__ import annotations

import math
from itertools import count
from typing import Literal

import numpy as np

from rrc_ros.arm.profile import Gripper
from rrc_ros.arrays import Array
from rrc_ros.contact.events import Handling
from rrc_ros.execution.command_stream import CommandStream
from rrc_ros.execution.executor import Executor
from rrc_ros.execution.gripper import GripperCommand, GripperState
from rrc_ros.execution.support import set_down
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.steps import StepError

SHUT, OPEN = 0.02, 0.95
"""Fingers hold a thing if they stop between these shares of their stroke."""
SLIPPED = 0.5
"""They have lost it once they close to this share of its width."""
PATIENCE = 10.0
"""For the gripper to finish a command [s]."""
DROP = 0.02
"""A thing that is let go this near a surface is taken to stand on it [m]."""


def aim(stream: CommandStream, now: float) -> Array:
    """Where the arm is meant to be [rad]. A spring's set point lags that while its load changes."""
    return stream.rest.position if stream.path is None else stream.planned(now)


class Grasp:
    """Commands the gripper, and keeps the executor's layout and `handling` true to what it holds.

    A command that has been sent is seen through, whatever becomes of the task. Times are in s.
    """

    def __init__(self, executor: Executor, gripper: Gripper) -> None:
        self._executor, self._gripper = executor, gripper
        self._ids, self._sent, self._sent_at = count(1), 0, -math.inf
        self._doing: Literal["closing", "opening"] | None = None
        self._state: GripperState | None = None
        self._command: GripperCommand | None = None
        self._changed: Layout | None = None
        self._holding: Layout | None = None  # The layout as it was when the fingers had closed.
        self._wanted, self._width = "", 0.0

    @property
    def busy(self) -> bool:
        """Whether the fingers are moving."""
        return self._doing is not None

    @property
    def is_open(self) -> bool:
        """Whether they are known to be."""
        return self._state is not None and self._opening > OPEN

    def on_gripper(self, state: GripperState) -> None:
        """Take the gripper's newest report. One about an earlier command is of no use."""
        if state.command == self._sent and (state.error or math.isfinite(state.position)):
            self._state = state

    def take_command(self) -> GripperCommand | None:
        """What must be sent to the gripper, once."""
        command, self._command = self._command, None
        return command

    def take_layout(self) -> Layout | None:
        """The layout, once, after a thing has been taken or let go."""
        layout, self._changed = self._changed, None
        return layout

    def close(self, now: float, name: str) -> None:
        """Begin to grip that object."""
        self._wanted, self._executor.handling = name, "gripping"
        self._send(now, "closing", self._gripper.closed)

    def announce(self, handling: Handling) -> None:
        """Tell the detector what is about to be done with the thing, if one is held."""
        if self._executor.layout.held and not self.busy:
            self._executor.handling = handling

    def open(self, now: float) -> None:
        """Begin to open the fingers."""
        self.announce("releasing")
        self._send(now, "opening", self._gripper.open)

    def tick(self, now: float) -> None:
        """Judge the gripper's reports. Raises `StepError`, once, when something has gone wrong."""
        state, doing = self._state, self._doing
        if doing is None:
            self._keep_hold(now)
        elif state is not None and state.done and not state.error:
            self._doing = None
            self._closed(now) if doing == "closing" else self._opened(now)
        elif (state is not None and state.error) or abs(now - self._sent_at) > PATIENCE:
            self._doing, self._state = None, None
            self._executor.handling = "carrying" if self._executor.layout.held else "empty"
            late = f"The gripper did not finish in {PATIENCE:g} s; see whether its driver runs."
            raise StepError("no_gripper", (state and state.error) or late)

    @property
    def _opening(self) -> float:
        assert self._state is not None
        return self._gripper.opening(self._state.position)

    def _tool(self, now: float) -> Array:
        """Where the arm means it to be, shape (4, 4): the fingers draw a thing into line."""
        stream = self._executor.stream
        assert stream is not None
        return np.asarray(stream.arm.poses(aim(stream, now)).tool_frame[0])

    def _send(self, now: float, doing: Literal["closing", "opening"], position: float) -> None:
        self._doing, self._sent, self._sent_at, self._state = doing, next(self._ids), now, None
        self._command = GripperCommand(self._sent, position, self._gripper.force)

    def _closed(self, now: float) -> None:
        name, layout, self._width = self._wanted, self._executor.layout, self._opening
        self._executor.handling = "empty"
        if self._width <= SHUT:
            raise StepError("grasp_failed", f"The fingers closed on nothing: {name} is not there.")
        if self._width >= OPEN:
            reason = f"The fingers did not close: {name} is too wide, or they are jammed."
            raise StepError("grasp_failed", reason)
        if name not in layout.objects:
            raise StepError("grasp_failed", f"The scene no longer has {name}.")
        self._holding = layout.holding(name, self._tool(now))
        self._executor.handling = "carrying"
        self._change(self._holding, now)

    def _opened(self, now: float) -> None:
        held = self._executor.layout.held
        if self._opening <= (min(OPEN, (1 + self._width) / 2) if held else OPEN):
            self.announce("carrying")
            raise StepError(
                "grasp_failed", "The fingers did not open; see whether they are jammed."
            )
        self._let_go(now, DROP)

    def _keep_hold(self, now: float) -> None:
        layout, held = self._executor.layout, self._holding.held if self._holding else None
        if held is None or self._holding is None:
            return
        if layout.held is None:  # A new scene does not empty the hand.
            objects = {held.name: self._holding.objects[held.name]} | layout.objects
            self._change(layout.model_copy(update={"objects": objects, "held": held}), now)
        if self._state is not None and self._opening < SLIPPED * self._width:
            self._let_go(now, math.inf)
            raise StepError("dropped", f"The fingers have lost {held.name}; put it back by hand.")

    def _let_go(self, now: float, fall: float) -> None:
        layout, self._holding, self._executor.handling = self._executor.layout, None, "empty"
        if layout.held:
            fingers = None if layout.fingers is None else self._gripper.open
            left = layout.released(self._tool(now), fingers)
            self._change(set_down(left, layout.held.name, fall), now)

    def _change(self, layout: Layout, now: float) -> None:
        self._changed = layout
        self._executor.set_scene(layout, self._executor.goal, now)
