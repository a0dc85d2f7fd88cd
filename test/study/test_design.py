"""A study's file, its orders, and its statistics."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_rel

from rrc_ros.errors import InputError
from rrc_ros.records.comparison import ConditionComparison
from rrc_ros.study.design import balanced_orders, load_study
from rrc_ros.study.itinerary import Itinerary


@pytest.mark.parametrize("count", range(1, 8))
def test_each_condition_has_each_place_and_follows_each_other_equally_often(count):
    orders = list(balanced_orders(count))
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(neighbours)) == (count**2, count * (count - 1))
    assert len(set(places.values())) == 1 >= len(set(neighbours.values()))


def test_a_person_is_the_same_under_every_condition_and_in_a_larger_study(desk):
    cases = load_study("study.yaml").cases()
    people = {(c.participant, c.style, c.person_seed, *c.wants) for c in cases}
    assert (len(cases), len(people), len({person[3:] for person in people})) == (80, 20, 20)
    assert set(Counter((case.condition, case.order) for case in cases).values()) == {5}
    Path("study.yaml").write_text(Path("study.yaml").read_text().replace("20", "30"))
    assert load_study("study.yaml").cases()[79].wants == pytest.approx(cases[79].wants)


def test_a_participants_page_is_the_same_whatever_the_conditions(desk):
    def pages(name):
        itinerary = Itinerary(load_study("study.yaml"), name)
        order = [step.block.condition for step in itinerary.ahead]
        shown = []
        for step in itinerary.ahead:
            itinerary.step = step
            shown += [itinerary.page(True, done, True) for done in (False, True)]
        return order, shown

    (one, first), (other, second) = pages("p01"), pages("P2")
    assert one != other and Counter(one) == Counter(other) and first == second
    with pytest.raises(InputError, match="their number"):
        pages("Ana")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("people: 3", "conditions: is missing"),
        ("conditions: [bayes, bayes]", "listed twice"),
        ("conditions: {a: {step: 3}}", "needs a `rule`"),
        ("conditions: [magic]", "choose from bayes"),
        ("conditions: {a: {rule: all-at-once, stepp: 3}}", "stepp"),
        ("conditions: [gone.py:Rule]", "Cannot load"),
        ("conditions: [bayes]\npeople: {styles: [two-handed, rude]}", "No kind of person"),
        ("conditions: [bayes]\npeople: {wants: {sofa: 1}}", "No feature 'sofa'"),
        ("conditions: [bayes]\ntasks: [tabletop, tabletop]", "same `name`"),
        ("conditions: [bayes, none]\npeople: 100000", "at most 100000 cases"),
    ],
)
def test_a_wrong_file_is_refused_before_anything_is_written(desk, rrc, text, reason):
    Path("study.yaml").write_text(text)
    error = rrc("study", "study.yaml").error
    assert isinstance(error, InputError) and reason in str(error)
    assert not Path("study-results").exists()


def test_differences_are_paired_by_person():
    # Conditions, people, seeds and runs.
    regret = np.random.default_rng(0).gamma(2, size=(2, 7, 2, 3))
    rows = [
        {"condition": "ab"[c], "participant": f"p{p}", "seed": s, "trial": t, "feature": feature}
        | {"regret": regret[c, p, s, t], "regret_before": 9.0, "pushes": 1 + c}
        for c, p, s, t in np.ndindex(regret.shape)
        for feature in "xy"
        if (c, p) != (0, 6)
    ]
    comparison, finals = ConditionComparison(rows), regret[..., -1].mean(axis=2)
    expected = ttest_rel(finals[1, :6], finals[0, :6]).confidence_interval()
    assert comparison.difference("regret", "b")[2:] == pytest.approx(expected)
    assert comparison.level("regret", "b").mean == pytest.approx(finals[1].mean())
    assert comparison.difference("pushes", "b").mean == 3
    assert comparison.curve("regret", "b")[:, 1:] == pytest.approx(regret[1].mean(axis=1))
