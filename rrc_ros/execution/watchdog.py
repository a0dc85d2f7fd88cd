"""Whether the arm's state can be trusted, and when it has become a fault that it cannot."""

from __future__ import annotations

import math

from rrc_ros.execution.heartbeat import Heartbeat

_EVENT_PATIENCE = 0.1  # For the event that says whose stop a heartbeat's trouble is [s].
_JITTER = 0.02  # A clock that goes back by more has jumped [s].


class Watchdog:
    """Times are on the joint states' clock [s].

    Args:
        timeout: The longest silence of the detector, or stall of the executor [s].

    Attributes:
        beat: The detector's newest, whatever it holds.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self.beat: Heartbeat | None = None
        self._noted: tuple[float, float, str] | None = None  # When, for how long to wait, and what.

    def silence(self, now: float) -> str:
        """What is wrong with the heartbeat's timing, if anything."""
        if self.beat is None:
            return "The detector has not been heard; see whether it is running."
        return "The detector has gone silent." if abs(now - self.beat.stamp) > self._timeout else ""

    def is_steady(self, elapsed: float) -> bool:
        """Whether so long may pass between two ticks [s]. Before the first it is infinite."""
        return 0 <= elapsed <= self._timeout or elapsed == math.inf

    def note(self, now: float, trouble: str) -> bool:
        """Take any `trouble`, and return whether there has been some since `reset`."""
        if trouble and self._noted is None:
            reported = self.beat is not None and trouble == self.beat.trouble
            self._noted = now, _EVENT_PATIENCE * reported, trouble
        return self._noted is not None

    def fault(self, now: float) -> str:
        """The first trouble, once no event is awaited to explain it any more."""
        if self._noted is None:
            return ""
        since, patience, trouble = self._noted
        return "" if -_JITTER < now - since < patience and patience else trouble

    def reset(self) -> None:
        """Forget it."""
        self._noted = None
