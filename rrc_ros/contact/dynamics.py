"""The torques that the arm needs when nobody touches it."""

from __future__ import annotations

from xml.etree.ElementTree import fromstring

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

SLIDING_SPEED = 0.02
"""Coulomb friction is fully developed at about this speed [rad/s]."""
MAX_PAYLOAD = 100.0
"""[kg]"""
MAX_GYRATION = 1.0
"""A body with a larger radius of gyration [m] has a placeholder for its inertia."""
LEAST_MASS = 0.01
"""A lighter link [kg] has no mass, or a placeholder for one."""
BALL_RADIUS = 0.05
"""Of the ball that stands in for a body of unknown shape [m]."""


class Dynamics:
    """The URDF's dynamics with the profile's gravity, tool and calibration. Torques are in N m.

    Attributes:
        model: Pinocchio's model, with all of that but offsets and friction.
        tool: The tool's inertia, in the frame of the profile's `tool.link`.
    """

    def __init__(self, arm: Arm) -> None:
        profile, calibration = arm.profile, arm.profile.calibration
        self.model = arm.model.copy()
        self.model.gravity.linear = np.array(profile.gravity, dtype=float)
        described, placement = _described_tool(arm), pin.SE3(arm.chain.tool)
        self.tool = _replaced_tool(placement.actInv(described), profile)
        bodies = np.array([body.toDynamicParameters() for body in self.model.inertias[1:]])
        bodies[-1] += placement.act(self.tool).toDynamicParameters()
        bodies[-1] -= described.toDynamicParameters()
        self._added = self.model.copy()
        for index, parameters in enumerate(bodies):
            added = np.zeros(10)
            added[:4] = calibration.masses[index] if calibration.masses else 0
            self.model.inertias[index + 1] = _inertia(_plausible(parameters) + added)
            self._added.inertias[index + 1] = _inertia(added)
        self._data = self.model.createData()
        self._offset = profile.per_joint(calibration.offset)
        self._coulomb = profile.per_joint(calibration.coulomb)
        self._viscous = profile.per_joint(calibration.viscous)

    def gravity(self, q: Array) -> Array:
        """What holds the arm still at `q` [rad]."""
        return np.array(pin.computeGeneralizedGravity(self.model, self._data, q))

    def friction(self, v: Array) -> Array:
        """Friction at speeds `v` [rad/s], and the sensors' offsets."""
        return self._offset + self._coulomb * np.tanh(v / SLIDING_SPEED) + self._viscous * v

    def correction(self, q: Array, v: Array) -> Array:
        """The part of a slow arm's torque that only the calibration knows of."""
        weight: Array = pin.computeGeneralizedGravity(self._added, self._data, q)
        return weight + self.friction(v)

    def torque(self, q: Array, v: Array, a: Array) -> Array:
        """What an untouched arm reports at this position, velocity and acceleration."""
        rigid: Array = pin.rnea(self.model, self._data, q, v, a)
        return rigid + self.friction(v)

    def momentum(self, q: Array, v: Array) -> tuple[Array, Array]:
        """The momentum p = M v [N m s], and b in dp/dt = torque + external torque - b."""
        coriolis = pin.computeCoriolisMatrix(self.model, self._data, q, v)
        bias = self.friction(v) - v @ coriolis
        return pin.crba(self.model, self._data, q) @ v, bias + self.gravity(q)


def require_masses(arm: Arm, dynamics: Dynamics) -> None:
    """Refuse an arm with a massless link, but for a mere frame between two joints that meet."""
    links = {link.get("name"): link for link in fromstring(arm.urdf).findall("link")}
    reaches = [*(pose.translation for pose in arm.model.jointPlacements[2:]), arm.chain.tool[:3, 3]]
    massless = []
    for body, reach in enumerate(reaches, start=1):
        if max(model.inertias[body].mass for model in (arm.model, dynamics.model)) < LEAST_MASS:
            frames = (f for f in arm.model.frames if f.type == pin.FrameType.BODY)
            names = [frame.name for frame in frames if frame.parentJoint == body]
            parts = {part.tag for name in names for part in links[name]}
            if np.linalg.norm(reach) > 1e-3 or parts & {"collision", "visual"}:
                massless.append(names[0])
    if massless and not arm.profile.allow_guesses:
        raise InputError(
            f"In the URDF of {arm.profile.name}, these moving links have no mass, so its joint "
            f"torques cannot be modelled: {', '.join(massless)}. Give each an <inertial>."
        )


def with_payload(arm: Arm, mass: float) -> Arm:
    """The same arm with a tool of `mass` [kg]."""
    if not 0 <= mass <= MAX_PAYLOAD:
        raise InputError(f"A payload is in kilograms, from 0 to {MAX_PAYLOAD:g}; not {mass}.")
    tool = arm.profile.tool.model_copy(update={"mass": mass})
    return Arm(arm.profile.model_copy(update={"tool": tool}), arm.urdf)


def _described_tool(arm: Arm) -> pin.Inertia:
    """The inertia of all that the URDF fixes to the last link, in the last body's frame."""
    total = pin.Inertia.Zero()
    for frame in arm.model.frames:
        if frame.parentJoint == arm.dof and frame.type == pin.FrameType.FIXED_JOINT:
            total += frame.placement.act(frame.inertia)
    return total


def _replaced_tool(described: pin.Inertia, profile: RobotProfile) -> pin.Inertia:
    mass = described.mass if profile.tool.mass is None else profile.tool.mass
    shape = described if described.mass > 0 else pin.Inertia.FromSphere(1.0, BALL_RADIUS)
    center = np.array(profile.tool.center or shape.lever, dtype=float)
    return pin.Inertia(mass, center, shape.inertia * mass / shape.mass)


def _plausible(parameters: Array) -> Array:
    """A body's ten parameters, with a ball's inertia in place of an impossible one."""
    body = _inertia(parameters)
    if np.trace(body.inertia) > 2 * body.mass * MAX_GYRATION**2:
        body.inertia = pin.Inertia.FromSphere(body.mass, BALL_RADIUS).inertia
    return np.array(body.toDynamicParameters())


def _inertia(parameters: Array) -> pin.Inertia:
    # Pinocchio divides by the mass.
    return pin.Inertia.FromDynamicParameters(np.r_[parameters[0] or 1e-9, parameters[1:]])
