"""Where on the arm a force acts, and how large it is, from the joint torques that it causes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import outline
from rrc_ros.arrays import Array

SHORTEST_LEVER = 0.08
"""A force with a shorter lever about every joint is hardly felt, and is underestimated [m]."""


class ContactPoint(NamedTuple):
    """A `force` [N] on a `link` near `point` [m]; both in the base frame, shape (3,)."""

    link: str
    point: Array
    force: Array


def locate(arm: Arm, q: Array, torque: Array) -> ContactPoint:
    """The one force that best explains `torque` [N m] at `q` [rad]; the least, if several do."""
    poses, last = arm.poses(q), arm.dof - 1
    first = last if arm.profile.effort.kind == "wrench" else 1
    places = [(arm.profile.tool.link, last, poses.tool_position)]
    for capsule in outline(arm):
        if capsule.body >= first:
            ends = capsule.placed(poses)
            points = ends[:, 0], ends.mean(axis=1), ends[:, 1]
            places += [(capsule.link, capsule.body, np.ascontiguousarray(p)) for p in points]
    jacobians = np.array([poses.point_jacobian(point, body)[0] for _, body, point in places])
    pulls = jacobians @ torque
    gram = jacobians @ jacobians.transpose(0, 2, 1) + SHORTEST_LEVER**2 * np.eye(3)
    forces = np.linalg.solve(gram, pulls[..., None])[..., 0]
    best = int((pulls * forces).sum(axis=1).argmax())
    return ContactPoint(places[best][0], places[best][2][0], forces[best])
