"""The table and the obstacles as signed distance fields."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arrays import Array
from rrc_ros.reward.scene import Scene, Thing

Floats = NDArray[np.floating[Any]]

_PROBES = 1e-6 * np.hstack([np.zeros((3, 1)), np.eye(3)])[:, :, None]
_VAST = 100.0  # Half the table's width and thickness [m].


class Solids:
    """The table, then each obstacle.

    One formula serves all shapes: a rectangle grown by a rim, extruded, and grown by a ball.
    """

    def __init__(self, scene: Scene) -> None:
        self._height = scene.table.height
        table = Thing.model_validate(
            {"shape": "box", "position": (0, 0, self._height - _VAST), "size": (2 * _VAST,) * 3}
        )
        things = [table, *scene.obstacles.values()]
        self.names = ("table", *scene.obstacles)
        self.roles = ("table", *(thing.role for thing in things[1:]))
        self._inverses = np.stack([_inverse(thing) for thing in things], axis=1)
        self._shapes = np.array([_shape(thing) for thing in things], dtype=float).T

    def distances(self, points: Floats, out: Floats) -> None:
        """From `points` [m], homogeneous and of shape (4, m), into `out`, shape (solids, m)."""
        np.subtract(points[2], self._height, out=out[0])
        local = self._inverses[:, 1:].reshape(-1, 4).astype(points.dtype) @ points
        out[1:] = _field(
            local.reshape(3, -1, points.shape[1]), self._shapes[:, 1:, None].astype(points.dtype)
        )

    def normals(self, points: Array, solids: NDArray[np.intp]) -> Array:
        """The way, of any length, from each point (4, m) off its own solid (m,), shape (3, m)."""
        inverses = self._inverses[:, solids]
        local = np.einsum("imx,xm->im", inverses, points)
        field = _field(local[:, None] + _PROBES, self._shapes[:, None, solids])
        return np.asarray(np.einsum("imx,im->xm", inverses[..., :3], 1e6 * (field[1:] - field[0])))


def _inverse(thing: Thing) -> Array:
    """From the base frame to the thing's, shape (3, 4)."""
    cos, sin = np.cos(thing.yaw), np.sin(thing.yaw)
    rotation = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return np.column_stack([rotation, -rotation @ thing.position])


def _shape(thing: Thing) -> tuple[float, ...]:
    """Three half extents, the rim and the ball [m]."""
    x, y, z = (extent / 2 for extent in thing.size)
    shapes = {"box": (x, y, z, 0, 0), "cylinder": (0, 0, z, x, 0), "sphere": (0, 0, 0, 0, x)}
    return shapes[thing.shape]


def _field(local: Floats, shapes: Floats) -> Floats:
    """This is the planner's inner loop, so it works in place, and spoils `local`."""
    np.abs(local, out=local)
    local -= shapes[:3]
    level = _corner(local[:2])
    np.subtract(level, shapes[3], out=local[1])
    field = _corner(local[1:])
    field -= shapes[4]
    return field


def _corner(both: Floats) -> Floats:
    """The signed distance from points (2, ...) to the quadrant in which both are negative."""
    # Outside the corner the distance is the hypotenuse, and elsewhere the larger coordinate.
    larger, smaller = np.maximum(*both), np.minimum(*both)
    np.maximum(smaller, 0, out=smaller)
    smaller *= smaller
    smaller += larger * larger
    return np.asarray(np.copysign(np.sqrt(smaller, out=smaller), larger, out=smaller))
