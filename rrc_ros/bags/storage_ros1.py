"""The bags of ROS 1."""

from __future__ import annotations

import bz2
import io
import struct
from collections.abc import Container, Iterator
from typing import IO

import lz4.frame

from rrc_ros.bags.storage import MAX_RECORD, BagTopic, CutShort, Record, Storage, check_size
from rrc_ros.errors import InputError

_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _BAG_HEADER, _CHUNK, _CONNECTION = b"\2", b"\3", b"\5", b"\7"

Fields = dict[bytes, bytes]


class Ros1(Storage):
    """A `.bag` file. The library needs the index that a crash leaves out, so we scan it."""

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        wanted: dict[bytes, BagTopic] = {}
        indexed = False
        with self._unpacked() as path, path.open("rb") as file:
            if not _MAGIC.startswith(file.read(len(_MAGIC))):
                raise InputError("it does not begin as a ROS 1 bag of version 2.0 does")
            for header, data in _records(file):
                if header[b"op"] == _MESSAGE and header[b"conn"] in wanted:
                    seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                    yield wanted[header[b"conn"]], seconds * 10**9 + nanoseconds, data
                elif header[b"op"] == _CONNECTION:
                    about = _fields(data)
                    kind, text = about[b"type"].decode(), about[b"message_definition"].decode()
                    topic = BagTopic.of(header[b"topic"].decode(), kind, text, "ros1")
                    if names is None or topic.name in names:
                        wanted[header[b"conn"]] = topic
                elif header[b"op"] == _BAG_HEADER:
                    if header.get(b"encryptor"):
                        raise InputError("it is encrypted; use `rosbag decrypt`")
                    [index] = struct.unpack("<Q", header[b"index_pos"])
                    indexed = 0 < index <= path.stat().st_size
        if not indexed:
            raise CutShort


def _records(file: IO[bytes], in_chunk: bool = False) -> Iterator[tuple[Fields, bytes]]:
    """Each record's header and data, with chunks replaced by their contents."""
    while start := file.read(4):
        head, whole = _block(start, file)
        if not (whole and head):
            raise CutShort
        header, (data, whole) = _fields(head), _block(file.read(4), file)
        if header[b"op"] == _CHUNK and not in_chunk:
            yield from _records(io.BytesIO(_unpack(header, data)), in_chunk=True)
            # A chunk's size is filled in when it is finished. Its records follow only if plain.
            whole &= bool(data) or header[b"compression"] == b"none"
        elif whole:
            yield header, data
        if not whole:
            raise CutShort


def _block(length: bytes, file: IO[bytes]) -> tuple[bytes, bool]:
    """The bytes that follow a `length`, and whether all are there."""
    if len(length) < 4:
        return b"", False
    check_size(size := int.from_bytes(length, "little"), MAX_RECORD)
    data = file.read(size)
    return data, len(data) == size


def _fields(data: bytes) -> Fields:
    fields, at = {}, 0
    while at < len(data):
        start, at = at + 4, at + 4 + int.from_bytes(data[at : at + 4], "little")
        name, _, value = data[start:at].partition(b"=")
        fields[name] = value
    return fields


def _unpack(header: Fields, data: bytes) -> bytes:
    compression, size = header[b"compression"], int.from_bytes(header[b"size"], "little")
    check_size(size, MAX_RECORD)
    if compression == b"none":
        return data
    unpacker = {b"bz2": bz2.BZ2Decompressor, b"lz4": lz4.frame.LZ4FrameDecompressor}[compression]
    unpacked: bytes = unpacker().decompress(data, max_length=size)
    return unpacked
