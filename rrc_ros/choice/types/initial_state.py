"""Initial state: of all states, the person has left the world in this one."""

from collections.abc import Sequence
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType, index_of_text
from rrc_ros.choice.world import World


class InitialState(FeedbackType):
    """`text` names the state that the robot finds."""

    kind = "initial_state"

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[str]:
        return list(world.pasts())

    def ground(self, option: str, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return world.pasts()[option]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        return index_of_text(feedback, options)
