"""SQLite, the storage of rosbag2 up to Humble."""

from __future__ import annotations

import os
import shutil
import sqlite3
import struct
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from rrc_ros.bags.storage import BagTopic, CutShort, Record, Storage

_SQLITE = struct.Struct(">16xH10xI")  # Page size, pages.


class Sqlite(Storage):
    """A `.db3` file, of any distribution."""

    def counts(self) -> Counter[BagTopic] | None:
        counts: Counter[BagTopic] = Counter()
        try:
            with self._opened() as db:
                topics = _sqlite_topics(db)
                for key, count in db.execute("SELECT topic_id, count(*) FROM messages GROUP BY 1"):
                    counts[topics[key]] += count
        except CutShort:
            return None
        return counts

    def records(self, names: Container[str] | None = None) -> Iterator[Record]:
        with self._opened() as db:
            topics = _sqlite_topics(db)
            keys = [str(k) for k, t in topics.items() if names is None or t.name in names]
            for key, time, data in db.execute(
                "SELECT topic_id, timestamp, data FROM messages "
                f"WHERE topic_id IN ({','.join(keys)}) ORDER BY id"
            ):
                yield topics[key], int(time), bytes(memoryview(data))

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """The database. If it was cut short, the block ends in `CutShort`, however far it got."""
        # SQLite would fold a crash's journal into the user's file, so it gets a copy of both.
        journals = [Path(f"{self.path}-{kind}") for kind in ("wal", "journal")]
        journals = [journal for journal in journals if journal.exists() and journal.stat().st_size]
        with self._unpacked(bool(journals) or _whole_pages(self.path) is not None) as path:
            for journal in journals:
                shutil.copyfile(journal, path.with_name(journal.name))
            if (kept := _whole_pages(path)) is not None:
                os.truncate(path, kept)  # Half a page would be read as if the rest were zeros.
            uri = f"{path.resolve().as_uri()}?immutable={int(not journals)}"
            expected = [] if kept is None else [sqlite3.DatabaseError]
            with closing(sqlite3.connect(uri, uri=True)) as db, suppress(*expected):
                db.execute("PRAGMA writable_schema = ON")  # Opens a file that lacks its last pages.
                yield db
        if kept is not None:
            raise CutShort


def _sqlite_topics(db: sqlite3.Connection) -> dict[int, BagTopic]:
    definitions = {}
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'").fetchall():
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(db.execute(f"{query} WHERE encoding = 'ros2msg'"))
    rows = db.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        int(key): BagTopic.of(name, kind, definitions.get(kind, ""), encoding)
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
