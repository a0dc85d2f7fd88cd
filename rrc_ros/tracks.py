"""People and things that move: where their poses come from, and where they were seen."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import Field, field_validator, model_validator

from rrc_ros import units
from rrc_ros.settings import Settings, Vector3

L = TypeVar("L", bound=Any)  # A layout, whose module imports this one.

REACTION = 0.14
"""From a pose's arrival until a moving arm slows, and from its set point's rest to its own [s]."""
FRAME, ERROR = 0.05, 0.03
"""A pose counts as this old at least [s], and may be wrong by this much [m]."""

_Coordinate = Annotated[float, Field(ge=units.POSITION.low, le=units.POSITION.high)]
_Stop = tuple[_Coordinate, _Coordinate, Annotated[float, Field(ge=0)]]


class TrackSource(Settings):
    """Where the pose of an object's centre is published."""

    topic: str = Field(default="", description="Of `geometry_msgs/PoseStamped`.")
    frame: str = Field(default="", description="A TF frame, in place of `topic`.")
    floor: bool = Field(
        default=False,
        description="Use only x and y, as for a body that is tracked by its head or its feet.",
    )
    timeout: float = Field(
        default=0.25, ge=0.05, le=2, description="The arm waits while the pose is older [s]."
    )
    speed: float = Field(
        default=1.0, ge=0.1, le=3, description="At which a person may set off at any time [m/s]."
    )
    route: tuple[tuple[_Coordinate, _Coordinate] | _Stop, ...] = Field(
        default=(),
        max_length=100,
        description="For the simulator: places to walk round [m], and how long to stay there [s].",
    )

    @field_validator("floor", mode="before")
    @classmethod
    def _is_no_height(cls, floor: object) -> object:
        if isinstance(floor, int | float) and not isinstance(floor, bool):
            raise ValueError("should be true or false; the height is the object's `position`")
        return floor

    @model_validator(mode="after")
    def _has_one_source(self) -> TrackSource:
        if bool(self.topic) == bool(self.frame):
            raise ValueError("give either its `topic` or its `frame`")
        return self


@dataclass(frozen=True)
class Sighting:
    """The pose of one tracked object's centre, in the base frame.

    Attributes:
        stamp: When it was there, on the joint states' clock [s].
        position: [m]
        orientation: A quaternion (x, y, z, w). All zeros leave it as the scene has it.
    """

    name: str
    stamp: float
    position: Vector3
    orientation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)


def tracked(layout: Any) -> dict[str, TrackSource]:
    """The source of each object that moves in a `Layout` or a `Scene`, by its name."""
    return {name: thing.track for name, thing in layout.objects.items() if thing.track}


def placed(layout: L, sightings: Iterable[Sighting]) -> L:
    """A `Layout` or a `Scene`, with its tracked objects where they were seen."""
    sources, poses = tracked(layout), dict[str, tuple[Vector3, object]]()
    for seen in (each for each in sightings if each.name in sources):
        if sources[seen.name].floor:
            poses[seen.name] = (*seen.position[:2], layout.objects[seen.name].position[2]), None
        else:
            poses[seen.name] = seen.position, seen.orientation if any(seen.orientation) else None
    moved: L = layout.moved(poses)
    return moved


def untracked(layout: L) -> L:
    """The same, with its tracked objects in nobody's way. Features can still measure them."""
    loose = {"role": "movable"}
    things = {name: layout.objects[name].model_copy(update=loose) for name in tracked(layout)}
    freed: L = layout.with_objects(things)
    return freed


def standoff(speed: float, lag: float, age: float = 0.0) -> float:
    """The gap [m] within which the arm must be at rest, for something that comes at `speed` [m/s].

    Args:
        lag: By which the arm's driver delays commands [s].
        age: Of the pose from which the gap is measured [s].
    """
    return ERROR + speed * (max(age, FRAME) + REACTION + lag)
