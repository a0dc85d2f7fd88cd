"""What a sentence says about the weights.

Of each thing that it speaks of, the person could have asked for less, asked for more, or said
nothing. Each option is grounded as the arm's way with only that feature's cost changed, and the
person picks one by equation 1. So the weights that a sentence does not name stay as they were,
however much their features go with the named one in this layout. Only words with a push say more;
see `naming`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Choice, Evidence, Rationality, log_boltzmann
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.types.language import Language
from rrc_ros.reward.felt import as_push
from rrc_ros.reward.language.naming import Naming
from rrc_ros.reward.language.understanding import understood
from rrc_ros.reward.meaning import Preference, meaning_of
from rrc_ros.reward.task import Task

STEP = 2.0
"""What obeying a sentence changes the cost by, for a weight of its prior's scale."""

MISHEARD = 0.03
"""The chance of these very words from someone who meant none of the features."""


class ArmLanguage(Language):
    """`text` is any short English sentence; `meaning` is what it was taken to mean.

    An answer to the arm's question carries that question's `plan`. It is then the best of all the
    scene's sentences, and so says too that the other features matter no more.
    """

    def options(self, feedback: Feedback[Any], world: Any) -> Sequence[str]:
        return list(world.sentences())

    def menu(self, feedback: Feedback[Any], world: Any) -> Array:
        steps = np.diag([STEP / prior.scale for prior in world.task.priors])
        return np.pad(np.kron(steps, [[-1], [1]]), ((0, 0), (1, 0)))

    def gains(self, feedback: Feedback[Any], world: Any) -> Array:
        return self.menu(feedback, world)

    def evidence(self, feedback: Feedback[Any], world: Any) -> Evidence:
        task = world.task
        if not feedback.meaning:
            feedback = understood(feedback, task, grows=False)
        wishes = tuple(w for w in meaning_of(feedback).wishes if w.feature in task.names)
        answers = feedback.plan is not None and not (feedback.vector or feedback.available)
        if answers and len(wishes) == 1 and (wants := wishes[0].wants) != "any":
            index, more = task.names.index(wishes[0].feature), wants == "more"
            if task.priors[index].sign != ("positive" if more else "negative"):
                return Choice(self.kind, self.menu(feedback, world), 2 * index + more)
        # A feature that only the push picked out may be the wrong one, and so speaks of no other.
        of_way = wishes and all(wish.wants != "any" and wish.than is None for wish in wishes)
        if of_way and meaning_of(feedback).outright and feedback.vector:
            said = [task.names.index(wish.feature) for wish in wishes]
            return Wording(task, wishes, Naming(as_push(feedback, world), said))
        return Wording(task, wishes)


@dataclass(frozen=True, eq=False)
class Wording:
    """The likelihood of saying `wishes` about the features of a `task`, and of `naming` those."""

    task: Task
    wishes: tuple[Preference, ...]
    naming: Naming | None = None
    kinds = ("language",)

    @property
    def log_unexplained(self) -> float:
        return len(self.wishes) * float(np.log(MISHEARD))

    def log_likelihood(self, weights: Array, rationality: Rationality) -> Array:
        total = np.log(self.naming.odds(weights)) if self.naming else np.zeros(len(weights))
        for wish in self.wishes:
            index, offset, slope = self._gain(wish)
            weight = np.abs(weights[:, index]) if wish.wants == "any" else weights[:, index]
            costs = np.outer([-1, 0, 1], offset + slope * weight)
            total += log_boltzmann(costs, rationality["language"])[0]
        return total

    def constraints(self) -> Array:
        rows = np.zeros((len(self.wishes), 1 + len(self.task.names)))
        for row, (index, offset, slope) in zip(rows, map(self._gain, self.wishes), strict=True):
            row[[0, 1 + index]] = offset, slope
        return rows

    def _gain(self, wish: Preference) -> tuple[int, float, float]:
        """The weight that it is about, and what being obeyed is worth: offset + slope * weight."""
        prior = self.task.priors[index := self.task.names.index(wish.feature)]
        usual = (prior.mean or prior.sd / 2) if wish.wants == "any" else prior.mean
        than = usual if wish.than is None else wish.than
        slope = STEP / prior.scale * (1 if wish.wants == "less" else -1)
        return index, -slope * than, slope
