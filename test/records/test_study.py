"""Trials, tables and the report, from bags of a study."""

import csv
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pyarrow.parquet
import pytest
import yaml

from rrc_ros.bags.bag import Bag
from rrc_ros.bags.wire import serialize
from rrc_ros.bags.writer import BagWriter
from rrc_ros.interface import messages, topics
from rrc_ros.interface.topics import JOINT_STATE
from rrc_ros.records.run import Setup, read_run
from rrc_ros.records.trace import TorqueTrace

NAME = '=1+1 <script>alert("é")</script> $x$'


def trial(time, participant="", name=""):
    fields = {"participant": participant, "condition": "007", "trial": name, "active": bool(name)}
    return time, topics.TRIAL, fields


@pytest.fixture
def amended(lesson, tmp_path):
    """Writes the lesson's bag again, with more (time, topic, fields) in it."""

    def write(name, *more):
        records = [
            (arrival, topics.Topic(topic.name, topic.type, "events"), data)
            for index, (topic, arrival, data) in enumerate(Bag(lesson.path).records())
            if topic.type != JOINT_STATE or arrival % 5_000_000 < 1000 or index < 5
            if topic.type != topics.BELIEF.type or not arrival  # Later ones would undo a freeze.
        ]
        for time, topic, fields in more:
            topic = topics.Topic(f"/{topic.name}", topic.type, "events")
            records.append((round(time * 1e9), topic, serialize(topic.type, fields)))
        writer = BagWriter(tmp_path / name)
        for arrival, topic, data in sorted(records, key=lambda record: record[0]):
            writer.write(topic, arrival, data)
        writer.close()
        return tmp_path / name

    return write


@pytest.fixture
def update(lesson, panda):
    def message(time, status, index):
        fields = messages.update_fields(lesson.learner.updates[index], status, panda.joint_names, 0)
        return time, topics.UPDATES, fields

    return message


def kinds(feedback):
    return [each.kind for each in feedback]


@pytest.mark.parametrize("source", ["events", "torques"])
def test_undo_reset_and_restore_are_followed(amended, update, source):
    setup = Setup(source=source)
    assert kinds(read_run(amended("undo", update(4.8, "undone", 0)), setup).feedback) == ["off"]
    bag = amended("reset", update(4.8, "reset", 0), update(4.9, "restored", 0))
    assert kinds(read_run(bag, setup).feedback) == ["correction"]


def test_a_push_while_learning_was_frozen_is_counted_and_teaches_nothing(amended):
    frozen = 1.0, topics.BELIEF, {"rule": "bayes", "frozen": True}
    run = read_run(amended("frozen", frozen), Setup(source="torques"))
    assert run.whole.effort.pushes == 1 and "correction" not in kinds(run.feedback)


def test_each_trial_has_its_own_row_and_one_bad_file_loses_no_other(
    amended, lesson, rrc_infer, tmp_path
):
    # The push begins in the first trial, and outlasts the second.
    marks = [
        trial(0.5, NAME, "a"),
        trial(2.3),
        trial(2.4, NAME, "b"),
        trial(2.5),
        trial(3.8, NAME, "c"),
    ]
    first, second = amended("first", *marks), amended("second", trial(0.5, "p02", "a"))
    (tmp_path / "bad.mcap").write_text("not a bag")
    table = tmp_path / "study.csv"
    result = rrc_infer(first, tmp_path / "bad.mcap", second, "--table", table, "--jobs", 2)
    assert "bad.mcap" in str(result.error) and len(result.json["lessons"]) == 2
    with table.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["feature"] == "table"]
    assert [
        (r["participant"], r["condition"], r["trial"], r["pushes"], r["stops"]) for r in rows
    ] == [
        (f"'{NAME}", "007", "a", "1", "0"),
        (f"'{NAME}", "007", "b", "0", "0"),
        (f"'{NAME}", "007", "c", "0", "1"),
        ("p02", "007", "a", "1", "1"),
    ]
    assert float(rows[0]["interaction_time"]) == pytest.approx(0.8, abs=0.25)
    assert float(rows[0]["effort"]) > float(rows[1]["effort"]) == 0
    assert float(rows[2]["weight"]) == pytest.approx(lesson.learner.estimate.mean[0])


def test_one_persons_files_are_pooled_and_shared_feedback_counts_once(
    amended, lesson, panda, rrc_infer, tmp_path
):
    push = lesson.learner.updates[0]
    again = replace(push, feedback=replace(push.feedback, id="again"))
    more = 4.9, topics.UPDATES, messages.update_fields(again, "learned", panda.joint_names, 0)
    bags = amended("one", trial(0, NAME, "1")), amended("two", trial(0, NAME, "2"), more)
    pooled = rrc_infer(*bags, "--table", tmp_path / "study.parquet").json
    assert [each["kind"] for each in pooled["feedback"]] == ["correction", "off", "correction"]
    assert set(
        pyarrow.parquet.read_table(tmp_path / "study.parquet")["participant"].to_pylist()
    ) == {NAME}
    apart = rrc_infer(*bags, "--separately").json["lessons"]
    assert [len(each["feedback"]) for each in apart] == [2, 3]


def test_a_table_never_replaces_a_log(lesson, rrc_infer, tmp_path):
    (log := tmp_path / "p01.csv").write_text("time,q1\n")
    assert "not a table that rrc wrote" in str(rrc_infer("--table", log, lesson.path).error)
    assert log.read_text() == "time,q1\n"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_report_stands_alone_and_names_stay_text(amended, tabletop, rrc_infer, tmp_path):
    scene = tabletop.scene.model_dump(mode="json")
    scene["features"][NAME] = scene["features"].pop("cup")
    (tmp_path / "scene.yaml").write_text(yaml.safe_dump(scene))
    bag = shutil.move(amended("bag", trial(0.5, NAME, "1")), tmp_path / "<img>")
    result = rrc_infer(bag, "--scene", tmp_path / "scene.yaml", "--report", tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    assert result.error is None and not {"script", "img", "link"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)
    assert (page.tags.count("svg"), page.tags.count("meter")) == (2, 2)
    assert {NAME, f"Weight of {NAME}", "<img>", "push", "stop", "before", "after"} <= set(
        page.texts
    )


def test_a_long_trace_stays_small_and_keeps_its_peaks():
    trace, signal = TorqueTrace(), np.random.default_rng(0).normal(size=(20_000, 2))
    signal[[7, 12_345]] = 50
    for time, value in enumerate(signal):
        trace.add(time, value)
    assert 1500 <= len(trace.points) <= 3000
    assert [time for time, value in trace.points if value[0] == 50] == [7, 12_345]
