"""Constraints, satisficing and information gain."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from rrc_ros.choice.constraints import contradiction, feasible
from rrc_ros.choice.evidence import Choice
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.choice.queries import best_pair, information
from rrc_ros.choice.satisficing import beta_for, epsilon_for
from rrc_ros.errors import InputError

PRIORS = [WeightPrior(), WeightPrior()]


def says(fixed, first, second):
    """That fixed + first * w1 + second * w2 >= 0."""
    return Choice("comparison", np.array([[0, 0, 0], [fixed, first, second]], dtype=float))


def test_feasible_weights_satisfy_every_choice():
    weights = np.array([[3.0, 1], [1, 0], [3, 4]])
    assert feasible([says(-2, 1, 0), says(0, 1, -1)], weights).tolist() == [True, False, False]


def test_a_contradiction_names_only_its_parties():
    at_least_5, harmless, at_most_2 = says(-5, 1, 0), says(-1, 0, 1), says(2, -1, 0)
    assert contradiction([at_least_5, harmless], PRIORS) == []
    assert contradiction([at_least_5, harmless, at_most_2], PRIORS) == [0, 2]
    assert contradiction([says(0, 1, -1), says(0, -1, 1)], PRIORS) == [0, 1]
    assert contradiction([harmless, says(-1, -1, 0)], PRIORS) == [1]


@pytest.mark.parametrize(("epsilon", "beta"), [(0.25, 1.373453), (1, 0.454092), (3, -0.454092)])
def test_satisficing_matches_direct_maximisation_of_entropy(epsilon, beta):
    assert beta_for(np.array([0.0, 1, 3, 4]), epsilon) == pytest.approx(beta, abs=1e-6)


@given(st.floats(-3, 3))
def test_epsilon_and_beta_are_inverse(beta):
    rewards = np.array([0.0, 0.5, 2])
    assert beta_for(rewards, epsilon_for(rewards, beta)) == pytest.approx(beta, abs=1e-6)


def test_an_impossible_shortfall_is_refused():
    with pytest.raises(InputError, match="strictly between"):
        beta_for(np.array([0.0, 1]), 1.5)


@given(st.integers(0, 1000))
def test_information_is_equation_7_and_the_best_pair_has_most(seed):
    rng = np.random.default_rng(seed)
    costs, beta = rng.normal(size=(6, 40)), rng.lognormal(size=40)
    chances = softmax(-beta * costs, axis=0)
    expected = (chances * np.log(chances / chances.mean(axis=1, keepdims=True))).sum(axis=0).mean()
    assert information(costs, beta) == pytest.approx(expected)

    most = max(information(costs[list(pair)], beta) for pair in combinations(range(6), 2))
    first, second, gain = best_pair(np.pad(costs, ((0, 0), (1, 0))), np.eye(40), beta)
    assert [gain, information(costs[[first, second]], beta)] == pytest.approx([most] * 2, abs=1e-4)
