"""A robot's profile: all that rrc must know of an arm beyond its URDF."""

from pathlib import Path

from pydantic import Field, PositiveFloat

from rrc_ros.resources import find_config
from rrc_ros.settings import Settings, Vector3, read_yaml, validate


class Tool(Settings):
    """The point that features watch."""

    link: str
    up: Vector3 = Field((0, 0, -1), description="Points up, in `link`, when the cup is upright.")


class MotionLimits(Settings):
    """Limits on every joint, on top of the URDF's."""

    velocity: PositiveFloat = Field(1.0, description="[rad/s]")
    acceleration: PositiveFloat = Field(3.0, description="[rad/s^2]")


class RobotProfile(Settings):
    """One arm, as written in `config/robots`."""

    name: str
    urdf: Path = Field(description="Relative to the profile.")
    joints: tuple[str, ...] = Field(min_length=1, description="From the base to the tool.")
    tool: Tool
    home: tuple[float, ...] = Field(description="A roomy pose with the cup upright [rad].")
    limits: MotionLimits = MotionLimits()


def load_profile(name_or_path: str | Path) -> RobotProfile:
    """A shipped profile by name, or the user's by path."""
    path = find_config("robot", name_or_path)
    profile = validate(RobotProfile, read_yaml(path), path)
    return profile.model_copy(update={"urdf": (path.parent / profile.urdf).resolve()})
