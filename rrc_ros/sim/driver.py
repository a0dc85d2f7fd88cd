"""A simulated arm as its maker's driver would show it, faults included."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin
from pydantic import Field

from rrc_ros.arm.profile import Status, StopSignal
from rrc_ros.arrays import Array
from rrc_ros.contact.dynamics import require_masses
from rrc_ros.contact.observer import blend
from rrc_ros.contact.wrench import WrenchFrames
from rrc_ros.errors import InputError
from rrc_ros.settings import Settings
from rrc_ros.sim.controller import Distribution, JointTrajectory
from rrc_ros.sim.hands import Force
from rrc_ros.sim.makers import maker_of
from rrc_ros.sim.robot import SimulatedRobot

FAULTS = ("none", "silent", "frozen", "nan", "clock_jump", "deaf")

CLOCK_JUMP = -5.0
"""[s]"""

ESTIMATE_LAG = 1 / (2 * math.pi * 30)
"""The least of the low-pass on a driver's own estimate of external torque [s]."""

AMPERES_PER_TORQUE = 0.1
"""Where `effort` is motor current [A / N m]."""

WRENCH_NOISE = np.repeat([0.3, 0.01], 3)
"""Of a wrist sensor's force [N] and torque [N m]."""


class SimulatorSettings(Settings):
    """The simulator node's parameters."""

    seed: int = Field(default=0, ge=0, description="Of the model error and the sensor noise.")
    distribution: Distribution = Field(
        default="jazzy", description="Whose trajectory controller it has: humble, jazzy or rolling."
    )
    deliver_stops: bool = Field(
        default=False, description="Let Franka's or KUKA's driver report a stop before it fails."
    )


class Report(NamedTuple):
    """What the driver publishes in one cycle.

    Attributes:
        stamp: [s]
        names, position, velocity, effort: The fields of its `JointState`.
        felt: What goes on the profile's `effort.topic`, or None: joint torques, or a wrench.
        signals: The value of each of the profile's stop signals.
    """

    stamp: float
    names: tuple[str, ...]
    position: Array
    velocity: Array
    effort: Array
    felt: Array | None
    signals: dict[StopSignal, Status]


class SimulatedDriver:
    """Presents a robot with the signs, sensors and stop behaviour that its profile states.

    Args:
        epoch: The stamp at the robot's time 0 [s].
        deliver_stops: Let a driver that a stop usually kills report it in time.
    """

    def __init__(
        self, robot: SimulatedRobot, epoch: float = 0.0, deliver_stops: bool = False
    ) -> None:
        self.robot, self.epoch, self._profile = robot, epoch, robot.arm.profile
        require_masses(robot.arm, robot.dynamics)
        self._sensor = WrenchFrames(robot.arm) if self._profile.effort.kind == "wrench" else None
        self._maker = maker = maker_of(self._profile)
        self._loses_stops = maker.loses_stops and not deliver_stops
        self._names = (*maker.gripper, *robot.arm.joint_names)
        self._fault = "none"
        self._torque, self._external = robot.torque, 0 * robot.torque
        self._velocity = robot.velocity
        self._data = robot.arm.model.createData()
        self._signals = self._read_signals()
        self._last = self._measure()

    @property
    def now(self) -> float:
        """The driver's clock [s]."""
        return self.epoch + self.robot.time

    def command(self, command: JointTrajectory) -> str | None:
        """Pass a command to the controller. Return why it is not followed, or None."""
        if self._fault == "deaf":
            return "the controller is not active"
        stamp = command.stamp and command.stamp - self.epoch
        return self.robot.command(JointTrajectory(command.joint_names, command.points, stamp))

    def press_stop(self, pressed: bool = True) -> None:
        """Press or release the arm's own stop button."""
        self.robot.brake(pressed)
        if self._loses_stops:
            lost = "frozen" if self.robot.controller.distribution == "humble" else "silent"
            self.inject(lost if pressed else "none")
        self._signals = self._read_signals()

    def inject(self, fault: str) -> None:
        """Have `fault` until the next call. A clock jumps once, and stays shifted."""
        if fault not in FAULTS:
            raise InputError(f"No fault {fault!r}; choose from {', '.join(FAULTS)}.")
        self._fault = fault
        self.epoch += CLOCK_JUMP * (fault == "clock_jump")

    def step(self) -> Report | None:
        """Run one cycle. None while the driver is silent."""
        self.robot.step()
        report = self._measure()
        if self._fault == "silent":
            return None
        if self._fault == "frozen":
            return self._last._replace(stamp=report.stamp)
        self._last = report
        if self._fault == "nan":
            felt = None if report.felt is None else report.felt * np.nan
            return report._replace(effort=report.effort * np.nan, felt=felt)
        return report

    def _read_signals(self) -> dict[StopSignal, Status]:
        return {s: self._maker.reading(s, self.robot.braked) for s in self._profile.stops}

    def _measure(self) -> Report:
        robot, maker, source = self.robot, self._maker, self._profile.effort
        self._torque = self._low_pass(self._torque, robot.torque, source.lag)
        self._acceleration = (robot.world.velocity - self._velocity) / robot.period
        self._velocity = robot.world.velocity
        if self._sensor:
            effort = AMPERES_PER_TORQUE * self._torque
            felt = source.sign * self._wrench(self._sensor)
        else:
            felt = source.sign * (self._torque if source.kind == "torque" else self._estimate())
            effort = self._torque if source.topic else felt
        position, velocity = robot.reported(robot.position), robot.velocity
        if maker.gripper:
            idle = np.zeros(len(maker.gripper))
            position, velocity = np.append(idle, position), np.append(idle, velocity)
            effort = np.append(idle * np.nan, effort)
        felt_apart = felt if source.topic else None
        return Report(self.now, self._names, position, velocity, effort, felt_apart, self._signals)

    def _estimate(self) -> Array:
        """The person's torque as the driver reckons it, from its own imperfect model [N m]."""
        robot = self.robot
        needed = robot.dynamics.torque(robot.position, self._velocity, self._acceleration)
        missing = needed - robot.torque
        lag = max(self._profile.effort.lag, ESTIMATE_LAG)
        self._external = self._low_pass(self._external, missing, lag)
        return self._external

    def _wrench(self, sensor: WrenchFrames) -> Array:
        """What a wrist sensor reads, in the profile's frame. It misses forces on the links."""
        robot = self.robot
        wrench: Array = WRENCH_NOISE * robot.random.standard_normal(6)
        for body, point, force in (*robot.forces, *robot.world.contacts(), *self._load()):
            if body == robot.arm.dof - 1:
                wrench += sensor.reading(robot.position, pin.Force(force, np.cross(point, force)))
        return wrench

    def _load(self) -> list[Force]:
        """The weight of what the tool carries, less what accelerates it."""
        robot, arm = self.robot, self.robot.arm
        if not robot.world.load:
            return []
        model, frame = arm.model, arm.model.getFrameId(self._profile.tool.link)
        pin.forwardKinematics(model, self._data, robot.position, self._velocity, self._acceleration)
        tool = pin.updateFramePlacement(model, self._data, frame).translation.copy()
        moving = pin.getFrameClassicalAcceleration(
            model, self._data, frame, pin.LOCAL_WORLD_ALIGNED
        )
        return [
            Force(arm.dof - 1, tool, robot.world.load * (self._profile.gravity - moving.linear))
        ]

    def _low_pass(self, old: Array, new: Array, lag: float) -> Array:
        return old + blend(self.robot.period, lag) * (new - old) if lag else new
