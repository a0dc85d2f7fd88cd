"""Studies in which people teach by pushing, through PyBullet and the detector."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bench.learning.rivals import tuned
from bench.learning.tasks import Layout, case, changed
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import TICK
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import BUMP_TIME
from rrc_ros.sim.styles import STYLES
from rrc_ros.study.cases import StudyCase
from rrc_ros.study.runner import run_study

PUSHES = 3
NEVER = 8
"""Someone who has not been followed after one push less than this counts as needing so many."""

Script = Callable[[Simulation], object]
_teach = partial(Simulation.teach, pushes=PUSHES)


class Taught(NamedTuple):
    """One row for each case.

    Attributes:
        taught, unseen: Regrets.
        weights, covered, width: Of the true weights that are not zero: how many, how many lie
            within their intervals, and the sum of those intervals' widths over the prior's.
        lessons: Each case's rows of the study's table, as (lessons, features).
    """

    taught: Array
    unseen: Array
    weights: Array
    covered: Array
    width: Array
    lessons: list[list[list[dict]]]
    feedback: list[list[Feedback[Trajectory]]]


def study(
    kind: str,
    seeds: Iterable[int],
    jobs: int,
    rule: str = "bayes",
    features: int = 4,
    script: Callable[[int], Script] = lambda _: _teach,
) -> Taught:
    """People of one `kind` teach a `rule`. Nobody stops the arm: only rrc could learn from it."""
    style, cases = replace(STYLES[kind], alarm=np.inf), []
    for seed in seeds:
        here, other = case(seed, features)
        given = {"seed": seed, "unseen": (other.task,), "script": script(seed)}
        cases.append(StudyCase(str(seed), kind, rule, here.task, here.wants, style, **given))
    results = run_study(cases, jobs=jobs)
    if results.failures:
        raise RrcError(results.failures[0])
    lessons = [
        [list(rows) for _, rows in groupby(each, lambda row: row["lesson"])]
        for _, each in groupby(results.lesson_rows, lambda row: row["participant"])
    ]
    return Taught(*np.transpose([_outcome(each) for each in lessons]), lessons, results.feedback)


def _outcome(lessons: list[list[dict]]) -> list[float]:
    cared = [pair for pair in zip(lessons[0], lessons[-1], strict=True) if pair[1]["true_weight"]]
    spans = [(a, b) for a, b in cared if b.get("low") is not None]
    return [
        *(lessons[-1][0][key] for key in ("regret", "regret_unseen")),
        len(cared),
        sum(b["low"] <= b["true_weight"] <= b["high"] for _, b in spans),
        sum((b["high"] - b["low"]) / (a["high"] - a["low"]) for a, b in spans),
    ]


def rivals(kind: str, seeds: range, jobs: int, ours: Taught, rounds: int) -> dict[str, Taught]:
    """What the best-fitted rival learns, by its rule, in each of several `rounds`.

    The first is fitted to the pushes that rrc got, and each later one to those of the one before.
    """
    tried, layouts, last = {}, [case(seed)[0] for seed in seeds], ours
    for _ in range(rounds):
        rule = tuned(list(zip(layouts, last.feedback, strict=True)))
        last = tried[rule] = study(kind, seeds, jobs, rule)
    return tried


def bumped(seed: int) -> Script:
    """After the teaching, one knock against the moving arm."""

    def script(simulation: Simulation) -> None:
        _teach(simulation)
        executor, robot, person = simulation.loop.executor, simulation.robot, simulation.person
        if executor.state != "moving":  # They were content, and watch another run.
            halfway = simulation.task.duration / 2
            simulation.run(
                lambda: (
                    executor.state == "moving" and 1 < executor.progress(robot.time).at < halfway
                )
            )
        person.bump(robot.time, robot.position)
        for _ in range(round((BUMP_TIME[1] + 0.45) / TICK)):  # Too soon for a new push.
            simulation.step()

    return script


def mind_changed(seed: int) -> Script:
    """After the teaching they want something else, and push until the arm has followed."""
    layout = case(seed)[0]

    def script(simulation: Simulation) -> None:
        _teach(simulation)
        person, learner = simulation.person, simulation.loop.learner
        new, before = Layout(layout.task, changed(layout.wants, seed)), person.pushes
        enough = 0.2 * new.regret(new.planner.plan(learner.estimate.mean))
        person.change_mind(new.wants)
        for count in range(before + 1, before + NEVER):
            simulation.teach(pushes=count)
            if (
                person.pushes < count
                or new.regret(new.planner.plan(learner.estimate.mean)) <= enough
            ):
                return

    return script


def pushes_to_relearn(seed: int, lessons: list[list[dict]]) -> int:
    """In a case of `mind_changed`: until the regret has fallen by four fifths."""
    layout = case(seed)[0]
    new = Layout(layout.task, changed(layout.wants, seed))
    old = [rows for rows in lessons if [r["true_weight"] for r in rows] == layout.wants.tolist()]
    enough = 0.2 * new.regret(new.planner.plan(np.array([row["weight"] for row in old[-1]])))
    for count, (row, *_) in enumerate(lessons[len(old) :], 1):
        if row["regret"] <= enough:  # A push that taught nothing counts too.
            return min(max(count, row["person_pushes"] - PUSHES), NEVER)
    return NEVER
