"""Offline inference: from many recordings to what each person taught."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.records.measures import widened
from rrc_ros.records.parallel import Failure, gather
from rrc_ros.records.run import Run, Setup, code_wanted, read_demonstration, read_run
from rrc_ros.records.trials import Trial
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Estimate, Update, lesson_json
from rrc_ros.teaching.profiles import Entry, teach

T = TypeVar("T")
Pooling = Literal["known", "none", "all"]


@dataclass(frozen=True)
class Lesson:
    """What one person's recordings teach, under the features of the last of them.

    Attributes:
        json: The `prior`, `weights` and `feedback` that the commands print.
        untaught: The weights before any feedback.
        trials: Each with its run, and the weights that its own run had at its end.
        plans: For `untaught` and for `estimate`; empty if there is no safe plan.
        withdrawn: Feedback that was undone or forgotten, and so does not count.
        notes: Feedback that was left out, and why.
    """

    runs: list[Run]
    json: dict[str, Any]
    untaught: Estimate
    estimate: Estimate
    updates: list[Update]
    trials: list[tuple[Run, Trial, Estimate]]
    plans: tuple[Trajectory, ...]
    withdrawn: list[Feedback[Trajectory]]
    notes: list[str]

    @property
    def offsets(self) -> list[float]:
        """With the recordings laid end to end, where each begins and the last ends [s]."""
        return [0.0, *accumulate(max(run.whole.end - run.whole.start, 0.0) for run in self.runs)]

    @property
    def moments(self) -> list[float]:
        """When each update came, on the axis of `offsets` [s]."""
        return list(accumulate((self.moment(each.feedback) for each in self.updates), max))

    def moment(self, feedback: Feedback[Trajectory]) -> float:
        """When `feedback` first appears, on the axis of `offsets` [s]."""
        for run, offset in zip(self.runs, self.offsets, strict=False):
            if any(each.id == feedback.id for each in (*run.feedback, *run.whole.withdrawn)):
                inside = run.whole.start <= feedback.time <= run.whole.end
                return offset + inside * (feedback.time - run.whole.start)
        return 0.0

    @property
    def weights(self) -> list[tuple[str, ...]]:
        """For people: each feature, its weight before and after, and its interval if any."""
        after = self.estimate
        numbers = np.round([self.untaught.mean, after.mean, after.low, after.high], 2) + 0.0
        rows = [
            (name, f"{before:.2f}", f"{mean:.2f}", f"{low:.2f} to {high:.2f}")
            for name, (before, mean, low, high) in zip(after.names, numbers.T, strict=True)
        ]
        return [row if after.sd.any() else row[:-1] for row in rows]

    @property
    def title(self) -> str:
        """Whose it is, and under which condition; or else the files."""
        files, whole = list(dict.fromkeys(str(run.path) for run in self.runs)), self.runs[0].whole
        person = whole.participant or whole.profile
        names = [person, whole.condition] if person else files
        return ", ".join(filter(None, names)) if len(names) < 4 else f"{len(files)} recordings"


@dataclass
class Study:
    """The lessons of many files, and a message for each that failed.

    Attributes:
        runs: The files that could be read.
    """

    lessons: list[Lesson] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)


def infer(
    recordings: Sequence[Path],
    setup: Setup,
    demonstrations: Sequence[Path] = (),
    pooling: Pooling = "known",
    jobs: int = 1,
    advance: Callable[[float], object] = lambda share: None,
) -> Study:
    """Read and learn in `jobs` processes. A file that fails does not stop the others.

    Args:
        demonstrations: CSV files, which count as the last recording's person's.
        pooling: Which recordings make one lesson: those `known` to be of one person under one
            condition and learner, `none`, or `all`.
        advance: Called with each further share of the work that is done.
    """
    study = Study()

    def work(pieces: list[tuple[Path, Callable[[], T]]], share: float) -> list[T]:
        outcomes = gather(
            [piece for _, piece in pieces], jobs, lambda: advance(share / len(pieces))
        )
        for (path, _), outcome in zip(pieces, outcomes, strict=True):
            if isinstance(outcome, Failure):
                study.failures.append(
                    f"{path}: " * (str(path) not in outcome.reason) + outcome.reason
                )
        return [outcome for outcome in outcomes if not isinstance(outcome, Failure)]

    runs = work([(path, partial(read_run, path, setup)) for path in recordings], 0.5)
    setup = _like(runs[-1], setup) if runs and demonstrations else setup
    shown = work([(path, partial(read_demonstration, path, setup)) for path in demonstrations], 0)
    study.runs, groups = [*runs, *shown], _pools(runs, pooling)
    if pooling == "none":
        groups += [[each] for each in shown]
    elif runs:
        next(group for group in groups if any(r is runs[-1].parts[-1] for r in group)).extend(shown)
    elif shown:
        groups = [shown]
    study.lessons = work([(group[-1].path, partial(learn, group)) for group in groups], 0.5)
    return study


def _pools(runs: list[Run], pooling: Pooling) -> list[list[Run]]:
    """The parts of `runs`, by the lesson that they belong to."""
    pools: dict[object, list[Run]] = {}
    for index, part in enumerate(part for run in runs for part in run.parts):
        whole = part.whole
        person = whole.participant or (whole.profile and ("profile", whole.profile))
        # Without its code, an own rule cannot learn from two recordings together.
        known = person and pooling == "known" and not part.lacks_code
        key = (person, whole.condition, whole.rule) if known else pooling == "all" or (index,)
        pools.setdefault((key, part.arm.joint_names), []).append(part)
    # A shell puts run10 before run2, and it matters which of them undid what.
    dated = [all(part.revision for part in pool) for pool in pools.values()]
    return [
        sorted(pool, key=lambda part: part.revision) if by_date else pool
        for pool, by_date in zip(pools.values(), dated, strict=True)
    ]


def _like(run: Run, setup: Setup) -> Setup:
    """A demonstration says nothing of its robot, scene or learner, so it takes those of `run`."""
    if run.lacks_code:
        raise InputError(code_wanted(run.whole.rule))
    return replace(setup, arm=run.arm, scene=run.scene, rule=run.whole.rule, seed=run.seed)


def learn(runs: list[Run]) -> Lesson:
    """Learn from `runs` in order, as from one person."""
    last = runs[-1]
    task, (feedback, withdrawn) = Task(last.arm, last.scene), _pooled(runs)
    notes: list[str] = []
    student = None
    if any(run.lacks_code for run in runs):
        untaught, estimate, updates = _as_recorded(runs, task)
        notes.append(f"These are the recorded weights of {last.whole.rule}, which was not run.")
    else:
        student = _Student(last)
        untaught = student.taught(last.whole.rule, []).estimate
        learner = student.taught(last.whole.rule, feedback)
        estimate, updates, then = learner.estimate, [*learner.updates], last.whole.learned
        task, notes = learner.task, list(dict.fromkeys(student.refusals))
        if then and len(runs) == 1 and not _alike(then, estimate):
            ended = ", ".join(f"{name} {round(weight, 2) + 0.0}" for name, weight in then.items())
            notes.append(f"Its feedback is learned anew here. The run itself ended with {ended}.")
    trials = [
        (run, trial, weights)
        for run in runs
        for trial, weights in _at_ends(run, student if run is last else None)
    ]
    plans: tuple[Trajectory, ...] = ()
    try:
        planner = Planner(task)
        plans = (planner.plan(untaught), planner.plan(estimate.mean))
    except NoSafePlan as error:
        notes.append(str(error))
    untaught = widened(untaught, estimate.names)
    json = lesson_json(task, estimate, updates)
    return Lesson(runs, json, untaught, estimate, updates, trials, plans, withdrawn, notes)


def _pooled(runs: list[Run]) -> tuple[list[Feedback[Trajectory]], list[Feedback[Trajectory]]]:
    """What is in force after all of `runs`, and what is withdrawn. Each id counts once."""
    ever: dict[str, Feedback[Trajectory]] = {}
    keepers: dict[str, str] = {}  # The profile that each piece in force was last seen in.
    for whole in (run.whole for run in runs):
        ever |= {each.id: each for each in (*whole.withdrawn, *whole.feedback)}
        undone = {each.id for each in whole.withdrawn}
        # A run holds all that is left of its profile: the rest was withdrawn in between.
        keepers = {
            name: profile
            for name, profile in keepers.items()
            if name not in undone and not (profile and profile == whole.profile)
        }
        keepers |= {each.id: whole.profile for each in whole.feedback}
    return [ever[name] for name in keepers], [f for f in ever.values() if f.id not in keepers]


def _at_ends(run: Run, student: _Student | None) -> Iterator[tuple[Trial, Estimate]]:
    """Each trial, and the weights that this run, and no other, had at its end.

    Args:
        student: The run's own, if it has one, which may have learned the very same already.
    """
    for trial in run.trials:
        if trial.learned is None:
            student = student or _Student(run)
            yield trial, student.taught(trial.rule, trial.feedback).estimate
        else:
            yield trial, trial.learned


def _as_recorded(runs: list[Run], task: Task) -> tuple[Estimate, Estimate, list[Update]]:
    """The weights before and after, and the updates, of a learner whose code is not at hand."""
    *earlier, run = runs
    if earlier or run.whole.learned is None or run.whole.learned.names != task.names:
        raise InputError(code_wanted(next(r.whole.rule for r in runs if r.lacks_code)))
    updates = [Update(each, *run.told[each.id]) for each in run.feedback if each.id in run.told]
    updates = [each for each in updates if each.estimate.names == task.names]
    untaught = run.told.get("", (run.whole.learned,))[0]
    return untaught, run.whole.learned, updates


def _alike(one: Estimate, other: Estimate) -> bool:
    return one.names == other.names and bool(np.allclose(one.mean, other.mean, atol=0.005))


class _Student:
    """A learner that starts afresh only when its rule changes or feedback is withdrawn."""

    def __init__(self, run: Run) -> None:
        self._task = Task(run.arm, run.scene)
        self._learner = Learner(self._task, seed=run.seed)
        self._given: list[str] = []
        self.refusals: list[str] = []

    def taught(self, rule: str, feedback: list[Feedback[Trajectory]]) -> Learner:
        names, learner = [each.id for each in feedback], self._learner
        if rule != learner.rule or names[: len(self._given)] != self._given:
            self._learner, self._given = Learner(self._task, rule, learner.seed), []
        self.refusals += teach(
            self._learner, [Entry(f) for f in feedback[len(self._given) :]], False
        )
        self._given = names
        return self._learner
