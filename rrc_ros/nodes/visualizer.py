"""The visualizer: markers for RViz and the console. It draws only what somebody listens to."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from rclpy.clock import Clock, ClockType
from rclpy.serialization import serialize_message
from visualization_msgs.msg import MarkerArray

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.console import drawing
from rrc_ros.console.activity import STALE, Activity
from rrc_ros.console.runs import Runs
from rrc_ros.console.shapes import Shape
from rrc_ros.errors import RrcError
from rrc_ros.interface import messages, topics
from rrc_ros.nodes.rviz.interactive import Handles
from rrc_ros.nodes.rviz.markers import marker_array
from rrc_ros.nodes.rviz.overlay import draw_cup, draw_status
from rrc_ros.nodes.support.base import RrcNode, run
from rrc_ros.nodes.support.interfaces import QOS
from rrc_ros.tracks import Sighting

_PERIOD = 1 / 15  # [s]
_REPEAT = 2.0  # RViz forgets its markers when it resets, as it does when the clock jumps [s].


class VisualizerNode(RrcNode):
    """Its inputs keep only their newest message, and lie unread while nobody looks."""

    def __init__(self) -> None:
        super().__init__("visualizer")
        self._layers = {
            layer: self.create_publisher(MarkerArray, topic.name, QOS[topic.qos])
            for layer, topic in topics.MARKERS.items()
        }
        self._outdated = set(self._layers)
        self._handles, self._runs, self._planning = Handles(self), Runs(), ThreadPoolExecutor(1)
        self._q, self._torque = self.task.start, np.zeros(self.arm.dof)
        self._activity, self._heard = Activity(), -np.inf
        self._sent: dict[str, bytes] = {}
        self._belief: Any = None
        self._sightings: tuple[Sighting, ...] = ()
        self._deformed: Trajectory | None = None
        self._fan: Future[list[Shape]] | None = None
        self._inputs = [
            (self.inbox(topics.LAST_RUN), self._on_run),
            (self.inbox(topics.BELIEF), self._on_belief),
            (self.inbox(topics.UPDATES._replace(qos="latched")), self._on_update),
            (self.inbox(topics.HEARTBEAT), self._on_heartbeat),
            (self.inbox(topics.STATUS._replace(qos="stream")), self._on_status),
        ]
        self._drawings: dict[str, Callable[[], list[Shape]]] = {
            "scene": lambda: drawing.draw_scene(self.task),
            "objects": lambda: drawing.draw_objects(self.task.scene),
            "moving": lambda: drawing.draw_moving(self.task, self._q, self._sightings),
            "paths": lambda: drawing.draw_paths(
                self.task, self._runs.plan, self._runs.previous, self._deformed
            ),
            "push": lambda: drawing.draw_push(self.arm, self._q, self._torque),
            "weights": self._draw_weights,
            "status": lambda: draw_status(self._activity, self.task.layout.floor),
        }
        self.follow_scene(lambda _: self._outdated.update(self._layers))
        # On a steady clock, so that a paused replay can still be looked at.
        for period, callback in ((_PERIOD, self._tick), (_REPEAT, self._repeat)):
            self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
        link, cup = draw_cup(self.arm)
        self._publish("cup", [] if self.task.scene.steps else cup, link)

    def close(self) -> None:
        self._planning.shutdown(wait=False)

    def _tick(self) -> None:
        watched = {name for name, layer in self._layers.items() if layer.get_subscription_count()}
        if watched or self._handles.watched:
            for inbox, take in self._inputs:
                for message in inbox:
                    with suppress(RrcError):  # The node that needs the message reports it.
                        take(message)
        if time.monotonic() - self._heard > STALE:
            self._show(Activity())
        self._handles.tick(self._q, self._activity.simulated)
        for layer in watched & self._outdated & self._drawings.keys():
            self._outdated.remove(layer)
            self._publish(layer, self._drawings[layer]())
        if self._fan is not None and self._fan.done():
            self._publish("fan", self._fan.result())
            self._fan = None
        if self._fan is None and "fan" in watched & self._outdated:
            self._begin_fan()

    def _publish(self, layer: str, shapes: list[Shape], moving_link: str = "") -> None:
        markers = marker_array(shapes, moving_link or self.arm.base_link, bool(moving_link))
        self._sent[layer] = serialize_message(markers)
        self._layers[layer].publish(self._sent[layer])

    def _repeat(self) -> None:
        """For any viewer but the console, which forgets nothing."""
        for layer, markers in self._sent.items():
            viewers = self.get_subscriptions_info_by_topic(self._layers[layer].topic_name)
            if any(viewer.node_name != "console" for viewer in viewers):
                self._layers[layer].publish(markers)

    def _show(self, activity: Activity) -> None:
        if activity != self._activity:
            self._activity = activity
            self._outdated.add("status")

    def _begin_fan(self) -> None:
        """Plan it in a thread, so that the stop button answers; and never during a push."""
        belief, task = self._belief, self.task
        if task.scene.steps:  # It would show one move of many.
            self._outdated.remove("fan")
        elif belief and not belief.provisional and tuple(belief.estimate.names) == task.names:
            self._outdated.remove("fan")
            samples = np.reshape(belief.samples, (-1, len(task.names)))
            self._fan = self._planning.submit(drawing.draw_fan, task, samples)

    def _draw_weights(self) -> list[Shape]:
        if self._belief is None:
            return []
        return drawing.draw_weights(self.task, messages.read_estimate(self._belief.estimate))

    def _on_run(self, message: Any) -> None:
        if plan := messages.read_trajectory(message, self.joints):
            self._runs.add(plan, time.monotonic())
            self._outdated.add("paths")

    def _on_belief(self, message: Any) -> None:
        self._belief = message
        self._outdated |= {"weights", "fan"}

    def _on_update(self, message: Any) -> None:
        self._deformed = None
        self._outdated.add("paths")
        if message.status in ("provisional", "learned"):
            feedback = messages.read_feedback(message.feedback, self.joints)
            self._deformed = drawing.deformed_by(self.task, feedback)

    def _on_heartbeat(self, message: Any) -> None:
        beat = messages.read_heartbeat(message)
        if len(beat.position) == self.arm.dof and np.isfinite([beat.position, beat.torque]).all():
            if beat.torque.any() or self._torque.any():
                self._outdated.add("push")
            if self.task.layout.held:
                self._outdated.add("moving")
            self._q, self._torque = beat.position, beat.torque

    def _on_status(self, message: Any) -> None:
        self._heard = time.monotonic()
        self._show(Activity.of(message))
        if (sightings := messages.read_sightings(message)) != self._sightings:
            self._sightings = sightings
            self._outdated.add("moving")


def main() -> None:
    run(VisualizerNode, background=True)


if __name__ == "__main__":
    main()
