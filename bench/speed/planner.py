"""The planner beside SLSQP and Tesseract, on the same problems and under the same test."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from matplotlib.figure import Figure
from rich.table import Table

from bench.speed import slsqp, tesseract
from harness.problems import is_clear, problems
from rrc_ros.arm.model import load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.cli.options import terminal
from rrc_ros.errors import RrcError
from rrc_ros.planning.compiled import CompiledProgram
from rrc_ros.planning.planner import NoSafePlan, Planner
from rrc_ros.planning.problem import Ends, TrajectoryProblem
from rrc_ros.planning.spline import shared_spline
from rrc_ros.reward.task import Task

WAYPOINTS = 20
TICKS = (5, 10, 20, 50, 100, 200)

REPLAN, SLSQP, PRECONDITIONED = "rrc replan", "SLSQP", "SLSQP with our Hessian"
PLAN, TESSERACT = "rrc plan", "Tesseract TrajOpt"
FIRST_PLAN, LONG_REPLAN = "rrc plan, with features", "rrc replan, 200 waypoints"


@dataclass
class Results:
    """One planner's CPU times [s] and costs. A failure costs NaN, and its time still counts."""

    seconds: list[float] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)

    def add(self, task: Task, weights: Array, seconds: float, plan: Trajectory | None) -> None:
        self.seconds.append(seconds)
        if plan is None or not is_clear(task, plan):
            self.costs.append(np.nan)
        else:
            timed = tesseract.eased(task, plan) if plan.velocities is None else plan
            self.costs.append(task.cost(timed, weights))

    @property
    def median(self) -> float:
        return float(np.median(self.seconds))

    @property
    def success(self) -> float:
        return float(np.isfinite(self.costs).mean())

    def cost_over(self, other: "Results") -> float:
        """The geometric mean of the ratio, on the problems that both solved."""
        return float(np.exp(np.nanmean(np.log(np.divide(self.costs, other.costs)))))


def run(count: int, seed: int, with_tesseract: bool, plot: Path | None) -> dict[str, float]:
    """The planner's figures, from `count` problems on each of two arms."""
    results, in_solver = _replans(count, seed)
    results |= _plans(count, seed, with_tesseract)
    _show(results)
    if plot:
        _draw(results, plot)
    replan, plan = results[REPLAN], results[PLAN]
    figures = {
        "replan_over_slsqp": replan.median / results[SLSQP].median,
        "replan_cost_over_slsqp": replan.cost_over(results[SLSQP]),
        "replan_over_preconditioned_slsqp": replan.median / results[PRECONDITIONED].median,
        "replan_over_solver": sum(replan.seconds) / in_solver,
        "replan_growth_10x": results[LONG_REPLAN].median / replan.median,
        "replan_ms": 1e3 * replan.median,
        "replan_success": replan.success,
        "slsqp_success": results[SLSQP].success,
        "plan_ms": 1e3 * plan.median,
        "plan_success": (plan.success + results[FIRST_PLAN].success) / 2,
    }
    if TESSERACT in results:
        figures["plan_over_tesseract"] = plan.median / results[TESSERACT].median
        figures["plan_cost_over_tesseract"] = plan.cost_over(results[TESSERACT])
        figures["tesseract_success"] = results[TESSERACT].success
    return figures


def _replans(count: int, seed: int) -> tuple[dict[str, Results], float]:
    """A Panda is pushed off its plan, and a weight rises. Also the time in the solver [s]."""
    results = {name: Results() for name in (FIRST_PLAN, REPLAN, SLSQP, PRECONDITIONED, LONG_REPLAN)}
    random, in_solver = np.random.default_rng(seed), []
    for task in problems(load_arm("panda"), count, seed):
        planner, features = Planner(task, WAYPOINTS), len(task.names)
        weights = random.uniform(0, 10, features) * (random.random(features) < 0.5)
        seconds, previous = _timed(partial(planner.plan, weights))
        results[FIRST_PLAN].add(task, weights, seconds, previous)
        if previous is None:
            continue
        weights[random.integers(features)] += random.uniform(3, 8)
        at = random.uniform(0.1, 0.4) * task.duration
        pushes = previous.position(at) + random.normal(0, 0.02, (100, task.arm.dof))
        position = next(q for q in pushes if _is_free(planner, q))
        state = (weights, at, position, previous.velocity(at), previous)
        with _solver_times(in_solver):
            results[REPLAN].add(task, weights, *_timed(partial(planner.replan, *state)))
        others = {
            SLSQP: partial(_slsqp, planner, False),
            PRECONDITIONED: partial(_slsqp, planner, True),
            LONG_REPLAN: Planner(task, 10 * WAYPOINTS).replan,
        }
        for name, replan in others.items():
            results[name].add(task, weights, *_timed(partial(replan, *state)))
    return results, sum(in_solver)


def _plans(count: int, seed: int, with_tesseract: bool) -> dict[str, Results]:
    """An iiwa plans from nothing, with smoothness and obstacles alone."""
    tasks, results = problems(load_arm("iiwa"), count, seed), {PLAN: Results()}
    weights = np.zeros(len(tasks[0].names))
    for task in tasks:
        results[PLAN].add(task, weights, *_timed(partial(Planner(task, WAYPOINTS).plan, weights)))
    try:
        answers = tesseract.solve(tasks, WAYPOINTS) if with_tesseract else []
    except RrcError as error:
        terminal(True).print(f"{error} Its figures are left out.")
        answers = []
    for task, answer in zip(tasks, answers, strict=False):
        results.setdefault(TESSERACT, Results()).add(task, weights, *answer)
    return results


def _is_free(planner: Planner, q: Array) -> bool:
    arm = planner.task.arm
    return bool(((arm.lower < q) & (q < arm.upper)).all()) and not planner.guard.collision(q)


def _slsqp(planner, preconditioned, weights, at, position, velocity, previous) -> Trajectory:
    task = planner.task
    ends = Ends(at, task.duration, position, velocity, task.goal)
    motion = TrajectoryProblem(
        task, planner.guard.clearance, shared_spline(WAYPOINTS, 1), ends, weights
    )
    return slsqp.replan(motion, previous, preconditioned)


def _timed(plan: Callable[[], Trajectory]) -> tuple[float, Trajectory | None]:
    began = time.process_time()
    try:
        result = plan()
    except NoSafePlan:
        result = None
    return time.process_time() - began, result


@contextmanager
def _solver_times(seconds: list[float]) -> Iterator[None]:
    solve = CompiledProgram.run_solver

    def timed(*arguments):
        took, solved = _timed(partial(solve, *arguments))
        seconds.append(took)
        return solved

    with patch.object(CompiledProgram, "run_solver", timed):
        yield


def _show(results: dict[str, Results]) -> None:
    table = Table("planner", "median [ms]", "95% [ms]", "success", "mean cost", box=None)
    for name, result in results.items():
        median, slow = 1e3 * np.quantile(result.seconds, [0.5, 0.95])
        cost = np.nanmean(result.costs)
        table.add_row(name, f"{median:.1f}", f"{slow:.1f}", f"{result.success:.2f}", f"{cost:.3f}")
    terminal(True).print(table)


def _draw(results: dict[str, Results], path: Path) -> None:
    figure = Figure(figsize=(9.5, 3.5), layout="constrained")
    panels = {
        "Panda: a warm replan": (REPLAN, SLSQP, PRECONDITIONED),
        "iiwa: a plan from nothing": (PLAN, TESSERACT),
    }
    for axes, (title, names) in zip(
        figure.subplots(1, 2, sharey=True), panels.items(), strict=True
    ):
        for name in filter(results.__contains__, names):
            seconds = np.array(results[name].seconds)
            solved = np.sort(1e3 * seconds[np.isfinite(results[name].costs)])
            axes.step(
                solved, np.arange(1, len(solved) + 1) / len(seconds), where="post", label=name
            )
        axes.set(title=title, xscale="log", xlabel="CPU time [ms]", ylim=(0, 1.02))
        axes.set_xticks(TICKS, map(str, TICKS))
        axes.minorticks_off()
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, frameon=False)
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("share of problems solved")
    figure.savefig(path, dpi=110)
