"""Meta-choice: of all types of feedback, the person gives this one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Evidence, Rationality, log_boltzmann, total_costs

META = "meta"
META_RATIONALITY = 1.0
"""The median of the prior over beta_0 [1/cost]. Low, since people also pick a type by habit."""


@dataclass(frozen=True, eq=False)
class MetaChoice:
    """A choice of type, and then `within` it.

    A type is grounded in what results when the person goes on to choose within it by equation 1.

    Attributes:
        menus: Each available type's options on a common scale, shapes (m, 1 + features).
    """

    within: Evidence
    menus: Mapping[str, Array]

    @property
    def kinds(self) -> tuple[str, ...]:
        return (*self.within.kinds, META, *self.menus)

    @property
    def log_unexplained(self) -> float:
        return self.within.log_unexplained - float(np.log(len(self.menus)))

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        expected = []
        for kind, menu in self.menus.items():
            costs = total_costs(menu, weights)
            expected.append((np.exp(log_boltzmann(costs, rationality[kind])) * costs).sum(axis=0))
        chances = log_boltzmann(np.array(expected), rationality[META])
        of_type: Array = chances[list(self.menus).index(self.kinds[0])]
        return of_type + self.within.log_likelihood(weights, rationality)

    def constraints(self) -> Array:
        """A perfectly rational person's option beats every option of the other types too."""
        own = self.menus[self.kinds[0]][getattr(self.within, "chosen", 0)]
        others = [menu - own for kind, menu in self.menus.items() if kind != self.kinds[0]]
        return np.vstack([self.within.constraints(), *others])
