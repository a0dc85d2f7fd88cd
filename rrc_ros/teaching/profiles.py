"""What each person has taught, kept from one run to the next.

A profile holds raw feedback, so it is scored afresh under whatever features the next scene has.
It is a SQLite file, whose transactions survive a kill at any moment.
"""

from __future__ import annotations

import json
import os
import re
import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.settings import Settings, validate

if TYPE_CHECKING:  # `rrc profile` loads no model of an arm.
    from rrc_ros.arm.model import Arm
    from rrc_ros.teaching.feedback_log import FeedbackLog

SUFFIX = ".rrcprofile"
FORMAT = 3
"""Raise it when the tables or the JSON change, and go on reading the earlier ones.

Format 2 added the `build` of the arm to each piece of feedback, and 3 its `course` and `meaning`.
Since format 3 each distinct scene, which may hold meshes, is kept once, under its digest.
A long profile also keeps a few `checkpoints`, which no reader needs.
"""
MAX_FEEDBACK = 10_000

_APPLICATION_ID = int.from_bytes(b"rrcp", "big")
_SCENES = "CREATE TABLE IF NOT EXISTS scenes (digest TEXT PRIMARY KEY, json TEXT NOT NULL)"
_CHECKPOINTS = "CREATE TABLE IF NOT EXISTS checkpoints (key TEXT PRIMARY KEY, arrays BLOB NOT NULL)"
_KEPT = 6  # Of those, for a few scenes.
_TABLES = (
    "CREATE TABLE joints (name TEXT NOT NULL)",
    """CREATE TABLE feedback (
        id TEXT NOT NULL, json TEXT NOT NULL, given TEXT DEFAULT CURRENT_TIMESTAMP, undone TEXT
    )""",
    _SCENES,
    "CREATE UNIQUE INDEX in_force ON feedback (id) WHERE undone IS NULL",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


def profile_folder() -> Path:
    """Where named profiles live."""
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Path(os.environ.get("RRC_PROFILES") or f"{data}/rrc/profiles").expanduser()


def profile_names() -> list[str]:
    """The named profiles that exist."""
    return sorted(path.stem for path in profile_folder().glob(f"*{SUFFIX}"))


def profile_path(name: str | Path) -> Path:
    """The file of a person's name, or the file itself if `name` has the profiles' suffix."""
    if str(name).endswith(SUFFIX):
        try:
            return Path(name).expanduser()
        except RuntimeError:
            raise InputError(f"No user has the home folder of {str(name)!r}.") from None
    typed = re.sub(" +", " ", unicodedata.normalize("NFC", str(name)).strip())
    if not re.fullmatch(r"\w[\w .'’-]{0,49}", typed):
        raise InputError(
            f"Cannot name a profile {str(name)!r}; use up to 50 letters, digits, spaces and "
            f"hyphens, or give a file that ends in {SUFFIX}."
        )
    # People type their name differently from one day to the next.
    known = sorted(profile_names(), key=lambda each: each != str(name))
    same = (each for each in known if _spelled(each) == _spelled(typed))
    return profile_folder() / f"{next(same, typed)}{SUFFIX}"


def _spelled(name: str) -> str:
    """`name` without the case, spacing and kind of apostrophe in which it was typed."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("’", "'").split())


class Entry(NamedTuple):
    """Stored feedback, when it was `given` (UTC), its arm's `build` if known, and its `digest`."""

    feedback: Feedback[Trajectory]
    given: str = ""
    build: tuple[float, ...] = ()
    digest: str = ""


class Profile:
    """One person's feedback. A change is on disk when its method returns.

    Each call opens the file anew, so any thread or process may use a profile at any time.

    Args:
        arm: The one that is taught. With it a new profile is created, and one of an arm with
            other joints is refused. Without it the profile must exist.
    """

    def __init__(self, name: str | Path, arm: Arm | None = None) -> None:
        joints, self._build = (arm.joint_names, arm.build) if arm else ((), ())
        self.path = profile_path(name)
        self.name = self.path.stem
        if joints:
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            except (OSError, ValueError) as error:
                raise InputError(f"Cannot make the folder of {self.path}: {error}.") from error
        elif not self.path.is_file():
            known = ", ".join(profile_names()) or "none"
            raise InputError(f"No profile {str(name)!r}; {profile_folder()} holds {known}.")
        with self._transaction() as db:
            if joints and _is_empty(db):
                db.execute("BEGIN IMMEDIATE")
            if db.in_transaction and _is_empty(db):  # Another process may have been quicker.
                for statement in _TABLES:
                    db.execute(statement)
                db.executemany("INSERT INTO joints VALUES (?)", zip(joints))
            self._check(db, joints)

    def add(self, feedback: Feedback[Trajectory]) -> None:
        """Keep `feedback`, unless its id is in force already."""
        scene = digest(feedback.scene)
        text = _to_json(feedback, scene="", scene_digest=scene, build=self._build)
        with self._transaction() as db:
            [(count,)] = db.execute("SELECT count(*) FROM feedback WHERE undone IS NULL")
            if count >= MAX_FEEDBACK:
                raise InputError(f"{self.name} is full at {MAX_FEEDBACK} entries; start another.")
            db.execute(_SCENES)
            db.execute("INSERT OR IGNORE INTO scenes VALUES (?, ?)", (scene, feedback.scene))
            db.execute(
                "INSERT OR IGNORE INTO feedback (id, json) VALUES (?, ?)", (feedback.id, text)
            )
            db.execute(f"PRAGMA user_version = {FORMAT}")

    def entries(self) -> list[Entry]:
        """The feedback in force, in the order given."""
        with self._transaction() as db:
            rows = db.execute(
                "SELECT given, id, json FROM feedback WHERE undone IS NULL ORDER BY rowid"
            ).fetchmany(MAX_FEEDBACK + 1)
            has_scenes = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'scenes'").fetchall()
            scenes = dict(db.execute("SELECT digest, json FROM scenes")) if has_scenes else {}
        if len(rows) > MAX_FEEDBACK:
            raise InputError(f"{self.path} has more than the {MAX_FEEDBACK} entries of a profile.")
        return [self._entry(given, name, text, scenes) for given, name, text in rows]

    def feedback(self) -> list[Feedback[Trajectory]]:
        """The feedback in force, in the order given."""
        return [entry.feedback for entry in self.entries()]

    def teach(self, learner: FeedbackLog, entries: Sequence[Entry] | None = None) -> list[str]:
        """Give it all to `learner`; return the reason for each piece that no longer fits.

        Args:
            entries: Its own, if they have been read already.
        """
        from rrc_ros.teaching.checkpoint import teach_from_checkpoint

        return teach_from_checkpoint(self, learner, self.entries() if entries is None else entries)

    def checkpoint(self, keys: Sequence[str]) -> tuple[int, bytes] | None:
        """The index of the last of `keys` under which a checkpoint is kept, and that checkpoint."""
        with suppress(InputError), self._transaction() as db:  # There may be no such table yet.
            stored = {key for (key,) in db.execute("SELECT key FROM checkpoints")}
            for index in reversed(range(len(keys))):
                if keys[index] in stored:
                    query = "SELECT arrays FROM checkpoints WHERE key = ?"
                    return next(((index, row[0]) for row in db.execute(query, [keys[index]])), None)
        return None

    def keep_checkpoint(self, key: str, checkpoint: bytes) -> None:
        """Keep it in place of the oldest, unless the file is read-only."""
        with suppress(InputError), self._transaction() as db:
            db.execute(_CHECKPOINTS)
            row = db.execute("REPLACE INTO checkpoints VALUES (?, ?)", (key, checkpoint)).lastrowid
            db.execute("DELETE FROM checkpoints WHERE rowid <= ? - ?", (row, _KEPT))

    def undo(self, feedback_id: str) -> None:
        """Withdraw one piece of feedback. Its row stays in the file, marked."""
        if not self._withdraw("id = ?", feedback_id):
            raise InputError(f"The profile {self.name} has no feedback {feedback_id!r}.")

    def reset(self) -> int:
        """Withdraw all feedback, and return how much that was."""
        return self._withdraw("1")

    def _withdraw(self, condition: str, *values: str) -> int:
        with self._transaction() as db:
            return db.execute(
                "UPDATE feedback SET undone = CURRENT_TIMESTAMP "
                f"WHERE undone IS NULL AND {condition}",
                values,
            ).rowcount

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as db, db:
                db.execute("PRAGMA synchronous = EXTRA")
                yield db
        except sqlite3.Error as error:
            raise InputError(f"Cannot use the profile {self.path}: {error}.") from error

    def _check(self, db: sqlite3.Connection, joints: Sequence[str]) -> None:
        [(application, version)] = db.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        )
        if application != _APPLICATION_ID:
            raise InputError(f"{self.path} is not an rrc profile.")
        if version > FORMAT:
            raise InputError(
                f"{self.path} has format {version} and this rrc reads up to {FORMAT}; upgrade rrc."
            )
        taught = [name for (name,) in db.execute("SELECT name FROM joints ORDER BY rowid")]
        if joints and list(joints) != taught:
            raise InputError(
                f"The profile {self.name} was taught on an arm with the joints {taught}, and "
                "its trajectories mean nothing on this one; use another profile."
            )

    def _entry(self, given: str, feedback_id: str, text: str, scenes: dict[str, str]) -> Entry:
        try:
            stored = validate(_StoredFeedback, json.loads(text), "its fields")
            plan = stored.plan.trajectory() if stored.plan else None
            paths = tuple(path.trajectory() for path in stored.paths)
            scene = scenes[stored.scene_digest] if stored.scene_digest else stored.scene
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise InputError(
                f"Feedback {feedback_id!r} in {self.path} is damaged ({error}); "
                "withdraw it with `rrc profile undo`."
            ) from error
        fields: dict[str, Any] = dict(stored, id=feedback_id, plan=plan, paths=paths, scene=scene)
        build, _ = fields.pop("build"), fields.pop("scene_digest")
        return Entry(Feedback(**fields), given, build, digest(feedback_id, text))


def teach(learner: FeedbackLog, entries: Sequence[Entry], as_meant: bool = True) -> list[str]:
    """Learn from each that `learner` can score, and return the reasons for the others.

    Args:
        as_meant: Leave out too what was given on another arm, or about a feature that is gone.
    """
    return list(filter(None, teach_each(learner, entries, as_meant)))


def teach_each(
    learner: FeedbackLog, entries: Sequence[Entry], as_meant: bool = True
) -> Iterator[str]:
    """`teach`, which after each piece gives the reason why it is left out, or an empty one."""
    from rrc_ros.teaching.fit import check_fit

    for feedback, _, build, _ in entries:
        try:
            if as_meant:
                check_fit(learner.task, feedback, build)
            learner.take(feedback)
        except InputError as error:
            yield f"The {feedback.kind} {feedback.id} is left out: {error}"
        else:
            yield ""


def digest(*parts: str) -> str:
    """The name of these texts, and of no others."""
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()


def _is_empty(db: sqlite3.Connection) -> bool:
    return not db.execute("SELECT 1 FROM sqlite_master").fetchall()


class _StoredTrajectory(Settings):
    times: list[float]
    positions: list[list[float]]
    velocities: list[list[float]] | None

    def trajectory(self) -> Trajectory:
        return Trajectory(**{key: np.array(value) for key, value in self if value is not None})


class _StoredFeedback(Settings):
    """The format on disk, spelled out so that a change of `Feedback` cannot alter it unseen."""

    kind: str
    plan: _StoredTrajectory | None
    paths: tuple[_StoredTrajectory, ...]
    at: float
    vector: tuple[float, ...]
    torque: tuple[float, ...]
    text: str
    values: dict[str, float]
    available: tuple[str, ...]
    source: str
    time: float
    scene: str
    build: tuple[float, ...] = ()
    course: tuple[tuple[float, ...], ...] = ()
    meaning: str = ""
    scene_digest: str = ""


def _to_json(feedback: Feedback[Trajectory], **more: object) -> str:
    def plain(value: Any) -> Any:
        return (
            _fields(value, _StoredTrajectory) if isinstance(value, Trajectory) else value.tolist()
        )

    fields = _fields(feedback, _StoredFeedback) | {"values": dict(feedback.values)} | more
    return json.dumps(fields, default=plain, allow_nan=False)


def _fields(source: object, stored: type[Settings]) -> dict[str, Any]:
    return {name: getattr(source, name, None) for name in stored.model_fields}
