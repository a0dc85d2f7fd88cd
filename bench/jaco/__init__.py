"""What rrc and the published learners make of real people's pushes and demonstrations."""

from collections.abc import Callable
from itertools import product
from typing import Annotated

import numpy as np
import typer
from rich.table import Table

from bench.jaco.recordings import Recorded, read_sets
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.cli.options import terminal
from rrc_ros.reward.felt import ROW_PERIOD
from rrc_ros.reward.groundings import fitted
from rrc_ros.reward.guided import retimed
from rrc_ros.reward.push import PushModel
from rrc_ros.teaching.learner import Learner

RIVALS = ("all-at-once", "one-at-a-time", "confidence")
TWISTS = (0.15, 0.2, 0.1, 0.3)
"""Tried for `PushModel.twist` [m]. Of equally good ones, the first is taken."""

Rise = Callable[[Recorded], Array]
"""Of each weight in a trial, in prior standard deviations."""


def run(
    rule: Annotated[list[str] | None, typer.Option(help="Score your file.py:Class too.")] = None,
) -> dict[str, float]:
    """What rrc and the published learners make of real people's pushes and demonstrations."""
    sets = read_sets()
    learners = {"rrc": _held_out(sets)}
    for name, each in product(RIVALS, (True, False)):
        learners[name + ", once a push" * (not each)] = _rival(name, each)
    learners |= {
        name: lambda trial, name=name: _rise(Learner(trial.task, name), trial)
        for name in rule or ()
    }
    table, figures = Table("figure", "trials", *learners, box=None), {}
    for figure, trials in sets.items():
        ratio = "_over_" in figure
        scores = [(_ratio if ratio else _found)(trials, rise) for rise in learners.values()]
        best = (min if ratio else max)(scores[1 : 1 + 2 * len(RIVALS)])
        figures |= {figure: scores[0], f"{figure}_best_rival": best}
        figures |= {
            f"{figure}_{name}": score
            for name, score in zip(rule or (), scores[1 + 2 * len(RIVALS) :], strict=True)
        }
        table.add_row(figure, str(len(trials)), *(f"{score:.2f}" for score in scores))
    terminal(True).print(table)
    return figures


def _found(trials: list[Recorded], rise: Rise) -> float:
    """The share of `trials` in which every meant weight rises, and more than any other."""
    hits = []
    for trial in trials:
        meant, risen = np.isin(trial.task.names, trial.meant), rise(trial)
        hits.append(risen[meant].min() > risen[~meant].max(initial=0))
    return float(np.mean(hits))


def _ratio(trials: list[Recorded], rise: Rise) -> float:
    """How far the weights move, either way, when no feature was meant over when one was."""
    moved = np.array([np.linalg.norm(rise(trial)) for trial in trials])
    meant = np.array([bool(trial.meant) for trial in trials])
    return float(moved[~meant].mean() / moved[meant].mean())


def _held_out(sets: dict[str, list[Recorded]]) -> Rise:
    """rrc, with the constants that come from these recordings fitted to the other people alone."""

    def median(person: str, meant: bool) -> float:
        trials = [t for t in sets["accident_over_push"] if bool(t.meant) == meant]
        rows = [len(push.course) for t in trials if t.person != person for push in t.feedback]
        return ROW_PERIOD * float(np.exp(np.log(np.maximum(rows, 1)).mean()))

    def under(model: PushModel) -> Rise:
        return lambda trial: _rise(Learner(trial.task, push=model), trial)

    doubles = sets["both_features"]
    hits = np.array([[_found([t], under(PushModel(twist=x))) for t in doubles] for x in TWISTS])

    def rise(trial: Recorded) -> Array:
        others = [each.person != trial.person for each in doubles]
        model = PushModel(
            twist=TWISTS[np.argmax(hits[:, others].sum(axis=1))],
            seconds=median(trial.person, True),
            accident_seconds=median(trial.person, False),
        )
        return under(model)(trial)

    return rise


def _rival(name: str, each_sample: bool) -> Rise:
    """From zero, as in the authors' studies, where a weight that should fall simply stays."""

    def rise(trial: Recorded) -> Array:
        task = trial.task
        if trial.feedback and trial.feedback[0].kind == "demonstration":
            # They read only pushes. This is their step, from the straight way to the one shown.
            shown = retimed(task, fitted(task, trial.feedback[0]).paths[0])
            straight = retimed(task, Trajectory(shown.times[[0, -1]], shown.positions[[0, -1]]))
            saved = np.maximum(task.costs(straight) - task.costs(shown), 0)[1:]
            return saved * (saved == saved.max()) if name == "one-at-a-time" else saved
        return _rise(
            Learner(task, name, weights=0 * task.prior_weights, each_sample=each_sample), trial
        )

    return rise


def _rise(learner: Learner, trial: Recorded) -> Array:
    before = learner.estimate.mean
    for each in trial.feedback:
        learner.learn(each)
    return (learner.estimate.mean - before) / [prior.sd for prior in trial.task.priors]
