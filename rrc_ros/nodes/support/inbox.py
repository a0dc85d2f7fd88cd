"""Subscriptions that are read when their owner chooses, without rclpy's costly executor."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile

from rrc_ros.interface.topics import Topic
from rrc_ros.nodes.support.interfaces import QOS, interface


class Inbox:
    """The messages that wait in a subscription."""

    def __init__(self, subscription: Any) -> None:
        self.subscription = subscription

    @classmethod
    def of(
        cls, node: Node, topic: Topic, qos: QoSProfile | None = None, raw: bool = False
    ) -> Inbox:
        """Subscribe with no callback."""
        arguments = interface(topic.type), topic.name, lambda _: None, qos or QOS[topic.qos]
        return cls(node.create_subscription(*arguments, callback_group=_Unwatched(), raw=raw))

    def __iter__(self) -> Iterator[Any]:
        """Oldest first."""
        return (message for message, _ in self.with_info())

    def with_info(self) -> Iterator[tuple[Any, dict[str, int]]]:
        """Each with the middleware's `source_timestamp` and `received_timestamp` [ns]."""
        subscription = self.subscription
        while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
            yield taken

    def wait(self, seconds: float) -> Any:
        """The next message, or None if none comes in that time."""
        deadline = time.monotonic() + seconds
        while (message := next(iter(self), None)) is None and time.monotonic() < deadline:
            time.sleep(0.02)
        return message


class _Unwatched(MutuallyExclusiveCallbackGroup):  # type: ignore[misc]
    """Keeps its subscriptions out of the executor's wait set."""

    def can_execute(self, entity: object) -> bool:
        return False
