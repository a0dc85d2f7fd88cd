"""Learning rules that keep a belief. Each is an immutable state that feedback leads on from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.changes import ChangingBelief
from rrc_ros.choice.constraints import Constraint, contradiction
from rrc_ros.choice.evidence import Evidence
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.particles import Particles
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.reward.push import accident_chance
from rrc_ros.reward.world import ArmWorld
from rrc_ros.teaching.lesson import Estimate

CONTRADICTS = "This contradicts what you taught earlier."


class Rule(Protocol):
    """A learner's state. Weights are in the order of the present scene's features."""

    @property
    def confidence(self) -> float:
        """That the known features explain the latest feedback."""

    @property
    def remark(self) -> str:
        """What to tell the person about the latest feedback, if not the usual lesson."""

    def updated(self, feedback: Feedback[Trajectory], evidence: Evidence, world: ArmWorld) -> Rule:
        """The state after `feedback`, which was given in `world`."""

    def estimate(self, names: tuple[str, ...]) -> Estimate:
        """The weights and their uncertainty."""

    def samples(self, count: int) -> Array:
        """Equally likely weights, shape (count, features)."""


class _Believing:
    belief: Particles

    def estimate(self, names: tuple[str, ...]) -> Estimate:
        return Estimate(names, self.belief.mean, self.belief.sd, *self.belief.interval())

    def samples(self, count: int) -> Array:
        return self.belief.samples(count)[0]


@dataclass(frozen=True, eq=False)
class Bayes(_Believing):
    """The posterior of equation 6, for a person who may change their mind."""

    belief: ChangingBelief
    remark: str = ""

    @property
    def confidence(self) -> float:
        return self.belief.confidence

    def updated(self, feedback: Feedback[Trajectory], evidence: Evidence, world: ArmWorld) -> Rule:
        by_click = feedback.kind != "language" and not any(feedback.torque)
        belief = self.belief.updated(evidence, by_click)
        if belief.confidence < 0.5 < accident_chance(evidence):
            return Bayes(
                belief, "That was so brief that it may have been an accident; if not, push again."
            )
        if belief.contradicted and not belief.changed:
            return Bayes(belief, f"{CONTRADICTS} If you have changed your mind, show it once more.")
        if belief.repeated and not belief.changed:
            return Bayes(belief, "That was given before, and counts once. A push can show how far.")
        return Bayes(belief)


@dataclass(frozen=True, eq=False)
class Constraints(_Believing):
    """The prior, cut down by equation 4. Feedback that leaves no weights is set aside."""

    belief: Belief
    priors: tuple[WeightPrior, ...]
    remark: str = ""
    accepted: tuple[str, ...] = ()

    @property
    def confidence(self) -> float:
        return float(not self.remark)

    def updated(self, feedback: Feedback[Trajectory], evidence: Evidence, world: ArmWorld) -> Rule:
        labels = (*self.accepted, f"{feedback.kind} {feedback.id}")
        wall = Constraint(evidence)
        if guilty := contradiction([*self.belief.evidence, wall], self.priors):
            others = ", ".join(labels[i] for i in guilty[:-1]) or "the weights' allowed signs"
            return replace(self, remark=f"Set aside: {labels[-1]} contradicts {others}.")
        return Constraints(self.belief.updated(wall), self.priors, accepted=labels)
