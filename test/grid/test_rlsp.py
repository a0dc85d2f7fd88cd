"""The likelihood, its gradient and its posterior, against enumeration and published figures."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from bench.past.plain import PlainRlsp
from rrc_ros.errors import InputError
from rrc_ros.grid.evidence import SimulatedPast, chosen_state, posterior
from rrc_ros.grid.mdp import Mdp
from rrc_ros.grid.rlsp import ImpossibleState, Rlsp, most_probable


def random_mdp(seed):
    """Four states, two actions and two features, with some transitions impossible."""
    rng = np.random.default_rng(seed)
    chances = rng.random((8, 4)) * (rng.random((8, 4)) < 0.4)
    chances[range(8), rng.integers(4, size=8)] += 0.5
    chances /= chances.sum(axis=1, keepdims=True)
    return Mdp(range(4), csr_array(chances), rng.normal(size=(4, 2)), ("a", "b"))


def every_past(mdp, start, reward, horizon, temperature):
    """The chance and the states of each sequence of actions and outcomes."""
    moves, rewards = mdp.transitions.toarray().reshape(4, 2, 4), mdp.features @ reward
    value, policies = rewards, []
    for _ in range(horizon - 1):
        q = (rewards[:, None] + moves @ value) / temperature
        policies.insert(0, softmax(q, axis=1))
        value = temperature * logsumexp(q, axis=1)
    pasts = [(start[s], (s,)) for s in range(4)]
    for policy in policies:
        pasts = [
            (chance * policy[path[-1], a] * moves[path[-1], a, s], (*path, s))
            for (chance, path), a, s in product(pasts, range(2), range(4))
            if chance * moves[path[-1], a, s] > 0
        ]
    return [past for past in pasts if past[0] > 0]


@given(st.integers(0, 999), st.integers(1, 5), st.floats(0.3, 3), st.booleans())
def test_any_mdp_horizon_and_temperature_match_enumeration(seed, horizon, temperature, known):
    mdp, reward = random_mdp(seed), np.random.default_rng(seed).normal(size=2)
    start = mdp.certainly(0) if known else np.array([0.1, 0.2, 0.3, 0.4])
    pasts = every_past(mdp, start, reward, horizon, temperature)
    observed = {pasts[seed % len(pasts)][1][-1], seed % 4}
    fitting = [(chance, path) for chance, path in pasts if path[-1] in observed]
    rlsp = Rlsp(mdp, start, observed, horizon, temperature)

    value, gradient = rlsp.with_gradient(reward)
    assert value == pytest.approx(np.log(sum(chance for chance, _ in fitting)), abs=1e-9)
    steps = 1e-6 * np.eye(2)
    ahead, behind = rlsp.log_likelihood(reward + steps), rlsp.log_likelihood(reward - steps)
    assert_allclose(gradient, (ahead - behind) / 2e-6, atol=1e-6)
    likely = tuple(rlsp.likely_past(reward))
    best = max(chance for chance, path in fitting if path == likely)
    assert best == pytest.approx(max(fitting)[0])


def test_likelihoods_and_gradients_equal_the_authors(world, reference):
    assert len(reference["likelihoods"]) == 36
    for row in reference["likelihoods"]:
        rlsp = world(row["world"]).rlsp(row["start_prior"], temperature=row["temperature"])
        value, gradient = rlsp.with_gradient(np.array(row["theta"]))
        assert value == pytest.approx(row["log_likelihood"], abs=1e-8)
        assert_allclose(gradient, row["finite_difference_gradient"], atol=1e-7)


@pytest.mark.parametrize(("name", "horizon"), [("train", 12), ("apples", 13)])
def test_the_plain_baseline_computes_the_same(world, name, horizon):
    case = world(name)
    plain = PlainRlsp(case.mdp, case.start("known"), case.present, horizon, 0.7)
    ours = case.rlsp("known", horizon, 0.7).with_gradient(case.true)
    assert_allclose(np.append(*plain.with_gradient(case.true)), np.append(*ours), atol=1e-9)


def test_a_very_unlikely_state_keeps_its_gradient(world):
    value, gradient = world("room").rlsp().with_gradient(np.array([500.0, 0, 0, 0]))
    # At once, by the one action that does it, they would have had a broken vase for six steps.
    assert value == pytest.approx(-3000, abs=10)
    assert gradient[0] == pytest.approx(-6)


@pytest.mark.parametrize("sd", [0.01, 0.2, 5.0])
def test_the_mode_is_found_under_any_prior(world, sd):
    rlsp = world("room").rlsp()
    mode = most_probable(rlsp.with_gradient, np.zeros(4), sd)
    slope = approx_fprime(mode, lambda reward: rlsp.log_likelihood(reward[None])[0])
    assert_allclose(sd * slope, mode / sd, atol=1e-3)
    assert mode[0] < 0


def test_an_impossible_state_is_an_error(world):
    with pytest.raises(ImpossibleState, match="horizon of 9"):
        world("train").rlsp(horizon=9)
    with pytest.raises(ImpossibleState, match="no state 7"):
        Rlsp(random_mdp(0), np.full(4, 0.25), [7], 3)


@pytest.mark.parametrize(
    ("horizon", "temperature", "cause"),
    [(0, 1, "horizon"), (10**9, 1, "horizon"), (7, 0, "temperature"), (7, np.nan, "temperature")],
)
def test_bad_settings_are_refused(world, horizon, temperature, cause):
    with pytest.raises(InputError, match=cause):
        world("room").rlsp("known", horizon, temperature)


def test_chances_must_add_up():
    with pytest.raises(InputError, match="add up to 1"):
        Mdp.explore([0], 1, lambda state, action: {0: 0.9}, lambda state: {"a": 0})


def test_the_posterior_equals_quadrature():
    mdp = Mdp.explore(
        [0], 2, lambda s, a: {min(s + a, 4): 1}, lambda s: {"far": s, "odd": 2 * (s % 2)}
    )
    rlsp = Rlsp(mdp, mdp.certainly(0), [3], 6)
    rewards = np.array(list(product(np.linspace(-2.5, 2.5, 61), repeat=2)))
    exact = softmax(rlsp.log_likelihood(rewards) - 2 * (rewards**2).sum(axis=1)) @ rewards
    assert np.abs(exact).max() > 0.2
    assert_allclose(-posterior(2, SimulatedPast(rlsp, np.zeros(2))).mean, exact, atol=0.03)


def test_table_2_grounds_each_state_in_the_ways_to_it():
    mdp, start = random_mdp(3), np.full(4, 0.25)
    ways = defaultdict(list)
    for chance, path in every_past(mdp, start, np.zeros(2), 4, 1):
        ways[path[-1]].append(chance * np.append(1, mdp.features[list(path)].sum(axis=0)))
    sums = np.array([np.sum(ways[s], axis=0) for s in (2, 0, 1, 3) if ways[s]])
    choice = chosen_state(Rlsp(mdp, start, [2], 4))
    assert_allclose(choice.options[:, 1:], sums[:, 1:] / sums[:, :1])


def test_the_constraints_of_a_standing_vase_rule_out_wanting_it_broken(world):
    rows = SimulatedPast(world("room").rlsp(), np.zeros(4)).constraints()
    assert (rows @ [1, 1, 0, 0, -1] >= 0).all()
    assert (rows @ [1, -1, 0, 0, -1] < 0).any()
