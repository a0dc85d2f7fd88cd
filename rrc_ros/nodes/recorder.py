"""The recorder: a bag that is enough to repeat the inference, and that holds no command."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

from rrc_ros.bags.recorded import ROBOT, robot_fields
from rrc_ros.bags.wire import definition, serialize
from rrc_ros.bags.writer import BagWriter
from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.topics import Topic
from rrc_ros.nodes.support.base import Health, RrcNode, run
from rrc_ros.nodes.support.inbox import Inbox
from rrc_ros.nodes.support.interfaces import QOS, SAMPLES

_TOPICS = (
    *(topics.SCENE, topics.ACTIVE_PLAN, topics.STATUS, topics.STOP_REQUEST),
    *(topics.CONTACT, topics.UPDATES, topics.BELIEF, topics.TRIAL),
)
_DRAIN_PERIOD, _FLUSH_PERIOD = 0.05, 1.0  # [s]


class RecorderNode(RrcNode):
    """Copies messages to disk as they were sent, without decoding them."""

    def __init__(self) -> None:
        super().__init__("recorder")
        folder = self.parameter("directory", "", "A new folder for the bag.")
        if not folder:
            raise InputError("Give the recorder a `directory`.")
        profile, effort = self.arm.profile, self.arm.profile.effort
        streams = {topics.joint_states(profile.driver)}
        streams |= {Topic(effort.topic, effort.type, "stream")} if effort.topic else set()
        streams |= {Topic(stop.topic, stop.type, "stream") for stop in profile.stops}
        latched = {Topic(s.topic, s.type, "latched") for s in profile.stops if s.latched}
        self._inboxes: dict[Topic, Inbox] = {}
        for topic in (*streams, *latched, *_TOPICS):
            self._subscribe(topic)
        self._bag, self._count = BagWriter(Path(folder).expanduser()), 0
        robot = serialize(ROBOT.type, robot_fields(profile, self.arm.urdf))
        self._bag.write(ROBOT, self.get_clock().now().nanoseconds, robot)
        self.create_timer(_DRAIN_PERIOD, self._drain)
        self.create_timer(_FLUSH_PERIOD, self._bag.flush)

    def health(self) -> Health:
        return Health(values={"messages": self._count})

    def close(self) -> None:
        self._drain()
        self._bag.close()

    def _subscribe(self, topic: Topic) -> None:
        # A latched topic gets a deep queue too, or one message would replace another unrecorded.
        qos = {"stream": SAMPLES, "events": QOS["events"]}.get(topic.qos, QOS["history"])
        try:
            definition(topic.type)
            self._inboxes[topic] = self.inbox(topic, qos, raw=True)
        except InputError as error:
            self.get_logger().warning(f"{topic.name} is not recorded. {error}")

    def _drain(self) -> None:
        clock = self.get_clock()
        simulated = clock.ros_time_is_active and clock.now().nanoseconds
        for arrival, topic, data in sorted(self._arrivals(), key=lambda each: each[0]):
            self._bag.write(topic, simulated if clock.ros_time_is_active else arrival, data)
            self._count += 1

    def _arrivals(self) -> Iterator[tuple[int, Topic, bytes]]:
        for topic, inbox in self._inboxes.items():
            for data, info in inbox.with_info():
                yield info["received_timestamp"] or info["source_timestamp"], topic, data


def main() -> None:
    try:
        run(RecorderNode)
    except OSError as error:
        sys.exit(f"rrc: Cannot write the bag: {error}")


if __name__ == "__main__":
    main()
