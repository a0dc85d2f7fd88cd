"""Features from pushes and traces, and what becomes of them."""

import numpy as np
import pytest
from typer.testing import CliRunner

from bench.features.traces import correlations
from rrc_ros.arm.reach import reach
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.cli.feature import app
from rrc_ros.errors import InputError
from rrc_ros.execution.progress import Progress
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.features import Region, Traced
from rrc_ros.reward.meaning import Meaning
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.reward.traces import Trace, fit_traces
from rrc_ros.teaching.discovery import RECENT
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.lesson import SOURCE
from rrc_ros.teaching.pipeline import Listener, Pipeline
from rrc_ros.teaching.profiles import Profile

say = Feedback.language
SPOT = np.array([0.45, -0.3, 0.3])


def without(task, name, **keys):
    features = {key: entry for key, entry in task.scene.features.items() if key != name}
    return Task(task.arm, task.scene.changed(features=features, **keys))


def push_for(learner, ideal, at):
    plan = Planner(learner.task).plan(learner.estimate)
    return Feedback.correction(plan, at, 0.8 * (ideal.position(at) - plan.position(at)))


def way(arm, *hands):
    angles = [reach(arm, np.array(hand), np.array([0, 0, 1.0])) for hand in hands]
    return Trajectory(np.arange(len(hands), dtype=float), np.array(angles))


@pytest.fixture(scope="module")
def traces(panda):
    turns = np.linspace(0, 2 * np.pi, 5, endpoint=False)
    starts = SPOT + 0.2 * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    return [way(panda, start, (start + SPOT) / 2, SPOT) for start in starts]


def test_pushes_away_from_an_object_with_no_feature_add_one_that_a_profile_keeps(
    tabletop, tmp_path
):
    ideal, task = Planner(tabletop).plan({"laptop": 14}), without(tabletop, "laptop")
    profile = Profile(tmp_path / "p.rrcprofile", task.arm)
    pipeline, scenes = Pipeline(Learner(task), profile), []
    pipeline.listeners.append(listener := Listener())
    listener.on_scene = lambda pipeline: scenes.append(pipeline.learner.task.names)
    for at in (4.0, 6.0, 5.0, 3.0):
        pipeline.give(push_for(pipeline.learner, ideal, at))
    learner = pipeline.learner
    assert scenes[-1] == learner.task.names == (*task.names, "laptop")
    assert learner.estimate.low[-1] > 0 and (learner.estimate.low[:-1] <= 0).all()
    assert learner.task.features[-1].outline(task.layout)
    assert dict(Pipeline(Learner(task), profile).estimate) == dict(learner.estimate)
    pipeline.give(say("forget that"))
    assert learner.task.names == task.names and learner.discover() is None


@pytest.mark.parametrize("spoken_of", [False, True])
def test_its_own_feature_is_dropped_once_the_pushes_do_not_call_for_it(tabletop, spoken_of):
    ideal, learner = Planner(tabletop).plan({"table": 10}), Learner(tabletop)
    entry = FeatureEntry.of(Region(centre=(0.5, 0, 0.6), height=0.2), learned=True)
    meaning = Meaning(features={"area": entry}).to_json()
    learner.take(Feedback("feature", source=SOURCE, meaning=meaning, values={"price": 4.0}))
    if spoken_of:
        learner.learn(say("keep away from the area"))
    said = [learner.learn(push_for(learner, ideal, at)).sentence for at in (4.0, 6.0, 5.0)]
    assert ("area" in learner.task.names) == spoken_of
    assert sum("dropped it" in each for each in said) == (not spoken_of)


def test_a_long_history_is_scored_again_only_once_its_latest_pushes_agree(tabletop, monkeypatch):
    ideal, learner = Planner(tabletop).plan({"laptop": 14}), Learner(without(tabletop, "laptop"))
    for _ in range(RECENT + 1):
        learner.learn(say("never mind the person"))
    lengths, rehearsal = [], Learner.rehearsal

    def noted(which, feedback):
        lengths.append(len(which.updates))
        return rehearsal(which, feedback)

    monkeypatch.setattr(Learner, "rehearsal", noted)
    for at in (4.0, 6.0, 5.0, 3.0):
        if not learner.estimate.learned:
            learner.learn(push_for(learner, ideal, at))
    assert list(learner.estimate.learned) == ["laptop"]
    assert max(lengths[:-1]) <= 4 < RECENT < lengths[-1]


@pytest.mark.parametrize(("words", "scored"), [(None, 1), ("stay close to the table", 4)])
def test_a_push_that_overtakes_a_new_feature_is_all_that_is_left_to_score(
    tabletop, monkeypatch, words, scored
):
    """Words that say what an earlier push was about change its score, so all is done again."""
    ideal, learner = Planner(tabletop).plan({"table": 10}), Learner(tabletop)
    *earlier, newer = (push_for(learner, ideal, at) for at in (4.0, 6.0, 5.0, 3.0))
    for each in earlier:
        learner.take(each)
    entry = FeatureEntry.of(Region(centre=(0.5, 0, 0.6), height=0.2), learned=True)
    feature = Feedback(
        "feature", source=SOURCE, meaning=Meaning(features={"area": entry}).to_json()
    )
    learner.rehearse(feature)
    if words:
        learner.take(say(words, during=earlier[-1]))
    learner.take(newer)
    kinds, update = [], Learner._update
    monkeypatch.setattr(Learner, "_update", lambda it, f: kinds.append(f.kind) or update(it, f))
    learner.take(feature)
    assert kinds.count("correction") == scored
    unhurried = Learner(tabletop)
    unhurried.restart(tabletop, "bayes", learner.feedback)
    assert [dict(u.estimate) for u in learner.updates] == [
        dict(u.estimate) for u in unhurried.updates
    ]
    assert learner.task.names[-1] == "area" and learner.feedback[-2].id == newer.id


@pytest.mark.parametrize(
    ("rule", "keys"), [("bayes", {"new_features": False}), ("all-at-once", {})]
)
def test_a_study_and_the_published_rules_add_none(tabletop, traces, rule, keys):
    ideal = Planner(tabletop).plan({"laptop": 14})
    learner = Learner(without(tabletop, "laptop", **keys), rule)
    for at in (4.0, 6.0, 5.0, 3.0):
        learner.learn(push_for(learner, ideal, at))
    with pytest.raises(InputError, match="fixed"):
        learner.learn(Feedback.trace(traces))
    assert "laptop" not in learner.task.names


def test_a_region_is_named_tied_and_moves_with_its_object(tabletop, traces):
    learner = Learner(tabletop)
    learner.learn(Feedback.trace(traces))
    centre = learner.task.features[-1].place(tabletop.layout)[0]
    assert np.linalg.norm((centre - SPOT)[:2]) < 0.04
    weight = learner.learn(say("stay further from the shape")).estimate["shape"]
    learner.learn(say("Call it the sink."))
    learner.learn(tie := say("tie it to the laptop"))
    assert learner.estimate["sink"] == pytest.approx(weight) and weight > 8
    laptop = tabletop.scene.objects["laptop"].model_copy(update={"position": (0.66, 0.2, 0.015)})
    moved = learner.task.scene.changed(objects=tabletop.scene.objects | {"laptop": laptop})
    learner.set_task(Task(tabletop.arm, moved))
    shift = learner.task.features[-1].place(learner.task.layout)[0] - centre
    assert shift == pytest.approx([0, 0.2, 0], abs=1e-3)
    learner.undo(tie.id)
    assert learner.task.features[-1].object is None


def test_guided_ways_are_traces_once_they_are_offered(tabletop, traces):
    pipeline = Pipeline(Learner(tabletop))
    assert pipeline.give(say("let me show you"))[0] == "asked"
    for index, trace in enumerate([*traces, traces[0]]):
        positions = trace.position(np.linspace(0, 2, 30))
        pipeline.add_progress(Progress(index, 0.0, "guiding", -1), positions)
        pipeline.add_progress(Progress(index + 0.5, 0.0, "idle", -1))
    assert [each.kind for each in pipeline.learner.feedback] == ["trace"] * 5
    assert isinstance(pipeline.learner.task.features[-1], Region)


def test_traces_that_no_candidate_fits_get_a_free_shape(tabletop, panda):
    spots = np.array([[0.4, -0.25, 0.2], [0.4, 0.25, 0.4]])
    steps = [[0, 0.2, 0.05], [0.1, 0.2, 0], [-0.1, 0.2, 0], [0, -0.2, 0], [0.1, -0.2, 0]]
    paths = [way(panda, spot + step, spot) for spot in spots for step in steps]
    feature = fit_traces([Trace.of(panda, path, tabletop.layout) for path in paths])
    ends = feature.value(
        panda.poses(way(panda, *spots, spots.mean(axis=0)).positions), tabletop.layout
    )
    assert isinstance(feature, Traced) and ends[:2].min() > ends[2] + 1.5


def two_things(*places):
    things = [SceneObject(shape="sphere", position=at, size=(0.1, 0.1, 0.1)) for at in places]
    return Layout(objects=dict(zip(("pot", "pan"), things, strict=True)))


def test_traces_that_end_in_a_gap_or_run_along_it_give_the_gap(panda):
    layout = two_things((0.5, -0.22, 0), (0.5, 0.22, 0))
    ways = [
        [(0.32, -0.25), (0.5, -0.21)],
        [(0.32, -0.1), (0.5, -0.1)],
        [(0.67, -0.05), (0.5, -0.05)],
        [(0.5, 0.14), (0.5, -0.14)],
        [(0.51, 0.15), (0.49, -0.15)],
    ]
    paths = [way(panda, *((*at, 0.3) for at in each)) for each in ways]
    assert fit_traces([Trace.of(panda, path, layout) for path in paths]).to is not None


def test_traces_to_one_object_give_no_gap_to_another_out_of_reach(panda):
    layout, turns = two_things((0.72, 0, 0), (1.0, 0, 0)), np.linspace(1.9, 4.4, 5)
    starts = [(0.72 + 0.25 * np.cos(turn), 0.25 * np.sin(turn), 0.3) for turn in turns]
    paths = [way(panda, start, (0.74, 0, 0.3)) for start in starts]
    feature = fit_traces([Trace.of(panda, path, layout) for path in paths])
    assert (feature.object, feature.to) == ("pot", None)


def test_files_of_traces_become_a_scene_file(tabletop, traces, tmp_path):
    files = [tmp_path / f"{index}.csv" for index in range(len(traces))]
    for file, trace in zip(files, traces, strict=True):
        rows = np.column_stack([trace.times, trace.positions])
        np.savetxt(file, rows, delimiter=",", header="time,q1,q2,q3,q4,q5,q6,q7", comments="")
    profile, out = tmp_path / "p.rrcprofile", tmp_path / "desk.yaml"
    for words in (["fit", "sink", *files, "--profile", profile], ["export", profile, out]):
        assert CliRunner().invoke(app, list(map(str, words))).exit_code == 0
    task = Task(tabletop.arm, load_scene(out))
    assert task.names == (*tabletop.names, "sink") and out.read_text().startswith("# Carry")
    assert task.values(task.arm.poses(traces[0].positions))[:, -1] @ [-1, 0, 1] > 1.5


def test_real_traces_give_the_authors_feature(shared):
    assert min(next(correlations("laptop-moving", 1))) > 0.9
