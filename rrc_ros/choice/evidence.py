"""Likelihoods: what one piece of feedback says about the weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rrc_ros.arrays import Array

Rationality = Mapping[str, Array]
"""Beta [1/cost] of each kind of feedback, for each of n hypotheses; shapes (n,)."""


class Evidence(Protocol):
    """One factor of equation 6."""

    @property
    def kinds(self) -> tuple[str, ...]:
        """The rationalities that it reads, its own kind first."""

    @property
    def log_unexplained(self) -> float:
        """The log-likelihood if it was about something that no feature expresses."""

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        """Score `weights`, shape (n, features); return shape (n,)."""

    def constraints(self) -> Array:
        """Equation 4, as rows c with c . (1, weights) >= 0; shape (m, 1 + features)."""


def total_costs(options: Array, weights: Array) -> Array:
    """The cost of `options` (m, 1 + features) under `weights` (n, features); shape (m, n)."""
    return options[:, :1] + options[:, 1:] @ weights.T


def log_boltzmann(costs: Array, beta: Array | float) -> Array:
    """Equation 1: the log chance of each option, for `costs` (m, n) and `beta` (n,)."""
    score = -beta * costs
    score -= score.max(axis=0)
    return np.asarray(score - np.log(np.exp(score).sum(axis=0)))


def hesitant(beta: Array, differences: Array, weights: Array, clear: float) -> Array:
    """Beta between two options: the more is traded against something else, the less sure anyone is.

    Args:
        differences: Between each pair of options, in each feature; shape (pairs, features).
        clear: The cost at stake in the features from which this sets in.

    Returns:
        Shape (pairs, n), for `beta` (n,) and `weights` (n, features).
    """
    return np.asarray(beta / np.sqrt(1 + differences**2 @ (weights.T / clear) ** 2))


@dataclass(frozen=True, eq=False)
class Choice:
    """A Boltzmann-rational choice among finitely many options.

    Attributes:
        options: The mean costs of each option's grounding, shape (m, 1 + features).
        chosen: The row that the person picked.
        clear: As in `hesitant`, for a choice between two.
    """

    kind: str
    options: Array
    chosen: int = 0
    clear: float | None = None

    @property
    def kinds(self) -> tuple[str, ...]:
        return (self.kind,)

    @property
    def log_unexplained(self) -> float:
        return -float(np.log(len(self.options)))

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        beta = rationality[self.kind]
        if self.clear is not None:
            beta = hesitant(beta, np.diff(self.options[:, 1:], axis=0), weights, self.clear)
        return np.asarray(log_boltzmann(total_costs(self.options, weights), beta)[self.chosen])

    def constraints(self) -> Array:
        excess: Array = self.options - self.options[self.chosen]
        return np.delete(excess, self.chosen, axis=0)


def matching(ours: Sequence[str], theirs: Sequence[str]) -> Array:
    """1 where two features have one name, and else 0; shape (ours, theirs)."""
    return np.array(np.equal.outer(np.array(ours, str), np.array(theirs, str)), dtype=float)


@dataclass(frozen=True, eq=False)
class Reindexed:
    """Evidence about other features than the belief's.

    Attributes:
        mapping: Takes the belief's weights to the evidence's, shape (belief's, evidence's).
    """

    inner: Evidence
    mapping: Array

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.inner.kinds

    @property
    def log_unexplained(self) -> float:
        return self.inner.log_unexplained

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        return self.inner.log_likelihood(weights @ self.mapping, rationality)

    def constraints(self) -> Array:
        rows = self.inner.constraints()
        return np.column_stack([rows[:, 0], rows[:, 1:] @ self.mapping.T])
