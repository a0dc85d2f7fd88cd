"""What goes into the detector, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rrc_ros.arrays import Array

Kind = Literal["correction", "off", "contact", "fault"]
Cause = Literal["person", "object", "load"]
Phase = Literal["onset", "ongoing", "fading", "release"]
Handling = Literal["empty", "gripping", "carrying", "lowering", "releasing"]
"""What the gripper is doing with a thing. It is lowering on the last approach to a surface."""

HIT, GRAB = "a hard hit", "a grab that blocked the arm"
"""The reasons of an off that is felt. That of a contact begins with the first if it was sudden."""
GLANCING = "a glancing touch"
"""How the reason of a contact begins that is over, and that did not stand in the arm's way."""
DRIVER = "the driver reports"
"""How the reason of a stop begins that comes from one of the profile's `stops`."""
STEADY = "a steady push, or a load"
"""The reason of a correction that looks like a weight. Only its end shows it to be a push."""
STEADY_PUSH = "a steady push"
"""The reason of one that was absorbed as a load, and then ended."""


class Sample(NamedTuple):
    """The arm's joints at one instant, in the profile's order. Arrays have shape (joints,).

    Attributes:
        time: The driver's stamp [s].
        position: [rad]. Continuous joints may wrap.
        velocity: [rad/s], or None where the driver gives none.
        effort: [N m], with the meaning and sign that the profile's `effort` states.
    """

    time: float
    position: Array
    velocity: Array | None
    effort: Array


@dataclass(frozen=True, eq=False)
class Event:
    """News of one touch or stop. Times are on the samples' clock [s]; arrays are (joints,).

    An id begins with an `onset` and ends with exactly one `release`. In between, a correction
    sends `ongoing` news, and has another `onset` if it turns into a reason to halt: an off, a
    contact or a fault. The release has the final kind, and only a correction or an off teaches.
    A contact is an object or a load. Other ids may come and go while one is `STEADY`.
    A correction that is no longer felt is `fading`: its release will say the same, unless it is
    felt again.

    Attributes:
        id: Made from the data, so that a replay gives the same ids.
        start: When the touch or stop began.
        detected: When its latest onset was raised.
        end: The last moment that this news covers.
        reason: A few words for people.
        torque: What is applied to the arm at `end` [N m].
        mean_torque: From `start` to `end` [N m].
        peak_torque: Where its norm was largest, at `peak_time` [N m].
        start_position, peak_position, position: At `start`, `peak_time` and `end` [rad].
    """

    id: str
    kind: Kind
    phase: Phase
    start: float
    detected: float
    end: float
    reason: str
    torque: Array
    mean_torque: Array
    peak_torque: Array
    peak_time: float
    start_position: Array
    peak_position: Array
    position: Array
