"""One push, measured against the plan at its onset."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.contact.events import STEADY_PUSH, Event
from rrc_ros.reward.felt import ROW_PERIOD
from rrc_ros.teaching.history import History

END_MARGIN = 0.04
"""The share of the task at either end in which a push cannot bend a path whose ends are fixed."""

SLIGHTEST = 0.01
"""A touch that displaces the arm less is a brush, and says nothing [rad]."""


@dataclass(frozen=True)
class Displacement:
    """Where the person wanted the arm.

    Attributes:
        at: On the task's clock [s].
        vector: Δq, from the plan [rad], shape (joints,).
        torque: The mean over the push [N m], shape (joints,).
    """

    at: float
    vector: Array
    torque: Array


class PushTracker:
    """Follows a push from its onset.

    Attributes:
        displacement: The best reading so far; None while the push is too near an end.
    """

    def __init__(self, arm: Arm, plan: Trajectory, onset: Event, at: float) -> None:
        self.arm, self.plan, self._began = arm, plan, at
        # What the arm already strayed, by friction or a whole turn, is not the person's doing.
        self._stray = onset.start_position - plan.position(at)
        self.displacement: Displacement | None = None
        self._furthest: Displacement | None = None
        # Seconds since the onset, the task's time, the displacement, and the torque's integral.
        self._news = [np.concatenate([[0, at], np.zeros(2 * arm.dof)])]

    def follow(self, event: Event, history: History) -> None:
        """Take in more news of the push."""
        seconds, now = event.end - event.start, history.at(event.end)
        if now.state == "moving" and seconds > self._news[-1][0]:
            moved, impulse = self._moved(event.position, now.at), seconds * event.mean_torque
            self._news.append(np.concatenate([[seconds, now.at], moved, impulse]))
        self._keep_furthest(event, history)
        compliance, middle = self.arm.profile.compliance, (self._began + now.at) / 2
        pressed = event.mean_torque / self.arm.profile.per_joint(compliance.stiffness)
        # A stiff arm shows the push as motion only if it gave way, and not to a new plan.
        gave_way = compliance.yields or (
            self._furthest is not None
            and now.plan == history.at(event.start).plan
            and np.linalg.norm(self._furthest.vector) > np.linalg.norm(pressed) / 2
        )
        # An arm that took it for a load has made up for its deflection.
        if gave_way and event.reason != STEADY_PUSH:
            self.displacement = self._furthest
        elif (now.state == "moving" or self.displacement is None) and self._bendable(middle):
            self.displacement = Displacement(middle, pressed, event.mean_torque)

    @property
    def course(self) -> Array:
        """As in `Feedback`, shape (rows, 1 + 2 joints). A torque is the mean since the last row."""
        seconds, *columns = np.array(self._news).T
        if len(seconds) < 2:
            return np.empty((0, len(columns)))
        count = max(1, round(seconds[-1] / ROW_PERIOD + 1e-4))  # A bag rounds the stamps.
        stamps = np.linspace(0, seconds[-1], 1 + count)
        rows = np.column_stack([np.interp(stamps, seconds, column) for column in columns])
        torques = np.diff(rows[:, -self.arm.dof :], axis=0) / stamps[1]
        return np.column_stack([rows[1:, : -self.arm.dof], torques])

    @property
    def steers(self) -> bool:
        """Whether it is more across the arm's way than against it, which a grab is not."""
        if self.displacement is None:
            return False
        vector, heading = self.displacement.vector, self.plan.velocity(self.displacement.at)
        return bool(-vector @ heading < 0.5 * np.linalg.norm(vector) * np.linalg.norm(heading))

    def _keep_furthest(self, event: Event, history: History) -> None:
        """By the release the arm is springing back, so its furthest point is what was meant."""
        found = [(best.at, best.vector)] if (best := self._furthest) else []
        for stamp, q in ((event.peak_time, event.peak_position), (event.end, event.position)):
            then = history.at(stamp)
            if then.state == "moving" and self._bendable(then.at):
                found.append((then.at, self._moved(q, then.at)))
        if found:
            at, vector = max(found, key=lambda pair: float(pair[1] @ pair[1]))
            self._furthest = Displacement(at, vector, event.mean_torque)

    def _moved(self, position: Array, at: float) -> Array:
        untouched = self.plan.position(at) + self._stray
        return self.arm.nearest_turn(position, untouched) - untouched

    def _bendable(self, at: float) -> bool:
        margin = END_MARGIN * self.plan.end_time
        return max(margin, self.plan.start_time) < at < self.plan.end_time - margin
