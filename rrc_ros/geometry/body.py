"""The arm as the planner sees it: spheres against the scene, and capsules against itself."""

from __future__ import annotations

from functools import lru_cache
from itertools import combinations, compress

import numpy as np

from rrc_ros import _native
from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import BASE, Capsule, capsules
from rrc_ros.arrays import Array

BULGE = 0.005
"""How far a row of spheres stands out of the capsule that it covers [m]."""

BUILT_CLOSE = 0.01
"""Links nearer than this in the roomy home pose are neighbours by design [m]."""

TRIES, NEVER_NEAR = 4000, 0.05
"""Links that stay this far apart [m] in so many random poses cannot meet."""


class Body:
    """Spheres that cover the moving links, and the pairs of capsules that could meet.

    Attributes:
        links: The link of each of the `spheres`.
        pairs: The capsules that could meet, the one nearer the tool first.
        reach, pair_reach: The most that each sphere moves, and that each pair's gap changes, as
            each joint turns [m/rad]; shapes (spheres, joints) and (pairs, joints).
    """

    def __init__(self, arm: Arm) -> None:
        self.capsules = shapes = capsules(arm)
        spheres = [(shape, at) for shape in shapes if shape.body != BASE for at in _row(shape)]
        self.links = [shape.link for shape, _ in spheres]
        home = arm.poses(np.array(arm.profile.home))
        upright = bool(abs(home.axes[0, 0, 2]) > 1 - 1e-9)
        self.spheres = [
            _native.Sphere(shape.body, at, shape.radius + BULGE, upright and shape.body == 0)
            for shape, at in spheres
        ]
        self.reach = np.array([_reach(arm, shape.body, at) for shape, at in spheres])

        pairs = [(b, a) for a, b in combinations(shapes, 2) if b.body - a.body > 1]
        alone = _native.Geometry(arm.dof, [], 0.0, [], compiled_pairs(pairs))
        roomy = alone.distances(home.frames)[:, 0] > BUILT_CLOSE
        tried = arm.poses(np.random.default_rng(0).uniform(arm.lower, arm.upper, (TRIES, arm.dof)))
        near = alone.distances(tried.frames).min(axis=1) < NEVER_NEAR
        self.pairs = list(compress(pairs, roomy & near))
        self.pair_reach = np.zeros((len(self.pairs), arm.dof))
        for reach, (a, b) in zip(self.pair_reach, self.pairs, strict=True):
            ends = np.maximum(*(_reach(arm, a.body, end) for end in a.ends))
            reach[b.body + 1 :] = ends[b.body + 1 :]


@lru_cache(maxsize=16)
def shared_body(arm: Arm) -> Body:
    """The one `Body` of `arm`."""
    return Body(arm)


def compiled_pairs(
    pairs: list[tuple[Capsule, Capsule]],
) -> list[tuple[_native.BodyCapsule, _native.BodyCapsule]]:
    """As a `Geometry` takes them."""
    return [
        (
            _native.BodyCapsule(a.body, a.ends, a.radius),
            _native.BodyCapsule(b.body, b.ends, b.radius),
        )
        for a, b in pairs
    ]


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
