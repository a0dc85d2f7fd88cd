"""One simulated lesson, recorded; and other people's bags, written with another library."""

import json
from types import SimpleNamespace

import pytest
import typer
from rosbags import rosbag2
from typer.testing import CliRunner

from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.bags.recording import read_samples
from rrc_ros.bags.wire import definition, serialize
from rrc_ros.cli.infer import infer
from rrc_ros.interface.messages import header_fields
from rrc_ros.interface.topics import JOINT_STATE
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner


@pytest.fixture(scope="session")
def lesson(tabletop, tmp_path_factory):
    """Five seconds of the task, with a push at 2 s and the stop button at 4 s."""
    path, learner = tmp_path_factory.mktemp("records") / "lesson", Learner(tabletop, seed=3)
    arm = tabletop.arm
    with BagRecorder(path, tabletop) as recorder:
        simulation = Simulation(learner, recorder=recorder)
        robot = simulation.robot
        simulation.start()
        plan = None
        while robot.time < 5:
            if 2 < robot.time < 2.8:
                target = arm.poses(robot.position).tool_position[0] - [0, 0, 0.1]
                grip = Grip(arm.dof - 1, tuple(arm.chain.tool[:3, 3]), tuple(target), 15)
                robot.hands.hold([grip], robot.time)
            else:
                robot.hands.hold([], robot.time)
            if robot.time > 4 and simulation.loop.executor.state == "moving":
                simulation.loop.stop(simulation.driver.now)
            simulation.step()
            plan = plan or simulation.loop.executor.plan
    assert [update.feedback.kind for update in learner.updates] == ["correction", "off"], (
        simulation.loop.executor.reason
    )
    samples = list(read_samples(path, arm))
    return SimpleNamespace(path=path, learner=learner, samples=samples, plan=plan.trajectory)


@pytest.fixture(scope="session")
def joint_states(panda):
    """Makes `foreign_bag`'s messages of samples."""

    def messages(samples, topic="/joint_states", names=panda.joint_names):
        for time, position, velocity, effort in samples:
            fields = {"name": names, "position": position, "velocity": velocity, "effort": effort}
            yield time, topic, JOINT_STATE, fields | {"header": header_fields(time)}

    return messages


@pytest.fixture
def foreign_bag(tmp_path):
    """Writes (time, topic, type, fields) in the order of time."""

    def write(messages, name="bag", storage="SQLITE3", compression="NONE"):
        plugin = rosbag2.StoragePlugin[storage]
        writer = rosbag2.Writer(tmp_path / name, version=8, storage_plugin=plugin)
        if compression != "NONE":
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        with writer:
            connections = {}
            for time, topic, kind, fields in sorted(messages, key=lambda message: message[0]):
                if topic not in connections:
                    described = {"msgdef": definition(kind).decode(), "rihs01": "RIHS01_"}
                    connections[topic] = writer.add_connection(topic, kind, **described)
                writer.write(connections[topic], round(time * 1e9), serialize(kind, fields))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def rrc_infer():
    """Runs `rrc infer --json` in this process; gives its `json`, and its `error` or None."""
    app = typer.Typer()
    app.command()(infer)

    def run(*arguments):
        result = CliRunner().invoke(app, ["--jobs", "1", *map(str, arguments), "--json"])
        return SimpleNamespace(json=json.loads(result.stdout or "null"), error=result.exception)

    return run
