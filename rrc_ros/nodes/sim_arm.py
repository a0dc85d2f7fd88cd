"""The simulated arm, which looks like the driver in its profile."""

from __future__ import annotations

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor

from rrc_ros.errors import RrcError
from rrc_ros.execution.gripper import GripperCommand
from rrc_ros.interface import topics
from rrc_ros.interface.messages import flat_fields, read_flat, read_time, time_fields
from rrc_ros.nodes.support.base import Health, RrcNode, run
from rrc_ros.nodes.support.grips import read_grip
from rrc_ros.nodes.support.interfaces import CLOCK
from rrc_ros.nodes.support.lock_step import ClockLeases
from rrc_ros.nodes.support.sim_outlets import Outlets, offer_controller_parameters
from rrc_ros.nodes.support.sim_tracker import SimulatedTracker
from rrc_ros.reward.task import Task
from rrc_ros.sim.controller import JointTrajectory, Point
from rrc_ros.sim.driver import SimulatedDriver, SimulatorSettings
from rrc_ros.sim.robot import SimulatedRobot

_CLOCK_START, _CLOCK_PERIOD = 100.0, 0.01  # [s]
_NAP = 0.002  # The least sleep, so that waking costs less than the physics [s].
_CHORES = 0.02  # Between looks at services and timers [s].
_BURST = 0.05  # The most simulated time between two looks at commands [s].
_LONGEST_STALL = 1.0  # Time lost beyond this is skipped, as a real arm's samples would be [s].


class SimArmNode(RrcNode):
    """Keeps PyBullet in step with the wall clock.

    With `use_sim_time` it is the `/clock`, and falls behind rather than leave a node behind.
    """

    def __init__(self) -> None:
        super().__init__("sim_arm")
        settings = self.settings(SimulatorSettings())
        self._robot = SimulatedRobot(self.task, settings.seed, settings.distribution)
        self._driver = driver = SimulatedDriver(self._robot, deliver_stops=settings.deliver_stops)
        self._outlets = Outlets(self)
        offer_controller_parameters(self)
        self._commands = self.inbox(topics.command(self.arm.profile.driver))
        self._hands, self._drags = self.inbox(topics.HANDS), self.inbox(topics.DRAG)
        self._leases = ClockLeases(self)
        self._faults = self.inbox(topics.FAULT)
        self.serve(topics.PRESS_STOP, lambda _: self._press(True))
        self.serve(topics.RELEASE_STOP, lambda _: self._press(False))
        self._grips, self._send_fingers = (
            self.inbox(topics.GRIPPER),
            self.sender(topics.GRIPPER_STATE),
        )
        self._tracker = SimulatedTracker(self, self._robot.world, settings.seed)
        self.follow_scene(self._on_task)
        simulated = self.on_sim_time
        self._send_clock = self.sender(CLOCK) if simulated else None
        driver.epoch = _CLOCK_START if simulated else self.now()
        self._origin, self._clocked = time.monotonic(), 0.0
        self._samples = self._rejected = 0
        self._objection: str | None = None

    def spin(self, executor: SingleThreadedExecutor) -> None:
        """Poll: a timer for each step would cost more than the step."""
        chores_done = 0.0
        while self.running:
            limit = self._leases.limit(self._driver.now)  # First: its commands were sent before it.
            try:
                self._listen()
            except RrcError as error:
                self.get_logger().warning(str(error), throttle_duration_sec=1.0)
            self._catch_up(limit)
            self._tracker.update(self._driver.now)
            if time.monotonic() - chores_done > _CHORES:
                chores_done = time.monotonic()
                executor.spin_once(timeout_sec=0)
                if (gripper := self._robot.gripper) and gripper.state.command:
                    self._send_fingers(flat_fields(gripper.state))
            if (early := self._robot.period - self._behind()) > 0 or self._driver.now >= limit:
                time.sleep(max(early, _NAP))

    def health(self) -> Health:
        behind = self._behind()
        values = {
            "samples": self._samples,
            "stamp": self._driver.now,
            "rejected_commands": self._rejected,
            "behind_ms": f"{1000 * behind:.1f}",
        }
        if behind > _BURST + self._robot.period:
            return Health("WARN", "The simulation cannot keep real time.", values)
        return Health(values=values)

    def _on_task(self, task: Task) -> None:
        self._robot.world.furnish(task.layout)
        self._tracker.follow(task.layout)

    def _behind(self) -> float:
        return time.monotonic() - self._origin - self._robot.time

    def _catch_up(self, limit: float) -> None:
        """Step toward the wall clock's time, but not past `limit` [s]."""
        driver, period = self._driver, self._robot.period
        if self._send_clock:  # Time that is lost stays lost.
            self._origin += max(self._behind() - _CLOCK_PERIOD - period, 0)
        elif (behind := self._behind()) > _LONGEST_STALL:
            driver.epoch += behind
            self._origin += behind
            return
        for _ in range(int(min(self._behind(), _BURST + period) / period)):
            if driver.now >= limit:
                break
            report = driver.step()
            self._outlets.publish(driver.now, report)
            self._samples += report is not None
        passed = abs(driver.now - self._clocked)
        if self._send_clock and (passed >= _CLOCK_PERIOD or (passed and driver.now >= limit)):
            self._clocked = driver.now
            self._send_clock({"clock": time_fields(driver.now)})

    def _listen(self) -> None:
        for message in self._commands:
            objection = self._driver.command(_command(message))
            self._rejected += objection is not None
            if objection and objection != self._objection:
                # Like the real controller, it tells the sender nothing.
                self.get_logger().error(f"Rejected a trajectory: {objection}.")
            self._objection = objection
            self._tracker.set_off()
        for message in self._grips:
            if self._robot.gripper:
                self._robot.gripper.command(read_flat(GripperCommand, message))
        hands, now = self._robot.hands, self._robot.time
        for message in self._hands:
            hands.hold(list(map(read_grip, message.grips)), now)
        for message in self._drags:
            hands.hold([read_grip(message)] if message.active else [], now)
        for message in self._faults:
            self._driver.inject(message.data)

    def _press(self, pressed: bool) -> str:
        self._driver.press_stop(pressed)
        return "The brakes are closed." if pressed else "The brakes are open."


def _command(message: Any) -> JointTrajectory:
    points = [
        Point(read_time(p.time_from_start), p.positions, p.velocities, p.accelerations, p.effort)
        for p in message.points
    ]
    return JointTrajectory(message.joint_names, points, read_time(message.header.stamp))


def main() -> None:
    run(SimArmNode)


if __name__ == "__main__":
    main()
