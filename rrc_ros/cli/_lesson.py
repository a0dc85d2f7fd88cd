"""What `rrc demo` and `rrc simulate` share: their options, and the summary of a lesson."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table

from rrc_ros.cli.options import print_json, printable, terminal
from rrc_ros.settings import parse_weights
from rrc_ros.sim.routine import WANTS

if TYPE_CHECKING:
    from rrc_ros.arrays import Array
    from rrc_ros.reward.task import Task

SceneWantsOption = Annotated[
    str | None,
    typer.Option(
        help="The simulated person's hidden weights; those left out are zero. Empty: nobody.",
        show_default=f"{WANTS}, or what suits a shipped scene",
    ),
]
SeedOption = Annotated[int, typer.Option(min=0, help="Of every random choice.")]
RecordOption = Annotated[str, typer.Option(help="A new folder for a bag.", metavar="DIR")]
RuleOption = Annotated[str, typer.Option(help="The learning rule; see docs/feedback.md.")]
ProfileOption = Annotated[str, typer.Option(help="A name to keep and load feedback under.")]


def introduce(wants: str, as_json: bool) -> None:
    """Say what the simulated person `wants`; with no text, nobody is there."""
    who = f"A simulated person wants {wants}. The arm does not know that."
    terminal(as_json).print(printable(who if parse_weights(wants) else "Nobody is there."))


def conclude(
    task: Task,
    taught: Task,
    lesson: dict[str, Any],
    wants: Array | None,
    record: str,
    as_json: bool,
) -> None:
    """Show a `lesson` (its JSON form), and its regret if a simulated person had `wants`.

    Args:
        taught: The `task` as it ended, with any features that feedback added.
    """
    import numpy as np

    from rrc_ros.planning.planner import Planner
    from rrc_ros.records.measures import Measures

    names, weights, planner = taught.names, lesson["weights"], Planner(taught)
    learned = np.array([weights[name]["mean"] for name in names])
    prior, wanted = (
        taught.weights(dict(zip(task.names, each, strict=False)))
        for each in (task.prior_weights, () if wants is None else wants)
    )
    before, after = (taught.costs(planner.plan(w))[1:] for w in (prior, learned))
    columns = {
        "feature": list(map(printable, names)),
        "prior": list(map(_tenths, prior)),
        "learned": list(map(_tenths, learned)),
        "90% interval": [
            " to ".join(_tenths(weights[name][end]) for end in ("low", "high")) for name in names
        ],
        **({} if wants is None else {"wanted": [f"{weight:g}" for weight in wanted]}),
        "its mean along the plan": [
            f"{old:.2f} -> {new:.2f}" for old, new in zip(before, after, strict=True)
        ],
    }
    if all(weight["low"] == weight["high"] for weight in weights.values()):
        del columns["90% interval"]  # This learner keeps none.
    table = Table(*columns, box=None)
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    console = terminal(as_json)
    console.print("", table, "")
    if wants is not None:
        measures = Measures(task)
        first, last = (measures.regret(wants, w, taught) for w in (prior, learned))
        lesson = lesson | {"regret_before": first, "regret_after": last}
        console.print(
            f"Regret, the plan's cost to the person above their best: {first:.3f} -> {last:.3f}"
        )
    if record:
        console.print(printable(f"The run is recorded in {record}; `rrc infer` reads it."))
    if as_json:
        print_json(lesson)


def _tenths(value: float) -> str:
    return str(round(float(value), 1) + 0.0)  # Adding zero turns -0.0 into 0.0.
