"""Poses in messages, and where TF's frames are in an arm's base frame."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, UnknownFrame
from rrc_ros.geometry.layout import Layout, Quaternion
from rrc_ros.geometry.places import frame_named
from rrc_ros.interface.messages import Fields, read_time
from rrc_ros.settings import Vector3
from rrc_ros.tracks import Sighting

_EMPTY = Layout()


class Located(NamedTuple):
    """A frame in the base's, and the oldest stamp on the way there [s]; infinite if it is fixed."""

    pose: pin.SE3
    stamp: float = math.inf


def pose_numbers(position: Any, turn: Any) -> tuple[Vector3, Quaternion]:
    """Those of a `Point` or `Vector3`, and of a `Quaternion`."""
    return (position.x, position.y, position.z), (turn.x, turn.y, turn.z, turn.w)


def pose_fields(position: Vector3, turn: Quaternion = (0, 0, 0, 1)) -> Fields:
    """A `Pose`."""
    return {
        "position": dict(zip("xyz", map(float, position), strict=True)),
        "orientation": dict(zip("xyzw", map(float, turn), strict=True)),
    }


def rigid(position: Vector3, turn: Quaternion) -> pin.SE3:
    """A pose from its numbers. A quaternion of zeros, as ROS 1 left it, does not turn."""
    length = math.hypot(*turn)
    if not math.isfinite(length + math.hypot(*position)) or (length and abs(length - 1) > 0.05):
        raise InputError(f"{[*position, *turn]} is no position and quaternion of length 1.")
    return pin.XYZQUATToSE3(
        np.append(position, np.divide(turn, length) if length else (0, 0, 0, 1))
    )


def read_pose(message: Any) -> pin.SE3:
    """A `Pose`."""
    return rigid(*pose_numbers(message.position, message.orientation))


def sighting(name: str, stamp: float, pose: pin.SE3, turned: bool = True) -> Sighting:
    """Of an object at `pose` in the base frame, whose orientation may be unknown."""
    x, y, z, *turn = pin.SE3ToXYZQUAT(pose).tolist()
    return Sighting(name, stamp, (x, y, z), tuple(turn) if turned else (0.0, 0.0, 0.0, 0.0))


class FrameTree:
    """The newest of each of TF's transforms. The arm's own links need none of them."""

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._links = {each.name for each in arm.model.frames if each.type == pin.FrameType.BODY}
        self._edges: dict[str, tuple[Any, bool]] = {}

    def add(self, transforms: Iterable[Any], static: bool) -> None:
        """Take some `TransformStamped`."""
        for each in transforms:
            self._edges[each.child_frame_id.lstrip("/")] = each, static

    def locate(self, name: str, q: Array) -> Located:
        """Where a frame is, with the arm at `q` [rad]. No name is the base's."""
        arm, name = self._arm, name.lstrip("/")
        if name in ("", arm.base_link):
            return Located(pin.SE3.Identity())
        top, found = self._climb(name, self._links)
        if top in self._links:
            link = pin.SE3(frame_named(arm, _EMPTY, top, q)[0])
            return Located(link * found.pose, found.stamp)
        root, base = self._climb(arm.base_link, {top})
        if root != top:
            raise UnknownFrame(f"TF does not join the frame {name!r} to {arm.base_link}.")
        return Located(base.pose.inverse() * found.pose, min(base.stamp, found.stamp))

    def _climb(self, name: str, goals: set[str]) -> tuple[str, Located]:
        """The first of its ancestors that is one of `goals`, or the last; and its pose there."""
        pose, stamp, passed = pin.SE3.Identity(), math.inf, set()
        while name not in goals and name in self._edges:
            if name in passed:
                raise UnknownFrame(f"TF has a loop through the frame {name!r}.")
            passed.add(name)
            edge, static = self._edges[name]
            pose = rigid(*pose_numbers(edge.transform.translation, edge.transform.rotation)) * pose
            stamp = stamp if static else min(stamp, read_time(edge.header.stamp))
            name = edge.header.frame_id.lstrip("/")
        return name, Located(pose, stamp)
