"""The steps of a task, as a scene file, an action's goal or a program states them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Discriminator, Field, NonNegativeFloat, PositiveFloat, Tag, model_validator

from rrc_ros import units
from rrc_ros.arm.goal import within_limits
from rrc_ros.arm.model import Arm
from rrc_ros.errors import InputError, UnknownFrame
from rrc_ros.geometry.layout import Layout
from rrc_ros.geometry.places import BASE_FRAME, TOOL_FRAME, HandPose, frame_named
from rrc_ros.settings import Settings, Vector3, plain, validate

MAX_STEPS = 1000

Verb = Literal["move", "approach", "grip", "release", "wait"]
VERBS: tuple[Verb, ...] = ("move", "approach", "grip", "release", "wait")

Code = Literal[
    "succeeded",
    "cancelled",
    "unknown_frame",
    "unreachable",
    "grasp_failed",
    "dropped",
    "no_gripper",
    "refused",
]
"""How a task ends."""


class StepError(InputError):
    """A step that cannot be carried out, with the `code` of the task's result."""

    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Shift(Settings):
    """A place relative to where the hand is, which keeps its orientation."""

    by: Annotated[Vector3, units.TOOL_OFFSET] = Field(description="Along the base's axes [m].")


def _kind_of_place(place: object) -> str:
    """Tells them apart, so that a fault in one is not also reported as a fault in the others."""
    if isinstance(place, dict):
        return "a shift" if "by" in map(plain, place) else "a pose"
    if isinstance(place, Shift):
        return "a shift"
    return "a pose" if isinstance(place, HandPose) else "joint angles"


Target = Annotated[
    Annotated[tuple[float, ...], Tag("joint angles")]
    | Annotated[HandPose, Tag("a pose")]
    | Annotated[Shift, Tag("a shift")],
    Discriminator(_kind_of_place),
]


class Step(Settings):
    """One of `move`, `approach`, `grip`, `release` and `wait`."""

    move: Target | None = Field(
        default=None, description="Go there, the way that the person likes."
    )
    approach: Target | None = Field(
        default=None, description="Go there with the tool on a straight line."
    )
    grip: str | None = Field(default=None, description="Close the fingers on this object.")
    release: str | None = Field(default=None, description="Let go of this object.")
    wait: Annotated[NonNegativeFloat | None, units.WAIT] = Field(default=None, description="[s]")
    duration: Annotated[PositiveFloat | None, units.DURATION] = Field(
        default=None, description="Of a move or an approach [s]; by default what its length needs."
    )
    teaches: bool = Field(default=True, description="Whether pushes on a move are learned from.")

    @model_validator(mode="after")
    def _does_one_thing(self) -> Step:
        verbs = [verb for verb in VERBS if getattr(self, verb) is not None]
        if not verbs and (blank := {"grip", "release"} & self.model_fields_set):
            raise ValueError(f"name the object, as in `{min(blank)}: mug`")
        if len(verbs) != 1:
            found = f"has {' and '.join(verbs)}; begin each with a dash" if verbs else "has none"
            raise ValueError(f"a step needs exactly one of {', '.join(VERBS)}, and this {found}")
        if self.place is None and (self.duration or not self.teaches):
            raise ValueError(f"a {self.verb} takes neither `duration` nor `teaches`")
        return self

    def __str__(self) -> str:
        """In a few words, for people."""
        if self.wait is not None:
            return f"wait {self.wait:g} s"
        if self.place is None:
            return f"{self.verb} the {getattr(self, self.verb)}"
        if isinstance(self.place, HandPose) and self.place.frame not in (BASE_FRAME, TOOL_FRAME):
            return f"{'approach' if self.move is None else 'move to'} the {self.place.frame}"
        return "move in a line" if self.move is None else "move"

    @property
    def verb(self) -> Verb:
        """What it does."""
        return next(verb for verb in VERBS if getattr(self, verb) is not None)

    @property
    def place(self) -> Target | None:
        """Where a move or an approach goes."""
        return self.approach if self.move is None else self.move


Steps = Annotated[tuple[Step, ...], Field(max_length=MAX_STEPS)]


class _Listed(Settings):
    steps: Steps


def read_steps(steps: Sequence[object], origin: object = "The task") -> tuple[Step, ...]:
    """`steps`, each a `Step` or a dictionary as in a scene file."""
    found = validate(_Listed, {"steps": steps}, origin).steps
    check_step_units(found, origin)
    return found


def check_step_units(steps: Sequence[Step], origin: object) -> None:
    """Refuse a value that is implausible in SI units, and name the likely slip."""
    for number, step in enumerate(steps, start=1):
        units.check_units(step, origin, f"steps.item {number}.")


def check_steps(steps: Sequence[Step], arm: Arm, layout: Layout) -> None:
    """Raise `StepError` for what can be seen to be wrong before the arm moves."""
    held = layout.held.name if layout.held else None
    for number, step in enumerate(steps, start=1):
        try:
            _check(step, arm, layout, held)
        except StepError as error:
            raise StepError(error.code, f"Step {number}: {error}") from error
        held = step.grip if step.verb in ("grip", "release") else held


def _check(step: Step, arm: Arm, layout: Layout, held: str | None) -> None:
    if isinstance(step.place, HandPose):
        try:
            frame_named(arm, layout, step.place.frame, np.array(arm.profile.home))
        except UnknownFrame as error:
            raise StepError("unknown_frame", str(error)) from error
    elif isinstance(step.place, tuple):
        try:
            within_limits(arm, step.place, "goal")
        except InputError as error:
            hint = " A position is written {hand: [x, y, z]}." * (len(step.place) == 3 != arm.dof)
            raise StepError("unreachable", f"{error}{hint}") from error
    if step.verb not in ("grip", "release"):
        return
    if arm.profile.gripper is None:
        raise StepError(
            "no_gripper",
            f"{arm.profile.name} cannot {step.verb} anything, since its profile has no `gripper`.",
        )
    if (name := getattr(step, step.verb)) not in layout.objects:
        objects = ", ".join(layout.objects) or "none"
        raise StepError("unknown_frame", f"There is no object {name!r}; the scene has {objects}.")
    if layout.objects[name].role == "person":
        raise StepError("refused", f"{name} is a person, whom the arm does not {step.verb}.")
    if step.grip is not None and held is not None:
        raise StepError("refused", f"The gripper holds {held} by then; release that first.")
    if step.release is not None and held not in (name, None):
        raise StepError("refused", f"The gripper holds {held} by then, not {name}.")
