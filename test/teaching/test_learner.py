"""Every kind of feedback on the arm."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.advisor import Advisor
from rrc_ros.arm.reach import reach
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.evidence import Choice
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.planning.guard import Guard
from rrc_ros.reward.push import PushModel
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.worlds import arm_world

ROOT = Path(__file__).parents[2]
WANTS = np.array([0.0, 0, 12, 0])


@pytest.fixture(scope="module")
def world(tabletop):
    return arm_world(tabletop)


@pytest.fixture
def learner(world):
    learner = Learner(world.task)
    learner.world = world  # Shares the planned alternatives between tests.
    return learner


@pytest.fixture(scope="module")
def plan(world):
    return world.best(world.task.prior_weights)


@pytest.fixture(scope="module")
def push(world, plan):
    return Advisor(world, np.array([9.0, 0, 0, 0])).give("correction", plan)


def error(learner, wants=WANTS):
    return np.linalg.norm(learner.estimate.mean - wants)


@pytest.mark.parametrize(
    "kind",
    "comparison demonstration correction improvement off language proxy reward credit".split(),  # noqa: SIM905
)
def test_each_kind_moves_the_belief_toward_the_truth(learner, world, kind):
    advisor, before = Advisor(world, WANTS), error(learner)
    paths = world.alternatives()
    for i in range(6):
        pair = (paths[i], paths[-1 - i]) if kind == "comparison" else ()
        learner.learn(advisor.give(kind, paths[7 * i], pair))
    assert error(learner) < 0.9 * before
    assert learner.estimate.mean[2] > world.task.prior_weights[2] + 0.5


def test_the_choice_of_a_kind_teaches_beyond_the_feedback_itself(learner, world, plan):
    chosen = Advisor(world, WANTS).choose(["reward", "demonstration"], plan)
    assert chosen.kind == "demonstration"
    plain = learner.preview(replace(chosen, available=()))
    learner.learn(chosen)
    assert learner.estimate.mean[2] > plain.mean[2] > world.task.prior_weights[2]


def test_the_alternatives_are_safe_and_varied(world):
    paths = world.alternatives()
    assert not any(Guard(world.task.arm, world.task.layout).violations(path) for path in paths)
    hands = world.task.arm.poses(np.array([path.position(5) for path in paths])).tool_position
    assert len(paths) > 30
    assert np.ptp(hands, axis=0).min() > 0.2


def test_a_stop_just_before_the_laptop_blames_it(learner, world, plan):
    times = np.linspace(0, 10, 101)
    over = times[np.argmax(world.task.values(world.task.arm.poses(plan.position(times)))[:, 2])]
    learner.learn(Feedback("off", plan=plan, at=over - 1))
    rise = learner.estimate.mean - world.task.prior_weights
    assert rise.argmax() == 2
    assert rise[2] > 0.5


def test_chosen_questions_narrow_the_belief(learner, world):
    advisor, before = Advisor(world, WANTS), learner.estimate.sd.sum()
    for _ in range(8):
        learner.learn(advisor.answer(learner.question()))
    assert learner.estimate.sd.sum() < 0.75 * before
    assert learner.estimate.mean.argmax() == 2


def test_an_unexplained_push_barely_moves_the_weights(learner, plan):
    twist = Feedback("correction", plan=plan, at=4, vector=(0, 0, 0, 0, 0, 0, 0.5))
    update = learner.learn(twist)
    assert update.confidence < 0.2
    assert "a feature may be missing" in update.sentence
    assert_allclose(update.estimate.mean, learner.task.prior_weights, atol=0.3)


def felt(plan, at, vector, seconds):
    """As a Panda feels a steady push."""
    torque = tuple(np.multiply(vector, [80, 80, 80, 80, 30, 20, 10]))
    course = ((at, *vector, *torque),) * round(10 * seconds)
    return Feedback.correction(plan, at, vector, torque=torque, course=course)


def test_a_brief_push_teaches_less_until_it_proves_a_habit(learner, plan, push):
    def rise(*lengths):
        learner.reset()
        for index, seconds in enumerate(lengths):
            update = learner.learn(
                felt(plan, push.at + index / 2, 0.4 * np.array(push.vector), seconds)
            )
        return update.estimate["table"]

    assert rise(0.2) < 0.75 * rise(2.0)
    assert rise(0.4, 0.3, 0.4) > 0.7 * rise(2.0)
    learner.reset()
    knock = learner.learn(felt(plan, 4, (0, 0, 0, 0, 0, 0, 0.5), 0.3))
    assert "accident" in knock.sentence


def test_a_plain_drag_up_and_away_from_the_laptop_is_understood(learner, plan):
    rng, arm = np.random.default_rng(0), learner.task.arm
    for at in (3.5, 5, 6.5):
        force = 14 * (np.array([-1, 0, 1]) + rng.normal(0, 0.3, 3))
        torque = arm.poses(plan.position(at)).tool_jacobian[0].T @ force
        learner.reset()
        update = learner.learn(felt(plan, at, torque / arm.profile.compliance.stiffness, 1.5))
        assert update.confidence > 0.5
        assert update.estimate["table"] < -1


def test_a_sideways_drag_well_before_the_laptop_is_about_it(learner, plan):
    arm = learner.task.arm
    torque = arm.poses(plan.position(3.0)).tool_jacobian[0].T @ [-23, 9, 8]
    update = learner.learn(felt(plan, 3, torque / arm.profile.compliance.stiffness, 1.5))
    assert update.sentence.startswith("That push says: keep away from the laptop")


def test_a_change_of_mind_is_followed_and_said(learner, world):
    def teach(wants, count):
        advisor = Advisor(world, np.array(wants, dtype=float))
        for _ in range(count):
            yield learner.learn(
                advisor.give("correction", world.best(learner.estimate.mean))
            ).sentence

    assert "contradicts" not in " ".join(teach([9, 8, 0, 0], 6))
    said = " ".join(teach([-9, 8, 0, 0], 3))
    assert "This contradicts what you taught earlier." in said
    assert "missing" not in said
    assert learner.estimate["table"] < -4
    assert learner.estimate["cup"] > 4


def test_a_verdict_clicked_twice_counts_once(learner, plan):
    once, twice = (learner.learn(Feedback.reward(plan, False)) for _ in range(2))
    assert "counts once" in twice.sentence
    assert_array_equal(once.estimate.mean, twice.estimate.mean)


def test_an_answered_question_is_not_asked_again(learner, world):
    advisor, asked = Advisor(world, WANTS), set()
    for _ in range(6):
        question = learner.question(["comparison"])
        asked.add(frozenset(question.paths))
        learner.learn(advisor.answer(question))
    assert len(asked) == 6


def test_a_demonstration_may_end_elsewhere(learner, world):
    shown = world.best(np.array([12.0, 0, 0, 0]))
    turned = shown.positions + np.outer(shown.times / 10, [0, 0, 0, 0, 0, 0, 1.5])
    update = learner.learn(Feedback.demonstration(Trajectory(shown.times, turned)))
    assert (update.estimate.mean - world.task.prior_weights).argmax() == 0


def test_an_unsteady_hand_tells_less_than_a_steady_one(learner, world):
    shown = world.best(WANTS)
    wobble = np.outer(np.sin(np.pi * shown.times / 2.5), [0, 0, 0, 0, 0, 0, 0.5])
    steady, unsteady = (
        learner.preview(Feedback.demonstration(Trajectory(shown.times, shown.positions + off)))
        for off in (0, wobble)
    )
    assert steady.mean.argmax() == unsteady.mean.argmax() == 2
    assert steady.sd.sum() < 0.85 * unsteady.sd.sum()


def test_a_demonstration_that_keeps_down_at_the_table_speaks_for_it(learner, panda):
    def taught(height):
        hands = np.linspace([0.45, -0.27, height], [0.45, 0.27, height], 6)
        way = np.array([reach(panda, hand, np.array([0, 0, 1.0])) for hand in hands])
        return learner.preview(Feedback.demonstration(Trajectory(np.arange(6.0), way)))["table"]

    # Level ways at two heights. Only the low one could hardly be lower.
    low, high = taught(0.12), taught(0.4)
    assert low > max(high, 0) + 1


def test_a_comparison_is_less_sure_the_more_it_trades():
    def chance(traded, clear):
        choice = Choice("comparison", np.array([[0, traded, 0], [0.5, 0, traded]]), 0, clear)
        return np.exp(choice.log_likelihood(np.full((1, 2), 6.0), {"comparison": np.array([4.0])}))

    assert chance(0, 1.0) == chance(0.5, None) == pytest.approx(1 / (1 + np.exp(-2)))
    assert chance(0.5, 1.0) == pytest.approx(1 / (1 + np.exp(-2 / np.sqrt(19))))


def test_words_with_a_push_speak_against_the_features_that_they_leave_out(learner, world, plan):
    push = Advisor(world, WANTS).give("correction", plan)
    learner.learn(push)
    said = learner.learn(Feedback.language("not over the laptop", during=push)).feedback
    words = learner.catalogue.evidence(said, world)
    people = np.array([[2.0, 3, 10, 3], [-14.0, 3, 10, 3]])
    silent, wronged = words.log_likelihood(people, {"language": np.full(2, 3.0)})
    assert silent > wronged + 1.5
    # Which feature "too close" means is only the push's guess.
    learner.reset()
    learner.learn(push)
    said = learner.learn(Feedback.language("too close", during=push)).feedback
    vague = learner.catalogue.evidence(said, world)
    assert np.ptp(vague.log_likelihood(people, {"language": np.full(2, 3.0)})) == 0


def test_many_features_are_each_less_likely_to_matter(tabletop):
    bells = {f"bell{i}": {"type": "proximity", "object": "laptop"} for i in range(15)}
    scene = tabletop.scene.changed(
        features=bells | {"cup": {"type": "tilt", "prior": {"zero": 0.2}}}
    )
    *usual, stated = Task(tabletop.arm, Scene.from_json(scene.to_json())).priors
    assert {prior.zero for prior in usual} == {1 - 2 / 16}
    assert stated.zero == 0.2


def test_your_own_push_model_scores_the_pushes(world, push):
    class Contrary(PushModel):
        def likelihood(self, push):
            away = -push.displacement
            return super().likelihood(replace(push, displacement=away, deflection=away))

    assert Learner(world.task, push=Contrary()).learn(push).estimate["table"] < -2
    with pytest.raises(InputError, match="PushModel"):
        Learner(world.task, push=3)


def test_preview_repeats_and_undo_leave_no_trace(learner, push):
    said = Feedback("language", text="keep the cup upright")
    previewed, learned = learner.preview(push), learner.learn(push).estimate
    assert (np.abs(previewed.mean - learned.mean) < 0.5 * learned.sd).all()
    assert "stay close to the table" in learner.learn(push).sentence
    assert len(learner.updates) == 1
    learner.reset()
    learner.learn(said)
    learner.learn(push)
    learner.undo(said.id)
    assert_array_equal(learner.estimate.mean, learned.mean)


@pytest.mark.parametrize("undone", [[6], [4], [0], [6, 5, 3]])
def test_an_undo_leaves_what_the_rest_teach_alone(learner, push, undone):
    given = [replace(push, id=str(k), at=2.0 + k) for k in range(7)]
    for each in given:
        learner.take(each)
    for index in undone:
        learner.undo(str(index))
    learner.take(given[undone[0]])
    fresh = Learner(learner.task)
    for each in [*(f for f in given if int(f.id) not in undone), given[undone[0]]]:
        fresh.take(each)
    assert learner.lesson() == fresh.lesson()


def test_malformed_feedback_leaves_the_belief_untouched(learner, plan, push):
    before = learner.learn(push).estimate
    six = Trajectory(plan.times, plan.positions[:, :6])
    degrees = Trajectory(plan.times, np.degrees(plan.positions))
    for change, reason in [
        ({"vector": (0.1,) * 6}, "7 joints"),
        ({"vector": (np.nan,) * 7}, "NaN"),
        ({"vector": (20.0,) * 7}, "radians"),
        ({"vector": (0.0,) * 7}, "not zero"),
        ({"plan": six}, "6 joints"),
        ({"plan": degrees}, "radians"),
        ({"at": 4000.0}, "lasts 10 s"),
        ({"scene": "{"}, "not JSON"),
        ({"kind": "demonstration", "paths": (plan.between(0, 2),)}, "start to its goal"),
        ({"kind": "proxy", "values": {"cup": 1e9}}, "within"),
    ]:
        with pytest.raises(InputError, match=reason):
            learner.learn(replace(push, id="other", **change))
    assert learner.estimate is before
    assert len(learner.updates) == 1


def test_feedback_carries_over_to_other_features(learner, tabletop, push):
    learner.learn(push)
    scene = tabletop.scene.model_dump()
    scene["objects"]["mug"] = scene["objects"].pop("laptop")
    scene["features"] = {"mug": {"type": "proximity", "object": "mug"}, "low": {"type": "height"}}
    learner.set_task(Task(tabletop.arm, Scene.model_validate(scene)))
    mug, low = learner.estimate.mean - learner.task.prior_weights
    assert abs(mug) < 0.4
    assert low > 2


def test_constraints_hold_and_a_contradiction_is_reported(world):
    learner, low, high = Learner(world.task, "constraints"), *map(world.best, np.eye(4)[:2] * 9)
    learner.learn(Feedback("comparison", paths=(low, high), id="first"))
    gap = world.costs(high) - world.costs(low)
    assert np.mean(gap[0] + learner.samples(500) @ gap[1:] > 0) > 0.98
    before = learner.estimate.mean
    update = learner.learn(Feedback("comparison", paths=(high, low), id="second"))
    assert update.sentence == "Set aside: comparison second contradicts comparison first."
    assert_array_equal(learner.estimate.mean, before)


def test_the_published_learners_take_their_steps(world, plan, push):
    task, start = world.task, np.full(4, 20.0)
    saved = (task.costs(plan) - task.costs(world.deformed(plan, push.at, push.vector)))[1:]

    def step(rule):
        return Learner(task, rule, step=5.0, weights=start).learn(push).estimate.mean - start

    assert_allclose(step("all-at-once"), 5 * saved, atol=0.01)
    assert_allclose(step("one-at-a-time"), 5 * saved * (abs(saved) == abs(saved).max()), atol=0.01)
    trust = step("confidence") / step("all-at-once")
    assert 0 < trust.min() < 0.5 < trust[0] < 1
    assert not step("none").any()
    assert not step("deformation").any()
    detour = Learner(task, "deformation").detour(push)
    assert_allclose(detour.position(push.at), plan.position(push.at) + push.vector, atol=1e-9)


def test_the_published_learners_step_at_each_sample_of_a_felt_push(world, plan):
    task, start = world.task, np.full(4, 5.0)
    slopes = task.gradients(task.arm.poses(plan.position(4.0)))[0]
    course = [(4.0, *np.zeros(7), *(-2 * slopes[k])) for k in (0, 0, 0, 1, 1)]
    push = Feedback.correction(plan, 4, 0.1 * np.ones(7), course=tuple(course))

    def step(rule, pushed=push, **options):
        return Learner(task, rule, weights=start, **options).learn(pushed).estimate.mean - start

    parts = [step("all-at-once", replace(push, course=(row,))) for row in course]
    assert_allclose(step("all-at-once"), sum(parts))
    assert (step("one-at-a-time") > 0).tolist() == [True, True, False, False]
    assert np.flatnonzero(step("one-at-a-time", ranges=[1e3, 1e-3, 1e3, 1e3])).tolist() == [1]
    assert_allclose(step("all-at-once", step=[40, 20, 0, 0]), sum(parts) * [2, 1, 0, 0])
    assert step("all-at-once", clip=[5.01, 9, 9, 9])[0] == pytest.approx(0.01)
    with pytest.raises(InputError, match="one for each of"):
        step("all-at-once", step=[1, 2])


@pytest.fixture
def examples(tmp_path):
    """The manual's examples, saved under the names in their first lines."""
    for page in ("scenes.md", "feedback.md"):
        text = (ROOT / "docs" / page).read_text()
        for name, body in re.findall(r"```\w+\n# (\S+)\n(.*?)```", text, re.DOTALL):
            (tmp_path / name).write_text(body)
    return tmp_path


def test_the_manual_s_python_example(examples):
    learner = runpy.run_path(str(examples / "teach.py"))["learner"]
    assert learner.updates[0].sentence.startswith("That sentence says: keep away from the laptop")
    assert len(learner.updates) == 2


def test_the_manual_s_own_feature_and_type(examples, panda):
    with (examples / "desk.yaml").open("a") as scene:
        scene.write('feedback: ["veto.py:Veto"]\n')
    learner = Learner(Task(panda, load_scene(examples / "desk.yaml")))
    high, low, lower = (learner.world.best(np.array([0, 0, w])) for w in (0.0, 6, 12))
    assert learner.world.costs(lower)[3] < learner.world.costs(high)[3] - 0.02
    learner.learn(Feedback("veto", paths=(high, low, lower)))
    assert learner.estimate.mean[2] > learner.task.prior_weights[2] + 0.3
