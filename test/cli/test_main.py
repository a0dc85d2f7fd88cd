"""The entry points: what they import, and how they fail."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from bench.__main__ import as_command
from rrc_ros import cli
from rrc_ros.arm.profile import save_profile
from rrc_ros.cli.main import SUBCOMMANDS, main
from rrc_ros.nodes.bringup.graph import HardwareGraph, SimulationGraph
from rrc_ros.nodes.bringup.network import private_network


def test_help_lists_every_command_without_the_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "rrc_ros", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"cvxpy", "matplotlib", "pinocchio", "pybullet", "rclpy", "viser"}
    assert all(name in done.stdout for name in SUBCOMMANDS)
    modules = {path.stem for path in Path(cli.__file__).parent.glob("[a-z]*.py")}
    assert modules - {"main", "options"} == set(SUBCOMMANDS)


@pytest.mark.skipif(sys.version_info < (3, 11), reason="The last cvxpy for Python 3.10 loads it.")
def test_only_the_learner_loads_the_statistics_that_it_needs():
    nodes = ("detector", "executor", "planner", "sim_arm", "study", "visualizer")
    code = "".join(f"import rrc_ros.nodes.{node}; " for node in nodes)
    code += "import sys; sys.exit('scipy.stats' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("with loading(): press()", -signal.SIGINT),
        ("press()", 130),
        ("try: press()\n finally: raise ImportError", 130),  # As an extension's module does.
        ("weakref.finalize(set(), press); press()", 130),
    ],
)
def test_ctrl_c_prints_nothing_wherever_it_lands(code, status):
    program = (
        "import signal, weakref\n"
        "from rrc_ros.cli._process import interruptible, loading\n"
        "press = lambda: signal.raise_signal(signal.SIGINT)\n"
        f"with interruptible():\n {code}"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (status, b"")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plan", "--robot", "pnada"], "rrc: No robot 'pnada'; give a YAML file or one of: "),
        (["plan", "--weights", "\x1b[2J=1"], r"rrc: No feature '\x1b[2J'"),
        (["check", "--namespace", "my-arm"], "rrc: The options: namespace: should be words"),
    ],
)
def test_bad_input_ends_in_one_message(monkeypatch, arguments, message):
    monkeypatch.setattr(sys, "argv", ["rrc", *arguments])
    with pytest.raises(SystemExit) as ending:
        main()
    assert ending.value.code.startswith(message)


def test_a_profile_whose_topic_is_no_ros_name_ends_in_one_message(panda, tmp_path, monkeypatch):
    pytest.importorskip("rrc_msgs.msg")
    driver = panda.profile.driver.model_copy(update={"joint_states": "joint-states"})
    save_profile(panda.profile.model_copy(update={"driver": driver}), tmp_path / "arm.yaml")
    monkeypatch.setattr(sys, "argv", ["rrc", "check", "--robot", str(tmp_path / "arm.yaml")])
    with private_network(), pytest.raises(SystemExit) as ending:
        main()
    assert "Mend the robot's profile" in ending.value.code and "joint-states" in ending.value.code


def test_a_benchmark_keeps_its_options_and_prints_json():
    def run(size: Annotated[int, typer.Option("--n")] = 1) -> dict[str, float]:
        return {"twice": 2 * size, "unknown": float("nan")}

    app = typer.Typer()
    app.command()(as_command(run))
    printed = CliRunner().invoke(app, ["--n", "4", "--json"]).stdout
    assert json.loads(printed) == {"figures": {"twice": 8, "unknown": None}}


def test_every_listed_node_is_an_installed_executable():
    graphs = SimulationGraph(console=True, record="bag"), HardwareGraph(robot="panda")
    needed = {spec.executable for graph in graphs for spec in graph.nodes()}
    assert [name for name in needed if not shutil.which(name)] == []
