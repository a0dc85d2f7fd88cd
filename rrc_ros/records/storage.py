"""The files in which bags keep their messages, read in order and never written to."""

from __future__ import annotations

import io
import os
import shutil
import sqlite3
import struct
import zlib
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Schema
from mcap.writer import MCAP0_MAGIC
from rosbags import rosbag1

from rrc_ros.errors import InputError

MAX_RECORD = 2**29
"""The largest message or chunk, unpacked [bytes]."""
MAX_UNPACKED = 2**36
"""The largest compressed file, unpacked [bytes]."""

_RECORD = struct.Struct("<BQ")  # Opcode, length.
_CHUNK = struct.Struct("<16xQII")  # Unpacked size, CRC, length of the compression's name.
_MESSAGE = struct.Struct("<H4xQ8x")  # Channel, arrival time.
_SQLITE = struct.Struct(">16xH10xI")  # Page size, pages.


class Topic(NamedTuple):
    """A topic of a bag.

    Attributes:
        definition: The text of its `.msg` files, or empty if the bag has none.
        encoding: "cdr" in ROS 2, "ros1" in ROS 1.
    """

    name: str
    type: str
    definition: str
    encoding: str


Record = tuple[Topic, int, bytes]
"""A message's topic, arrival time [ns] and bytes."""


class CutShort(Exception):
    """A file ends before it should. All that came before the cut has been yielded."""


class Storage:
    """One file of a bag."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        """The messages of the topics with these names, or of all, as they were written."""
        raise NotImplementedError

    def counts(self) -> Counter[Topic] | None:
        """How many messages each topic has, if the file's index says."""
        return None

    @contextmanager
    def _unpacked(self, copied: bool = False) -> Iterator[Path]:
        """The file itself, or a scratch copy if it is compressed or is to be `copied`."""
        if self.path.suffix != ".zstd" and not copied:
            yield self.path
            return
        with TemporaryDirectory(prefix="rrc-") as folder:
            copy = Path(folder, self.path.name.removesuffix(".zstd"))
            with self.path.open("rb") as packed, copy.open("wb") as out:
                source: IO[bytes] = packed
                if self.path.suffix == ".zstd":
                    source = zstandard.ZstdDecompressor().stream_reader(packed)
                while out.write(source.read(2**20)):
                    _within(out.tell(), MAX_UNPACKED)
            yield copy


class Mcap(Storage):
    """An MCAP file. The libraries give up a whole chunk that is cut short, so we scan it."""

    def counts(self) -> Counter[Topic] | None:
        with self.path.open("rb") as file:
            file.seek(max(self.path.stat().st_size - len(MCAP0_MAGIC), 0))
            if file.read() != MCAP0_MAGIC or file.tell() == len(MCAP0_MAGIC):
                return None
            file.seek(0)
            summary = SeekingReader(file, record_size_limit=MAX_RECORD).get_summary()
        if not (summary and summary.statistics and summary.channels and summary.schemas):
            return None
        counts: Counter[Topic] = Counter()
        for key, count in summary.statistics.channel_message_counts.items():
            counts[_mcap_topic(summary.channels[key], summary.schemas)] += count
        return counts

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        schemas: dict[int, Schema] = {}
        wanted: dict[int, Topic] = {}
        with self._unpacked() as path, path.open("rb") as file:
            if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
                raise InputError("it does not begin as an MCAP file does")
            for opcode, body in _mcap_records(file):
                if opcode == Opcode.MESSAGE:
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


class Sqlite(Storage):
    """A `.db3` file, of any distribution."""

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        # SQLite would fold a crash's journal into the user's file, so it gets a copy of both.
        journals = [Path(f"{self.path}-{kind}") for kind in ("wal", "journal")]
        journals = [journal for journal in journals if journal.exists() and journal.stat().st_size]
        with ExitStack() as stack:
            copied = bool(journals) or _whole_pages(self.path) is not None
            path = stack.enter_context(self._unpacked(copied))
            for journal in journals:
                shutil.copyfile(journal, path.with_name(journal.name))
            if (kept := _whole_pages(path)) is not None:
                os.truncate(path, kept)  # Half a page would be read as if the rest were zeros.
            uri = f"{path.resolve().as_uri()}?immutable={int(not journals)}"
            db = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
            try:
                db.execute("PRAGMA writable_schema = ON")  # Opens a file that lacks its last pages.
                topics = _sqlite_topics(db)
                keys = [str(k) for k, t in topics.items() if names is None or t.name in names]
                for key, time, data in db.execute(
                    "SELECT topic_id, timestamp, data FROM messages "
                    f"WHERE topic_id IN ({','.join(keys)}) ORDER BY id"
                ):
                    yield topics[key], time, data
            except sqlite3.DatabaseError:
                if kept is None:
                    raise
        if kept is not None:
            raise CutShort


class Ros1(Storage):
    """A ROS 1 `.bag` file."""

    def counts(self) -> Counter[Topic]:
        with rosbag1.Reader(self.path) as reader:
            counts: Counter[Topic] = Counter()
            for key, topic in self._topics(reader).items():
                counts[topic] += len(reader.indexes[key])
            return counts

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        with rosbag1.Reader(self.path) as reader:
            topics = self._topics(reader)
            wanted = [c for c in reader.connections if names is None or topics[c.id].name in names]
            for connection, time, data in reader.messages(wanted) if wanted else ():
                yield topics[connection.id], time, data

    @staticmethod
    def _topics(reader: rosbag1.Reader) -> dict[int, Topic]:
        return {
            c.id: Topic(absolute(c.topic), c.msgtype, c.msgdef.data, "ros1")
            for c in reader.connections
        }


STORAGES: dict[str, type[Storage]] = {".mcap": Mcap, ".db3": Sqlite, ".bag": Ros1}


def absolute(name: str) -> str:
    """A topic's name with its leading slash, which some writers leave off."""
    return "/" + name.lstrip("/")


def unpack_zstd(data: bytes) -> bytes:
    """As much as `data` holds, which is less than its header says if it was cut short."""
    reader, out = zstandard.ZstdDecompressor().stream_reader(data), io.BytesIO()
    while out.write(reader.read(2**17)):
        _within(out.tell(), MAX_RECORD)
    return out.getvalue()


def _within(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"it is damaged, or unpacks to more than the limit of {limit >> 20} MiB")


def _mcap_records(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each record's opcode and body, with chunks replaced by their contents."""
    while len(head := file.read(_RECORD.size)) == _RECORD.size:
        opcode, length = _RECORD.unpack(head)
        if opcode == Opcode.DATA_END:
            return
        if opcode == 0:  # After a power cut, a file can end in zeros.
            break
        _within(length, MAX_RECORD)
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
    _within(size, MAX_RECORD)
    compression = body[_CHUNK.size : _CHUNK.size + name_length]
    data = body[_CHUNK.size + name_length + 8 :]
    if compression == b"zstd":
        data = unpack_zstd(data)
    elif compression == b"lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, max_length=size)
    if whole and (len(data) != size or crc not in (0, zlib.crc32(data))):
        raise InputError("one of its chunks is damaged")
    return data


def _mcap_topic(channel: Channel, schemas: dict[int, Schema]) -> Topic:
    schema = schemas.get(channel.schema_id, Schema(0, b"", "", ""))
    definition = schema.data.decode() if schema.encoding in ("ros2msg", "ros1msg") else ""
    kind = schema.name.replace("/", "/msg/") if schema.name.count("/") == 1 else schema.name
    return Topic(absolute(channel.topic), kind, definition, channel.message_encoding)


def _sqlite_topics(db: sqlite3.Connection) -> dict[int, Topic]:
    definitions = {}
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'").fetchall():
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(db.execute(f"{query} WHERE encoding = 'ros2msg'"))
    rows = db.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        int(key): Topic(absolute(name), kind, definitions.get(kind, ""), encoding)
        for key, name, kind, encoding in rows
    }


def _whole_pages(path: Path) -> int | None:
    """The size [bytes] of the whole pages of a SQLite file that was cut short; else None."""
    with path.open("rb") as file:
        header, size = file.read(_SQLITE.size), path.stat().st_size
    if not b"SQLite format 3\0".startswith(header[:16]):
        return None
    if len(header) < _SQLITE.size:
        return 0
    page_size, pages = _SQLITE.unpack(header)
    page_size = page_size if page_size > 1 else 2**16
    return int(size - size % page_size) if size < page_size * pages else None
