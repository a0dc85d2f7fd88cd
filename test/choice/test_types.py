"""Each row of Table 2, against probabilities worked out by hand."""

from math import exp

import numpy as np
import pytest

from rrc_ros.choice.catalogue import Catalogue
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError

# Paths are names. Under the weights (2, 1), "a" costs 1, "b" 2, "c" 4 and "still" 3.
COSTS = {"a": [1, 0, 0], "b": [0, 1, 0], "c": [0, 1, 2], "still": [3, 0, 0]}
WEIGHTS = np.array([[2.0, 1.0]])
BETA = 0.5
A, B, C, STILL = (exp(-BETA * cost) for cost in (1, 2, 4, 3))


class Toy:
    names = ("rug", "dirt")

    def costs(self, path):
        return np.array(COSTS[path], dtype=float)

    def alternatives(self):
        return ["a", "b", "c"]

    def best(self, weights):
        return min(self.alternatives(), key=lambda path: self.costs(path) @ [1, *weights])

    def proxies(self):
        return np.array([[5.0, 0], [0, 5], [0, -5]])

    def vocabulary(self):
        return {"don't touch the rug": ["a"], "take the rug": ["b", "c"]}

    def displacements(self, plan, at):
        return [(0.0,), (1.0,), (-1.0,)]

    def deformed(self, plan, at, displacement):
        return {0: plan, 1: "a", -1: "b"}[displacement[0]]

    def frozen_and_continued(self, plan, at):
        return "still", plan

    def segments(self, plan):
        return {0.0: "c", 1.0: "b", 2.0: "still"}

    def pasts(self):
        return {"clean": ["a", "b"], "dirty": ["c"]}


def chance(feedback):
    catalogue = Catalogue()
    rationality = dict.fromkeys(catalogue.rationality, np.array([BETA]))
    rationality["meta"] = np.array([2.0])
    return exp(catalogue.evidence(feedback, Toy()).log_likelihood(WEIGHTS, rationality)[0])


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [
        (Feedback("comparison", paths=("b", "c")), B / (B + C)),
        (Feedback("demonstration", paths=("b",)), B / (A + B + C)),
        (Feedback("correction", plan="c", vector=(1.0,)), A / (A + B + C)),
        (Feedback("improvement", plan="c", paths=("a",)), A / (A + C)),
        (Feedback("off", plan="c"), STILL / (STILL + C)),
        (Feedback("off", plan="c", text="continue"), C / (STILL + C)),
        (Feedback("language", text="Don’t TOUCH the rug!"), A / (A + exp(-BETA * 3))),
        (Feedback("proxy", values={"dirt": 5}), B / (A + B + C)),
        (Feedback("reward", plan="b", text="+1", paths=("c",)), B / (B + C)),
        (Feedback("reward", plan="b", text="-1"), 1 / (1 + B / exp(-BETA * 7 / 3))),
        (Feedback("initial_state", text="clean"), 1 / (1 + C / exp(-BETA * 1.5))),
        (Feedback("credit", plan="c", at=1.2), B / (C + B + STILL)),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_probability(feedback, expected):
    assert chance(feedback) == pytest.approx(expected)


def test_meta_choice_weighs_what_each_type_would_bring_about():
    after_off = (3 * STILL + 4 * C) / (STILL + C)
    after_correction = (1 * A + 2 * B + 4 * C) / (A + B + C)
    of_type = 1 / (1 + exp(2 * (after_off - after_correction)))
    feedback = Feedback("off", plan="c", available=("off", "correction"))
    assert chance(feedback) == pytest.approx(of_type * STILL / (STILL + C))


@pytest.mark.parametrize(
    ("feedback", "reason"),
    [
        (Feedback("shrug"), "choose from"),
        (Feedback("comparison", paths=("a",)), "the better, then the worse"),
        (Feedback("demonstration"), "the one that was shown"),
        (Feedback("off"), "needs the plan"),
        (Feedback("off", plan="a", at=np.nan), "NaN"),
        (Feedback("reward", plan="a", text="great"), r"\+1"),
        (Feedback("proxy", values={"cat": 1}), "No feature 'cat'"),
        (Feedback("language", text="take a rug"), r"nearest are \['take the rug"),
        (Feedback("language", text="x" * 2000), "longer than"),
    ],
)
def test_malformed_feedback_is_refused_with_the_reason(feedback, reason):
    with pytest.raises(InputError, match=reason):
        chance(feedback)
