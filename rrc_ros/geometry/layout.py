"""Where things are around the arm. It is all that the guard knows of a scene."""

from __future__ import annotations

import math
from typing import Annotated, Literal

import numpy as np
import pinocchio as pin
from pydantic import Field, PositiveFloat, model_validator

from rrc_ros import units
from rrc_ros.arrays import Array
from rrc_ros.settings import Settings, Vector3


class Table(Settings):
    """A level top that no moving link may go below."""

    height: Annotated[float, units.TABLE_HEIGHT] = Field(
        default=0.0, description="Along the base frame's z axis [m]."
    )


class SceneObject(Settings):
    """An object, described as it stands. The arm never touches one unless it is movable."""

    shape: Literal["box", "cylinder", "sphere"]
    position: Annotated[Vector3, units.POSITION] = Field(
        description="Its centre in the base frame [m]."
    )
    size: Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat], units.EXTENT] = Field(
        description="Full extents [m]. The first is the diameter of a cylinder or sphere."
    )
    yaw: Annotated[float, units.TURN] = Field(default=0.0, description="About the z axis [rad].")
    role: Literal["obstacle", "movable", "person"] = "obstacle"
    state: Literal["upright", "fallen"] = Field(
        default="upright",
        description="A fallen thing lies on its side where it stood, along its x axis.",
    )

    @model_validator(mode="after")
    def _only_movables_fall(self) -> SceneObject:
        if self.state == "fallen" and self.role != "movable":
            raise ValueError("only a thing with `role: movable` can be fallen")
        return self

    @property
    def pose(self) -> tuple[Vector3, tuple[float, float, float, float]]:
        """Its centre [m] and its quaternion (x, y, z, w) in the base frame, in its `state`."""
        sine, cosine = math.sin(self.yaw / 2), math.cos(self.yaw / 2)
        if self.state == "upright" or self.shape == "sphere":
            return self.position, (0.0, 0.0, sine, cosine)
        (x, y, z), (width, _, height) = self.position, self.size
        sine, cosine = sine / math.sqrt(2), cosine / math.sqrt(2)
        return (x, y, z + (width - height) / 2), (-sine, cosine, sine, cosine)

    @property
    def frame(self) -> Array:
        """`pose` as a homogeneous matrix, shape (4, 4). A cylinder's axis is its z."""
        return np.asarray(pin.XYZQUATToSE3(np.concatenate(self.pose)).homogeneous)


class Layout(Settings):
    """The table, and the objects and people by name, in the base frame."""

    table: Table = Table()
    objects: dict[str, SceneObject] = Field(default_factory=dict, max_length=100)

    @property
    def floor(self) -> float:
        """Where heights are measured from: the table's top, or the base if there is none [m]."""
        return self.table.height if self.table else 0.0

    @property
    def obstacles(self) -> dict[str, SceneObject]:
        """The objects that the arm must not touch."""
        return {name: thing for name, thing in self.objects.items() if thing.role != "movable"}
