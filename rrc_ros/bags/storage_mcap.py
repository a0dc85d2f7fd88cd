"""MCAP, the storage of rosbag2 since Iron."""

from __future__ import annotations

import io
import struct
import zlib
from collections import Counter
from collections.abc import Container, Iterator
from typing import IO

import lz4.frame
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Schema
from mcap.writer import MCAP0_MAGIC

from rrc_ros.bags.storage import (
    MAX_RECORD,
    BagTopic,
    CutShort,
    Record,
    Storage,
    check_size,
    unpack_zstd,
)
from rrc_ros.errors import InputError

_RECORD = struct.Struct("<BQ")  # Opcode, length.
_CHUNK = struct.Struct("<16xQII")  # Unpacked size, CRC, length of the compression's name.
_MESSAGE = struct.Struct("<H4xQ8x")  # Channel, arrival time.
_IS_MESSAGE = int(Opcode.MESSAGE)  # Looking up a member of an enum is slow.


class Mcap(Storage):
    """An MCAP file. The libraries give up a whole chunk that is cut short, so we scan it."""

    def counts(self) -> Counter[BagTopic] | None:
        with self.path.open("rb") as file:
            file.seek(max(self.path.stat().st_size - len(MCAP0_MAGIC), 0))
            if file.read() != MCAP0_MAGIC or file.tell() == len(MCAP0_MAGIC):
                return None
            file.seek(0)
            summary = SeekingReader(file, record_size_limit=MAX_RECORD).get_summary()
        if not (summary and summary.statistics and summary.channels and summary.schemas):
            return None
        counts: Counter[BagTopic] = Counter()
        for key, count in summary.statistics.channel_message_counts.items():
            counts[_mcap_topic(summary.channels[key], summary.schemas)] += count
        return counts

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        schemas: dict[int, Schema] = {}
        wanted: dict[int, BagTopic] = {}
        with self._unpacked() as path, path.open("rb") as file:
            if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
                raise InputError("it does not begin as an MCAP file does")
            for opcode, body in _mcap_records(file):
                if opcode == _IS_MESSAGE:
                    key, time = _MESSAGE.unpack_from(body)
                    if key in wanted:
                        yield wanted[key], time, body[_MESSAGE.size :]
                elif opcode == Opcode.SCHEMA:
                    schema = Schema.read(ReadDataStream(io.BytesIO(body)))
                    schemas[schema.id] = schema
                elif opcode == Opcode.CHANNEL:
                    channel = Channel.read(ReadDataStream(io.BytesIO(body)))
                    topic = _mcap_topic(channel, schemas)
                    if names is None or topic.name in names:
                        wanted[channel.id] = topic


def _mcap_records(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each record's opcode and body, with chunks replaced by their contents."""
    while len(head := file.read(_RECORD.size)) == _RECORD.size:
        opcode, length = _RECORD.unpack(head)
        if opcode == Opcode.DATA_END:
            return
        if opcode == 0:  # After a power cut, a file can end in zeros.
            break
        check_size(length, MAX_RECORD)
        body = file.read(length)
        if opcode == Opcode.CHUNK:
            data, at = _chunk_contents(body, whole=len(body) == length), 0
            while (start := at + _RECORD.size) <= len(data):
                opcode, length = _RECORD.unpack_from(data, at)
                if (at := start + length) <= len(data):
                    yield opcode, data[start:at]
        elif len(body) == length:
            yield opcode, body
    raise CutShort


def _chunk_contents(body: bytes, whole: bool) -> bytes:
    if len(body) < _CHUNK.size:
        return b""
    size, crc, name_length = _CHUNK.unpack_from(body)
    check_size(size, MAX_RECORD)
    compression = body[_CHUNK.size : _CHUNK.size + name_length]
    data = body[_CHUNK.size + name_length + 8 :]
    if compression == b"zstd":
        data = unpack_zstd(data)
    elif compression == b"lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, max_length=size)
    if whole and (len(data) != size or crc not in (0, zlib.crc32(data))):
        raise InputError("one of its chunks is damaged")
    return data


def _mcap_topic(channel: Channel, schemas: dict[int, Schema]) -> BagTopic:
    schema = schemas.get(channel.schema_id, Schema(0, b"", "", ""))
    definition = schema.data.decode() if schema.encoding in ("ros2msg", "ros1msg") else ""
    return BagTopic.of(channel.topic, schema.name, definition, channel.message_encoding)
