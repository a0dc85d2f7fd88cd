"""How much rrc learns from few pushes and questions, beside the published learners."""

import os
from concurrent.futures import ProcessPoolExecutor
from enum import Enum
from typing import Annotated

import numpy as np
import typer
from rich.table import Table
from scipy.stats import bootstrap

from bench import claims
from bench.learning import pushes, questions
from rrc_ros.arrays import Array
from rrc_ros.cli.options import terminal
from rrc_ros.sim.styles import DEFAULT_STYLE, STYLES


class Part(str, Enum):
    kinds = "kinds"
    changes = "changes"
    questions = "questions"
    claims = "claims"


def run(
    part: Annotated[list[Part] | None, typer.Option(help="Run only this; may be repeated.")] = None,
    cases: Annotated[int, typer.Option(min=2, max=100, help="For each kind of person.")] = 30,
    rounds: Annotated[int, typer.Option(min=1, help="Of fitting each kind's rival.")] = 2,
    seed: Annotated[int, typer.Option(min=0, help="Of the first case.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="Processes.")] = os.cpu_count() or 1,
) -> dict[str, float]:
    """How much rrc learns from few pushes and questions, beside the published learners."""
    parts, seeds = part or list(Part), range(seed, seed + cases)
    figures = _kinds(seeds, rounds, jobs) if Part.kinds in parts else {}
    figures |= _changes(seeds, jobs) if Part.changes in parts else {}
    figures |= _questions(seeds, jobs) if Part.questions in parts else {}
    return figures | (claims.run(seed=seed) if Part.claims in parts else {})


def _kinds(seeds: range, rounds: int, jobs: int) -> dict[str, float]:
    """Each kind of person has cases of its own, and a rival that is fitted to those very cases."""
    table = Table(
        "person",
        "untaught",
        "rrc",
        "best rival",
        "which",
        "ratio",
        "unseen",
        "coverage",
        "width",
        box=None,
    )
    kinds = []
    for index, kind in enumerate(STYLES):
        own = range(seeds.start + 100 * index, seeds.stop + 100 * index)
        ours = pushes.study(kind, own, jobs)
        tried = pushes.rivals(kind, own, jobs, ours, rounds)
        rule = min(tried, key=lambda each: tried[each].taught.sum())
        unseen = min((each.unseen for each in tried.values()), key=np.sum)
        kinds.append(rows := np.array([*ours[:5], tried[rule].taught, unseen]))
        taught, far, weights, covered, width, rival, rival_far = rows.mean(axis=1)
        terminal(True).print(
            f"{kind}: regret {taught:.2f}, and {rival:.2f} by {rule}", markup=False
        )
        untaught = np.mean([each[0][0]["regret"] for each in ours.lessons])
        which = rule.partition("(")[0] + (", each sample" if "each_sample=True" in rule else "")
        ratios = taught / rival, far / rival_far, covered / weights, width / weights
        table.add_row(
            kind,
            *(f"{x:.2f}" for x in (untaught, taught, rival)),
            which,
            *(f"{x:.2f}" for x in ratios),
        )
    terminal(True).print(table)
    taught, far, weights, covered, width, rival, rival_far = np.hstack(kinds)
    worst = max(kinds, key=lambda rows: rows[0].sum() / rows[5].sum())
    least = min(kinds, key=lambda rows: rows[3].sum() / rows[2].sum())
    return (
        _ratio("regret_ratio_taught", taught, rival)
        | _ratio("regret_ratio_unseen", far, rival_far)
        | _ratio("regret_ratio_worst_kind", worst[0], worst[5])
        | _ratio("coverage_90", covered, weights)
        | _ratio("coverage_90_worst_kind", least[3], least[2])
        | _ratio("interval_width", width, weights)
    )


def _changes(seeds: range, jobs: int) -> dict[str, float]:
    """The default person, with a bump, with a change of mind, and among many features."""
    plain = pushes.study(DEFAULT_STYLE, seeds, jobs).taught
    bumped = pushes.study(DEFAULT_STYLE, seeds, jobs, script=pushes.bumped).taught
    many = pushes.study(DEFAULT_STYLE, seeds, jobs, features=16).taught
    changed = pushes.study(DEFAULT_STYLE, seeds, jobs, script=pushes.mind_changed).lessons
    needed = np.array(list(map(pushes.pushes_to_relearn, seeds, changed)))
    low, high = bootstrap((needed,), np.median, method="percentile", rng=0).confidence_interval
    return (
        {"pushes_to_relearn": float(np.median(needed))}
        | {"pushes_to_relearn_low": low, "pushes_to_relearn_high": high}
        | {"never_relearned": float(np.mean(needed == pushes.NEVER))}
        | _ratio("bump_regret_growth", bumped, plain)
        | _ratio("regret_16_over_4", many, plain)
    )


def _questions(seeds: range, jobs: int) -> dict[str, float]:
    with ProcessPoolExecutor(jobs) as pool:
        chosen, random, comparisons = np.transpose(list(pool.map(questions.regrets, seeds)))
    return (
        _ratio("active_over_random", chosen, random)
        | _ratio("active_over_random_comparisons", chosen, comparisons)
        | {"repeat_10_over_1": questions.repetition(seeds.start)}
    )


def _ratio(name: str, above: Array, below: Array) -> dict[str, float]:
    """A ratio of means, with the 95% interval of a paired bootstrap over the cases."""

    def ratio(a: Array, b: Array, axis: int = -1) -> Array:
        return a.sum(axis=axis) / b.sum(axis=axis)

    interval = bootstrap((above, below), ratio, paired=True, method="percentile", rng=0)
    low, high = interval.confidence_interval
    return {name: float(ratio(above, below)), f"{name}_low": low, f"{name}_high": high}
