"""The supervisor leaves no process behind, and its network is private."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rrc_ros.errors import RrcError
from rrc_ros.nodes.bringup.graph import NodeSpec
from rrc_ros.nodes.bringup.network import private_network
from rrc_ros.nodes.bringup.supervisor import Supervisor

PARENT = """
import pathlib, sys
from rrc_ros.nodes.bringup.graph import NodeSpec
from rrc_ros.nodes.bringup.supervisor import Supervisor
with Supervisor([NodeSpec("detector")], pathlib.Path(sys.argv[1])) as nodes:
    print(nodes.processes["detector"].pid, flush=True)
    sys.stdin.read()
"""


def eventually(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def sockets(pid):
    """The local address and port of each internet socket of a process."""
    files = {os.path.realpath(fd).rpartition("/")[2] for fd in Path(f"/proc/{pid}/fd").iterdir()}
    tables = [path for name in ("udp*", "tcp*") for path in Path("/proc/net").glob(name)]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [tuple(row[1].split(":")) for row in rows if f"socket:[{row[9]}]" in files]


def test_a_node_listens_on_loopback_only_and_dies_with_its_killed_parent(tmp_path):
    command = [sys.executable, "-c", PARENT, str(tmp_path)]
    with (
        private_network(),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent,
    ):
        node = int(parent.stdout.readline())
        eventually(lambda: len(sockets(node)) >= 3)
        assert {address for address, _ in sockets(node)} == {"0100007F"}
        parent.kill()
    eventually(lambda: not Path(f"/proc/{node}/fd/0").exists())


def test_a_node_that_ends_is_reported_in_its_own_words(tmp_path):
    scene = '007: {it\'s "é"} $HOME\\'  # Must reach the node as this very text.
    with private_network(), Supervisor([NodeSpec("detector", {"scene": scene})], tmp_path) as nodes:
        nodes.processes["detector"].wait(60)
        with pytest.raises(RrcError, match="detector node ended with status 1") as raised:
            nodes.check()
    assert f"No scene {scene!r}" in str(raised.value)


def test_a_domain_is_neither_the_users_nor_in_use(monkeypatch):
    def domain():
        with private_network() as variables:
            return int(variables["ROS_DOMAIN_ID"])

    with private_network() as outer:
        taken = outer["ROS_DOMAIN_ID"]
        monkeypatch.setenv("ROS_DOMAIN_ID", "0")
        assert domain() != int(taken)
        monkeypatch.undo()
    monkeypatch.setenv("ROS_DOMAIN_ID", taken)
    free = domain()
    assert (os.environ["ROS_DOMAIN_ID"], free != int(taken)) == (taken, True)
    with socket.socket(type=socket.SOCK_DGRAM) as participant:
        participant.bind(("127.0.0.1", 7410 + 250 * free))
        assert domain() != free
