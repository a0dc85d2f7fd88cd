"""Whole lessons: a person's forces go into PyBullet, and weights come out of the learner."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import InputError, RrcError
from rrc_ros.records.measures import Measures
from rrc_ros.reward.task import Task
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.sim.styles import STYLES
from rrc_ros.sim.touches import GRAB_FORCE, Way
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.profiles import Profile


def coarse(robot, scene):
    """At 250 Hz at most, which is several times quicker to run."""
    arm = load_arm(robot)
    driver = arm.profile.driver.model_copy(update={"rate": min(arm.profile.driver.rate, 250)})
    return Task(Arm(arm.profile.model_copy(update={"driver": driver}), arm.urdf), scene)


@pytest.fixture(scope="module")
def task(tabletop):
    return coarse("panda", tabletop.scene)


def rrc(*arguments):
    command = [sys.executable, "-m", "rrc_ros", *arguments, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def test_alone_the_arm_reaches_its_goal_and_learns_nothing(tabletop):
    simulation = Simulation(Learner(tabletop))
    simulation.teach()
    assert simulation.loop.executor.runs == 1
    assert simulation.robot.position == pytest.approx(tabletop.goal, abs=0.02)
    assert not simulation.loop.learner.updates
    assert simulation.loop.interpreter.effort.interaction_time == 0


def test_a_person_who_gets_what_they_want_leaves_the_arm_alone(task):
    simulation = Simulation(Learner(task), Person(task, task.prior_weights))
    simulation.run()
    assert simulation.loop.interpreter.effort.interaction_time == 0


@pytest.mark.parametrize("robot", ["panda", "gen3"])
def test_one_run_teaches_most_of_what_they_want(tabletop, robot):
    task = coarse(robot, tabletop.scene)
    wants, learner = task.weights({"table": 8}), Learner(task)
    Simulation(learner, Person(task, wants)).run()
    before, after = (
        Measures(task).regret(wants, w) for w in (task.prior_weights, learner.estimate.mean)
    )
    assert after < before / 4


@pytest.mark.parametrize("style", STYLES)
def test_each_kind_of_person_presses_toward_their_path_with_bounded_force(task, style):
    simulation = Simulation(Learner(task, "none"), Person(task, task.weights({"table": 8}), style))
    simulation.start()
    forces = []
    while simulation.robot.time < 5:
        simulation.step()
        forces += simulation.robot.forces
    assert {force.body for force in forces} == ({3, 6} if STYLES[style].both_hands else {6})
    assert max(np.linalg.norm(force.force) for force in forces) <= GRAB_FORCE + 1e-6
    total = sum(force.force for force in forces)
    assert -total[2] > 0.5 * np.linalg.norm(total)


def test_they_judge_an_arm_that_is_far_off_by_how_far_along_it_is(task):
    # This way dips far below the arm's, so that its start is nearer the arm than its middle is.
    middle = (task.start + task.goal) / 2
    dip = Trajectory(
        np.array([0.0, 5, 10]), np.array([task.start, middle + np.eye(7)[1], task.goal])
    )
    way, raised = Way(task.arm, dip), middle - 0.3 * np.eye(7)[1]
    apart = np.linalg.norm(way.poses.tool_position - task.arm.poses(raised).tool_position, axis=1)
    assert not 200 < apart.argmin() < 800
    assert 200 < way.nearest(raised) < 800


def test_the_plan_gives_way_while_a_push_lasts_and_it_is_learned_once(task):
    simulation = Simulation(Learner(task), Person(task, task.weights({"table": 8})))
    loop, plans = simulation.loop, {}
    simulation.start()
    while not loop.learner.updates:
        if loop.detector.touching:
            plans[loop.executor.plan.id] = loop.executor.plan.trajectory
        simulation.step()
    first, *_, last = plans.values()
    (update,) = loop.learner.updates
    assert update.feedback.plan is first
    high, low = task.arm.poses(np.array([first.position(6), last.position(6)])).tool_position[:, 2]
    assert low < high - 0.03


def test_an_operator_does_not_wait_to_resume_what_someone_else_has(task):
    simulation = Simulation(Learner(task))
    simulation.start()
    executor = simulation.loop.executor
    executor.hold(simulation.driver.now, "fault", "so")
    simulation._resume = lambda: executor.resume(simulation.driver.now)  # It is not told.
    simulation._get_going()
    assert executor.state in ("planning", "moving")


def test_they_grab_an_arm_that_is_about_to_do_much_worse_and_then_resume_it(task):
    simulation = Simulation(Learner(task), Person(task, task.weights({"laptop": 100})))
    simulation.start()
    states = []
    while states[-2:] != ["planning", "moving"] or "stopped" not in states:
        assert simulation.robot.time < 10
        simulation.step()
        if [simulation.loop.executor.state] != states[-1:]:
            states.append(simulation.loop.executor.state)
    assert simulation.loop.learner.updates[-1].feedback.kind == "off"


def test_a_stop_just_before_the_laptop_raises_the_laptop_most(task):
    simulation = Simulation(Learner(task))
    simulation.start()
    while task.arm.poses(simulation.robot.position).tool_position[0, 1] < -0.25:
        simulation.step()
    simulation.loop.stop(simulation.driver.now)
    simulation.step(), simulation.step()
    rise = simulation.loop.learner.estimate.mean - task.prior_weights
    assert simulation.loop.executor.state == "stopped"
    assert rise.max() > 0.5
    assert task.names[rise.argmax()] == "laptop"


def test_a_lesson_that_cannot_go_on_says_why(task):
    simulation = Simulation(Learner(task))
    simulation.driver.inject("deaf")
    with pytest.raises(RrcError, match=r"keeps halting.*does not follow"):
        simulation.teach()


def test_the_example_in_the_docs(capsys):
    page = Path(__file__).parents[2] / "docs" / "simulation.md"
    exec(page.read_text().split("```python")[1].split("```")[0], {})
    assert "close to the table" in capsys.readouterr().out


def test_an_unknown_style_lists_the_known_ones(task):
    with pytest.raises(InputError, match="two-handed"):
        Person(task, task.prior_weights, "three-handed")


def test_the_command_keeps_its_lesson_in_a_bag_and_a_profile(tmp_path):
    bag, profile = tmp_path / "bag", tmp_path / "me.rrcprofile"
    options = ["--wants", "table=8", "--robot", "iiwa", "--runs", "1"]
    lesson = rrc("simulate", *options, "--record", str(bag), "--profile", str(profile))
    assert lesson["regret_after"] < lesson["regret_before"] / 4
    assert list(lesson["weights"]) == ["table", "cup", "laptop", "person"]  # None was invented.
    for name, weight in rrc("infer", str(bag))["weights"].items():
        assert weight == pytest.approx(lesson["weights"][name])
    assert [f.id for f in Profile(profile).feedback()] == [f["id"] for f in lesson["feedback"]]


@pytest.mark.parametrize("moment", [0.8, 1.2, 2.0])
def test_a_stiff_arm_goes_on_from_where_its_brakes_left_it(tabletop, moment):
    simulation = Simulation(Learner(coarse("gen3", tabletop.scene)))
    robot, driver, executor = simulation.robot, simulation.driver, simulation.loop.executor

    def run(seconds):
        for _ in range(round(seconds / 0.02)):
            simulation.step()
            yield robot.set_point[0]

    simulation.start()
    list(run(moment))
    for pressed in (True, False):
        driver.press_stop(pressed)
        held = list(run(0.5))[-1]
    assert executor.state == "fault"
    executor.resume(driver.now)
    assert np.abs(np.array(list(run(0.06))) - held).max() < 1e-3
    list(run(0.5))
    assert executor.state == "moving"


def test_a_hand_that_is_slow_to_let_go_is_no_object(tabletop):
    person = Person(tabletop, tabletop.weights({"laptop": 8, "cup": 3}), seed=3)
    simulation = Simulation(Learner(tabletop, seed=3), person, 3)
    simulation.teach(2)
    assert (simulation.loop.executor.state, simulation.loop.executor.runs) == ("idle", 2)
