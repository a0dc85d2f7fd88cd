"""Off: the person stops the robot, or watches and lets it go on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, index_of_text, plan_of
from rrc_ros.choice.world import World


class Off(FeedbackType):
    """`plan` was stopped at the moment `at`; or was not, if `text` is "continue"."""

    kind = "off"

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[str]:
        return ("off", "continue")

    def ground(self, option: str, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        frozen, continued = world.frozen_and_continued(plan_of(feedback), feedback.at)
        return [frozen if option == "off" else continued]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        return index_of_text(feedback, options) if feedback.text else 0

    def gains(self, feedback: Feedback[Path], world: World[Path]) -> Array:
        menu = self.menu(feedback, world)
        return np.asarray(menu - menu[1])
