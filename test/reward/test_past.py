"""RLSP on the arm: the evidence of what stands on the table."""

import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

from rrc_ros.choice.feedback import Feedback
from rrc_ros.cli.past import Prefer, past
from rrc_ros.errors import InputError
from rrc_ros.reward.features import Feature
from rrc_ros.reward.past.evidence import LAY_BEFORE, SET_UP_AFTER, PastLikelihood
from rrc_ros.reward.past.reaches import reaches
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.reward.task import Task
from rrc_ros.settings import validate
from rrc_ros.sim.playback import play
from rrc_ros.teaching.learner import Learner

VASE = load_scene("vase").model_dump()
ELSEWHERE = {"hand": [[0.9, -0.35, 0.1], [0.85, 0.35, 0.1], [0.9, -0.3, 0.1]]}


def scene(vase=(), objects=(), **keys):
    """The shipped scene, with other keys of the vase, further objects, or other keys."""
    things = VASE["objects"] | {"vase": VASE["objects"]["vase"] | dict(vase)} | dict(objects)
    return validate(Scene, VASE | {"objects": things} | keys, "The scene")


def odds_of_caring(task):
    """How much likelier the scene is if the vase's weight is 8 than if it is 0."""
    weights = np.array([task.weights({"vase": 8}), task.weights({})])
    return np.exp(
        np.subtract(*PastLikelihood(task).log_likelihood(weights, {"initial_state": 3.0}))
    )


def apart(task, first, second):
    """The greatest distance between the hands of two plans [m]."""
    times = np.linspace(0, task.duration, 21)
    hands = [task.arm.poses(plan.position(times)).tool_position for plan in (first, second)]
    return np.linalg.norm(np.subtract(*hands), axis=1).max()


@pytest.fixture(scope="module")
def task(panda):
    return Task(panda, scene())


@pytest.fixture(scope="module")
def plan(task):
    return Learner(task).world.best


def test_the_specified_reward_knocks_the_vase_over_and_the_evidence_spares_it(task, plan):
    assert play(task, plan(task.prior_weights)) == ["vase"]
    assert play(task, plan(Learner(task).estimate.mean)) == []
    assert odds_of_caring(task) > 20


@pytest.mark.parametrize(
    "changed",
    [scene({"state": "fallen"}), scene(past=ELSEWHERE)],
    ids=["lying down", "out of the way"],
)
def test_weak_evidence_makes_no_detour(panda, task, plan, changed):
    learner = Learner(Task(panda, changed))
    assert 0.5 < odds_of_caring(learner.task) < 1.1
    assert learner.conflict() is None
    # It is the evidence that has changed: these weights fell even a standing vase.
    assert apart(task, plan(learner.estimate.mean), plan(task.prior_weights)) < 0.03
    assert play(task, plan(learner.estimate.mean)) == ["vase"]


def test_the_evidence_follows_from_what_the_hand_risked(panda):
    def odds(**changes):
        return odds_of_caring(Task(panda, scene(**changes)))

    passing = [odds(past={"hand": [[x, -0.3, 0.1], [x, 0.3, 0.1]]}) for x in (0.55, 0.63, 0.7, 0.9)]
    assert passing == sorted(passing, reverse=True)
    assert passing[-1] == pytest.approx(1)
    assert odds(past={"hand": [[0.55, -0.3, 0.5], [0.55, 0.3, 0.5]]}) == pytest.approx(1)
    case = {"shape": "box", "position": [0.55, 0, 0.2], "size": [0.15, 0.15, 0.4]}
    assert odds(objects={"glass case": case}) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("states", list(product(("upright", "fallen"), repeat=2)))
def test_the_closed_form_equals_soft_value_iteration(panda, states):
    jar = VASE["objects"]["vase"] | {"position": [0.66, 0.1, 0.15], "state": states[1]}
    features = VASE["features"] | {"jar": {"type": "knock", "object": "jar"}}
    hand = {"hand": [[0.6, -0.2, 0.1], [0.6, 0.3, 0.1]]}
    both = scene({"state": states[0]}, {"jar": jar}, features=features, past=hand)
    costs, expected = np.array([1.5, -0.5]), 0.0
    for exposed in product((False, True), repeat=2):
        rlsp, _ = reaches(both.past, [both.objects["vase"], both.objects["jar"]], [])
        share = np.prod(
            [
                1 - LAY_BEFORE - SET_UP_AFTER
                if stood
                else (SET_UP_AFTER, LAY_BEFORE)[s == "fallen"]
                for stood, s in zip(exposed, states, strict=True)
            ]
        )
        for end, log_chance in rlsp.forecast(np.append(-1, -costs * exposed)).items():
            ends = [("upright", "fallen")[end.touched >> k & 1] for k in range(2)]
            if all(ends[k] == states[k] for k in range(2) if exposed[k]):
                expected += share * np.exp(log_chance)
    weights = np.array([[5.0, 5.0, *costs / 2]])
    found = PastLikelihood(Task(panda, both)).log_likelihood(
        weights, {"initial_state": np.array([2.0])}
    )
    assert_allclose(found, np.log(expected))


def test_pushes_toward_the_vase_overrule_it(task, plan):
    learner, direct = Learner(task), plan(task.weights({"cup": 3}))
    for at in (4.0, 5.0, 6.0):
        current = plan(learner.estimate.mean)
        push = 0.5 * (direct.position(at) - current.position(at))
        learner.learn(Feedback("correction", current, at=at, vector=tuple(push)))
    assert learner.estimate.mean[2] < task.prior_weights[2]
    assert play(task, plan(learner.estimate.mean)) == ["vase"]


@pytest.mark.parametrize("rule", ["bayes", "constraints"])
def test_a_message_teaches_what_the_scene_does_and_counts_once(panda, task, rule):
    learner = Learner(Task(panda, scene(past=None)), rule)
    with pytest.raises(InputError, match="give it a `past`"):
        learner.learn(Feedback("initial_state"))
    for told in (task.scene, task.scene, scene({"position": [0.56, 0, 0.15]})):
        learner.learn(Feedback("initial_state", scene=told.to_json()))
    assert len(learner.updates) == 1
    assert learner.estimate.mean[2] > 3
    assert_allclose(learner.estimate.mean, Learner(task, rule).estimate.mean)


def test_the_scene_s_past_outlives_a_reset_and_arrives_with_a_new_scene(panda, task):
    learner = Learner(Task(panda, scene(past=None)))
    learner.set_task(task)
    learner.reset()
    (update,) = learner.updates
    assert "spare the vase" in update.sentence
    with pytest.raises(InputError, match="take it out of the scene"):
        learner.undo(update.feedback.id)


def test_a_past_says_nothing_where_no_feature_is_about_its_things(task, tabletop):
    learner = Learner(tabletop)
    update = learner.learn(Feedback("initial_state", scene=task.scene.to_json()))
    assert_allclose(update.estimate.mean, tabletop.prior_weights, atol=0.01)


def test_the_conflict_is_the_first_question_and_is_asked_once(task, plan):
    learner = Learner(task)
    question = learner.question()
    assert question.kind == "comparison"
    assert "spare the vase" in question.prompt
    assert apart(task, question.paths[0], plan(task.prior_weights)) == 0
    before = learner.estimate.mean[2]
    assert (
        learner.learn(Feedback("comparison", paths=question.paths[::-1])).estimate.mean[2] > before
    )
    assert learner.conflict() is None


def test_the_command_reports_the_conflict_and_takes_the_answer(capsys):
    past(scene="vase", prefer=Prefer.specified, as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert "spare the vase" in result["conflict"]
    inferred, answered = (each["weights"]["vase"] for each in result["feedback"])
    assert answered < inferred / 4


@pytest.mark.parametrize("state", ["upright", "fallen"])
def test_the_gradient_of_knock_equals_differences(task, state):
    knock, turned = task.features[2], scene({"state": state, "yaw": 0.7})
    poses = task.arm.poses(
        np.random.default_rng(0).normal((task.start + task.goal) / 2, 0.2, (30, 7))
    )
    assert_allclose(
        knock.gradient(poses, turned), Feature.gradient(knock, poses, turned), atol=1e-5
    )


def test_a_past_that_cannot_be_weighed_is_refused(panda):
    with pytest.raises(InputError, match="metres"):
        Learner(Task(panda, scene(past={"hand": [[600, -350, 100], [550, 350, 100]]})))
    with pytest.raises(InputError, match="movable"):
        scene({"state": "fallen", "role": "obstacle"})
    jars = {f"jar{k}": VASE["objects"]["vase"] for k in range(7)}
    features = {name: {"type": "knock", "object": name} for name in jars}
    with pytest.raises(InputError, match="passes 7 things"):
        Learner(Task(panda, scene(objects=jars, features=features)))


def test_the_manual_s_scene_teaches_the_same(panda, task):
    page = (Path(__file__).parents[2] / "docs" / "past.md").read_text()
    keys = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    assert odds_of_caring(Task(panda, scene(**keys))) == pytest.approx(odds_of_caring(task))
