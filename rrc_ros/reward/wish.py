"""Where a person with given weights would want the arm, at one moment of a plan."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array, single
from rrc_ros.reward.deformation import Deformation, norm_matrix
from rrc_ros.reward.rays import dot
from rrc_ros.reward.task import Task

Wall = tuple[Array, float]
"""A limit normal . d >= offset on the displacement d [rad]."""

_FAR, _FARTHEST = 4.0, 0.8  # The second expansion lies at this many pushes, up to this [rad].


class Quadratic:
    """The cost g.d + d'Hd/2 of the trajectory deformed by d, expanded at d = `about` [rad].

    g and H are linear in the weights. H is kept diagonal in one basis for all of them, so that no
    particle needs a factorisation. It takes each weight's magnitude, and so is positive definite
    for negative weights too.

    Attributes:
        basis: Orthonormal columns, shape (joints, joints).
        stiffness: What smoothness adds to each diagonal entry of H [1/rad^2].
        slopes: Each feature's gradient at `about` [1/rad], shape (features, joints).
    """

    def __init__(self, task: Task, deformation: Deformation, about: Array) -> None:
        shape, widths, q = deformation.shape, deformation.widths, deformation.displaced(about)
        norm = norm_matrix(deformation.times / task.duration, "smoothness")
        pull, poses = task.smoothness * shape @ norm, task.arm.poses(q)
        self.slopes: Array = np.tensordot(widths * shape, task.gradients(poses), 1)
        curves = np.tensordot(widths * shape**2, task.curvatures(poses), 1)
        basis = np.linalg.eigh(curves.sum(axis=0))[1]
        self.basis, self.stiffness = single(basis), float(pull @ shape)
        self._fixed = single(basis.T @ (pull @ deformation.bends))[:, None]
        self._slopes, self._about = (
            single(basis.T @ self.slopes.T),
            single(basis.T @ about)[:, None],
        )
        self._curves = single(np.maximum(np.einsum("ia,kij,ja->ak", basis, curves, basis), 0))

    def minimum(self, weights: Array, wall: Wall | None = None) -> tuple[Array, Array]:
        """-H^-1 g [rad], and the diagonal of H^-1 in the basis; (joints, n) for (features, n)."""
        curve = self._curves @ np.abs(weights)
        give = 1 / (self.stiffness + curve)
        best = (curve * self._about - self._slopes @ weights - self._fixed) * give
        if wall is not None:  # What lies beyond a limit is no option: the best left is on it.
            normal = single(wall[0]) @ self.basis
            force = np.maximum(wall[1] - normal @ best, 0) / (normal**2 @ give)
            best += normal[:, None] * give * force
        return self.basis @ best, give


class Wish:
    """The best displacement for any weights, exact to second order along the line of a `push`.

    Features are far from quadratic over a long way, and a weak push shows little of it. So the
    cost is expanded twice, at the push and well beyond it, and each wish uses the nearer.
    """

    def __init__(
        self, task: Task, deformation: Deformation, push: Array, wall: Wall | None
    ) -> None:
        self._length, self._wall = float(np.linalg.norm(push)), wall
        self._beyond = max(min(_FAR * self._length, _FARTHEST), 1.5 * self._length)
        self.near = Quadratic(task, deformation, push)
        self._far = Quadratic(task, deformation, push * self._beyond / self._length)

    def __call__(self, weights: Array) -> tuple[Array, Array]:
        """As `Quadratic.minimum`, in the basis of `near`."""
        near, give = self.near.minimum(weights, self._wall)
        far = self._far.minimum(weights, self._wall)[0]
        length = np.sqrt(dot(near, near))
        blend = np.clip((length - self._length) / (self._beyond - self._length), 0, 1)
        return near + blend * (far - near), give
