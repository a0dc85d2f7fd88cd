"""Comparison: one of two trajectories is better."""

from collections.abc import Sequence
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, expect_paths
from rrc_ros.choice.world import World


class Comparison(FeedbackType):
    """`paths` is (better, worse)."""

    kind = "comparison"
    effort = 5.0
    prompt = "Which of these two do you prefer?"

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        expect_paths(feedback, 2, "the better, then the worse")
        return feedback.paths

    def ground(self, option: Path, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return [option]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        return 0
