"""Reward and punishment: the robot did better, or worse, than the person expected."""

from collections.abc import Sequence
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, index_of_text, plan_of
from rrc_ros.choice.world import World


class RewardOrPunishment(FeedbackType):
    """`text` is "+1" or "-1", about `plan`.

    `paths` is what the person expected; without it, any of the world's alternatives.
    """

    kind = "reward"
    effort = 5.0  # Most of it goes on watching, as in a comparison.
    prompt = "Is this better than you expected?"
    contents = 24

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[str]:
        return ("+1", "-1")

    def ground(self, option: str, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return [plan_of(feedback)] if option == "+1" else feedback.paths or world.alternatives()

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        return index_of_text(feedback, options)
