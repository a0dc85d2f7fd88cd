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
from rrc_ros.sim.restraint import RECOIL, Restraint, restraint
from rrc_ros.sim.styles import DEFAULT_STYLE, Style, style_named
from rrc_ros.sim.touches import Grab, Guidance, Hold, OneThing, Shove, Way

TOLERANCE = (0.03, 0.12)
"""How far the hand [m] or the cup's tilt [rad] may stray before they push."""

FORESIGHT = 1.5
"""How far ahead they see where the arm is going [s]."""

BUMP_FORCE, BUMP_TIME = 15.0, (0.2, 0.7)
"""An accident's force [N], and the range of its length [s]."""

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
        style: One of `STYLES`, or your own.

    Attributes:
        pushes: How many they have finished on purpose.
    """

    def __init__(
        self, task: Task, weights: Array, style: str | Style = DEFAULT_STYLE, seed: int = 0
    ) -> None:
        self.weights, self.pushes = weights, 0
        self._style = style_named(style) if isinstance(style, str) else style
        self._random, self._luck = (np.random.default_rng([seed, part]) for part in (1, 2))
        self._seen: deque[tuple[float, Array]] = deque()
        self._touch: Grab | Guidance | Shove | None = None
        self._busy_until, self._next_bump = -np.inf, self._until_a_bump()
        self._has_stopped = self._must_resume = self._meant = False
        self.set_task(task)

    def set_task(self, task: Task) -> None:
        """Think again, in another scene with the same features."""
        self._task, self._hold = task, Hold(task.arm, self._style)
        self._way = Way(task.arm, Planner(task).plan(self.weights))

    def change_mind(self, weights: Array) -> None:
        """Want other `weights` from now on, shape (features,)."""
        self.weights = weights
        self.set_task(self._task)

    def bump(self, now: float, position: Array) -> None:
        """Knock against the tool or the elbow of the arm at `position` [rad], in any direction."""
        force = 0 * self._hold.points(position)
        direction = self._luck.standard_normal(3)
        force[self._luck.integers(len(force))] = BUMP_FORCE * direction / np.linalg.norm(direction)
        self._touch = Shove(self._hold, force, now, now + self._luck.uniform(*BUMP_TIME))
        self._meant, self._next_bump = False, now + self._until_a_bump()

    def act(self, now: float, position: Array, state: State) -> Action:
        """What they do at `now` [s], with the arm at `position` [rad] and in this `state`.

        Call it some fifty times a second.
        """
        reference = self._seen[-1][1] if self._seen else self._task.start
        position = self._task.arm.nearest_turn(position, reference)
        self._watch(now, position)
        if isinstance(self._touch, Restraint) and state == "stopped":
            self._touch, self._must_resume = Grab(self._hold, position, now + GRAB_TIME), True
        if isinstance(self._touch, Grab) and state == "stopped" and now < self._touch.until:
            return Action(self._touch.grips(now, position))  # Nobody lets go in an instant.
        if state != "moving":
            return self._stand_by(now, state)
        if self._touch and now >= self._touch.until:
            unheeded = isinstance(self._touch, Grab)
            self._let_go(now)
            if unheeded:
                return Action(button="stop")
        if self._touch is None and now >= self._busy_until:
            if now >= self._next_bump:
                self.bump(now, position)
            else:
                self._touch = self._decide(now, position)
                self._meant = not isinstance(self._touch, Grab)
        return Action(self._touch.grips(now, position) if self._touch else ())

    def _watch(self, now: float, position: Array) -> None:
        if self._seen and now < self._seen[-1][0]:  # The clock jumped back.
            self._seen.clear()
            self._touch, self._busy_until = None, now
        self._seen.append((now, position))
        while now - self._seen[0][0] > self._style.delay + 0.2:
            self._seen.popleft()

    def _until_a_bump(self) -> float:
        return self._luck.exponential(1 / self._style.bumps) if self._style.bumps else np.inf

    def _let_go(self, now: float) -> None:
        self.pushes += self._meant
        self._touch, self._busy_until = None, now + REST

    def _stand_by(self, now: float, state: State) -> Action:
        """Let go of an arm that is not at its task, and restart one that they stopped."""
        if self._touch:
            self._let_go(now)
            self._must_resume = True
        if state in ("idle", "returning"):
            self._has_stopped = False
        if state == "stopped" and self._must_resume and now >= self._busy_until:
            self._busy_until = now + REST / 2
            return Action(button="resume")
        return Action()

    def _decide(self, now: float, position: Array) -> Grab | Guidance | Shove | None:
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
        excess = (self._task.values(actual) - self._task.values(wished)) * self.weights
        if excess[1].sum() > style.alarm and not self._has_stopped:
            self._has_stopped = self._must_resume = True
            return Grab(self._hold, position, now + GRAB_TIME)
        motion = seen, (seen - earlier) / (then - first)
        slower = restraint(self._task, self.weights, self._hold, style, motion, now, self._random)
        if slower and now >= self._busy_until + RECOIL:
            return slower
        target, mending = wished.q[0], None
        if style.one_thing:
            worst = int(np.argmax(excess[0]))
            mending = OneThing(self._hold, self._task, worst, float(np.sign(self.weights[worst])))
            target = mending(seen, target)
        if not self._strays(seen, target):
            return None
        shortest, median, longest = style.seconds
        until = now + np.clip(median * self._random.lognormal(0, 0.5), shortest, longest)
        offset = (1 - self._random.uniform(*style.reach)) * (seen - wished.q[0])
        offset += self._random.normal(0, style.noise, len(seen))
        guidance = Guidance(self._hold, way, style, offset, now, until, mending)
        if style.aims:
            return guidance
        force = guidance.across(position)
        force *= self._random.uniform(0.5, 1) * style.strength / np.linalg.norm(force, axis=1).max()
        return Shove(self._hold, force, now, until)

    def _strays(self, position: Array, target: Array) -> bool:
        poses = self._task.arm.poses(np.array([position, target]))
        astray, tilted = (np.linalg.norm(a - b) for a, b in (poses.tool_position, poses.cup_axis))
        return bool(np.hypot(astray / TOLERANCE[0], tilted / TOLERANCE[1]) >= 1)
