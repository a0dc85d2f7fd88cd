"""A move as a scene states it."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PositiveFloat

from rrc_ros import units
from rrc_ros.arm.goal import MotionGoal, move
from rrc_ros.arm.model import Arm
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.places import BASE_FRAME, HandPose, Place, configuration
from rrc_ros.settings import Settings


class Move(Settings):
    """Where from, where to and how. It says all that a `MotionGoal` does of the way."""

    start: Place = Field(description="Joint angles [rad] or a hand pose.")
    goal: Place
    duration: Annotated[PositiveFloat | None, units.DURATION] = Field(
        default=None, description="From start to goal [s]; by default what its length needs."
    )
    proportional: bool = Field(
        default=False, description="Whether detours suit its length even with a stated duration."
    )
    line: bool = Field(default=False, description="Whether the tool goes straight.")
    reference: tuple[float, ...] = Field(
        default=(), repr=False, description="Another program's path; see `MotionGoal`."
    )

    @property
    def is_relative(self) -> bool:
        """Whether an end is given in another frame than the base's."""
        ends = self.start, self.goal
        return any(isinstance(end, HandPose) and end.frame != BASE_FRAME for end in ends)


def stated_move(arm: Arm, layout: Layout, stated: Move) -> MotionGoal:
    """The goal that `stated` means for this `arm`."""
    start = configuration(arm, layout, stated.start, which="start")
    # A scene that states its duration, and no more of its goal than it always could, is solved
    # from `home`: its plans and its stored feedback depend on that.
    goal = stated.goal
    plain = isinstance(goal, HandPose) and goal.frame == BASE_FRAME and not goal.is_full
    from_home = plain and stated.duration is not None and not stated.line
    end = configuration(arm, layout, goal, None if from_home else start)
    return replace(
        move(arm, start, end, stated.duration, line=stated.line),
        proportional=stated.proportional or stated.duration is None,
        reference=stated.reference,
    )


def move_keys(goal: MotionGoal) -> dict[str, Any]:
    """The keys of the `Move` that states `goal`."""
    ends = {"start": tuple(goal.start.tolist()), "goal": tuple(goal.end.tolist())}
    return ends | {key: getattr(goal, key) for key in Move.model_fields if key not in ends}
