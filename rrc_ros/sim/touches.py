"""How a simulated person's hands carry out a push, a shove or a grab."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import STIFFNESS, Grip
from rrc_ros.sim.styles import Style

FIRMNESS, INSISTENCE = 300.0, 1500.0
"""The force for each metre still to go [N/m], and how fast it grows meanwhile [N/m/s]."""

EASING = 0.15
"""A push builds up over this long, and fades as fast [s]."""

SHORTEST_PUSH, YIELDED = 0.5, 5.0
"""After this long [s], they let go of an arm that takes less force than this [N]."""

GRAB_FORCE, HAND_SPEED = 40.0, 0.5
"""At each held point [N], [m/s]."""

ABREAST = 0.1
"""Two poses are about as far along if their progress differs by less than this."""


class Way:
    """The path that a person would like, with no clock: only its shape matters to them.

    Attributes:
        poses: Evenly along it.
    """

    def __init__(self, arm: Arm, plan: Trajectory) -> None:
        self.poses = arm.poses(plan.position(np.linspace(0, plan.end_time, 1000)))
        self._arm, self._progress = arm, self._covered(self.poses.q)

    def nearest(self, position: Array) -> int:
        """Of the poses about as far along as `position` [rad], the one with the nearest tool.

        From an arm that is far off, the nearest of all would be an end, which both ways share.
        """
        tool = self._arm.poses(position).tool_position
        distance = np.linalg.norm(self.poses.tool_position - tool, axis=1)
        lag = np.abs(self._progress - self._covered(position))
        return int(np.where(lag <= lag.min() + ABREAST, distance, np.inf).argmin())

    def _covered(self, q: Array) -> Array:
        """From 0 at the start to 1 at the goal."""
        done, left = (np.linalg.norm(q - end, axis=-1) for end in self.poses.q[[0, -1]])
        return np.asarray(done / (done + left + 1e-9))


class Hold:
    """The points of the arm that a person takes hold of: on the tool, and perhaps the elbow."""

    def __init__(self, arm: Arm, style: Style) -> None:
        self.arm, chain, last = arm, arm.chain, arm.dof - 1
        tip = chain.tool[:3, 3]
        self._points = [(last, tip), (last, tip + style.span * chain.tool[:3, :3] @ chain.up)]
        if style.both_hands:
            self._points.append((last // 2, np.zeros(3)))

    def points(self, position: Array) -> Array:
        """Where they are [m] with the arm at `position` [rad], shape (points, 3).

        Several positions, shape (n, joints), give shape (n, points, 3).
        """
        frames = self.arm.poses(position).frames[:, :, :3]
        points = np.stack([frames[:, body] @ [*point, 1] for body, point in self._points], axis=1)
        return points if position.ndim > 1 else points[0]

    def grips(self, targets: Array) -> tuple[Grip, ...]:
        """Hands that pull the points toward `targets` [m], shape (points, 3)."""
        return tuple(
            Grip(body, tuple(point), tuple(target), GRAB_FORCE, HAND_SPEED)
            for (body, point), target in zip(self._points, targets, strict=True)
        )

    def pressing(
        self, position: Array, force: Array, since: float, left: float
    ) -> tuple[Grip, ...]:
        """Hands that apply `force` [N], shape (points, 3), easing in `since` and out `left` [s]."""
        ease = min(since, left, EASING) / EASING
        return self.grips(self.points(position) + ease * force / STIFFNESS)


class Grab:
    """Holds the arm at `position` [rad] `until` then [s]."""

    def __init__(self, hold: Hold, position: Array, until: float) -> None:
        self.until, self._grips = until, hold.grips(hold.points(position))

    def grips(self, now: float, position: Array) -> tuple[Grip, ...]:
        """What the hands do at `now` [s], with the arm at `position` [rad]."""
        return self._grips


class Shove:
    """A steady `force` [N] at the held points, shape (points, 3), whatever the arm does."""

    def __init__(self, hold: Hold, force: Array, since: float, until: float) -> None:
        self._hold, self._force, self._since, self.until = hold, force, since, until

    def grips(self, now: float, position: Array) -> tuple[Grip, ...]:
        """What the hands do at `now` [s], with the arm at `position` [rad]."""
        return self._hold.pressing(position, self._force, now - self._since, self.until - now)


class OneThing:
    """Sets one `feature` right and nothing else. `sign` is that of its weight."""

    def __init__(self, hold: Hold, task: Task, feature: int, sign: float) -> None:
        self._hold, self._task, self._feature, self._sign = hold, task, feature, sign

    def __call__(self, position: Array, wished: Array) -> Array:
        """The pose [rad] that is as good in it as `wished`, by the least move of their hands."""
        task, step = self._task, 1e-4
        nearby = np.vstack([position + step * np.eye(len(position)), position, wished])
        values = self._sign * task.values(task.arm.poses(nearby))[:, self._feature]
        points = self._hold.points(nearby).reshape(len(nearby), -1)
        slope, moves = (values[:-2] - values[-2]) / step, (points[:-2] - points[-2]) / step
        way = -np.linalg.solve(moves @ moves.T + 1e-3 * np.eye(len(position)), slope)
        change = way * max(values[-2] - values[-1], 0) / (1e-9 - slope @ way)
        # On a flat stretch of a feature, no move is longer than the whole way to their path.
        farthest = np.linalg.norm(points[-1] - points[-2])
        return np.asarray(
            position + change * min(1, farthest / (np.linalg.norm(change @ moves) + 1e-9))
        )


class Guidance:
    """Goes along with the arm and presses across its way, until it is `offset` [rad] from `way`.

    Args:
        mending: Aims at only a part of what sets the arm apart from `way`.

    Attributes:
        until: When it ends [s]. That comes forward once the arm no longer resists.
    """

    def __init__(
        self,
        hold: Hold,
        way: Way,
        style: Style,
        offset: Array,
        since: float,
        until: float,
        mending: OneThing | None = None,
    ) -> None:
        self._hold, self._way, self._style, self._offset = hold, way, style, offset
        self._since = self._last = since
        self.until, self._mending = until, mending
        self._built_up: Array = 0 * hold.points(offset)
        self._along: Array = self._built_up

    def across(self, position: Array) -> Array:
        """How far the held points still have to go [m], with the arm at `position` [rad]."""
        path, index = self._way.poses.q, self._way.nearest(position)
        behind, wished, ahead = path[np.clip([index - 5, index, index + 5], 0, len(path) - 1)]
        target = wished + self._offset
        target = self._mending(position, target) if self._mending else target
        points = self._hold.points(np.array([behind, ahead, target, position]))
        self._along = points[1] - points[0]
        return self._crosswise(points[2] + self._style.bias - points[3])

    def grips(self, now: float, position: Array) -> tuple[Grip, ...]:
        """What the hands do at `now` [s], with the arm at `position` [rad]."""
        gap = self.across(position)
        growth, self._last = INSISTENCE * min(now - self._last, EASING) * gap, now
        self._built_up = self._possible(self._crosswise(self._built_up + growth))
        force = self._possible(self._built_up + FIRMNESS * gap)
        if now - self._since > SHORTEST_PUSH and np.linalg.norm(force) < YIELDED:
            self.until = min(self.until, now + EASING)
        return self._hold.pressing(position, force, now - self._since, self.until - now)

    def _crosswise(self, moves: Array) -> Array:
        along = self._along
        return np.asarray(moves - along * np.vdot(moves, along) / (np.vdot(along, along) + 1e-12))

    def _possible(self, force: Array) -> Array:
        """`force` [N], cut down to their strength."""
        strain = np.linalg.norm(force, axis=1).max() / self._style.strength
        return np.asarray(force / max(strain, 1.0))
