"""A study's results as a tidy table: one row for each trial and feature."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow
import pyarrow.csv
import pyarrow.parquet

from rrc_ros.errors import InputError
from rrc_ros.files import replacing
from rrc_ros.records.inference import Lesson

_LABELS = ("file", "participant", "condition", "trial", "rule", "feature")
SCHEMA = pyarrow.schema(
    [(name, pyarrow.string()) for name in _LABELS]
    + [(name, pyarrow.float64()) for name in ("weight", "sd", "low", "high")]
    + [(name, pyarrow.int64()) for name in ("pushes", "stops")]
    + [(name, pyarrow.float64()) for name in ("interaction_time", "effort", "duration")]
    + [("profile", pyarrow.string())]
)


def check_table_path(path: Path) -> None:
    """Refuse, before the work is done, a table that cannot be written or would replace a log."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"The table {path} must end in .csv or .parquet.")
    if path.suffix.lower() == ".csv" and path.exists():
        with path.open("rb") as file:
            start = file.read(20)
        if start not in (b"", b'"file","participant"'):
            raise InputError(f"{path} is not a table that rrc wrote; choose another name.")


def write_table(path: Path, lessons: Iterable[Lesson]) -> None:
    """Write CSV or Parquet, as the suffix of `path` says."""
    as_csv = path.suffix.lower() == ".csv"
    rows = [row for lesson in lessons for row in _rows(lesson)]
    for row in rows:
        for name in (*_LABELS, "profile"):
            text = str(row[name]).encode(errors="backslashreplace").decode()
            # A spreadsheet would run these as formulas.
            risky = as_csv and text.lstrip().startswith(("=", "+", "-", "@"))
            row[name] = f"'{text}" if risky else text
    write = pyarrow.csv.write_csv if as_csv else pyarrow.parquet.write_table
    with replacing(path) as draft, draft.open("wb") as file:
        write(pyarrow.Table.from_pylist(rows, SCHEMA), file)


def _rows(lesson: Lesson) -> Iterator[dict[str, object]]:
    for path, trial, estimate in lesson.trials:
        effort, spread = trial.effort, (estimate.sd, estimate.low, estimate.high)
        for k, feature in enumerate(estimate.names):
            values = (
                *(path, trial.participant, trial.condition, trial.name, trial.rule, feature),
                estimate.mean[k],
                *(each[k] if estimate.sd.any() else None for each in spread),
                *(effort.pushes, effort.stops, effort.interaction_time, effort.effort),
                *(trial.end - trial.start, trial.profile),
            )
            yield dict(zip(SCHEMA.names, values, strict=True))
