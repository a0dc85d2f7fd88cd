"""One live graph for each test file that asks for it."""

import pytest

pytest.importorskip("rrc_msgs.msg")

from harness.rig import live
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph


@pytest.fixture(scope="module")
def graph():
    with live(SimulationGraph(repeat=False, use_sim_time=True), patient=True) as rig:
        yield rig


@pytest.fixture
def rig(graph):
    """The graph, untouched and untaught."""
    if graph.grips:
        graph.let_go()
    graph.wait_untouched()
    graph.do(topics.RESET)
    yield graph
    graph.nodes.check()
