"""ROS types by name, messages from dictionaries, and the QoS of each kind of topic."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy

from rrc_ros.errors import InputError
from rrc_ros.interface.topics import Topic

CLOCK = Topic("/clock", "rosgraph_msgs/msg/Clock", "events")

QOS = {
    "stream": QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT),
    "events": QoSProfile(depth=200),
    "latched": QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    "history": QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}

BURSTS = QoSProfile(history=HistoryPolicy.KEEP_ALL)
"""Loses none of many messages that come at once."""

SAMPLES = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Hears every driver, reliable or not, and keeps two seconds of a 1 kHz stream."""


@cache
def interface(name: str) -> Any:
    """The class of a type such as `std_msgs/msg/Bool`."""
    package, kind, short_name = name.split("/")
    try:
        return getattr(import_module(f"{package}.{kind}"), short_name)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"Cannot load {name}; install the package {package} and source its workspace."
        ) from error


def fill(message: Any, fields: Mapping[str, Any]) -> Any:
    """Set the fields of `message` from a nested dictionary, and return it."""
    for key, value in fields.items():
        if isinstance(value, dict):
            fill(getattr(message, key), value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            element = _element(message.__class__, key)
            setattr(message, key, [fill(element(), each) for each in value])
        else:
            setattr(message, key, value)
    return message


@cache
def _element(cls: Any, key: str) -> Any:
    """The class of what the sequence `key` holds."""
    slot = cls.SLOT_TYPES[list(cls.get_fields_and_field_types()).index(key)]
    return interface("/".join(slot.value_type.namespaced_name()))
