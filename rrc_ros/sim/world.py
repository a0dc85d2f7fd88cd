"""The arm, the table and the things on it, in PyBullet."""

from __future__ import annotations

import os
import weakref
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.sim.description import NO_LOAD, describe
from rrc_ros.sim.hands import Force

MOVABLE_MASS = 0.3
"""[kg]"""

TOPPLED = np.radians(45)
"""A thing that leans further has fallen."""


def _import_quietly() -> Any:
    """PyBullet's C code announces its build time on standard error."""
    with Path(os.devnull).open("w") as void, os.fdopen(os.dup(2), "w") as kept:
        os.dup2(void.fileno(), 2)
        try:
            return import_module("pybullet")
        finally:
            os.dup2(kept.fileno(), 2)


bullet = _import_quietly()


class PhysicsWorld:
    """Rigid-body physics and nothing else. Everything is in the base frame, in SI units.

    Args:
        inertias: The arm's true ones, for each moving body in its frame.
        step: Of the integration [s].

    Attributes:
        position, velocity: Of the joints, shape (joints,). Continuous joints do not wrap.
        motor_torque: What the last step's `servo` or `resist` applied, shape (joints,).
        load: The mass that the tool carries [kg].
    """

    def __init__(self, arm: Arm, inertias: list[pin.Inertia], position: Array, step: float) -> None:
        self._id = client = bullet.connect(bullet.DIRECT)
        weakref.finalize(self, bullet.disconnect, client)
        bullet.setGravity(*arm.profile.gravity, physicsClientId=client)
        bullet.setTimeStep(step, physicsClientId=client)
        with TemporaryDirectory() as folder:
            path = Path(folder, "arm.urdf")
            path.write_text(describe(arm, inertias), encoding="utf-8")
            flags = bullet.URDF_USE_INERTIA_FROM_FILE  # Else they are made up from the geometry.
            self._arm = bullet.loadURDF(
                str(path), useFixedBase=True, flags=flags, physicsClientId=client
            )
        self._joints, self._still = list(range(arm.dof)), [0.0] * arm.dof
        # The default damping is a torque that no model of the arm has.
        bullet.changeDynamics(
            self._arm, -1, linearDamping=0, angularDamping=0, physicsClientId=client
        )
        for joint, angle in enumerate(position):
            bullet.resetJointState(self._arm, joint, angle, physicsClientId=client)
        self.resist(np.zeros(arm.dof))  # Each joint starts with a motor that holds it.
        self.load = 0.0
        self._things: dict[str, tuple[SceneObject, int]] = {}
        self._table = self._body(
            bullet.createCollisionShape(bullet.GEOM_PLANE, physicsClientId=client)
        )
        self._read()

    def furnish(self, layout: Layout) -> None:
        """Set out the layout. A thing that it describes as before stays where it has got to."""
        self._place(self._table, (0, 0, layout.table.height), (0, 0, 0, 1))
        for joint in range(2):  # The shoulder's capsules may reach into what it is bolted to.
            bullet.setCollisionFilterPair(self._arm, self._table, joint, -1, 0, self._id)
        for name, (thing, body) in list(self._things.items()):
            if layout.objects.get(name) != thing:
                bullet.removeBody(body, self._id)
                del self._things[name]
        for name, thing in layout.objects.items():
            if name not in self._things:
                body = self._body(self._shape(thing), MOVABLE_MASS * (thing.role == "movable"))
                self._place(body, *thing.pose)
                self._things[name] = thing, body

    def add_unlisted(self, thing: SceneObject, stiffness: float | None = None) -> None:
        """Fix a thing in place that no scene lists. It is rigid, or has that `stiffness` [N/m]."""
        body = self._body(self._shape(thing))
        self._place(body, *thing.pose)
        if stiffness:
            softness = {"contactStiffness": stiffness, "contactDamping": stiffness / 200}
            bullet.changeDynamics(body, -1, physicsClientId=self._id, **softness)

    def carry(self, mass: float) -> None:
        """From now on the tool holds this `mass` [kg], at its origin."""
        self.load = mass
        link = len(self._joints)
        bullet.changeDynamics(self._arm, link, mass=max(mass, NO_LOAD), physicsClientId=self._id)

    def contacts(self) -> list[Force]:
        """What the table and the things applied to the arm in the last step."""
        forces = []
        for found in bullet.getContactPoints(bodyA=self._arm, physicsClientId=self._id):
            body, _, point, _, normal, _, pressure, rub, way, other_rub, other_way = found[3:14]
            if pressure:
                force = np.array([pressure, rub, other_rub]) @ [normal, way, other_way]
                forces.append(Force(body, np.array(point), force))
        return forces

    @property
    def fallen(self) -> list[str]:
        """The things that lie on their side."""
        turns = {
            name: bullet.getBasePositionAndOrientation(body, self._id)[1]
            for name, (_, body) in self._things.items()
        }
        upright = np.cos(TOPPLED)
        return [
            name
            for name, turn in turns.items()
            if bullet.getMatrixFromQuaternion(turn)[8] < upright
        ]

    def resist(self, torque: Array) -> None:
        """From now on, oppose each joint's motion with up to `torque`: friction, or brakes."""
        self._control(bullet.VELOCITY_CONTROL, targetVelocities=self._still, forces=torque.tolist())

    def servo(self, position: Array, velocity: Array, torque: Array) -> None:
        """From now on, drive the joints stiffly to a set point with up to `torque`."""
        self._control(
            bullet.POSITION_CONTROL,
            targetPositions=position.tolist(),
            targetVelocities=velocity.tolist(),
            forces=torque.tolist(),
        )

    def drive(self, torque: Array) -> None:
        """Apply joint torques during the next step."""
        self._control(bullet.TORQUE_CONTROL, forces=torque.tolist())

    def push(self, body: int, point: Array, force: Array) -> None:
        """Apply `force` at `point` to a moving body of the arm during the next step."""
        bullet.applyExternalForce(
            self._arm, body, force.tolist(), point.tolist(), bullet.WORLD_FRAME, self._id
        )

    def step(self) -> None:
        """Let one step pass."""
        bullet.stepSimulation(self._id)
        self._read()

    def _read(self) -> None:
        states = bullet.getJointStates(self._arm, self._joints, self._id)
        position, velocity, _, torque = zip(*states, strict=True)
        self.position: Array = np.array(position)
        self.velocity: Array = np.array(velocity)
        self.motor_torque: Array = np.array(torque)

    def _control(self, mode: int, **targets: list[float]) -> None:
        bullet.setJointMotorControlArray(
            self._arm, self._joints, mode, physicsClientId=self._id, **targets
        )

    def _shape(self, thing: SceneObject) -> int:
        half = np.array(thing.size) / 2
        shape = {
            "box": {"shapeType": bullet.GEOM_BOX, "halfExtents": half},
            "cylinder": {
                "shapeType": bullet.GEOM_CYLINDER,
                "radius": half[0],
                "height": 2 * half[2],
            },
            "sphere": {"shapeType": bullet.GEOM_SPHERE, "radius": half[0]},
        }[thing.shape]
        return int(bullet.createCollisionShape(physicsClientId=self._id, **shape))

    def _body(self, shape: int, mass: float = 0.0) -> int:
        body = bullet.createMultiBody(
            mass, shape, useMaximalCoordinates=True, physicsClientId=self._id
        )
        bullet.changeDynamics(body, -1, lateralFriction=0.8, physicsClientId=self._id)
        return int(body)

    def _place(self, body: int, centre: tuple[float, ...], turn: tuple[float, ...]) -> None:
        bullet.resetBasePositionAndOrientation(body, centre, turn, self._id)
