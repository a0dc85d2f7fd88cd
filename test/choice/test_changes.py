"""Changes of mind, repeats and a bounded memory, against sums over a grid."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from rrc_ros.choice.belief import UNEXPLAINED, Belief
from rrc_ros.choice.changes import CHANGE, CHANGED, MEMORY, ChangingBelief
from rrc_ros.choice.particles import systematic
from rrc_ros.choice.prior import WeightPrior

PRIOR = WeightPrior(sign="any", scale=5, zero=0)


class Reading:
    """A noisy look at `direction` . weights."""

    kinds = ("reading",)
    log_unexplained = np.log(1 / 30)

    def __init__(self, direction, value, noise=0.7):
        self.direction, self.value, self.noise = np.array(direction), value, noise

    def log_likelihood(self, weights, rationality):
        return stats.norm.logpdf(weights @ self.direction, self.value, self.noise)


def taught(readings, features=1):
    beliefs = [ChangingBelief([PRIOR] * features, {"reading": 1.0})]
    for each in readings:
        beliefs.append(beliefs[-1].updated(each))
    return beliefs[1:]


def test_it_equals_a_filter_on_a_grid():
    readings = [Reading([1], value) for value in (4.1, 3.2, 4.6, -3.0, -3.8, -2.7, 6.0, -3.3)]
    grid = np.linspace(-20, 20, 2001)
    prior = stats.norm.pdf(grid, scale=5) * (grid[1] - grid[0])
    mass, log_evidence = prior, 0.0
    for reading, belief in zip(readings, taught(readings), strict=True):
        explained = np.exp(reading.log_likelihood(grid[:, None], {}))
        mass = mass + CHANGE * CHANGED * (prior - mass)
        mass = mass * ((1 - UNEXPLAINED) * explained + UNEXPLAINED / 30)
        mass, log_evidence = mass / mass.sum(), log_evidence + np.log(mass.sum())
        assert belief.mean[0] == pytest.approx(mass @ grid, abs=0.25)
        assert belief.log_evidence == pytest.approx(log_evidence, abs=0.15)


def test_a_change_is_followed_and_told_and_the_other_weights_stay():
    rng = np.random.default_rng(0)
    before = [Reading(np.eye(4)[i % 4], 6 + rng.normal(0, 0.5)) for i in range(12)]
    beliefs = taught([*before, *(Reading(np.eye(4)[0], value) for value in (-4, -3.5, -4.4))], 4)
    assert not any(each.contradicted or each.changed for each in beliefs[:12])
    assert beliefs[12].mean[0] > 3  # Once may be a slip.
    assert beliefs[13].changed
    assert_allclose(beliefs[-1].mean[0], -4, atol=0.6)
    assert (beliefs[-1].mean[1:] > 0.8 * beliefs[11].mean[1:]).all()


def test_a_repeat_says_only_that_it_was_meant():
    reading = Reading([1], 8.0, noise=3)
    first, *_, last = beliefs = taught([reading] * 10)
    sure = Belief([PRIOR], {"reading": 1.0}, unexplained=0).updated(reading)
    assert [each.repeated for each in beliefs] == [False] + [True] * 9
    assert first.mean[0] < last.mean[0] == pytest.approx(sure.mean[0], abs=0.2)
    assert last.sd[0] == pytest.approx(sure.sd[0], rel=0.1)


def test_a_full_memory_keeps_what_was_learned_and_how_weights_go_together():
    rng = np.random.default_rng(1)
    readings = [
        Reading([1, 1], 6 + rng.normal(0, 0.5), 2 + rng.random()) for _ in range(2 * MEMORY + 3)
    ]
    last = taught(readings, 2)[-1]
    weights = last.samples(2000)[0]
    assert weights.sum(axis=1).mean() == pytest.approx(6, abs=0.3)
    assert weights.sum(axis=1).std() < 1.5
    assert np.subtract(*weights.T).std() > 5  # Nothing was said of it, and the prior's is 7.


def test_preparing_changes_no_result():
    idle = busy = taught([Reading([1, 0], 3)], 2)[0]
    for index in range(8):
        reading = Reading([1, index], index)
        idle, busy = idle.prepared().updated(reading), busy.updated(reading)
        assert_array_equal(idle.mean, busy.mean)


def test_a_long_lesson_leaves_the_particles_distinct_and_the_interval_true():
    rng = np.random.default_rng(2)
    last = taught([Reading([1], 6 + rng.normal(0, 2), 2) for _ in range(20 * MEMORY)])[-1]
    assert len(np.unique(last.samples(500)[0])) > 200
    assert last.interval()[0, 0] < 6 < last.interval()[1, 0] < last.interval()[0, 0] + 3


@given(st.integers(0, 999), st.integers(1, 200))
def test_resampling_takes_the_row_under_each_evenly_spaced_mark(seed, count):
    rng = np.random.default_rng(seed)
    mass, offset = rng.dirichlet(np.full(rng.integers(1, 50), 0.3)), rng.random()
    marks = (np.arange(count) + offset) / count
    assert_array_equal(systematic(mass, count, offset), np.searchsorted(mass.cumsum(), marks))
