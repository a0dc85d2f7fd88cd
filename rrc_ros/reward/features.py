"""Features: costs of a configuration, of about unit size. A positive weight avoids them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, cast

import numpy as np
from pydantic import Field, PositiveFloat

from rrc_ros import units
from rrc_ros.arm.kinematics import Poses
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.settings import Settings

Length = Annotated[PositiveFloat, units.LENGTH]

_LEVEL, _ONES = np.array([1.0, 1.0, 0.0]), np.ones(3)


class Feature(Settings):
    """Subclass it and write `value`. Its fields are the keys of its entry in the scene."""

    @abstractmethod
    def value(self, poses: Poses, layout: Layout) -> Array:
        """The cost of each configuration, shape (n,)."""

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

    unit: Length = Field(0.4, description="The height that costs 1 [m].")

    def value(self, poses: Poses, layout: Layout) -> Array:
        return (poses.tool_position[:, 2] - layout.floor) / self.unit

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        return poses.tool_jacobian[:, 2] / self.unit

    def sentences(self, name: str) -> tuple[str, str]:
        return f"stay close to the {name}", f"keep away from the {name}"


class Tilt(Feature):
    """The squared distance from the cup's axis to the vertical: near upright, the angle squared."""

    unit: Annotated[PositiveFloat, units.TILT] = Field(
        0.6, description="The tilt that costs about 1 [rad]."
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


class _Bell:
    """A Gaussian of the hand's `offset` [m], shape (n, 3).

    Attributes:
        squared: The squared distance in radii, shape (n,).
    """

    def __init__(self, offset: Array, radius: float, peak: float) -> None:
        self._pull: Array = offset / radius**2
        self.squared: Array = (self._pull * offset) @ _ONES
        self.value: Array = peak * np.exp(-0.5 * self.squared)
        self._outward: Array | None = None

    def outward(self, poses: Poses) -> Array:
        """The gradient of half of `squared` [1/rad], shape (n, joints)."""
        if self._outward is None:
            self._outward = (self._pull[:, None] @ poses.tool_jacobian)[:, 0]
        return self._outward


class Proximity(Feature):
    """A bell of the hand's level distance from an object: a spill falls from any height."""

    object: str
    radius: Length = Field(0.16, description="The bell's standard deviation [m].")
    peak: PositiveFloat = Field(3.0, description="The cost straight above the object.")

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

    def _bell(self, poses: Poses, layout: Layout) -> _Bell:
        _, where, bell = poses.memo.get(id(self), (None, None, None))
        if where is not layout:
            if self.object not in layout.objects:
                raise InputError(
                    f"No object {self.object!r}; the scene has {list(layout.objects)}."
                )
            offset = self._offset(poses.tool_position, layout.objects[self.object])
            bell = _Bell(offset, self.radius, self.peak)
            poses.memo[id(self)] = self, layout, bell  # Keeping `self` keeps its id unique.
        return cast(_Bell, bell)

    def _offset(self, hand: Array, thing: SceneObject) -> Array:
        """From the nearest point at which the bell peaks to the `hand` [m], shape (n, 3)."""
        return np.asarray((hand - thing.position) * _LEVEL)


class Knock(Proximity):
    """A bell of the hand's distance from the axis of a thing that it could knock over.

    The person's own hand pays the same weight for a fall, so a scene's `past` speaks of it.
    """

    radius: Length = Field(0.12, description="The bell's standard deviation [m].")
    peak: PositiveFloat = Field(10.0, description="The cost of a hand inside the thing.")

    def sentences(self, name: str) -> tuple[str, str]:
        return f"spare the {name}", f"never mind the {name}"

    def _offset(self, hand: Array, thing: SceneObject) -> Array:
        axis = thing.frame[:3, 2]
        offset, half = hand - thing.pose[0], thing.size[2] / 2
        return np.asarray(offset - (offset @ axis).clip(-half, half)[:, None] * axis)


class Speed(Feature):
    """How fast the arm goes. It costs the same on any path, and so sets only the pace."""

    halving: PositiveFloat = Field(12.0, description="The weight at which the speed is halved.")

    def value(self, poses: Poses, layout: Layout) -> Array:
        return np.zeros(len(poses.q))

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        return np.zeros(poses.q.shape)

    def sentences(self, name: str) -> tuple[str, str]:
        return "go slower", "go faster"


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
    "speed": Speed,
}
