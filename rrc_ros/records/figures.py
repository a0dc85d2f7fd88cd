"""The figures that compare conditions, at the size and in the type of a two-column paper."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rrc_ros.records.comparison import MEASURES, ConditionComparison

WIDTH = 7.0
"""Both columns of a page [in]."""

STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}

# Okabe and Ito's colours, which the colour-blind can tell apart; the markers do so in grey.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "osD^vPX*"
_MAIN = ["regret", "effort", "pushes"]
_CURVES = {"regret": "Regret", "regret_unseen": "Regret in unseen tasks"}


def figures(comparison: ConditionComparison) -> Iterator[tuple[str, str, Figure]]:
    """Each one's name, its caption and itself. Draw and save them under `STYLE`."""
    measures, first = comparison.measures, comparison.conditions[0]
    people = f"{len(comparison.people)} people"
    paired = (
        f"Each condition less {first}, for the same person: a dot for each person, "
        "and the mean with its 95% interval."
    )
    spread = f"The mean of {people}, and its standard error."
    main = [key for key in _MAIN if key in measures][:2]
    if not main:
        return
    several = len(comparison.conditions) > 1
    figure, plots = _panels(1 + len(main) * several, 3)
    _curve(plots[0], comparison, main[0], main[0] == "regret" and bool(comparison.lessons))
    for plot, key in zip(plots[1:], main, strict=False):
        _differences(plot, comparison, key, labelled=plot is plots[1])
    caption = f"(a) {spread}" + f" ({', '.join('bc'[: len(main)])}) {paired}" * several
    yield "summary", caption, _finished(figure, plots, legend=True)

    repeated = any(len(trials) > 1 for trials in comparison.trials.values())
    curves = [(key, False) for key in _MAIN if key in measures and (repeated or key == main[0])]
    curves += [(key, True) for key in _CURVES if key in measures and comparison.lessons]
    figure, plots = _panels(len(curves), 2 if len(curves) == 4 else 3)
    for plot, (key, by_lesson) in zip(plots, curves, strict=True):
        _curve(plot, comparison, key, by_lesson)
    yield "curves", spread, _finished(figure, plots, legend=True)

    if several:
        figure, plots = _panels(len(measures), 3, 0.7 + 0.3 * len(comparison.conditions))
        for index, (plot, key) in enumerate(zip(plots, measures, strict=True)):
            _differences(plot, comparison, key, labelled=index % 3 == 0)
        yield "differences", paired, _finished(figure, plots)

    if "regret" in measures:
        figure, plots = _panels(len(comparison.conditions), 4, 1.9, sharex=True, sharey=True)
        for plot, condition in zip(plots, comparison.conditions, strict=True):
            _weights(plot, comparison, condition)
        plots[0].set_ylabel("learned weight")
        caption = "Each final weight against the true one, with its 90% interval where it has one."
        yield "weights", caption, _finished(figure, plots)


def _panels(count: int, most: int, height: float = 2.0, **shared: Any) -> tuple[Figure, list[Any]]:
    columns = min(count, most)
    rows = -(-count // columns)
    figure = Figure((WIDTH * max(columns / most, 0.5), height * rows + 0.25), layout="constrained")
    plots = list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())
    for spare in plots[count:]:
        spare.remove()
    return figure, plots[:count]


def _finished(figure: Figure, plots: list[Any], legend: bool = False) -> Figure:
    for index, plot in enumerate(plots if len(plots) > 1 else ()):
        plot.set_title(f"({chr(97 + index % 26)}) {plot.get_title('left')}", loc="left")
    if legend:
        lines = plots[0].get_lines()
        names = [line.get_label() for line in lines]
        figure.legend(lines, names, loc="outside lower center", ncols=min(len(lines), 4))
    return figure


def _look(comparison: ConditionComparison, condition: str) -> dict[str, Any]:
    index = comparison.conditions.index(condition)
    return {"color": _COLORS[index % len(_COLORS)], "marker": _MARKERS[index % len(_MARKERS)]}


def _curve(plot: Any, comparison: ConditionComparison, key: str, by_lesson: bool = False) -> None:
    for condition in comparison.conditions:
        people, look = comparison.curve(key, condition, by_lesson), _look(comparison, condition)
        if not len(people):
            continue
        x, mean = np.arange(people.shape[1]) + (key not in _CURVES), people.mean(axis=0)
        plot.plot(x, mean, label=condition, lw=1.2, ms=3.5, clip_on=False, **look)
        if len(people) > 1:
            error = people.std(axis=0, ddof=1) / np.sqrt(len(people))
            plot.fill_between(x, mean - error, mean + error, color=look["color"], alpha=0.15, lw=0)
    plot.set_title(_CURVES.get(key, MEASURES[key].title), loc="left")
    steps = "pieces of feedback" if by_lesson else "runs completed" if key in _CURVES else "run"
    plot.set(xlabel=steps, ylim=(0, None))
    plot.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))


def _differences(plot: Any, comparison: ConditionComparison, key: str, labelled: bool) -> None:
    first, *others = comparison.conditions
    plot.axvline(0, color="0.4", lw=0.6)
    for row, condition in enumerate(others):
        values, mean, low, high = comparison.difference(key, condition)
        look, jitter = _look(comparison, condition), np.linspace(0.12, 0.34, len(values))
        plot.plot(values, row + jitter, ".", color=look["color"], ms=4, alpha=0.55, mew=0)
        plot.plot([low, high], [row - 0.05] * 2, color=look["color"], lw=1.5)
        plot.plot(mean, row - 0.05, ms=4.5, **look)
    plot.set_yticks(np.arange(len(others)) + 0.05, others if labelled else [""] * len(others))
    plot.set(ylim=(len(others) - 0.4, -0.5), xlabel=f"difference from {first}")
    plot.tick_params(axis="y", length=0)
    plot.spines["left"].set_visible(False)
    plot.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    plot.set_title(MEASURES[key].title, loc="left")


def _weights(plot: Any, comparison: ConditionComparison, condition: str) -> None:
    keys = "participant", "task", "seed", "feature"
    last = {tuple(map(r.get, keys)): r for r in comparison.rows if r["condition"] == condition}
    columns = ("true_weight", "weight", "low", "high")
    true, mean, low, high = np.array([[*map(r.get, columns)] for r in last.values()], float).T
    color = _look(comparison, condition)["color"]
    plot.axline((0, 0), slope=1, color="0.4", lw=0.6)
    plot.vlines(true, low, high, color=color, lw=0.5, alpha=0.25)
    plot.plot(true, mean, ".", color=color, ms=4, alpha=0.8, mew=0)
    plot.set_title(condition, loc="left")
    plot.set_xlabel("true weight")
