"""A test case for RLSP: what the person did, what the robot is told, and what is wanted."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal

import numpy as np

from rrc_ros.arrays import Array, Indices
from rrc_ros.grid.cells import Cell, find
from rrc_ros.grid.mdp import Mdp, State
from rrc_ros.grid.rlsp import Rlsp

Start = Literal["known", "uniform"]

ROBOT_HORIZON = 20


@dataclass(frozen=True, eq=False)
class Case(Generic[State]):
    """A gridworld with a story. Its states are named tuples whose first field is the agent's cell.

    Attributes:
        rows: The map, a symbol for each cell.
        past: Where the person began.
        present: What the robot sees, and where it begins.
        horizon: The number of states from `past` to `present`, both included.
        told, wanted: The specified and the true reward; features left out have weight zero.
        events: Says what happened between two states, besides walking.
        robot_horizon: The number of states in the robot's episode.
    """

    rows: Sequence[str]
    mdp: Mdp[State]
    past: State
    present: State
    horizon: int
    told: Mapping[str, float]
    wanted: Mapping[str, float]
    events: Callable[[State, State], Mapping[str, bool]]
    robot_horizon: int = ROBOT_HORIZON

    @property
    def specified(self) -> Array:
        """The reward that the robot is given, shape (features,)."""
        return np.array([self.told.get(name, 0.0) for name in self.mdp.names], dtype=float)

    @property
    def true(self) -> Array:
        """The reward that it is judged by, shape (features,)."""
        return np.array([self.wanted.get(name, 0.0) for name in self.mdp.names], dtype=float)

    def start(self, kind: Start) -> Array:
        """The chance that the person began in each state, shape (states,)."""
        if kind == "known":
            return self.mdp.certainly(self.past)
        return np.full(len(self.mdp), 1 / len(self.mdp))

    def rlsp(
        self, start: Start = "known", horizon: int | None = None, temperature: float = 1.0
    ) -> Rlsp[State]:
        """The likelihood of the present state."""
        horizon = self.horizon if horizon is None else horizon
        return Rlsp(self.mdp, self.start(start), [self.present], horizon, temperature)

    def policy(self, reward: Array, penalty: Array | float = 0.0) -> Indices:
        """The best policy for `reward` less a `penalty`, shape (states,) or (horizon, states)."""
        shape = (self.robot_horizon, len(self.mdp))
        return self.mdp.best_policy(np.broadcast_to(self.mdp.features @ reward - penalty, shape))

    def totals(self, policy: Indices) -> Array:
        """Each feature's expected sum over the robot's episode, shape (features,)."""
        return np.asarray(self.mdp.occupancy(self.present, policy).sum(axis=0) @ self.mdp.features)

    def true_return(self, policy: Indices) -> float:
        """The exact expected sum of the true reward."""
        return float(self.totals(policy) @ self.true)

    @property
    def best_return(self) -> float:
        """The return of a robot that knows the true reward."""
        return self.true_return(self.policy(self.true))


def doors(rows: Sequence[str]) -> dict[str, Cell]:
    """The feature of each door and its cell, from left to right."""
    return {f"door_{rows[y][x]}": (x, y) for x, y in find(rows, "12")}
