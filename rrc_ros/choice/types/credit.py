"""Credit assignment: of all parts of a trajectory, the person picks the best."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, plan_of
from rrc_ros.choice.world import World


class Credit(FeedbackType):
    """The best part of `plan` begins at about the moment `at`."""

    kind = "credit"
    effort = 10.0
    prompt = "Which part of this was best?"
    contents = 4

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[float]:
        return list(world.segments(plan_of(feedback)))

    def ground(self, option: float, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return [world.segments(plan_of(feedback))[option]]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        return int(np.argmin(np.abs(np.array(options) - feedback.at)))

    def gains(self, feedback: Feedback[Path], world: World[Path]) -> Array:
        menu = self.menu(feedback, world)
        return np.asarray(menu - menu.mean(axis=0))
