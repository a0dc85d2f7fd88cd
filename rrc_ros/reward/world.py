"""An arm in its scene, as a world in which feedback is grounded."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.reward.best_paths import Walls
from rrc_ros.reward.deformation import Deformation
from rrc_ros.reward.pace import SLOWEST, motion_costs
from rrc_ros.reward.task import Task

SEGMENT = 0.2
"""The share of the task that a person picks as its best part."""

_LIBRARY = 64  # Plans for weights spread over the prior; a power of two suits Sobol points.
_ALIKE = 0.02  # Plans nearer than this in every joint [rad] are one alternative.


class ArmWorld:
    """See `choice.world.World`. The alternatives are real plans, made when first needed.

    Args:
        plan: Gives the best whole-task trajectory for weights of shape (features,).
        wall: Gives the limits, if any is near, on moves from configurations (n, joints) [rad].
    """

    def __init__(
        self, task: Task, plan: Callable[[Array], Trajectory], wall: Callable[[Array], Walls | None]
    ) -> None:
        self.task, self.names, self.wall = task, task.names, wall
        self._plan = lru_cache(4 * _LIBRARY)(lambda weights: plan(np.array(weights)))
        self._costs = lru_cache(8 * _LIBRARY)(self._score)

    def costs(self, path: Trajectory) -> Array:
        return self._costs(path)

    def best(self, weights: Array) -> Trajectory:
        return self._plan(tuple(self.task.weights(dict(zip(self.names, weights, strict=True)))))

    def proxies(self) -> Array:
        return np.array([weights for weights, _ in self._library])

    def alternatives(self) -> Sequence[Trajectory]:
        return [plan for _, plan in self._library]

    def sentences(self) -> list[str]:
        """For each feature in turn, how to ask for less of it and for more."""
        named = zip(self.names, self.task.features, strict=True)
        return [sentence for name, feature in named for sentence in feature.sentences(name)]

    def vocabulary(self) -> Mapping[str, Sequence[Trajectory]]:
        """A sentence is obeyed by the quarter of the alternatives that goes farthest its way."""
        paths = self.alternatives()
        count = max(1, len(paths) // 4)
        ranks = np.argsort([self.costs(path)[1:] for path in paths], axis=0).T
        groups = [[paths[i] for i in end] for r in ranks for end in (r[:count], r[-count:])]
        return dict(zip(self.sentences(), groups, strict=True))

    def displacements(self, plan: Trajectory, at: float) -> Sequence[tuple[float, ...]]:
        here = plan.position(at)
        return [tuple(other.position(at) - here) for other in (plan, *self.alternatives())]

    def deformed(self, plan: Trajectory, at: float, displacement: tuple[float, ...]) -> Trajectory:
        return Deformation(self.task, plan, at)(np.array(displacement))

    def frozen_and_continued(
        self, plan: Trajectory, at: float, pace: float = 1.0
    ) -> tuple[Trajectory, Trajectory]:
        """Both begin when the person decided, which is before the arm stopped at that `pace`."""
        settings, duration = self.task.reward_model.groundings, self.task.duration
        decided = max(at - pace * settings.reaction, plan.start_time)
        end = min(at + settings.look_ahead * duration, plan.end_time)
        if end - decided < 1e-3:
            raise InputError("A stop must come before the end of its plan.")
        frozen = _Part(np.array([decided, end]), plan.position([decided, decided]))
        return frozen, _Part.of(plan.between(decided, end), pace)

    def segments(self, plan: Trajectory) -> Mapping[float, Trajectory]:
        length = SEGMENT * self.task.duration
        starts = np.linspace(0, self.task.duration - length, round(2 / SEGMENT) - 1)
        return {float(t): _Part.of(plan.between(t, t + length)) for t in starts}

    def pasts(self) -> Mapping[str, Sequence[Trajectory]]:
        raise InputError("An arm's pasts are too many to list; `reward.past` sums over them.")

    def _score(self, path: Trajectory) -> Array:
        costs = self.task.costs(path)
        if isinstance(path, _Part):
            # Smoothness would make a standstill the best of all: progress takes its place.
            share = (path.end_time - path.start_time) / self.task.duration
            costs[0] = (
                -self.task.reward_model.progress * share * np.ptp(path.positions, axis=0).any()
            )
            # Against a standstill, the arm's speed counts too: people stop one that is too fast.
            times, shares = self.task.quadrature(path)
            state = path.position(times), path.pace * path.velocity(times)
            costs[1:] += shares @ motion_costs(self.task, *state, path.pace) / path.pace
        return costs

    @cached_property
    def _library(self) -> list[tuple[Array, Trajectory]]:
        """Distinct plans, each with weights that lead to it."""
        z = ndtri(qmc.Sobol(len(self.names), seed=0).random(_LIBRARY))
        spread = np.column_stack([p.from_normal(z[:, k]) for k, p in enumerate(self.task.priors)])
        times = np.linspace(0, self.task.duration, 9)
        library, seen = [], np.empty((0, len(times), self.task.arm.dof))
        for weights in np.unique(np.vstack([self.task.prior_weights, spread]), axis=0):
            plan = self.best(weights)
            positions = plan.position(times)
            if (np.abs(seen - positions).max(axis=(1, 2)) > _ALIKE).all():
                library.append((weights, plan))
                seen = np.append(seen, [positions], axis=0)
        return library


@dataclass(frozen=True, eq=False, repr=False)
class _Part(Trajectory):
    """A stretch of a task that is passed at a `pace`, or a standstill in place of it."""

    pace: float = 1.0

    @classmethod
    def of(cls, path: Trajectory, pace: float = 1.0) -> _Part:
        return cls(path.times, path.positions, path.velocities, max(pace, SLOWEST))
