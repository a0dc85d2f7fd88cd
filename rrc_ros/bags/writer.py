"""A standard rosbag2 folder, written with no ROS installed."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from rrc_ros.bags.bag import is_bag
from rrc_ros.bags.storage import absolute
from rrc_ros.bags.wire import definition
from rrc_ros.errors import InputError
from rrc_ros.interface.topics import Topic

_FOREVER = {"sec": 9223372036, "nsec": 854775807}


def check_unused(folder: Path) -> None:
    """Refuse a place that already holds a recording."""
    if folder.is_file() or any(is_bag(path) and path.is_file() for path in folder.glob("*")):
        raise InputError(f"{folder} is taken, and rrc overwrites nothing; record to a new folder.")


class BagWriter:
    """One MCAP file, and metadata of version 5, which Humble and all later releases read.

    What was written before the last `flush` survives a crash.
    """

    def __init__(self, folder: Path) -> None:
        check_unused(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"{folder.resolve().name.lstrip('.')}_0.mcap"
        self._file = self._path.open("xb")
        self._mcap: Any = Writer(self._file)
        self._mcap.start(profile="ros2", library="rrc")
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._first = self._last = 0

    def write(self, topic: Topic, time: int, data: bytes) -> None:
        """Add a serialized message that arrived at `time` [ns].

        Players sort by that time, so it is never let run backwards.
        """
        if topic not in self._channels:
            schema = self._mcap.register_schema(topic.type, "ros2msg", definition(topic.type))
            metadata = {"offered_qos_profiles": _qos(topic)}
            self._channels[topic] = self._mcap.register_channel(
                absolute(topic.name), "cdr", schema, metadata
            )
        self._last = max(self._last, time)
        if not self._counts:
            self._first = self._last
        self._counts[topic] += 1
        self._mcap.add_message(self._channels[topic], self._last, data, self._last)

    def flush(self) -> None:
        """Hand all that has been written to the operating system."""
        self._mcap.flush()

    def close(self) -> None:
        """Write the index and the metadata."""
        with self._file:
            self._mcap.finish()
            self._file.flush()
            os.fsync(self._file.fileno())
        with self._path.with_name("metadata.yaml").open("x", encoding="utf-8") as file:
            yaml.safe_dump({"rosbag2_bagfile_information": self._metadata()}, file, sort_keys=False)

    def _metadata(self) -> dict[str, object]:
        def extent() -> dict[str, object]:  # Shared objects would become YAML anchors.
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self._counts.total(),
            }

        topics = [
            {
                "topic_metadata": {
                    "name": absolute(topic.name),
                    "type": topic.type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": _qos(topic),
                },
                "message_count": count,
            }
            for topic, count in self._counts.items()
        ]
        return {
            "version": 5,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent()}],
        }


def _qos(topic: Topic) -> str:
    """What a player offers: reliable, and transient local if latched, in rmw's numbers."""
    profile = {
        "history": 1,
        "depth": 10,
        "reliability": 1,
        "durability": 1 if topic.qos in ("latched", "history") else 2,
        "deadline": dict(_FOREVER),
        "lifespan": dict(_FOREVER),
        "liveliness": 1,
        "liveliness_lease_duration": dict(_FOREVER),
        "avoid_ros_namespace_conventions": False,
    }
    return yaml.safe_dump([profile], sort_keys=False)
