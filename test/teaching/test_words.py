"""A person's own words: what they teach, what is asked, and what is kept."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.language import everyday, moves, taught
from harness.trial import Trial
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.features import slowdown
from rrc_ros.reward.language.evidence import STEP, Wording
from rrc_ros.reward.language.reader import Reader, Unsure
from rrc_ros.reward.meaning import Preference, meaning_of
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.pipeline import Pipeline
from rrc_ros.teaching.profiles import Profile

say = Feedback.language


@pytest.fixture(scope="module")
def bare(tabletop):
    """The same objects, and no features."""
    return Task(tabletop.arm, tabletop.scene.changed(features={}))


@pytest.fixture
def no_model(monkeypatch, tmp_path):
    monkeypatch.setenv("RRC_LANGUAGE_MODEL", str(tmp_path))


@pytest.mark.parametrize(("name", "least"), [("developed", 0.95), ("tricky", 0.7)])
def test_no_everyday_sentence_teaches_what_it_does_not_say(tabletop, name, least):
    texts, right, wrong = zip(*everyday(tabletop, name), strict=True)
    assert [text for text, bad in zip(texts, wrong, strict=True) if bad] == []
    assert np.mean(right) > least


def test_another_name_for_a_thing_yields_to_an_object_of_that_name(tabletop, no_model):
    assert taught(tabletop, "avoid the keyboard") == {("laptop", 1)}
    keyboard = {"shape": "box", "position": [0.7, 0.4, 0.01], "size": [0.1, 0.3, 0.02]}
    objects = tabletop.scene.objects | {"keyboard": keyboard}
    task = Task(tabletop.arm, tabletop.scene.changed(objects=objects))
    assert taught(task, "avoid the keyboard") == {("keyboard", 1)}
    assert taught(task, "avoid the laptop") == {("laptop", 1)}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("slow down near me", {"slow": True}),
        ("near me, slow down", {"slow": True}),
        ("go slower when you are close to me", {"slow": True}),
        ("be gentle around me", {"slow": True}),
        ("you can go faster near me", {"slow": False}),
        ("hurry up over the laptop", {"lingering": True}),
        ("slow down", {"speed": True}),
        ("slow down over the laptop", {"speed": True}),
        ("slow down near me and the laptop", {"slow": True, "speed": True}),
        ("back away from me slowly", {"person": True, "speed": True}),
    ],
)
def test_a_wish_about_a_place_goes_to_the_feature_of_that_place(tabletop, text, meant):
    paces = {"speed": {"type": "speed"}, "slow": {"type": "speed_near", "object": "person"}}
    paces["lingering"] = {"type": "delay", "object": "laptop"}
    task = Task(tabletop.arm, tabletop.scene.changed(features=tabletop.scene.features | paces))
    reader = Reader(dict(zip(task.names, task.features, strict=True)), task.layout)
    assert dict(sense[:2] for sense in reader.read(text)) == meant


def test_the_likelihood_is_a_choice_among_less_more_and_silence(tabletop):
    wording = Wording(tabletop, (Preference(feature="laptop", wants="less", than=5.0),))
    gain = 3.0 * STEP / 8 * (7.0 - 5.0)
    score = wording.log_likelihood(np.array([[9, 9, 7.0, 9]]), {"language": np.array([3.0])})
    assert np.exp(score) == pytest.approx(np.exp(gain) / (np.exp(gain) + 1 + np.exp(-gain)))


def test_a_neighbour_that_is_not_named_neither_moves_nor_is_reported(tabletop):
    cube = {"shape": "box", "position": [0.6, 0, 0.03], "size": [0.05] * 3}
    objects = {"cube": cube, "bottle": cube | {"position": [0.6, 0.08, 0.03]}}
    features = {name: {"type": "proximity", "object": name} for name in objects}
    task = Task(tabletop.arm, tabletop.scene.changed(objects=objects, features=features))
    by = moves(task, "Keep away from the cube")
    assert by["cube"] > 1 and abs(by["bottle"]) < 0.05
    assert "bottle" not in Learner(task).learn(say("Keep away from the cube")).sentence


def test_a_comparison_asks_for_a_further_step_and_a_repeat_does_not(tabletop):
    learner = Learner(tabletop)
    steps = [learner.learn(say("lower", time=t)).estimate["table"] for t in (1, 2, 3, 60)]
    assert steps[2] < 1.15 * steps[0] and steps[3] > 1.3 * steps[0] > 0


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" ?! ", "no words"),
        ("go lower " * 40, "too long"),
        ("x" * 10**6, "too long"),
        ("bleib bitte weg vom Laptop", "only English"),
        ("keep away from the stove", "nothing that I can change"),
        ("higher and lower", "Do you mean"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_understood_gets_a_short_answer_and_changes_nothing(tabletop, text, reason):
    learner = Learner(tabletop)
    with pytest.raises(InputError, match=reason) as error:
        learner.learn(say(text))
    assert len(str(error.value)) < 200 and not learner.updates


_WORDS = "no not too stop the cup laptop me and or , when is over less near far spill it than"


@given(st.one_of(st.text(max_size=40), st.lists(st.sampled_from(_WORDS.split())).map(" ".join)))
def test_any_text_is_read_or_answered(tabletop, text):
    reader = Reader(dict(zip(tabletop.names, tabletop.features, strict=True)), tabletop.layout)
    try:
        assert {sense.feature for sense in reader.read(text)} <= {*tabletop.names}
    except Unsure as question:
        assert all(reader.read(choice) for choice in question.choices if " and " not in choice)
    except InputError as error:
        assert str(error)


@pytest.mark.parametrize("answer", ["the second", "me", "keep away from the person"])
def test_it_asks_when_unsure_and_learns_the_answer(tabletop, answer):
    pipeline = Pipeline(Learner(tabletop))
    status, update = pipeline.give(say("too close"))
    assert (status, pipeline.learner.updates) == ("asked", [])
    assert update.choices[:2] == ("keep away from the laptop", "keep away from the person")
    assert pipeline.give(say(answer))[1].estimate["person"] > 7


def test_a_missing_model_is_said_once_and_known_words_need_none(tabletop, no_model):
    pipeline = Pipeline(Learner(tabletop))
    answers = [pipeline.give(pipeline.rehearsed(say("avoid my MacBook"))) for _ in range(2)]
    told = [(status, "RRC_LANGUAGE_MODEL" in update.sentence) for status, update in answers]
    assert told == [("refused", True), ("refused", False)]
    assert taught(tabletop, "Keep the cup upright!") == {("cup", 1)}
    assert taught(tabletop, "not over the laptop please") == {("laptop", 1)}


def test_a_profile_needs_no_model_and_holds_the_features_that_words_added(bare, tmp_path, request):
    profile = Profile(tmp_path / "p.rrcprofile", bare.arm)
    first = Pipeline(Learner(bare), profile)
    first.give(say("steer clear of my MacBook"))
    first.give(say("slow down"))
    request.getfixturevalue("no_model")
    again = Pipeline(Learner(bare), profile)
    assert (
        dict(again.estimate)
        == dict(first.estimate)
        == dict(pickle.loads(pickle.dumps(first.learner)).estimate)
    )
    assert again.estimate["laptop"] > 4 and not again.left_out
    assert 0.2 < slowdown(again.learner.task.features, again.estimate.mean) < 0.5
    planner, hands = Planner(bare), []
    for weights in ({}, again.estimate):
        hands.append(bare.arm.poses(planner.plan(weights).position(5.0)).tool_position[0, 0])
    assert hands[1] < hands[0] - 0.02
    again.reset()
    assert again.learner.task.names == ()


def test_fixed_features_and_published_rules_add_none(tabletop):
    fixed = Task(tabletop.arm, tabletop.scene.changed(new_features=False))
    for learner in (Learner(fixed), Learner(tabletop, "constraints")):
        with pytest.raises(InputError):
            learner.learn(say("slow down"))
        assert learner.task.names == tabletop.names


def test_a_meaning_cannot_name_code(tabletop):
    meaning = '{"features": {"x": {"type": "os:system", "learned": true}}}'
    with pytest.raises(InputError, match="shipped types"):
        Learner(tabletop).learn(replace(say("hello"), meaning=meaning))


def test_words_during_a_push_wait_for_it_and_take_their_object_from_it(tabletop):
    trial = Trial(tabletop, 1.0)
    pipeline = trial.simulation.loop.pipeline
    trial.run_to(0.4)
    trial.grips = [trial.grip(np.array([-0.15, 0, 0]), max_force=15)]
    trial.wait(0.8)
    assert pipeline.give(say("too close"))[0] == "provisional" and not trial.learner.updates
    trial.grips = []
    trial.wait(0.6)
    _, words = trial.learner.feedback
    meaning = meaning_of(words)
    assert meaning.of_push and [(w.feature, w.wants) for w in meaning.wishes] == [
        ("laptop", "less")
    ]
