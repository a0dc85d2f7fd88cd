"""The files that a scene names: meshes, and MoveIt's `.scene` files.

They are read once, into the scene itself. So a message, bag or profile never names a file.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin
from pydantic import Field

from rrc_ros import units
from rrc_ros.arm.meshes import MAX_MEGABYTES, MAX_TRIANGLES, TOO_MANY, read_mesh
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import MAX_OBJECTS, Quaternion, SceneObject, mesh_object, solid_at
from rrc_ros.settings import Settings, Vector3, plain, validate

_CONE_SIDES = 64


class PlacedFile(Settings):
    """A file, relative to the scene's, and where its origin is in the base frame."""

    file: Path
    position: Vector3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    orientation: Quaternion | None = None

    def origin(self, where: str) -> pin.SE3:
        """Its frame, which must be a pose that an object could have."""
        pose = self.model_dump(include={"position", "yaw", "orientation"})
        thing = validate(SceneObject, {"shape": "box", "size": (1, 1, 1), **pose}, where)
        units.check_units(thing, where)
        return pin.SE3(thing.frame)


class MeshFile(PlacedFile):
    """An object with `shape: mesh`, as it is written. `SceneObject` checks the keys it has too."""

    scale: float | Vector3 = Field(default=1.0, description="From the file's unit to metres.")
    shape: str = "mesh"
    role: str = "obstacle"
    state: str = "upright"
    mass: Any = None
    track: Any = None


def with_files_read(content: dict[str, Any], folder: Path, origin: object) -> dict[str, Any]:
    """A scene's keys, with the solids of its `moveit_scene` and its meshes among its `objects`."""
    keys = {plain(key): key for key in content}
    content, found = dict(content), {}
    if (written := content.pop(keys.get("moveit_scene", ""), None)) is not None:
        where = f"{origin}: moveit_scene"
        entry = validate(
            PlacedFile, written if isinstance(written, dict) else {"file": written}, where
        )
        found = read_moveit_scene(folder / entry.file.expanduser(), entry.origin(where))
    objects = content.get(keys.get("objects", "objects")) or {}
    if not isinstance(objects, dict) or len(objects) > MAX_OBJECTS:
        return content  # The scene says what is wrong with them.
    triangles = 0
    for name, thing in objects.items():
        where = f"{origin}: objects.{name}"
        if name in found:
            raise InputError(f"{where}: the `moveit_scene` has that name too; rename one.")
        found[name] = thing
        if isinstance(thing, dict) and "file" in map(plain, thing):
            mesh = validate(MeshFile, thing, where)
            try:
                corners = read_mesh(folder / mesh.file.expanduser(), mesh.scale, units.EXTENT.high)
            except InputError as error:
                raise InputError(f"{where}: cannot use {mesh.file}: {error}.") from error
            if (triangles := triangles + len(corners)) > MAX_TRIANGLES:
                raise InputError(f"{where}: the meshes together are {TOO_MANY}.")
            others = mesh.model_dump(exclude={"scale", *PlacedFile.model_fields})
            found[name] = mesh_object(corners, mesh.origin(where)) | others
    return content | {keys.get("objects", "objects"): found}


def read_moveit_scene(path: Path, origin: pin.SE3) -> dict[str, dict[str, Any]]:
    """The keys of a `SceneObject` for each shape. An object's second shape is named `name (2)`.

    Both of MoveIt's forms are read: with a pose and subframes for each object, and without.
    """
    try:
        if path.stat().st_size > 2e6 * MAX_MEGABYTES:
            raise ValueError(f"it is over the limit of {2 * MAX_MEGABYTES} MB")
        lines = [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines()]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    marks = [i for i, line in enumerate(lines) if line.startswith("*") or line == "."]
    if not marks or lines[marks[-1]] != "." or any(lines[marks[-1] + 1 :]):
        raise InputError(f"{path} is no whole MoveIt scene: its last line should be a full stop.")
    found: dict[str, dict[str, Any]] = {}
    if len(list(filter(None, lines[: marks[0]]))) > 1:
        raise InputError(f"{path}: after its name, a MoveIt scene has `* NAME` for each object.")
    for first, last in pairwise(marks):
        name, body = lines[first][1:].strip(), list(filter(None, lines[first + 1 : last]))
        try:
            for count, solid in enumerate(_solids(body, origin), 1):
                if (key := name if count == 1 else f"{name} ({count})") in found:
                    raise ValueError("that name is taken")
                if len(found) == MAX_OBJECTS:
                    raise ValueError(f"the scene is over the limit of {MAX_OBJECTS} solids")
                found[key] = solid
        except (ValueError, IndexError) as error:
            raise InputError(f"{path}, object {name!r} at line {first + 1}: {error}.") from error
    return found


def _solids(lines: list[str], origin: pin.SE3) -> Iterator[dict[str, Any]]:
    words = iter(" ".join(lines).split())
    posed = bool(lines) and len(lines[0].split()) > 1
    frame = origin * _pose(words) if posed else origin
    for _ in range(_count(words)):
        kind = next(words, "")
        if kind in ("mesh", "cone"):
            corners = _mesh(words) if kind == "mesh" else _cone(*_numbers(words, 2))
            yield mesh_object(corners, frame * _pose(words))
        elif kind in ("box", "cylinder", "sphere"):
            size = _numbers(words, {"box": 3, "cylinder": 2, "sphere": 1}[kind])
            if kind != "box":  # It begins with a radius.
                size = np.append([2 * size[0]] * (4 - len(size)), size[1:])
            yield solid_at(frame * _pose(words), shape=kind, size=tuple(size.tolist()))
        else:
            remedy = (
                "give the scene a `table`, or use a box" if kind == "plane" else "mend the file"
            )
            raise ValueError(f"{kind!r} is no box, cylinder, sphere, cone or mesh; {remedy}")
        _numbers(words, 4)  # Its colour.
    subframes = _count(words) if posed else 0
    if len(list(words)) != 8 * subframes:
        raise ValueError("it has more or fewer lines than its counts of shapes and subframes say")


def _numbers(words: Iterator[str], count: int) -> Array:
    found = np.array([float(word) for word in islice(words, count)])
    if len(found) < count or not np.isfinite(found).all():
        raise ValueError("a number is missing, NaN or infinite")
    return found


def _count(words: Iterator[str]) -> int:
    count = _numbers(words, 1)[0]
    if count < 0 or count % 1:
        raise ValueError(f"{count:g} stands where a count should")
    return int(count)


def _pose(words: Iterator[str]) -> pin.SE3:
    position, turn = np.split(_numbers(words, 7), [3])
    if abs(np.linalg.norm(turn) - 1) > 0.05:
        raise ValueError(f"{turn.tolist()} is no quaternion of length 1")
    return pin.XYZQUATToSE3(np.append(position, turn / np.linalg.norm(turn)))


def _mesh(words: Iterator[str]) -> Array:
    vertices, triangles = _count(words), _count(words)
    if triangles > MAX_TRIANGLES or vertices > 3 * MAX_TRIANGLES:
        raise ValueError(f"its mesh is {TOO_MANY}")
    points, faces = (_numbers(words, 3 * count).reshape(-1, 3) for count in (vertices, triangles))
    if not triangles or faces.min() < 0 or faces.max() >= vertices or (faces % 1).any():
        raise ValueError("its mesh has no triangles, or they name vertices that it lacks")
    return np.asarray(points[faces.astype(int)])


def _cone(radius: float, length: float) -> Array:
    """A pyramid around it. Its tip is up, and its origin halfway."""
    turn = np.linspace(0, 2 * np.pi, _CONE_SIDES + 1)
    rim = np.c_[np.cos(turn), np.sin(turn), 0 * turn] * radius / np.cos(np.pi / _CONE_SIDES)
    side, bottom = (np.tile([0, 0, height], (_CONE_SIDES, 1)) for height in (length, 0))
    faces = np.stack([rim[:-1], rim[1:], side], 1), np.stack([rim[1:], rim[:-1], bottom], 1)
    return np.asarray(np.concatenate(faces) - [0, 0, length / 2])
