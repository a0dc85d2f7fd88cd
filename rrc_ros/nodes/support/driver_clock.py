"""The present on the driver's clock, which stamps the joint states and runs the controller."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

_WINDOW = 0.25  # [s]
_JUMP = 0.5  # A smaller step back is only the estimate settling [s].


class DriverClock:
    """Follows stamps by a local clock, so the two need not agree: on two machines, or in a bag.

    Messages can only be late, so the least delayed of the recent stamps is the best.

    Args:
        steady: The local clock [s].
        start: What to take the present for until a stamp comes [s].
        simulated: Whether `steady` is `/clock`, which itself comes in messages, and can be late.
    """

    def __init__(self, steady: Callable[[], float], start: float, simulated: bool = False) -> None:
        self._steady, self._simulated = steady, simulated
        self._offset, self._latest = start - steady(), start
        self._recent: deque[tuple[float, float]] = deque()

    def observe(self, stamp: float) -> None:
        """Take a stamp that has just come [s]."""
        local = self._steady()
        if self._simulated and 0 < stamp - local < _JUMP:
            # To add the difference once the clock has come would stamp commands in the future,
            # and a controller goes toward those from where the arm is, not from its set point.
            local, self._latest = stamp, max(self._latest, stamp)
        while self._recent and abs(local - self._recent[0][0]) > _WINDOW:
            self._recent.popleft()
        # A stamp that beats earlier ones makes them useless.
        while self._recent and self._recent[-1][1] <= stamp - local:
            self._recent.pop()
        self._recent.append((local, stamp - local))
        self._offset = self._recent[0][1]

    def now(self) -> float:
        """[s]. It runs backward only if the driver's clock does."""
        estimate = self._steady() + self._offset
        if not self._latest - _JUMP < estimate < self._latest:
            self._latest = estimate
        return self._latest
