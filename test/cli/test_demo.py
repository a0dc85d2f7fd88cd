"""`rrc demo` as a user starts and ends it. test/install runs a whole one."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from rrc_ros.cli import demo as command
from rrc_ros.errors import InputError

DEMO = [sys.executable, "-m", "rrc_ros", "demo"]


def test_the_interactive_demo_serves_a_page_and_ends_cleanly_at_ctrl_c(tmp_path):
    with subprocess.Popen(
        [*DEMO, "--interactive", "--json"],
        env=os.environ | {"ROS_HOME": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as demo:
        try:
            address = next(filter(None, (re.search(r"http://\S+", line) for line in demo.stderr)))
            assert build_opener(ProxyHandler({})).open(address[0]).status == 200
            nodes = Path(f"/proc/{demo.pid}/task/{demo.pid}/children").read_text().split()
            demo.send_signal(signal.SIGINT)
            output, story = demo.communicate(timeout=90)
        finally:
            demo.kill()
    assert demo.returncode == 0, story
    assert json.loads(output)["feedback"] == []
    assert len(nodes) == 7
    assert not any(Path("/proc", node).exists() for node in nodes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wants": "lapotp=8"}, "the scene has table, cup, laptop"),
        ({"rule": "best"}, "choose from bayes"),
        ({"record": __file__}, "is taken"),
        ({"seed": -1}, "seed: should be greater"),
    ],
)
def test_bad_options_are_refused_before_any_node_starts(options, message):
    with pytest.raises(InputError, match=message):
        command.demo(**options)
