"""TF, where `tf2_msgs` is installed."""

from __future__ import annotations

from collections.abc import Callable

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, UnknownFrame
from rrc_ros.interface import topics
from rrc_ros.interface.frames import FrameTree, Located
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import QOS, SAMPLES


class Frames:
    """Finds frames. The arm's own links are found without TF.

    Args:
        position: Gives the arm's [rad].
    """

    def __init__(self, node: RrcNode, position: Callable[[], Array]) -> None:
        self._tree, self._position, self._missing = FrameTree(node.arm), position, ""
        self._inboxes: list[tuple[Inbox, bool]] = []
        try:
            self._inboxes.append((node.inbox(topics.TF, SAMPLES), False))
            self._inboxes.append((node.inbox(topics.TF_STATIC, QOS["history"]), True))
        except InputError as error:
            self._missing = str(error)

    def update(self) -> None:
        """Take the transforms that have come. Call it often, or a slow one is crowded out."""
        for inbox, static in self._inboxes:
            for message in inbox:
                self._tree.add(message.transforms, static)

    def locate(self, name: str) -> Located:
        """Where a frame is in the base's. Raises `UnknownFrame` with the reason."""
        try:
            return self._tree.locate(name, self._position())
        except UnknownFrame as error:
            if self._missing:
                raise UnknownFrame(f"The frame {name!r} needs TF. {self._missing}") from error
            raise
