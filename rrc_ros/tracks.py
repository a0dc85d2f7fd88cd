"""People and things that move: where their poses come from, and where they were seen."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import Field, model_validator

from rrc_ros import units
from rrc_ros.settings import Settings, Vector3

S = TypeVar("S", bound=Settings)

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


def placed(layout: S, sightings: Iterable[Sighting]) -> S:
    """A `Layout` or a `Scene`, with its tracked objects where they were seen."""
    objects, moved = dict(layout)["objects"], {}
    for seen in sightings:
        if (thing := objects.get(seen.name)) is None or thing.track is None:
            continue
        pose: dict[str, object] = {"position": seen.position}
        if thing.track.floor:
            pose["position"] = (*seen.position[:2], thing.position[2])
        elif any(seen.orientation):
            pose |= {"orientation": seen.orientation, "yaw": 0.0, "state": "upright"}
        moved[seen.name] = thing.model_copy(update=pose)
    return layout.model_copy(update={"objects": objects | moved}) if moved else layout
