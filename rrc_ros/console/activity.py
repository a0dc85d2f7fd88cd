"""What the arm is doing, in one sentence for the person beside it."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, fields
from typing import Any

from rrc_ros.execution.executor import HOLDS

STALE = 2.0
"""An executor that has been silent for this long is no longer believed [s]."""

SHOWN = 6.0
"""How long an answer stays in the bar [s]."""

_STATES = {
    "unheard": ("waiting", "Waiting for the robot"),
    "disabled": ("held", "Not enabled"),
    "idle": ("waiting", "At rest"),
    "planning": ("waiting", "Planning"),
    "moving": ("moving", "Moving"),
    "waiting": ("held", "Waiting"),
    "returning": ("waiting", "Going back to the start"),
    "guiding": ("touched", "Following your hand"),
    "stopped": ("held", "Stopped"),
    "paused": ("held", "Paused"),
    "fault": ("fault", "Holding after a fault"),
}
"""The bar's tone and title for each state of the executor."""

_HINTS = {
    "unheard": "No robot is heard; start it in the ROS domain and namespace of this page.",
    "disabled": "The arm cannot move until its operator enables it.",
    "guiding": "Lead the cup to the goal, with Shift to raise or lower it, then press Finish.",
}
_CAUSES = {
    "stop": ("The arm was told to stop", ""),
    "pause": ("The operator has paused the arm", ""),
    "grab": ("The arm stopped because it was held back", "let go, then "),
    "object": ("The arm ran into something", "clear its way, then "),
    "hit": ("The arm stopped because it was hit", ""),
    "driver": ("The robot's own controller has stopped it", "release that, then "),
    "person": ("A person is too close to the arm", "move them away, then "),
    "no_way": ("The arm finds no safe way", "make room, then "),
}
"""By the cause of a hold: what happened, and what to do before going on."""


@dataclass(frozen=True)
class Activity:
    """What the executor reports, and whether a demonstration is under way or `awaited`."""

    state: str = "unheard"
    reason: str = ""
    touched: bool = False
    simulated: bool = False
    awaited: bool = False
    cause: str = ""
    step: str = ""

    @classmethod
    def of(cls, status: Any, awaited: bool = False) -> Activity:
        """From an `ExecutorStatus`."""
        reported = {each.name for each in fields(cls)} - {"awaited"}
        return cls(awaited=awaited, **{name: getattr(status, name) for name in reported})

    @property
    def headline(self) -> tuple[str, str]:
        """The bar's tone and title."""
        if self.touched and self.state == "moving":
            return "touched", "Feeling your push"
        if self.step and self.state in ("idle", "planning", "moving", "returning"):
            return "moving", self.step[:1].upper() + self.step[1:]
        return _STATES[self.state]

    @property
    def sentence(self) -> str:
        """What has happened, and what the person can do now."""
        if self.state in HOLDS:
            clause = re.split(r"[;:]|\.(?: |$)", self.reason)[0]
            unknown = f"The arm holds: {clause[:1].lower()}{clause[1:]}".rstrip(": "), ""
            cause, first = _CAUSES.get(self.cause, unknown)
            then = "begin the demonstration" if self.awaited else "go on"
            remedy = f"press Resume to {then}" if self.simulated else "ask the operator to go on"
            return f"{cause}; {first}{remedy}."
        if self.state == "waiting":
            return f"{self.reason} It goes on by itself."
        if self.state in _HINTS and (self.simulated or self.state != "guiding"):
            return _HINTS[self.state]
        if self.failure:
            return self.failure
        if not self.simulated:
            return "This is a real arm: the page can stop it and teach it, but never moves it."
        if self.awaited:
            return "Your demonstration begins when the arm is at the start."
        return "Drag the moving arm to correct it."

    @property
    def failure(self) -> str:
        """Why an arm at rest has not finished its task, if it has not."""
        return f"The task has failed. {self.reason}" if self.state == "idle" and self.cause else ""

    def refusal(self, reason: str, resuming: bool) -> str:
        """A refusal to resume or to set off, in the page's terms if what the arm does explains it.

        The executor's own `reason` speaks of services, where the page has buttons.
        """
        if self.state == "disabled":
            return _HINTS["disabled"]
        if self.state not in HOLDS:
            return "" if resuming else reason  # Resume was pressed twice.
        if not resuming:
            return "The arm is stopped; press Resume first."
        if self.cause == "person":
            return "A person is too close to the arm; move them away first."
        if self.touched and self.state == "stopped":
            return "The arm is still being touched; let go, then press Resume."
        return reason


class Notice:
    """News that takes the place of an activity's sentence for a while. Times are in seconds."""

    def __init__(self) -> None:
        self._text, self._ends, self._is_lesson = "", -math.inf, False
        self._state, self._now, self._guided = "", 0.0, -math.inf

    def follow(self, state: str, now: float) -> str:
        """The news to show, if any. A hold, its end, or a demonstration outdates it."""
        if state != self._state and (state in (*HOLDS, "guiding") or self._state in HOLDS):
            self._ends = -math.inf
        self._state, self._now = state, now
        self._guided = now if state == "guiding" else self._guided
        return self._text if now < self._ends else ""

    def answer(self, text: str, seconds: float = SHOWN) -> None:
        """Take the answer to something that the person asked for."""
        self._text, self._ends, self._is_lesson = text, self._now + seconds, False

    def felt(self, text: str, taught: bool) -> None:
        """Take what came of a touch or a stop."""
        # A hand that guides or lets go, or a push that ends in a hold, did teach.
        after_lesson = self._is_lesson and self._now < self._ends
        misleads = not taught and (after_lesson or self._now - self._guided < STALE)
        if self._state not in HOLDS and not misleads:
            self.answer(text)
            self._is_lesson = taught
