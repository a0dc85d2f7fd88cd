"""The files in which bags keep their messages, read in order and never written to."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import zstandard

from rrc_ros.errors import InputError

MAX_RECORD = 2**29
"""The largest message or chunk, unpacked [bytes]."""
MAX_UNPACKED = 2**36
"""The largest compressed file, unpacked [bytes]."""


class BagTopic(NamedTuple):
    """A topic of a bag.

    Attributes:
        definition: The text of its `.msg` files, or empty if the bag has none.
        encoding: "cdr" in ROS 2, "ros1" in ROS 1.
    """

    name: str
    type: str
    definition: str
    encoding: str

    @classmethod
    def of(cls, name: str, kind: str, definition: str, encoding: str) -> BagTopic:
        """With its name and type spelled as ROS 2 does."""
        kind = kind.replace("/", "/msg/") if kind.count("/") == 1 else kind
        return cls(absolute(name), kind, definition, encoding)


Record = tuple[BagTopic, int, bytes]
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

    def counts(self) -> Counter[BagTopic] | None:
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
                    check_size(out.tell(), MAX_UNPACKED)
            yield copy


def absolute(name: str) -> str:
    """A topic's name with its leading slash, which some writers leave off."""
    return "/" + name.lstrip("/")


def unpack_zstd(data: bytes) -> bytes:
    """As much as `data` holds, which is less than its header says if it was cut short."""
    reader, out = zstandard.ZstdDecompressor().stream_reader(data), io.BytesIO()
    while out.write(reader.read(2**17)):
        check_size(out.tell(), MAX_RECORD)
    return out.getvalue()


def check_size(size: int, limit: int) -> None:
    """Refuse a `size` past its `limit` [bytes]."""
    if size > limit:
        raise InputError(f"it is damaged, or unpacks to more than the limit of {limit >> 20} MiB")
