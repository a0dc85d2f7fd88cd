"""Collects a driver's samples for a while. It never sends a command."""

from __future__ import annotations

import time

from rrc_ros.contact.events import Sample
from rrc_ros.errors import RrcError
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.driver_feed import DriverFeed

PATIENCE = 10.0
"""How long to wait for a first sample [s]."""


class ListenerNode(RrcNode):
    """Hears the driver just as the detector does."""

    def __init__(self) -> None:
        super().__init__("listener")
        self._feed = DriverFeed(self)

    def collect(self, seconds: float) -> list[Sample]:
        """The samples of `seconds` from the first one on, or up to Ctrl-C."""
        samples: list[Sample] = []
        deadline = time.monotonic() + PATIENCE
        try:
            while time.monotonic() < deadline:
                batch = list(self._feed.samples())
                if not batch:
                    time.sleep(0.005)
                elif not samples:
                    deadline = time.monotonic() + seconds
                samples += batch
        except KeyboardInterrupt:
            if not samples:
                raise
        if not samples:
            topic = self.resolve_topic_name(self.arm.profile.driver.joint_states)
            raise RrcError(f"No joint states of the arm came on {topic}; `rrc check` says why.")
        return samples
