"""The simulator's people and moving things, and the tracker that reports them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.exceptions import NameValidationException

from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout
from rrc_ros.interface import topics
from rrc_ros.interface.frames import pose_fields
from rrc_ros.interface.messages import read_sightings, time_fields
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.sim.walker import Walkers
from rrc_ros.sim.world import PhysicsWorld
from rrc_ros.tracks import Sighting, TrackSource, placed, tracked

_PERIOD = 0.01  # Between two moves of their bodies [s].


class SimulatedTracker:
    """Walks what the scene tracks round its routes, and publishes that where the scene says.

    With the parameter `tracker` false it publishes nothing, and the bodies follow another tracker.
    """

    def __init__(self, node: RrcNode, world: PhysicsWorld, seed: int) -> None:
        self._node, self._world, self._seed = node, world, seed
        own = node.parameter("tracker", True, "Walk and report whatever the scene tracks.")
        self._statuses = None if own else node.inbox(topics.STATUS._replace(qos="stream"))
        self._senders: dict[topics.Topic, Callable[[Any], None]] = {}
        self._sources: dict[str, TrackSource] = {}
        self._walking, self._moved = False, 0.0
        self.follow(node.task.layout)

    def follow(self, layout: Layout) -> None:
        """Go on in another `layout`. A walk begins anew only if the tracks have changed."""
        self._layout, sources = layout, tracked(layout)
        if sources == self._sources and sources:
            return
        self._sources, self._walkers = (
            sources,
            Walkers(layout if self._walking else _standing(layout), self._seed),
        )
        for topic in {_topic(each) for each in sources.values()} - self._senders.keys():
            try:
                if self._statuses is None:
                    self._senders[topic] = self._node.sender(topic)
            except (InputError, NameValidationException) as error:
                self._node.get_logger().warning(f"{topic.name} is not simulated. {error}")

    def set_off(self) -> None:
        """They stand until the arm first moves, however long the nodes take to start."""
        if not self._walking:
            self._walking, self._walkers = True, Walkers(self._layout, self._seed)

    def update(self, now: float) -> None:
        """Move on to `now` [s]."""
        if not self._sources or abs(now - self._moved) < _PERIOD:
            return
        self._moved = now
        if self._statuses is None:
            places = self._walkers.places(now)
            for seen in self._walkers.sightings(now):
                self._publish(seen)
        else:
            places = [seen for status in self._statuses for seen in read_sightings(status)]
        there = placed(self._layout, places).objects
        for name in {each.name for each in places} & self._sources.keys():
            if not self._layout.holds(name):
                self._world.move(name, *there[name].pose)

    def _publish(self, seen: Sighting) -> None:
        source = self._sources[seen.name]
        if (send := self._senders.get(_topic(source))) is None:
            return
        header = {"stamp": time_fields(seen.stamp), "frame_id": self._node.arm.base_link}
        pose = pose_fields(seen.position, self._layout.objects[seen.name].pose[1])
        if source.topic:
            send({"header": header, "pose": pose})
        else:
            transform = {"translation": pose["position"], "rotation": pose["orientation"]}
            edge = {"header": header, "child_frame_id": source.frame, "transform": transform}
            send({"transforms": [edge]})


def _topic(source: TrackSource) -> topics.Topic:
    return topics.pose(source.topic)._replace(qos="events") if source.topic else topics.TF


def _standing(layout: Layout) -> Layout:
    still = {
        name: layout.objects[name].model_copy(
            update={"track": each.model_copy(update={"route": ()})}
        )
        for name, each in tracked(layout).items()
    }
    return layout.model_copy(update={"objects": layout.objects | still})
