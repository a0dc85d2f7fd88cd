"""RLSP done plainly, as its authors do it: a feature vector for every state, over all states.

It is sparse and vectorised, and shares nothing with the product but the MDP.
"""

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.grid.mdp import Mdp
from rrc_ros.grid.rlsp import PRIOR_SD


class PlainRlsp:
    """Takes what `Rlsp` takes, with one observed state."""

    def __init__(self, mdp: Mdp, start: Array, observed, horizon: int, temperature: float = 1.0):
        states, actions = len(mdp), mdp.actions
        # Rows by action and then state, so that sums over actions run along contiguous memory.
        self.ahead = mdp.transitions[np.arange(states * actions).reshape(states, -1).T.ravel()]
        self.behind = self.ahead.T.tocsr()
        self.features, self.shape = mdp.features / temperature, (actions, states)
        self.start, self.observed, self.horizon = start, mdp.index[observed], horizon

    def with_gradient(self, reward: Array) -> tuple[float, Array]:
        """The log-likelihood and its gradient."""
        features, count = self.features, len(reward)
        value = rewards = features @ reward
        expected, steps = features, []
        for _ in range(self.horizon - 1):
            q = (self.ahead @ value).reshape(self.shape)
            best = q.max(axis=0)
            odds = np.exp(q - best)
            total = odds.sum(axis=0)
            policy, value = odds / total, rewards + best + np.log(total)
            following = (self.ahead @ expected).reshape(*self.shape, count)
            average = np.einsum("as,asf->sf", policy, following)
            following -= average
            expected = features + average
            steps.append((policy, following))

        chance, carried = self.start, np.zeros_like(features)
        for policy, score in reversed(steps):
            score *= chance[:, None]
            score += carried
            score *= policy[..., None]
            carried = self.behind @ score.reshape(-1, count)
            chance = self.behind @ (policy * chance).ravel()
        return float(np.log(chance[self.observed])), carried[self.observed] / chance[self.observed]


def fixed_steps(with_gradient, features: int) -> Array:
    """The authors' optimizer: 50 steps of 0.1 up the gradient, or until its norm is below 0.001."""
    reward = np.zeros(features)
    for _ in range(50):
        gradient = with_gradient(reward)[1] - reward / PRIOR_SD**2
        reward = reward + 0.1 * gradient
        if np.linalg.norm(gradient) < 1e-3:
            break
    return reward
