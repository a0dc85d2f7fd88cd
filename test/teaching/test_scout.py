"""The search for a missing feature, against scoring each candidate by itself."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from rrc_ros.choice.annealing import AnnealedBelief
from rrc_ros.choice.prior import WeightPrior
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.features import Elbow, Height, Pointing, Region
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.push import HABITS, PushLikelihood, PushModel
from rrc_ros.reward.task import Task
from rrc_ros.reward.widened import Candidate, Widened, as_columns
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.teaching.learner import Learner

CANDIDATES = [
    Candidate(Region(centre=(0.5, 0, 0.3), height=0.2), WeightPrior()),
    Candidate(Elbow(), WeightPrior()),
    Candidate(Height(unit=0.2), WeightPrior(sign="negative")),
]


def with_feature(task, feature, **more):
    features = task.scene.features | {"hidden": FeatureEntry.of(feature, **more)}
    return Task(task.arm, task.scene.changed(features=features))


def taught(task, feature, weight, pushes):
    true, learner = with_feature(task, feature), Learner(task)
    Simulation(learner, Person(true, true.weights({"hidden": weight}))).teach(pushes, pushes)
    return learner


def test_weights_of_one_candidate_each_act_as_the_full_matrix(tabletop):
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(size=(50, 4)), rng.random(50), rng.integers(3, size=50)])
    full = np.hstack([rows[:, :4], rows[:, 4:5] * [1, 1, -1] * (rows[:, 5:] == range(3))]).T
    sparse, table = (
        as_columns(Widened(tabletop, tabletop.names, CANDIDATES, rows), rows),
        rng.random((2, 5, 7)),
    )
    assert table @ sparse == pytest.approx(table @ full, abs=1e-5)
    assert table @ abs(sparse)[:, 10:20] == pytest.approx(table @ abs(full)[:, 10:20], abs=1e-5)


@pytest.mark.parametrize("index", range(len(CANDIDATES)))
def test_a_push_scores_a_candidate_among_others_as_it_does_that_one_alone(tabletop, index):
    learner, (feature, prior) = taught(tabletop, Elbow(), 10, 1), CANDIDATES[index]
    push, rng = learner.push(learner.feedback[0]), np.random.default_rng(0)
    rows = np.column_stack([rng.uniform(0, 6, (30, 5)), np.full(30, index)])
    habits = dict.fromkeys(HABITS, np.ones(30)) | {"correction": np.full(30, 30.0)}
    alone = replace(push, task=with_feature(tabletop, feature, prior=prior))
    among = replace(push, task=Widened(tabletop, tabletop.names, CANDIDATES, rows))
    signed = rows[:, :5] * [1, 1, 1, 1, np.sign(prior.mean)]
    ours = PushLikelihood(among, PushModel()).log_likelihood(rows, habits)
    exact = PushLikelihood(alone, PushModel()).log_likelihood(signed, habits)
    assert np.median(abs(ours - exact)) < 0.25 * exact.std()


class TwoPeaks:
    kinds, log_unexplained = (), 0.0

    def log_likelihood(self, weights, rationality):
        return np.logaddexp(*(norm.logpdf(weights, at, 0.1).sum(axis=1) for at in (-1.5, 1)))


class Normal:
    def from_normal(self, z):
        return z


def test_annealing_finds_two_narrow_peaks_and_the_evidence():
    belief = AnnealedBelief([Normal()] * 3, {}, unexplained=0).given([TwoPeaks()], 24)
    low, high = norm.pdf([-1.5, 1], 0, np.hypot(1, 0.1)) ** 3
    assert belief.log_evidence == pytest.approx(np.log(low + high), abs=0.3)
    assert belief.mass @ (belief.weights[:, 0] < 0) == pytest.approx(low / (low + high), abs=0.07)


def test_a_scene_with_no_features_gets_its_first_from_felt_pushes(tabletop):
    """Which one is open: to go up is also to keep away from the laptop below."""
    bare = Task(tabletop.arm, tabletop.scene.changed(features={}))
    learner, true = taught(bare, Height(), -10, 4), with_feature(bare, Height())
    plans = Planner(bare).plan({}), Planner(bare).plan(learner.estimate), Planner(true).plan([-10])
    before, after, best = (true.cost(plan, [-10]) for plan in plans)
    assert len(learner.task.names) == 1 and after - best < (before - best) / 4
    assert not any("changes nothing" in update.sentence for update in learner.updates)


@pytest.mark.parametrize("feature", [Elbow(unit=0.15), Pointing(axis=(0, 0, -1), object="person")])
def test_felt_pushes_add_the_kind_of_feature_that_is_missing(tabletop, feature):
    learner = taught(tabletop, feature, 10, 5)
    assert [type(each) for each in learner.task.features[4:]] == [type(feature)]
    assert (learner.estimate.low[:4] <= 0).all() and learner.estimate.low[4] > 0
