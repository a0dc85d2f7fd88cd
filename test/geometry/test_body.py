"""The arm's parts against its real meshes, and the pairs that are tested."""

import numpy as np
import pinocchio as pin
import pytest
import trimesh
import yaml
from numpy.testing import assert_allclose
from scipy.spatial import ConvexHull

from bench.clutter.problems import real_mesh
from rrc_ros.arm.hulls import cover
from rrc_ros.arm.link_shapes import self_contained
from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.shapes import moved, parts
from rrc_ros.errors import InputError
from rrc_ros.geometry.body import furniture, shared_body
from rrc_ros.geometry.layout import Layout, solid_at
from rrc_ros.kernels.sweep import SKIN
from rrc_ros.planning.guard import Guard

ARM = """<robot name="three">
  <link name="base"><collision><geometry><sphere radius="0.03"/></geometry></collision>FOOT</link>
  <link name="a"><collision><geometry><sphere radius="0.03"/></geometry></collision>FIRST</link>
  <link name="b"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
  <link name="c"><collision><origin xyz="0.1 0 0"/><geometry><sphere radius="0.02"/></geometry>
    </collision></link>
  <joint name="j1" type="continuous"><parent link="base"/><child link="a"/>
    <origin xyz="0 0 0.3"/><axis xyz="0 0 1"/></joint>
  <joint name="j2" type="continuous"><parent link="a"/><child link="b"/>
    <origin xyz="0.2 0 0"/><axis xyz="0 0 1"/></joint>
  <joint name="j3" type="continuous"><parent link="b"/><child link="c"/>
    <origin xyz="0.1 0 0"/><axis xyz="0 0 1"/></joint>
</robot>"""
FOLDED = np.array([0, np.pi, 0])


@pytest.fixture
def load(tmp_path):
    def load(foot="", first="", **keys):
        (tmp_path / "arm.urdf").write_text(ARM.replace("FOOT", foot).replace("FIRST", first))
        profile = {"name": "three", "urdf": "arm.urdf", "joints": ["j1", "j2", "j3"]}
        profile |= {"home": [0, 0, 0], "tool": {"link": "c"}, **keys}
        (tmp_path / "arm.yaml").write_text(yaml.safe_dump(profile))
        return load_arm(tmp_path / "arm.yaml")

    return load


def outside(points, corners):
    """By how much each point passes the nearest face of the hull of `corners` [m]."""
    planes = ConvexHull(corners).equations
    return (points @ planes[:, :3].T + planes[:, 3]).max(axis=1)


def fork(gap=0.08):
    """A bar with two prongs along x, in one mesh."""
    bars = [((0.02, gap + 0.04, 0.03), (-0.06, 0, 0))]
    bars += [((0.1, 0.02, 0.03), (0, side * (gap / 2 + 0.01), 0)) for side in (-1, 1)]
    return trimesh.util.concatenate([trimesh.creation.box(s).apply_translation(p) for s, p in bars])


def from_surface(mesh, points):
    return trimesh.proximity.closest_point_naive(mesh, points)[1]


@pytest.mark.parametrize("name", [*(f"link{i}" for i in range(8)), "hand", "leftfinger"])
def test_the_panda_encloses_its_real_meshes_and_near_the_hand_within_5_mm(panda, name):
    (part,) = (part for part in parts(panda) if part.link == f"panda_{name}")
    link = panda.model.frames[panda.model.getFrameId(part.link)].placement
    ours, real = moved(part.corners, link.inverse()), real_mesh(name.removeprefix("left"))
    assert outside(real.vertices, ours).max() <= 1e-6
    if part.body >= 5:
        assert from_surface(real.convex_hull, ours).max() + SKIN < 0.005


def test_fingers_close_on_what_lies_between_them(panda):
    home = np.array(panda.profile.home)
    can = solid_at(pin.SE3(panda.poses(home).tool_frame[0]), shape="sphere", size=(0.05,) * 3)
    for fingers, touches in ((None, False), (0.04, False), (0.027, False), (0.024, True)):
        found = Guard(panda, Layout(objects={"can": can}, fingers=fingers)).collision(home)
        assert bool(found and "finger" in found) == touches
    unknown = Arm(panda.profile.model_copy(update={"locked": {}}), panda.urdf)
    assert Guard(unknown, Layout(objects={"can": can})).collision(home)
    assert not Guard(unknown, Layout(objects={"can": can}, fingers=0.03)).collision(home)
    with pytest.raises(InputError, match=r"cannot be at 40: its range is 0 to 0\.04 m"):
        Guard(panda, Layout(fingers=40))
    with pytest.raises(InputError, match="ur has none"):
        Guard(load_arm("ur"), Layout(fingers=0.02))


@pytest.mark.parametrize("mesh", [fork(), trimesh.creation.icosphere(4, 0.05)])
def test_hulls_enclose_a_mesh_and_stay_near_it(mesh):
    hulls = cover(mesh.triangles, 0.004, 24)
    real = np.vstack([mesh.vertices, trimesh.sample.sample_surface(mesh, 500, seed=0)[0]])
    assert np.min([outside(real, hull.points) for hull in hulls], axis=0).max() < 1e-6
    assert sum(len(hull.points) for hull in hulls) < 300
    for hull in hulls:
        ours = trimesh.sample.sample_surface(trimesh.convex.convex_hull(hull.points), 60, seed=0)[0]
        inside = [outside(ours, body.vertices) < 0 for body in mesh.split()]
        assert from_surface(mesh, ours)[~np.any(inside, axis=0)].max(initial=0) < 0.005


def test_links_that_are_close_at_home_are_still_tested(load):
    guard = Guard(load(home=[0, np.pi, 0.52]), Layout(table=None))
    assert 0 < guard.clearance.gaps(np.array([guard.arm.profile.home])).min() < 0.002
    assert guard.collision(FOLDED) == "c is 51 mm inside a"


def test_links_whose_own_shapes_overlap_at_home_are_said_to_be_left_out(load, caplog):
    assert not Guard(load(home=FOLDED.tolist()), Layout(table=None)).collision(FOLDED)
    assert "a and c overlap at `home`" in caplog.text


def test_an_srdf_is_honoured_also_from_a_bag(load, tmp_path):
    srdf = '<robot name="three"><disable_collisions link1="c" link2="a" reason="Never"/></robot>'
    (tmp_path / "arm.srdf").write_text(srdf)
    arm = load(srdf="arm.srdf")
    for each in (arm, Arm(arm.profile, self_contained(arm))):
        assert not Guard(each, Layout(table=None)).collision(FOLDED)
    (tmp_path / "arm.srdf").write_text(srdf.replace('"c"', '"other_c"'))
    with pytest.raises(InputError, match="disables no collisions between links of three"):
        load(srdf="arm.srdf")


def test_a_room_on_the_base_link_is_hollow_and_solid(load, tmp_path):
    trimesh.creation.box([0.9, 0.7, 1]).export(tmp_path / "room.stl")
    arm = load('<collision><geometry><mesh filename="room.stl"/></geometry></collision>')
    stored = Arm(arm.profile, self_contained(arm))
    (tmp_path / "room.stl").rename(tmp_path / "kept.stl")
    assert_allclose(furniture(stored)["base"].size, [0.9, 0.7, 1], atol=1e-6)
    guard = Guard(stored, Layout(table=None))
    assert not guard.collision(np.zeros(3))
    assert "inside the base" in guard.collision(np.array([1.15, 0, 0]))


def test_furniture_stays_solid_though_home_is_inside_it(load):
    box = '<origin xyz="0.8 0 0.3"/><geometry><box size="0.8 0.1 0.1"/></geometry>'
    arm = load(f"<collision>{box}</collision>")
    assert "inside the base" in Guard(arm, Layout(table=None)).collision(np.zeros(3))


@pytest.mark.parametrize("name", ["panda", "fr3", "gen3", "iiwa", "ur"])
def test_a_shipped_arm_drops_no_pair_and_may_stand_on_a_box(name, caplog):
    arm = load_arm(name)
    bench = {"shape": "box", "size": (2, 2, 1), "position": (0, 0, -0.5)}
    home = np.array(arm.profile.home)
    assert not Guard(arm, Layout(table=None, objects={"bench": bench})).collision(home)
    assert not caplog.text and not shared_body(arm).allowance.any()
