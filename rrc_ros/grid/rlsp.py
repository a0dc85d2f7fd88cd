"""Reward learning by simulating the past (Shah et al., 2019), for any finite MDP."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from typing import Any, Generic

import numpy as np
from scipy.optimize import minimize

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.grid.mdp import Mdp, State
from rrc_ros.grid.unrolled import Unrolled

PRIOR_SD = 0.5
MAX_HORIZON = 2000
TEMPERATURES = (1e-4, 1e4)
_BATCH = 2_000_000
"""Numbers held at once when many rewards are scored."""


class ImpossibleState(InputError):
    """No past leads to the observed state, so it says nothing about any reward."""


class Rlsp(Generic[State]):
    """The chance of the present state, given a reward that a person has been acting on.

    The person follows the policy of soft value iteration for `horizon` states, that is
    `horizon - 1` actions, and is rewarded in each. Every past that ends in the observed state
    counts. Chances are kept as logarithms, and each time holds only the states reachable by then.

    Args:
        start: The chance that the person began in each state, shape (states,).
        observed: The present state, or all those that the observation cannot tell apart.
    """

    def __init__(
        self,
        mdp: Mdp[State],
        start: Array,
        observed: Iterable[State],
        horizon: int,
        temperature: float = 1.0,
    ) -> None:
        if not 1 <= horizon <= MAX_HORIZON:
            raise InputError(f"The horizon must be from 1 to {MAX_HORIZON}.")
        if not TEMPERATURES[0] <= temperature <= TEMPERATURES[1]:
            raise InputError("The temperature must be from {:g} to {:g}.".format(*TEMPERATURES))
        if start.shape != (len(mdp),) or start.min() < 0 or not abs(start.sum() - 1) < 1e-6:
            raise InputError("The start needs a chance for each state, and they must add up to 1.")
        seen = np.zeros(len(mdp), dtype=bool)
        try:
            seen[[mdp.index[state] for state in observed]] = True
        except KeyError as error:
            raise ImpossibleState(f"The world has no state {error}.") from None
        past = Unrolled(mdp, start.nonzero()[0], seen, horizon)
        if not len(past.last):
            raise ImpossibleState(
                f"The present state is impossible at a horizon of {horizon}: no {horizon - 1} "
                "actions lead to it. Try another horizon, or a uniform start."
            )
        self.mdp, self.start, self.observed, self.horizon = mdp, start, seen, horizon
        self._reached, self._layers, self._last = past.reached, past.layers, past.last
        self._log_start = np.log(start[past.reached[0][past.first]])
        self._features = mdp.features[np.concatenate(past.reached)] / temperature
        self._times = [slice(*ends) for ends in pairwise([0, *accumulate(map(len, past.reached))])]

    def log_likelihood(self, rewards: Array) -> Array:
        """log P(present state | reward) for weights of shape (n, features); shape (n,)."""
        batches = 1 + len(rewards) * len(self._features) * self.mdp.actions // _BATCH
        totals = []
        for batch in np.array_split(rewards, min(batches, len(rewards))):
            arrivals, _ = self._simulate(self._log_policy(batch.T))
            totals.append(np.broadcast_to(np.logaddexp.reduce(arrivals[-1], axis=-1), len(batch)))
        return np.concatenate(totals)

    def with_gradient(self, reward: Array) -> tuple[float, Array]:
        """The log-likelihood of weights of shape (features,), and its exact gradient.

        The gradient is the chain rule run back through the two passes, so it costs two more
        whatever the number of features.
        """
        log_policy = self._log_policy(reward)
        arrivals, flows = self._simulate(log_policy)
        total = np.logaddexp.reduce(arrivals[-1])

        # The chance, given the observation, of each choice and of each state.
        posterior: list[tuple[Any, Any]] = []
        visited: Any = np.zeros(len(self._reached[-1]))
        visited[self._last] = np.exp(arrivals[-1] - total)
        for layer in reversed(self._layers):
            taken = np.exp(flows.pop() - arrivals.pop()[layer.target]) * visited[layer.outcome]
            choices, states = log_policy[len(flows)].size, len(self._reached[len(flows)])
            visited = np.bincount(layer.state, taken, states)
            posterior.append((np.bincount(layer.choice, taken, choices), visited))

        # The derivative by each state's value, which is also that by its reward.
        pulls = [np.zeros(len(self._reached[0]))]
        for layer, policy in zip(self._layers, log_policy, strict=True):
            chosen, visited = posterior.pop()
            chosen += (np.exp(policy) * (pulls[-1] - visited)).ravel()
            pulls.append(layer.behind.dot(chosen))
        return float(total), np.concatenate(pulls) @ self._features

    def forecast(self, reward: Array) -> dict[State, float]:
        """The log-chance under `reward` of each observed state that can occur."""
        arrivals, _ = self._simulate(self._log_policy(reward))
        states = [self.mdp.states[i] for i in self._reached[-1][self._last]]
        return dict(zip(states, arrivals[-1].tolist(), strict=True))

    def likely_past(self, reward: Array) -> list[State]:
        """The states along the likeliest actions and outcomes that end in the observation."""
        arrivals, flows = self._simulate(self._log_policy(reward), np.maximum)
        path = [self._last[arrivals[-1].argmax()]]
        for layer in reversed(self._layers):
            edge = np.where(layer.outcome == path[0], flows.pop(), -np.inf).argmax()
            path.insert(0, layer.state[edge])
        return [self.mdp.states[states[i]] for states, i in zip(self._reached, path, strict=True)]

    def _log_policy(self, reward: Array) -> list[Array]:
        """Soft value iteration: log pi(action | state) at each time, shape (actions, n, ...)."""
        values = self._features @ reward
        value, policies = values[self._times[-1]], []
        for layer, time in zip(self._layers[::-1], self._times[-2::-1], strict=True):
            ahead, value = layer.ahead.dot(value), values[time]
            ahead = ahead.reshape(-1, *value.shape)
            soft = _soft_maximum(ahead)
            value += soft
            policies.append(ahead - soft)
        return policies[::-1]

    def _simulate(
        self, log_policy: list[Array], merge: np.ufunc = np.logaddexp
    ) -> tuple[list[Array], list[Array]]:
        """At each time, the log-chance of each state and edge on the way; shape (..., n)."""
        arrivals, flows = [self._log_start], []
        for layer, policy in zip(self._layers, log_policy, strict=True):
            flow = policy.reshape(-1, *policy.shape[2:])[layer.choice].T + layer.log_chance
            flow += arrivals[-1].take(layer.source, -1)
            flows.append(flow)
            arrivals.append(merge.reduceat(flow, layer.firsts, -1))
        return arrivals, flows


def _soft_maximum(values: Array) -> Array:
    """log sum exp over the first axis."""
    if values.size < 300:  # One slow call beats five quick ones.
        return np.asarray(np.logaddexp.reduce(values))
    best = np.maximum.reduce(values)
    return np.asarray(best + np.log(np.add.reduce(np.exp(values - best))))


def most_probable(
    with_gradient: Callable[[Array], tuple[float, Array]], mean: Array, sd: float = PRIOR_SD
) -> Array:
    """The mode of the posterior under a Gaussian prior, by L-BFGS from the prior's `mean`."""
    if not 0 < sd < np.inf:
        raise InputError("The prior's standard deviation must be a positive number.")

    def loss(z: Array) -> tuple[float, Array]:
        # In the prior's units the problem is as well scaled under a tight prior as a wide one.
        value, gradient = with_gradient(mean + sd * z)
        return float(z @ z / 2 - value), z - sd * gradient

    options = {"gtol": 1e-4, "ftol": 1e-14}
    best = minimize(loss, np.zeros(len(mean)), jac=True, method="L-BFGS-B", options=options)
    return np.asarray(mean + sd * best.x)
