"""A long profile opens from a checkpoint, with the very result of scoring it all."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from harness.advisor import Advisor
from rrc_ros.choice.changes import MEMORY
from rrc_ros.choice.feedback import Feedback
from rrc_ros.reward.task import Task
from rrc_ros.teaching.checkpoint import LONG
from rrc_ros.teaching.learner import UNDOABLE, Learner
from rrc_ros.teaching.profiles import Profile, teach


@pytest.fixture(scope="module")
def opened_once(tabletop, tmp_path_factory):
    """Pushes, a sentence that adds a feature, and a piece that is refused."""
    learner = Learner(tabletop)
    advisor = Advisor(learner.world, np.array([0, 3.0, 8.0, 0]))
    plans = [learner.world.best(weights) for weights in learner.samples(4)]
    profile = Profile(tmp_path_factory.mktemp("profiles") / "long.rrcprofile", tabletop.arm)
    profile.add(Feedback.language("go slower"))
    profile.add(Feedback("no such kind"))
    for count in range(LONG):
        profile.add(advisor.give("correction", plans[count % 4]))
    profile.teach(learner)
    return profile


@pytest.fixture
def profile(opened_once, tmp_path):
    return Profile(shutil.copy(opened_once.path, tmp_path))


def opened(profile, learner, monkeypatch):
    """How many pieces were scored, once the result is known to be that of scoring all."""
    plain, scored, update = Learner(learner.task, seed=learner.seed), [], Learner._update
    refusals = teach(plain, profile.entries())
    monkeypatch.setattr(Learner, "_update", lambda *given: scored.append(1) or update(*given))
    assert profile.teach(learner) == refusals != []
    assert learner.lesson() == plain.lesson()
    assert_array_equal(learner.samples(50), plain.samples(50))
    assert learner.task.names == plain.task.names == (*learner.task.names[:4], "speed")
    return len(scored)


def test_only_the_newest_pieces_are_scored_again(profile, tabletop, monkeypatch):
    profile.add(replace(profile.feedback()[-1], at=4.0, id="newer"))
    assert UNDOABLE <= opened(profile, Learner(tabletop), monkeypatch) <= UNDOABLE + MEMORY


@pytest.mark.parametrize("change", ["undo", "seed", "scene", "damage"])
def test_a_checkpoint_that_no_longer_holds_is_not_used(profile, tabletop, monkeypatch, change):
    if change == "undo":
        profile.undo(profile.feedback()[3].id)
    if change == "scene":
        features = tabletop.scene.model_dump()["features"]
        features["laptop"]["radius"] = 0.2
        tabletop = Task(tabletop.arm, tabletop.scene.changed(features=features))
    if change == "damage":
        with closing(sqlite3.connect(profile.path)) as db, db:
            db.execute("UPDATE checkpoints SET arrays = substr(arrays, 1, 999)")
    assert opened(profile, Learner(tabletop, seed=int(change == "seed")), monkeypatch) >= LONG - 1
