"""Where the arm is to be, as people say it: joint angles, or the hand's pose in a named frame."""

from __future__ import annotations

from typing import Annotated

import numpy as np
import pinocchio as pin
from pydantic import Field, model_validator

from rrc_ros import units
from rrc_ros.arm.goal import within_limits
from rrc_ros.arm.model import Arm
from rrc_ros.arm.reach import solutions
from rrc_ros.arrays import Array
from rrc_ros.errors import UnknownFrame, Unreachable
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.geometry.layout import Layout, Orientation
from rrc_ros.settings import Settings, Vector3, validate

BASE_FRAME, TOOL_FRAME = "base", "tool"
"""Names that every arm answers to."""


class HandPose(Settings):
    """A pose that any arm can take. With no `yaw` or `orientation`, the hand may face any way."""

    hand: Annotated[Vector3, units.POSITION] = Field(description="The tool's position [m].")
    tilt: Annotated[tuple[float, float], units.TILT] = Field(
        default=(0, 0), description="The cup's lean about x and y [rad]."
    )
    yaw: Annotated[float | None, units.TURN] = Field(
        default=None, description="Of the tool's x axis about the cup's, before it leans [rad]."
    )
    orientation: Orientation | None = Field(
        default=None, description="Of the tool's link (x, y, z, w), in place of `tilt` and `yaw`."
    )
    frame: str = Field(default=BASE_FRAME, description="`base`, `tool`, a link or an object.")

    @model_validator(mode="after")
    def _is_turned_once(self) -> HandPose:
        if self.orientation and (any(self.tilt) or self.yaw is not None):
            raise ValueError("give `orientation`, or `tilt` and `yaw`, not both")
        return self

    @property
    def is_full(self) -> bool:
        """Whether it says which way the hand faces."""
        return self.yaw is not None or self.orientation is not None


Place = tuple[float, ...] | HandPose
"""Joint angles [rad], or a pose."""


def configuration(
    arm: Arm, layout: Layout, place: Place, near: Array | None = None, which: str = "goal"
) -> Array:
    """The joint angles [rad] of a `place`: the nearest that touch nothing, or else the nearest.

    Args:
        near: Where the arm is, which is also where its links' frames are; by default `home`.
        which: What to call the place in an error.

    Raises:
        UnknownFrame, Unreachable: With the reason.
    """
    if not isinstance(place, HandPose):
        return within_limits(arm, place, which)
    here = np.array(arm.profile.home) if near is None else near
    frame, on_the_hand = frame_named(arm, layout, place.frame, here)
    position = frame[:3] @ [*place.hand, 1]
    # In a frame that the hand carries, angles count from how the hand is turned now.
    unturned = frame[:3, :3].T @ arm.poses(here).tool_frame[0, :3, :3]
    turn = frame[:3, :3] @ _turn(place, unturned if on_the_hand else _upright(arm))
    axes = np.eye(3) if place.is_full or on_the_hand else arm.chain.up[None]
    nearest, clearance = None, None
    for q in solutions(arm, position, axes, axes @ turn.T, near):
        clearance = clearance or Clearance(arm, layout)
        gaps = clearance.gaps(q[None], within=0.0)
        gaps[clearance.people] = 0  # They will move, and the posture must not depend on them.
        if gaps.min(initial=0) >= 0:
            return q
        nearest = q if nearest is None else nearest
    if nearest is None:
        raise Unreachable(
            f"The {which} is unreachable: {arm.profile.name} cannot reach "
            f"{position.round(3).tolist()} with that {'orientation' if len(axes) > 1 else 'tilt'}; "
            "move the pose nearer, or give joint angles."
        )
    return nearest


def frame_named(arm: Arm, layout: Layout, name: str, q: Array) -> tuple[Array, bool]:
    """A frame (4, 4) in the base's with the arm at `q` [rad], and whether the hand carries it."""
    poses = arm.poses(q)
    if name == BASE_FRAME and name not in layout.objects:
        return np.eye(4), False
    if name in layout.objects:
        return layout.seen(poses.tool_frame[0])[name].frame, layout.holds(name)
    if name == TOOL_FRAME:
        return poses.tool_frame[0], True
    links = {link.name: link for link in arm.model.frames if link.type == pin.FrameType.BODY}
    if name not in links:
        known = ", ".join([BASE_FRAME, TOOL_FRAME, *layout.objects, *links])
        raise UnknownFrame(f"No frame {name!r}; choose from {known}.")
    body = links[name].parentJoint - 1
    carrier = poses.frames[0, body] if body >= 0 else np.eye(4)
    return carrier @ links[name].placement.homogeneous, body == arm.dof - 1


def in_base(arm: Arm, pose: HandPose, frame: Array) -> HandPose:
    """The same `pose` in the base frame, given where its own `frame` (4, 4) is in that."""
    turn = frame[:3, :3] @ _turn(pose, _upright(arm))
    keys: dict[str, object] = {"hand": tuple((frame[:3] @ [*pose.hand, 1]).tolist())}
    if pose.is_full:
        keys["orientation"] = tuple(pin.Quaternion(turn).coeffs().tolist())
    else:
        x, y, z = turn @ arm.chain.up
        keys["tilt"] = float(np.arctan2(-y, np.hypot(x, z))), float(np.arctan2(x, z))
    return validate(HandPose, keys, "The pose, in the base frame")


def _turn(pose: HandPose, unturned: Array) -> Array:
    """The tool's axes in the frame of `pose`, as columns. With no angles they are `unturned`."""
    if pose.orientation:
        return np.asarray(pin.Quaternion(np.array(pose.orientation)).normalized().matrix())
    leaning, facing = pin.rpy.rpyToMatrix(*pose.tilt, 0), pin.rpy.rpyToMatrix(0, 0, pose.yaw or 0)
    return np.asarray(leaning @ facing @ unturned)


def _upright(arm: Arm) -> Array:
    """The tool's axes with the cup upright and its x axis along x; or its z, if its x is up."""
    up = arm.chain.up
    ahead = np.eye(3)[0 if abs(up[0]) < 0.9 else 2]
    left = np.cross(up, ahead) / np.linalg.norm(np.cross(up, ahead))
    return np.array([np.cross(left, up), left, up])
