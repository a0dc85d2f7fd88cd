"""Planning in real clutter: MotionBenchMaker's problems for the Panda."""

import time
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, NamedTuple

import numpy as np
import typer
from rich.table import Table

from bench.clutter import lessons as whole
from bench.clutter.problems import FINGERS, Judge, Problem, load
from rrc_ros.arrays import Array
from rrc_ros.cli.options import terminal
from rrc_ros.planning.planner import NoSafePlan, Planner

IN_TIME = 1.0
"""A plan that takes more CPU time [s] counts as a failure."""


class Answer(NamedTuple):
    """A planner's CPU time [s] and the length of its path [rad], which is infinite with none."""

    seconds: float
    length: float
    touches: bool = False
    stops: bool = False

    @property
    def solved(self) -> bool:
        return self.seconds <= IN_TIME and self.length < np.inf and not self.touches


def run(
    first: Annotated[int, typer.Option(min=1, help="The lowest index in each family.")] = 1,
    last: Annotated[int | None, typer.Option(min=1, help="The highest.")] = None,
    fingers: Annotated[
        float, typer.Option(min=0, max=FINGERS, help="From the middle [m].")
    ] = FINGERS,
    lessons: Annotated[int, typer.Option(min=0, help="How many also run in PyBullet.")] = 10,
    among: Annotated[
        str, typer.Option(help="Those are of families with this in the name.")
    ] = "shelf",
    careless: Annotated[bool, typer.Option(help="The person does not mind the shelves.")] = False,
) -> dict[str, float]:
    """Planning in real clutter: MotionBenchMaker's problems, judged on the real meshes."""
    every = [each for each in load() if first <= each.index <= (last or np.inf)]
    problems = [each for each in every if each.within_limits()]
    if not problems:
        raise typer.BadParameter("no problem has such an index")
    peer = import_module("bench.clutter.peer") if find_spec("vamp") else None
    ours, theirs = [], []
    for problem in problems:
        ours.append(_plan(problem, fingers))
        if peer:
            theirs.append(_judged(problem, FINGERS, *peer.solve(problem)))
    families = {each.family: [] for each in problems}
    for problem, answer in zip(problems, ours, strict=True):
        families[problem.family].append(answer)
    _show(families | {"all": ours} | ({"all, by VAMP": theirs} if peer else {}))
    figures = {
        "problems": len(problems),
        "outside_limits": len(every) - len(problems),
        "success": _success(ours),
        "success_worst_family": min(map(_success, families.values())),
        "paths_touching": sum(answer.touches for answer in ours),
        "paths_stopping": sum(answer.stops for answer in ours),
        "median_length": np.median([answer.length for answer in ours]),
        "plan_ms": _milliseconds(ours, 0.5),
        "plan_p95_ms": _milliseconds(ours, 0.95),
    }
    if peer:
        figures["plan_over_vamp"] = figures["plan_ms"] / _milliseconds(theirs, 0.5)
        figures["vamp_median_length"] = np.median([answer.length for answer in theirs])
        figures["vamp_paths_touching"] = sum(answer.touches for answer in theirs)
    else:
        terminal(True).print("`vamp-planner` is not installed, so its figures are left out.")
    return figures | (whole.run(problems, lessons, among, careless) if lessons else {})


def _plan(problem: Problem, fingers: float) -> Answer:
    planner, began = Planner(problem.task(fingers)), time.process_time()
    try:
        plan = planner.plan({})
    except NoSafePlan:
        return Answer(time.process_time() - began, np.inf)
    seconds, speeds = time.process_time() - began, np.abs(plan.velocities[1:-1]).max(axis=1)
    path = plan.position(np.linspace(plan.start_time, plan.end_time, 2000))
    return _judged(problem, fingers, seconds, path)._replace(stops=not speeds.all())


def _judged(problem: Problem, fingers: float, seconds: float, path: Array | None) -> Answer:
    if path is None or np.abs(path[[0, -1]] - [problem.start, problem.goal]).max() > 1e-4:
        return Answer(seconds, np.inf)
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    return Answer(seconds, length, Judge(problem, fingers).touches(path))


def _success(answers: list[Answer]) -> float:
    return float(np.mean([answer.solved for answer in answers]))


def _milliseconds(answers: list[Answer], share: float) -> float:
    return 1e3 * float(np.nanquantile([answer.seconds for answer in answers], share))


def _show(groups: dict[str, list[Answer]]) -> None:
    table = Table("family", "success", "median [ms]", "most [ms]", "length [rad]", box=None)
    for name, answers in groups.items():
        times = (f"{_milliseconds(answers, share):.1f}" for share in (0.5, 1.0))
        length = np.median([answer.length for answer in answers])
        table.add_row(name, f"{_success(answers):.3f}", *times, f"{length:.2f}")
    terminal(True).print(table)
