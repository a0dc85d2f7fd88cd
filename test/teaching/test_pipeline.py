"""Feedback is about the goal, the pace and the arm that it was given for."""

import multiprocessing
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from harness.trial import Trial
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.planning.planner import Planner
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.profiles import Profile


@pytest.fixture(scope="module")
def task(tabletop):
    profile = tabletop.arm.profile
    coarse = profile.model_copy(update={"driver": profile.driver.model_copy(update={"rate": 250})})
    return Task(Arm(coarse, tabletop.arm.urdf), tabletop.scene)


def pushed(trial, at):
    """The feedback of a push toward the base, once the task's clock is past `at` [s]."""
    trial.wait(30, lambda: trial.executor.progress(trial.now).at > at)
    trial.grips = [trial.grip(np.array([-0.15, 0, 0]), max_force=15)]
    trial.wait(0.8)
    trial.grips = []
    trial.wait(0.5)
    (feedback,) = trial.learner.feedback
    return feedback


def test_a_push_that_is_let_go_is_scored_in_full_once_and_before_its_release(task, monkeypatch):
    trial, calls = Trial(task, 1.0), []
    for name in ("anticipate", "take", "_evidence"):
        monkeypatch.setattr(Learner, name, noted(name, calls))
    trial.run_to(0.1)
    pushed(trial, 0.4 * task.duration)
    assert calls[-3:] == ["anticipate", "_evidence", "take"]
    assert trial.learner._anticipated is None


@pytest.mark.parametrize("behind_at_release", [False, True])
def test_of_news_that_has_piled_up_only_the_newest_is_previewed(
    task, monkeypatch, behind_at_release
):
    trial, calls = Trial(task, 1.0), []
    pipeline = trial.simulation.loop.pipeline
    for name in ("preview", "anticipate"):
        monkeypatch.setattr(Learner, name, noted(name, calls))
    trial.run_to(0.3)
    trial.grips = [trial.grip(np.array([-0.15, 0, 0]), max_force=15)]
    with pipeline.catching_up():
        trial.wait(0.8)
        trial.grips = []
        trial.wait(0.5 * behind_at_release)
    assert calls == ([] if behind_at_release else ["preview"])
    assert pipeline.provisional != behind_at_release
    trial.wait(0.5)
    (feedback,) = trial.learner.feedback
    assert np.array_equal(pipeline.estimate.mean, Learner(task).learn(feedback).estimate.mean)


def noted(name, calls):
    method = getattr(Learner, name)
    return lambda *given: calls.append(name) or method(*given)


def test_a_stop_is_blamed_on_where_the_arm_was_a_real_reaction_time_before(task):
    trial = Trial(task, 0.25)
    trial.run_to(0.3)
    then = trial.executor.progress(trial.now).at
    trial.wait(0.4)
    trial.simulation.loop.stop(trial.now)
    trial.wait(0.1)
    (stop,) = trial.learner.feedback
    (frozen,) = trial.learner.catalogue["off"].ground("off", stop, trial.learner.world)
    assert frozen.start_time == pytest.approx(then, abs=0.01)


@pytest.mark.parametrize("end", ["goal", "start"])
def test_going_to_an_end_of_the_scene_from_elsewhere_teaches_about_that_way(task, end):
    trial, elsewhere = Trial(task, 1.0), task.start + np.array([0.5, 0.2, 0, 0.1, 0, 0, 0])
    trial.wait(0.5)
    trial.executor.go_to(trial.now, elsewhere)
    trial.wait(40, lambda: trial.executor.runs)
    trial.executor.go_to(trial.now, getattr(task, end))
    trial.wait(0.1)
    then = Scene.from_json(pushed(trial, 0.4 * trial.executor.plan.goal.duration).scene)
    assert np.array([then.start, then.goal]) == pytest.approx(
        np.array([elsewhere, getattr(task, end)]), abs=0.02
    )


def test_a_push_on_a_plan_that_runs_late_teaches(task):
    trial = Trial(task, 1.0)
    trial.run_to(0.1)
    plan = trial.executor.plan
    path = plan.trajectory
    late = replace(
        plan, id=99, trajectory=Trajectory(1.3 * path.times, path.positions, path.velocities / 1.3)
    )
    trial.executor.on_plan(late, trial.now)
    trial.simulation.loop.pipeline.add_plan(late)
    assert pushed(trial, 4.0).plan.end_time == pytest.approx(13)


def test_scenes_that_change_faster_than_plans_come_neither_stall_it_nor_go_unexplained(task):
    trial, asked = Trial(task, 1.0), []
    executor, planner = trial.executor, trial.simulation.loop._replanner
    trial.wait(0.5)
    executor.start(trial.now)
    for _ in range(3):
        asked.append(executor.request(trial.now))
        executor.set_scene(task.layout, task.motion_goal, trial.now)
    assert (executor.state, "scene keeps changing" in executor.reason) == ("planning", True)
    executor.on_plan(planner.answer(asked[0], task.prior_weights), trial.now)
    assert executor.state == "moving"


@pytest.fixture
def profile(tabletop, tmp_path):
    """One push away from the laptop, and one toward the table."""
    planner, profile = Planner(tabletop), Profile(tmp_path / "p.rrcprofile", tabletop.arm)
    plan = planner.plan(tabletop.prior_weights)
    for name in ("laptop", "table"):
        wish = planner.plan(tabletop.prior_weights + tabletop.weights({name: 8}))
        way, scene = wish.position(5) - plan.position(5), tabletop.scene.to_json()
        profile.add(Feedback.correction(plan, 5.0, way, id=name, scene=scene))
    return profile


@pytest.mark.parametrize("first_format", [False, True])
def test_a_profile_of_another_arm_with_the_same_joints_is_left_out(tabletop, profile, first_format):
    if first_format:
        with closing(sqlite3.connect(profile.path)) as db, db:
            db.execute("UPDATE feedback SET json = json_remove(json, '$.build')")
    assert profile.teach(Learner(tabletop)) == []
    longer = tabletop.arm.urdf.replace("-0.316", "-0.4")
    learner = Learner(Task(Arm(tabletop.arm.profile, longer), tabletop.scene))
    assert ["another arm" in reason for reason in profile.teach(learner)] == [True, True]
    assert not learner.updates


def test_what_was_about_a_renamed_object_is_left_out_and_a_renamed_feature_is_not(
    tabletop, profile
):
    features, objects = dict(tabletop.scene.features), dict(tabletop.scene.objects)
    features["computer"] = features.pop("laptop")
    learner = Learner(Task(tabletop.arm, tabletop.scene.changed(features=features)))
    assert profile.teach(learner) == [] and learner.estimate["computer"] > 5
    objects["computer"] = objects.pop("laptop")
    features["computer"] = {"type": "proximity", "object": "computer"}
    learner = Learner(
        Task(tabletop.arm, tabletop.scene.changed(features=features, objects=objects))
    )
    (reason,) = profile.teach(learner)
    assert "about laptop" in reason
    assert [each.id for each in learner.feedback] == ["table"]


def create(path, arm, barrier):
    barrier.wait()
    Profile(path, arm)


def test_many_processes_may_create_one_profile(panda, tmp_path):
    forks = multiprocessing.get_context("fork")
    for attempt in range(5):
        arguments = tmp_path / f"{attempt}.rrcprofile", panda, forks.Barrier(4)
        processes = [forks.Process(target=create, args=arguments) for _ in range(4)]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
        assert [process.exitcode for process in processes] == [0] * 4


def test_a_profile_whose_folder_cannot_be_made_is_refused(panda, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot make the folder"):
        Profile(tmp_path / "file" / "p.rrcprofile", panda)


def test_a_push_is_scored_before_its_release_and_not_again(task, monkeypatch):
    trial, states, evidence = Trial(task, 1.0), [], Learner._evidence

    def counted(learner, feedback):
        states.append(trial.simulation.loop.detector.touching)
        return evidence(learner, feedback)

    monkeypatch.setattr(Learner, "_evidence", counted)
    trial.run_to(0.1)
    feedback = pushed(trial, 2.0)
    assert states
    assert all(states)
    assert np.array_equal(Learner(task).learn(feedback).estimate.mean, trial.learner.estimate.mean)


def test_words_about_a_push_have_only_that_push_scored_again(task, monkeypatch):
    learner, plan, scored, update = Learner(task), Planner(task).plan({}), [], Learner._update
    away = np.linalg.pinv(task.arm.poses(plan.position(5.0)).tool_jacobian[0]) @ [-0.1, 0, 0]
    pushes = [Feedback.correction(plan, at, away, time=at) for at in (4.0, 4.5, 5.0)]
    for each in pushes:
        learner.take(each)
    monkeypatch.setattr(Learner, "_update", lambda *given: scored.append(1) or update(*given))
    learner.take(Feedback.language("keep away from the laptop", during=pushes[-1]))
    assert len(scored) == 2
    (anew := Learner(task)).restart(task, "bayes", learner.feedback)
    assert anew.lesson() == learner.lesson()
