"""The arm's capsules, arranged to be placed in many poses at once."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations

import numpy as np

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import BASE, Capsule, capsules
from rrc_ros.arrays import Array

BULGE = 0.005
"""How far a row of spheres stands out of the capsule that it covers [m]."""

BUILT_CLOSE = 0.01
"""Links nearer than this in the roomy home pose are neighbours by design [m]."""


class Body:
    """Spheres that cover the moving links, and the pairs of capsules that could meet.

    Attributes:
        links, bodies, radii: Of each sphere; radii in metres.
        level: Which spheres keep their height in every pose.
        pairs: The capsules that could meet, the one nearer the tool first.
        reach: The most that any point moves as each joint turns [m/rad], shape (joints,).
    """

    def __init__(self, arm: Arm) -> None:
        shapes = capsules(arm)
        spheres = [(shape, at) for shape in shapes if shape.body != BASE for at in _row(shape)]
        self.links = [shape.link for shape, _ in spheres]
        self.bodies = np.array([shape.body for shape, _ in spheres])
        self.radii: Array = np.array([shape.radius + BULGE for shape, _ in spheres])
        home = arm.poses(np.array(arm.profile.home))
        self.level = (self.bodies == 0) & (abs(home.axes[0, 0, 2]) > 1 - 1e-9)
        self.reach = _reach(arm, shapes)

        pairs = [(b, a) for a, b in combinations(shapes, 2) if b.body - a.body > 1]
        self._arrange(arm, spheres, pairs)
        roomy = self.nearest(self.centres(home))[2][0] > BUILT_CLOSE
        pairs = [pair for pair, keep in zip(pairs, roomy, strict=True) if keep]
        self._arrange(arm, spheres, pairs)
        self.pairs = pairs

    def centres(self, poses: Poses) -> Array:
        """The spheres' centres [m], then the pairs' segments, shape (3, n, spheres + 4 pairs)."""
        frames = poses.frames[:, :, :3].transpose(2, 0, 1, 3).reshape(3 * len(poses.q), -1)
        return np.asarray((frames @ self._moving).reshape(3, len(poses.q), -1) + self._fixed)

    def nearest(self, centres: Array) -> tuple[Array, Array, Array]:
        """Where the capsules of each pair come nearest [m].

        Returns:
            The point on the first one's axis and the vector to it from the second one's, each of
            shape (3, n, pairs); and the signed distance between the surfaces, shape (n, pairs).
        """
        segments = centres[..., len(self.radii) :].reshape(*centres.shape[:2], 4, -1)
        start, u, offset, v = np.ascontiguousarray(segments.transpose(2, 0, 1, 3))
        uu, vv = self._lengths
        uv, uo, vo = (np.einsum("xnp,xnp->np", *ab) for ab in ((u, v), (u, offset), (v, offset)))
        s = _share((uv * vo - uo * vv) / (uu * vv - uv * uv + 1e-18))
        t = _share((uv * s + vo) / vv)
        along = _share((uv * t - uo) / uu) * u
        apart = offset + along - t * v
        return start + along, apart, np.sqrt(np.einsum("xnp,xnp->np", apart, apart)) - self._girths

    def _arrange(
        self, arm: Arm, spheres: list[tuple[Capsule, Array]], pairs: list[tuple[Capsule, Capsule]]
    ) -> None:
        """Make every point and vector that is needed a column of one matrix on the frames."""

        def column(shape: Capsule, point: Array) -> Array:
            entries = np.zeros((arm.dof + 1, 4))
            entries[shape.body] = [*point, 1]
            return entries.ravel()

        ends = np.array([[column(s, end) for s in pair for end in s.ends] for pair in pairs])
        a0, a1, b0, b1 = ends.reshape(-1, 4, 4 * arm.dof + 4).transpose(1, 0, 2)
        centres = [column(*sphere) for sphere in spheres]
        matrix = np.vstack([centres, a0, a1 - a0, a0 - b0, b1 - b0]).T
        self._moving, self._fixed = matrix[:-4].copy(), matrix[-4:-1, None].copy()
        self._lengths = [((b - a) ** 2).sum(axis=1) + 1e-12 for a, b in ((a0, a1), (b0, b1))]
        self._girths = np.array([a.radius + b.radius for a, b in pairs])


@lru_cache(maxsize=16)
def shared_body(arm: Arm) -> Body:
    """The one `Body` of `arm`."""
    return Body(arm)


def _row(capsule: Capsule) -> Array:
    """The centres of spheres that cover a capsule if they are `BULGE` larger, shape (n, 3)."""
    spacing = 2 * np.sqrt((capsule.radius + BULGE) ** 2 - capsule.radius**2)
    length = np.linalg.norm(capsule.ends[1] - capsule.ends[0])
    return np.linspace(capsule.ends[0], capsule.ends[1], int(np.ceil(length / spacing)) + 1)


def _reach(arm: Arm, shapes: tuple[Capsule, ...]) -> Array:
    """Of the capsules' axes, by the triangle inequality along the chain."""
    reach, beyond = np.zeros(arm.dof), 0.0
    for joint in reversed(range(arm.dof)):
        points = [(end, 0.0) for shape in shapes if shape.body == joint for end in shape.ends]
        if joint + 1 < arm.dof:
            points.append((arm.model.jointPlacements[joint + 2].translation, beyond))
        axis = arm.chain.axes[joint]
        reach[joint] = max(np.linalg.norm(np.cross(axis, at)) + more for at, more in points)
        beyond = max(float(np.linalg.norm(at)) + more for at, more in points)
    return reach


def _share(value: Array) -> Array:
    return np.minimum(np.maximum(value, 0), 1)
