"""A simulated study's cases, run in parallel and kept, so that it can be resumed."""

from __future__ import annotations

import hashlib
import importlib.util
import json
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import numpy as np

import rrc_ros
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.files import replacing
from rrc_ros.records.measures import Row
from rrc_ros.records.parallel import Failure, gather
from rrc_ros.records.results import LESSONS, TRIALS, as_table
from rrc_ros.reward.task import Task
from rrc_ros.study.cases import StudyCase, run_case
from rrc_ros.teaching.rule_names import split_rule

if TYPE_CHECKING:
    import pyarrow


@dataclass
class Results:
    """The rows of all cases that ran, in the cases' order.

    Attributes:
        feedback: Of each case, in order, unless the cases are kept in a folder.
        failures: A message for each case that did not run.
        kept: How many cases were there from an earlier call.
    """

    trial_rows: list[Row] = field(default_factory=list)
    lesson_rows: list[Row] = field(default_factory=list)
    feedback: list[list[Feedback[Trajectory]]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    kept: int = 0

    @property
    def trials(self) -> pyarrow.Table:
        """One row for each trial and feature."""
        return as_table(self.trial_rows, TRIALS)

    @property
    def lessons(self) -> pyarrow.Table:
        """One row for each feature, before any feedback and after each piece."""
        return as_table(self.lesson_rows, LESSONS)


def run_study(
    cases: Sequence[StudyCase],
    folder: Path | None = None,
    jobs: int = 1,
    bags: bool = True,
    advance: Callable[[float], object] = lambda share: None,
) -> Results:
    """Run `cases` in `jobs` processes. One that fails does not stop the others.

    Args:
        folder: Where each finished case is kept, and its bag. A case that is there already is not
            run again, unless something that it depends on has changed. None writes nothing.
        advance: Is called with each further share of the work that is done.
    """
    names = [_name(case) for case in cases]
    if folder and len({name.casefold() for name in names}) < len(names):
        raise InputError("Two cases have the same participant, condition, task and seed.")
    stores = [_Store(folder, *pair, bags) for pair in zip(names, cases, strict=True)]
    if folder:
        _set_aside(folder, {store.name for store in stores if store.kept})
    due = [store for store in stores if not store.kept]
    results = Results(kept=len(stores) - len(due))
    advance(results.kept / max(len(stores), 1))
    fresh = iter(gather([store.run for store in due], jobs, lambda: advance(1 / len(stores))))
    for store in stores:
        outcome = store.kept if store.kept else next(fresh)
        if isinstance(outcome, Failure):
            results.failures.append(f"{store.name}: {outcome.reason}")
            outcome = {}
        results.trial_rows += outcome.get("trials", [])
        results.lesson_rows += outcome.get("lessons", [])
        results.feedback.append(outcome.get("feedback", []))
    return results


class _Store:
    """A case's files: its rows, which are written last and whole, and its bag."""

    def __init__(self, folder: Path | None, name: str, case: StudyCase, bags: bool) -> None:
        self.name, self._case = name, case
        self._file = folder and folder / "cases" / f"{name}.json"
        self._bag = folder / "bags" / name if folder and bags else None
        self.kept: dict[str, Any] = {}
        if self._file:
            self._inputs = _fingerprint(case)
            with suppress(OSError, ValueError, KeyError):
                stored = json.loads(self._file.read_bytes())
                has_bag = not self._bag or (self._bag / "metadata.yaml").is_file()
                self.kept = stored if stored["inputs"] == self._inputs and has_bag else {}

    def run(self) -> dict[str, Any]:
        try:
            trials, lessons, learner = run_case(self._case, self._bag)
        except Exception:
            if self._bag:
                shutil.rmtree(self._bag, ignore_errors=True)
            raise
        bag = {"file": f"bags/{self.name}" if self._bag else ""}
        outcome: dict[str, Any] = {
            "trials": [row | bag for row in trials],
            "lessons": [r | bag for r in lessons],
        }
        if not self._file:
            return outcome | {"feedback": learner.feedback}
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._file) as draft:
            draft.write_text(json.dumps(outcome | {"inputs": self._inputs}))
        return outcome


def _name(case: StudyCase) -> str:
    labels = (
        quote(str(label).replace(" ", "-"), safe="", errors="replace")
        for label in case.labels.values()
    )
    name = "_".join(labels)
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return name if len(name) < 120 else f"{name[:110]}_{digest}"


def _set_aside(folder: Path, kept: set[str]) -> None:
    """Move what is outdated or unfinished out of the way, so that `bags/*` is this study."""
    old = [path for path in folder.glob("bags/*") if path.name not in kept]
    old += [path for path in folder.glob("cases/*.json") if path.stem not in kept]
    if old:
        (folder / "outdated").mkdir(exist_ok=True)
        place = Path(mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=folder / "outdated"))
        for path in old:
            path.rename(place / path.name)


def _fingerprint(case: StudyCase) -> str:
    """Of all that the case's result depends on: its fields, the user's code, and rrc's."""
    parts = [_described(getattr(case, each.name)) for each in fields(case) if each.name != "order"]
    return hashlib.sha256(repr([_own_source(), parts]).encode(errors="replace")).hexdigest()


def _described(value: Any) -> object:
    if isinstance(value, Task):
        code = [_described(reference) for reference in sorted(value.scene.classes)]
        return value.arm.profile.model_dump_json(), value.arm.urdf, value.scene.to_json(), code
    if isinstance(value, list | tuple | np.ndarray):
        return [_described(each) for each in value]
    if isinstance(value, str) and ":" in value:
        return value, _source(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return os.urandom(8)  # Nothing tells whether an object is still the same.


def _source(reference: str) -> bytes:
    """Of the file or the module of a user's class; empty if `reference` names none."""
    with suppress(OSError, ImportError, ValueError, InputError):
        where = split_rule(reference)[0].rpartition(":")[0]
        spec = None if where.endswith(".py") else importlib.util.find_spec(where)
        return Path(spec.origin if spec and spec.origin else where).read_bytes()
    return b""


@cache
def _own_source() -> str:
    files = sorted(Path(rrc_ros.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
