"""Active queries: the question with the most information for the person's effort (equation 7)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic

import numpy as np
from scipy.special import entr

from rrc_ros.arrays import Array, Indices, single
from rrc_ros.choice.catalogue import Catalogue
from rrc_ros.choice.evidence import hesitant, log_boltzmann, total_costs
from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.world import World
from rrc_ros.errors import InputError

if TYPE_CHECKING:  # Every node knows a `Question`, and only the learner needs `scipy.stats`.
    from rrc_ros.choice.particles import Particles

_SAMPLES = 256
_FINALISTS, _THINNED = 800, 3  # Of more pairs, so many are picked on a third of the samples.
_AGAIN = 0.02  # What is left of a question's worth once it is answered: a repeat counts once.


@dataclass(frozen=True, eq=False)
class Question(Generic[Path]):
    """What to ask. The answer is `Feedback` of the same kind about the same trajectories.

    Attributes:
        plan: The trajectory to judge, for the kinds that judge one.
        paths: The two trajectories of a comparison.
        information: The expected gain [nat].
        effort: What answering costs the person [s].
    """

    kind: str
    prompt: str
    information: float
    effort: float
    plan: Path | None = None
    paths: tuple[Path, ...] = ()


def information(costs: Array, beta: Array) -> float:
    """Between the answer and the hypothesis [nat], for `costs` (options, n) and `beta` (n,)."""
    chances = np.exp(log_boltzmann(costs, beta))
    return float(entr(chances.mean(axis=1)).sum() - entr(chances).sum(axis=0).mean())


def best_pair(
    options: Array,
    weights: Array,
    beta: Array,
    worth: Array | None = None,
    clear: float | None = None,
) -> tuple[int, int, float]:
    """The most informative of all pairs of `options` (m, 1 + features), and its gain [nat].

    Args:
        weights, beta: Equally likely hypotheses, shapes (n, features) and (n,).
        worth: Scales each pair's gain, shape (m, m).
        clear: As in `evidence.hesitant`.
    """

    def gains(first: Indices, second: Indices, every: int) -> Array:
        differences = single(options[second] - options[first])
        some, sure = single(weights[::every]), single(beta[::every])
        if clear is not None:
            sure = hesitant(sure, differences[:, 1:], some, clear)
        gap = np.clip(total_costs(differences, some) * sure, -30, 30)
        odds_against = np.exp(-gap)
        chance = 1 / (1 + odds_against)
        noise = (np.log(1 + odds_against) + (1 - chance) * gap).mean(axis=1)
        overall = chance.mean(axis=1)
        gain = entr(overall) + entr(1 - overall) - noise
        return np.asarray(gain if worth is None else gain * worth[first, second])

    first, second = np.triu_indices(len(options), 1)
    if len(first) > _FINALISTS:
        kept = np.sort(np.argsort(-gains(first, second, _THINNED))[:_FINALISTS])
        first, second = first[kept], second[kept]
    best = int(np.argmax(found := gains(first, second, 1)))
    return int(first[best]), int(second[best]), float(found[best])


def best_question(
    belief: Particles,
    world: World[Path],
    catalogue: Catalogue,
    kinds: Sequence[str] = (),
    answered: Sequence[Feedback[Path]] = (),
) -> Question[Path]:
    """The best question of any of `kinds`; by default, of any kind that can be asked for.

    One that is among the `answered` is asked again only if there is hardly another.
    """
    askable = [kind for kind, each in catalogue.types.items() if each.effort is not None]
    if refused := [kind for kind in kinds if kind not in askable]:
        raise InputError(f"Cannot ask for {refused[0]!r}; choose from {askable}.")
    weights, rationality = belief.samples(_SAMPLES)
    questions = (
        question
        for kind in kinds or askable
        for question in _questions(kind, weights, rationality[kind], world, catalogue, answered)
    )
    return max(questions, key=lambda question: question.information / question.effort)


def _questions(
    kind: str,
    weights: Array,
    beta: Array,
    world: World[Path],
    catalogue: Catalogue,
    answered: Sequence[Feedback[Path]],
) -> Iterator[Question[Path]]:
    """The contents worth weighing: the best pair, or each trajectory that could be judged."""
    asked = catalogue[kind]
    prompt, effort, paths = asked.prompt, asked.effort or 1.0, world.alternatives()
    options = np.array([world.costs(path) for path in paths])
    costs, worth = total_costs(options, weights), np.ones((len(paths), len(paths)))
    for earlier in (each for each in answered if each.kind == kind):
        shown = [path for path in (earlier.plan, *earlier.paths) if path is not None]
        if kind != "comparison" and asked.contents == 1:
            worth[:] = _AGAIN
        elif shown:
            alike = np.isclose(options[:, None], list(map(world.costs, shown)), atol=1e-3)
            same = np.any(np.all(alike, axis=2), axis=1)
            worth[np.ix_(same, same)] = _AGAIN
    # Only trajectories that could be the best are worth a person's time.
    likeliest = np.argsort(-np.exp(log_boltzmann(costs, beta)).mean(axis=1), kind="stable")
    if kind == "comparison":
        rows = likeliest[:100]
        left = worth[np.ix_(rows, rows)]
        first, second, gain = best_pair(options[rows], weights, beta, left, asked.clear)
        yield Question(kind, prompt, gain, effort, paths=(paths[rows[first]], paths[rows[second]]))
        return
    for row in likeliest[: asked.contents]:
        menu = asked.menu(Feedback(kind, plan=paths[row]), world)
        sure = beta
        if asked.clear is not None:
            sure = hesitant(beta, np.diff(menu[:, 1:], axis=0), weights, asked.clear)
        gain = worth[row, row] * information(total_costs(menu, weights), sure)
        yield Question(kind, prompt, gain, effort, plan=paths[row])
