from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit

from rrc_ros.choice.belief import GIVE_WAY, RATIONALITY_SPREAD, Belief
from rrc_ros.choice.evidence import Choice
from rrc_ros.choice.prior import WeightPrior

PRIORS = (WeightPrior(scale=3, zero=0.4), WeightPrior(sign="any", scale=2, zero=0))


def comparisons(count, truth=(4.0, -1.0), kind="comparison", seed=0):
    gaps = np.random.default_rng(seed).normal(size=(count, 3)) * [3, 1, 1]
    gaps *= np.sign(gaps @ [1, *truth])[:, None]
    return [Choice(kind, np.array([np.zeros(3), gap])) for gap in gaps]


def taught(evidence, **options):
    belief = Belief(PRIORS, {"comparison": 1.0, "coin": 1.0}, **options)
    for each in evidence:
        belief = belief.updated(each)
    return belief


@pytest.mark.parametrize("count", [1, 25])
def test_posterior_equals_a_brute_force_grid(count):
    evidence = comparisons(count)
    first = np.append(0, np.arange(0.05, 14, 0.1))
    second, z = np.arange(-8, 8, 0.1), np.linspace(-4, 4, 33)
    first_mass = np.append(0.4, 0.6 * 0.1 * stats.halfnorm.pdf(first[1:], scale=3))
    mass = np.einsum("i,j,k", first_mass, stats.norm.pdf(second, scale=2), stats.norm.pdf(z))
    w1, w2, beta = np.meshgrid(first, second, np.exp(RATIONALITY_SPREAD * z), indexing="ij")
    for each in evidence:
        fixed, a, b = each.options[1]
        explained = 0.9 * expit(beta * (fixed + a * w1 + b * w2))
        confident, mass = mass * explained, mass * (explained + 0.1 / 2)
    confidence, mass = confident.sum() / mass.sum(), mass / mass.sum()
    mean = np.array([(mass * w).sum() for w in (w1, w2)])
    sd = np.sqrt([(mass * w**2).sum() for w in (w1, w2)] - mean**2)
    interval = np.interp([0.05, 0.95], np.cumsum(mass.sum(axis=(0, 2))), second + 0.05)

    belief = taught(evidence)
    assert_allclose((belief.mean - mean) / sd, 0, atol=0.08)
    assert_allclose(belief.sd, sd, rtol=0.08)
    assert_allclose(belief.interval()[:, 1], interval, atol=0.15 * sd[1])
    assert belief.confidence == pytest.approx(confidence, abs=0.01)
    expected_beta = np.exp((mass * np.log(beta)).sum())
    assert belief.typical_rationality("comparison") == pytest.approx(expected_beta, rel=0.08)


def test_an_update_leaves_the_old_belief_alone_and_repeats_exactly():
    *earlier, last = comparisons(12)
    belief = taught(earlier)
    before = belief.mean.copy()
    assert_array_equal(belief.updated(last).mean, belief.updated(last).mean)
    assert_array_equal(belief.mean, before)


def test_preparing_renews_worn_particles_and_changes_no_result():
    idle = busy = taught([])
    renewals = 0
    for each in comparisons(12):
        renewals += idle.prepared() is not idle
        idle, busy = idle.updated(each), busy.updated(each)
        assert_array_equal(idle.mean, busy.mean)
        assert_allclose((idle.prepared().mean - idle.mean) / idle.sd, 0, atol=0.2)
    assert renewals


def test_each_type_learns_its_own_rationality():
    tosses = [
        Choice("coin", each.options, chosen=i % 2) for i, each in enumerate(comparisons(30, seed=1))
    ]
    belief = taught([*comparisons(30), *tosses], particles=1024)
    assert belief.typical_rationality("comparison") > 1.5
    assert belief.typical_rationality("coin") < 0.3
    assert_allclose(belief.mean, [4, -1], atol=1)


@given(st.sampled_from(["positive", "negative", "any"]), st.floats(0.1, 20), st.floats(0, 0.9))
def test_a_prior_has_its_stated_moments(sign, scale, zero):
    prior = WeightPrior(sign=sign, scale=scale, zero=zero)
    weights = prior.from_normal(stats.norm.ppf((np.arange(20000) + 0.5) / 20000))
    assert (np.diff(weights) >= 0).all()
    assert np.mean(weights == 0) == pytest.approx(zero, abs=1e-3)
    assert_allclose([weights.mean(), weights.std()], [prior.mean, prior.sd], atol=2e-3 * scale)


def test_a_thread_that_gives_way_does_so_before_each_piece_and_no_other_thread_does():
    pieces, waits = comparisons(5), []
    with ThreadPoolExecutor(
        1, initializer=GIVE_WAY.set, initargs=(lambda: waits.append(1),)
    ) as pool:
        aside, count = pool.submit(taught, pieces).result(), len(waits)
        assert_array_equal(taught(pieces).mean, aside.mean)
    assert len(waits) == count >= len(pieces)
