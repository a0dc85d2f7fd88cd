"""The arm, the table and the things on it, in PyBullet."""

from __future__ import annotations

import weakref
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pinocchio as pin

from rrc_ros.arm.meshes import unpack
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.geometry.body import furniture
from rrc_ros.geometry.layout import Layout, Quaternion, SceneObject
from rrc_ros.settings import Vector3
from rrc_ros.sim.description import NO_LOAD, describe, write_obj
from rrc_ros.sim.engine import bullet, joint_indices
from rrc_ros.sim.fingers import Fingers
from rrc_ros.sim.hands import Force

MOVABLE_MASS = 0.3
"""Of a movable or gripped thing that states no `mass` [kg]."""

TOPPLED = np.radians(45)
"""A thing that leans further has fallen."""

ABYSS = 20.0
"""With no table, what falls comes to rest this far down [m]."""

SHOULDER = 2
"""So many of the arm's first bodies may reach into the table that it is bolted to."""

SUNK = 0.001
"""A deeper overlap than PyBullet's own margin [m]."""


class PhysicsWorld:
    """Rigid-body physics and nothing else. Everything is in the base frame, in SI units.

    Args:
        inertias: The arm's true ones, for each moving body in its frame.
        step: Of the integration [s].

    Attributes:
        position, velocity: Of the joints, shape (joints,). Continuous joints do not wrap.
        motor_torque: What the last step's `servo` or `resist` applied, shape (joints,).
        load: The mass that `carry` has fixed to the tool [kg].
        fingers: Those of the profile's gripper, once `free_fingers` has let them move.
    """

    def __init__(self, arm: Arm, inertias: list[pin.Inertia], position: Array, step: float) -> None:
        self._id = client = bullet.connect(bullet.DIRECT)
        weakref.finalize(self, bullet.disconnect, client)
        bullet.setGravity(*arm.profile.gravity, physicsClientId=client)
        bullet.setTimeStep(step, physicsClientId=client)
        self._model, self._inertias = arm, inertias
        self._joints, self._still = list(range(arm.dof)), [0.0] * arm.dof
        self.position, self.velocity, self.load = position, np.zeros(arm.dof), 0.0
        self._things: dict[str, tuple[SceneObject, int]] = {}
        self._ghosts: set[int] = set()
        self.fingers: Fingers | None = None
        self._resistance, self._held = np.zeros(arm.dof), ""
        self._load_arm(None)
        self._table = self._body(
            bullet.createCollisionShape(bullet.GEOM_PLANE, physicsClientId=client)
        )
        self._furniture = list(map(self._add, furniture(arm).values()))
        self._read()

    def furnish(self, layout: Layout) -> None:
        """Set out the layout. A thing that it describes as before stays where it has got to.

        So does one that the gripper has taken or let go: only the fingers move it.
        What is put where the arm is does not strike it: it is solid once they have come apart.
        """
        fresh = list(self._furniture)
        if layout.fingers != self._spread and not self.fingers:
            self._reload_arm(layout.fingers)
            fresh += [body for _, body in self._things.values()]
        height = layout.table.height if layout.table else -ABYSS
        self._place(self._table, (0, 0, height), (0, 0, 0, 1))
        self._spare_the_shoulder()
        before, self._held = self._held, layout.held.name if layout.held else ""
        for name, (thing, body) in list(self._things.items()):
            if name in layout.objects and name in (before, self._held):
                if not before and not _mass(thing):
                    body = self._unfix(thing, body)
                self._things[name] = layout.objects[name], body
            elif layout.objects.get(name) != thing:
                self._ghosts.discard(body)
                fresh = [other for other in fresh if other != body]
                self._collide(body, True)  # PyBullet will use its number again.
                bullet.removeBody(body, self._id)
                del self._things[name]
        for name, thing in layout.objects.items():
            if name not in self._things:
                self._things[name] = thing, self._add(thing)
                fresh.append(self._things[name][1])
        for body in fresh:
            self._collide(body, not self._overlaps(body))

    def free_fingers(self, position: float) -> Fingers:
        """Make the gripper's fingers links of their own, with its leading joint at `position`."""
        self.fingers = Fingers(self._model, self._id)
        self._reload_arm(self._spread)
        self.fingers.mount(self._arm, position)
        self._spare_the_shoulder()
        for body in (*self._furniture, *(body for _, body in self._things.values())):
            self._collide(body, not self._overlaps(body))
        return self.fingers

    def move(self, name: str, position: Vector3, orientation: Quaternion | None = None) -> None:
        """Put the centre of a thing or a person at `position` [m]. By default it does not turn."""
        thing, body = self._things[name]
        self._place(body, position, orientation or thing.pose[1])

    def pose(self, name: str) -> tuple[Vector3, Quaternion]:
        """Where the centre of a thing really is [m], and how it is turned."""
        position, turn = bullet.getBasePositionAndOrientation(self._things[name][1], self._id)
        return position, turn

    def touched(self, by: str = "") -> set[str]:
        """What the arm, or the thing named `by`, touches: objects by name, and the "table"."""
        bodies = {name: body for name, (_, body) in self._things.items()}
        own = bodies.pop(by) if by else self._arm
        found = set()
        for name, body in [*bodies.items(), ("table", self._table)]:
            points = bullet.getClosestPoints(own, body, 0.0, physicsClientId=self._id)
            if any(by or body != self._table or point[3] >= SHOULDER for point in points):
                found.add(name)
        return found

    def add_unlisted(self, thing: SceneObject, stiffness: float | None = None) -> None:
        """Fix a thing in place that no scene lists. It is rigid, or has that `stiffness` [N/m]."""
        body = self._add(thing.model_copy(update={"role": "obstacle", "mass": None}))
        if stiffness:
            softness = {"contactStiffness": stiffness, "contactDamping": stiffness / 200}
            bullet.changeDynamics(body, -1, physicsClientId=self._id, **softness)

    def carry(self, mass: float) -> None:
        """From now on the tool holds this `mass` [kg], at its origin."""
        self.load = mass
        link = self._links["grasp"]
        bullet.changeDynamics(self._arm, link, mass=max(mass, NO_LOAD), physicsClientId=self._id)

    def contacts(self) -> list[Force]:
        """What the table and the things applied in the last step. Fingers are of the last body."""
        forces = []
        for found in bullet.getContactPoints(bodyA=self._arm, physicsClientId=self._id):
            body, _, point, _, normal, _, pressure, rub, way, other_rub, other_way = found[3:14]
            if pressure:
                force = np.array([pressure, rub, other_rub]) @ [normal, way, other_way]
                forces.append(Force(min(body, self._joints[-1]), np.array(point), force))
        return forces

    @property
    def fallen(self) -> list[str]:
        """The things that lie on their side."""
        up = {name: bullet.getMatrixFromQuaternion(self.pose(name)[1])[8] for name in self._things}
        return [name for name in up if up[name] < np.cos(TOPPLED)]

    def resist(self, torque: Array) -> None:
        """From now on, oppose each joint's motion with up to `torque`: friction, or brakes."""
        self._resistance = torque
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
        for body in [body for body in self._ghosts if not self._overlaps(body)]:
            self._collide(body, True)

    def _reload_arm(self, spread: float | None) -> None:
        bullet.removeBody(self._arm, self._id)
        self._load_arm(spread)

    def _load_arm(self, spread: float | None) -> None:
        client, self._spread = self._id, spread
        moving = self.fingers.joints if self.fingers else ()
        with TemporaryDirectory() as folder:
            path = Path(folder, "arm.urdf")
            urdf = describe(self._model, self._inertias, spread, path.parent, moving)
            path.write_text(urdf, "utf-8")
            # Without the first, inertias are made up from the geometry.
            flags = bullet.URDF_USE_INERTIA_FROM_FILE | bullet.URDF_USE_IMPLICIT_CYLINDER
            flags |= bullet.URDF_IGNORE_VISUAL_SHAPES
            self._arm = bullet.loadURDF(
                str(path), useFixedBase=True, flags=flags, physicsClientId=client
            )
        self._links = joint_indices(self._arm, client)
        # The default damping is a torque that no model of the arm has.
        bullet.changeDynamics(
            self._arm, -1, linearDamping=0, angularDamping=0, physicsClientId=client
        )
        for joint, state in enumerate(zip(self.position, self.velocity, strict=True)):
            bullet.resetJointState(self._arm, joint, *state, physicsClientId=client)
        self.resist(self._resistance)  # Each joint starts with a motor that holds it.
        if self.load:
            self.carry(self.load)

    def _spare_the_shoulder(self) -> None:
        for joint in range(SHOULDER):
            bullet.setCollisionFilterPair(self._arm, self._table, joint, -1, 0, self._id)

    def _overlaps(self, body: int) -> bool:
        """Whether a body beyond the arm's first does, which may turn inside its mount."""
        found = bullet.getClosestPoints(self._arm, body, 0.0, physicsClientId=self._id)
        return any(point[3] > 0 and point[8] < -SUNK for point in found)

    def _collide(self, body: int, solid: bool) -> None:
        (self._ghosts.discard if solid else self._ghosts.add)(body)
        for joint in self._links.values():
            met = solid and (joint > 0 or body not in self._furniture)
            bullet.setCollisionFilterPair(self._arm, body, joint, -1, met, self._id)

    def _add(self, thing: SceneObject) -> int:
        body = self._body(self._shape(thing), _mass(thing))
        self._place(body, *thing.pose)
        return body

    def _unfix(self, thing: SceneObject, body: int) -> int:
        """Replace the body of a thing that states no mass, and has been gripped all the same."""
        centre, turn = bullet.getBasePositionAndOrientation(body, self._id)
        bullet.removeBody(body, self._id)
        return self._add(thing.at(centre, turn).model_copy(update={"mass": MOVABLE_MASS}))

    def _read(self) -> None:
        states = bullet.getJointStates(self._arm, self._joints, self._id)
        position, velocity, _, torque = zip(*states, strict=True)
        self.position, self.velocity = np.array(position), np.array(velocity)
        self.motor_torque: Array = np.array(torque)

    def _control(self, mode: int, **targets: list[float]) -> None:
        bullet.setJointMotorControlArray(
            self._arm, self._joints, mode, physicsClientId=self._id, **targets
        )

    def _shape(self, thing: SceneObject) -> int:
        if thing.triangles:
            # PyBullet can move only a convex mesh, so a movable one counts as its hull.
            flags = bullet.GEOM_FORCE_CONCAVE_TRIMESH * (not _mass(thing))
            with TemporaryDirectory() as folder:
                write_obj(file := Path(folder, "thing.obj"), unpack(thing.triangles))
                keys = {"fileName": str(file), "flags": flags, "physicsClientId": self._id}
                return int(bullet.createCollisionShape(bullet.GEOM_MESH, **keys))
        half = thing.half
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


def _mass(thing: SceneObject) -> float:
    """[kg]; 0 for what is fixed in place."""
    return thing.mass or MOVABLE_MASS * (thing.role == "movable")
