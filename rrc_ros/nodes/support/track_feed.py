"""The poses of what a scene tracks, from `PoseStamped` topics and from TF."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.exceptions import NameValidationException

from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout
from rrc_ros.interface import topics
from rrc_ros.interface.frames import pose_numbers, rigid, sighting
from rrc_ros.interface.messages import read_time
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.frames import Frames
from rrc_ros.tracks import Sighting, TrackSource, tracked

_SAME_CLOCK = 2.0  # Nearer clocks cannot be told apart from a pose that is late [s].


class TrackFeed:
    """Puts each pose in the base frame. One that cannot be is left out, so its track goes stale.

    Args:
        now: Gives the present on the joint states' clock, for poses with no stamp [s].
        see: Takes each sighting.

    Attributes:
        troubles: By an object's name, why its last pose was left out.
    """

    def __init__(
        self,
        node: RrcNode,
        frames: Frames,
        now: Callable[[], float],
        see: Callable[[Sighting], None],
    ) -> None:
        self._node, self._frames, self._now, self._see = node, frames, now, see
        self._sources: dict[str, TrackSource] = {}
        self._subscriptions: dict[tuple[str, str], Any] = {}
        self._stamps: dict[str, float] = {}
        self.troubles: dict[str, str] = {}

    def follow(self, layout: Layout) -> None:
        """Listen for what this `layout` tracks, and for nothing else."""
        self._sources, self.troubles = tracked(layout), {}
        wanted = {(name, source.topic) for name, source in self._sources.items() if source.topic}
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))
        for name, topic in wanted - self._subscriptions.keys():
            try:
                listening = self._node.listen(topics.pose(topic), partial(self._on_pose, name))
                self._subscriptions[name, topic] = listening
            except NameValidationException:
                self.troubles[name] = f"{topic!r} is no name of a topic; mend the track."

    def poll(self) -> None:
        """Look up those that are frames."""
        for name, source in self._sources.items():
            if source.frame:
                self._report(name, partial(self._on_tf, name, source.frame))

    def _on_tf(self, name: str, frame: str) -> Sighting | None:
        pose, stamp = self._frames.locate(frame)
        if stamp == self._stamps.get(name) and stamp != math.inf:
            return None
        self._stamps[name] = stamp
        return sighting(name, self._on_our_clock(stamp), pose)

    def _on_pose(self, name: str, message: Any) -> None:
        def read() -> Sighting:
            position, turn = pose_numbers(message.pose.position, message.pose.orientation)
            frame, since = self._frames.locate(message.header.frame_id)
            stamp = self._on_our_clock(read_time(message.header.stamp))
            if 0 < since < math.inf:
                stamp = min(stamp, self._on_our_clock(since))
            return sighting(name, stamp, frame * rigid(position, turn), turned=any(turn))

        self._report(name, read)

    def _on_our_clock(self, stamp: float) -> float:
        """A tracker may stamp by the ROS clock, beside a driver that has a clock of its own."""
        now, ros = self._now(), self._node.now()
        if not 0 < stamp < math.inf:
            return now
        other = abs(now - ros) > _SAME_CLOCK and abs(stamp - ros) < abs(stamp - now)
        return stamp + (now - ros) * other

    def _report(self, name: str, read: Callable[[], Sighting | None]) -> None:
        try:
            seen = read()
        except InputError as error:
            self.troubles[name] = str(error)
        else:
            self.troubles.pop(name, None)
            if seen:
                self._see(seen)
