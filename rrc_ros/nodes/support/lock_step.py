"""On a simulated clock the world waits for the nodes, so a busy machine only slows it down."""

from __future__ import annotations

import math
import time

from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_time, time_fields
from rrc_ros.nodes.support.base import RrcNode

LEAD = 0.035
"""How far the world may run past a heartbeat that the executor has dealt with [s].

It is room for the next heartbeat, and for the command that answers that one to be on time.
"""

_PATIENCE = 5.0  # A node that holds the world up for this long is taken for dead [s].


class ClockLease:
    """A node's say in how far the simulator's clock may run. On any other clock it is silent."""

    def __init__(self, node: RrcNode) -> None:
        self._name, self._until = node.get_name(), 0.0
        self._send = node.sender(topics.CLOCK_LEASE) if node.on_sim_time else None

    def extend(self, until: float) -> None:
        """Let the clock run as far as `until` [s]; with zero, as far as it likes."""
        if self._send and until != self._until:
            self._until = until
            self._send({"stamp": time_fields(until), "frame_id": self._name})


class ClockLeases:
    """The simulator's side."""

    def __init__(self, node: RrcNode) -> None:
        self._inbox = node.inbox(topics.CLOCK_LEASE)
        self._leases: dict[str, float] = {}
        self._ran = time.monotonic()

    def limit(self, now: float) -> float:
        """How far the clock may run from `now` [s]."""
        for lease in self._inbox:
            self._leases[lease.frame_id] = read_time(lease.stamp) or math.inf
        if time.monotonic() - self._ran > _PATIENCE:
            self._leases = {name: until for name, until in self._leases.items() if until > now}
        limit = min(self._leases.values(), default=math.inf)
        if limit > now:
            self._ran = time.monotonic()
        return limit
