"""A study's results as tidy tables: one row for each trial, or each lesson, and feature."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow
import pyarrow.csv
import pyarrow.parquet

from rrc_ros.errors import InputError
from rrc_ros.files import replacing
from rrc_ros.records.inference import Lesson
from rrc_ros.records.measures import Measures, Row, effort_row
from rrc_ros.reward.task import Task

_TEXT = {"file", "participant", "condition", "trial", "rule", "feature", "profile", "task"}
_TEXT |= {"style", "kind", "note"}
_WHOLE = {"pushes", "stops", "seed", "order", "lesson", "person_pushes"}

TRIALS = (
    "file", "participant", "condition", "trial", "rule", "feature", "weight", "sd", "low", "high",
    "pushes", "stops", "interaction_time", "effort", "duration", "profile", "task", "seed",
    "style", "order", "true_weight", "regret_before", "regret", "regret_unseen",
    "path_length", "path_deviation", "feature_mean", "note",
)  # fmt: skip
LESSONS = (
    "file", "participant", "condition", "task", "seed", "style", "trial", "lesson", "kind",
    "time", "person_pushes", "confidence", "feature", "weight", "sd", "low", "high",
    "true_weight", "regret", "regret_unseen",
)  # fmt: skip


def check_table_path(path: Path) -> None:
    """Refuse, before the work is done, a table that cannot be written or would replace a log."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"The table {path} must end in .csv or .parquet.")
    if path.suffix.lower() == ".csv" and path.exists():
        with path.open("rb") as file:
            start = file.read(20)
        if start not in (b"", b'"file","participant"'):
            raise InputError(f"{path} is not a table that rrc wrote; choose another name.")


def as_table(rows: Iterable[Row], columns: Sequence[str]) -> pyarrow.Table:
    """The `columns` of `rows`. A number that a row lacks is null."""
    # Built from Python's values, a table imports pandas, which a system may have for another NumPy.
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(rows)
    kinds = {c: "string" if c in _TEXT else "int64" if c in _WHOLE else "float64" for c in columns}
    return pyarrow.csv.read_csv(
        io.BytesIO(text.getvalue().encode(errors="backslashreplace")),
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(column_types=kinds, null_values=["", "nan"]),
    )


def write_table(path: Path, rows: Iterable[Row], columns: Sequence[str] = TRIALS) -> None:
    """Write CSV or Parquet, as the suffix of `path` says."""
    write = pyarrow.parquet.write_table
    if path.suffix.lower() == ".csv":
        write = pyarrow.csv.write_csv
        rows = [{key: _inert(value) for key, value in row.items()} for row in rows]
    with replacing(path) as draft, draft.open("wb") as file:
        write(as_table(rows, columns), file)


def trial_rows(lessons: Iterable[Lesson], wants: Mapping[str, float] | None) -> Iterator[Row]:
    """The rows of recorded trials. With what the people were asked to want, they have regret."""
    for lesson in lessons:
        judges: dict[str, tuple[Task, Measures]] = {}
        for run, trial, estimate in lesson.trials:
            scene = trial.scene or run.scene
            if (key := scene.to_json()) not in judges:
                judges[key] = (task := Task(run.arm, scene)), Measures(task)
            task, measures = judges[key]
            row = effort_row(trial.effort) | {
                **{"file": str(run.path), "task": scene.name, "seed": run.seed},
                **{key: getattr(trial, key) for key in ("participant", "condition", "rule")},
                **{"trial": trial.name, "profile": trial.profile},
                "duration": trial.end - trial.start,
            }
            true = None if wants is None else task.weights(wants)
            if true is not None and trial.began and trial.began.names == task.names:
                row["regret_before"] = measures.regret(true, trial.began.mean)
            yield from (row | each for each in measures.rows(estimate, true, trial.way))


def _inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula, with a quote before it."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
