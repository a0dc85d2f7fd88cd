"""Layouts as labs write them: tilted solids, meshes, no table, and MoveIt's files."""

from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from rrc_ros.arm.meshes import MAX_TRIANGLES, pack, read_mesh, unpack
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import MAX_OBJECTS, SceneObject
from rrc_ros.planning.guard import Guard
from rrc_ros.reward.scene import Scene, load_scene

HEAD = "name: s\nstart: {hand: [0.3, -0.4, 0.4]}\ngoal: {hand: [0.3, 0.4, 0.4]}\n"
HEAD += "features: {cup: {type: tilt}}\n"
TETRAHEDRON = "mesh\n4 4\n0 0 0\n0.2 0 0\n0 0.4 0\n0 0 0.6\n0 2 1\n0 1 3\n0 3 2\n1 2 3\n"
PLAIN = "0 0 0\n0 0 0 1\n0 0 0 0\n"
MOVEIT = f"""(noname)+
* shelf unit
1 0 0.5
0 0 0.707107 0.707107
2
box
0.3 0.6 0.02
0.1 0 0
0 0 0 1
0.5 0.5 0.5 1
cylinder
0.03 0.2
{PLAIN}1
handle
0 0 0.1
0 0 0 1
* wedge
0 -1 0
0 0 0 1
3
{TETRAHEDRON}{PLAIN}sphere
0.05
{PLAIN}cone
0.1 0.3
{PLAIN}0
.
"""


@pytest.fixture
def load(tmp_path):
    def load(text, moveit=MOVEIT, **saved):
        (tmp_path / "cell.scene").write_text(moveit, **saved)
        (tmp_path / "s.yaml").write_text(HEAD + text, **saved)
        return load_scene(tmp_path / "s.yaml")

    return load


def corners(thing):
    return unpack(thing.triangles) @ thing.frame[:3, :3].T + thing.frame[:3, 3]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_word_null_removes_the_table(load, panda, newline):
    low = np.array([0, 1.7, 0, -1.0, 0, 2.5, 0.8])
    for text in ("", "table:\n", "table:  # a comment\n#  height: 1\n", "Table: \nduration: 9\n"):
        assert "the table" in Guard(panda, load(text, newline=newline).layout).collision(low)
    for text in ("table: null\n", "table: ~\n", "table:\n  null\n"):
        scene = Scene.from_json(load(text, newline=newline).to_json())
        assert (scene.table, scene.floor) == (None, 0)
        assert not Guard(panda, scene.layout).collision(low)


def test_an_object_tilts_and_falls_about_its_own_axes():
    turn = Rotation.from_euler("zx", [0.4, 0.7])
    keys = {"shape": "box", "position": (1, 2, 3), "size": (0.1, 0.2, 0.5), "role": "movable"}
    keys["orientation"] = tuple(turn.as_quat().round(3))
    assert_allclose(SceneObject(**keys).frame[:3, :3], turn.as_matrix(), atol=2e-3)
    fallen = (turn * Rotation.from_euler("y", np.pi / 2)).as_matrix()
    assert_allclose(SceneObject(**keys, state="fallen").frame[:3, :3], fallen, atol=2e-3)


@pytest.mark.parametrize("name", ["a.stl", "A.STL", "a.obj", "a.ply", "a.dae", "ascii.stl"])
def test_a_mesh_is_placed_by_its_origin_and_outlives_its_file(load, tmp_path, name):
    mesh = trimesh.creation.torus(200, 30, 8, 4).apply_translation([300, 0, 50])
    kind = "stl_ascii" if name == "ascii.stl" else name[-3:].lower()
    saved = mesh.export(file_type=kind)
    (tmp_path / name).write_bytes(saved.encode() if isinstance(saved, str) else saved)
    entry = f"shape: mesh, file: {name}, scale: 0.001, position: [0, 1, 0], yaw: 1.5707963"
    text = load(f"objects:\n  ring: {{{entry}}}\n").to_json()
    (tmp_path / name).unlink()
    ring = Scene.from_json(text).objects["ring"]
    assert_allclose([ring.position, ring.size], [(0, 1.3, 0.05), (0.46, 0.46, 0.06)], atol=1e-5)
    expected = mesh.triangles[..., [1, 0, 2]] * [-0.001, 0.001, 0.001] + [0, 1, 0]
    assert_allclose(corners(ring), expected, atol=1e-5)


def test_a_mesh_may_have_a_mass_and_a_track(load, tmp_path):
    trimesh.creation.box([0.1, 0.1, 0.1]).export(tmp_path / "a.stl")
    entry = "shape: mesh, file: a.stl, position: [1, 1, 0], track: {topic: pot}"
    pot = load(f"objects:\n  pot: {{{entry}, mass: 0.4}}\n").objects["pot"]
    assert (pot.mass, pot.track.topic) == (0.4, "pot")
    with pytest.raises(InputError, match=r"pot\.mass: 400 .* grams"):
        load(f"objects:\n  pot: {{{entry}, mass: 400}}\n")


def test_an_obj_file_of_several_materials_keeps_its_triangles(tmp_path):
    points = "".join(f"v {x} 0 0\nv {x} 1 0\nv {x} 0 {x}\n" for x in (1, 2))
    (tmp_path / "a.obj").write_text(f"o a\n{points}usemtl red\nf 1 2 3\nusemtl blue\nf 4 5 6\n")
    areas = trimesh.triangles.area(read_mesh(tmp_path / "a.obj", 1, 10))
    assert_allclose(sorted(areas), [0.5, 1])


@pytest.mark.parametrize("saved", [{}, {"newline": "\r\n", "encoding": "utf-8-sig"}])
def test_a_moveit_scene_gives_each_of_its_shapes(load, saved):
    things = load("moveit_scene: {file: cell.scene, position: [0, 0, -0.5]}\n", **saved).objects
    assert list(things) == ["shelf unit", "shelf unit (2)", "wedge", "wedge (2)", "wedge (3)"]
    board, post, wedge, ball, cone = things.values()
    assert_allclose(board.frame[:3] @ [0.15, 0, 0, 1], [1, 0.25, 0], atol=1e-5)
    assert (board.size, post.size, ball.size) == ((0.3, 0.6, 0.02), (0.06, 0.06, 0.2), (0.1,) * 3)
    assert_allclose(corners(wedge)[3], np.diag([0.2, 0.4, 0.6]) + np.array([0, -1, -0.5]), 0, 1e-6)
    assert_allclose([cone.size, corners(cone)[0, 2]], [(0.2, 0.2, 0.3), (0, -1, -0.35)], atol=1e-3)


def test_moveits_older_form_has_no_pose_for_an_object(load):
    older = "old\n* crate\n1\nbox\n0.1 0.2 0.3\n1 2 3\n0 0 0 1\n0 0 0 0\n.\n"
    assert load("moveit_scene: cell.scene\n", older).objects["crate"].position == (1, 2, 3)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("0\n.\n", "0\n", "last line should be a full stop"),
        ("0.3 0.6 0.02", "0,3 0,6 0,02", "'shelf unit' at line 2.*0,3"),
        ("0.3 0.6 0.02", "300 600 20", "millimetres"),
        ("0.3 0.6 0.02", "0.3 0.6 nan", "NaN"),
        ("0.707107 0.707107", "90 1", "no quaternion"),
        ("\n2\nbox", "\n1\nbox", "shelf unit"),
        ("\n3\nmesh", "\n2\nmesh", "wedge"),
        ("sphere\n0.05", "plane\n0 0 1 0", "give the scene a `table`"),
        ("1 2 3\n", "1 2 4\n", "vertices that it lacks"),
        ("4 4\n", "4 4000000\n", "500,000 triangles"),
        ("* wedge", "* shelf unit", "name is taken"),
        ("* shelf unit", "shelf unit", r"has `\* NAME`"),
    ],
)
def test_a_broken_moveit_scene_is_refused(load, old, new, reason):
    assert old in MOVEIT
    with pytest.raises(InputError, match=reason):
        load("moveit_scene: cell.scene\n", MOVEIT.replace(old, new))


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("shape: mesh, file: gone.stl", "objects.it: cannot use gone.stl: there is no file"),
        ("shape: mesh, file: cell.scene", "no mesh that can be read"),
        ("shape: mesh, file: mm.stl", "400 m across; give it a `scale`"),
        ("shape: mesh, file: huge.stl", "limit of 25 MB"),
        ("shape: mesh, file: mm.stl, size: [1, 1, 1]", "unknown key `size`"),
        ("shape: box, file: mm.stl, scale: 0.001", "no other shape"),
        ("shape: mesh, position: [1, 0, 0], size: [1, 1, 1]", "needs its `file`"),
        (
            "shape: box, position: [1, 0, 0], size: [1, 1, 1], orientation: [0, 0, 90, 1]",
            "length 1",
        ),
        ("shape: mesh, file: mm.stl, scale: 0.001, yaw: 1, orientation: [0, 0, 0, 1]", "not both"),
        ("shape: mesh, position: [1, 0, 0], size: [1, 1, 1], triangles: abcd", "damaged"),
    ],
)
def test_a_wrong_object_is_named(load, tmp_path, entry, reason):
    trimesh.creation.box([400, 100, 100]).export(tmp_path / "mm.stl")
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(30_000_000)
    with pytest.raises(InputError, match=reason):
        load(f"objects:\n  it: {{{entry}}}\n")


def test_the_limits_hold_for_all_objects_together(load, tabletop):
    balls = [f"* {i}\n1\nsphere\n0.1\n{PLAIN}" for i in range(MAX_OBJECTS + 1)]
    assert len(load("moveit_scene: cell.scene\n", f"a\n{''.join(balls[1:])}.").objects) == 1000
    with pytest.raises(InputError, match="limit of 1000 solids"):
        load("moveit_scene: cell.scene\n", f"a\n{''.join(balls)}.")
    mesh = {"shape": "mesh", "position": (2, 0, 0), "size": (1, 1, 1)}
    mesh["triangles"] = pack(np.zeros((MAX_TRIANGLES // 5, 3, 3)))
    with pytest.raises(InputError, match="together are over the limit of 500,000"):
        tabletop.scene.changed(objects=dict.fromkeys("abcdef", mesh))


def test_a_scene_in_a_message_reads_no_file(tabletop):
    text = tabletop.scene.to_json().replace('"shape":"box"', f'"file":"{Path(__file__)}"')
    with pytest.raises(InputError, match="unknown key `file`"):
        Scene.from_json(text)
