"""PyBullet has the solids that the guard has."""

import numpy as np
import pinocchio as pin
import pytest
import trimesh

from rrc_ros.arm.model import Arm
from rrc_ros.geometry.layout import Layout, mesh_object, solid_at
from rrc_ros.sim.world import PhysicsWorld


@pytest.fixture
def home(panda):
    return np.array(panda.profile.home)


def world_of(arm, q, layout):
    world = PhysicsWorld(arm, list(arm.model.inertias[1:]), q, 0.004)
    world.furnish(layout)
    return world


def is_met(world, q):
    """Whether the arm touches anything as it is driven to `q` [rad]."""
    for target in np.linspace(world.position, q, 100):
        world.servo(target, 0 * q, np.full(len(q), 200.0))
        world.step()
        if world.contacts():
            return True
    return False


def test_the_hand_fits_in_a_ring_and_meets_its_side(panda, home):
    at = pin.SE3(np.eye(3), panda.poses(home).tool_position[0] + [0, 0, 0.06])
    ring = mesh_object(trimesh.creation.torus(0.16, 0.02).triangles, at)
    world = world_of(panda, home, Layout(table=None, objects={"ring": ring}))
    assert not is_met(world, home + 0.04 * np.eye(7)[0])
    assert is_met(world, home + 0.2 * np.eye(7)[0])


def test_a_urdfs_furniture_is_there_and_a_missing_table_is_not(panda, home):
    low = np.array([0, 1.7, 0, -1.0, 0, 2.5, 0.8])
    assert is_met(world_of(panda, home, Layout()), low)
    assert not is_met(world_of(panda, home, Layout(table=None)), low)
    bench = '<link name="bench"><collision><geometry><box size="2 2 1"/></geometry></collision>'
    bench += '</link><joint name="on" type="fixed"><parent link="panda_link0"/>'
    bench += '<child link="bench"/><origin xyz="0 0 -0.5"/></joint></robot>'
    world = world_of(
        Arm(panda.profile, panda.urdf.replace("</robot>", bench)), home, Layout(table=None)
    )
    assert not is_met(world, home)
    assert is_met(world, low)


def test_a_solid_put_onto_the_arm_is_solid_once_they_have_parted(panda, home):
    hand = pin.SE3(panda.poses(home).tool_frame[0])
    world = world_of(panda, home, Layout())
    world.furnish(Layout(objects={"ball": solid_at(hand, shape="sphere", size=(0.15,) * 3)}))
    assert not is_met(world, home + 0.6 * np.eye(7)[0])
    assert is_met(world, home)


@pytest.mark.parametrize(("fingers", "met"), [(0.04, False), (0.02, True)])
def test_the_fingers_are_where_the_layout_says(panda, home, fingers, met):
    hand = pin.SE3(panda.poses(home + 0.15 * np.eye(7)[1]).tool_frame[0])
    ball = solid_at(hand, shape="sphere", size=(0.05,) * 3)
    world = world_of(panda, home, Layout(objects={"ball": ball}, fingers=fingers))
    assert is_met(world, home + 0.15 * np.eye(7)[1]) == met
