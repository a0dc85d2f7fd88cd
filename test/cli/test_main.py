"""The entry points: what they import, and how they fail."""

import json
import shutil
import subprocess
import sys
from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from bench.__main__ import as_command
from rrc_ros.cli.main import SUBCOMMANDS, main
from rrc_ros.nodes.bringup.graph import HardwareGraph, SimulationGraph


def test_help_lists_every_command_without_the_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "rrc_ros", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"cvxpy", "matplotlib", "pinocchio", "pybullet", "rclpy", "viser"}
    assert all(name in done.stdout for name in SUBCOMMANDS)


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
