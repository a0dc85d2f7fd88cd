"""A ROS 2 or ROS 1 bag as one stream of messages.

`metadata.yaml` is never read: a crash leaves none, and its paths and QoS often disagree with the
files beside it.
"""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import zstandard

from rrc_ros.bags.storage import BagTopic, CutShort, Record, Storage, absolute, unpack_zstd
from rrc_ros.bags.storage_mcap import Mcap
from rrc_ros.bags.storage_ros1 import Ros1
from rrc_ros.bags.storage_sqlite import Sqlite
from rrc_ros.errors import InputError

_STORAGES = {".mcap": Mcap, ".db3": Sqlite, ".bag": Ros1}
_FILE = re.compile(r"(?P<stem>.*?)(_(?P<part>\d+))?(?P<kind>\.mcap|\.db3|\.bag)(\.zstd|\.active)?")


def is_bag(path: Path) -> bool:
    """Whether `path` is a bag's folder or one of its files, by its name."""
    return path.is_dir() or path.name == "metadata.yaml" or bool(_FILE.fullmatch(path.name))


class Bag:
    """A folder of storage files, or a single one.

    Attributes:
        notes: What is missing from it, for people. Reading adds to them.
    """

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        self.path = path.parent if path.name == "metadata.yaml" else path
        self.notes: list[str] = []
        self._files = self._find_files()

    @cached_property
    def topics(self) -> Counter[BagTopic]:
        """The topics that have messages, and how many."""
        topics: Counter[BagTopic] = Counter()
        for file in self._files:
            with self._reading(file):
                counts = file.counts()
                topics.update(counts or (topic for topic, _, _ in file.records()))
        return +topics

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        """The messages of the topics with these names, or of all, in the order of recording."""
        for file in self._files:
            with self._reading(file):
                for topic, time, data in file.records(names):
                    packed = data.startswith(zstandard.FRAME_HEADER)
                    yield topic, time, unpack_zstd(data) if packed else data

    def of_type(self, kind: str) -> list[str]:
        """The names of the topics that hold messages of this type."""
        return sorted({topic.name for topic in self.topics if topic.type == kind})

    def find(self, name: str, kind: str) -> str | None:
        """The topic of this type with this name, in the root namespace or in just one other."""
        name = absolute(name)
        matches = [topic for topic in self.of_type(kind) if topic.endswith(name)]
        return name if name in matches else matches[0] if len(matches) == 1 else None

    def refusal(self, lack: str) -> InputError:
        """The error that says what the bag lacks, and what it does hold."""
        held = [f"\n  {t.name} ({t.type}): {count}" for t, count in self.topics.most_common()]
        contents = f"It holds these messages:{''.join(held[:40])}" if held else "It is empty."
        return InputError(" ".join([f"{self.path} {lack}.", *self.notes, contents]))

    def _find_files(self) -> list[Storage]:
        paths = sorted(self.path.glob("[!.]*")) if self.path.is_dir() else [self.path]
        found = [(path, match) for path in paths if (match := _FILE.fullmatch(path.name))]
        if not found:
            raise InputError(
                f"{self.path} holds no .mcap, .db3 or .bag file. If it holds many recordings, "
                f"give them all, as in {self.path}/*"
            )
        if len({match.group("stem", "kind") for _, match in found}) > 1:
            raise InputError(f"{self.path} holds several bags; give them all, as in {self.path}/*")
        # Playing a compressed bag leaves unpacked copies; the originals sort last, and win.
        parts = {int(m["part"] or -1): _STORAGES[m["kind"]](path) for path, m in found}
        numbers = sorted(parts)
        if numbers[-1] - numbers[0] >= len(numbers):
            self.notes.append("Some of its numbered files are missing.")
        return [parts[number] for number in numbers]

    @contextmanager
    def _reading(self, file: Storage) -> Iterator[None]:
        try:
            yield
        except CutShort:
            note = f"{file.path.name} was cut short, and is read up to the cut."
            self.notes += [] if note in self.notes else [note]
        except Exception as error:  # Parsers of damaged bytes raise nearly anything.
            told = isinstance(error, InputError | OSError | sqlite3.Error)
            reason = str(error) if told else f"it is damaged ({error!r})"
            raise InputError(f"Cannot read {file.path}: {reason}.") from error
