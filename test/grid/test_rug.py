"""Every type of feedback on the rug world, and the figure of them."""

import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_allclose

from bench import claims
from rrc_ros.choice.belief import Belief
from rrc_ros.choice.catalogue import Catalogue
from rrc_ros.choice.constraints import feasible
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.cli.figure import figure
from rrc_ros.errors import InputError
from rrc_ros.grid.answers import answer
from rrc_ros.grid.figure import TRUE_WEIGHTS, examples
from rrc_ros.grid.rug import RugWorld

CATALOGUE, FLOOR = Catalogue(), RugWorld()
EXAMPLES = examples(FLOOR)
SMALL = RugWorld(["...", "SrG", ".d."])
OVER, ABOVE, BELOW = (((0, 1), (1, row), (2, 1)) for row in (1, 0, 2))
WEIGHTS = np.array([1.0, 2.0, 4.0])


def chance(feedback, world=SMALL, weights=WEIGHTS):
    rationality = dict.fromkeys(CATALOGUE.rationality, np.ones(1))
    return np.exp(CATALOGUE.evidence(feedback, world).log_likelihood(weights[None], rationality)[0])


def first_of(*costs):
    return np.exp(-costs[0]) / np.exp(-np.array(costs)).sum()


# The walks of SMALL: to the goal 0, 1 and 2; elsewhere 4 plus 0 (three), 1 (three) or 2 (two).
WALKS = (0, 1, 2, 4, 4, 4, 5, 5, 5, 6, 6)
PUSH = Feedback("correction", OVER, at=1, vector=(0, -1))
PUSHED = (np.exp(-1) + 2 * np.exp(-2)) / (1 + np.exp(-1) + np.exp(-2))
STOPPED = 5 * first_of(5, 1) + first_of(1, 5)


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [
        (Feedback("comparison", paths=(BELOW, OVER)), first_of(2, 1)),
        (Feedback("demonstration", paths=(ABOVE,)), first_of(*WALKS)),
        (PUSH, first_of(0, 1, 2)),
        (Feedback("improvement", OVER, (ABOVE,)), first_of(0, 1)),
        (Feedback("off", OVER, at=0), first_of(4, 1)),
        (Feedback("language", text="Avoid the dirt!"), first_of(0.5, 1, 1, 2, 1, 39 / 8)),
        (Feedback("reward", OVER, text="-1"), first_of(np.mean(WALKS), 1)),
        (
            Feedback("initial_state", text="rug fresh, shoes clean, at the goal"),
            first_of(0, 1, 2, 4, 5, 6),
        ),
        (
            replace(PUSH, available=("correction", "off")),
            first_of(0, 1, 2) * first_of(PUSHED, STOPPED),
        ),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_chances_equal_those_worked_by_hand(feedback, expected):
    assert chance(feedback) == pytest.approx(expected)


def test_credit_and_proxy_equal_those_worked_by_hand():
    line = RugWorld(["Srd.G"])
    plan = line.best(np.array([0, 0, 1]))
    assert chance(Feedback("credit", plan, at=2), line) == pytest.approx(first_of(0, 7, 6))
    # On one rug before the goal a robot stays (4), ends on the rug (5), or arrives (1).
    # Of the nine pairs of rug and goal weights: 5 stay, 2 end on the rug, 2 arrive.
    proxy = Feedback("proxy", values={"goal": 1})
    expected = first_of(*3 * [1, 1, 5, 5, 4, 4, 4, 4, 4])
    assert chance(proxy, RugWorld(["SrG"])) == pytest.approx(expected)


def test_the_alternatives_are_all_the_walks():
    expected = set()
    for length in range(7):
        for rises in product((-1, 0, 1), repeat=length):
            rows = np.cumsum([2, *rises])
            if 0 <= rows.min() <= rows.max() <= 4:
                expected.add(tuple(enumerate(rows.tolist())))
    assert sorted(FLOOR.alternatives()) == sorted(expected)


@pytest.mark.parametrize(
    "title", [t for t in EXAMPLES if t not in ("demonstration", "meta-choice")]
)
def test_the_chances_of_all_answers_add_up_to_one(title):
    given = EXAMPLES[title]
    options = CATALOGUE[given.kind].options(given, FLOOR)
    if title == "improvement":  # Not improving is the robot's own plan, preferred.
        answers = [given, replace(given, plan=given.paths[0], paths=(given.plan,))]
    else:
        answers = [answer(given, option, FLOOR) for option in options]
    assert sum(chance(each, FLOOR) for each in answers) == pytest.approx(1)


@pytest.mark.parametrize("title", EXAMPLES)
def test_each_type_keeps_the_truth_and_moves_the_belief_toward_it(title):
    evidence = CATALOGUE.evidence(EXAMPLES[title], FLOOR)
    prior = Belief([WeightPrior(sign="any", scale=1.5, zero=0)] * 3, CATALOGUE.rationality, 0, 1024)
    assert feasible([evidence], TRUE_WEIGHTS[None])[0]
    assert feasible([evidence], prior.weights).mean() < 0.6
    cosines = [
        belief.mass @ (belief.weights @ TRUE_WEIGHTS / np.linalg.norm(belief.weights, axis=1))
        for belief in (prior, prior.updated(evidence))
    ]
    assert cosines[1] > cosines[0]


def test_feasible_rewards_are_those_of_the_paper_s_caption():
    weights = np.random.default_rng(0).normal(size=(500, 3))
    for title, known in {"comparison": 1, "correction": 2, "demonstration": 3}.items():
        allowed = feasible([CATALOGUE.evidence(EXAMPLES[title], FLOOR)], weights)
        assert (allowed == (weights[:, :known] > 0).all(axis=1)).all()


def test_a_deformation_keeps_the_ends_and_bends_once():
    plan = FLOOR.best(np.array([0, 0, 1]))
    assert [y for _, y in FLOOR.deformed(plan, 3, (0, -2))] == [2, 1, 0, 0, 0, 1, 2]
    assert FLOOR.deformed(plan, 3, (0, 0)) == plan


@pytest.mark.parametrize(
    "feedback",
    [
        Feedback("demonstration", paths=(((0, 1), (2, 1)),)),
        replace(PUSH, vector=(0, 2)),
        replace(PUSH, at=0.5),
        Feedback("off", OVER, at=9),
    ],
)
def test_feedback_that_leaves_the_grid_is_refused(feedback):
    with pytest.raises(InputError):
        CATALOGUE.evidence(feedback, SMALL)


def test_the_figure_is_drawn(tmp_path):
    figure(tmp_path / "figure.png")
    blue = np.abs(imread(tmp_path / "figure.png")[..., :3] * 255 - (76, 143, 214)).max(axis=2) < 1
    assert 0.03 < blue.mean() < 0.15
    with pytest.raises(InputError, match="png"):
        figure(tmp_path / "figure.doc")


def test_the_manual_s_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "gridworld.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    assert_allclose(names["world"].costs(names["walk"]), 0)


@pytest.mark.parametrize("style", claims.PEOPLE)
def test_the_claims_are_tried_on_people_who_teach_something(style):
    prior = Belief(claims.PRIORS, CATALOGUE.rationality, 0, 128)
    people = [claims.Person(style, np.random.default_rng(seed)) for seed in range(1, 5)]
    results = [claims.combining(person, prior) for person in people]
    combined, untaught = (
        sum(r[key] for r in results) for key in ("regret_combined", "regret_prior")
    )
    assert 0 <= combined < untaught
    assert claims.meta_choosing(people[0], prior)["regret_without_meta"] >= 0
