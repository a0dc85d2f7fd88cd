"""Demonstration: of all trajectories, the person shows one."""

from collections.abc import Sequence
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, expect_paths
from rrc_ros.choice.world import World


class Demonstration(FeedbackType):
    """`paths` is (shown,)."""

    kind = "demonstration"
    effort = 20.0
    prompt = "Please show me how you would do it."

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return [*feedback.paths, *(p for p in world.alternatives() if p not in feedback.paths)]

    def ground(self, option: Path, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return [option]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        expect_paths(feedback, 1, "the one that was shown")
        return 0
