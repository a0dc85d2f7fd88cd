"""An arm in a scene, and the cost of its trajectories."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from rrc_ros.arm.goal import MotionGoal, hand_travel
from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, UnknownFeature
from rrc_ros.geometry.layout import Layout
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.move import move_keys, stated_move
from rrc_ros.reward.scene import Scene

Weights = Array | Mapping[str, float]
"""By name, where those left out are zero; or in the order of the features, shape (features,)."""

USUAL, SHORT, SHORTEST = 1.0, 0.5, 0.02
"""Of the tool's way [m]. A weight bends a move of the usual length as it does a scene's own with a
stated duration. Detours are in proportion to the length, and to its cube on short moves."""


@dataclass(frozen=True, eq=False)
class LearnedWeights(Mapping[str, float]):
    """Weights by name, with the features among them that feedback has `learned`.

    So any `Planner` of the scene can take them, whether or not its task has those features.
    """

    learned: Mapping[str, FeatureEntry] = field(default_factory=dict, kw_only=True)


MAX_WEIGHT = 1000.0
_HOW = 'Make a task as Task(load_arm("panda"), load_scene("tabletop")).'
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(3)


class Task:
    """What the planner minimises and the learner scores.

    With s = time / duration and ' = d/ds, a trajectory q costs

        smoothness * integral (|q'|^2 + EASING^2 |q''|^2) / 2 ds + sum_k w_k integral f_k(q) ds,

    so neither the number of waypoints nor the duration changes what a weight means. Alone,
    that would bend a move of 5 cm as far as one of a metre, so `smoothness` is greater on a short
    one. A move along a reference pays for the smoothness of q less that reference.

    Attributes:
        layout, motion_goal, reward_model: The three parts of the `scene`.
        names: The features, in the order of every weight vector.
        start, goal: The ends of `motion_goal` [rad], shape (joints,).
        length: Of the tool's way when nothing bends it [m].
        smoothness: The reward model's, for a move of this length.
        reference: The path to keep to, if there is one, on the task's clock.
    """

    def __init__(self, arm: Arm, scene: Scene) -> None:
        if not (isinstance(arm, Arm) and isinstance(scene, Scene)):
            raise InputError(_HOW)
        self.arm, self.scene = arm, scene
        self.layout, self.reward_model = scene.layout, scene.reward_model
        self.names = tuple(scene.features)
        self.features = tuple(entry.feature(name) for name, entry in scene.features.items())
        self.priors = tuple(entry.prior for entry in scene.features.values())
        self._aim(stated_move(arm, self.layout, scene))
        if not np.isfinite(self.values(arm.poses(self.start))).all():
            raise InputError("A feature is NaN or infinite at the start; mend its `value`.")

    def __repr__(self) -> str:
        return f"Task({self.arm.profile.name} in {self.scene.name}: {', '.join(self.names)})"

    def __reduce__(self) -> tuple[object, ...]:
        return Task, (self.arm, self.scene)

    def __copy__(self) -> Task:
        """Without this, `copy` would go by `__reduce__` and solve for the ends again."""
        task = Task.__new__(Task)
        vars(task).update(vars(self))
        return task

    def toward(self, goal: MotionGoal) -> Task:
        """The same layout and reward model, with another `goal`."""
        if goal.same_way(self.motion_goal):
            return self
        start, end = np.clip([goal.start, goal.end], self.arm.lower, self.arm.upper)
        task, goal = copy(self), replace(goal, start=start, end=end)
        task.scene = self.scene.model_copy(update=move_keys(goal))
        task._aim(goal)
        return task

    def within(self, layout: Layout) -> Task:
        """The same goal and reward model, in another `layout`. It takes microseconds."""
        task, keys = copy(self), {key: getattr(layout, key) for key in Layout.model_fields}
        # The move stays where it is, though it was stated from an object that has now moved.
        if self.scene.is_relative:
            keys |= move_keys(self.motion_goal)
        task.scene = self.scene.model_copy(update=keys)
        task.layout = task.scene.layout
        return task

    @property
    def prior_weights(self) -> Array:
        """The prior's mean, shape (features,)."""
        return np.array([prior.mean for prior in self.priors])

    def weights(self, named: Mapping[str, float]) -> Array:
        """A weight vector in which the features left out are zero, shape (features,)."""
        for name, value in named.items():
            if name not in self.names:
                raise UnknownFeature(f"No feature {name!r}; the scene has {', '.join(self.names)}.")
            if not (isinstance(value, Real) and abs(float(value)) <= MAX_WEIGHT):
                raise InputError(f"The weight of {name} must be a number within ±{MAX_WEIGHT:g}.")
        return np.array([named.get(name, 0.0) for name in self.names], dtype=float)

    def vector(self, weights: Weights) -> Array:
        """`weights`, by name or in the order of `names`, as shape (features,)."""
        if isinstance(weights, Mapping):
            return self.weights(weights)
        with suppress(TypeError, ValueError):
            vector = np.asarray(weights, dtype=float)
            if vector.shape == (len(self.names),) and np.isfinite(vector).all():
                return vector
        raise InputError(f"Give one finite weight for each of {', '.join(self.names)}.")

    def values(self, poses: Poses) -> Array:
        """Each feature in each configuration, shape (n, features)."""
        return _stacked([each.value(poses, self.layout) for each in self.features], len(poses.q))

    def gradients(self, poses: Poses) -> Array:
        """Of `values` [1/rad], shape (n, features, joints)."""
        return _stacked(
            [each.gradient(poses, self.layout) for each in self.features], *poses.q.shape
        )

    def curvatures(self, poses: Poses) -> Array:
        """Of `values`, positive semidefinite [1/rad^2], shape (n, features, joints, joints)."""
        found = [each.curvature(poses, self.layout) for each in self.features]
        return _stacked(found, *poses.q.shape, self.arm.dof)

    def costs(self, trajectory: Trajectory) -> Array:
        """The smoothness cost, then each feature's integral; shape (1 + features,)."""
        times, shares = self.quadrature(trajectory)
        velocity, acceleration = trajectory.velocity(times), trajectory.acceleration(times)
        if (path := self.reference) is not None:
            velocity = velocity - path.velocity(times)
            acceleration = acceleration - path.acceleration(times)
        speed = (velocity * self.duration) ** 2
        bend = (acceleration * self.duration**2 * EASING) ** 2
        fixed = self.smoothness / 2 * shares @ (speed + bend).sum(axis=1)
        return np.append(fixed, shares @ self.values(self.arm.poses(trajectory.position(times))))

    def cost(self, trajectory: Trajectory, weights: Weights) -> float:
        """The cost under `weights`."""
        return float(self.costs(trajectory) @ np.append(1.0, self.vector(weights)))

    def quadrature(self, trajectory: Trajectory) -> tuple[Array, Array]:
        """Times [s] and weights that integrate over `trajectory` in s; each of shape (m,)."""
        pieces = int(np.ceil(16 / (len(trajectory.times) - 1)))
        index = np.arange((len(trajectory.times) - 1) * pieces + 1) / pieces
        edges = np.interp(index, np.arange(len(trajectory.times)), trajectory.times)
        half = np.diff(edges)[:, None] / 2
        times = edges[:-1, None] + half * (1 + _NODES)
        return times.ravel(), (half * _NODE_WEIGHTS).ravel() / self.duration

    def _aim(self, goal: MotionGoal) -> None:
        self.motion_goal = goal
        self.start, self.goal, self.duration = goal.start, goal.end, goal.duration
        self.reference = goal.path and goal.path.lasting(goal.duration)
        ends = np.array([goal.start, self.arm.nearest_turn(goal.end, goal.start)])
        self.length = hand_travel(self.arm, ends if goal.path is None else goal.path.positions)
        scale = emphasis(self.length) if goal.proportional else 1.0
        self.smoothness = self.reward_model.smoothness / scale


def emphasis(length: float) -> float:
    """How much features count against smoothness, on a move that takes the tool so far [m]."""
    length = max(length, SHORTEST)
    return length / USUAL * min(length / SHORT, 1.0) ** 2


def _stacked(arrays: list[Array], n: int, *rest: int) -> Array:
    """Each feature's array of shape (n, *rest), side by side. A scene may have no feature."""
    return np.stack(arrays, axis=1) if arrays else np.zeros((n, 0, *rest))


def check_task(task: object) -> None:
    """Refuse something else in place of a task."""
    if not isinstance(task, Task):
        raise InputError(_HOW)
