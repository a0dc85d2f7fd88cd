"""What the robot makes of a gridworld's present state."""

from __future__ import annotations

from typing import Any, Literal

from rrc_ros.choice.belief import Belief
from rrc_ros.choice.evidence import Evidence
from rrc_ros.errors import InputError
from rrc_ros.grid.conflict import Side, find_conflict
from rrc_ros.grid.evidence import SimulatedPast, posterior
from rrc_ros.grid.rlsp import Rlsp, most_probable
from rrc_ros.grid.worlds.case import Case

Combination = Literal["additive", "bayesian"]


class JoinedReward:
    """The person's most probable reward, joined with the specified one.

    "additive" infers from a prior about zero and adds the specified reward; "bayesian" infers
    from a prior about the specified reward.

    Attributes:
        centre: The mean of the prior over the person's reward, shape (features,).
        inferred: The person's reward, shape (features,).
        reward: What the robot plans with, shape (features,).
        conflict: With the specified reward, if acting on `reward` makes a difference.
    """

    def __init__(
        self, case: Case[Any], rlsp: Rlsp[Any], combination: Combination = "additive"
    ) -> None:
        self.case, self.rlsp = case, rlsp
        self.centre = case.specified * (combination == "bayesian")
        self.inferred = most_probable(rlsp.with_gradient, self.centre)
        self.reward = case.specified + self.inferred - self.centre
        self.conflict = find_conflict(case, self.reward)

    def belief(self, preferred: Side | None = None) -> Belief:
        """The whole posterior, with the person's answer to the conflict if they gave one.

        Its weights are costs: the robot's reward is the specified one less them.
        """
        evidence: list[Evidence] = [SimulatedPast(self.rlsp, self.centre)]
        if preferred:
            if self.conflict is None:
                raise InputError("The two rewards agree here, so there is nothing to prefer.")
            evidence.append(self.conflict.answered(preferred))
        return posterior(len(self.inferred), *evidence)
