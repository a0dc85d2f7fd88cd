"""ROS messages to and from bytes, with no ROS installed."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from rrc_ros.bags.storage import BagTopic
from rrc_ros.errors import InputError
from rrc_ros.resources import SHARE

_TYPE_NAME = re.compile(r"[A-Za-z]\w*/msg/[A-Za-z]\w*", re.ASCII)
_MAX_DEFINITION = 100_000  # Characters.
_DTYPES = {"byte": "uint8", "char": "uint8"}


class UnknownType(InputError):
    """Neither the bag nor this machine has a message's definition."""


def serialize(kind: str, fields: Mapping[str, Any]) -> bytes:
    """The CDR form of a message given as nested dicts. Fields left out are zero or empty."""
    store = _installed(kind)
    return bytes(store.serialize_cdr(_build(store, kind, fields), kind))


def definition(kind: str) -> bytes:
    """A type's definition, with those that it uses, as rosbag2 stores it."""
    return _installed(kind).generate_msgdef(kind, ros_version=2)[0].encode()


def deserialize(topic: BagTopic, data: bytes) -> Any:
    """A message of `topic`, with the attributes that rclpy would give it."""
    store = _store(topic)
    decode = store.deserialize_ros1 if topic.encoding == "ros1" else store.deserialize_cdr
    return _checked(decode, topic, data)


@lru_cache(256)
def is_current(topic: BagTopic) -> bool:
    """Whether its messages are no earlier release's versions of rrc's own."""
    if not topic.type.startswith("rrc_msgs/") or not topic.definition:
        return True
    stores = _store(topic), _installed(topic.type)
    return stores[0].hash_rihs01(topic.type) == stores[1].hash_rihs01(topic.type)


def as_installed(topic: BagTopic, data: bytes) -> bytes:
    """A message of `topic`, as ROS 2 sends it here. Of an earlier version, what is still alike."""
    if not is_current(topic):
        return serialize(topic.type, _alike(_store(topic), topic.type, deserialize(topic, data)))
    if topic.encoding == "cdr":
        return data
    return bytes(_checked(_store(topic).ros1_to_cdr, topic, data))


def _alike(store: Typestore, kind: str, message: Any) -> dict[str, Any]:
    """The fields of `message` that have the same type in `store` as they have now."""
    now, fields = dict(_installed(kind).fielddefs[kind][1]), {}
    for key, (node, detail) in store.fielddefs[kind][1]:
        if now.get(key) == (node, detail):
            value = getattr(message, key)
            nested = node == Nodetype.NAME and str(detail).startswith("rrc_msgs/")
            fields[key] = _alike(store, str(detail), value) if nested else value
    return fields


def _checked(convert: Callable[[bytes, str], Any], topic: BagTopic, data: bytes) -> Any:
    try:
        return convert(data, topic.type)
    except SerdeError as error:
        raise InputError(f"A message on {topic.name} is damaged: {error}") from error


@lru_cache(256)
def _store(topic: BagTopic) -> Typestore:
    """The bag's own definition goes before the installed one, which may be of another release."""
    if topic.encoding not in ("cdr", "ros1"):
        raise UnknownType(f"{topic.name} is encoded as {topic.encoding!r}, not as ROS encodes.")
    store = get_typestore(Stores.ROS1_NOETIC if topic.encoding == "ros1" else Stores.ROS2_JAZZY)
    if topic.definition and topic.type not in store.types:
        _register(store, topic.type, topic.definition)
    _install(store, topic.type)
    return store


@cache
def _installed(kind: str) -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    _install(store, kind)
    return store


def _install(store: Typestore, kind: str) -> None:
    """Add `kind` and the types that it uses from the `.msg` files on this machine."""
    if kind not in store.types:
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        files = [f / f"{kind}.msg" for f in (SHARE, *(Path(p, "share") for p in prefixes))]
        file = next(filter(Path.is_file, files), None)
        if file is None:
            raise UnknownType(f"The definition of {kind} is not at hand; source its package.")
        _register(store, kind, file.read_text(encoding="utf-8"))
    for used in _used(store, kind):
        _install(store, used)


def _used(store: Typestore, kind: str) -> Iterator[str]:
    fields: Any = store.fielddefs[kind][1]
    for _, (node, detail) in fields:
        if node in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            node, detail = detail[0]
        if node == Nodetype.NAME:
            yield detail


def _register(store: Typestore, kind: str, text: str) -> None:
    # The library makes Python source of a definition, so a bag's names must be only names.
    if not _TYPE_NAME.fullmatch(kind) or len(text) > _MAX_DEFINITION:
        raise UnknownType(f"{kind!r} is not a message type that rrc can read.")
    try:
        found = get_types_from_msg(text, kind).items()
        store.register({k: v for k, v in found if _TYPE_NAME.fullmatch(k) and k not in store.types})
    except TypesysError as error:
        raise UnknownType(f"Cannot read the definition of {kind}: {error}") from error


def _build(store: Typestore, kind: str, fields: Mapping[str, Any]) -> Any:
    described = dict(store.fielddefs[kind][1])
    given = dict.fromkeys(described) | dict(fields)
    return store.types[kind](*(_value(store, described[key], given[key]) for key in given))


def _value(store: Typestore, description: Any, value: Any) -> Any:
    node, detail = description
    if node == Nodetype.NAME:
        return _build(store, detail, value or {}) if isinstance(value, dict | None) else value
    if node == Nodetype.BASE:
        return value if value is not None else "" if detail[0] == "string" else 0
    element, length = detail
    if value is None:
        value = [_value(store, element, None)] * (length if node == Nodetype.ARRAY else 0)
    if element[0] == Nodetype.NAME:
        return [_value(store, element, each) for each in value]
    base = element[1][0]
    return list(value) if base == "string" else np.array(value, dtype=_DTYPES.get(base, base))
