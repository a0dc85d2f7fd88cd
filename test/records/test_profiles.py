"""A profile keeps what was acknowledged, and is never misread."""

import itertools
import json
import multiprocessing
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from rrc_ros.choice.feedback import Feedback
from rrc_ros.cli.profile import app
from rrc_ros.errors import InputError
from rrc_ros.records.measures import Measures
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.profiles import Profile


@pytest.fixture(autouse=True)
def profiles(tmp_path, monkeypatch):
    monkeypatch.setenv("RRC_PROFILES", str(tmp_path))


@pytest.fixture
def taught(lesson, panda):
    profile = Profile("p01", panda)
    for update in lesson.learner.updates * 2:
        profile.add(update.feedback)
    return profile


def changed(task, **keys):
    return Task(task.arm, Scene.model_validate(task.scene.model_dump() | keys))


def test_a_profile_restores_the_very_weights(taught, lesson, tabletop):
    learner = Learner(tabletop, seed=lesson.learner.seed)
    assert Profile("p01").teach(learner) == []
    assert learner.lesson() == lesson.learner.lesson()


def test_a_profile_improves_the_first_plan_in_another_scene(taught, tabletop):
    objects = tabletop.scene.model_dump()["objects"]
    objects["laptop"]["position"] = (0.6, -0.15, 0.015)
    ends = {"start": {"hand": [0.4, 0.4, 0.45]}, "goal": {"hand": [0.3, -0.5, 0.4]}}
    elsewhere = changed(tabletop, name="desk", objects=objects, **ends)
    learner, measures = Learner(elsewhere), Measures(elsewhere)
    wanted = elsewhere.weights({"table": 10, "laptop": 6})  # As the push and the stop said.
    untaught = measures.regret(wanted, learner.estimate.mean)
    Profile("p01").teach(learner)
    assert measures.regret(wanted, learner.estimate.mean) < 0.5 * untaught


def test_other_features_are_scored_afresh_and_never_by_position(taught, tabletop):
    renamed = changed(tabletop, features={"tilt": {"type": "tilt"}, "low": {"type": "height"}})
    taught.add(Feedback("proxy", values={"laptop": 5.0}, id="told", scene=tabletop.scene.to_json()))
    learner = Learner(renamed)
    stop, proxy = taught.teach(learner)
    assert "The off" in stop and "told" in proxy and "laptop" in stop and "laptop" in proxy
    assert learner.estimate.mean[1] > max(learner.estimate.mean[0], renamed.prior_weights[1])


def test_a_stored_scene_runs_no_code(taught, tabletop, tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    scene = tabletop.scene.model_dump() | {"feedback": [f"{tmp_path}/own.py:Kind"]}
    scene["features"]["own"] = {"type": f"{tmp_path}/own.py:Own"}
    taught.add(replace(taught.feedback()[0], id="again", scene=json.dumps(scene)))
    learner = Learner(tabletop)
    [refusal] = taught.teach(learner)
    assert "again" in refusal and "about own" in refusal and len(learner.updates) == 2
    assert not (tmp_path / "ran").exists()


def test_format_1_still_opens(tabletop, tmp_path):
    """The file is as the first release wrote it, and must never be written again."""
    path = shutil.copy(Path(__file__).parents[1] / "released/format-1.rrcprofile", tmp_path)
    profile, learner = Profile(path, tabletop.arm), Learner(tabletop)
    assert profile.teach(learner) == []
    push, told, compared = profile.feedback()
    assert (push.id, push.at, push.vector[1], push.plan.end_time) == ("push", 4.0, 0.2, 10.0)
    assert (told.values, told.available, len(compared.paths)) == ({"cup": 6.0}, (), 2)


def keep_adding(name, arm, feedback, acknowledge):
    profile = Profile(name, arm)
    for count in itertools.count(len(profile.feedback())):
        profile.add(replace(feedback, id=str(count)))
        acknowledge.send(count)


def test_a_kill_in_mid_write_loses_nothing_that_was_acknowledged(lesson, panda):
    profile, forks = Profile("p01", panda), multiprocessing.get_context("fork")
    journal, torn = Path(f"{profile.path}-journal"), 0
    for _ in range(200):
        heard, acknowledge = forks.Pipe(duplex=False)
        arguments = "p01", panda, lesson.learner.updates[0].feedback, acknowledge
        (writer := forks.Process(target=keep_adding, args=arguments)).start()
        assert heard.poll(30)
        while writer.is_alive() and not journal.exists():
            pass
        writer.kill()
        writer.join()
        torn += journal.exists()
        while heard.poll():
            last = heard.recv()
        kept = [each.id for each in profile.feedback()]
        assert kept == [str(count) for count in range(len(kept))] and len(kept) > last
        if torn == 5:
            break
    assert torn == 5


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("PRAGMA user_version = 4", "upgrade rrc"),
        ("PRAGMA application_id = 0", "not an rrc profile"),
        ("DELETE FROM joints WHERE rowid = 7", "another profile"),
        ("UPDATE feedback SET json = '{' WHERE rowid = 2", "is damaged"),
        ("UPDATE feedback SET json = json_set(json, '$.at', 'soon')", "is damaged"),
        ("UPDATE feedback SET json = json_remove(json, '$.plan.positions[0][0]')", "is damaged"),
    ],
)
def test_what_would_be_misread_is_refused(taught, panda, change, reason):
    with closing(sqlite3.connect(taught.path)) as db, db:
        db.execute(change)
    with pytest.raises(InputError, match=reason):
        Profile("p01", panda).feedback()


def test_another_file_is_left_alone(tmp_path, panda):
    (path := tmp_path / "notes.rrcprofile").write_text("my notes " * 100)
    with pytest.raises(InputError, match="Cannot use the profile"):
        Profile(path, panda)
    assert path.read_text() == "my notes " * 100


@pytest.mark.parametrize("name", ["", "../p01", "a/b", ".hidden", "x" * 51, "a\nb"])
def test_a_name_is_not_a_path(name, panda):
    with pytest.raises(InputError, match="Cannot name a profile"):
        Profile(name, panda)


def test_list_undo_and_reset(taught):
    def rrc_profile(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    def listed():
        return [row["id"] for row in json.loads(rrc_profile("list", "p01", "--json"))["feedback"]]

    push, stop = listed()
    taught.add(Feedback("language", text="[red]\x1b[2J", id="said"))
    assert rrc_profile("list").split() == ["p01"]
    assert r"[red]\x1b[2J" in rrc_profile("list", "p01")
    rrc_profile("undo", "p01", push)
    assert listed() == [stop, "said"]
    rrc_profile("undo", "p01")
    assert listed() == [stop]
    with pytest.raises(InputError, match="has no feedback"):
        rrc_profile("undo", "p01", push)
    rrc_profile("reset", "p01")
    assert listed() == []
    with pytest.raises(InputError, match="holds p01"):
        rrc_profile("list", "p02")
