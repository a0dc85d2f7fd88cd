"""Correction: of all displacements, the person applies one."""

from collections.abc import Sequence
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, plan_of
from rrc_ros.choice.world import World
from rrc_ros.errors import InputError

Displacement = tuple[float, ...]


class Correction(FeedbackType):
    """`plan` was displaced by `vector` at the moment `at`."""

    kind = "correction"

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[Displacement]:
        possible = world.displacements(plan_of(feedback), feedback.at)
        given = [feedback.vector] if feedback.vector else []
        return [*given, *(other for other in possible if other != feedback.vector)]

    def ground(
        self, option: Displacement, feedback: Feedback[Path], world: World[Path]
    ) -> Sequence[Path]:
        return [world.deformed(plan_of(feedback), feedback.at, option)]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        if not feedback.vector:
            raise InputError("A correction needs its displacement, in `vector`.")
        return 0
