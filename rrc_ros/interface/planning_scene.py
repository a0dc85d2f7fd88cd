"""MoveIt's planning scene, from its messages, as part of a layout."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
import pinocchio as pin

from rrc_ros.arm.meshes import MAX_TRIANGLES, TOO_MANY
from rrc_ros.arm.model import Arm
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Held, Layout, SceneObject, mesh_object, solid_at
from rrc_ros.geometry.places import frame_named
from rrc_ros.interface.frames import read_pose
from rrc_ros.settings import validate

PREFIX = "moveit/"
"""Before the name of an object that only MoveIt knows."""

_REMOVE = 1
_BOX, _SPHERE, _CYLINDER, _CONE = 1, 2, 3, 4
_WALL = (5.0, 5.0, 0.02)  # What stands for an endless plane [m].
_CORNERS = np.array(list(product((-1, 1), repeat=3)))


class PlanningScene:
    """Follows what `move_group` publishes, whose differences give each changed object whole."""

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._world: dict[str, Any] = {}
        self._attached: dict[str, Any] = {}
        self._allowed: frozenset[str] = frozenset()
        self._octomap = False
        self._solids: dict[str, list[SceneObject]] = {}
        self._load: tuple[str, SceneObject] | None = None
        self._given: set[str] = set()  # What it last made held or touchable.

    def update(self, scene: Any) -> bool:
        """Take a `moveit_msgs/PlanningScene`, whole or a difference. Returns whether it is news."""
        before = dict(self._world), dict(self._attached), self._allowed, self._octomap
        state, octomap = scene.robot_state, scene.world.octomap.octomap
        if not scene.is_diff:
            self._world, self._attached = {}, {}
        for thing in scene.world.collision_objects:
            self._attached.pop(thing.id, None)
            _put(self._world, thing, thing)
        for each in state.attached_collision_objects:
            if not _removes(each.object):
                self._world.pop(each.object.id, None)
            _put(self._attached, each.object, each)
        if octomap.id or not scene.is_diff:
            self._octomap = len(octomap.data) > 0
        if (matrix := scene.allowed_collision_matrix).entry_names or not scene.is_diff:
            self._allowed = frozenset(self._touchable(matrix))
        return before != (self._world, self._attached, self._allowed, self._octomap)

    def read(self, locate: Callable[[str], pin.SE3]) -> None:
        """Make solids of it for `over`. `locate` gives a frame's pose in the base's."""
        if self._octomap:
            raise InputError("it has an octomap, which rrc cannot keep clear of")
        self._solids = {
            name: list(_solids(thing, locate(thing.header.frame_id)))
            for name, thing in self._world.items()
        }
        self._load = self._in_hand() if self._attached else None

    def over(self, layout: Layout) -> Layout:
        """`layout`, with what was last `read` in place of what MoveIt gave before.

        An object that has the name of one of the layout's own moves that one, which keeps its role.
        """
        objects = {k: v for k, v in layout.objects.items() if not k.startswith(PREFIX)}
        own = {name for name, thing in objects.items() if not thing.track}

        def add(name: str, solid: SceneObject) -> str:
            if name in own:
                solid = solid.model_copy(
                    update={k: getattr(objects[name], k) for k in ("role", "mass")}
                )
            objects[name := name if name in own else PREFIX + name] = solid
            return name

        def kept(name: str) -> bool:
            return name not in self._given and not name.startswith(PREFIX)

        touchable = list(filter(kept, layout.touchable))
        held = layout.held if layout.held and kept(layout.held.name) else None
        self._given = set()
        for name, solids in self._solids.items():
            for count, solid in enumerate(solids, start=1):
                key = add(name if count == 1 else f"{name} ({count})", solid)
                if name in self._allowed and objects[key].role != "person":
                    touchable.append(key)
                    self._given.add(key)
        if self._load and not held:
            name, solid = self._load
            held = Held(**solid_at(pin.SE3(solid.frame), name=add(name, solid)))
            self._given.add(held.name)
        keys = {"objects": objects, "held": held, "touchable": tuple(dict.fromkeys(touchable))}
        return validate(Layout, dict(layout) | keys, "MoveIt's planning scene")

    def _touchable(self, matrix: Any) -> Iterator[str]:
        """What may touch everything, or a link of the hand."""
        names, model = list(matrix.entry_names), self._arm.model
        hand = {frame.name for frame in model.frames if frame.parentJoint == self._arm.dof}
        defaults = zip(matrix.default_entry_names, matrix.default_entry_values, strict=False)
        yield from (name for name, allowed in defaults if allowed)
        for name, row in zip(names, matrix.entry_values, strict=False):
            if any(on and other in hand for other, on in zip(names, row.enabled, strict=False)):
                yield name

    def _in_hand(self) -> tuple[str, SceneObject]:
        """What is attached, in the tool's frame. Several solids count as the box around them."""
        arm, solids = self._arm, list[SceneObject]()
        home = np.array(arm.profile.home)
        tool = pin.SE3(arm.poses(home).tool_frame[0])
        for name, each in self._attached.items():
            link, on_the_hand = frame_named(arm, Layout(), each.link_name, home)
            if not on_the_hand:
                raise InputError(f"{name} is attached to {each.link_name}, and not to the hand")
            solids += _solids(each.object, tool.inverse() * pin.SE3(link))
        if len(solids) != 1:
            corners = [s.frame[:3, 3] + (_CORNERS * s.half) @ s.frame[:3, :3].T for s in solids]
            if not corners:
                raise InputError(f"{name} is attached, and has no shape")
            low, high = np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))
            box = {"position": tuple((low + high) / 2), "size": tuple(high - low), "shape": "box"}
            solids = [validate(SceneObject, box, name)]
        return min(self._attached), solids[0]


def _removes(thing: Any) -> bool:
    operation = thing.operation  # rclpy gives a `byte` as bytes.
    return bool((ord(operation) if isinstance(operation, bytes) else operation) == _REMOVE)


def _put(known: dict[str, Any], thing: Any, value: Any) -> None:
    if not _removes(thing):
        known[thing.id] = value
    elif thing.id:
        known.pop(thing.id, None)
    else:
        known.clear()


def _solids(thing: Any, frame: pin.SE3) -> Iterator[SceneObject]:
    """Those of a `CollisionObject` whose header names that `frame`."""
    kinds = (
        (_primitive, thing.primitives, thing.primitive_poses),
        (_mesh, thing.meshes, thing.mesh_poses),
        (_plane, thing.planes, thing.plane_poses),
    )
    try:
        origin = frame * read_pose(thing.pose)
        for keys, shapes, poses in kinds:
            for index, shape in enumerate(shapes):
                pose = origin * read_pose(poses[index]) if index < len(poses) else origin
                yield validate(SceneObject, keys(shape, pose), "its shape")
    except InputError as error:
        raise InputError(f"{thing.id}: {error}") from error


def _primitive(solid: Any, pose: pin.SE3) -> dict[str, Any]:
    """A cone counts as the cylinder around it."""
    match solid.type, list(solid.dimensions):
        case kind, [x, y, z] if kind == _BOX:
            return solid_at(pose, shape="box", size=(x, y, z))
        case kind, [radius, *_] if kind == _SPHERE:
            return solid_at(pose, shape="sphere", size=(2 * radius,) * 3)
        case kind, [height, radius, *_] if kind in (_CYLINDER, _CONE):
            return solid_at(pose, shape="cylinder", size=(2 * radius, 2 * radius, height))
    raise InputError("it is no box, sphere, cylinder or cone, or lacks a dimension")


def _mesh(mesh: Any, pose: pin.SE3) -> dict[str, Any]:
    if len(mesh.triangles) > MAX_TRIANGLES:
        raise InputError(f"its mesh is {TOO_MANY}")
    points = np.array([(each.x, each.y, each.z) for each in mesh.vertices])
    faces = np.array([each.vertex_indices for each in mesh.triangles], dtype=int)
    if not (faces.size and faces.max() < len(points) and np.isfinite(points).all()):
        raise InputError("its mesh has no triangles, or lacks their vertices")
    return mesh_object(points[faces], pose)


def _plane(plane: Any, pose: pin.SE3) -> dict[str, Any]:
    """A slab behind it, centred on its nearest point to the arm's base."""
    if not 0 < (length := float(np.linalg.norm(plane.coef[:3]))) < np.inf:
        raise InputError("its plane has no normal")
    normal = pose.rotation @ plane.coef[:3] / length
    height = normal @ pose.translation - plane.coef[3] / length
    turn = pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), normal).matrix()
    return solid_at(pin.SE3(turn, normal * (height - _WALL[2] / 2)), shape="box", size=_WALL)
