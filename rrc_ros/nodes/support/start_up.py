"""The executor's first seconds, in which the nodes find each other one pair at a time."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from rrc_ros.errors import RrcError
from rrc_ros.interface import topics
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.operation import ArmOperation
from rrc_ros.planning.requests import NEAR_START

_SETTLING = 0.5  # For latched messages to arrive, once the nodes have found each other [s].
_WARM_UP = 2.0  # A detector that still objects after so many samples has found something [s].


class StartUp:
    """Knows when the graph is whole, and in simulation sets the arm off then.

    A client finds the executor before the executor has found the detector, so its request
    should wait until the graph is `ready`.

    Args:
        simulated: Whether a fault before then is only a stall of the start-up, to be resumed from.

    Attributes:
        ready: Whether the detector, the learner and the planner have all been heard, and the
            detector has measured its offsets.
    """

    def __init__(self, node: RrcNode, operation: ArmOperation, simulated: bool) -> None:
        self._node, self._simulated = node, simulated
        self._operation, self._core = operation, operation.core
        awaited = node.parameter(
            "autostart",
            "",
            "In simulation, start the task once these nodes (comma-separated) listen to `status`.",
        )
        self._awaited = set(filter(None, awaited.split(","))) if simulated else set()
        self.ready, self._complete_since, self._first_sample = False, math.inf, math.inf

    def call_off(self) -> None:
        """Leave the arm to others from now on: it has set off, or this executor is a restart."""
        self._awaited = set()

    def tick(self, now: float) -> None:
        """Look at the graph. `now` is on the joint states' clock [s]."""
        with suppress(RrcError):  # It is tried again.
            if not self.ready and self._is_whole():
                core = self._core
                if self._simulated and core.state == "fault" and not core.trouble(now):
                    core.resume(now)
                self.ready = True
            if self.ready and self._awaited:
                self._autostart(now)

    def _is_whole(self) -> bool:
        node, stream = self._node, self._core.stream
        if stream is None:
            return False
        self._first_sample = min(self._first_sample, stream.beat.sampled)
        warm = not stream.beat.trouble or stream.beat.sampled - self._first_sample > _WARM_UP
        planner = node.count_publishers(node.resolve_topic_name(topics.PLAN.name))
        return bool(warm and planner and node.session)

    def _autostart(self, now: float) -> None:
        """Until the first plan is followed, a fault is taken for a stall of the start-up."""
        node, core = self._node, self._core
        status = node.resolve_topic_name(topics.STATUS.name)
        listeners = node.get_subscriptions_info_by_topic(status)
        complete = self._awaited <= {each.node_name for each in listeners}
        if not complete or core.trouble(now) or core.stream is None:
            self._complete_since = math.inf
            return
        self._complete_since = min(self._complete_since, node.steady())
        if node.steady() - self._complete_since <= _SETTLING:
            return
        if np.abs(core.stream.beat.position - node.task.start).max() > NEAR_START:
            self.call_off()
        elif core.state == "fault":
            self._complete_since = math.inf
            core.resume(now)
        elif core.state == "idle" and not (core.orders or self._operation.tasks):
            self._operation.start(now)
