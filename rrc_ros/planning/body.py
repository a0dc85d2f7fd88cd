"""The arm's capsules, arranged to be placed in many poses at once.

Placed points are in single precision: good to a micrometre, and much quicker.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import BASE, Capsule, capsules
from rrc_ros.arrays import Array

Singles = NDArray[np.float32]

BULGE = 0.005
"""How far a row of spheres stands out of the capsule that it covers [m]."""

BUILT_CLOSE = 0.01
"""Links nearer than this in the roomy home pose are neighbours by design [m]."""

TRIES, NEVER_NEAR = 4000, 0.05
"""Links that stay this far apart [m] in so many random poses cannot meet."""


class Placed(NamedTuple):
    """A `Body` in n poses, in the base frame [m].

    Attributes:
        centres: Of the spheres, homogeneous, shape (4, spheres, n).
        points: Where each pair's first axis comes nearest to the second, shape (3, pairs, n).
        apart: The vectors to those points from the second axis, shape (3, pairs, n).
        distances: Between the surfaces, signed, shape (pairs, n).
    """

    centres: Singles
    points: Singles
    apart: Singles
    distances: Singles


class Body:
    """Spheres that cover the moving links, and the pairs of capsules that could meet.

    Attributes:
        links, bodies, radii: Of each sphere; radii in metres.
        level: Which spheres keep their height in every pose.
        pairs: The capsules that could meet, the one nearer the tool first.
        reach, pair_reach: The most that each sphere moves, and that each pair's gap changes, as
            each joint turns [m/rad]; shapes (spheres, joints) and (pairs, joints).
    """

    def __init__(self, arm: Arm) -> None:
        shapes = capsules(arm)
        spheres = [(shape, at) for shape in shapes if shape.body != BASE for at in _row(shape)]
        self.links = [shape.link for shape, _ in spheres]
        self.bodies = np.array([shape.body for shape, _ in spheres])
        self.radii: Array = np.array([shape.radius + BULGE for shape, _ in spheres])
        home = arm.poses(np.array(arm.profile.home))
        self.level = (self.bodies == 0) & (abs(home.axes[0, 0, 2]) > 1 - 1e-9)
        self.reach = np.array([_reach(arm, shape.body, at) for shape, at in spheres])

        pairs = [(b, a) for a, b in combinations(shapes, 2) if b.body - a.body > 1]
        self._arrange(arm, spheres, pairs)
        roomy = self.place(home).distances[:, 0] > BUILT_CLOSE
        tried = arm.poses(np.random.default_rng(0).uniform(arm.lower, arm.upper, (TRIES, arm.dof)))
        near = self.place(tried).distances.min(axis=1) < NEVER_NEAR
        self.pairs = list(compress(pairs, roomy & near))
        self._arrange(arm, spheres, self.pairs)
        self.pair_reach = np.zeros((len(self.pairs), arm.dof))
        for reach, (a, b) in zip(self.pair_reach, self.pairs, strict=True):
            ends = np.maximum(*(_reach(arm, a.body, end) for end in a.ends))
            reach[b.body + 1 :] = ends[b.body + 1 :]

    def place(self, poses: Poses) -> Placed:
        """The spheres and the pairs in each pose."""
        frames = poses.frames.transpose(2, 1, 3, 0).reshape(4, -1, len(poses.q)).astype(np.float32)
        centres = self._spheres @ frames
        start, u, offset, v = (
            (self._segments @ frames[:3] + self._on_base)
            .reshape(3, 4, -1, len(poses.q))
            .transpose(1, 0, 2, 3)
        )
        uu, vv = self._lengths
        uv, uo, vo = _dot(u, v), _dot(u, offset), _dot(v, offset)
        s = _share((uv * vo - uo * vv) / np.maximum(uu * vv - uv * uv, 1e-20))
        t = _share((uv * s + vo) / vv)
        along = _share((uv * t - uo) / uu) * u
        apart = offset + along - t * v
        return Placed(centres, start + along, apart, np.sqrt(_dot(apart, apart)) - self._girths)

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
        self._spheres = np.array([column(*sphere)[:-4] for sphere in spheres]).astype(np.float32)
        segments = np.vstack([a0, a1 - a0, a0 - b0, b1 - b0]).astype(np.float32)
        self._segments, self._on_base = segments[:, :-4].copy(), segments.T[-4:-1, :, None].copy()
        self._lengths = [
            (((b - a) ** 2).sum(axis=1, keepdims=True) + 1e-12).astype(np.float32)
            for a, b in ((a0, a1), (b0, b1))
        ]
        self._girths = np.array([a.radius + b.radius for a, b in pairs])[:, None].astype(np.float32)


@lru_cache(maxsize=16)
def shared_body(arm: Arm) -> Body:
    """The one `Body` of `arm`."""
    return Body(arm)


def _row(capsule: Capsule) -> Array:
    """The centres of spheres that cover a capsule if they are `BULGE` larger, shape (n, 3)."""
    spacing = 2 * np.sqrt((capsule.radius + BULGE) ** 2 - capsule.radius**2)
    length = np.linalg.norm(capsule.ends[1] - capsule.ends[0])
    return np.linspace(capsule.ends[0], capsule.ends[1], int(np.ceil(length / spacing)) + 1)


def _reach(arm: Arm, body: int, point: Array) -> Array:
    """The farthest that a point of `body` can be from each joint's axis [m], shape (joints,)."""
    reach, beyond = np.zeros(arm.dof), 0.0
    for joint in range(body, -1, -1):
        axis = arm.chain.axes[joint]
        along = (point @ axis) * axis
        reach[joint] = np.linalg.norm(point - along) + beyond
        # The point's foot on the axis is fixed in the body before, and the rest turns about it.
        point, beyond = arm.model.jointPlacements[joint + 1].act(along), reach[joint]
    return reach


def _share(value: Array) -> Array:
    return np.minimum(np.maximum(value, 0), 1)


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("xpn,xpn->pn", a, b))
