"""The table and the obstacles as signed distance fields."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arrays import Array
from rrc_ros.reward.scene import Scene, Thing

_PROBES = 1e-6 * np.hstack([np.eye(3), -np.eye(3)])


class Solids:
    """The table, then each obstacle.

    One formula serves all shapes: a rectangle grown by a radius, extruded, and grown again.
    """

    def __init__(self, scene: Scene) -> None:
        things = scene.obstacles.values()
        self.names = ("table", *scene.obstacles)
        self.roles = ("table", *(thing.role for thing in things))
        self._height = scene.table.height
        self._shapes = np.array([_parameters(thing) for thing in things]).reshape(-1, 10).T

    def distances(self, points: Array) -> Array:
        """From `points` [m], shape (3, n, m), to each solid; shape (n, solids, m)."""
        field = _field(points[:, None], self._shapes[:, :, None, None])
        return np.concatenate([points[2:] - self._height, field]).transpose(1, 0, 2)

    def normals(self, points: Array, solids: NDArray[np.intp]) -> Array:
        """The way, of any length, from each point (m, 3) off its own solid (m,); shape (m, 3)."""
        normals = np.zeros_like(points)
        normals[:, 2] = 1
        things = solids > 0
        probes = points[things].T[:, None] + _PROBES[:, :, None]
        field = _field(probes, self._shapes[:, solids[things] - 1])
        normals[things] = 1e6 * (field[:3] - field[3:]).T
        return normals


def _parameters(thing: Thing) -> tuple[float, ...]:
    x, y, z = np.array(thing.size) / 2
    halves_and_radii = {
        "box": (x, y, z, 0, 0),
        "cylinder": (0, 0, z, x, 0),
        "sphere": (0, 0, 0, 0, x),
    }
    return (*thing.position, np.cos(thing.yaw), np.sin(thing.yaw), *halves_and_radii[thing.shape])


def _field(points: Array, shapes: Array) -> Array:
    x, y, z, cos, sin, length, width, height, rim, ball = shapes
    east, north = points[0] - x, points[1] - y
    along, across = cos * east + sin * north, cos * north - sin * east
    level = _corner(np.abs(along) - length, np.abs(across) - width) - rim
    return np.asarray(_corner(level, np.abs(points[2] - z) - height) - ball)


def _corner(a: Array, b: Array) -> Array:
    """The signed distance from (a, b) to the quadrant in which both are negative."""
    depth = np.minimum(np.maximum(a, b), 0)
    a, b = np.maximum(a, 0), np.maximum(b, 0)
    return np.asarray(np.sqrt(a * a + b * b) + depth)
