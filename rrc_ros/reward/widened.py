"""A task with many candidate features, of which each guess at a person minds only one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from rrc_ros.arrays import Array, Indices, single
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.reward.features import Feature
from rrc_ros.reward.task import Task


class Candidate(NamedTuple):
    """A feature that may be missing. Its weight has one sign."""

    feature: Feature
    prior: WeightPrior


class Widened(Task):
    """The `listed` features of a `task`, by name, and then the `candidates`.

    A row of its weights holds those of the listed features, the size of one candidate's, and the
    index of that candidate.

    Attributes:
        listed: How many those are.
        signs: Of the candidates' weights.
        likely: Such rows, near which best paths should be most exact; shape (m, listed + 2).
    """

    def __init__(
        self, task: Task, listed: Sequence[str], candidates: Sequence[Candidate], likely: Array
    ) -> None:
        vars(self).update(vars(task))
        rows = [task.names.index(name) for name in listed]
        self.listed, self.likely = len(listed), likely
        self.names = (*listed, *map(str, range(len(candidates))))
        self.features = (*(task.features[row] for row in rows), *(c.feature for c in candidates))
        self.priors = (*(task.priors[row] for row in rows), *(c.prior for c in candidates))
        self.signs = single(np.sign([each.prior.mean for each in candidates]))


@dataclass(frozen=True, eq=False)
class OneOf:
    """Stands for a matrix (features, n) in which each column has one entry below the listed ones.

    Attributes:
        values: The listed rows, and then that entry; shape (listed + 1, n).
        which: Its row, shape (n,).
    """

    values: Array
    which: Indices

    __array_ufunc__ = None  # So that `array @ self` comes here.

    def __rmatmul__(self, table: Array) -> Array:
        listed = table[..., : len(self.values) - 1] @ self.values[:-1]
        return np.asarray(listed + table.take(self.which, axis=-1) * self.values[-1])

    def __abs__(self) -> OneOf:
        return OneOf(abs(self.values), self.which)

    def __getitem__(self, key: tuple[slice, Any]) -> OneOf:
        return OneOf(self.values[key], self.which[key[1]])


def listed_count(task: Task) -> int:
    """How many of its features are no candidates."""
    return task.listed if isinstance(task, Widened) else len(task.features)


def as_columns(task: Task, weights: Array) -> Array:
    """Rows of `weights` as the columns of a matrix (features, n), in single precision."""
    if not isinstance(task, Widened):
        return single(weights.T)
    values, index = single(weights.T[:-1].copy()), weights[:, -1].astype(np.intp)
    values[-1] *= task.signs[index]
    return cast(Array, OneOf(values, task.listed + index))
