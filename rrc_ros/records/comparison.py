"""Conditions compared: each person is their own control, and people are the sample."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import stats

from rrc_ros.arrays import Array
from rrc_ros.records.measures import Row

Key = tuple[object, ...]
Value = TypeVar("Value", float, Array)


class Measure(NamedTuple):
    """A column's `title`, and how a case's trials give one value of it."""

    title: str
    over_trials: str


MEASURES = {
    "regret": Measure("Final regret", "last"),
    "regret_unseen": Measure("Regret in unseen tasks", "last"),
    "pushes": Measure("Pushes", "sum"),
    "stops": Measure("Stops", "sum"),
    "interaction_time": Measure("Time in contact [s]", "sum"),
    "effort": Measure("Effort [N m s]", "sum"),
    "path_length": Measure("Length of the path [m]", "mean"),
    "path_deviation": Measure("Distance from the wanted path [m]", "mean"),
}
_OVER_TRIALS: Any = {"last": lambda values: values[-1], "sum": np.sum, "mean": np.mean}


class Summary(NamedTuple):
    """The `mean` of `values`, one a person, with Student's 95% interval; NaN for one person."""

    values: Array
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Iterable[float]) -> Summary:
        sample = np.array([*values], dtype=float)
        if len(sample) < 2:
            return cls(sample, float(sample[0]) if len(sample) else np.nan, np.nan, np.nan)
        mean, half = sample.mean(), stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample)
        return cls(sample, float(mean), float(mean - half), float(mean + half))

    @property
    def words(self) -> tuple[str, str]:
        """The mean and the interval for people; empty where there is none."""
        size = np.nanmax([1e-3, *np.abs([self.mean, self.low, self.high])])
        places = max(0, 2 - int(np.floor(np.log10(size))))
        mean, low, high = (f"{round(value, places) + 0.0:.{places}f}" for value in self[1:])
        return mean * bool(len(self.values)), f"{low} to {high}" * (len(self.values) > 1)


class ConditionComparison:
    """A study's tidy rows, by condition. A case is one person's trials in one task, with one seed.

    Args:
        trials, lessons: Rows of those tables, in the order in which they happened.
        conditions: In the order to show them; by default as they appear.

    Attributes:
        conditions: The first is the one that the others are compared with.
        measures: The keys of `MEASURES` that the rows have.
    """

    def __init__(
        self, trials: Sequence[Row], lessons: Sequence[Row] = (), conditions: Sequence[str] = ()
    ) -> None:
        self.rows = [row for row in trials if row.get("participant") and row.get("condition")]
        found = dict.fromkeys(row["condition"] for row in self.rows)
        self.conditions = [name for name in dict.fromkeys([*conditions, *found]) if name in found]
        self.people = list(dict.fromkeys(row["participant"] for row in self.rows))
        self.measures = [key for key in MEASURES if any(row.get(key) for row in self.rows)]
        self.trials, self.lessons = _cases(self.rows), _cases(lessons)

    def by_person(self, measure: str, condition: str) -> dict[str, float]:
        """Each person's mean over their cases."""
        return _by_person(self._values(measure, condition))

    def level(self, measure: str, condition: str) -> Summary:
        """Of `measure` under one condition."""
        return Summary.of(self.by_person(measure, condition).values())

    def difference(self, measure: str, condition: str) -> Summary:
        """`condition` less the first, in the cases that a person has under both."""
        ours, theirs = (self._values(measure, each) for each in (condition, self.conditions[0]))
        paired = {case: ours[case] - theirs[case] for case in ours if case in theirs}
        return Summary.of(_by_person(paired).values())

    def curve(self, column: str, condition: str, by_lesson: bool = False) -> Array:
        """Each person's `column` after each trial or lesson; shape (people, steps).

        Regret begins with that before any teaching. A case that ended early keeps its last regret,
        and takes no more effort.
        """
        cases, regret = self.lessons if by_lesson else self.trials, column.startswith("regret")
        series = {}
        for (name, *case), rows in cases.items():
            values = [row.get(column) for row in rows]
            if column == "regret" and not by_lesson:
                values.insert(0, rows[0].get("regret_before"))
            series[name, tuple(case)] = np.array(values, dtype=float)
        steps = max(map(len, series.values()))
        padded = {
            case: np.pad(values, (0, steps - len(values)), "edge" if regret else "constant")
            for (name, case), values in series.items()
            if name == condition
        }
        return np.array([*_by_person(padded).values()]).reshape(-1, steps)

    def as_json(self) -> dict[str, Any]:
        """By condition and measure: the `mean`, and the paired `difference` with its interval."""

        def numbers(key: str, name: str) -> dict[str, float | None]:
            paired, mean = self.difference(key, name), self.level(key, name).mean
            named = {
                "mean": mean,
                "difference": paired.mean,
                "low": paired.low,
                "high": paired.high,
            }
            return {word: None if np.isnan(value) else value for word, value in named.items()}

        return {
            name: {key: numbers(key, name) for key in self.measures} for name in self.conditions
        }

    def _values(self, measure: str, condition: str) -> dict[Key, float]:
        over_trials, values = _OVER_TRIALS[MEASURES[measure].over_trials], {}
        for (name, *case), rows in self.trials.items():
            known = [row[measure] for row in rows if row.get(measure) is not None]
            if name == condition and known:
                values[tuple(case)] = float(over_trials(known))
        return values


def _cases(rows: Sequence[Row]) -> dict[Key, list[Row]]:
    """By condition, participant, task and seed: one row for each trial or lesson."""
    cases: dict[Key, dict[object, Row]] = defaultdict(dict)
    for row in rows:
        case = tuple(row.get(key) for key in ("condition", "participant", "task", "seed"))
        cases[case].setdefault(tuple(row.get(key) for key in ("file", "trial", "lesson")), row)
    return {case: list(steps.values()) for case, steps in cases.items()}


def _by_person(values: dict[Key, Value]) -> dict[str, Value]:
    grouped = defaultdict(list)
    for (person, *_), value in values.items():
        grouped[str(person)].append(value)
    return {person: np.mean(each, axis=0) for person, each in grouped.items()}
