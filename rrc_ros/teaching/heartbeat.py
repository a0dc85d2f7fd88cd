"""The detector's sign of life."""

from __future__ import annotations

from dataclasses import dataclass

from rrc_ros.arrays import Array


@dataclass(frozen=True, eq=False)
class Heartbeat:
    """The arm's newest state. Arrays have shape (joints,), or are empty before the first sample.

    Attributes:
        stamp: When it was sent, on the joint states' clock [s].
        sampled: When the state was measured [s].
        position: [rad]
        velocity: [rad/s]
        torque: What a person applies; zeros unless `touching` [N m].
        trouble: Why the arm must not move. Empty if all is well.
    """

    stamp: float
    sampled: float
    position: Array
    velocity: Array
    torque: Array
    touching: bool = False
    trouble: str = ""
