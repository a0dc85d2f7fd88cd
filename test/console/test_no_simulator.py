"""Until an executor says that the arm is simulated, it is taken to be real."""

import re
import signal
import subprocess
import sys
import time

import pytest
from websockets.sync.client import connect

pytest.importorskip("rrc_msgs.msg")
from visualization_msgs.msg import InteractiveMarkerFeedback as Event

from harness.rig import live
from rrc_ros.interface import topics


@pytest.fixture(scope="module")
def rig():
    with live(modules=["visualizer"], ready=False) as rig:
        yield rig


def test_rviz_is_offered_only_the_stop_and_cannot_pull(rig):
    rig.listen(topics.DRAG)
    rig.listen(topics.HANDLE_UPDATE)
    assert [each.name for each in rig.call(topics.GET_HANDLES).markers] == ["stop"]
    since = time.time()
    for event in (Event.POSE_UPDATE, Event.MOUSE_UP):
        rig.send(topics.HANDLE_FEEDBACK, marker_name="push", event_type=event)
        rig.sleep(0.2)
    assert rig.since(since, topics.DRAG) == []


def test_rrc_console_joins_the_graph_and_ends_on_ctrl_c(rig):
    rig.listen(topics.CONSOLE_ADDRESS)
    command = [sys.executable, "-m", "rrc_ros", "console", "--sim"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = rig.wait(lambda: rig.last(topics.CONSOLE_ADDRESS), "the address", 120).data
            with connect(f"ws{address[4:]}/bar", origin=address, proxy=None) as bar:
                assert '"go": ""' in bar.recv()
                bar.send("stop")
                assert any("does not answer" in bar.recv(timeout=60) for _ in range(3))
        finally:
            process.send_signal(signal.SIGINT)
        printed = process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert re.search(r"http://127\.0\.0\.1:\d+", printed)[0] == address
