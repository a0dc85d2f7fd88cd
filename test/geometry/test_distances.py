"""Distances and the guard against Coal, among random solids and meshes."""

from functools import cache

import numpy as np
import pinocchio as pin
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.problems import collision_model
from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.geometry.layout import Layout, mesh_object, solid_at
from rrc_ros.kernels.sweep import SKIN
from rrc_ros.planning.guard import Guard

seeds, arms = st.integers(0, 2**32 - 1), st.sampled_from(["panda", "ur", "blocks"])


@cache
def arm_named(name):
    """Between them they have hulls, capsules, cylinders and boxes."""
    if name != "blocks":
        return load_arm(name)
    ur = load_arm("ur")
    urdf = ur.urdf.replace("<sphere", '<box size="0.01 0.01 0.01"')
    old = '<cylinder radius="0.049" length="0.24" />'
    assert old in urdf
    return Arm(ur.profile, urdf.replace(old, '<box size="0.06 0.09 0.24"/>'))


def random_layout(random):
    """One of each shape, at any pose: a ring is concave, and a soup of triangles has no inside."""
    poses = [
        pin.SE3(Rotation.random(random_state=random).as_matrix(), place)
        for place in random.uniform([-0.7, -0.7, 0], [0.7, 0.7, 0.9], (5, 3))
    ]
    ring = trimesh.creation.torus(*random.uniform([0.1, 0.01], [0.3, 0.05]), 12, 6).triangles
    soup = random.normal(0, 0.1, (random.integers(1, 30), 1, 3)) + random.normal(0, 0.04, (3, 3))
    objects = {"ring": mesh_object(ring, poses[3]), "soup": mesh_object(soup, poses[4])}
    for shape, pose in zip(("box", "cylinder", "sphere"), poses, strict=False):
        objects[shape] = solid_at(pose, shape=shape, size=10 ** random.uniform(-2.5, -0.3, 3))
    return Layout(objects=objects, table={"height": -0.1} if random.random() < 0.5 else None)


def by_coal(arm, layout, clearance):
    """A function from a pose to Coal's distance in each of our pairs."""
    geometry = collision_model(arm, layout)
    data, placed = arm.model.createData(), geometry.createData()
    names = [shape.name for shape in geometry.geometryObjects]
    theirs = {
        (p.first, names[p.second], p.second): i for i, p in enumerate(geometry.collisionPairs)
    }
    own = len(clearance.body.links)
    order = [
        theirs[a, name, b if b < own else names.index(name)]
        for pair, (a, b) in enumerate(clearance.pairs)
        for name in [clearance.names(pair)[1]]
    ]
    assert sorted(order) == list(range(len(theirs)))

    def distances(q):
        pin.computeDistances(arm.model, data, geometry, placed, q)
        return np.array([result.min_distance for result in placed.distanceResults])[order]

    return distances, lambda q: pin.computeCollisions(arm.model, data, geometry, placed, q, True)


@settings(max_examples=40)
@given(arms, seeds)
def test_each_distance_is_coals_less_the_skin(name, seed):
    arm, random = arm_named(name), np.random.default_rng(seed)
    clearance = Clearance(arm, layout := random_layout(random))
    exact = by_coal(arm, layout, clearance)[0]
    for q in random.uniform(arm.lower, arm.upper, (3, arm.dof)):
        ours, coals = clearance.gaps(q[None])[:, 0] + SKIN, exact(q)
        assert_allclose(ours[coals > 0], coals[coals > 0], atol=5e-5)
        assert (ours[coals <= 0] < 1e-5).all()
        convex = [clearance.names(i)[1] not in ("the ring", "the soup") for i in range(len(ours))]
        shallow = convex & (coals < 0) & (coals > -0.002)
        assert_allclose(ours[shallow], coals[shallow], atol=1e-3)
        rough = clearance.gaps(q[None], within=0.05)[:, 0] + SKIN
        assert_allclose(rough.clip(0, 0.05), ours.clip(0, 0.05), atol=1e-5)


@settings(max_examples=60)
@given(arms, seeds)
def test_the_guard_passes_a_motion_only_if_coal_finds_no_touch(name, seed):
    arm, random = arm_named(name), np.random.default_rng(seed)
    guard = Guard(arm, layout := random_layout(random))
    distances, touches = by_coal(arm, layout, guard.clearance)
    way = np.clip(arm.profile.home + random.normal(0, 0.5, (3, arm.dof)), arm.lower, arm.upper)
    motion = Trajectory(np.array([0.0, 20, 40]), 0.9 * way + 0.1 * way.mean(axis=0), 0 * way)
    if guard.collision(motion.positions[0]):
        assert distances(motion.positions[0]).min() < SKIN + 5e-5
    elif faults := guard.violations(motion):
        when = float(faults[0].split()[-2]) + np.linspace(-0.005, 0.005, 5)
        assert min(distances(q).min() for q in motion.position(when)) < SKIN + 2e-4
    else:
        assert not any(map(touches, motion.position(np.linspace(0, 40, 300))))


@settings(max_examples=40)
@given(arms, seeds)
def test_slopes_equal_finite_differences_and_reach_bounds_them(name, seed):
    arm, random, step = arm_named(name), np.random.default_rng(seed), 2e-3
    clearance, q = Clearance(arm, random_layout(random)), random.uniform(arm.lower, arm.upper)
    gaps = clearance.gaps(q[None])
    pairs = np.flatnonzero(gaps > 0.01)
    ahead, behind = (clearance.gaps(q + way * np.eye(arm.dof), pairs) for way in (step, -step))
    differences = (ahead - behind) / (2 * step)
    smooth = np.abs(ahead + behind - 2 * gaps[pairs]).max(axis=1) < 2e-5
    assert smooth.mean() > 0.5
    assert_allclose(clearance.slopes(q[None], pairs)[smooth, 0], differences[smooth], atol=0.02)
    assert (np.abs(differences) <= clearance.reach[pairs] + 2e-3).all()
