"""The robot and the scene that rrc stores in its bags, so that a bag alone is enough."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rrc_ros.arm.link_shapes import self_contained
from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.bags.bag import Bag, is_bag
from rrc_ros.bags.wire import deserialize
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.reward.meaning import as_written
from rrc_ros.reward.scene import Scene
from rrc_ros.settings import Settings

ROBOT = topics.Topic("rrc_robot", "std_msgs/msg/String", "latched")

# A bag's URDF holds all that these said. To read a file that a bag names could run it, as xacro.
_NO_FILES: dict[str, Any] = {"urdf": None, "srdf": None, "xacro_args": {}, "packages": ()}


class _Robot(Settings):
    profile: RobotProfile
    urdf: str


def robot_fields(profile: RobotProfile, urdf: str) -> dict[str, str]:
    """The message on `ROBOT`. It holds the URDF and the arm's shape, and needs no other file."""
    urdf = self_contained(Arm(profile, urdf))
    profile = profile.model_copy(update=_NO_FILES)
    return {"data": _Robot(profile=profile, urdf=urdf).model_dump_json()}


def recorded_arm(source: Path | Bag) -> Arm | None:
    """The arm of a bag that rrc recorded; None for any other recording."""
    if isinstance(source, Path) and not is_bag(source):
        return None
    bag = source if isinstance(source, Bag) else Bag(source)
    if (message := first_message(bag, ROBOT)) is None:
        return None
    try:
        robot = _Robot.model_validate_json(message.data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"Cannot use the robot in {bag.path} ({fault['loc']}: {fault['msg']}); give --robot."
        ) from error
    # What a bag lacks, nobody can add to it.
    return Arm(robot.profile.model_copy(update=_NO_FILES | {"allow_guesses": True}), robot.urdf)


def recorded_scene(bag: Bag) -> Scene | None:
    """The first scene of a bag that rrc recorded."""
    message = first_message(bag, topics.SCENE)
    return message and shipped_only(as_written(Scene.from_json(message.json)))


def first_message(bag: Bag, topic: topics.Topic) -> Any:
    """None if the bag lacks the topic."""
    name = bag.find(topic.name, topic.type)
    records = bag.records({name}) if name else ()
    return next((deserialize(found, data) for found, _, data in records), None)


def shipped_only(scene: Scene) -> Scene:
    """A recorded scene, unless using it would run code that the user has not asked for."""
    if named := sorted(scene.classes):
        raise InputError(
            f"The recorded scene needs {', '.join(named)}, and rrc runs no code that a bag "
            "names. Give --scene with your own copy of the scene."
        )
    return scene
