"""What a launch file's arguments become, and a grip's way through its message."""

import re
from pathlib import Path

import pytest

from rrc_ros.errors import InputError
from rrc_ros.nodes.bringup.graph import HardwareGraph, SimulationGraph
from rrc_ros.settings import validate


def parameters(graph, module):
    return next(node.parameters for node in graph.nodes() if node.module == module)


def test_every_documented_parameter_is_a_launch_argument():
    manual = (Path(__file__).parents[2] / "docs" / "ros.md").read_text()
    table = manual.partition("## Parameters")[2].partition("\n## ")[0]
    documented = set(re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE))
    chosen_by_the_file = {"simulated", "replayed"}
    renamed = {"directory": "record", "file": "study"}
    wanted = {renamed.get(name, name) for name in documented - chosen_by_the_file}
    assert "speed" in wanted
    assert wanted <= SimulationGraph.model_fields.keys()


def test_arguments_reach_their_nodes_and_hardware_starts_slow_and_disabled():
    given = {"speed": "0.5", "contact_rate": "0", "distribution": "humble", "style": "noisy"}
    graph = validate(SimulationGraph, given, "")
    assert {"speed": 0.5, "contact_rate": 0}.items() <= parameters(graph, "executor").items()
    assert parameters(graph, "sim_arm")["distribution"] == "humble"
    assert parameters(graph, "sim_person")["style"] == "noisy"
    assert {"speed": 1, "enabled": True}.items() <= parameters(
        SimulationGraph(), "executor"
    ).items()
    real = parameters(HardwareGraph(robot="ur"), "executor")
    assert {"speed": 0.25, "enabled": False, "repeat": False}.items() <= real.items()
    assert parameters(HardwareGraph(robot="ur", speed=1), "executor")["speed"] == 1


@pytest.mark.parametrize("graph", [SimulationGraph, HardwareGraph])
def test_a_speed_out_of_range_is_refused(graph):
    with pytest.raises(InputError, match="speed"):
        validate(graph, {"robot": "ur", "speed": "25"}, "")


def test_a_grip_comes_back_from_its_message():
    messages = pytest.importorskip("rrc_msgs.msg")
    from rrc_ros.nodes.support.grips import grip_fields, read_grip
    from rrc_ros.nodes.support.interfaces import fill
    from rrc_ros.sim.hands import Grip

    grip = Grip(3, (1, 2, 3), (0.4, 0.5, 0.6), max_force=12, speed=0.1)
    assert read_grip(fill(messages.Grip(), grip_fields(grip))) == grip
    assert read_grip(messages.Drag(body=2)) == Grip(2, (0, 0, 0), (0, 0, 0))
