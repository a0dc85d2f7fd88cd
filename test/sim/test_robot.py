"""The physics, against Pinocchio and against what a spring must do."""

import numpy as np
import pinocchio as pin
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.contact.wrench import WrenchFrames
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.reward.task import Task
from rrc_ros.sim.controller import JointTrajectory, Point
from rrc_ros.sim.driver import SimulatedDriver
from rrc_ros.sim.hands import LAPSE, Grip
from rrc_ros.sim.playback import play
from rrc_ros.sim.robot import PERFECT, SimulatedRobot
from rrc_ros.sim.world import PhysicsWorld

STEP = 0.001


def run(robot, seconds, grips=()):
    """Step it; return the size of the first hand's force at each step."""
    sizes = []
    for _ in range(round(seconds / robot.period)):
        if grips:
            robot.hands.hold(grips, robot.time)
        robot.step()
        sizes.append(np.linalg.norm(robot.forces[0].force) if robot.forces else 0)
    return np.array(sizes)


def with_sensor_link(arm):
    """The arm with a fixed joint in mid-chain, and beyond it a link that has no inertia."""
    urdf = arm.urdf.replace('<parent link="panda_link3"/>', '<parent link="sensor"/>').replace(
        "</robot>",
        '<link name="sensor"/><joint name="bolt" type="fixed"><parent link="panda_link3"/>'
        '<child link="sensor"/><origin xyz="0.01 0 0.02"/></joint></robot>',
    )
    return Arm(arm.profile, urdf)


@pytest.mark.parametrize("variant", [lambda arm: arm, with_sensor_link])
def test_torques_accelerate_it_as_the_urdf_says(panda, variant):
    """Default motors or damping, made-up inertias or masses, or a wrong index would each show."""
    arm = variant(panda)
    world = PhysicsWorld(arm, list(arm.model.inertias[1:]), np.array(arm.profile.home), STEP)
    data, acceleration = arm.model.createData(), np.array([3.0, -3, 3, 3, -3, 3, 3])
    for _ in range(300):
        q, v = world.position, world.velocity
        torque = pin.rnea(arm.model, data, q, v, acceleration).copy()
        world.drive(torque)
        world.step()
    assert np.abs(v).min() > 0.8
    assert_allclose(pin.rnea(arm.model, data, q, v, (world.velocity - v) / STEP), torque, atol=1e-3)


def test_the_reported_torque_holds_the_arm_up_and_is_imperfect(tabletop):
    robot, torques = SimulatedRobot(tabletop), []
    for _ in range(300):
        robot.step()
        torques.append(robot.torque)
    model = tabletop.arm.model
    gravity = pin.computeGeneralizedGravity(model, model.createData(), robot.position)
    assert np.abs(gravity).max() > 10
    assert 0.02 < np.abs(np.mean(torques, axis=0) - gravity).max() < 1
    assert np.std(torques, axis=0).min() > 0.003


@pytest.mark.parametrize("body", [3, 6])
def test_a_hand_on_any_link_deflects_it_by_torque_over_stiffness(tabletop, body):
    robot, arm = SimulatedRobot(tabletop, imperfections=PERFECT), tabletop.arm
    sizes = run(robot, 2, [Grip(body, (0.02, 0.03, 0.05), (5, 3, 4), max_force=12)])
    assert sizes.max() == pytest.approx(12)
    assert sizes[20] < 6, "a push builds up"
    ((_, point, force),) = robot.forces
    torque = force @ arm.poses(robot.position).point_jacobian(point[None], body)[0]
    assert np.abs(torque).max() > 1
    assert_allclose(robot.dynamics.gravity(robot.position) - robot.torque, torque, atol=0.02)
    stiffness = arm.profile.per_joint(arm.profile.compliance.stiffness)
    assert_allclose(robot.position - tabletop.start, torque / stiffness, atol=1e-3)
    run(robot, LAPSE + 0.1)
    assert not robot.forces, "a hand that nobody speaks for lets go"


@pytest.mark.parametrize(
    "grip",
    [
        Grip(7, (0, 0, 0), (0, 0, 0)),
        Grip(-1, (0, 0, 0), (0, 0, 0)),
        Grip(6, (0, 0, 0), (np.nan, 0, 0)),
        Grip(6, (0, np.nan, 0), (0, 0, 0)),
        Grip(6, (0, 0, 0), (0, 0, 0), max_force=1e6),
        Grip(6, (0, 0, 0), (0, 0, 0), speed=0),
    ],
)
def test_an_impossible_grip_is_refused(tabletop, grip):
    with pytest.raises(InputError):
        SimulatedRobot(tabletop).hands.hold([grip], 0)


def test_only_the_movable_thing_in_the_way_falls(tabletop):
    turn = 0.6 * np.eye(7)[0]
    sweep = Trajectory(np.array([0.0, 1.5]), tabletop.start + np.array([0 * turn, turn]))
    x, y, _ = tabletop.arm.poses(sweep.position(0.9)).tool_position[0]
    things = {
        name: SceneObject(
            shape="cylinder", position=(x + off, y, 0.21), size=(0.08, 0.08, 0.42), role="movable"
        )
        for name, off in (("near", 0), ("far", 0.5))
    }
    scene = tabletop.scene.model_copy(update={"objects": {**tabletop.scene.objects, **things}})
    assert play(Task(tabletop.arm, scene), sweep) == ["near"]


@pytest.fixture(scope="module")
def ur(tabletop):
    return Task(load_arm("ur"), tabletop.scene)


def test_a_stiff_servo_lags_its_set_point(ur):
    robot = SimulatedRobot(ur)
    points = [Point(time, ur.start + 0.2 * time * np.eye(6)[0]) for time in (0, 1)]
    robot.command(JointTrajectory(ur.arm.joint_names, points))
    run(robot, 0.5)
    assert 0.033 < (robot.set_point[0][0] - robot.position[0]) / 0.2 < 0.039


@pytest.mark.parametrize("cause", ["load", "object"])
def test_the_wrist_sensor_feels_what_the_joints_do(ur, cause):
    robot, sensor = SimulatedRobot(ur, imperfections=PERFECT), WrenchFrames(ur.arm)
    driver, hand = SimulatedDriver(robot), ur.arm.poses(ur.start)
    if cause == "load":
        robot.world.carry(2.0)
    else:
        below = SceneObject(
            shape="box", position=hand.tool_position[0] - [-0.04, 0, 0.08], size=[0.04] * 3
        )
        robot.world.add_unlisted(below, 1000)
        goal = ur.start + np.linalg.pinv(hand.tool_jacobian[0]) @ [0.03, 0, -0.07]
        robot.command(JointTrajectory(ur.arm.joint_names, [Point(1.0, goal, 0 * goal)]))
    report = [driver.step() for _ in range(700)][-1]
    joints = robot.dynamics.gravity(robot.position) - robot.torque
    assert np.abs(joints).max() > 5
    assert_allclose(sensor.joint_torque(robot.position, report.felt), joints, atol=0.7)
