"""Inner loops, compiled from `native/`. Lengths are in metres, angles in radians."""

from collections.abc import Sequence
from typing import final

from numpy.typing import ArrayLike

from rrc_ros.arrays import Array, Indices, Singles

def forward(placements: Array, axes: Array, tool: Array, q: Array, /) -> tuple[Array, Array, Array]:
    """The `frames`, `axes` and `tool_frame` of `Poses`, from a `Chain`'s and `q` (n, joints)."""

def point_jacobian(frames: Array, axes: Array, points: Array, body: int, /) -> Array:
    """The columns, shape (n, joints, 3), for `points` (n, 3) that move with `body`."""

def direction_jacobian(axes: Array, directions: Array, /) -> Array:
    """The columns, shape (n, joints, 3), for `directions` (n, 3) that turn with the last body."""

def extremes(cubics: Array, steps: Array, /) -> Array:
    """Of a `Trajectory`'s pieces: the lowest and highest position, the top speed and acceleration.

    The shape is (4, pieces, joints).
    """

def gather(
    parameters: Sequence[Array | float],
    sources: Indices,
    factors: Array,
    targets: Indices,
    entries: Array,
    /,
) -> None:
    """`entries[targets] = factors * joined[sources]`, for rising `sources`.

    `joined` is the flattened `parameters`, end to end.
    """

def tightest(
    distances: Singles, margins: Singles, pieces: int, count: int, /
) -> tuple[Array, Indices]:
    """The `count` least of `distances - margins` (pairs, n) in each equal run of the n poses.

    Returns:
        Their values, the least first, and their flat indices; each of shape (pieces, count).
    """

def misfit(
    weights: Array,
    betas: Array,
    shares: Array,
    *,
    fixed: Array,
    slopes: Array,
    curves: Array,
    about: Array,
    stiffness: float,
    wall: tuple[Array, float] | None,
    shown: Array | None,
    seen: Array,
    lag: Array,
    slip: float,
    small: float,
) -> tuple[Array, Array, Array]:
    """The push `seen`, against `weights` (features, n), `betas` (n,) and `shares` (m, n).

    Weights w wish for d = -H^-1 g, where H = diag(stiffness + curves |w|) and
    g = fixed + slopes w - (curves |w|) about. A wish with normal . d < offset, for a `wall`
    (normal, offset), moves to the cheapest one on it.

    The push has the centre c = share d and the scale matrix size C, where size = |c|^2 + small^2
    and C = slip^2 I + stiffness H^-1 / beta + lag lag'. With `shown` (axes, joints), c is
    share shown d, and I stands for stiffness H^-1.

    Returns:
        In single precision: the squared Mahalanobis distances and the sizes, each of shape (m, n),
        and 1 / det C, shape (n,).
    """

@final
class Sphere:
    """In the frame of `body`. One that is `level` keeps its height, and ignores the table."""

    def __init__(self, body: int, centre: ArrayLike, radius: float, level: bool, /) -> None: ...

@final
class BodyCapsule:
    """Its `ends`, shape (2, 3), are in the frame of `body`."""

    def __init__(self, body: int, ends: ArrayLike, radius: float, /) -> None: ...

@final
class Solid:
    """An upright box of `half` extents, grown sideways by `rim` and all round by `ball`."""

    def __init__(
        self, centre: ArrayLike, yaw: float, half: ArrayLike, rim: float, ball: float, /
    ) -> None: ...

@final
class Geometry:
    """Pairs, in this order: the spheres and the table, the spheres and each solid, the capsules.

    Of two capsules, the one nearer the tool comes first. `table` is the height of its top.
    """

    def __init__(
        self,
        joints: int,
        spheres: Sequence[Sphere],
        table: float,
        solids: Sequence[Solid],
        capsules: Sequence[tuple[BodyCapsule, BodyCapsule]],
        /,
    ) -> None: ...
    def distances(self, frames: Array, /) -> Singles:
        """Between the surfaces, signed, shape (pairs, n), for `Poses.frames`."""

    def gradients(self, frames: Array, axes: Array, pairs: Indices, poses: Indices, /) -> Array:
        """Of `distances(frames)[pairs, poses]` [m/rad], shape (m, joints)."""
