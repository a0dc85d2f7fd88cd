"""What goes into the detector, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rrc_ros.arrays import Array

Kind = Literal["correction", "off", "fault"]
Phase = Literal["onset", "ongoing", "release"]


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
    """News of one push or stop. Times are on the samples' clock [s]; arrays are (joints,).

    An id begins with an `onset` and ends with exactly one `release`. In between, a correction
    sends `ongoing` news, and the kind may change to off or fault, with another `onset`, when a
    better explanation comes. The arm halts at the onset of an off or a fault. Only a release
    teaches, as the kind that it has.

    Attributes:
        id: Made from the data, so that a replay gives the same ids.
        start: When the touch or stop began.
        detected: When the onset of this kind was raised.
        end: The last moment that this news covers.
        reason: A few words for people.
        torque: What the person applies at `end` [N m].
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
