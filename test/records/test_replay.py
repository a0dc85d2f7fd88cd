"""A bag through the live detector and learner, which can never command an arm."""

import signal
import time
from pathlib import Path

import pytest

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.bags.playlist import Playlist
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.errors import InputError
from rrc_ros.interface.messages import trajectory_fields
from rrc_ros.interface.topics import TRAJECTORY
from rrc_ros.nodes.bringup.graph import NodeSpec
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.bringup.replay import ReplayGraph
from rrc_ros.nodes.bringup.supervisor import Supervisor
from rrc_ros.records.run import Setup, read_run
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.pipeline import Pipeline


@pytest.fixture
def commanded(lesson, panda, foreign_bag, joint_states):
    """Another's bag, with the controller's commands in it."""
    fields = trajectory_fields(lesson.plan, panda.joint_names)
    command = 0.35, f"/{panda.profile.driver.command}", TRAJECTORY, fields
    return foreign_bag([command, *joint_states(lesson.samples[:3900:2])])


@pytest.mark.parametrize(("whose", "stall"), [("ours", 0), ("theirs", 0), ("theirs", 4)])
def test_a_replay_learns_as_the_run_did(lesson, commanded, tmp_path, monkeypatch, whose, stall):
    rclpy = pytest.importorskip("rclpy")
    from rrc_ros.nodes.support.inbox import Inbox
    from rrc_ros.nodes.support.interfaces import CLOCK

    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    bag = lesson.path if whose == "ours" else commanded
    options, published = ReplayGraph(bag=str(bag), record=str(tmp_path / "again"), rate=2), set()
    options.verify()
    specs = [spec for spec in options.nodes() if spec.module != "visualizer"]
    with private_network(), Supervisor(specs, tmp_path, f"/{options.namespace}") as nodes:
        (context := rclpy.Context()).init(args=[], initialize_logging=False)
        watcher, deadline = rclpy.create_node("watcher", context=context), time.monotonic() + 120
        playing = Inbox.of(watcher, CLOCK)
        if stall:  # For longer than the whole bag takes.
            assert playing.wait(120)
            nodes.processes["detector"].send_signal(signal.SIGSTOP)
            time.sleep(stall)
            nodes.processes["detector"].send_signal(signal.SIGCONT)
        while nodes.processes["player"].poll() is None and time.monotonic() < deadline:
            published |= {name for name, _ in watcher.get_topic_names_and_types()}
            time.sleep(0.2)
        context.shutdown()
        assert nodes.processes["player"].poll() == 0, nodes.log("player")
    outside = {name for name in published if not name.startswith("/rrc_replay/")}
    assert "/rrc_replay/joint_states" in published
    assert outside <= {"/clock", "/diagnostics", "/parameter_events", "/rosout"}
    assert not [name for name in published if name.endswith("joint_trajectory")]
    again, offline = (read_run(path, Setup()).feedback for path in (tmp_path / "again", bag))
    assert [each.kind for each in again] == [each.kind for each in offline] != []
    assert again[0].vector == pytest.approx(offline[0].vector, abs=0.01)


def test_a_live_detector_cannot_be_told_that_it_is_replayed(tmp_path):
    pytest.importorskip("rclpy")
    with (
        private_network(),
        Supervisor([NodeSpec("detector", {"replayed": True})], tmp_path) as nodes,
    ):
        assert nodes.processes["detector"].wait(120) == 1
        assert "for a replay alone" in nodes.log("detector")


def test_no_option_and_no_bag_brings_a_replay_near_a_live_graph(commanded, panda):
    options = ReplayGraph(bag=str(commanded), namespace="/lab/", player="ros2")
    assert options.namespace == "lab/rrc_replay"
    assert {spec.module for spec in options.nodes()} == {
        "detector",
        "learner",
        "visualizer",
        "player",
    }
    command = Playlist(commanded, panda).ros2_command(f"/{options.namespace}", 1.0)
    assert command[command.index("--topics") :] == [
        *("--topics", "/joint_states", "--remap", "/joint_states:=/lab/rrc_replay/joint_states")
    ]
    with pytest.raises(InputError, match="takes no `profile`"):
        ReplayGraph(bag=str(commanded), profile="p01").verify()


def test_a_bags_model_runs_no_code(lesson, tabletop, tmp_path):
    (tmp_path / "extra.xml").write_text('<robot><link name="included"/></robot>')
    more = (
        '<material name="${6 * 7}"><color rgba="0 0 0 1"/></material>'
        f'<xacro:include xmlns:xacro="xacro" filename="{tmp_path}/extra.xml"/>'
    )
    arm = Arm(tabletop.arm.profile, tabletop.arm.urdf.replace("</robot>", f"{more}</robot>"))
    with BagRecorder(tmp_path / "bag", Task(arm, tabletop.scene)) as recorder:
        recorder.sample(lesson.samples[0])
    robot = ReplayGraph(bag=str(tmp_path / "bag")).nodes()[0].parameters["robot"]
    urdf = load_arm(Path(robot)).urdf
    assert "{6 * 7}" in urdf and "included" not in urdf


def test_an_own_learner_is_replayed_only_if_the_user_names_it(lesson, tabletop, tmp_path):
    (tmp_path / "own.py").write_text(
        "from rrc_ros import LearningRule\nclass Own(LearningRule): ..."
    )
    learner = Learner(tabletop, rule := f"{tmp_path}/own.py:Own")
    with BagRecorder(tmp_path / "bag", tabletop) as recorder:
        recorder.follow(Pipeline(learner), learner)
        recorder.sample(lesson.samples[0])
    for given, used in (("", "bayes"), (rule, rule)):
        nodes = ReplayGraph(bag=str(tmp_path / "bag"), rule=given).nodes()
        assert [n.parameters["rule"] for n in nodes if n.module == "learner"] == [used]
