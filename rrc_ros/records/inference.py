"""Offline inference: from many recordings to what each person taught."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import RrcError
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.records.ledger import Trial
from rrc_ros.records.run import Run, Setup, read_demonstration, read_run
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Estimate, Update
from rrc_ros.teaching.profiles import Entry, teach

T = TypeVar("T")


@dataclass(frozen=True)
class Lesson:
    """What one person's recordings teach, under the features of the last of them.

    Attributes:
        json: The `prior`, `weights` and `feedback` that the commands print.
        untaught: The weights before any feedback.
        trials: Each with its file, and the weights at its end.
        plans: For `untaught` and for `estimate`; empty if there is no safe plan.
        notes: Feedback that was left out, and why.
    """

    runs: list[Run]
    json: dict[str, Any]
    untaught: Estimate
    estimate: Estimate
    updates: list[Update]
    trials: list[tuple[Path, Trial, Estimate]]
    plans: tuple[Trajectory, ...]
    notes: list[str]

    @property
    def offsets(self) -> list[float]:
        """With the recordings laid end to end, where each begins and the last ends [s]."""
        return [0.0, *accumulate(max(run.whole.end - run.whole.start, 0.0) for run in self.runs)]

    @property
    def moments(self) -> list[float]:
        """When each update came, on the axis of `offsets` [s]."""
        found: dict[str, float] = {}
        for run, offset in zip(self.runs, self.offsets, strict=False):
            for feedback in run.feedback:
                inside = run.whole.start <= feedback.time <= run.whole.end
                found.setdefault(feedback.id, offset + inside * (feedback.time - run.whole.start))
        return list(accumulate((found.get(each.feedback.id, 0.0) for each in self.updates), max))

    @property
    def weights(self) -> list[tuple[str, str, str, str]]:
        """For people: each feature, its weight before and after, and its interval."""
        after = self.estimate
        numbers = np.round([self.untaught.mean, after.mean, after.low, after.high], 2) + 0.0
        return [
            (name, f"{before:.2f}", f"{mean:.2f}", f"{low:.2f} to {high:.2f}")
            for name, (before, mean, low, high) in zip(after.names, numbers.T, strict=True)
        ]

    @property
    def title(self) -> str:
        """Whose it is: the participants, or else the files."""
        files = [str(run.path) for run in self.runs]
        people = _participants(self.runs[0])
        return ", ".join(people or (files if len(files) < 4 else [f"{len(files)} recordings"]))


@dataclass
class Study:
    """The lessons of many files, and a message for each that failed."""

    lessons: list[Lesson] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def infer(
    recordings: Sequence[Path],
    setup: Setup,
    demonstrations: Sequence[Path] = (),
    separately: bool = False,
    jobs: int = 1,
    advance: Callable[[float], object] = lambda share: None,
) -> Study:
    """Read and learn in `jobs` processes. A file that fails does not stop the others.

    Args:
        demonstrations: CSV files, which count as the last recording's person's.
        separately: One lesson a file. Otherwise the files of one participant are pooled in the
            order given, and so are all those that name none.
        advance: Called with each further share of the work that is done.
    """
    study = Study()
    jobs = max(1, min(jobs, len(recordings)))
    # Importing the libraries afresh would take each process longer than most files do.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as processes:
        work: Any = partial(_gather, processes if jobs > 1 else None, study.failures)
        runs = work({str(path): partial(read_run, path, setup) for path in recordings}, advance)
        setup = _like(runs[-1], setup) if runs else setup
        shown = work({str(p): partial(read_demonstration, p, setup) for p in demonstrations})
        groups: dict[object, list[Run]] = {}
        for run in [*runs, *shown]:
            owner = runs[-1] if runs and run.source == "demonstration" else run
            person = _participants(owner), run.arm.joint_names
            groups.setdefault(run.path if separately else person, []).append(run)
        learners = {str(group[-1].path): partial(learn, group) for group in groups.values()}
        study.lessons = work(learners, advance)
    return study


def _like(run: Run, setup: Setup) -> Setup:
    """A demonstration says nothing of its robot, scene or learner, so it takes those of `run`."""
    return replace(setup, arm=run.arm, scene=run.scene, rule=run.whole.rule, seed=run.seed)


def learn(runs: list[Run]) -> Lesson:
    """Learn from `runs` in order, as from one person."""
    task = Task(runs[-1].arm, runs[-1].scene)
    student, trials = _Student(task, runs[-1].seed), []
    untaught = student.taught(runs[-1].whole.rule, []).estimate
    earlier: dict[str, Feedback[Trajectory]] = {}
    for run in runs:
        for trial in run.trials:
            learner = student.taught(trial.rule, list(_joined(earlier, trial).values()))
            trials.append((run.path, trial, learner.estimate))
        earlier = _joined(earlier, run.whole)
    learner = student.taught(runs[-1].whole.rule, list(earlier.values()))
    notes, planner = list(dict.fromkeys(student.refusals)), Planner(task)
    plans: tuple[Trajectory, ...] = ()
    try:
        plans = (planner.plan(untaught.mean), planner.plan(learner.estimate.mean))
    except NoSafePlan as error:
        notes.append(str(error))
    return Lesson(
        runs, learner.lesson(), untaught, learner.estimate, learner.updates, trials, plans, notes
    )


class _Student:
    """A learner that starts afresh only when its rule changes or feedback is withdrawn."""

    def __init__(self, task: Task, seed: int) -> None:
        self._learner = Learner(task, seed=seed)
        self._given: list[str] = []
        self.refusals: list[str] = []

    def taught(self, rule: str, feedback: list[Feedback[Trajectory]]) -> Learner:
        names, learner = [each.id for each in feedback], self._learner
        if rule != learner.rule or names[: len(self._given)] != self._given:
            self._learner, self._given = Learner(learner.task, rule, learner.seed), []
        self.refusals += teach(
            self._learner, [Entry(f) for f in feedback[len(self._given) :]], False
        )
        self._given = names
        return self._learner


def _joined(
    earlier: dict[str, Feedback[Trajectory]], trial: Trial
) -> dict[str, Feedback[Trajectory]]:
    """Feedback that a profile carried from one recording into the next counts once."""
    return earlier | {each.id: each for each in trial.feedback}


def _participants(run: Run) -> tuple[str, ...]:
    return tuple(sorted({trial.participant for trial in run.trials} - {""}))


def _gather(
    processes: ProcessPoolExecutor | None,
    failures: list[str],
    tasks: Mapping[str, Callable[[], T]],
    advance: Callable[[float], object] = lambda share: None,
) -> list[T]:
    """The results of the tasks that succeed, in their order. They are half of the work."""
    outcomes: Iterator[tuple[str, Callable[[], T]]] = iter(tasks.items())
    if processes:
        futures = {processes.submit(task): name for name, task in tasks.items()}
        outcomes = ((futures[future], future.result) for future in as_completed(futures))
    results = {}
    for name, outcome in outcomes:
        try:
            results[name] = outcome()
        except Exception as error:  # Whatever one file does, the others' results are wanted.
            text = str(error) if isinstance(error, RrcError | OSError) else repr(error)
            failures.append(text if name in text else f"{name}: {text}")
        advance(0.5 / len(tasks))
    return [results[name] for name in tasks if name in results]
