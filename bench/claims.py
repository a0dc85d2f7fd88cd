"""The three claims of Jeon et al., tested on random rug worlds with the shipped belief."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from rich.table import Table
from scipy.special import softmax

from rrc_ros.arrays import Array
from rrc_ros.choice.belief import RATIONALITY_SPREAD, Belief
from rrc_ros.choice.catalogue import Catalogue
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.choice.queries import best_question
from rrc_ros.choice.types.meta import META
from rrc_ros.cli.options import terminal
from rrc_ros.grid.answers import answer
from rrc_ros.grid.rug import RugWorld

CATALOGUE = Catalogue()
PRIORS = (
    WeightPrior(sign="any", scale=1, zero=0),
    WeightPrior(sign="any", scale=1, zero=0),
    WeightPrior(scale=2, zero=0),
)
PEOPLE = ("model", "wavering", "careless")
KINDS = ("comparison", "demonstration", "correction", "off", "language", "proxy")
QUESTIONS, INTERVENTIONS, PARTICLES = 8, 3, 512


def random_floor(rng: np.random.Generator) -> RugWorld:
    """Five columns and four rows; about a quarter is rug and a quarter dirt."""
    cells = rng.choice(list("rd.."), (4, 5))
    cells[rng.integers(4), 0], cells[rng.integers(4), -1] = "S", "G"
    return RugWorld(["".join(row) for row in cells], effort=0.1)


def draw_weights(rng: np.random.Generator) -> Array:
    return np.array([prior.from_normal(rng.standard_normal()) for prior in PRIORS])


@cache
def unseen_floors() -> list[Array]:
    """The costs of every walk, on each of the floors on which regret is measured."""
    floors = map(random_floor, np.random.default_rng(0).spawn(30))
    return [np.array([floor.costs(walk) for walk in floor.alternatives()]) for floor in floors]


@dataclass
class Person:
    """Hidden weights, and one of three ways to choose.

    "model" is the learner's own model, with rationalities drawn from its prior. "wavering" takes
    the best option under weights that are off by a new error each time. "careless" takes any
    option within 0.5 of the best, one time in seven any at all, and picks types by habit.
    """

    style: str
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self.weights = draw_weights(self.rng)
        medians = CATALOGUE.rationality.items()
        self.beta = {kind: m * self.rng.lognormal(0, RATIONALITY_SPREAD) for kind, m in medians}

    def respond(self, situation: Feedback, floor: RugWorld) -> Feedback:
        """Their answer, in the type of their choice if several are `available`."""
        weights = np.append(1, self.weights)
        if self.style == "wavering":
            weights[1:] += self.rng.normal(0, 0.4, len(PRIORS))
        if kinds := situation.available:
            gains = [CATALOGUE[k].gains(replace(situation, kind=k), floor) @ weights for k in kinds]
            expected = [self._chances(k, gain) @ gain for k, gain in zip(kinds, gains, strict=True)]
            chances = None if self.style == "careless" else self._chances(META, np.array(expected))
            situation = replace(situation, kind=kinds[self.rng.choice(len(kinds), p=chances)])
        kind = CATALOGUE[situation.kind]
        options = kind.options(situation, floor)
        chances = self._chances(kind.kind, kind.menu(situation, floor) @ weights)
        return answer(situation, options[self.rng.choice(len(options), p=chances)], floor)

    def regret(self, belief: Belief) -> float:
        """Of acting on the belief's mean, averaged over floors that taught nothing."""
        true, believed = np.append(1, self.weights), np.append(1, belief.mean)
        losses = [t[(t @ believed).argmin()] @ true - (t @ true).min() for t in unseen_floors()]
        return float(np.mean(losses))

    def _chances(self, kind: str, costs: Array) -> Array:
        if self.style == "model":
            return softmax(-self.beta[kind] * costs)
        slack, lapse = (0.5, 1 / 7) if self.style == "careless" else (1e-9, 0)
        good = costs <= costs.min() + slack
        return (1 - lapse) * good / good.sum() + lapse / len(costs)


def _situation(kind: str, floor: RugWorld, rng: np.random.Generator) -> Feedback:
    """A robot with wrong weights of its own is on its way to the goal."""
    plan = floor.best(np.append(draw_weights(rng)[:2], 100))
    walks = floor.alternatives()
    pair = [walks[i] for i in rng.choice(len(walks), 2, replace=False)]
    at = int(rng.integers(1, len(plan) - 1))
    return Feedback(kind, plan, tuple(pair) if kind == "comparison" else (), at)


def combining(person: Person, prior: Belief) -> dict[str, float]:
    """On one floor: an answer of each of six types, against six of one type, and against one."""
    floor, combined, figures = random_floor(person.rng), prior, {}
    for kind in KINDS:
        given = [person.respond(_situation(kind, floor, person.rng), floor) for _ in KINDS]
        evidence = [CATALOGUE.evidence(feedback, floor) for feedback in given]
        combined, belief = combined.updated(evidence[0]), prior.updated(evidence[0])
        figures[f"one_{kind}"] = person.regret(belief)
        for each in evidence[1:]:
            belief = belief.updated(each)
        figures[f"six_{kind}"] = person.regret(belief)
    regret = person.regret(combined)
    gains = {f"gain_over_{name}": alone - regret for name, alone in figures.items()}
    return {"regret_prior": person.regret(prior), "regret_combined": regret, **gains}


def asking(person: Person, prior: Belief) -> dict[str, float]:
    """Whether a demonstration beats the best comparison, at the first and the last question."""
    floor, figures = random_floor(person.rng), {}
    for rule, worth in (
        ("information", lambda question: question.information),
        ("per_effort", lambda question: question.information / question.effort),
    ):
        belief, shown = prior, []
        for _ in range(QUESTIONS):
            asked = max(
                (best_question(belief, floor, CATALOGUE, [k]) for k in KINDS[:2]), key=worth
            )
            feedback = person.respond(Feedback(asked.kind, asked.plan, asked.paths), floor)
            belief = belief.updated(CATALOGUE.evidence(feedback, floor))
            shown.append(float(asked.kind == "demonstration"))
        figures |= {
            f"demonstrations_first_{rule}": shown[0],
            f"demonstrations_last_{rule}": shown[-1],
        }
    return figures


def meta_choosing(person: Person, prior: Belief) -> dict[str, float]:
    """The same pushes and stops, read with and without the choice between the two."""
    aware = naive = prior
    for _ in range(INTERVENTIONS):
        floor = random_floor(person.rng)
        situation = replace(_situation("off", floor, person.rng), available=("correction", "off"))
        feedback = person.respond(situation, floor)
        aware = aware.updated(CATALOGUE.evidence(feedback, floor))
        naive = naive.updated(CATALOGUE.evidence(replace(feedback, available=()), floor))
    regret = person.regret(naive)
    return {"regret_without_meta": regret, "gain_of_meta": regret - person.regret(aware)}


def run(people: int = 80, seed: int = 0) -> dict[str, float]:
    """The paper's three claims on random gridworlds. `_ci` is half of a 95% interval's width."""
    prior = Belief(PRIORS, CATALOGUE.rationality, seed, PARTICLES)
    # The smaller the effect, the more trials it gets.
    trials = {combining: people, asking: max(2, people // 4), meta_choosing: 4 * people}
    figures, table = {}, Table("mean ± 95%", *PEOPLE, box=None)
    for experiment, count in trials.items():
        cells: dict[str, list[str]] = {}
        for style in PEOPLE:
            # Each style meets the same weights.
            persons = (Person(style, np.random.default_rng([seed, 1, i])) for i in range(count))
            results = [experiment(person, prior) for person in persons]
            for name in results[0]:
                values = [result[name] for result in results]
                mean, half = (
                    float(np.mean(values)),
                    float(1.96 * np.std(values, ddof=1) / count**0.5),
                )
                figures |= {f"{name}_{style}": mean, f"{name}_{style}_ci": half}
                cells.setdefault(name, []).append(f"{mean:.3f} ± {half:.3f}")
        for name, row in cells.items():
            table.add_row(name, *row)
    out = terminal(True)
    out.width = max(out.width, 100)
    out.print(table)
    return figures
