"""An arm in a scene, and the cost of its trajectories."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arm.reach import reach
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.reward.features import make_feature
from rrc_ros.reward.scene import HandPose, Scene

EASING = 0.05
"""About the share of the task that a plan takes to speed up, and again to slow down."""

MAX_WEIGHT = 1000.0
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(3)


class Task:
    """What the planner minimises and the learner scores.

    With s = time / duration and ' = d/ds, a trajectory q costs

        smoothness * integral (|q'|^2 + EASING^2 |q''|^2) / 2 ds + sum_k w_k integral f_k(q) ds,

    so neither the number of waypoints nor the duration changes what a weight means.

    Attributes:
        names: The features, in the order of every weight vector.
        start, goal: [rad], shape (joints,).
    """

    def __init__(self, arm: Arm, scene: Scene) -> None:
        self.arm, self.scene, self.duration = arm, scene, scene.duration
        self.names = tuple(scene.features)
        self.features = tuple(make_feature(*item) for item in scene.features.items())
        self.priors = tuple(entry.prior for entry in scene.features.values())
        self.start = self._configuration(scene.start, "start")
        self.goal = self._configuration(scene.goal, "goal")
        if not np.isfinite(self.values(arm.poses(self.start))).all():
            raise InputError("A feature is NaN or infinite at the start; mend its `value`.")

    @property
    def prior_weights(self) -> Array:
        """The prior's mean, shape (features,)."""
        return np.array([prior.mean for prior in self.priors])

    def weights(self, named: Mapping[str, float]) -> Array:
        """A weight vector in which the features left out are zero, shape (features,)."""
        for name, value in named.items():
            if name not in self.names:
                raise InputError(f"No feature {name!r}; the scene has {', '.join(self.names)}.")
            if not abs(value) <= MAX_WEIGHT:
                raise InputError(f"The weight of {name} must be a number within ±{MAX_WEIGHT:g}.")
        return np.array([named.get(name, 0.0) for name in self.names], dtype=float)

    def values(self, poses: Poses) -> Array:
        """Each feature in each configuration, shape (n, features)."""
        return np.stack([feature.value(poses, self.scene) for feature in self.features], axis=1)

    def gradients(self, poses: Poses) -> Array:
        """Of `values` [1/rad], shape (n, features, joints)."""
        return np.stack([feature.gradient(poses, self.scene) for feature in self.features], axis=1)

    def curvatures(self, poses: Poses) -> Array:
        """Of `values`, positive semidefinite [1/rad^2], shape (n, features, joints, joints)."""
        return np.stack([feature.curvature(poses, self.scene) for feature in self.features], axis=1)

    def costs(self, trajectory: Trajectory) -> Array:
        """The smoothness cost, then each feature's integral; shape (1 + features,)."""
        times, shares = self.quadrature(trajectory)
        speed = (trajectory.velocity(times) * self.duration) ** 2
        bend = (trajectory.acceleration(times) * self.duration**2 * EASING) ** 2
        fixed = self.scene.smoothness / 2 * shares @ (speed + bend).sum(axis=1)
        return np.append(fixed, shares @ self.values(self.arm.poses(trajectory.position(times))))

    def cost(self, trajectory: Trajectory, weights: Array) -> float:
        """The cost under `weights`, shape (features,)."""
        return float(self.costs(trajectory) @ np.append(1.0, weights))

    def quadrature(self, trajectory: Trajectory) -> tuple[Array, Array]:
        """Times [s] and weights that integrate over `trajectory` in s; each of shape (m,)."""
        pieces = int(np.ceil(16 / (len(trajectory.times) - 1)))
        index = np.arange((len(trajectory.times) - 1) * pieces + 1) / pieces
        edges = np.interp(index, np.arange(len(trajectory.times)), trajectory.times)
        half = np.diff(edges)[:, None] / 2
        times = edges[:-1, None] + half * (1 + _NODES)
        return times.ravel(), (half * _NODE_WEIGHTS).ravel() / self.duration

    def _configuration(self, pose: tuple[float, ...] | HandPose, which: str) -> Array:
        arm = self.arm
        if isinstance(pose, HandPose):
            cup_axis = Rotation.from_euler("xy", pose.tilt).apply([0, 0, 1])
            return reach(arm, np.array(pose.hand), cup_axis)
        if len(pose) != arm.dof:
            raise InputError(f"The {which} has {len(pose)} angles; the arm has {arm.dof} joints.")
        for name, angle, lower, upper in zip(
            arm.joint_names, pose, arm.lower, arm.upper, strict=True
        ):
            if not lower <= angle <= upper:
                raise InputError(
                    f"The {which} is unreachable: it has {name} at {angle:g}, outside "
                    f"{lower:.3f} to {upper:.3f}. Angles are in radians."
                )
        return np.array(pose, dtype=float)
