import numpy as np
import pytest

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.teaching.session import Session


@pytest.fixture
def stop(tabletop):
    plan = Trajectory(np.array([0, 10.0]), np.array([tabletop.start, tabletop.goal]))
    return Feedback("off", plan, at=3.0)


def test_only_the_same_session_is_rejoined(tmp_path, tabletop, stop):
    first = Session.begin(tmp_path, tabletop, "bayes", "", seed=3)
    first.pipeline.give(stop)
    first.change(lambda: first.pipeline.freeze(True), frozen=True)
    again = Session.rejoin(tmp_path, first.state.id, lambda _: tabletop)
    assert (again.state, again.learner.lesson()) == (first.state, first.learner.lesson())
    assert again.pipeline.frozen
    assert Session.rejoin(tmp_path, "another", lambda _: tabletop) is None
    assert not Session.begin(tmp_path, tabletop, "bayes", "", seed=3).learner.updates


def test_feedback_that_cannot_be_kept_is_taken_back(tmp_path, tabletop, stop):
    session = Session.begin(tmp_path, tabletop, "bayes", "", seed=0)
    next(tmp_path.glob("unnamed*")).write_text("no database")
    status, update = session.pipeline.give(stop)
    assert (status, session.learner.updates) == ("refused", [])
    assert "Cannot use the profile" in update.sentence
    assert session.pipeline.estimate.mean == pytest.approx(tabletop.prior_weights)


def test_a_change_that_is_refused_is_not_remembered(tmp_path, tabletop):
    session = Session.begin(tmp_path, tabletop, "bayes", "", seed=0)
    with pytest.raises(InputError, match="No learning rule"):
        session.change(lambda: session.pipeline.set_rule("magic"), rule="magic")
    assert Session.rejoin(tmp_path, session.state.id, lambda _: tabletop).learner.rule == "bayes"
