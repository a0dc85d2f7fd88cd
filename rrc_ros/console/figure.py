"""An arm on the page: its own meshes, or else modelled from its joints, so any URDF will do."""

from __future__ import annotations

from collections import defaultdict
from typing import cast

import numpy as np
import trimesh
import viser
from scipy.spatial.transform import Rotation

from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import BASE
from rrc_ros.arrays import Array
from rrc_ros.console.shapes import CUP, Color
from rrc_ros.console.visuals import visuals

SHELL: Color = (246, 247, 250)
TRIM: Color = (96, 106, 124)
GIRTH = (0.048, 0.031)
"""A link's radius as a share of the arm's length: at the base and at the hand."""

PALM = 0.06
"""From the tool point to the bar of the gripper [m]."""


class Figure:
    """One arm under the scene node `name`; a see-through one if it has a `tint`.

    Args:
        cup: Whether it carries one, as in a task that grips nothing.

    Attributes:
        meshes: Each mesh on a moving body, with that body's index.
    """

    def __init__(
        self,
        scene: viser.SceneApi,
        name: str,
        arm: Arm,
        tint: Color | None = None,
        cup: bool = True,
    ) -> None:
        self._arm, self._q = arm, np.full(arm.dof, np.inf)
        self.root = scene.add_frame(name, show_axes=False)
        self._bodies = [scene.add_frame(f"{name}/{j}", show_axes=False) for j in range(arm.dof)]
        self.meshes: list[tuple[int, viser.MeshHandle]] = []
        own = {} if tint else visuals(arm)  # See-through arms stay light enough to animate.
        drawn = {key: p for key, p in _parts(arm).items() if key[0] not in own or key[1] == CUP}
        drawn = {key: parts for key, parts in drawn.items() if cup or key[1] != CUP}
        for body, meshes in own.items():
            for given, mesh in meshes:
                drawn.setdefault((body, given or SHELL), []).append(mesh)
        for index, ((body, color), parts) in enumerate(drawn.items()):
            if tint and body == BASE:
                continue
            mesh = cast(trimesh.Trimesh, trimesh.util.concatenate(parts))
            handle = scene.add_mesh_simple(
                f"{name}/{body}/{index}",
                mesh.vertices,
                mesh.faces,
                color=tint or color,
                flat_shading=body in own and color != CUP,
                opacity=0.4 if tint and color != CUP else None,
            )
            if body != BASE:
                self.meshes.append((body, handle))

    def pose(self, q: Array) -> None:
        """Move to `q` [rad]. Sensor noise alone is not worth a frame of the browser's."""
        if np.abs(q - self._q).max() < 1e-3:
            return
        self._q = q
        frames = self._arm.poses(q).frames[0]
        turns = np.roll(Rotation.from_matrix(frames[:, :3, :3]).as_quat(), 1, axis=1)
        for body, frame, turn in zip(self._bodies, frames, turns, strict=True):
            body.position, body.wxyz = frame[:3, 3], turn


def _parts(arm: Arm) -> dict[tuple[int, Color], list[trimesh.Trimesh]]:
    """Meshes by body and colour, each in its body's frame."""
    parts: dict[tuple[int, Color], list[trimesh.Trimesh]] = defaultdict(list)
    origin, up, tool, last = np.zeros(3), np.array([0.0, 0.0, 1.0]), arm.chain.tool, arm.dof - 1
    cup_axis = tool[:3, :3] @ arm.chain.up
    grasp = tool[:3, 3]
    palm = grasp + PALM * cup_axis
    bones = [*(placement.translation for placement in arm.model.jointPlacements[1:]), palm]
    radii = np.linalg.norm(bones, axis=1).sum() * np.linspace(*GIRTH, arm.dof + 1)
    for body, (bone, radius) in enumerate(zip(bones, radii, strict=True), start=BASE):
        length = float(np.linalg.norm(bone))
        parts[body, SHELL].append(_drum(bone / 2, bone, radius, length + radius, radius / 2))
    parts[BASE, TRIM].append(_drum(0.02 * up, up, 1.6 * radii[0], 0.04, 0.01))
    for body, (axis, hinge) in enumerate(zip(arm.chain.axes, _hinges(arm), strict=True)):
        radius = 1.16 * radii[body]
        if hinge:
            parts[body, SHELL].append(_drum(origin, axis, radius, 2.4 * radius, 0.2 * radius))
            parts[body, TRIM].append(_drum(origin, axis, 0.7 * radius, 2.5 * radius, 0.004))
        else:
            parts[body, SHELL].append(_drum(origin, axis, 0.95 * radius, 1.7 * radius, radius / 3))
            parts[body, TRIM].append(_drum(origin, axis, 0.98 * radius, 0.3 * radius, 0.002))
    across = tool[:3, 1] if abs(arm.chain.up[1]) < 0.7 else tool[:3, 0]
    parts[last, TRIM].append(_drum(palm, across, 0.028, 0.17, 0.015))
    for side in (-0.048, 0.048):
        finger = (palm + grasp) / 2 + side * across
        parts[last, TRIM].append(_drum(finger, cup_axis, 0.011, PALM + 0.02, 0.008))
    cup = [(0, -0.06), (0.026, -0.06), (0.028, -0.056), (0.04, 0.018), (0.04, 0.022), (0, 0.022)]
    parts[last, CUP].append(_turned(np.array(cup), grasp, cup_axis))
    return parts


def _hinges(arm: Arm) -> Array:
    """Which joints bend the arm, as opposed to twisting it about its own length."""
    poses = arm.poses(np.zeros(arm.dof))
    bones = np.diff(np.vstack([np.zeros(3), poses.origins[0], poses.tool_position]), axis=0)
    bones /= np.linalg.norm(bones, axis=1, keepdims=True) + 1e-6
    along = np.abs([(poses.axes[0] * side).sum(axis=1) for side in (bones[:-1], bones[1:])])
    return np.asarray(along.max(axis=0) < 0.8)


def _drum(centre: Array, axis: Array, radius: float, length: float, edge: float) -> trimesh.Trimesh:
    """A cylinder whose edges are rounded with the radius `edge` [m]."""
    angle = np.linspace(0, np.pi / 2, 5)
    corner = [radius - edge, length / 2 - edge] + edge * np.c_[np.cos(angle), np.sin(angle)]
    upper = np.vstack([corner, [0, length / 2]])
    return _turned(np.vstack([upper[::-1] * [1, -1], upper]), centre, axis)


def _turned(outline: Array, centre: Array, axis: Array) -> trimesh.Trimesh:
    """The solid that `outline`, as rows of radius and height [m], sweeps about `axis`."""
    pose = np.eye(4)
    if axis.any():
        pose[:3, :3] = Rotation.align_vectors([axis], [[0, 0, 1]])[0].as_matrix()
    pose[:3, 3] = centre
    return trimesh.creation.revolve(outline, sections=20, transform=pose)
