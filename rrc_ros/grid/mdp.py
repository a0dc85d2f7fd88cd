"""Finite Markov decision processes whose reward is linear in features of the state."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from rrc_ros.arrays import Array, Indices
from rrc_ros.errors import InputError

State = TypeVar("State", bound=Hashable)

TIE = 1e-9
"""Action values this close are equal, and the lowest-numbered action is taken."""


@dataclass(frozen=True, eq=False)
class Mdp(Generic[State]):
    """Every action is allowed in every state, and no state ends an episode.

    Attributes:
        states: A label for each state.
        transitions: Row `s * actions + a` is P(. | s, a); shape (states * actions, states).
        features: Shape (states, features).
        names: Of the features.
    """

    states: Sequence[State]
    transitions: csr_array
    features: Array
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        rows, columns = self.transitions.shape
        if columns != len(self.states) or not rows or rows % columns:
            raise InputError("The transitions need a row for each state and action.")
        if self.features.shape != (columns, len(self.names)):
            raise InputError("The features need a row for each state and a column for each name.")
        if not np.isfinite(self.features).all():
            raise InputError("The features hold NaN or infinity.")
        if (self.transitions.data < 0).any() or not np.allclose(self.transitions.sum(axis=1), 1):
            raise InputError("The chances of each action's outcomes must add up to 1.")
        self.transitions.eliminate_zeros()

    @classmethod
    def explore(
        cls,
        seeds: Iterable[State],
        actions: int,
        step: Callable[[State, int], Mapping[State, float]],
        features: Callable[[State], Mapping[str, float]],
    ) -> Mdp[State]:
        """The process on `seeds`, in their order, and on every state that they lead to.

        Args:
            step: The chance of each state that follows a state and an action.
            features: A state's features by name, always in the same order.
        """
        states = list(seeds)
        index = {state: i for i, state in enumerate(states)}
        chances, successors, ends = [], [], [0]
        for state in states:  # Grows as it is walked.
            for action in range(actions):
                for successor, chance in step(state, action).items():
                    if successor not in index:
                        index[successor] = len(states)
                        states.append(successor)
                    chances.append(float(chance))
                    successors.append(index[successor])
                ends.append(len(chances))
        transitions = csr_array((chances, successors, ends), (len(ends) - 1, len(states)))
        values = np.array([list(features(state).values()) for state in states], dtype=float)
        return cls(states, transitions, values, tuple(features(states[0])))

    @property
    def actions(self) -> int:
        """How many there are."""
        return int(self.transitions.shape[0]) // len(self.states)

    def certainly(self, state: State) -> Array:
        """The distribution with all its mass on `state`, shape (states,)."""
        distribution = np.zeros(len(self.states))
        distribution[self.index[state]] = 1
        return distribution

    @cached_property
    def index(self) -> dict[State, int]:
        """Each state's number."""
        return {state: i for i, state in enumerate(self.states)}

    def distances(self, state: State) -> Array:
        """The fewest actions that can lead from `state` to each state, shape (states,)."""
        row, successor = self.transitions.nonzero()
        links = csr_array((np.ones(len(row)), (row // self.actions, successor)), (len(self),) * 2)
        return np.asarray(shortest_path(links, unweighted=True, indices=self.index[state]))

    def best_policy(self, rewards: Array) -> Indices:
        """The best action at each time and state, shape (horizon - 1, states).

        Args:
            rewards: At each time and state, shape (horizon, states).
        """
        policy = np.empty((len(rewards) - 1, len(self)), dtype=np.intp)
        value = rewards[-1]
        for time in reversed(range(len(policy))):
            ahead = (self.transitions @ value).reshape(len(self), -1)
            best = ahead.max(axis=1)
            policy[time] = (ahead >= best[:, None] - TIE).argmax(axis=1)
            value = rewards[time] + best
        return policy

    def occupancy(self, state: State, policy: Indices) -> Array:
        """The chance of each state at each time, from `state`; shape (horizon, states)."""
        chances = [self.certainly(state)]
        for actions in policy:
            live = np.flatnonzero(chances[-1])
            chances.append(
                chances[-1][live] @ self.transitions[live * self.actions + actions[live]]
            )
        return np.array(chances)

    def likely_path(self, state: State, policy: Indices) -> list[State]:
        """The states that `policy` visits if each action has its likeliest outcome."""
        path = [self.index[state]]
        for actions in policy:
            outcomes = self.transitions[[path[-1] * self.actions + actions[path[-1]]]]
            path.append(outcomes.indices[outcomes.data.argmax()])
        return [self.states[i] for i in path]

    def __len__(self) -> int:
        return len(self.states)
