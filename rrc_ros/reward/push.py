"""The likelihood of a push on an arm, where the options Q - Q are a continuum."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaln

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Rationality
from rrc_ros.reward.deformation import Deformation, norm_matrix
from rrc_ros.reward.task import Task

SHARES = np.array([1.0, 0.7, 0.5, 0.3])
FREEDOM = 4.0


class Push:
    kinds = ("correction",)

    def __init__(
        self, task: Task, deformation: Deformation, displacement: Array, at: float
    ) -> None:
        d = deformation
        smooth = task.scene.smoothness * norm_matrix(d.times / task.duration, "smoothness")
        n = self.size = len(displacement)
        self.parts = []
        for share in SHARES:
            q = d.displaced(displacement / share)
            poses = task.arm.poses(q)
            g = np.vstack(
                [d.shape @ smooth @ q, np.tensordot(d.widths * d.shape, task.gradients(poses), 1)]
            )
            h = np.tensordot(d.widths * d.shape**2, task.curvatures(poses), 1)
            _, basis = np.linalg.eigh(h.sum(axis=0))
            self.parts.append((g @ basis, np.einsum("ia,kij,ja->ka", basis, h, basis)))
        self.stiffness = d.shape @ smooth @ d.shape
        radius = np.linalg.norm(displacement)
        sphere = np.log(2) + n / 2 * np.log(np.pi) - gammaln(n / 2)
        self.log_unexplained = float(-sphere - n * np.log(radius) - np.log(4))
        self._gain = task.costs(d(0 * displacement)) - task.costs(d(displacement))

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        beta, n = rationality["correction"], self.size
        scores = []
        for share, (g, h) in zip(SHARES, self.parts, strict=True):
            slope, curve = g[0] + weights @ g[1:], self.stiffness + np.abs(weights) @ h
            energy = beta * (slope**2 / curve).sum(axis=1)
            scores.append(
                np.log(curve).sum(axis=1) / 2
                - (FREEDOM + n) / 2 * np.log1p(energy / FREEDOM)
                - n * np.log(share)
            )
        constant = (
            gammaln((FREEDOM + n) / 2)
            - gammaln(FREEDOM / 2)
            + n / 2 * np.log(beta / FREEDOM / np.pi)
        )
        return np.asarray(constant + np.logaddexp.reduce(scores) - np.log(len(SHARES)))

    def constraints(self) -> Array:
        return self._gain[None]
