"""How much rrc learns from few pushes and questions, beside the published learners."""

from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

import numpy as np
from rich.table import Table
from scipy.stats import bootstrap

from bench import claims
from bench.learning import missing, questions
from bench.learning.people import KINDS
from bench.learning.pushes import Setting, outcome
from rrc_ros.arrays import Array
from rrc_ros.cli.options import terminal
from rrc_ros.sim.styles import STYLES

RIVALS = ("all-at-once", "one-at-a-time", "confidence")
TAUGHT, UNSEEN, WEIGHTS, COVERED, WIDTH = range(5)


def run(tasks: int = 100, physical: int = 20, asked: int = 40, seed: int = 0) -> dict[str, float]:
    """Push on `tasks` without physics and on `physical` more in PyBullet; question on `asked`."""
    groups = {False: range(seed, seed + tasks), True: range(seed + tasks, seed + tasks + physical)}
    table = Table("learner", "pushed", "best setting", "regret taught", "regret unseen", box=None)
    with ProcessPoolExecutor(2) as pool:
        claimed = pool.submit(claims.run, seed=seed)
        ours = {kind: _outcomes(pool, Setting(), kind, seeds) for kind, seeds in groups.items()}
        for kind, rows in ours.items():
            table.add_row("rrc", _WHERE[kind], "shipped", *_means(rows))
        rivals = [_tuned(pool, rule, groups, table) for rule in RIVALS]
        answers = np.array(list(pool.map(questions.regrets, range(seed, seed + asked))))
        doubts = np.nanmean(list(pool.map(missing.pushes, groups[False], chunksize=5)), axis=0)
    terminal(True).print(table, _by_person(ours, groups))
    rows = np.vstack(list(ours.values()))
    figures = {}
    for name, column in (("taught", TAUGHT), ("unseen", UNSEEN)):
        best = min((rival[:, column] for rival in rivals), key=np.mean)
        figures |= _ratio(f"regret_ratio_{name}", rows[:, column], best)
    return (
        figures
        | _ratio("coverage_90", rows[:, COVERED], rows[:, WEIGHTS])
        | _ratio("interval_width", rows[:, WIDTH], rows[:, WEIGHTS])
        | _ratio("active_over_random", answers[:, 0], answers[:, 1])
        | _ratio("active_over_random_comparisons", answers[:, 0], answers[:, 2])
        | dict(zip(_DOUBTS, doubts, strict=True))
        | claimed.result()
    )


_DOUBTS = ("doubted_missing", "moved_missing", "doubted_known", "moved_known")
_WHERE = {False: "without physics", True: "in PyBullet"}


def _outcomes(pool: Executor, setting: Setting, physical: bool, seeds: range) -> Array:
    """One `Outcome` in each row."""
    rows = list(pool.map(partial(outcome, setting, physical), seeds, chunksize=5))
    return np.array(rows, dtype=float).reshape(-1, 5)


def _tuned(pool: Executor, rule: str, groups: dict[bool, range], table: Table) -> Array:
    """A rival's regrets, taught and unseen, each at the best setting found on these very cases."""
    setting, parts = Setting(rule), []
    for physical, seeds in groups.items():
        tried = {setting: _outcomes(pool, setting, physical, seeds)}
        while fresh := [near for near in setting.neighbours() if not _among(near, list(tried))]:
            tried |= {near: _outcomes(pool, near, physical, seeds) for near in fresh}
            setting = min(tried, key=lambda each: tried[each][:, TAUGHT].sum())
        columns = [min((rows[:, c] for rows in tried.values()), key=np.sum) for c in (0, 1)]
        parts.append(np.column_stack(columns))
        doubt = f", doubt {setting.doubt:g}" if rule == "confidence" else ""
        best = f"step {setting.step:g}, from {setting.start}{doubt}"
        table.add_row(rule, _WHERE[physical], best, *_means(parts[-1]))
    return np.vstack(parts)


def _among(setting: Setting, tried: list[Setting]) -> bool:
    """Steps that differ only by rounding are the same."""
    return any(
        (setting.start, setting.doubt) == (other.start, other.doubt)
        and abs(setting.step / other.step - 1) < 0.1
        for other in tried
    )


def _by_person(ours: dict[bool, Array], groups: dict[bool, range]) -> Table:
    table = Table(
        "rrc, taught by", "pushed", "regret taught", "regret unseen", "coverage", box=None
    )
    for physical, kinds in ((False, KINDS), (True, tuple(STYLES))):
        for index, kind in enumerate(kinds):
            rows = ours[physical][np.array(groups[physical]) % len(kinds) == index]
            if len(rows):
                coverage = rows[:, COVERED].sum() / rows[:, WEIGHTS].sum()
                table.add_row(kind, _WHERE[physical], *_means(rows), f"{coverage:.2f}")
    return table


def _means(rows: Array) -> list[str]:
    return [f"{rows[:, column].sum() / max(len(rows), 1):.3f}" for column in (TAUGHT, UNSEEN)]


def _ratio(name: str, above: Array, below: Array) -> dict[str, float]:
    """A ratio of means, with the 95% interval of a paired bootstrap over the cases."""

    def ratio(a: Array, b: Array, axis: int = -1) -> Array:
        return a.sum(axis=axis) / b.sum(axis=axis)

    interval = bootstrap((above, below), ratio, paired=True, method="percentile", rng=0)
    low, high = interval.confidence_interval
    return {name: float(ratio(above, below)), f"{name}_low": low, f"{name}_high": high}
