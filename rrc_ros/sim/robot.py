"""A simulated arm: servos, sensors and a trajectory controller around the physics."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from rrc_ros.arrays import Array
from rrc_ros.contact.dynamics import Dynamics
from rrc_ros.reward.task import Task
from rrc_ros.sim.controller import Distribution, JointTrajectory, TrajectoryController
from rrc_ros.sim.gripper import SimulatedGripper
from rrc_ros.sim.hands import Force, Hands
from rrc_ros.sim.makers import maker_of
from rrc_ros.sim.world import PhysicsWorld

LONGEST_STEP = 0.004
"""Of the physics [s]. A slower driver gets several steps to a sample."""

RATED_TORQUE = (5.0, 100.0)
"""The range to which the URDF's effort limits are cut when they scale friction and noise [N m]."""

_POSE_PERIOD = 0.02  # The arm's inertia hardly changes in this time [s].


@dataclass(frozen=True)
class Imperfections:
    """How the arm differs from its model. Torques are shares of each joint's rated torque.

    Attributes:
        mass: The standard deviation of each body's relative error.
        coulomb, viscous: Friction; the second at 1 rad/s.
        offset, noise: Standard deviations of the torque sensors.
        velocity_noise: [rad/s]
        servo_lag: Of a stiff arm behind its set point [s].
    """

    mass: float = 0.01
    coulomb: float = 0.003
    viscous: float = 0.002
    offset: float = 0.002
    noise: float = 0.0005
    velocity_noise: float = 0.0005
    servo_lag: float = 0.036


PERFECT = Imperfections(0, 0, 0, 0, 0, 0, 0)


class SimulatedRobot:
    """An arm at the task's start pose. It is a joint impedance if its profile yields, else stiff.

    Attributes:
        time: Since it was made [s].
        period: Between samples [s].
        position, velocity: As measured [rad], [rad/s], shape (joints,). No angle wraps.
        torque: As measured, with gravity and the sign of inverse dynamics [N m], shape (joints,).
        set_point: The controller's position [rad] and velocity [rad/s].
        forces: What the hands apply, which only a simulated wrist sensor may read.
        braked: Whether its brakes are closed.
        gripper: None if the profile has none.
    """

    def __init__(
        self,
        task: Task,
        seed: int = 0,
        distribution: Distribution = "jazzy",
        imperfections: Imperfections = Imperfections(),
    ) -> None:
        self.arm = arm = task.arm
        profile, self.random = arm.profile, np.random.default_rng(seed)
        self.time, self.period = 0.0, 1 / profile.driver.rate
        self._steps = math.ceil(self.period / LONGEST_STEP)
        self._step = self.period / self._steps
        self.dynamics = Dynamics(arm)
        errors = 1 + imperfections.mass * self.random.standard_normal(arm.dof)
        inertias = [
            pin.Inertia(body.mass * error, body.lever, body.inertia * error)
            for body, error in zip(self.dynamics.model.inertias[1:], errors, strict=True)
        ]
        self.world = PhysicsWorld(arm, inertias, task.start, self._step)
        self.world.furnish(task.layout)
        self.hands = Hands(arm)
        self.gripper: SimulatedGripper | None = None
        if (gripper := profile.gripper) is not None:
            given = task.layout.fingers
            spread = profile.locked.get(gripper.joint, gripper.open) if given is None else given
            self.gripper = SimulatedGripper(gripper, self.world, spread)
        maker = maker_of(profile)
        self._wraps, self._lag = maker.wraps, imperfections.servo_lag + profile.driver.command_lag
        self.controller = TrajectoryController(
            arm, task.start, distribution, profile.compliance.yields, maker.path_tolerance
        )
        self._rated: Array = arm.model.effortLimit.copy()
        scale = np.clip(self._rated, *RATED_TORQUE)
        self._coulomb, self._viscous = imperfections.coulomb * scale, imperfections.viscous * scale
        self._offset = imperfections.offset * scale * self.random.standard_normal(arm.dof)
        self._noise = np.array(
            [imperfections.noise * scale, imperfections.velocity_noise + 0 * scale]
        )
        self._stiffness = profile.per_joint(profile.compliance.stiffness)
        self._wanted_damping = np.diag(profile.per_joint(profile.compliance.damping))
        self._damping, self._damped_at = self._wanted_damping, -np.inf
        self._data = self.dynamics.model.createData()
        self.position, self.velocity = task.start, np.zeros(arm.dof)
        self.torque = self.dynamics.gravity(task.start)
        self.set_point = self.position, self.velocity
        self.forces: list[Force] = []
        self.brake(False)

    def command(self, command: JointTrajectory) -> str | None:
        """Give the controller a command, stamped on `time`. Return why it is rejected, or None."""
        if self.braked:
            return "the arm is stopped"
        return self.controller.receive(
            command, self.time, self.reported(self.position), self.velocity
        )

    def reported(self, position: Array) -> Array:
        """`position` [rad] as the driver and its controller have it."""
        return (position + np.pi) % (2 * np.pi) - np.pi if self._wraps else position

    def brake(self, closed: bool) -> None:
        """Close or open the brakes. Either way the trajectory is lost, as on a real arm."""
        self.braked = closed
        self.world.resist(2 * self._rated if closed else self._coulomb)
        self._servo = self.world.position
        self.controller.hold(self.reported(self._servo))

    def step(self) -> None:
        """Let one `period` pass."""
        world, total = self.world, 0.0 * self.torque
        for _ in range(self._steps):
            self.time += self._step
            self.forces = self.hands.forces(world.position, self.time, self._step)
            for force in self.forces:
                world.push(*force)
            self.set_point = self.controller.update(self.time, self.reported(world.position))
            total += self._actuate(*self.set_point)
        if self.gripper:
            self.gripper.step(self.period)
        noise = self._noise * self.random.standard_normal(self._noise.shape)
        self.position, self.velocity = world.position, world.velocity + noise[1]
        self.torque = (
            total / self._steps + self.dynamics.friction(world.velocity) + self._offset + noise[0]
        )

    def _actuate(self, position: Array, velocity: Array) -> Array:
        """Step the physics toward a set point; return the torque that the sensors carry."""
        world = self.world
        if self.braked:
            world.step()
            return world.motor_torque
        viscous = self._viscous * world.velocity
        if not self.arm.profile.compliance.yields:
            if self._wraps:
                position = self.arm.nearest_turn(position, self._servo)
            change = (position - self._servo) * self._step / (self._lag + self._step)
            world.servo(self._servo, change / self._step, self._rated)
            self._servo = self._servo + change
            world.step()
            dry = self._coulomb * np.tanh(world.velocity / 0.01)
            return np.asarray(world.motor_torque + dry + viscous)
        spring = self._stiffness * self.controller.error(position, self.reported(world.position))
        torque: Array = spring + self._stable_damping() @ (velocity - world.velocity)
        torque += self.dynamics.gravity(world.position)
        torque = np.maximum(np.minimum(torque, self._rated), -self._rated)
        world.drive(torque - viscous)
        world.step()
        return torque  # PyBullet reports no motor torque in this mode.

    def _stable_damping(self) -> Array:
        """The damping of an implicit step [N m s/rad]; a light link would overshoot otherwise."""
        if self.time - self._damped_at > _POSE_PERIOD:
            mass = pin.crba(self.dynamics.model, self._data, self.world.position)
            wanted = self._wanted_damping
            self._damping = mass @ np.linalg.solve(mass + self._step * wanted, wanted)
            self._damped_at = self.time
        return self._damping
