"""Collects a driver's samples for a while. It never sends a command."""

from __future__ import annotations

import time
from collections.abc import Iterator

import rclpy

from rrc_ros.contact.events import Sample
from rrc_ros.errors import RrcError
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.driver_feed import DriverFeed

PATIENCE = 10.0
"""How long to wait for a first sample [s]."""


class ListenerNode(RrcNode):
    """Hears the driver just as the detector does."""

    def __init__(self, name: str = "listener") -> None:
        super().__init__(name)
        self._feed = DriverFeed(self)

    def batches(self, seconds: float, patience: float) -> Iterator[list[Sample]]:
        """What has come meanwhile, for `seconds` from a first sample within `patience` [s]."""
        deadline, heard = time.monotonic() + patience, False
        while time.monotonic() < deadline:
            batch = list(self._feed.samples())
            if batch and not heard:
                deadline, heard = time.monotonic() + seconds, True
            yield batch
            rclpy.spin_once(self, timeout_sec=0 if batch else 0.005)

    def collect(self, seconds: float) -> list[Sample]:
        """The samples of `seconds` from the first one on, or up to Ctrl-C."""
        samples: list[Sample] = []
        try:
            for batch in self.batches(seconds, PATIENCE):
                samples += batch
        except KeyboardInterrupt:
            if not samples:
                raise
        if not samples:
            topic = self.resolve_topic_name(self.arm.profile.driver.joint_states)
            raise RrcError(f"No joint states of the arm came on {topic}; `rrc check` says why.")
        return samples
