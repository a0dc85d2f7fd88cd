"""Where a person with given weights would want the arm, at one moment of a plan."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array, single
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.rays import dot
from rrc_ros.reward.task import Task

Wall = tuple[Array, float]
"""A limit normal . d >= offset on the displacement d [rad]."""

_FAR, _FARTHEST = 4.0, 0.8  # The second expansion lies at this many pushes, up to this [rad].


class Quadratic:
    """The cost g.d + d'Hd/2 of the trajectory deformed by d, expanded at d = `about` [rad].

    g and H are linear in the weights. H is kept diagonal in one basis for all of them, so that no
    particle needs a factorisation. It takes each weight's magnitude, and so is positive definite
    for negative weights too. For an `about` of shape (m, joints), each array has a first axis m.

    Attributes:
        basis: Orthonormal columns, shape (joints, joints).
        stiffness: What smoothness adds to each diagonal entry of H [1/rad^2].
        slopes: Each feature's gradient at `about` [1/rad], shape (features, joints).
    """

    def __init__(self, task: Task, deformation: Deformation, about: Array) -> None:
        shape, widths, q = deformation.shape, deformation.widths, deformation.displaced(about)
        pull = task.smoothness * shape @ deformation.smoothness
        poses = task.arm.poses(q.reshape(-1, task.arm.dof))

        def integral(shares: Array, values: Array) -> Array:
            summed = shares @ values.reshape(*q.shape[:-1], values[0].size)
            return np.asarray(summed.reshape(*about.shape[:-1], *values.shape[1:]))

        self.slopes = integral(widths * shape, task.gradients(poses))
        curves = integral(widths * shape**2, task.curvatures(poses))
        basis = np.linalg.eigh(curves.sum(axis=-3))[1]
        self.basis, self.stiffness = single(basis), float(pull @ shape)
        self._fixed = single(pull @ deformation.bends @ basis)[..., None]
        self._slopes = single((self.slopes @ basis).swapaxes(-1, -2))
        self._about = single((about[..., None, :] @ basis).swapaxes(-1, -2))
        diagonals = np.einsum("...kij,...ja,...ia->...ak", curves, basis, basis)
        self._curves = single(np.maximum(diagonals, 0))

    def minimum(self, weights: Array, wall: Wall | None = None) -> tuple[Array, Array]:
        """-H^-1 g [rad], and the diagonal of H^-1 in the basis; (joints, n) for (features, n)."""
        curve = self._curves @ abs(weights)
        give = 1 / (self.stiffness + curve)
        best = (curve * self._about - self._slopes @ weights - self._fixed) * give
        if wall is not None:  # What lies beyond a limit is no option: the best left is on it.
            normal = single(wall[0][None]) @ self.basis
            force = np.maximum(wall[1] - normal @ best, 0) / (normal**2 @ give)
            best += normal.swapaxes(-1, -2) * give * force
        return self.basis @ best, give


class Wish:
    """The best displacement for any weights, exact to second order along the line of a `push`.

    Features are far from quadratic over a long way, and a weak push shows little of it. So the
    cost is expanded twice, at the push and well beyond it, and each wish uses the nearer.

    Attributes:
        basis, stiffness, slopes: Of the `Quadratic` at the push.
    """

    def __init__(
        self, task: Task, deformation: Deformation, push: Array, wall: Wall | None
    ) -> None:
        self._length, self._wall = float(np.linalg.norm(push)), wall
        self._beyond = max(min(_FAR * self._length, _FARTHEST), 1.5 * self._length)
        both = np.outer([1, self._beyond / self._length], push)
        self._cost = cost = Quadratic(task, deformation, both)
        self.basis, self.stiffness, self.slopes = cost.basis[0], cost.stiffness, cost.slopes[0]

    def __call__(self, weights: Array) -> tuple[Array, Array]:
        """As `Quadratic.minimum`."""
        (near, far), (give, _) = self._cost.minimum(weights, self._wall)
        length = np.sqrt(dot(near, near))
        blend = ((length - self._length) / (self._beyond - self._length)).clip(0, 1)
        return near + blend * (far - near), give
