"""An arm's driver as its profile describes it: joint states, efforts and stop signals."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from rrc_ros.arm.profile import StopSignal
from rrc_ros.contact.events import Sample
from rrc_ros.contact.intake import Intake
from rrc_ros.errors import InputError
from rrc_ros.interface.messages import read_effort, read_field, read_time
from rrc_ros.interface.topics import Topic, joint_states
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import QOS, SAMPLES

BATCH = 50
"""The most samples to take before looking at anything else."""

_PAIRED = 2.0  # An effort further ahead of the joint states is on another clock [s].


class DriverFeed:
    """Subscribes to all of it, and is read without callbacks.

    Attributes:
        unheard: For each stop signal whose type is not installed, why it cannot be heard.
    """

    def __init__(self, node: RrcNode) -> None:
        profile = node.arm.profile
        self._intake, self._effort, self._now = Intake(node.arm), profile.effort, node.now
        self._states = node.inbox(joint_states(profile.driver), SAMPLES)
        self._efforts: Inbox | None = None
        if self._effort.topic:
            self._efforts = node.inbox(
                Topic(self._effort.topic, self._effort.type, "stream"), SAMPLES
            )
        self._next_effort: Any = None
        self._signals: list[tuple[StopSignal, Inbox]] = []
        self.unheard: list[str] = []
        for signal in profile.stops:
            topic = Topic(signal.topic, signal.type, "stream")
            # No one QoS both hears a stop that was latched before we started and matches
            # a volatile publisher, and drivers have changed from one to the other.
            kinds = ("latched", "events") if signal.latched else ("stream",)
            try:
                self._signals += [(signal, node.inbox(topic, QOS[kind])) for kind in kinds]
            except InputError as error:
                self.unheard.append(f"Stops on {signal.topic} are not heard. {error}")

    def samples(self) -> Iterator[Sample]:
        """Those that have come, oldest first."""
        for state in islice(self._states, BATCH):
            stamp = read_time(state.header.stamp) or self._now()  # Some drivers leave it at zero.
            if self._efforts:
                self._take_efforts(self._efforts, stamp)
            fields = state.name, state.position, state.velocity, state.effort
            if sample := self._intake.joint_state(stamp, *fields):
                yield sample

    def signals(self) -> Iterator[tuple[StopSignal, object]]:
        """The values of the stop signals that have come."""
        for signal, inbox in self._signals:
            for message in inbox:
                yield signal, read_field(message, signal.field)

    def _take_efforts(self, inbox: Inbox, until: float) -> None:
        """Those up to a joint state's stamp, so that the two stay paired after a stall."""
        while message := self._next_effort or next(iter(inbox), None):
            if hasattr(message, "header") and 0 < read_time(message.header.stamp) - until < _PAIRED:
                self._next_effort = message
                return
            self._next_effort = None
            self._intake.effort(until, *read_effort(message, self._effort))
