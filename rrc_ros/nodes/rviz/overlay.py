"""What the console shows in its own way, as shapes for RViz: the state, and the cup."""

from __future__ import annotations

from dataclasses import replace
from textwrap import fill

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.console.activity import Activity
from rrc_ros.console.shapes import CUP, INK, PUSH, Color, Shape, label, vector

RED: Color = (220, 38, 38)

_TONES: dict[str, Color] = {
    "waiting": INK,
    "moving": CUP,
    "touched": PUSH,
    "held": (255, 196, 40),
    "fault": (255, 110, 100),
}
_LINE = 56  # Letters.


def draw_status(activity: Activity, floor: float) -> list[Shape]:
    """The state in large letters over the table, whose height is `floor` [m], and why it holds."""
    tone, title = activity.headline
    text = fill(activity.reason[:1].upper() + activity.reason[1:], _LINE, max_lines=4)
    heading = label("state", title, (0.3, 0.3, floor + 0.98 + 0.055 * len(text.splitlines())))
    shapes = [replace(heading, color=_TONES[tone], size=(0.035, 0.085, 0.085))]
    if text:
        shapes.append(label("reason", text, (0.3, 0.3, floor + 0.92 + 0.025 * text.count("\n"))))
    return shapes


def draw_cup(arm: Arm) -> tuple[str, list[Shape]]:
    """The arm's last link, and the cup in that link's frame, so that RViz moves the two as one."""
    model = arm.model
    link = next(
        frame
        for frame in model.frames
        if frame.parentJoint == arm.dof and frame.type == pin.FrameType.BODY
    )
    tool = np.linalg.inv(link.placement.homogeneous) @ arm.chain.tool
    up = tool[:3, :3] @ arm.chain.up
    turn = tuple(pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), up).coeffs().tolist())
    parts = (((0.064, 0.064, 0.08), -0.025), ((0.074, 0.074, 0.008), 0.015))
    cup = [
        Shape("cup", "cylinder", CUP, size, vector(tool[:3, 3] + z * up), turn) for size, z in parts
    ]
    return link.name, cup
