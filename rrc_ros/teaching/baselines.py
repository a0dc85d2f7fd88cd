"""The published learners, as study conditions. They keep one weight vector and read only pushes.

They follow their authors' code: at every sample of the torque, ten a second, the next stretch of
the path is deformed by it, and each weight moves by its own gain times what that saves.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Evidence, matching
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.feedback_type import plan_of
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.errors import InputError
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.task import MAX_WEIGHT, Task
from rrc_ros.reward.world import ArmWorld
from rrc_ros.teaching.lesson import Estimate

PerFeature = float | Sequence[float]
"""One positive number for all features, or one for each."""

# The authors' deformation: five waypoints, a fortieth of the task apart, of least acceleration.
_AHEAD = np.arange(1, 6) / 40
_BENDS = np.diff(np.pad(np.eye(5), ((2, 2), (0, 0))), 2, axis=0)
_SHAPE = np.linalg.inv(_BENDS.T @ _BENDS)[0]
_GIVE = 0.01 * np.sqrt(5) * _SHAPE / np.linalg.norm(_SHAPE)  # [rad / N m]
_WIDTH = 1 / 160  # Of a waypoint, so that a push of 2 s saves about as much as one whole step.


class Savings(NamedTuple):
    """What each step of a push does to each feature; shapes (steps, features).

    Attributes:
        saved: The cost that it saves.
        useful: The share of its squared size that this takes, to first order.
    """

    saved: Array
    useful: Array


def savings(task: Task, feedback: Feedback[Trajectory], each_sample: bool = True) -> Savings:
    """At each sample of a felt push; otherwise in one step, for the whole displacement."""
    plan, joints = plan_of(feedback), task.arm.dof
    if each_sample and feedback.course:
        at, moved, pushes = np.split(np.array(feedback.course), [1, 1 + joints], axis=1)
        times = np.minimum(at + _AHEAD * task.duration, plan.end_time)
        paths = plan.position(times.ravel()).reshape(*times.shape, joints) + moved[:, None]
        shape, widths = _GIVE, np.full(len(_GIVE), _WIDTH)
    else:
        whole, pushes = Deformation(task, plan, feedback.at), np.array([feedback.vector])
        paths, shape, widths = whole.positions[None], whole.shape, whole.widths
    before, half, after = (
        task.arm.poses((paths + share * shape[:, None] * pushes[:, None]).reshape(-1, joints))
        for share in (0, 0.5, 1)
    )
    size = (*paths.shape[:2], len(task.names))
    saved = widths @ (task.values(before) - task.values(after)).reshape(size)
    slopes = np.einsum("i,sikj->skj", widths * shape, task.gradients(half).reshape(*size, joints))
    lengths = (slopes**2).sum(axis=2) * (pushes**2).sum(axis=1, keepdims=True)
    return Savings(saved, np.einsum("skj,sj->sk", slopes, pushes) ** 2 / (lengths + 1e-24))


@dataclass(frozen=True, eq=False)
class Fixed:
    """No learning: the arm only yields.

    Attributes:
        weights: Shape (features,).
        step: Weight gained for each unit of a feature's cost that a push saves.
        clip: The largest size of a weight.
        each_sample: If not, a push is one step, by its displacement of the whole path.
    """

    names: tuple[str, ...]
    priors: tuple[WeightPrior, ...]
    weights: Array
    step: PerFeature = 20.0
    clip: PerFeature = MAX_WEIGHT
    each_sample: bool = True
    confidence: float = np.nan
    remark: str = ""

    def __post_init__(self) -> None:
        for name in {"step", "clip", "ranges", "doubt"} & vars(self).keys():
            values = np.array(getattr(self, name))
            numbers = values.dtype.kind in "iuf" and np.isfinite(values).all() and values.min() >= 0
            if not numbers or values.shape not in ((), (len(self.names),)):
                each = f"one for each of {', '.join(self.names)}"
                raise InputError(f"Give `{name}` as a positive number, or {each}.")

    def updated(self, feedback: Feedback[Trajectory], evidence: Evidence, world: ArmWorld) -> Fixed:
        if feedback.kind != "correction":
            return replace(self, remark="This learner reads only pushes.")
        shared = matching(world.names, self.names)
        push = Savings(*(part @ shared for part in savings(world.task, feedback, self.each_sample)))
        return replace(self, weights=self.stepped(self.weights, push), remark="")

    def stepped(self, weights: Array, push: Savings) -> Array:
        """`weights` after one `push`, within their clips and signs; shape (features,)."""
        clip = np.minimum(self.clip, MAX_WEIGHT)
        return np.asarray(
            np.clip(
                weights + self.step * (self.trust(push) * push.saved).sum(axis=0),
                -clip * np.array([prior.sign != "positive" for prior in self.priors]),
                clip * np.array([prior.sign != "negative" for prior in self.priors]),
            )
        )

    def trust(self, push: Savings) -> Array:
        """The share of each step that each weight takes, shape (steps, features)."""
        return np.zeros_like(push.saved)

    def estimate(self, names: tuple[str, ...]) -> Estimate:
        return Estimate(names, self.weights, 0 * self.weights, self.weights, self.weights)

    def samples(self, count: int) -> Array:
        return np.tile(self.weights, (count, 1))


class AllAtOnce(Fixed):
    """Bajcsy et al. 2017: every weight follows the change in its feature."""

    def trust(self, push: Savings) -> Array:
        return np.ones_like(push.saved)


@dataclass(frozen=True, eq=False)
class OneAtATime(Fixed):
    """Bajcsy et al. 2018: at each step, only the feature that changed most.

    Attributes:
        ranges: Of the features, by which their changes are compared.
    """

    ranges: PerFeature = 1.0

    def trust(self, push: Savings) -> Array:
        change = np.abs(push.saved) / np.maximum(self.ranges, 1e-12)
        return np.asarray(change == change.max(axis=1, keepdims=True, initial=0), dtype=float)


@dataclass(frozen=True, eq=False)
class ConfidenceWeighted(Fixed):
    """Bobu et al. 2018: each feature, as far as the push was an efficient way to change it.

    Their apparent rationality is inverse to the effort spent beyond the least that changes the
    feature as much, here to first order. They fit its distributions to their own participants;
    a logistic curve in its logarithm stands in for that fit.

    Attributes:
        doubt: The ratio of useful to wasted effort that is trusted by half.
    """

    doubt: PerFeature = 0.25

    def trust(self, push: Savings) -> Array:
        wasted = np.multiply(self.doubt, 1 - push.useful)
        return np.asarray(push.useful**2 / (push.useful**2 + wasted**2 + 1e-24))
