"""Which recordings make one lesson, and that each row of a table is what its own run learned."""

import csv
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from rrc_ros.bags.recorder import BagRecorder
from rrc_ros.choice.feedback import Feedback
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.pipeline import Pipeline
from rrc_ros.teaching.profiles import Profile


@pytest.fixture
def session(lesson, tabletop, tmp_path, monkeypatch):
    """Records a bag of a pipeline, to which `push` gives corrections that all differ."""
    monkeypatch.setenv("RRC_PROFILES", str(tmp_path))
    felt, pushes = lesson.learner.updates[0].feedback, count()

    @contextmanager
    def record(name, rule="bayes", profile="", seed=0):
        learner, samples = Learner(tabletop, rule, seed), iter(lesson.samples[::100])
        pipeline = Pipeline(learner, Profile(profile, tabletop.arm) if profile else None)
        with BagRecorder(tmp_path / name, tabletop) as bag:

            def push():
                bag.sample(sample := next(samples))
                vector = np.random.default_rng(next(pushes)).normal(felt.vector, 0.05)
                given = Feedback.correction(felt.plan, felt.at, vector, time=sample.time)
                assert pipeline.give(given)[0] == "learned"
                bag.sample(next(samples))
                return learner.estimate.mean

            bag.follow(pipeline, learner)
            bag.sample(next(samples))
            yield SimpleNamespace(bag=bag, pipeline=pipeline, push=push, learner=learner)
            bag.sample(next(samples))

    return record


@pytest.fixture
def inferred(rrc_infer, tmp_path):
    """The weights of each trial in the table, the table's rows, and the lessons."""

    def run(*arguments):
        files = [tmp_path / word if (tmp_path / word).exists() else word for word in arguments]
        result = rrc_infer(*files, "--table", tmp_path / "table.csv")
        assert result.error is None
        with (tmp_path / "table.csv").open() as file:
            rows = list(csv.DictReader(file))
        weights = np.reshape([float(row["weight"]) for row in rows], (-1, 4))
        return weights, rows[::4], result.json.get("lessons", [result.json])

    return run


def means(lesson):
    return [weight["mean"] for weight in lesson["weights"].values()]


@pytest.mark.parametrize("anew", [[], ["--scene", "tabletop"]], ids=["recorded", "learned anew"])
@pytest.mark.parametrize("labelled", [False, True])
def test_each_row_is_what_its_run_learned(session, inferred, labelled, anew):
    runs = [("p1", "bayes"), ("p1", "bayes"), ("p1", "all-at-once"), ("p2", "bayes")]
    learned = []
    for seed, (person, rule) in enumerate(runs):
        with session(f"run{seed}", rule, seed=seed) as run:
            if labelled:
                run.bag.trial(person, rule, "1")
            learned.append(run.push())
    weights, rows, lessons = inferred(*(f"run{seed}" for seed in range(4)), *anew)
    assert weights == pytest.approx(np.array(learned), abs=1e-6)
    assert [len(each["feedback"]) for each in lessons] == ([2, 1, 1] if labelled else [1] * 4)
    assert [bool(row["sd"] or row["low"] or row["high"]) for row in rows] == [1, 1, 0, 1]


def test_conditions_in_one_bag_are_lessons_of_their_own(session, inferred):
    with session("p01") as run:
        learned = []
        for rule in ("bayes", "one-at-a-time"):
            run.pipeline.set_rule(rule)
            run.pipeline.reset()
            for trial in "12":
                run.bag.trial("p01", rule, trial)
                learned.append(run.push())
                run.bag.trial()
        run.pipeline.reset()
    weights, _, lessons = inferred("p01")
    assert weights == pytest.approx(np.array(learned))
    assert np.array([means(each) for each in lessons]) == pytest.approx(weights[1::2])
    assert [each["withdrawn"] for each in lessons] == [[], []]


@pytest.mark.parametrize("when", ["in the bag", "between the bags", "by a reset"])
def test_what_was_withdrawn_later_does_not_come_back(session, inferred, tabletop, when):
    with session("run2", profile="Ana") as run:
        run.push(), run.push()
    if when == "between the bags":
        Profile("Ana").undo(run.learner.feedback[-1].id)
    with session("run10", profile="Ana") as run:
        if when != "between the bags":
            run.pipeline.undo() if when == "in the bag" else run.pipeline.reset()
        last = run.push()
    _, _, [lesson] = inferred("run10", "run2")
    assert means(lesson) == pytest.approx(last)
    assert len(lesson["withdrawn"]) == 3 - len(run.learner.feedback) > 0


def test_a_change_of_profile_loses_nobodys_lessons(session, inferred, panda, tmp_path):
    with session("day", profile="Ana") as run:
        first = run.push()
        run.pipeline.set_profile(Profile("Ben", panda))
        second = run.push()
        run.push()
        run.pipeline.undo()
    weights, rows, lessons = inferred("day", "--report", str(tmp_path / "r.html"))
    assert weights == pytest.approx(np.array([first, second]))
    assert [row["profile"] for row in rows] == ["Ana", "Ben"]
    assert [(len(e["feedback"]), len(e["withdrawn"])) for e in lessons] == [(1, 0), (1, 1)]
    page = (tmp_path / "r.html").read_text()
    assert page.count("was withdrawn") == 1 and "Ana" in page and "Ben" in page


def test_files_are_pooled_on_request(session, inferred):
    for name in "ab":
        with session(name) as run:
            run.push()
    _, _, [lesson] = inferred("a", "b", "--together")
    assert len(lesson["feedback"]) == 2


def test_plain_logs_are_apart_and_a_script_still_gets_their_one_lesson(lesson, rrc_infer, tmp_path):
    header = ",".join(["time", *(f"{n}{j}" for n in ("q", "dq", "tau") for j in range(1, 8))])
    for late in (0, 100):
        rows = [[time + late, *q, *dq, *tau] for time, q, dq, tau in lesson.samples[:3500:5]]
        np.savetxt(tmp_path / f"{late}.csv", rows, delimiter=",", header=header, comments="")
    found = rrc_infer(tmp_path / "0.csv", tmp_path / "100.csv").json
    assert [len(each["feedback"]) for each in (found, *found["lessons"])] == [2, 1, 1]


def test_a_feature_that_a_sentence_added_is_in_the_table_and_the_report(
    session, rrc_infer, tmp_path
):
    with session("grown") as run:
        run.push()
        run.pipeline.give(Feedback.language("keep the elbow down"))
        run.push()
    assert len(run.learner.estimate) == 5
    report, table = tmp_path / "r.html", tmp_path / "t.csv"
    found = rrc_infer(tmp_path / "grown", "--report", report, "--table", table, "--wants", "cup=1")
    assert found.error is None and means(found.json) == pytest.approx(run.learner.estimate.mean)
    assert all(run.learner.task.names[-1] in path.read_text() for path in (report, table))
