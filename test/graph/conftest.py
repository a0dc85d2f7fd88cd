"""One live graph for each test file that asks for it."""

import pytest

pytest.importorskip("rrc_msgs.msg")

from bench._rig import live
from rrc_ros.nodes.graph import Simulation
from rrc_ros.records import topics


@pytest.fixture(scope="module")
def graph():
    with live(Simulation(repeat=False), patient=True) as rig:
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
