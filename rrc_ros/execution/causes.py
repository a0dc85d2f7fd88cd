"""Why the arm holds or waits, in one word that programs can rely on."""

from __future__ import annotations

from typing import Literal, NamedTuple

from rrc_ros.contact.events import DRIVER, GRAB, HIT, Event

WaitCause = Literal["near", "blocked", "unseen"]
HoldCause = Literal[
    "stop", "grab", "hit", "object", "driver", "pause", "person", "force", "no_way", "fault"
]

USUAL: dict[str, HoldCause] = {"stopped": "stop", "paused": "pause", "fault": "fault"}
"""The cause of each kind of hold, unless a more telling one is known."""

_OF_REASON: dict[str, HoldCause] = {GRAB: "grab", HIT: "hit"}


class Wait(NamedTuple):
    """Why the arm must keep still for now. The `reason` is for people."""

    cause: WaitCause
    reason: str


def cause_of(event: Event) -> HoldCause:
    """Of the hold that an off, a contact or a fault calls for."""
    if event.kind == "contact":
        return "object"
    if event.reason.startswith(DRIVER):
        return "driver"
    return "fault" if event.kind == "fault" else _OF_REASON.get(event.reason, "stop")
