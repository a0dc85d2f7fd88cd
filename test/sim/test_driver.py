"""What each simulated driver publishes, and what the loop makes of its stops and faults."""

import numpy as np
import pinocchio as pin
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.profile import EffortSource
from rrc_ros.contact.intake import Intake
from rrc_ros.errors import InputError
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.controller import JointTrajectory, Point
from rrc_ros.sim.driver import SimulatedDriver
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.robot import SimulatedRobot
from rrc_ros.teaching.learner import Learner


def task_of(robot, **changes):
    arm = load_arm(robot)
    return Task(Arm(arm.profile.model_copy(update=changes), arm.urdf), load_scene("tabletop"))


def last_report(driver, seconds, grips=()):
    for _ in range(round(seconds / driver.robot.period)):
        driver.robot.hands.hold(grips, driver.robot.time)
        report = driver.step()
    return report


def moving(robot, **options):
    simulation = Simulation(Learner(task_of(robot), "none"), **options)
    simulation.start()
    wait(simulation, 0.8)
    return simulation


def wait(simulation, seconds):
    end = simulation.robot.time + seconds
    while simulation.robot.time < end:
        simulation.step()


@pytest.mark.parametrize(("robot", "scale"), [("fr3", 1), ("gen3", -1), ("iiwa", -1), ("ur", 0.1)])
def test_effort_is_torque_its_negative_or_current(robot, scale):
    task = task_of(robot)
    report, model = last_report(SimulatedDriver(SimulatedRobot(task)), 0.2), task.arm.model
    gravity = pin.computeGeneralizedGravity(model, model.createData(), task.start)
    assert_allclose(report.effort[-task.arm.dof :] / scale, gravity, atol=0.08 * abs(gravity).max())


@pytest.mark.parametrize(
    ("robot", "changes", "body", "felt"),
    [
        ("ur", {}, 5, True),
        ("ur", {}, 2, False),
        ("fr3", {"effort": EffortSource(kind="external", sign=-1, topic="external")}, 3, True),
    ],
)
def test_a_drivers_own_estimate_is_the_push(robot, changes, body, felt):
    task = task_of(robot, **changes)
    driver, intake = SimulatedDriver(SimulatedRobot(task)), Intake(task.arm)
    report = last_report(driver, 0.5, [Grip(body, (0.05, 0.1, 0.1), (4, 5, 3))])
    intake.effort(report.stamp, report.felt)
    read = task.arm.profile.effort.sign * intake.joint_state(*report[:5]).effort
    ((_, point, force),) = driver.robot.forces
    applied = force @ task.arm.poses(report.position).point_jacobian(point[None], body)[0]
    assert np.abs(applied).max() > 2.5
    assert_allclose(read, felt * applied, atol=1)


def test_the_gen3_wraps_its_angles_and_shares_its_topic_with_a_gripper():
    task = task_of("gen3")
    driver, turn = SimulatedDriver(SimulatedRobot(task)), np.eye(7)[6]
    points = [Point(time, task.start + time * 4 * turn) for time in (0, 1)]
    assert driver.command(JointTrajectory(task.arm.joint_names, points)) is None
    report = last_report(driver, 1.1)
    assert driver.robot.position[-1] == pytest.approx(task.start[-1] + 4, abs=0.01)
    assert report.position[-1] == pytest.approx(task.start[-1] + 4 - 2 * np.pi, abs=0.01)
    assert "robotiq" in report.names[0]
    assert np.isnan(report.effort).tolist() == [True] + [False] * 7


@pytest.mark.parametrize(
    ("robot", "distribution", "state", "why"),
    [
        ("fr3", "humble", "fault", "froze"),
        ("fr3", "jazzy", "fault", "silent"),
        ("iiwa", "jazzy", "fault", "silent"),
        ("gen3", "jazzy", "fault", "data = True"),
        ("ur", "jazzy", "stopped", "mode = 7"),
    ],
)
def test_the_arms_own_stop_halts_and_teaches_only_if_known_to_be_a_persons(
    robot, distribution, state, why
):
    simulation = moving(robot, distribution=distribution)
    simulation.driver.press_stop()
    wait(simulation, 0.8)
    executor, learner = simulation.loop.executor, simulation.loop.learner
    assert executor.state == state
    assert why in executor.reason
    assert [u.feedback.kind for u in learner.updates] == ["off"] * (state == "stopped")
    assert np.abs(simulation.robot.world.velocity).max() < 1e-3


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("silent", "silent"),
        ("frozen", "froze"),
        ("nan", "NaN"),
        ("clock_jump", "clock"),
        ("deaf", "follow"),
    ],
)
def test_a_driver_fault_halts_teaches_nothing_and_can_be_resumed_from(fault, why):
    simulation = moving("iiwa")
    executor = simulation.loop.executor
    simulation.driver.inject(fault)
    wait(simulation, 2.5)
    assert executor.state == "fault"
    assert why in executor.reason
    simulation.driver.inject("none")
    wait(simulation, 0.6)
    held = simulation.robot.position
    assert executor.state == "fault"
    executor.resume(simulation.driver.now)
    wait(simulation, 1.5)
    assert executor.state == "moving"
    assert np.abs(simulation.robot.position - held).max() > 0.03
    assert not simulation.loop.learner.updates


def test_an_unknown_fault_lists_the_known_ones(tabletop):
    with pytest.raises(InputError, match="silent, frozen"):
        SimulatedDriver(SimulatedRobot(tabletop)).inject("gremlins")
