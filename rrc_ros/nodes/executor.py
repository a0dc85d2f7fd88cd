"""The executor: the only node that commands the arm."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from rcl_interfaces.msg import SetParametersResult
from rclpy.duration import Duration

from rrc_ros.errors import InputError, RrcError
from rrc_ros.execution.executor import HOLDS, TICK, Executor, ExecutorSettings
from rrc_ros.interface import messages, topics
from rrc_ros.nodes.actions.follow_trajectory import FollowTrajectoryServer
from rrc_ros.nodes.actions.goals import GoToServer, RunTaskServer
from rrc_ros.nodes.actions.server import GoalServer, Workplace
from rrc_ros.nodes.support.base import Health, RrcNode, run
from rrc_ros.nodes.support.controller_probe import ControllerProbe
from rrc_ros.nodes.support.driver_clock import DriverClock
from rrc_ros.nodes.support.frames import Frames
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import fill, interface
from rrc_ros.nodes.support.layout_keeper import LayoutKeeper
from rrc_ros.nodes.support.lock_step import LEAD, ClockLease
from rrc_ros.nodes.support.operation import ArmOperation
from rrc_ros.nodes.support.start_up import StartUp
from rrc_ros.nodes.support.track_feed import TrackFeed
from rrc_ros.reward.task import Task
from rrc_ros.tracks import Sighting

_STATUS_PERIOD = 1.5 * TICK  # Every second heartbeat [s].
_SIMULATED_START, _REAL_START = 30.0, 5.0  # How long a request waits for the other nodes [s].
_FLOAT = "std_msgs/msg/Float64"
_LAST_WORD = 0.5  # How long it waits, as it ends, for the controller to have its hold [s].
_RECHECK = 1.0  # Between readings of the controller's parameters [s].


class ExecutorNode(RrcNode):
    """Paced by the detector's heartbeat, with a timer to notice its absence."""

    def __init__(self) -> None:
        super().__init__("executor")
        self._simulated = self.parameter(
            "simulated", False, "True enables the arm from the start, at full speed."
        )
        defaults = (
            ExecutorSettings(enabled=True, speed=1.0) if self._simulated else ExecutorSettings()
        )
        self._core = core = Executor(
            self.arm,
            self.task.layout,
            self.task.motion_goal,
            self.settings(defaults, changeable=("speed",)),
            first_id=time.time_ns(),
        )
        self._frames = Frames(
            self, lambda: core.stream.beat.position if core.stream else self.task.start
        )
        self._layouts = LayoutKeeper(self, self._frames, self._on_task)
        self._operation = ArmOperation(self, core, self._simulated, self._layouts.on_grip)
        self._start_up = StartUp(self, self._operation, self._simulated)
        self._lease = ClockLease(self)
        self._heard = self._answered = 0.0  # Stamps of heartbeats [s].
        self._driver_clock = DriverClock(self.steady, self.now(), self.on_sim_time)
        self._reported, self._shown = -np.inf, (core.state, core.reason)

        self._command = topics.command(self.arm.profile.driver)
        self._send_command = self.sender(self._command)
        self._send_status = self.sender(topics.STATUS)
        self._send_active_plan = self.sender(topics.ACTIVE_PLAN)
        self._send_stop = self.sender(topics.STOP_REQUEST)
        self._tracks = TrackFeed(self, self._frames, self._driver_clock.now, self._on_sighting)
        self._tracks.follow(self.task.layout)
        self._actions = self._offer_actions()
        # DDS announces them in order, so whoever sends us heartbeats knows where to send events.
        self._events = Inbox(self.listen(topics.CONTACT, self._on_event))
        self._heartbeats = Inbox(self.listen(topics.HEARTBEAT, self._on_heartbeat))
        self.listen(topics.PLAN, self._on_plan)
        self._reminder = self.create_guard_condition(self._answer_heartbeat)
        self._watchdog = self.create_timer(2 * TICK, self._tick)
        self.add_on_set_parameters_callback(self._on_parameters)
        scaling = topics.Topic(self.arm.profile.driver.speed_scaling or "", _FLOAT, "stream")
        self._scalings: Iterable[Any] = self.inbox(scaling) if scaling.name else ()
        self._switches = 0  # Calls of `enable`.
        self._probe = None if self._simulated else ControllerProbe(self)
        self._unfit = ""  # Why the controller is.
        if self._probe:
            core.unfit = self._unfit = "The controller's parameters are being read."
            self._was_read = False
            self._reading: Any = None
            self.create_timer(_RECHECK, self._recheck)

        self.serve(topics.STOP, self._stop)
        self._offer(topics.PAUSE, lambda now, _: core.hold(now, "paused", "the pause service"))
        self._offer(topics.RESUME, lambda now, _: core.resume(now))
        self.serve(topics.START, lambda _: self._order(self._operation.start))
        self.serve(topics.RETURN_TO_START, lambda _: self._order(core.return_to_start))
        self.serve(topics.ENABLE, self._enable)
        self._offer(topics.GUIDE, lambda now, request: core.guide(now, request.data))
        self._offer(topics.WATCH, lambda _, request: setattr(core, "watched", request.data))

    def health(self) -> Health:
        core, values = self._core, {"state": self._core.state, "runs": self._operation.runs}
        if core.state == "fault":
            return Health("ERROR", core.reason, values)
        if not self.count_subscribers(self.resolve_topic_name(self._command.name)):
            return Health("WARN", f"No controller listens on {self._command.name}.", values)
        warning = core.reason or core.trouble(self._driver_clock.now())
        return Health("WARN" if warning else "OK", warning, values)

    def close(self) -> None:
        if self._core.state != "idle":
            self._act(lambda now: self._core.hold(now, "fault", "The executor has ended."))
        self._lease.extend(0.0)
        # A hold that got lost can be sent again only until we have ended.
        self._send_command.publisher.wait_for_all_acked(Duration(seconds=_LAST_WORD))

    def _offer_actions(self) -> list[GoalServer]:
        lent = self._act, self._driver_clock.now, self._settled
        workplace = Workplace(self, self._operation, self._frames, *lent)
        actions, missing = [GoToServer(workplace), RunTaskServer(workplace)], self._layouts.missing
        try:
            actions.append(FollowTrajectoryServer(workplace))
        except InputError as error:
            missing += f" {topics.FOLLOW_TRAJECTORY.name} is not offered. {error}"
        if missing:
            self.get_logger().info(missing.strip())
        return actions

    def _offer(self, service: topics.Service, method: Callable[[float, Any], None]) -> None:
        self.serve(service, lambda request: self._act(lambda now: method(now, request)))

    async def _settled(self) -> None:
        """A real arm must never set off long after it was told to, so there `enable` waits."""
        if self._simulated:
            await self.until(lambda: self._start_up.ready, _SIMULATED_START)
        if self._layouts.move_group:
            await self._layouts.move_group.refresh()

    async def _order(self, deed: Callable[[float], None]) -> str:
        await self._settled()
        return self._act(deed)

    async def _enable(self, request: Any) -> str:
        """Allow motion only under a controller that fits the profile now."""
        self._switches = mine = self._switches + 1
        if request.data and self._probe:
            await self.until(lambda: self._start_up.ready, _REAL_START)
            self._judge(await self._probe.read())
            if mine != self._switches:
                raise RrcError("A later call of `enable` has replaced this one.")
        return self._act(lambda now: self._core.enable(now, request.data))

    def _recheck(self) -> None:
        """Gains can be changed, and a controller loaded anew, at any time."""

        def take(reading: Any) -> None:
            if reading.result() or not self._was_read:  # A late answer changes no verdict.
                self._judge(reading.result())

        if self._probe and (self._reading is None or self._reading.done()):
            self._reading = self._probe.read()
            self._reading.add_done_callback(take)

    def _judge(self, parameters: dict[str, Any] | None) -> None:
        assert self._probe is not None
        finding, self._was_read = self._probe.judge(parameters), bool(parameters)
        words = f"The controller is unfit: {finding.detail}. {finding.remedy}"
        self._unfit = words if finding.verdict == "failed" else ""
        self._core.unfit = self._unfit or self._layouts.trouble

    def _on_parameters(self, parameters: list[Any]) -> Any:
        try:
            for parameter in parameters:
                if parameter.name == "speed":
                    self._core.set_speed(parameter.value)
        except RrcError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _stop(self, _: object) -> str:
        """Hold without waiting for the detector, which reports it in order with what it felt."""
        self._send_stop(messages.header_fields(self._driver_clock.now()))
        return self._act(lambda now: self._core.hold(now, "stopped", "the stop service"))

    def _on_heartbeat(self, message: Any) -> None:
        self._hear(message)
        self._answer_heartbeat()

    def _answer_heartbeat(self) -> None:
        if self._answered == self._heard:
            return
        for event in self._events:  # A stop that has come meanwhile goes before more motion.
            self._on_event(event)
        self._watchdog.reset()
        self._tick()

    def _hear(self, message: Any) -> None:
        beat = messages.read_heartbeat(message)
        self._driver_clock.observe(beat.stamp)
        self._core.on_heartbeat(beat)
        self._heard = beat.stamp

    def _on_event(self, message: Any) -> None:
        # The learner reads an event only once a status has passed it, so one follows at once.
        self._act(lambda now: self._core.on_event(messages.read_event(message), now))

    def _on_sighting(self, sighting: Sighting) -> None:
        self._core.on_sighting(sighting, now := self._catch_up())
        self._publish(now, report=False)

    def _on_task(self, task: Task) -> None:
        self._act(lambda now: self._core.set_scene(task.layout, task.motion_goal, now))
        self._tracks.follow(task.layout)

    def _on_plan(self, message: Any) -> None:
        plan = messages.read_plan(message, self.joints)
        now = self._catch_up()
        self._core.on_plan(plan, now)
        # A plan before our first request means that we are a restart.
        if self._core.plan is plan or plan.error or not self._core.orders:
            self._start_up.call_off()
        if self._core.plan is plan:
            message.header = fill(message.header, messages.header_fields(now))
            self._send_active_plan(message)
        self._publish(now, report=True)

    def _tick(self) -> None:
        self._frames.update()
        self._tracks.poll()
        self._layouts.poll()
        self._core.unfit = self._unfit or self._layouts.trouble
        now, heard = self._catch_up(), self._heard
        for percentage in self._scalings:
            self._core.scaling = min(percentage.data / 100, 1.0) if percentage.data > 0 else 0.0
        runs = self._operation.runs
        self._operation.tick(now)
        self._start_up.tick(now)
        arrived = self._operation.runs > runs  # Its goal must hear of it before a repeat begins.
        self._publish(now, report=arrived or not 0 <= now - self._reported < _STATUS_PERIOD)
        self._answered = heard
        if heard:
            self._lease.extend(heard + LEAD)

    def _act(self, deed: Callable[[float], None]) -> str:
        """Do it now, and say what state that leaves."""
        now = self._catch_up()
        deed(now)
        self._publish(now, report=True)
        return f"The executor is {self._core.state}."

    def _catch_up(self) -> float:
        """Take a heartbeat that still waits, and return the present [s]."""
        for message in self._heartbeats:
            self._hear(message)
            self._reminder.trigger()  # Its own callback will now never come.
        return self._driver_clock.now()

    def _publish(self, now: float, report: bool) -> None:
        core = self._core
        if command := core.take_command(self._driver_clock.now()):
            self._send_command(messages.trajectory_fields(command, self.joints))
        changed = (core.state, core.reason) != self._shown
        self._shown = core.state, core.reason
        if report or changed:
            self._reported = now
            fields = messages.status_fields(core, now) | self._operation.status_fields()
            status = fill(interface(topics.STATUS.type)(), fields)
            if core.cause == "unseen":
                status.reason = " ".join([core.reason, *self._tracks.troubles.values()])
            status.simulated, status.ready = self._simulated, self._start_up.ready
            status.scene, status.session = self._layouts.revision, self.session
            self._send_status(status)
            for action in self._actions:
                action.report(status)
        if changed and core.state in HOLDS:
            self.get_logger().warning(f"Holding ({core.state}): {core.reason}")


def main() -> None:
    run(ExecutorNode)


if __name__ == "__main__":
    main()
