"""What a world must offer for feedback to be grounded in it."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Path


class World(Protocol[Path]):
    """An arm in a scene, or a gridworld. Feedback types never look inside a path."""

    @property
    def names(self) -> tuple[str, ...]:
        """The features, in the order of every weight vector."""

    def costs(self, path: Path) -> Array:
        """The fixed cost, then each feature's; shape (1 + features,). Reward is minus cost."""

    def alternatives(self) -> Sequence[Path]:
        """The ways to do the task that a person chooses among."""

    def best(self, weights: Array) -> Path:
        """What the robot does under `weights`, shape (features,)."""

    def proxies(self) -> Array:
        """The weights that a designer might have written, shape (m, features)."""

    def vocabulary(self) -> Mapping[str, Sequence[Path]]:
        """Each known sentence, with the paths that obey it."""

    def displacements(self, plan: Path, at: float) -> Sequence[tuple[float, ...]]:
        """The corrections that are possible at that moment, no change included."""

    def deformed(self, plan: Path, at: float, displacement: tuple[float, ...]) -> Path:
        """The path nearest to `plan` that is displaced at that moment (equation 5)."""

    def frozen_and_continued(self, plan: Path, at: float) -> tuple[Path, Path]:
        """What follows if the robot is switched off at that moment, and if it is not."""

    def segments(self, plan: Path) -> Mapping[float, Path]:
        """Parts of `plan` of one length, by the moment at which each begins."""

    def pasts(self) -> Mapping[str, Sequence[Path]]:
        """Each state that the person could have left the world in, with their ways there."""
