"""The plan, and what the arm meant to do before it last changed its mind."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.trajectory import Trajectory

SETTLED = 1.0
"""A plan that is replaced sooner than this was a step on the way, as during a push [s]."""

ALIKE = 0.02
"""Plans nearer than this in every joint look the same [rad]."""


class Runs:
    """Remembers the last plan that looked different.

    Attributes:
        plan: The present run, from its start.
        previous: What `plan` was before it last changed visibly.
    """

    def __init__(self) -> None:
        self.plan: Trajectory | None = None
        self.previous: Trajectory | None = None
        self._settled: Trajectory | None = None
        self._since = -np.inf

    def add(self, plan: Trajectory, now: float) -> None:
        """Take the plan that came into force at `now` [s]."""
        if now - self._since > SETTLED:
            self._settled = self.plan
        self.plan, self._since = plan, now
        old = self._settled
        if old and np.abs(old.position(plan.times) - plan.positions).max() > ALIKE:
            self.previous = old
