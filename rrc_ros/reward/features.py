"""Features: costs of a pose or a speed, of about unit size. A positive weight avoids them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, cast

import numpy as np
from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, model_validator

from rrc_ros import units
from rrc_ros.arm.kinematics import Poses
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.settings import Settings, Vector3

_LEVEL, _ONES = np.array([1.0, 1.0, 0.0]), np.ones(3)
_TURNS = np.linspace(0, 2 * np.pi, 49)
_RING = np.column_stack([np.cos(_TURNS), np.sin(_TURNS), 0 * _TURNS])


def _not_zero(vector: Vector3) -> Vector3:
    if np.linalg.norm(vector) < 1e-9:
        raise ValueError("a direction cannot be zero")
    return vector


Length = Annotated[PositiveFloat, units.LENGTH]
Direction = Annotated[Vector3, AfterValidator(_not_zero)]


class Feature(Settings):
    """Subclass it and write `value`. Its fields are the keys of its entry in the scene."""

    @abstractmethod
    def value(self, poses: Poses, layout: Layout) -> Array:
        """The cost of each configuration, shape (n,). It may depend on `poses.qd`.

        Its value at rest shapes the way, and what motion adds sets the pace; see `reward.pace`.
        """

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        """Of `value` [1/rad], shape (n, joints). By central differences unless overridden."""
        n, joints = poses.q.shape
        step = 1e-5
        moved = poses.q[:, None] + step * np.vstack([np.eye(joints), -np.eye(joints)])
        values = self.value(poses.chain.poses(moved.reshape(-1, joints)), layout)
        ahead, behind = values.reshape(n, 2, joints).transpose(1, 0, 2)
        return np.asarray((ahead - behind) / (2 * step))

    def curvature(self, poses: Poses, layout: Layout) -> Array:
        """A positive semidefinite stand-in for the Hessian [1/rad^2], shape (n, joints, joints).

        It speeds planning and sharpens learning; zero is always valid.
        """
        n, joints = poses.q.shape
        return np.zeros((n, joints, joints))

    def sentences(self, name: str) -> tuple[str, str]:
        """How a person asks for less of this cost, and for more."""
        return f"less {name}", f"more {name}"

    def outline(self, layout: Layout) -> list[Array]:
        """Lines that show where it is costly, each of shape (m, 3), in the base frame [m]."""
        return []


class Height(Feature):
    """The hand's height over the table."""

    unit: Length = Field(default=0.4, description="The height that costs 1 [m].")

    def value(self, poses: Poses, layout: Layout) -> Array:
        return (poses.tool_position[:, 2] - layout.floor) / self.unit

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        return poses.tool_jacobian[:, 2] / self.unit

    def sentences(self, name: str) -> tuple[str, str]:
        return f"stay close to the {name}", f"keep away from the {name}"


class Tilt(Feature):
    """The squared distance from the cup's axis to the vertical: near upright, the angle squared."""

    unit: Annotated[PositiveFloat, units.TILT] = Field(
        default=0.6, description="The tilt that costs about 1 [rad]."
    )

    def value(self, poses: Poses, layout: Layout) -> Array:
        return 2 * (1 - poses.cup_axis[:, 2]) / self.unit**2

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        return -2 * poses.cup_axis_jacobian[:, 2] / self.unit**2

    def curvature(self, poses: Poses, layout: Layout) -> Array:
        jacobian = poses.cup_axis_jacobian
        return 2 / self.unit**2 * (jacobian.transpose(0, 2, 1) @ jacobian)

    def sentences(self, name: str) -> tuple[str, str]:
        return f"keep the {name} upright", f"tilt the {name}"


class _BellValues:
    """A Gaussian of the hand's position.

    Args:
        squared: The squared distance in radii, shape (n,).
        pull: The gradient of half of that in the hand's position [1/m], shape (n, 3).
    """

    def __init__(self, squared: Array, pull: Array, peak: float) -> None:
        self.squared, self._pull = squared, pull
        self.value: Array = peak * np.exp(-0.5 * self.squared)
        self._outward: Array | None = None

    def outward(self, poses: Poses) -> Array:
        """The gradient of half of `squared` [1/rad], shape (n, joints)."""
        if self._outward is None:
            self._outward = (self._pull[:, None] @ poses.tool_jacobian)[:, 0]
        return self._outward


class Bell(Feature):
    """A cost that falls off as a Gaussian with the hand's distance from some place."""

    def value(self, poses: Poses, layout: Layout) -> Array:
        return self._bell(poses, layout).value

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        bell = self._bell(poses, layout)
        return -bell.value[:, None] * bell.outward(poses)

    def curvature(self, poses: Poses, layout: Layout) -> Array:
        # The bell is convex only along the radius, beyond one standard deviation.
        bell = self._bell(poses, layout)
        convex, outward = bell.value - bell.value / np.maximum(bell.squared, 1), bell.outward(poses)
        return np.asarray((convex[:, None] * outward)[:, :, None] * outward[:, None, :])

    def sentences(self, name: str) -> tuple[str, str]:
        return f"keep away from the {name}", f"stay close to the {name}"

    def _bell(self, poses: Poses, layout: Layout) -> _BellValues:
        _, where, bell = poses.memo.get(id(self), (None, None, None))
        if where is not layout:
            bell = self._values(poses.tool_position, layout)
            poses.memo[id(self)] = self, layout, bell  # Keeping `self` keeps its id unique.
        return cast(_BellValues, bell)

    @abstractmethod
    def _values(self, hand: Array, layout: Layout) -> _BellValues: ...


class Proximity(Bell):
    """A bell of the hand's level distance from an object: a spill falls from any height."""

    object: str
    radius: Length = Field(default=0.16, description="The bell's standard deviation [m].")
    peak: PositiveFloat = Field(default=3.0, description="The cost straight above the object.")

    def outline(self, layout: Layout) -> list[Array]:
        x, y, _ = layout.thing(self.object).position
        return [[x, y, layout.floor + 0.005] + self.radius * _RING]

    def _values(self, hand: Array, layout: Layout) -> _BellValues:
        offset = self._offset(hand, layout.thing(self.object))
        pull = offset / self.radius**2
        # The arm can neither near nor avoid what it carries.
        return _BellValues(
            (pull * offset) @ _ONES, pull, self.peak * (not layout.holds(self.object))
        )

    def _offset(self, hand: Array, thing: SceneObject) -> Array:
        """From the nearest point at which the bell peaks to the `hand` [m], shape (n, 3)."""
        return np.asarray((hand - thing.position) * _LEVEL)


class Knock(Proximity):
    """A bell of the hand's distance from the axis of a thing that it could knock over.

    The person's own hand pays the same weight for a fall, so a scene's `past` speaks of it.
    """

    radius: Length = Field(default=0.12, description="The bell's standard deviation [m].")
    peak: PositiveFloat = Field(default=10.0, description="The cost of a hand inside the thing.")

    def sentences(self, name: str) -> tuple[str, str]:
        return f"spare the {name}", f"never mind the {name}"

    def _offset(self, hand: Array, thing: SceneObject) -> Array:
        axis = thing.frame[:3, 2]
        offset, half = hand - thing.pose[0], thing.size[2] / 2
        return np.asarray(offset - (offset @ axis).clip(-half, half)[:, None] * axis)


class Region(Bell):
    """A bell of any place and shape. It moves with its `object`, if it has one."""

    centre: Vector3 = Field(
        default=(0, 0, 0), description="From the object, or else from the base [m]."
    )
    radii: tuple[Length, Length] = Field(
        default=(0.16, 0.16), description="Along its x and y axes [m]."
    )
    height: Length | None = Field(
        default=None, description="Its radius along z [m]; null is any height."
    )
    yaw: Annotated[float, units.TURN] = Field(default=0.0, description="Of its x axis [rad].")
    object: str | None = None
    to: str | None = Field(
        default=None, description="A second object, to which its x axis stretches."
    )
    midway: float = Field(default=1.0, gt=0, le=1, description="Of the peak, between the two.")
    peak: PositiveFloat = Field(default=3.0, description="The cost at its centre.")

    def place(self, layout: Layout) -> tuple[Array, Array, float]:
        """Its centre [m], its axes as columns, and half of its stretch along x [m]."""
        centre, yaw, half = np.array(self.centre, dtype=float), self.yaw, np.zeros(3)
        if self.object is not None:
            centre += (start := np.array(layout.thing(self.object).position))
            if self.to is not None:
                half = (layout.thing(self.to).position - start) * _LEVEL / 2
                yaw = np.arctan2(half[1], half[0])
        cosine, sine = np.cos(yaw), np.sin(yaw)
        axes = np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])
        return centre + half, axes, float(np.linalg.norm(half))

    def outline(self, layout: Layout) -> list[Array]:
        centre, axes, half = self.place(layout)
        radii = np.array([self.radii[0] + half, self.radii[1], self.height or 0.0])
        if self.height is None:
            centre[2] = layout.floor + 0.005
        rings = [_RING] if self.height is None else [np.roll(_RING, k, axis=1) for k in range(3)]
        return [centre + (radii * ring) @ axes.T for ring in rings]

    def _values(self, hand: Array, layout: Layout) -> _BellValues:
        centre, axes, half = self.place(layout)
        offset = (hand - centre) @ axes
        offset[:, 0] -= (along := offset[:, 0].clip(-half, half))
        pull = offset / np.array([*self.radii, self.height or np.inf]) ** 2
        squared = (pull * offset) @ _ONES
        if half:
            depth, phase = -np.log(self.midway), np.pi * along / half
            squared += depth * (1 + np.cos(phase))
            pull[:, 0] -= depth * np.pi / (2 * half) * np.sin(phase)
        return _BellValues(squared, pull @ axes.T, self.peak * (not layout.holds(self.object)))


class Pointing(Feature):
    """How nearly an axis of the tool points at an object, or in a fixed direction."""

    axis: Direction = Field(description="In the tool's frame.")
    direction: Direction = Field(
        default=(0, 0, 1), description="In the base frame, if it has no object."
    )
    object: str | None = None
    peak: PositiveFloat = Field(default=6.0, description="The cost of pointing right there.")

    def value(self, poses: Poses, layout: Layout) -> Array:
        return self.peak / 2 * (1 + (self._axis(poses) * self._aim(poses, layout)[0]) @ _ONES)

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        axis, (aim, distance) = self._axis(poses), self._aim(poses, layout)
        across = (axis - aim * ((axis * aim) @ _ONES)[:, None]) / distance
        turning = poses.axes @ np.cross(axis, aim)[:, :, None]
        return np.asarray(
            self.peak / 2 * (turning[..., 0] - (across[:, None] @ poses.tool_jacobian)[:, 0])
        )

    def curvature(self, poses: Poses, layout: Layout) -> Array:
        turned = np.cross(poses.axes, self._axis(poses)[:, None])
        return np.asarray(self.peak / 4 * turned @ turned.transpose(0, 2, 1))

    def sentences(self, name: str) -> tuple[str, str]:
        if self.object is None:
            return f"turn the {name} this way", f"turn the {name} back"
        return (
            f"point the {name} away from the {self.object}",
            f"point the {name} at the {self.object}",
        )

    def _axis(self, poses: Poses) -> Array:
        return np.asarray(poses.tool_frame[:, :3, :3] @ self.axis / np.linalg.norm(self.axis))

    def _aim(self, poses: Poses, layout: Layout) -> tuple[Array, Array | float]:
        """The unit vector to point along, shape (n, 3); and how far off the object is [m]."""
        if self.object is None:
            return np.array([self.direction]) / np.linalg.norm(self.direction), np.inf
        way = layout.thing(self.object).position - poses.tool_position
        distance = np.maximum(np.linalg.norm(way, axis=1, keepdims=True), 1e-6)
        return way / distance, distance


class Elbow(Feature):
    """How far a joint is along a direction: by default, how high the elbow is."""

    joint: NonNegativeInt | None = Field(
        default=None, description="From 0; by default the middle one."
    )
    direction: Direction = Field(default=(0, 0, 1), description="In the base frame.")
    unit: Length = Field(default=0.2, description="The distance that costs 1 [m].")

    def value(self, poses: Poses, layout: Layout) -> Array:
        return np.asarray(poses.origins[:, self._joint(poses)] @ self._slope)

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        joint = self._joint(poses)
        return self._slope @ poses.point_jacobian(poses.origins[:, joint].copy(), joint)

    def sentences(self, name: str) -> tuple[str, str]:
        if abs(upward := self._slope[2] * self.unit) < 0.7:
            return f"keep the {name} to this side", f"keep the {name} to the other side"
        down, up = f"keep the {name} down", f"keep the {name} up"
        return (down, up) if upward > 0 else (up, down)

    @property
    def _slope(self) -> Array:
        return np.asarray(np.array(self.direction) / np.linalg.norm(self.direction) / self.unit)

    def _joint(self, poses: Poses) -> int:
        joints = poses.q.shape[1]
        if self.joint is not None and self.joint >= joints:
            raise InputError(f"No joint {self.joint}; the arm's count from 0 to {joints - 1}.")
        return (joints - 1) // 2 if self.joint is None else self.joint


class Traced(Feature):
    """Any smooth cost of where the hand is and how it is turned: a sum of Gaussians."""

    knots: tuple[Annotated[tuple[float, ...], Field(min_length=9, max_length=9)], ...] = Field(
        min_length=1,
        max_length=200,
        description="Each is the hand's position [m], then the tool's x and z axes.",
    )
    heights: tuple[float, ...] = Field(description="One for each knot.")
    reach: Length = Field(description="The Gaussians' standard deviation in position [m].")
    turn: PositiveFloat = Field(description="The same in each axis [rad].")
    object: str | None = Field(
        default=None, description="Positions are from it, or else from the base."
    )

    @model_validator(mode="after")
    def _one_height_each(self) -> Traced:
        if len(self.heights) != len(self.knots):
            raise ValueError("give one of `heights` for each of `knots`")
        return self

    def value(self, poses: Poses, layout: Layout) -> Array:
        return np.asarray(self.bases(self.coordinates(poses, layout)) @ np.array(self.heights))

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        here = self.coordinates(poses, layout)
        terms = self.bases(here) * self.heights
        slope = (terms @ np.array(self.knots) - terms.sum(axis=1)[:, None] * here) / self._widths**2
        torque = np.cross(here[:, 3:6], slope[:, 3:6]) + np.cross(here[:, 6:], slope[:, 6:])
        moving = (slope[:, None, :3] @ poses.tool_jacobian)[:, 0]
        return np.asarray(moving + (poses.axes @ torque[:, :, None])[..., 0])

    def coordinates(self, poses: Poses, layout: Layout) -> Array:
        """In the form of the knots, shape (n, 9)."""
        origin = layout.thing(self.object).position if self.object else (0, 0, 0)
        frame = poses.tool_frame[:, :3]
        return np.hstack([poses.tool_position - origin, frame[:, :, 0], frame[:, :, 2]])

    def bases(self, coordinates: Array) -> Array:
        """Each knot's Gaussian at `coordinates` (n, 9); shape (n, knots)."""
        offsets = (coordinates[:, None] - np.array(self.knots)) / self._widths
        return np.asarray(np.exp(-0.5 * (offsets**2).sum(axis=2)))

    @property
    def _widths(self) -> Array:
        return np.repeat([self.reach, self.turn, self.turn], 3)


class Speed(Feature):
    """How fast the arm goes. It costs the same on any path, and so sets only the pace."""

    halving: PositiveFloat = Field(
        default=12.0, description="The weight at which the speed is halved."
    )

    def value(self, poses: Poses, layout: Layout) -> Array:
        return np.zeros(len(poses.q))

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        return np.zeros(poses.q.shape)

    def sentences(self, name: str) -> tuple[str, str]:
        return "go slower", "go faster"


class OfMotion(Feature):
    """A cost that is nothing at rest, and so sets only the pace. It may be local to an object."""

    object: str | None = Field(default=None, description="Null is everywhere.")
    radius: Length = Field(
        default=0.6, description="Of a bell of the hand's level distance from it [m]."
    )

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        return np.zeros(poses.q.shape)

    def outline(self, layout: Layout) -> list[Array]:
        return (
            Proximity(object=self.object, radius=self.radius).outline(layout) if self.object else []
        )

    def _nearness(self, poses: Poses, layout: Layout) -> Array:
        if self.object is None or layout.holds(self.object):
            return np.full(len(poses.q), float(self.object is None))
        offset = (poses.tool_position - layout.thing(self.object).position) / self.radius
        return np.asarray(np.exp(-0.5 * offset**2 @ _LEVEL))

    @property
    def _where(self) -> str:
        return f" near the {self.object}" if self.object else ""


class SpeedNear(OfMotion):
    """The square of the hand's speed, near an object or a person."""

    unit: Annotated[PositiveFloat, units.LINK_SPEED] = Field(
        default=0.07, description="The speed that costs 1 right at the object [m/s]."
    )

    def value(self, poses: Poses, layout: Layout) -> Array:
        return self._nearness(poses, layout) * ((poses.tool_velocity / self.unit) ** 2 @ _ONES)

    def sentences(self, name: str) -> tuple[str, str]:
        return f"go slower{self._where}", f"go faster{self._where}"


class Delay(OfMotion):
    """The time that slowing adds. Its weight keeps the arm from lingering, as over a stove."""

    def value(self, poses: Poses, layout: Layout) -> Array:
        return self._nearness(poses, layout) * (1 - poses.pace)

    def sentences(self, name: str) -> tuple[str, str]:
        return f"do not linger{self._where}", f"take your time{self._where}"


def slowdown(features: Sequence[Feature], weights: Array) -> float:
    """The share of its speed that `weights` ask the arm to give up. They never add any."""
    pairs = zip(features, weights, strict=True)
    halvings = sum(w / each.halving for each, w in pairs if isinstance(each, Speed))
    return float(1 - 0.5 ** max(halvings, 0))


FEATURE_TYPES: dict[str, type[Feature]] = {
    "height": Height,
    "tilt": Tilt,
    "proximity": Proximity,
    "knock": Knock,
    "region": Region,
    "pointing": Pointing,
    "elbow": Elbow,
    "traced": Traced,
    "speed": Speed,
    "speed_near": SpeedNear,
    "delay": Delay,
}
