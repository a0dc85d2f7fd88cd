"""Figure 1 of Jeon et al. for the rug world: choices, grounding and feasible rewards."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch

from rrc_ros.arrays import Array
from rrc_ros.choice.catalogue import Catalogue
from rrc_ros.choice.evidence import total_costs
from rrc_ros.choice.feedback import Feedback
from rrc_ros.grid.answers import answer
from rrc_ros.grid.rug import RugWorld, Walk

TRUE_WEIGHTS = np.array([1.0, 0.7, 2.5])
"""Of the person in the figure, who always picks the best option."""

_CHOSEN, _OTHER, _FEASIBLE = "#e8710a", "#8a8f98", "#4c8fd6"
_CELLS = {
    ".": ("floor", "#f7f7f5"),
    "r": ("rug", "#cdb9e8"),
    "d": ("dirt", "#b59b7c"),
    "S": ("start", "#e57373"),
    "G": ("goal", "#66bb6a"),
}
_ROWS = ("choices", "grounding", "feasible rewards")
_TITLES = {"reward": "reward or punishment", "proxy": "proxy reward", "credit": "credit assignment"}


def examples(world: RugWorld) -> dict[str, Feedback[Walk]]:
    """By its title, one piece of each type of feedback on a robot that heads for the goal."""
    plan, wanted = world.best(np.array([0.0, 0.0, 1.0])), world.best(TRUE_WEIGHTS)
    middle = len(plan) // 2
    situations = [
        Feedback("comparison", paths=(plan, wanted)),
        Feedback("demonstration", plan),
        Feedback("correction", plan, at=middle),
        Feedback("improvement", plan),
        Feedback("off", plan, at=1),
        Feedback("language", plan),
        Feedback("proxy", plan),
        Feedback("reward", plan),
        Feedback("initial_state", plan),
        Feedback("credit", plan),
        Feedback("correction", plan, at=middle, available=("correction", "off")),
    ]
    given = {}
    for situation in situations:
        kind = Catalogue()[situation.kind]
        best = total_costs(kind.menu(situation, world), TRUE_WEIGHTS[None]).argmin()
        title = _TITLES.get(kind.kind, kind.kind.replace("_", " "))
        option = kind.options(situation, world)[int(best)]
        given["meta-choice" if situation.available else title] = answer(situation, option, world)
    return given


def draw_figure(world: RugWorld) -> Figure:
    """Each type is a column of three panels; the last column is the key."""
    figure = Figure(figsize=(15, 12.8))
    margins = {"left": 0.03, "right": 0.99, "top": 0.93, "bottom": 0.06, "wspace": 0.08}
    blank = {"xticks": [], "yticks": [], "frame_on": False}
    columns = []
    for band in figure.subfigures(2, squeeze=False)[:, 0]:
        panels = band.subplots(
            3,
            6,
            height_ratios=[1, 1, 1.25],
            subplot_kw=blank,
            gridspec_kw=margins | {"hspace": 0.08},
        )
        columns += list(panels.T)
        for panel, label in zip(panels[:, 0], _ROWS, strict=True):
            panel.set_ylabel(label, fontsize=13)
    for column, (title, feedback) in zip(columns, examples(world).items(), strict=False):
        column[0].set_title(title.capitalize(), fontweight="bold", fontsize=14)
        _draw_type(column, world, feedback)
    _draw_key(columns[-1])
    return figure


def _draw_type(column: Sequence[Axes], world: RugWorld, feedback: Feedback[Walk]) -> None:
    choices, grounding, rewards = column
    catalogue = Catalogue()
    kind = catalogue[feedback.kind]
    options = kind.options(feedback, world)
    chosen = kind.chosen(feedback, options)
    grounded = [kind.ground(option, feedback, world) for option in options]
    others = [walk for i, walks in enumerate(grounded) if i != chosen for walk in walks]

    if feedback.available:
        _list(choices, feedback.available, feedback.available.index(feedback.kind))
        others += world.frozen_and_continued(feedback.plan or (), feedback.at)
    elif feedback.kind == "correction":
        _draw_pushes(choices, world, feedback, options)
    elif feedback.kind == "proxy":
        weights = [", ".join(f"{weight:g}" for weight in option) for option in options]
        _list(choices, weights, chosen, heading=", ".join(world.names))
    elif isinstance(options[0], str):
        _list(choices, options, chosen)
    else:
        _draw_walks(choices, world, grounded[chosen], others)
    _draw_walks(grounding, world, grounded[chosen], others if len(others) < 30 else [])

    x, y = np.meshgrid(*[np.linspace(-2, 2, 301)] * 2)
    walls = np.unique(catalogue.evidence(feedback, world).constraints(), axis=0)
    margins = total_costs(walls, _on_sphere(x.ravel(), y.ravel()))
    inside, allowed = np.hypot(x, y) < 2, np.reshape(margins.min(axis=0) > -1e-9, x.shape)
    _draw_sphere(rewards)
    rewards.contourf(x, y, allowed & inside, [0.5, 1.5], colors=[_FEASIBLE])
    rewards.set_xlabel(f"{allowed[inside].mean():.0%} remain", fontsize=11)


def _on_sphere(x: Array, y: Array) -> Array:
    """Unit weights (n, 3) from Lambert's equal-area map, whose centre is the goal alone."""
    squared = np.minimum(x**2 + y**2, 4)
    shrink = np.sqrt(1 - squared / 4)
    return np.column_stack([x * shrink, y * shrink, 1 - squared / 2])


def _draw_sphere(panel: Axes) -> None:
    panel.add_patch(Circle((0, 0), 2, facecolor="#eceef1", edgecolor=_OTHER, zorder=0))
    panel.add_patch(Circle((0, 0), 2**0.5, fill=False, edgecolor="0.3", ls=":", zorder=3))
    panel.plot([-2, 2, np.nan, 0, 0], [0, 0, np.nan, -2, 2], ":", color="0.3", lw=1)
    true = TRUE_WEIGHTS / np.linalg.norm(TRUE_WEIGHTS)
    panel.plot(*true[:2] * np.sqrt(2 / (1 + true[2])), "*", color="black", ms=9)
    panel.set(xlim=(-2.05, 2.05), ylim=(-2.05, 2.05), aspect="equal")


def _draw_walks(
    panel: Axes, world: RugWorld, chosen: Sequence[Walk], others: Sequence[Walk]
) -> None:
    cells = [[list(_CELLS).index(symbol) for symbol in row] for row in world.rows]
    colours = ListedColormap([colour for _, colour in _CELLS.values()])
    edges = [np.arange(count + 1) - 0.5 for count in (len(cells[0]), len(cells))]
    panel.pcolormesh(*edges, cells, cmap=colours, vmin=0, vmax=len(_CELLS) - 1, ec="white", lw=1)
    panel.set(aspect="equal", ylim=(len(cells) - 0.5, -0.5))
    for walks, colour, width in ((others, _OTHER, 1.5), (chosen, _CHOSEN, 3.0)):
        if walks:
            thin = width / 2 if len(walks) > 30 else width
            panel.add_collection(LineCollection(walks, colors=colour, linewidths=thin))
            x, y = np.transpose(list({walk[-1] for walk in walks}))
            panel.scatter(x, y, s=5 * thin**2, c=colour, zorder=2)


def _draw_pushes(
    panel: Axes, world: RugWorld, feedback: Feedback[Walk], options: Sequence[Any]
) -> None:
    plan = feedback.plan or ()
    _draw_walks(panel, world, [], [plan])
    here = np.array(plan[int(feedback.at)])
    for option in reversed(options):
        colour, width = (_CHOSEN, 3.0) if option == feedback.vector else (_OTHER, 1.5)
        arrow = {"arrowstyle": "-|>", "color": colour, "lw": width, "shrinkA": 0, "shrinkB": 0}
        panel.annotate("", tuple(here + option), tuple(here), arrowprops=arrow)


def _list(panel: Axes, options: Sequence[str], chosen: int, heading: str = "") -> None:
    lines = [(text, i == chosen) for i, text in enumerate(options)]
    if len(lines) > 8:
        lines = [*lines[:4], (f"and {len(lines) - 4} more", False)]
    lines = [(heading, False)] * bool(heading) + lines
    for row, (text, picked) in enumerate(lines):
        height = 0.5 + 0.12 * ((len(lines) - 1) / 2 - row)
        size = 8.5 if len(text) > 25 else 11
        panel.text(
            0.5, height, text, ha="center", va="center", c=_CHOSEN if picked else "0.4", size=size
        )


def _draw_key(column: Sequence[Axes]) -> None:
    cells = [Patch(color=colour, label=name) for name, colour in list(_CELLS.values())[1:]]
    marks = [
        Line2D([], [], color=_CHOSEN, lw=3, label="chosen"),
        Line2D([], [], color=_OTHER, lw=1.5, label="other options"),
        Patch(color=_FEASIBLE, label="feasible rewards"),
        Line2D([], [], color="black", marker="*", ls="", ms=9, label="true reward"),
    ]
    column[0].set_title("Key", fontweight="bold", fontsize=14)
    for panel, handles in zip(column, (cells, marks), strict=False):
        panel.legend(handles=handles, loc="center", frameon=False, fontsize=11)
    _draw_sphere(column[2])
    places = {
        "avoid\nrug": (1.45, 0),
        "seek\nrug": (-1.45, 0),
        "avoid dirt": (0, 1.41),
        "seek dirt": (0, -1.41),
        "reach goal": (0, 0),
    }
    for text, place in places.items():
        box = {"fc": "#eceef1", "ec": "none", "pad": 1}
        column[2].text(*place, text, ha="center", va="center", size=9, bbox=box, zorder=4)
    column[2].set_xlabel("outer ring: avoid goal", fontsize=11)
