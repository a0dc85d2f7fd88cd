"""A robot's profile: all that rrc must know of an arm beyond its URDF."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from rrc_ros import units
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.resources import find_config
from rrc_ros.settings import Settings, Vector3, read_yaml, validate

# One value for all joints, or one for each. `RobotProfile.per_joint` gives the array.
PER_JOINT = "per joint"
PerJoint = Annotated[float | tuple[float, ...], PER_JOINT]
PositivePerJoint = Annotated[PositiveFloat | tuple[PositiveFloat, ...], PER_JOINT]
NonNegativePerJoint = Annotated[NonNegativeFloat | tuple[NonNegativeFloat, ...], PER_JOINT]

MessageType = Annotated[str, Field(pattern=r"^\w+/msg/\w+$")]
Status = bool | int | str

_FILES = ("urdf", "srdf")


class Tool(Settings):
    """What the arm carries, and the point on it that features watch."""

    link: str
    up: Vector3 = Field(
        default=(0, 0, -1), description="Points up, in `link`, when the cup is upright."
    )
    mass: Annotated[NonNegativeFloat | None, units.TOOL_MASS] = Field(
        default=None,
        description="Replaces the mass of all that the URDF fixes to the last link [kg].",
    )
    center: Annotated[Vector3 | None, units.TOOL_OFFSET] = Field(
        default=None, description="Of that mass, in `link` [m]."
    )


class Gripper(Settings):
    """Fingers that one joint leads, driven by a `control_msgs/GripperCommand` action."""

    action: str = Field(
        default="gripper_controller/gripper_cmd", description="Relative to rrc's namespace."
    )
    joint: str = Field(description="The leading joint, which the others mimic.")
    open: float = Field(description="Its position with the fingers open [m or rad].")
    closed: float = Field(description="Its position with the fingers closed on nothing [m or rad].")
    force: Annotated[PositiveFloat, units.GRIP_FORCE] = Field(
        default=70.0, description="With which it grips [N]."
    )
    payload: Annotated[PositiveFloat, units.TOOL_MASS] = Field(
        default=2.0, description="The heaviest thing that it may lift [kg]."
    )

    @model_validator(mode="after")
    def _has_a_stroke(self) -> Gripper:
        if self.open == self.closed:
            raise ValueError("`open` and `closed` must differ")
        return self

    def opening(self, position: float) -> float:
        """A `position` of the leading joint as a share of the stroke: 0 is closed, and 1 open."""
        return (position - self.closed) / (self.open - self.closed)


class MotionLimits(Settings):
    """What the guard enforces, on top of the URDF's limits. Nothing learned changes them."""

    velocity: Annotated[PositiveFloat, units.JOINT_SPEED] = Field(
        default=1.0, description="Of every joint [rad/s]."
    )
    acceleration: Annotated[PositiveFloat, units.JOINT_ACCELERATION] = Field(
        default=3.0, description="Of every joint [rad/s^2]."
    )
    speed_near_person: Annotated[PositiveFloat, units.LINK_SPEED] = Field(
        default=0.25, description="Of every point of the arm, while a person is near [m/s]."
    )
    person_distance: Annotated[PositiveFloat, units.LENGTH] = Field(
        default=0.5, description="A person is near within this of any moving link [m]."
    )
    force: Annotated[PositiveFloat, units.FORCE] = Field(
        default=100.0, description="A greater contact force holds the arm [N]."
    )


class DriverSettings(Settings):
    """Where the arm is heard and commanded. Names are relative to rrc's namespace."""

    joint_states: str = "joint_states"
    rate: Annotated[PositiveFloat, units.RATE] = Field(
        default=1000, description="Of `joint_states` [Hz]."
    )
    reliable: bool = Field(
        default=True, description="Whether the driver publishes reliably. rrc hears it either way."
    )
    controller: str = Field(
        default="joint_trajectory_controller", description="The name of the trajectory controller."
    )
    command_lag: Annotated[NonNegativeFloat, units.DELAY] = Field(
        default=0.0, description="Of the driver's low-pass on position commands [s]."
    )
    ros2_control: bool = Field(
        default=True, description="False for a controller whose parameters cannot be read."
    )
    speed_scaling: str | None = Field(
        default=None,
        description="A `Float64` topic: the percentage of its speed that the arm allows.",
    )
    robot_description: str = Field(
        default="robot_description",
        description="The latched URDF, used when the profile names no file.",
    )

    @property
    def command(self) -> str:
        """The topic of `JointTrajectory` commands."""
        return f"{self.controller}/joint_trajectory"


class EffortSource(Settings):
    """How the arm feels a push.

    With `sign: 1`, a `torque` is what inverse dynamics gives, gravity included, and an
    `external` torque or a `wrench` is what the person applies to the arm.
    """

    kind: Literal["torque", "external", "wrench"] = "torque"
    sign: Literal[1, -1] = 1
    lag: Annotated[NonNegativeFloat, units.DELAY] = Field(
        default=0.0, description="Of the driver's low-pass on a torque [s]."
    )
    topic: str | None = Field(default=None, description="Where it is, if not in the joint states.")
    type: MessageType = Field(default="sensor_msgs/msg/JointState", description="Of `topic`.")
    field: str = Field(default="effort", description="In that message, dotted if nested.")
    frame: str | None = Field(
        default=None, description="The URDF link of a wrench whose messages name none."
    )

    @model_validator(mode="after")
    def _wrench_is_placed(self) -> EffortSource:
        if self.kind == "wrench" and not (self.topic and self.frame):
            raise ValueError("a wrench needs its `topic` and its `frame`")
        return self


class StopSignal(Settings):
    """A field of a driver's message that says the arm has stopped. Other values mean running."""

    topic: str
    type: MessageType = Field(description="Loaded by name, such as `std_msgs/msg/Bool`.")
    field: str = Field(description="Dotted if nested.")
    person: tuple[Status, ...] = Field(default=(), description="A person stopped it. These teach.")
    collision: tuple[Status, ...] = Field(
        default=(),
        description="A person's stop if the arm was being touched, and otherwise a fault.",
    )
    fault: tuple[Status, ...] = Field(default=(), description="These halt and never teach.")
    latched: bool = Field(
        default=False, description="Whether it is transient local and sent on change."
    )
    optional: bool = Field(default=False, description="Whether the driver may run without it.")

    @model_validator(mode="after")
    def _values_have_one_meaning(self) -> StopSignal:
        values = self.person + self.collision + self.fault
        if not values or len(set(map(_spelling, values))) < len(values):
            raise ValueError("list each stop value once, under `person`, `collision` or `fault`")
        return self

    def meaning(self, value: object) -> Literal["person", "collision", "fault"] | None:
        """The list that holds the field's `value`, however it is spelt there: 5 or "5"."""
        spelt = _spelling(value)
        for name in ("person", "collision", "fault"):
            if spelt in map(_spelling, getattr(self, name)):
                return name
        return None


@lru_cache(maxsize=256)
def _spelling(value: object) -> str:
    """The same text for a number or a truth value, in quotes or not. A `byte` is its number."""
    if isinstance(value, bytes):
        value = int.from_bytes(value, "big")
    text = str(value).strip().lower()
    try:
        return str(float({"true": "1", "false": "0"}.get(text, text)))
    except ValueError:
        return text


class Compliance(Settings):
    """How the arm gives way. Under a steady push it is deflected by torque over stiffness."""

    yields: bool = Field(
        default=False,
        description="True if the arm's own controller is this spring, so that a correction is "
        "the measured deflection. Otherwise rrc is, as an admittance, and it is read from torque.",
    )
    stiffness: Annotated[PositivePerJoint, units.STIFFNESS] = Field(
        default=60.0, description="[N m/rad]"
    )
    damping: Annotated[PositivePerJoint, units.DAMPING] = Field(
        default=50.0, description="[N m s/rad]"
    )
    max_deflection: Annotated[PositiveFloat, units.DEFLECTION] = Field(
        default=0.35, description="Of the admittance, per joint [rad]."
    )


class Calibration(Settings):
    """What the torques hold beyond the URDF's dynamics. `rrc calibrate` writes it."""

    offset: Annotated[PerJoint, units.TORQUE] = Field(default=0.0, description="[N m]")
    coulomb: Annotated[PerJoint, units.TORQUE] = Field(default=0.0, description="Friction [N m].")
    viscous: Annotated[PerJoint, units.DAMPING] = Field(
        default=0.0, description="Friction [N m s/rad]."
    )
    masses: Annotated[
        tuple[tuple[float, float, float, float], ...] | None, PER_JOINT, units.ADDED_MASS
    ] = Field(
        default=None, description="Added to each body: mass [kg] and its first moments [kg m]."
    )


class Detection(Settings):
    """When a residual torque is a push. `rrc calibrate` sets the thresholds."""

    threshold: Annotated[PositivePerJoint, units.TORQUE] = Field(
        default=0.35, description="The least, at rest [N m]."
    )
    moving: Annotated[NonNegativePerJoint, units.TORQUE] = Field(
        default=1.1, description="Added once the arm moves [N m]."
    )
    per_speed: Annotated[NonNegativePerJoint, units.DAMPING] = Field(
        default=1.0, description="Added with speed [N m s/rad]."
    )
    ringing: float = Field(
        default=0.0, ge=0, le=5, description="Added after a jerk, in multiples of the ripple."
    )
    release: Annotated[PositiveFloat, units.DELAY] = Field(
        default=0.02, description="The pause that ends a push [s]."
    )
    hit: Annotated[PositiveFloat, units.TORQUE] = Field(
        default=20.0, description="A sudden torque of this norm is an off [N m]."
    )
    silence: Annotated[PositiveFloat, units.SILENCE] = Field(
        default=0.2, description="No news for this long is a fault [s]."
    )


class RobotProfile(Settings):
    """One arm, as written in `config/robots`."""

    name: str
    urdf: Path | None = Field(
        default=None, description="URDF or xacro, relative to the profile; by default the driver's."
    )
    srdf: Path | None = Field(
        default=None,
        description="SRDF or its xacro, relative to the profile. Pairs it disables are not tested.",
    )
    xacro_args: dict[str, str | bool | int | float] = Field(default_factory=dict)
    packages: tuple[Path, ...] = Field(
        default=(), description="Folders that hold the ROS packages which the URDF names."
    )
    joints: tuple[str, ...] = Field(min_length=1, description="From the base to the tool.")
    locked: dict[str, float] = Field(
        default_factory=dict, description="Where each other moving joint is held [m or rad]."
    )
    allow_guesses: bool = Field(
        default=False,
        description="Go on without meshes, masses or `locked`, as the robot in a bag must.",
    )
    tool: Tool
    gripper: Gripper | None = None
    home: Annotated[tuple[float, ...], PER_JOINT, units.JOINT_ANGLE] = Field(
        description="A roomy pose with the cup upright [rad]."
    )
    gravity: Vector3 = Field(default=(0, 0, -9.81), description="In the base frame [m/s^2].")
    limits: MotionLimits = MotionLimits()
    driver: DriverSettings = DriverSettings()
    effort: EffortSource = EffortSource()
    stops: tuple[StopSignal, ...] = ()
    compliance: Compliance = Compliance()
    calibration: Calibration = Calibration()
    detection: Detection = Detection()

    def per_joint(self, value: float | tuple[float, ...]) -> Array:
        """A setting that may be one number or one for each joint, shape (joints,)."""
        return np.full(len(self.joints), value, dtype=float)

    @model_validator(mode="after")
    def _fits_the_joints(self) -> RobotProfile:
        count = len(self.joints)
        if len(set(self.joints)) < count:
            raise ValueError("`joints` names a joint twice")
        for key, length in _per_joint_lengths(self):
            if length != count:
                raise ValueError(f"`{key}` has {length} values for {count} joints")
        if not 9.7 < np.linalg.norm(self.gravity) < 9.9:
            raise ValueError("`gravity` must be 9.81 m/s^2 long, such as [0, 0, -9.81]")
        if not any(self.tool.up):
            raise ValueError("`tool.up` must be a direction, such as [0, 0, -1]")
        return self


def _per_joint_lengths(settings: Settings, prefix: str = "") -> Iterator[tuple[str, int]]:
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if isinstance(value, Settings):
            yield from _per_joint_lengths(value, f"{prefix}{name}.")
        elif PER_JOINT in field.metadata and isinstance(value, tuple):
            yield prefix + name, len(value)


def load_profile(name_or_path: str | Path) -> RobotProfile:
    """A shipped profile by name, or the user's by path."""
    path = find_config("robot", name_or_path)
    profile = validate(RobotProfile, read_yaml(path), path)
    units.check_units(profile, path)

    def absolute(written: Path) -> Path:
        return (path.parent / written.expanduser()).resolve()

    files = {key: absolute(file) for key in _FILES if (file := getattr(profile, key))}
    return profile.model_copy(update=files | {"packages": tuple(map(absolute, profile.packages))})


def save_profile(profile: RobotProfile, path: Path) -> None:
    """Write what differs from the defaults to a new file."""
    content = profile.model_dump(mode="json", exclude_defaults=True)
    here = path.resolve().parent
    content |= {key: os.path.relpath(content[key], here) for key in _FILES if key in content}
    if profile.packages:
        content["packages"] = [os.path.relpath(folder, here) for folder in profile.packages]
    try:
        with path.open("x", encoding="utf-8") as file:
            yaml.safe_dump(content, file, sort_keys=False, default_flow_style=None, width=100)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}") from error
