"""Where the executor is in its task."""

from dataclasses import dataclass
from typing import Literal

from rrc_ros.contact.events import Handling
from rrc_ros.tracks import Sighting

State = Literal["idle", "moving", "guiding", "stopped", "paused", "fault", "returning"]
Mode = Literal[State, "disabled", "planning", "waiting"]
"""The executor's own states, which say more than a report's."""


@dataclass(frozen=True)
class Progress:
    """One report of the executor.

    Attributes:
        stamp: On the axis of the joint states [s].
        at: On the task's clock [s].
        state: "moving" means following a plan of the task, in contact or not.
        plan: The id of that plan.
        watched: Whether a person is known to be watching.
        touched: Whether the arm is in contact.
        sightings: Where everything that is tracked was last seen.
        handling: What the gripper is doing, which the detector must know.
    """

    stamp: float
    at: float
    state: State
    plan: int
    watched: bool = False
    touched: bool = False
    sightings: tuple[Sighting, ...] = ()
    handling: Handling = "empty"


def progress_state(mode: Mode, cause: str = "", teaches: bool = True) -> State:
    """The states in which nothing teaches and nothing is wrong all count as idle.

    An arm that waits only because someone is near is still on its plan: they may have come to push.
    """
    if mode == "waiting":
        return "idle" if cause != "near" else "moving" if teaches else "returning"
    if mode == "disabled" or mode == "planning":
        return "idle"
    return mode
