"""The recipe for a kind of feedback: a set of options, and a grounding."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import Choice, Evidence
from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.world import World
from rrc_ros.errors import InputError


class FeedbackType(ABC):
    """Subclass it, name its `kind`, and write `options`, `ground` and `chosen`.

    Attributes:
        kind: The name that feedback of this type carries.
        rationality: The median of the prior over its beta [1/cost], which is then learned.
        clear: For a choice between two, as in `evidence.hesitant`. With None, beta is constant.
        traits: Further positive unknowns of the person that its evidence reads, each about 1.
        effort: What asking for it costs the person [s], or None if the robot never asks.
        prompt: How the robot asks.
        contents: How many trajectories to weigh asking about.
    """

    kind: ClassVar[str]
    rationality: ClassVar[float] = 3.0
    clear: ClassVar[float | None] = None
    traits: ClassVar[tuple[str, ...]] = ()
    effort: ClassVar[float | None] = None
    prompt: ClassVar[str] = ""
    contents: ClassVar[int] = 1

    @abstractmethod
    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[Any]:
        """The set C. Also called before the person has answered, to weigh a question."""

    @abstractmethod
    def ground(self, option: Any, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        """The grounding psi: the paths, all equally likely, that an option stands for."""

    @abstractmethod
    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        """Which of `options` the person picked. Raises `InputError` if it does not say."""

    def menu(self, feedback: Feedback[Path], world: World[Path]) -> Array:
        """The mean costs of each option's grounding, shape (options, 1 + features)."""
        groundings = (self.ground(c, feedback, world) for c in self.options(feedback, world))
        return np.array([np.mean([world.costs(p) for p in paths], axis=0) for paths in groundings])

    def gains(self, feedback: Feedback[Path], world: World[Path]) -> Array:
        """`menu`, less the costs of leaving the robot alone: what compares across types."""
        return self.menu(feedback, world) - world.costs(plan_of(feedback))

    def evidence(self, feedback: Feedback[Path], world: World[Path]) -> Evidence:
        """The likelihood of equation 1."""
        chosen = self.chosen(feedback, self.options(feedback, world))
        return Choice(self.kind, self.menu(feedback, world), chosen, self.clear)


def plan_of(feedback: Feedback[Path]) -> Path:
    """The robot's trajectory, for the types that need one."""
    if feedback.plan is None:
        raise InputError(f"Feedback of kind {feedback.kind!r} needs the plan that it is about.")
    return feedback.plan


def expect_paths(feedback: Feedback[Path], count: int, meaning: str) -> None:
    """Refuse feedback that does not hold `count` paths."""
    if len(feedback.paths) != count:
        raise InputError(
            f"Feedback of kind {feedback.kind!r} holds {len(feedback.paths)} trajectories; "
            f"give {meaning}."
        )


def index_of_text(feedback: Feedback[Path], options: Sequence[str]) -> int:
    """Which of a few fixed `options` the feedback's text is."""
    if feedback.text not in options:
        raise InputError(
            f"Feedback of kind {feedback.kind!r} has the text {feedback.text!r}; "
            f"choose from {list(options)}."
        )
    return options.index(feedback.text)
