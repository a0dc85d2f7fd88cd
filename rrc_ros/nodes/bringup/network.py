"""Who can reach a simulated graph: this machine only, and for a demo, nobody by accident."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rrc_ros.errors import RrcError
from rrc_ros.resources import SHARE

FAST_DDS = "rmw_fastrtps_cpp"
DOMAINS = range(101, 0, -1)
"""Those whose ports lie below Linux's ephemeral range, the least used first."""


def loopback(rmw: str = "") -> dict[str, str]:
    """Environment variables that keep the nodes of middleware `rmw` on this machine."""
    if rmw and "fastrtps" not in rmw:
        return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_LOCALHOST_ONLY": "1"}
    profile = str(SHARE / "config" / "dds" / "loopback.xml")
    # Fast DDS 3 has a new name, and from Kilted on each node warns of the old one's variable.
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    renamed = any(Path(prefix, "share", "fastdds").is_dir() for prefix in prefixes)
    return {
        **({} if renamed else {"FASTRTPS_DEFAULT_PROFILES_FILE": profile}),
        "FASTDDS_DEFAULT_PROFILES_FILE": profile,
        # Any other value of these would add a transport or a peer to the profile's.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }


@contextmanager
def private_network() -> Iterator[dict[str, str]]:
    """Enter a loopback-only ROS domain that nobody else on this machine uses.

    The variables are set in this process, for its own nodes and its children's, and yielded.
    It is never the user's own domain, where a real arm's driver might take the commands.
    """
    with socket.socket(socket.AF_UNIX) as claim:
        domain = next((domain for domain in DOMAINS if _take(domain, claim)), None)
        if domain is None:
            raise RrcError("Every ROS domain on this machine is in use; end some nodes first.")
        variables = loopback() | {"ROS_DOMAIN_ID": str(domain), "RMW_IMPLEMENTATION": FAST_DDS}
        before = {name: os.environ[name] for name in variables if name in os.environ}
        os.environ.update(variables)
        try:
            yield variables
        finally:
            for name in variables:
                del os.environ[name]
            os.environ.update(before)


def _take(domain: int, claim: socket.socket) -> bool:
    if str(domain) == os.environ.get("ROS_DOMAIN_ID"):
        return False
    first = 7400 + 250 * domain  # The RTPS standard's ports: multicast, then 32 participants'.
    with suppress(OSError):
        for port in (first, *range(first + 10, first + 74, 2)):
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", port))
        claim.bind(f"\0rrc-domain-{domain}")  # The kernel frees this name however we end.
        return True
    return False
