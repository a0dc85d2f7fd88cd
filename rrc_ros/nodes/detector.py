"""The contact detector: the only node that processes every sample."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterable
from typing import get_args

import numpy as np
from rclpy.executors import SingleThreadedExecutor

from rrc_ros.arm.shapes import outline
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.events import Event, Handling, Sample
from rrc_ros.errors import InputError
from rrc_ros.execution.executor import TICK
from rrc_ros.execution.heartbeat import Pulse
from rrc_ros.interface import topics
from rrc_ros.interface.messages import flat_fields, heartbeat_fields, read_time
from rrc_ros.nodes.support.base import Health, RrcNode, run
from rrc_ros.nodes.support.driver_clock import DriverClock
from rrc_ros.nodes.support.driver_feed import BATCH, DriverFeed

_NAP = 0.002  # Between looks at the joint states [s].
_LAGS = 60_000  # How many samples the reported lag covers.


class DetectorNode(RrcNode):
    """Turns the driver's messages into `contact` events and a `heartbeat`."""

    def __init__(self) -> None:
        super().__init__("contact_detector")
        self._replayed = self.parameter(
            "replayed", False, "The joint states are a bag's, so only their stamps show a silence."
        )
        if self._replayed and not self.get_namespace().endswith(f"/{topics.REPLAY_NAMESPACE}"):
            raise InputError("`replayed` is for a replay alone: an arm's silence must be noticed.")
        self._detector = Detector(self.arm)
        outline(self.arm)  # Or the first contact would wait for it, to say where it was.
        self._pulse = Pulse(self.arm, self._detector)
        self._feed = DriverFeed(self)
        self._stops = self.inbox(topics.STOP_REQUEST)
        self._statuses = self.inbox(topics.STATUS._replace(qos="stream"))
        self._send_event = self.sender(topics.CONTACT)
        self._send_heartbeat = self.sender(topics.HEARTBEAT)
        self._driver_clock = DriverClock(self.steady, self.now(), self.on_sim_time)
        self._sample: Sample | None = None
        self._samples, self._lags = 0, deque[float](maxlen=_LAGS)
        for warning in self._feed.unheard:
            self.get_logger().warning(warning)

    def spin(self, executor: SingleThreadedExecutor) -> None:
        """Poll, and leave parameters, `/clock` and diagnostics to a thread."""
        housekeeping = threading.Thread(target=super().spin, args=[executor])
        housekeeping.start()
        try:
            # A bag's player stops its clock until a heartbeat says that all has been read.
            beaten, clock = -np.inf, time.monotonic if self._replayed else self.steady
            while self.running:
                taken = self._take_samples()
                idle, drained = not taken, taken < BATCH
                if (drained or not self._replayed) and not 0 <= clock() - beaten < TICK - _NAP / 2:
                    beaten = clock()
                    self._beat()
                elif idle or self._lags[-1] < 2 * _NAP:
                    time.sleep(_NAP)
        finally:
            self.running = False
            housekeeping.join()

    def health(self) -> Health:
        lag = np.percentile(self._lags.copy(), 99) if self._lags else np.nan
        values = {
            "samples": self._samples,
            "stamp": self._sample.time if self._sample else 0.0,
            "lag_p99_ms": f"{1000 * lag:.2f}",
        }
        if trouble := self._detector.trouble:
            return Health("ERROR", trouble, values)
        return Health("WARN" if self._feed.unheard else "OK", " ".join(self._feed.unheard), values)

    def _take_samples(self) -> int:
        """How many there were."""
        before = self._samples
        for sample in self._feed.samples():
            self._sample, self._samples = sample, self._samples + 1
            events = self._detector.update(sample)
            self._lags.append(self.now() - sample.time)
            if events:
                self._announce(events)
        if self._sample and self._samples > before:
            self._driver_clock.observe(self._sample.time)
        return self._samples - before

    def _beat(self) -> None:
        events = [] if self._replayed else self._detector.tick(self.steady())
        for signal, value in self._feed.signals():
            events += self._detector.status(signal, value)
        for status in self._statuses:
            if status.handling in get_args(Handling):
                events += self._detector.handle(status.handling)
        for request in self._stops:
            events += self._detector.stop("the stop service", read_time(request.stamp))
        self._announce(events)

    def _announce(self, events: Iterable[Event]) -> None:
        """The heartbeat goes first, so that a hold starts from the newest position."""
        beat = self._pulse.beat(self._driver_clock.now(), self._sample)
        self._send_heartbeat(heartbeat_fields(beat))
        for event in events:
            self._send_event(flat_fields(event))
            if event.phase == "onset":
                self.get_logger().info(f"Felt {event.reason} ({event.kind}).")


def main() -> None:
    run(DetectorNode)


if __name__ == "__main__":
    main()
