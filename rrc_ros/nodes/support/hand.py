"""The hand with which the console and RViz pull the simulated arm."""

from rrc_ros.arrays import Array
from rrc_ros.interface import topics
from rrc_ros.nodes.rviz.markers import point
from rrc_ros.nodes.support.base import RrcNode


class PointerHand:
    """Pulls the simulated arm. No driver of a real arm listens to it."""

    def __init__(self, node: RrcNode) -> None:
        self._send = node.sender(topics.DRAG)

    def pull(self, body: int, held: Array, target: Array) -> None:
        """Pull `held` [m], in the frame of `body`, toward `target` [m]. Repeat it to hold on."""
        self._send({"body": body, "point": point(held), "target": point(target), "active": True})

    def let_go(self) -> None:
        """End the pull."""
        self._send({"active": False})
