"""Speed and memory of `rrc infer` on long 1 kHz bags."""

from __future__ import annotations

import json
import os
import struct
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rrc_ros.arm.model import load_arm
from rrc_ros.bags.bag import Bag
from rrc_ros.bags.recorded import ROBOT
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.bags.wire import deserialize, serialize
from rrc_ros.bags.writer import BagWriter
from rrc_ros.cli.options import terminal
from rrc_ros.errors import RrcError
from rrc_ros.interface import messages, topics
from rrc_ros.interface.topics import JOINT_STATE
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.teaching.learner import Learner

_STAMP = struct.Struct("<iI")  # Of the header with which a message begins, after 4 bytes.
# The peak memory that the kernel reports to a parent can be the parent's own, so the child tells.
_REPORTING = """
import atexit, sys
atexit.register(lambda: sys.stderr.write(open("/proc/self/status").read()))
from rrc_ros.cli.main import main
main()
"""


class Measure(NamedTuple):
    """One run of `rrc infer`: [s], [s], [s], [MB], and the pieces of feedback that it learned."""

    recorded: float
    wall: float
    cpu: float
    memory: float
    feedback: int


def run(minutes: float = 6.0) -> dict[str, float]:
    """Infer from the raw torques of a bag of `minutes`, and of one ten times as long."""
    console, measures = terminal(True), []
    with TemporaryDirectory() as folder:
        lap = Path(folder, "lap")
        seconds, taught = _simulate_lap(lap)
        laps = max(1, round(60 * minutes / seconds))
        for count in (laps, 10 * laps):
            bag = Path(folder, f"laps-{count}")
            _repeat(lap, bag, count, seconds)
            measure = _infer(bag, count * seconds)
            console.print(
                f"{measure.recorded / 60:.1f} min: {measure.wall:.1f} s ({measure.cpu:.1f} s of "
                f"CPU), {measure.memory:.0f} MB, {measure.feedback} pieces of feedback"
            )
            if not 0 < count * taught <= measure.feedback:
                raise RrcError(f"The bag holds {count * taught} pieces of feedback.")
            measures.append(measure)
    short, long = measures
    return {
        "realtime_factor": min(each.recorded / each.wall for each in measures),
        "time_growth_10x": long.wall / short.wall,
        "memory_growth_10x": long.memory / short.memory,
        "peak_memory_mb": long.memory,
    }


def _simulate_lap(folder: Path) -> tuple[float, int]:
    """Record a run that a person corrects, and the way back. Its length [s] and its feedback."""
    task = Task(load_arm("panda"), load_scene("tabletop"))
    learner, person = Learner(task), Person(task, task.weights({"laptop": 8, "cup": 3}))
    with BagRecorder(folder, task) as recorder:
        simulation = Simulation(learner, person, recorder=recorder)
        simulation.run()
        simulation.loop.executor.return_to_start(simulation.driver.now)
        while simulation.loop.executor.state != "idle":
            simulation.step()
        for _ in range(50):  # It comes to rest.
            simulation.step()
    return simulation.robot.time, len(learner.updates)


def _repeat(lap: Path, folder: Path, count: int, seconds: float) -> None:
    """Write the lap `count` times, with later stamps and new plan ids."""
    source, writer, joints = Bag(lap), BagWriter(folder), load_arm("panda").joint_names
    once, repeated = (ROBOT, topics.SCENE), (topics.ACTIVE_PLAN, topics.STATUS, topics.STOP_REQUEST)
    known = {source.find(topic.name, topic.type): topic for topic in (*once, *repeated)}
    known |= {
        name: topics.Topic(name, JOINT_STATE, "events") for name in source.of_type(JOINT_STATE)
    }
    records = [(known[t.name], t, arrival, data) for t, arrival, data in source.records(known)]
    for index in range(count):
        delay = index * round(seconds * 1e9)
        for topic, stored, arrival, data in records:
            if topic == topics.STATUS:
                report = messages.read_progress(deserialize(stored, data))
                fields = messages.progress_fields(replace(report, plan=report.plan + delay))
                data = serialize(topic.type, fields)
            elif topic == topics.ACTIVE_PLAN:
                plan = messages.read_plan(deserialize(stored, data), joints)
                fields = messages.plan_fields(replace(plan, id=plan.id + delay), joints, 0.0)
                data = serialize(topic.type, fields)
            if topic not in once:
                stamp = _STAMP.pack(*divmod(arrival + delay, 10**9))
                writer.write(topic, arrival + delay, data[:4] + stamp + data[12:])
            elif index == 0:
                writer.write(topic, arrival, data)
    writer.close()


def _infer(bag: Path, recorded: float) -> Measure:
    """The whole command, start-up included, in a process of its own."""
    command = [sys.executable, "-c", _REPORTING, "infer", str(bag), "--from", "torques", "--json"]
    began, spent = time.perf_counter(), sum(os.times()[2:4])
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    wall, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - spent
    if result.returncode:
        raise RrcError(result.stderr)
    kilobytes = int(result.stderr.rpartition("VmHWM:")[2].split()[0])
    feedback = len(json.loads(result.stdout)["feedback"])
    return Measure(recorded, wall, cpu, kilobytes / 1024, feedback)
