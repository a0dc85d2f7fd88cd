"""One case of a simulated study: a person teaches one learner one task, through PyBullet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rrc_ros.arrays import Array
from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.errors import InputError, RrcError
from rrc_ros.records.measures import WAY_PERIOD, Measures, Row, effort_row
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.own_people import make_person
from rrc_ros.sim.styles import DEFAULT_STYLE
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import Update
from rrc_ros.teaching.own_rules import FAILED, reference


@dataclass(frozen=True, eq=False)
class StudyCase:
    """Who teaches which learner, in which task.

    Attributes:
        rule: Whatever `Learner` takes.
        wants: The person's true weights, shape (features,).
        style: Whatever `make_person` takes.
        seed: Of the learner, and without a `person_seed` of the person and the arm's noise too.
        runs: Of the task; each is a trial.
        pushes: End early, once the person has given so many on purpose.
        unseen: Tasks in which the learned weights are judged too.
        order: The place of this case among the person's.
        script: Is called in place of the runs, and makes one trial.
    """

    participant: str
    condition: str
    rule: Any
    task: Task
    wants: Array
    style: Any = DEFAULT_STYLE
    seed: int = 0
    runs: int = 3
    pushes: int | None = None
    unseen: Sequence[Task] = ()
    order: int | None = None
    person_seed: int | None = None
    script: Callable[[Simulation], object] | None = None

    @property
    def labels(self) -> Row:
        """The columns that tell it from the study's other cases."""
        named = {"participant": self.participant, "condition": self.condition}
        return named | {"task": self.task.scene.name, "seed": self.seed}


class CaseOutcome(NamedTuple):
    """A case's rows in the two tables, and its learner."""

    trials: list[Row]
    lessons: list[Row]
    learner: Learner


def run_case(case: StudyCase, bag: Path | None = None) -> CaseOutcome:
    """Simulate it, and record it in the new folder `bag`.

    If the arm cannot go on, the case ends with what it has learned, and its last trial's `note`
    says why. A fault in the user's own learner or person raises `InputError`.
    """
    with BagRecorder(bag, case.task) if bag else nullcontext() as recorder:
        observer = _Observer(case, recorder)
        simulation = observer.simulation
        teach = case.script or partial(Simulation.teach, runs=1, pushes=case.pushes)
        for trial in range(1, 2 if case.script else case.runs + 1):
            halted = observer.trial(str(trial), teach)
            if halted or (case.pushes and observer.person.pushes >= case.pushes):
                break
    return CaseOutcome(observer.trials, observer.lessons, simulation.loop.learner)


class _Observer:
    """Watches a case's simulation. Only it and the person know the true weights."""

    def __init__(self, case: StudyCase, recorder: BagRecorder | None) -> None:
        luck = case.seed if case.person_seed is None else case.person_seed
        self._case, self._recorder = case, recorder
        self._learner = Learner(case.task, case.rule, case.seed)
        self.person = make_person(case.task, case.wants, case.style, luck)
        self.simulation = Simulation(self._learner, self.person, luck, recorder)
        self.simulation.probe, self.simulation.loop.listener = self._probe, self._hear
        self._measures = Measures(case.task, case.unseen)
        style = case.style if isinstance(case.style, str) else reference(case.style)
        self._labels = case.labels | {"rule": self._learner.rule, "style": style, "trial": ""}
        self.trials: list[Row] = []
        self.lessons: list[Row] = []
        self._way: list[Array] = []
        self._sampled, self._count = -WAY_PERIOD, 0
        self._note_lesson({"time": 0.0})

    def trial(self, name: str, teach: Callable[[Simulation], object]) -> bool:
        """Run one, and note its rows. Returns whether the arm cannot go on."""
        simulation, self._labels["trial"], self._way = self.simulation, name, []
        began, effort = simulation.robot.time, simulation.loop.interpreter.effort
        regret = self._measures.regret(
            self.person.weights, self._learner.estimate.mean, self._learner.task
        )
        before, note = effort_row(effort), ""
        if self._recorder:
            self._recorder.trial(self._case.participant, self._case.condition, name)
        try:
            teach(simulation)
        except InputError:
            raise
        except RrcError as error:
            note = str(error)
        if self._recorder:
            self._recorder.trial()
        row = self._labels | {key: value - before[key] for key, value in effort_row(effort).items()}
        row |= {"duration": simulation.robot.time - began, "order": self._case.order}
        row |= {"regret_before": regret, "note": note}
        self.trials += self._measured(row, self._way)
        return bool(note)

    def _probe(self) -> None:
        robot = self.simulation.robot
        if robot.time - self._sampled > WAY_PERIOD - 1e-6:
            self._sampled = robot.time
            if self.simulation.loop.executor.state == "moving":
                self._way.append(robot.position.copy())

    def _hear(self, time: float, news: Update | str) -> None:
        if isinstance(news, Update):
            self._count += 1
            self._note_lesson(
                {"time": time, "kind": news.feedback.kind, "confidence": news.confidence}
            )
        elif news.startswith(FAILED):  # To go on would pass a broken learner off as a poor one.
            raise InputError(news)

    def _note_lesson(self, row: Row) -> None:
        row |= self._labels | {"lesson": self._count, "person_pushes": self.person.pushes}
        self.lessons += self._measured(row)

    def _measured(self, row: Row, way: Sequence[Array] = ()) -> list[Row]:
        learner, wants = self._learner, self.person.weights
        return [
            row | each for each in self._measures.rows(learner.estimate, wants, way, learner.task)
        ]
