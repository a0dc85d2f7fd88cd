"""A simulated gripper: one motor for all fingers, which stalls on what is between them."""

from __future__ import annotations

import math

from rrc_ros.arm.profile import Gripper
from rrc_ros.execution.gripper import GripperCommand, GripperState
from rrc_ros.sim.world import PhysicsWorld

STROKE_TIME = 0.7
"""From open to closed [s]."""
PERIOD = 0.01
"""Between two looks at the fingers [s]."""
STALL_TIME, STALL_SHARE = 0.15, 0.01
"""Fingers that cover less than this share of the stroke in this long [s] have stalled."""
REACHED = 0.01
"""They have arrived within this share of the stroke."""
PLAY = 0.03
"""The share of the stroke by which one finger may be ahead of another."""


class SimulatedGripper:
    """Reports what a real one does: where its fingers are, and that they have stopped.

    It knows nothing of what they hold. Until its first command they are part of the hand, which
    is quicker to simulate.

    Args:
        position: Of its leading joint at first [m or rad].
    """

    def __init__(self, gripper: Gripper, world: PhysicsWorld, position: float) -> None:
        self._world, self._position = world, position
        self._stroke = abs(gripper.open - gripper.closed)
        self._command: GripperCommand | None = None
        self._done, self._unseen = True, 0.0
        self._mark, self._stalled_for = 0.0, 0.0

    @property
    def state(self) -> GripperState:
        """Its report."""
        return GripperState(self._command.id if self._command else 0, self._position, self._done)

    def command(self, command: GripperCommand) -> None:
        """Begin to move. The fingers go on pressing once they have stalled."""
        if not self._world.fingers:
            self._world.free_fingers(self._position)
        self._command, self._done, self._unseen = command, False, PERIOD
        self._mark, self._stalled_for = self._position, 0.0

    def step(self, seconds: float) -> None:
        """Let so long pass."""
        self._unseen += seconds
        fingers = self._world.fingers
        if self._command is None or fingers is None or self._unseen < PERIOD - 1e-9:
            return
        positions = fingers.positions
        self._position = sum(positions) / len(positions)
        elapsed, self._unseen, goal = self._unseen, 0.0, self._command.position
        # The gears let no finger run ahead of the one that is held back.
        last = max(positions, key=lambda position: abs(goal - position))
        lead = math.copysign(min(abs(goal - last), PLAY * self._stroke), goal - last)
        fingers.drive(last + lead, self._stroke / STROKE_TIME, self._command.force)
        self._stalled_for += elapsed
        if abs(last - self._mark) > STALL_SHARE * self._stroke:
            self._mark, self._stalled_for = last, 0.0
        self._done |= abs(goal - last) < REACHED * self._stroke or self._stalled_for > STALL_TIME
