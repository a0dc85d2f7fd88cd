"""Plans as a person sees them: whole runs, and what the arm meant to do before."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.trajectory import Trajectory

SETTLED = 1.0
"""A plan that is replaced sooner than this was a step on the way, as during a push [s]."""

ALIKE = 0.02
"""Plans nearer than this in every joint look the same [rad]."""


class Runs:
    """Joins each replan to the part of the run that came before it.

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
        if abs(now - self._since) > SETTLED:
            self._settled = self.plan
        before = self._settled
        if (
            before is not None
            and np.abs(before.position(plan.times) - plan.positions).max() > ALIKE
        ):
            self.previous = before
        self.plan, self._since = plan if self.plan is None else _joined(self.plan, plan), now


def _joined(run: Trajectory, replan: Trajectory) -> Trajectory:
    past = np.append(run.times[run.times < replan.start_time - 0.1], replan.start_time - 0.05)
    past = past[past >= run.start_time]
    return Trajectory(
        np.append(past, replan.times),
        np.vstack([run.position(past), replan.positions]),
        np.vstack([run.velocity(past), replan.velocity(replan.times)]),
    )
