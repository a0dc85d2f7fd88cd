"""The published learners, as study conditions. They keep one weight vector and read only pushes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Evidence
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.feedback_type import plan_of
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.task import MAX_WEIGHT, Task
from rrc_ros.reward.world import ArmWorld
from rrc_ros.teaching.lesson import Estimate


@dataclass(frozen=True, eq=False)
class Fixed:
    """No learning: the arm only yields.

    Attributes:
        weights: Shape (features,).
        step: Weight gained for each unit of a feature's cost that a push saves.
    """

    names: tuple[str, ...]
    priors: tuple[WeightPrior, ...]
    weights: Array
    step: float = 20.0
    confidence: float = 1.0
    remark: str = ""

    def updated(self, feedback: Feedback[Trajectory], evidence: Evidence, world: ArmWorld) -> Fixed:
        if feedback.kind != "correction":
            return replace(self, remark="This learner reads only pushes.")
        task, push = world.task, np.array(feedback.vector)
        deformation = Deformation(task, plan_of(feedback), feedback.at)
        before, after = (task.arm.poses(deformation.displaced(share * push)) for share in (0, 1))
        saved = deformation.widths @ (task.values(before) - task.values(after))
        trust = self.trust(saved, task, deformation, push)
        change = dict(zip(task.names, self.step * trust * saved, strict=True))
        weights = np.clip(
            self.weights + [change.get(name, 0.0) for name in self.names],
            [-MAX_WEIGHT * (prior.sign != "positive") for prior in self.priors],
            [MAX_WEIGHT * (prior.sign != "negative") for prior in self.priors],
        )
        return replace(self, weights=weights, remark="")

    def trust(self, saved: Array, task: Task, deformation: Deformation, push: Array) -> Array:
        """The share of its step that each weight takes, for the costs `saved`; (features,)."""
        return np.zeros_like(saved)

    def estimate(self, names: tuple[str, ...]) -> Estimate:
        return Estimate(names, self.weights, 0 * self.weights, self.weights, self.weights)

    def samples(self, count: int) -> Array:
        return np.tile(self.weights, (count, 1))


class AllAtOnce(Fixed):
    """Bajcsy et al. 2017: every weight follows the change in its feature."""

    def trust(self, saved: Array, task: Task, deformation: Deformation, push: Array) -> Array:
        return np.ones_like(saved)


class OneAtATime(Fixed):
    """Bajcsy et al. 2018: only the feature that changed most."""

    def trust(self, saved: Array, task: Task, deformation: Deformation, push: Array) -> Array:
        return np.asarray(np.eye(len(saved))[np.argmax(np.abs(saved))])


@dataclass(frozen=True, eq=False)
class ConfidenceWeighted(Fixed):
    """Bobu et al. 2018: each feature, as far as the push was an efficient way to change it.

    Their apparent rationality is inverse to the effort spent beyond the least that changes the
    feature as much, here to first order. They fit its distributions to their own participants;
    a logistic curve in its logarithm stands in for that fit.

    Attributes:
        doubt: The ratio of useful to wasted effort that is trusted by half.
    """

    doubt: float = 0.25

    def trust(self, saved: Array, task: Task, deformation: Deformation, push: Array) -> Array:
        gradients = task.gradients(task.arm.poses(deformation.displaced(push / 2)))
        slopes = np.tensordot(deformation.widths * deformation.shape, gradients, 1)
        useful = (slopes @ push) ** 2 / np.maximum((slopes**2).sum(axis=1), 1e-12)
        wasted = push @ push - useful
        return np.asarray(useful**2 / (useful**2 + (self.doubt * wasted) ** 2))
