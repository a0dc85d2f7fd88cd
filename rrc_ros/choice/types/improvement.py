"""Improvement: the person's trajectory is better than the robot's."""

from collections.abc import Sequence
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, expect_paths, plan_of
from rrc_ros.choice.world import World


class Improvement(FeedbackType):
    """`paths` is (improved,), and `plan` is what it improves on."""

    kind = "improvement"

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        # Until the person has acted, any alternative could be their improvement.
        return [*(feedback.paths or world.alternatives()), plan_of(feedback)]

    def ground(self, option: Path, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return [option]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        expect_paths(feedback, 1, "the improved one")
        return 0
