"""Random planning problems that are known to have a solution, and the test of any answer."""

import coal
import numpy as np
import pinocchio as pin
from scipy.spatial import ConvexHull

from rrc_ros.arm.meshes import unpack
from rrc_ros.arm.model import Arm
from rrc_ros.arm.reach import reach
from rrc_ros.arm.shapes import BASE, Part, capsules
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.body import shared_body
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.planning.guard import Guard
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task

WITNESS_ROOM = 0.03
"""How near to an obstacle the known solution may pass [m]."""

DENSE = 1000
"""The number of poses that are tested along an answer."""

_TABLETOP = load_scene("tabletop")


def problems(arm: Arm, count: int, seed: int) -> list[Task]:
    """Tasks whose straight path is blocked. No planner has a say in which are kept.

    Every other one is hard: it has more and larger obstacles, which crowd the known solution.
    """
    random, found = np.random.default_rng(seed), []
    while len(found) < count:
        if task := _draw(arm, len(found) % 2 == 1, random):
            found.append(task)
    return found


def _draw(arm: Arm, hard: bool, random: np.random.Generator) -> Task | None:
    """Draw a random detour, then put obstacles anywhere but on it, most on the straight path."""
    side = random.choice([-1, 1])
    try:
        start, goal = (_pose(arm, sign * side, random) for sign in (1, -1))
    except InputError:
        return None
    scene = _TABLETOP.model_copy(update={"start": tuple(start), "goal": tuple(goal)})
    share = np.linspace(0, 1, 60)[:, None]
    eased = share**2 * (3 - 2 * share)
    straight = start + (goal - start) * eased
    detour = straight + np.sin(np.pi * eased * [1, 2]) @ random.normal(0, [[0.6], [0.2]], (2, 7))
    times = share[:, 0] * scene.duration
    witness = Trajectory(times, detour)
    if Guard(arm, scene).violations(witness):
        return None

    wanted, things = random.integers(4, 7) if hard else random.integers(1, 4), {}
    for _ in range(80):
        poses = arm.poses(straight[random.integers(10, 50)])
        centre = random.choice(capsules(arm)[4:]).placed(poses)[0].mean(axis=0)
        thing = SceneObject(
            shape=random.choice(["box", "cylinder", "sphere"]),
            position=centre + random.normal(0, 0.15 if hard and things else 0.04, 3),
            size=random.uniform(0.04, 0.45 if hard else 0.22, 3),
            yaw=random.uniform(0, np.pi),
        )
        if _room(arm, thing, detour) > WITNESS_ROOM:
            things[f"obstacle {len(things) + 1}"] = thing
        if len(things) == wanted:
            task = Task(arm, scene.model_copy(update={"objects": scene.objects | things}))
            blocked = not is_clear(task, Trajectory(times, straight))
            return task if blocked and is_clear(task, witness) else None
    return None


def _room(arm: Arm, thing: SceneObject, path: Array) -> float:
    clearance = Clearance(arm, Layout(table=None, objects={"it": thing}))
    pairs = np.flatnonzero(clearance.pairs[:, 1] == len(clearance.body.links))
    return float(clearance.gaps(path, pairs, within=2 * WITNESS_ROOM).min())


def _pose(arm: Arm, side: int, random: np.random.Generator) -> Array:
    bearing, radius = side * random.uniform(0.6, 1.5), random.uniform(0.4, 0.7)
    hand = [radius * np.cos(bearing), radius * np.sin(bearing), random.uniform(0.12, 0.6)]
    axis = [*random.normal(0, 0.4, 2), 1]
    return reach(arm, np.array(hand), axis / np.linalg.norm(axis))


def is_clear(task: Task, trajectory: Trajectory) -> bool:
    """Whether Pinocchio and Coal find no touch and no joint past its limits, in `DENSE` poses."""
    arm, geometry = task.arm, collision_model(task.arm, task.scene)
    data, placed = arm.model.createData(), geometry.createData()
    allowances = shared_body(arm, task.layout.fingers).allowance  # Its pairs come first.
    for request, allowance in zip(placed.collisionRequests, allowances, strict=False):
        request.security_margin = -allowance
    path = trajectory.position(np.linspace(trajectory.start_time, trajectory.end_time, DENSE))
    return bool(
        ((arm.lower - 1e-6 <= path) & (path <= arm.upper + 1e-6)).all()
        and np.abs(path[-1] - task.goal).max() < 1e-3
        and not any(pin.computeCollisions(arm.model, data, geometry, placed, q, True) for q in path)
    )


def collision_model(arm: Arm, layout: Layout) -> pin.GeometryModel:
    """The arm's parts and the solids as Coal's shapes, and the pairs that must not touch."""
    geometry, body = pin.GeometryModel(), shared_body(arm, layout.fingers)

    def add(name: str, joint: int, pose: pin.SE3, shape: coal.CollisionGeometry) -> int:
        return geometry.addGeometryObject(pin.GeometryObject(name, joint, pose, shape))

    for part in body.parts:
        add(part.link, part.body + 1, part.pose, _part(part))
    for link, thing in zip(body.links[len(body.parts) :], body.furniture, strict=True):
        add(f"the {link}", 0, pin.SE3(thing.frame), _solid(thing))
    pairs = body.pairs.tolist()
    moving = {index: part.body for index, part in enumerate(body.parts) if part.body != BASE}
    if layout.table:
        pose = pin.SE3(np.eye(3), np.array([0, 0, layout.table.height - 2.5]))
        table = add("the table", 0, pose, coal.Box(5, 5, 5))
        pairs += [(index, table) for index, number in moving.items() if number > 0]
    for name, thing in layout.obstacles.items():
        solid = add(f"the {name}", 0, pin.SE3(thing.frame), _solid(thing))
        pairs += [(index, solid) for index in moving]
    for pair in pairs:
        geometry.addCollisionPair(pin.CollisionPair(*pair))
    return geometry


def triangles(corners: Array) -> coal.BVHModelOBBRSS:
    """A mesh (n, 3, 3) as Coal's."""
    model = coal.BVHModelOBBRSS()
    model.beginModel(len(corners), 3 * len(corners))
    model.addVertices(corners.reshape(-1, 3))
    model.addTriangles(np.arange(3 * len(corners)).reshape(-1, 3))
    model.endModel()
    return model


def _part(part: Part) -> coal.ShapeBase:
    if part.points is not None:
        points, faces = coal.StdVec_Vec3s(), coal.StdVec_Triangle()
        points.extend(part.points)
        faces.extend(coal.Triangle(*face) for face in ConvexHull(part.points).simplices.tolist())
        hull = coal.Convex(points, faces)
        hull.setSweptSphereRadius(part.radius)
        return hull
    if part.cylinder:
        return coal.Cylinder(part.half[0], 2 * part.half[2])
    return coal.Capsule(part.radius, 2 * part.half[2]) if part.radius else coal.Box(*2 * part.half)


def _solid(thing: SceneObject) -> coal.CollisionGeometry:
    if thing.triangles:
        return triangles(unpack(thing.triangles))
    return {
        "box": coal.Box(*thing.size),
        "cylinder": coal.Cylinder(thing.size[0] / 2, thing.size[2]),
        "sphere": coal.Sphere(thing.size[0] / 2),
    }[thing.shape]
