"""RLSP on the gridworlds: returns beside the impact penalties, speed, and memory."""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np
from rich.table import Column, Table

from bench.past.plain import PlainRlsp, fixed_steps
from rrc_ros.cli.options import terminal
from rrc_ros.errors import RrcError
from rrc_ros.grid.evidence import chosen_state, posterior
from rrc_ros.grid.impact import deviation, reachability
from rrc_ros.grid.joined_reward import JoinedReward
from rrc_ros.grid.rlsp import most_probable
from rrc_ros.grid.worlds import WORLDS
from rrc_ros.grid.worlds.case import Case, Start

TIMED = ("apples", "batteries_hard")


def returns(case: Case) -> dict[str, float]:
    """The true return of each of the six published ways to act."""
    known = case.rlsp("known")
    policies = {
        "spec": case.policy(case.specified),
        "deviation": case.policy(case.specified, deviation(case)),
        "reachability": case.policy(case.specified, reachability(case)),
        "known": case.policy(JoinedReward(case, known).reward),
        "uniform": case.policy(JoinedReward(case, case.rlsp("uniform")).reward),
        "bayesian": case.policy(JoinedReward(case, known, "bayesian").reward),
    }
    return {name: case.true_return(policy) for name, policy in policies.items()}


def posterior_returns(case: Case) -> dict[str, float]:
    """Acting on the posterior's mean, under RLSP and under the reward-rational reading."""
    rlsp = case.rlsp()
    beliefs = {
        "posterior": JoinedReward(case, rlsp).belief(),
        "table_2": posterior(len(case.true), chosen_state(rlsp)),
    }
    return {k: case.true_return(case.policy(case.specified - b.mean)) for k, b in beliefs.items()}


def seconds(case: Case, start: Start, repeats: int) -> dict[str, float]:
    """The least CPU time from the MDP to the inferred reward, set-up included."""
    zero = np.zeros(len(case.true))

    def plain() -> Callable:
        return PlainRlsp(case.mdp, case.start(start), case.present, case.horizon).with_gradient

    ways = {
        "ours": lambda: most_probable(case.rlsp(start).with_gradient, zero),
        "plain": lambda: fixed_steps(plain(), len(zero)),
        "plain_lbfgs": lambda: most_probable(plain(), zero),
    }
    times = dict.fromkeys(ways, np.inf)
    for _ in range(repeats):
        inferred = []
        for name, infer in ways.items():
            began = time.process_time()
            inferred.append(infer())
            times[name] = min(times[name], time.process_time() - began)
        if np.ptp(inferred, axis=0).max() > 2e-3:
            raise RrcError(
                "The timed programs infer different rewards, so their times mean nothing."
            )
    return times


def reachability_megabytes(case: Case) -> float:
    """The most that it allocates at once."""
    tracemalloc.start()
    reachability(case)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run(repeats: int = 7) -> dict[str, float]:
    """RLSP on the gridworlds: returns, speed beside a plain implementation, and memory."""
    cases = {name: build() for name, build in WORLDS.items()}
    rows = {
        name: {"best": case.best_return, **returns(case), **posterior_returns(case)}
        for name, case in cases.items()
    }
    _show("True return", rows)
    figures = {f"return_{name}_{way}": x for name, row in rows.items() for way, x in row.items()}

    speeds = {}
    for start in ("known", "uniform"):
        times = {name: seconds(cases[name], start, repeats) for name in TIMED}
        for name, each in times.items():
            speeds[f"{name}, {start}"] = {way: 1e3 * taken for way, taken in each.items()}
        for suffix, rival in (("", "plain"), ("_same_optimizer", "plain_lbfgs")):
            ratios = {name: each[rival] / each["ours"] for name, each in times.items()}
            figures[f"speedup_{start}{suffix}"] = min(ratios.values())
            figures |= {f"speedup_{start}{suffix}_{name}": x for name, x in ratios.items()}
    _show("Inference [ms]", speeds)
    figures["reachability_peak_mb"] = max(reachability_megabytes(cases[name]) for name in TIMED)
    return figures


def _show(title: str, rows: dict[str, dict[str, float]]) -> None:
    columns = [Column(name, justify="right") for name in next(iter(rows.values()))]
    table = Table("world", *columns, title=title, box=None, pad_edge=False)
    for name, row in rows.items():
        table.add_row(name, *(f"{x:.4g}" for x in row.values()))
    out = terminal(True)
    out.width = max(out.width, 110)
    out.print(table)
