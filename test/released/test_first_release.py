"""The first release's programs still run, and what it stored still opens, whole."""

import re
import shutil
from functools import partial
from pathlib import Path

import pytest

from rrc_ros.bags.bag import Bag
from rrc_ros.bags.wire import as_installed, deserialize, is_current
from rrc_ros.choice.feedback import Feedback
from rrc_ros.records.inference import learn
from rrc_ros.records.measures import Measures
from rrc_ros.records.run import Setup, read_run
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.profiles import Profile

PAGES = Path(__file__).with_name("examples-0.1.0.md").read_text().split("\n## ")[1:]


@pytest.fixture
def stored(shared, tmp_path):
    copy = shutil.copytree(shared / "released/format-1", tmp_path / "stored")
    for path in (copy, *copy.rglob("*")):
        path.chmod(0o700)
    return copy


def run_page(page):
    """Save the blocks that name their file, run the Python, and return its names."""
    names = {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if file := re.match(r"# (\w+\.\w+)\n", block):
            Path(file[1]).write_text(block)
        if language == "python":
            exec(block, names)
    return names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.partition("\n")[0])
def test_its_examples_run_unchanged(page, request, tmp_path, monkeypatch, panda):
    monkeypatch.chdir(tmp_path)
    if "run1" in page:
        shutil.copytree(request.getfixturevalue("stored") / "bag", "run1")
    names = run_page(page)
    assert len(names) > 2
    if "desk.yaml" in page:
        assert (
            Learner(Task(panda, load_scene("desk.yaml")))
            .learn(Feedback("language", text="keep the elbow down"))
            .estimate["elbow"]
            > 4
        )


@pytest.mark.parametrize("source", ["events", "torques"])
def test_its_bag_teaches_what_the_person_wanted(stored, source):
    run = read_run(stored / "bag", Setup(source=source))
    lesson = learn([run])
    assert [update.feedback.kind for update in lesson.updates] == ["correction"] * 4
    task = Task(run.arm, run.scene)
    regret = partial(Measures(task).regret, task.weights({"table": 8, "laptop": 6}))
    assert regret(lesson.estimate.mean) < 0.1 * regret(task.prior_weights)


def test_its_bags_messages_are_replayed_as_todays(stored):
    earlier = {}
    for topic, _, data in Bag(stored / "bag").records():
        if not is_current(topic):
            earlier[topic.type] = topic, data
    assert {"rrc_msgs/msg/Plan", "rrc_msgs/msg/ExecutorStatus"} <= earlier.keys()
    for topic, data in earlier.values():
        now = deserialize(topic._replace(definition=""), as_installed(topic, data))
        then = deserialize(topic, data)
        for key in ("id", "at", "state", "plan"):
            assert getattr(now, key, None) == getattr(then, key, None)


def test_its_profile_opens_whole_and_can_be_added_to(stored, tabletop):
    profile, learner = Profile(stored / "sample.rrcprofile", tabletop.arm), Learner(tabletop)
    assert profile.teach(learner) == []
    kinds = [feedback.kind for feedback in learner.feedback]
    assert (len(kinds), len(set(kinds)), kinds.count("correction")) == (12, 9, 4)
    profile.add(Feedback.proxy({"cup": 3}))
    assert len(profile.feedback()) == 13
