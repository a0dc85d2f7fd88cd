"""The executor, with a real planner and guard, before a controller whose arm is ideal."""

import math
from types import SimpleNamespace

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.execution.executor import TICK, Executor, ExecutorSettings
from rrc_ros.execution.heartbeat import Heartbeat
from rrc_ros.execution.set_point import LATENCY
from rrc_ros.planning.guard import Guard
from rrc_ros.planning.replanner import Replanner
from rrc_ros.reward.task import Task
from rrc_ros.sim import controller
from rrc_ros.tracks import Sighting, TrackSource, placed

FAR = (2.5, 0.0, 0.2)
"""Where a person is out of the way [m]."""
EPOCH = 1.8e9
"""Real stamps are this large, and have few digits to spare."""


class Bench:
    """Unless it is `held` somewhere, the arm is exactly at the controller's set point."""

    def __init__(self, task, distribution="jazzy", **changes):
        self.task, self.now = task, EPOCH
        self.executor = Executor(
            task.arm,
            task.layout,
            task.motion_goal,
            ExecutorSettings(**{"enabled": True, "speed": 1} | changes),
        )
        self.replanner, self.weights = Replanner(task), task.prior_weights
        self.controller = controller.TrajectoryController(task.arm, task.start, distribution)
        self.held, self.torque = None, np.zeros(task.arm.dof)
        self.deaf = self.silent = False
        self.commands, self.jumps, self.trouble = [], [], ""
        self.random = np.random.default_rng(0)
        self.run(TICK)

    @property
    def set_point(self):
        return self.controller.set_point(self.now)[0]

    @property
    def state(self):
        return (
            self.controller.set_point(self.now) if self.held is None else (self.held, 0 * self.held)
        )

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            if not self.silent:
                felt = self.torque, bool(self.torque.any()), self.trouble
                self.executor.on_heartbeat(Heartbeat(self.now, self.now, *self.state, *felt))
            self.executor.tick(self.now)
            request = self.executor.request(self.now)
            if request and not self.replanner.answered(request):
                self.replan()
            self.deliver()
        return self

    def ask(self, name, *arguments):
        getattr(self.executor, name)(self.now, *arguments)
        self.deliver()
        return self

    def replan(self):
        if plan := self.replanner.answer(self.executor.request(self.now), self.weights):
            self.executor.on_plan(plan, self.now)

    def deliver(self):
        if (command := self.executor.take_command(self.now)) is None:
            return
        self.commands.append((self.now, command))
        if not self.deaf:
            arrival = self.now + self.random.uniform(0, LATENCY)
            points = list(map(controller.Point, *command[1:]))
            message = controller.JointTrajectory(self.task.arm.joint_names, points, command.start)
            before = np.array(self.controller.set_point(arrival))
            assert self.controller.receive(message, arrival, *self.state) is None
            self.jumps.append(np.abs(self.controller.set_point(arrival) - before).max())

    def event(self, kind, **fields):
        fields = {"id": "it", "kind": kind, "phase": "onset", "reason": "so"} | fields
        self.executor.on_event(SimpleNamespace(**fields), self.now)
        self.deliver()
        return self

    def assert_within_limits(self):
        arm = self.task.arm
        for _, command in self.commands:
            assert not command.velocities[-1].any()
            assert ((arm.lower <= command.positions) & (command.positions <= arm.upper)).all()
            path = Trajectory(*command[1:])
            times = np.linspace(0, path.end_time, 200)
            assert (np.abs(path.velocity(times)) <= arm.max_velocity).all()
            assert (np.abs(path.acceleration(times)) <= arm.max_acceleration).all()


def changed(task, **keys):
    return Task(task.arm, task.scene.model_copy(update=keys))


class Room(Bench):
    """The tracker reports the person at `place`, at every other tick."""

    place, frame = FAR, 0

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.frame += 1
            if self.place is not None and self.frame % 2:
                self.see(self.place)
            super().run(TICK)
        return self

    def see(self, place, name="person", age=0.0, **rest):
        self.executor.on_sighting(Sighting(name, self.now - age, tuple(place), **rest), self.now)
        self.deliver()

    def walk(self, to, speed=1.0):
        steps = math.ceil(math.dist(self.place, to) / speed / TICK)
        for self.place in np.linspace(self.place, to, steps + 1)[1:]:  # noqa: B020
            self.run(TICK)
        return self

    @property
    def status(self):
        return self.executor.state, self.executor.cause

    @property
    def gap(self):
        layout = placed(self.task.layout, [Sighting("person", 0, tuple(self.place))])
        return Guard(self.task.arm, layout).speed_limit.distances(self.set_point)[0]

    def finish(self):
        while self.executor.state not in ("idle", "fault") and self.frame < 2000:
            self.run(TICK)
        return self.executor.runs


def with_track(task, name="person", thing=None, **source):
    thing = thing or task.scene.objects[name]
    thing = thing.model_copy(update={"track": TrackSource(topic="pose", **source)})
    return changed(task, objects=task.scene.objects | {name: thing})
