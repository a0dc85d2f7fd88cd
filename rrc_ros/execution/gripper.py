"""What a gripper is told and what it reports: no more than `control_msgs/GripperCommand` has."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class GripperCommand:
    """A goal for the fingers.

    Attributes:
        id: Differs from one command to the next, and is never 0.
        position: Of the gripper's leading joint [m or rad].
        force: The most that the fingers may press with [N].
    """

    id: int
    position: float
    force: float


@dataclass(frozen=True)
class GripperState:
    """Where the fingers are.

    Attributes:
        command: The id of the last command, or 0 before the first.
        position: Of the gripper's leading joint [m or rad].
        done: Whether that command is over, however it ended. Drivers abort one that stalls on a
            thing as readily as one that fails, so only the position tells which it was.
        error: Why the gripper cannot be commanded at all. Empty if it can.
    """

    command: int
    position: float
    done: bool
    error: str = ""
