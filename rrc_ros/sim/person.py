"""A simulated person, who has hidden weights and can only watch the arm and take hold of it.

They are not the learner's model of a person. They picture the whole path that they would like,
never see the robot's plan, and pull the arm toward the nearest point of theirs.
"""

from __future__ import annotations

from collections import deque
from typing import Literal, NamedTuple

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.execution.progress import State
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.styles import DEFAULT_STYLE, style_named
from rrc_ros.sim.touches import Grab, Guidance, Hold, Way

TOLERANCE = (0.03, 0.12)
"""How far the hand [m] or the cup's tilt [rad] may stray before they push."""

ALARM = 15.0
"""How much more than their own path the arm must be about to cost before they stop it."""

FORESIGHT = 1.5
"""How far ahead they see where the arm is going [s]."""

PUSH_TIME = (0.3, 1.8, 5.0)
"""The shortest, the median and the longest push [s]."""

REST = 1.0
"""After letting go, they watch for this long [s]."""

GRAB_TIME = 1.2
"""They hold on for this long before they reach for the stop button [s]."""

WINDOW = (0.08, 0.85)
"""The part of their path on which it seems worth stepping in."""


class Action(NamedTuple):
    """What their hands hold, and the button that they press, if any."""

    grips: tuple[Grip, ...] = ()
    button: Literal["stop", "resume"] | None = None


class Person:
    """Pushes an arm that strays from what they want, and stops one that is about to do worse.

    Args:
        weights: What they want, shape (features,).
        style: One of `STYLES`.
    """

    def __init__(
        self, task: Task, weights: Array, style: str = DEFAULT_STYLE, seed: int = 0
    ) -> None:
        self._weights, self._style = weights, style_named(style)
        self._random = np.random.default_rng([seed, 1])
        self._seen: deque[tuple[float, Array]] = deque()
        self._touch: Grab | Guidance | None = None
        self._busy_until = -np.inf
        self._has_stopped = self._must_resume = False
        self.set_task(task)

    def set_task(self, task: Task) -> None:
        """Think again, in another scene with the same features."""
        self._task, self._hold = task, Hold(task.arm, self._style)
        self._way = Way(task.arm, Planner(task).plan(self._weights))

    def act(self, now: float, position: Array, state: State) -> Action:
        """What they do at `now` [s], with the arm at `position` [rad] and in this `state`.

        Call it some fifty times a second.
        """
        reference = self._seen[-1][1] if self._seen else self._task.start
        position = self._task.arm.nearest_turn(position, reference)
        self._watch(now, position)
        if isinstance(self._touch, Grab) and state == "stopped" and now < self._touch.until:
            return Action(self._touch.grips(now, position))  # Nobody lets go in an instant.
        if state != "moving":
            return self._stand_by(now, state)
        if self._touch and now >= self._touch.until:
            unheeded, self._touch = isinstance(self._touch, Grab), None
            self._busy_until = now + REST
            if unheeded:
                return Action(button="stop")
        if self._touch is None and now >= self._busy_until:
            self._touch = self._decide(now, position)
        return Action(self._touch.grips(now, position) if self._touch else ())

    def _watch(self, now: float, position: Array) -> None:
        if self._seen and now < self._seen[-1][0]:  # The clock jumped back.
            self._seen.clear()
            self._touch, self._busy_until = None, now
        self._seen.append((now, position))
        while now - self._seen[0][0] > self._style.delay + 0.2:
            self._seen.popleft()

    def _stand_by(self, now: float, state: State) -> Action:
        """Let go of an arm that is not at its task, and restart one that they stopped."""
        if self._touch:
            self._touch, self._busy_until, self._must_resume = None, now + REST, True
        if state in ("idle", "returning"):
            self._has_stopped = False
        if state == "stopped" and self._must_resume and now >= self._busy_until:
            self._busy_until = now + REST / 2
            return Action(button="resume")
        return Action()

    def _decide(self, now: float, position: Array) -> Grab | Guidance | None:
        """Judge the arm by how it looked a reaction time ago."""
        style, way, (first, earlier) = self._style, self._way, self._seen[0]
        then, seen = next((s for s in self._seen if s[0] >= now - style.delay), self._seen[-1])
        if then <= first:
            return None
        self._must_resume = False
        ahead = seen + FORESIGHT * (seen - earlier) / (then - first)
        actual = self._task.arm.poses(np.array([seen, ahead]))
        here, there = map(way.nearest, actual.q)
        if not WINDOW[0] < here / len(way.poses.q) < WINDOW[1]:
            return None
        wished = self._task.arm.poses(way.poses.q[[here, there]])
        excess = (self._task.values(actual) - self._task.values(wished))[1] @ self._weights
        if excess > ALARM and not self._has_stopped:
            self._has_stopped = self._must_resume = True
            return Grab(self._hold, position, now + GRAB_TIME)
        astray = np.linalg.norm(actual.tool_position[0] - wished.tool_position[0])
        tilted = np.linalg.norm(actual.cup_axis[0] - wished.cup_axis[0])
        if np.hypot(astray / TOLERANCE[0], tilted / TOLERANCE[1]) < 1:
            return None
        shortest, median, longest = PUSH_TIME
        duration = np.clip(median * self._random.lognormal(0, 0.5), shortest, longest)
        offset = (1 - self._random.uniform(*style.reach)) * (seen - wished.q[0])
        offset += self._random.normal(0, style.noise, len(seen))
        return Guidance(self._hold, way, style, offset, now, now + duration)
