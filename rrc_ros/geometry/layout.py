"""Where things are around the arm. It is all that the guard knows of a scene."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pinocchio as pin
from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from rrc_ros import units
from rrc_ros.arm.meshes import MAX_TRIANGLES, TOO_MANY, centred, pack, unpack
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.settings import MAY_BE_NULL, Settings, Vector3
from rrc_ros.tracks import TrackSource

if TYPE_CHECKING:
    from typing_extensions import Self

MAX_OBJECTS = 1000

Quaternion = tuple[float, float, float, float]
"""(x, y, z, w)"""


def _is_a_rotation(turn: Quaternion) -> Quaternion:
    if abs(math.hypot(*turn) - 1) > 0.05:
        raise ValueError("should be a quaternion [x, y, z, w] of length 1")
    return turn


Orientation = Annotated[Quaternion, AfterValidator(_is_a_rotation)]


class Table(Settings):
    """A level top that no moving link may go below."""

    height: Annotated[float, units.TABLE_HEIGHT] = Field(
        default=0.0, description="Along the base frame's z axis [m]."
    )


class SceneObject(Settings):
    """An object, described as it stands. The arm never touches one unless it is movable."""

    shape: Literal["box", "cylinder", "sphere", "mesh"]
    position: Annotated[Vector3, units.POSITION] = Field(
        description="Its centre in the base frame [m]."
    )
    size: Annotated[tuple[PositiveFloat, PositiveFloat, PositiveFloat], units.EXTENT] = Field(
        description="Full extents [m]. The first is the diameter of a cylinder or sphere."
    )
    yaw: Annotated[float, units.TURN] = Field(default=0.0, description="About the z axis [rad].")
    orientation: Orientation | None = Field(
        default=None, description="A quaternion (x, y, z, w), in place of `yaw`."
    )
    triangles: str | None = Field(
        default=None, repr=False, description="Of a mesh, about its centre; see `mesh_object`."
    )
    role: Literal["obstacle", "movable", "person"] = "obstacle"
    state: Literal["upright", "fallen"] = Field(
        default="upright",
        description="A fallen thing lies on its side where it stood, along its x axis.",
    )
    mass: Annotated[PositiveFloat | None, units.TOOL_MASS] = Field(
        default=None, description="In the simulator, where it is then a free body [kg]."
    )
    track: TrackSource | None = Field(
        default=None, description="Where its pose is published, if it moves."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> SceneObject:
        if self.state == "fallen" and self.role != "movable":
            raise ValueError("only a thing with `role: movable` can be fallen")
        if self.yaw and self.orientation:
            raise ValueError("give `yaw` or `orientation`, not both")
        if (self.shape == "mesh") != (self.triangles is not None):
            raise ValueError("a mesh needs its `file`, and no other shape has one")
        try:
            if self.triangles is not None and (mesh_reach(self.triangles) > self.half + 1e-5).any():
                raise ValueError("its triangles reach beyond its `size`")
        except InputError as error:
            raise ValueError(str(error)) from error
        return self

    @property
    def half(self) -> Array:
        """Half the extents of the box around it, along its own axes [m], shape (3,)."""
        order = {"cylinder": (0, 0, 2), "sphere": (0, 0, 0)}.get(self.shape, (0, 1, 2))
        return np.array([self.size[axis] / 2 for axis in order])

    @property
    def pose(self) -> tuple[Vector3, Quaternion]:
        """Its centre [m] and its unit quaternion in the base frame, in its `state`."""
        x, y, z, w = self.orientation or (0.0, 0.0, math.sin(self.yaw / 2), math.cos(self.yaw / 2))
        centre = self.position
        if self.state == "fallen" and self.shape != "sphere":  # A quarter turn about its own y.
            x, y, z, w = x - z, y + w, z + x, w - y
            centre = centre[0], centre[1], centre[2] + (self.size[0] - self.size[2]) / 2
        length = math.hypot(x, y, z, w)
        return centre, (x / length, y / length, z / length, w / length)

    @property
    def frame(self) -> Array:
        """`pose` as a homogeneous matrix, shape (4, 4). A cylinder's axis is its z."""
        return np.asarray(pin.XYZQUATToSE3(np.concatenate(self.pose)).homogeneous)

    def at(self, position: Vector3, orientation: Quaternion | None = None) -> SceneObject:
        """The same thing with its centre at `position` [m], and turned so if that is given."""
        keys: dict[str, Any] = {"position": tuple(map(float, position))}
        if orientation is not None:
            keys |= {"orientation": tuple(map(float, orientation)), "yaw": 0.0, "state": "upright"}
        return self.model_copy(update=keys)


class Held(Settings):
    """Which object the gripper holds, and where that is in the tool's frame."""

    name: str
    position: Annotated[Vector3, units.TOOL_OFFSET] = Field(
        default=(0, 0, 0), description="Of its centre [m]."
    )
    orientation: Orientation = (0, 0, 0, 1)

    @property
    def frame(self) -> Array:
        """As a homogeneous matrix, shape (4, 4)."""
        turn = np.divide(self.orientation, math.hypot(*self.orientation))
        return np.asarray(pin.XYZQUATToSE3(np.append(self.position, turn)).homogeneous)


def solid_at(pose: pin.SE3, **keys: Any) -> dict[str, Any]:
    """The `keys` of a `SceneObject`, and those that put its centre at `pose`."""
    numbers = pin.SE3ToXYZQUAT(pose).tolist()
    return keys | {"position": tuple(numbers[:3]), "orientation": tuple(numbers[3:])}


def mesh_object(corners: Array, origin: pin.SE3) -> dict[str, Any]:
    """The keys of a `SceneObject` whose triangles [m], (n, 3, 3), are in the frame at `origin`."""
    about, centre, size = centred(corners)
    pose = origin * pin.SE3(np.eye(3), centre)
    return solid_at(pose, shape="mesh", size=tuple(size.tolist()), triangles=pack(about))


@lru_cache(maxsize=2 * MAX_OBJECTS)
def mesh_reach(triangles: str) -> Array:
    """How far a packed mesh reaches from its origin along each axis [m], shape (3,)."""
    return np.asarray(np.abs(unpack(triangles)).max(axis=(0, 1)))


class Layout(Settings):
    """The table, and the objects and people by name, in the base frame."""

    table: Table | None = Field(default=Table(), json_schema_extra=MAY_BE_NULL)
    objects: dict[str, SceneObject] = Field(default_factory=dict, max_length=MAX_OBJECTS)
    fingers: float | None = Field(
        default=None, description="The position of the gripper's leading joint [m or rad]."
    )
    held: Held | None = Field(default=None, description="The object that moves with the tool.")
    touchable: tuple[str, ...] = Field(
        default=(), description="The objects that the hand may touch, as it must to grip one."
    )

    @model_validator(mode="after")
    def _is_within_limits(self) -> Layout:
        meshes = (thing.triangles for thing in self.objects.values() if thing.triangles)
        if sum(len(unpack(mesh)) for mesh in meshes) > MAX_TRIANGLES:
            raise ValueError(f"the meshes together are {TOO_MANY}")
        return self

    @model_validator(mode="after")
    def _names_things(self) -> Layout:
        self._check_grippable(*self.touchable, *([self.held.name] if self.held else []))
        return self

    @property
    def floor(self) -> float:
        """Where heights are measured from: the table's top, or the base if there is none [m]."""
        return self.table.height if self.table else 0.0

    @property
    def obstacles(self) -> dict[str, SceneObject]:
        """The objects that the arm must not touch."""
        return {
            name: thing
            for name, thing in self.objects.items()
            if thing.role != "movable" and not self.holds(name)
        }

    def thing(self, name: str) -> SceneObject:
        """The object of that `name`."""
        if name not in self.objects:
            raise InputError(f"No object {name!r}; the scene has {list(self.objects)}.")
        return self.objects[name]

    def holds(self, name: str | None) -> bool:
        """Whether the gripper holds that object, whose own `position` is then out of date."""
        return self.held is not None and self.held.name == name

    def moved(self, poses: Mapping[str, tuple[Vector3, Quaternion | None]]) -> Self:
        """With some objects at another position [m] and orientation. None keeps the old one."""
        return self.with_objects({name: self.thing(name).at(*pose) for name, pose in poses.items()})

    def with_objects(self, things: dict[str, SceneObject]) -> Self:
        """With these objects added or replaced."""
        return self.model_copy(update={"objects": self.objects | things}) if things else self

    def touching(self, *names: str) -> Self:
        """In which the hand, and what it holds, may touch these objects and no others."""
        self._check_grippable(*names)
        return self.model_copy(update={"touchable": names})

    def holding(self, name: str, tool: Array, fingers: float | None = None) -> Self:
        """Once the `fingers` have closed on an object, with the tool's frame at `tool` (4, 4)."""
        self._check_grippable(name)
        if self.held:
            raise InputError(f"The gripper already holds the {self.held.name}.")
        within = pin.SE3(tool).inverse() * pin.SE3(self.objects[name].frame)
        held = Held(**solid_at(within, name=name))
        fingers = self.fingers if fingers is None else fingers
        return self.model_copy(update={"held": held, "fingers": fingers})

    def released(self, tool: Array, fingers: float | None = None) -> Self:
        """Once the `fingers` have opened, and left what they held where it then was."""
        fingers = self.fingers if fingers is None else fingers
        keys = {"objects": self.seen(tool), "held": None, "fingers": fingers}
        return self.model_copy(update=keys)

    def seen(self, tool: Array) -> dict[str, SceneObject]:
        """The `objects`, with the held one where it is when the tool's frame is `tool` (4, 4)."""
        if self.held is None:
            return self.objects
        there = self.objects[self.held.name].at(**solid_at(pin.SE3(tool @ self.held.frame)))
        return self.objects | {self.held.name: there}

    def _check_grippable(self, *names: str) -> None:
        for name in names:
            if self.thing(name).role == "person":
                raise InputError(f"{name!r} is a person, whom the arm may neither grip nor touch.")
