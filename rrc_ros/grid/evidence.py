"""The state of a gridworld as evidence in the common belief, whose weights are costs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.evidence import Choice, Evidence, Rationality
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.choice.types.comparison import Comparison
from rrc_ros.choice.types.initial_state import InitialState
from rrc_ros.grid.rlsp import PRIOR_SD, Rlsp


@dataclass(frozen=True, eq=False)
class SimulatedPast:
    """The likelihood of RLSP. Its temperature takes the place of a learned rationality.

    Attributes:
        centre: The person's reward where the belief's weights are zero, shape (features,).
    """

    rlsp: Rlsp[Any]
    centre: Array
    kinds: tuple[str, ...] = (InitialState.kind,)

    @property
    def log_unexplained(self) -> float:
        return float(self.rlsp.log_likelihood(self.centre[None])[0])

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        return self.rlsp.log_likelihood(self.centre - weights)

    def constraints(self) -> Array:
        """Those of Table 2: the observed state is the best to end in."""
        rows = chosen_state(self.rlsp).constraints()[:, 1:]
        return np.column_stack([-rows @ self.centre, rows])


def chosen_state(rlsp: Rlsp[Any]) -> Choice:
    """The same observation as Table 2 of Jeon et al. reads it: a choice among final states.

    Each is grounded in all the action sequences that can end there, weighted by the chance that
    they do. States that the observation cannot tell apart are one option, the first.
    """
    mdp = rlsp.mdp
    # Column 0 is the chance of each state; the others are that times the features' sums so far.
    sums = rlsp.start[:, None] * np.column_stack([np.ones(len(mdp)), mdp.features])
    for _ in range(rlsp.horizon - 1):
        sums = mdp.transitions.T @ sums.repeat(mdp.actions, axis=0) / mdp.actions
        sums[:, 1:] += sums[:, :1] * mdp.features
    ends = np.vstack([sums[rlsp.observed].sum(axis=0), sums[~rlsp.observed & (sums[:, 0] > 0)]])
    return Choice(InitialState.kind, np.insert(ends[:, 1:] / ends[:, :1], 0, 0, axis=1))


def posterior(features: int, *evidence: Evidence, particles: int = 2048) -> Belief:
    """The belief after `evidence`, from the Gaussian prior of RLSP. Reward is minus its weights."""
    prior = WeightPrior(sign="any", scale=PRIOR_SD, zero=0)
    rationality = {InitialState.kind: 1.0, Comparison.kind: Comparison.rationality}
    belief = Belief([prior] * features, rationality, particles=particles, unexplained=0)
    for each in evidence:
        belief = belief.updated(each)
    return belief
