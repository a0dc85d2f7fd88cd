"""A simulated person, who has hidden weights and can only watch the arm and take hold of it.

They are not the learner's model of a person. They picture the whole path that they would like,
never see the robot's plan, and pull the arm toward the nearest point of theirs.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import STIFFNESS, Grip
from rrc_ros.sim.styles import DEFAULT_STYLE, style_named
from rrc_ros.teaching.progress import State

GLANCE = 0.02
"""How often `act` should be called [s]."""

TOLERANCE = (0.04, 0.15)
"""How far the hand [m] or the cup's tilt [rad] may stray before they push."""

ALARM = 15.0
"""How much more than their own path the arm must be about to cost before they stop it."""

FORESIGHT = 1.0
"""How far ahead they see where the arm is going [s]."""

PUSH_TIME = (0.3, 1.8, 5.0)
"""The shortest, the median and the longest push [s]."""

REST = 1.0
"""After letting go, they watch for this long [s]."""

GRAB_TIME, GRAB_FORCE = 1.2, 60.0
"""They hold on this long [s] and this hard [N] before they reach for the stop button."""

FIRMNESS = 500.0
"""How hard they press for each metre still to go, up to their strength [N/m]."""

EASING = 0.15
"""A push builds up over this long, and fades as fast [s]."""

HAND_SPEED = 0.5
"""[m/s]"""

PALM = 0.12
"""A hand bears on two points this far apart, so that it can twist [m]."""

WINDOW = (0.08, 0.85)
"""The part of their path on which it seems worth stepping in."""


class Action(NamedTuple):
    """What their hands hold, and the button that they press, if any."""

    grips: tuple[Grip, ...] = ()
    button: Literal["stop", "resume"] | None = None


@dataclass(frozen=True)
class _Touch:
    """A push that aims `offset` [rad] from their path, or a grab that holds the arm at `pose`."""

    since: float
    until: float
    offset: Array | None = None
    pose: Array | None = None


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
        self._touch: _Touch | None = None
        self._busy_until = -np.inf
        self._has_stopped = self._must_resume = False
        self.set_task(task)

    def set_task(self, task: Task) -> None:
        """Think again, in another scene with the same features."""
        wish = Planner(task).plan(self._weights)
        self._task, chain = task, task.arm.chain
        self._path = task.arm.poses(wish.position(np.linspace(0, wish.end_time, 1000)))
        tip = chain.tool[:3, 3]
        last, wrist = task.arm.dof - 1, tip + PALM * chain.tool[:3, :3] @ chain.up
        self._holds = [(last, tip, 0.5), (last, wrist, 0.5)]
        if self._style.both_hands:
            self._holds.append((last // 2, np.zeros(3), 1.0))

    def act(self, now: float, position: Array, state: State) -> Action:
        """What they do at `now` [s], with the arm at `position` [rad] and in this `state`."""
        reference = self._seen[-1][1] if self._seen else self._task.start
        position = self._task.arm.nearest_turn(position, reference)
        self._watch(now, position)
        if state != "moving":
            return self._stand_by(now, state)
        if self._touch and now >= self._touch.until:
            unheeded, self._touch = self._touch.pose is not None, None
            self._busy_until = now + REST
            if unheeded:
                return Action(button="stop")
        if self._touch is None and now >= self._busy_until:
            self._touch = self._decide(now, position)
        return Action(self._grips(self._touch, now, position) if self._touch else ())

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

    def _decide(self, now: float, position: Array) -> _Touch | None:
        style, (first, earlier) = self._style, self._seen[0]
        then, seen = next((s for s in self._seen if s[0] >= now - style.delay), self._seen[-1])
        if then <= first:
            return None
        self._must_resume = False
        ahead = seen + FORESIGHT * (seen - earlier) / (then - first)
        poses = self._task.arm.poses(np.array([seen, ahead]))
        here, there = map(self._nearest, poses.tool_position)
        if not WINDOW[0] < here / len(self._path.q) < WINDOW[1]:
            return None
        both = self._task.arm.poses(np.array([ahead, self._path.q[there]]))
        feared, wished = self._task.values(both) @ self._weights
        if feared - wished > ALARM and not self._has_stopped:
            self._has_stopped = self._must_resume = True
            return _Touch(now, now + GRAB_TIME, pose=position)
        astray = np.linalg.norm(poses.tool_position[0] - self._path.tool_position[here])
        tilted = np.linalg.norm(poses.cup_axis[0] - self._path.cup_axis[here])
        if np.hypot(astray / TOLERANCE[0], tilted / TOLERANCE[1]) < 1:
            return None
        shortest, median, longest = PUSH_TIME
        duration = np.clip(median * self._random.lognormal(0, 0.5), shortest, longest)
        left = (1 - self._random.uniform(*style.reach)) * (seen - self._path.q[here])
        return _Touch(now, now + duration, left + self._random.normal(0, style.noise, len(seen)))

    def _grips(self, touch: _Touch, now: float, position: Array) -> tuple[Grip, ...]:
        if touch.pose is not None:
            targets = self._held(touch.pose)
        else:
            targets = self._held(position)
            targets += self._pull(touch, now, position, targets) / STIFFNESS
        return tuple(
            Grip(body, tuple(point), tuple(target), share * GRAB_FORCE, HAND_SPEED)
            for (body, point, share), target in zip(self._holds, targets, strict=True)
        )

    def _pull(self, touch: _Touch, now: float, position: Array, held: Array) -> Array:
        """The force on each held point [N], shape (holds, 3)."""
        index = self._nearest(self._task.arm.poses(position).tool_position[0])
        behind, ahead = self._path.q[np.clip([index - 5, index + 5], 0, len(self._path.q) - 1)]
        way = self._held(ahead) - self._held(behind)
        gap = self._held(self._path.q[index] + touch.offset) + self._style.bias - held
        # Their hands go along with the arm, and press only across its way.
        force = FIRMNESS * (gap - way * np.vdot(gap, way) / (np.vdot(way, way) + 1e-12))
        most = self._style.strength * np.array([share for _, _, share in self._holds])
        ease = min((now - touch.since) / EASING, (touch.until - now) / EASING, 1.0)
        return np.asarray(ease * force / max((np.linalg.norm(force, axis=1) / most).max(), 1))

    def _held(self, position: Array) -> Array:
        """The points that they hold [m], shape (holds, 3)."""
        frames = self._task.arm.poses(position).frames[0, :, :3]
        return np.array([frames[body] @ [*point, 1] for body, point, _ in self._holds])

    def _nearest(self, hand: Array) -> int:
        return int(((self._path.tool_position - hand) ** 2).sum(axis=1).argmin())
