"""Random planning problems that are known to have a solution, and the test of any answer."""

import coal
import numpy as np
import pinocchio as pin

from rrc_ros._native import Geometry
from rrc_ros.arm.model import Arm
from rrc_ros.arm.reach import reach
from rrc_ros.arm.shapes import BASE, capsules
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.body import shared_body
from rrc_ros.geometry.clearance import solid
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.planning.guard import Guard
from rrc_ros.reward.scene import Scene, load_scene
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
    spheres = shared_body(arm).spheres
    geometry = Geometry(arm.dof, spheres, 0.0, [solid(thing)], [])
    return float(geometry.distances(arm.poses(path).frames)[len(spheres) :].min())


def _pose(arm: Arm, side: int, random: np.random.Generator) -> Array:
    bearing, radius = side * random.uniform(0.6, 1.5), random.uniform(0.4, 0.7)
    hand = [radius * np.cos(bearing), radius * np.sin(bearing), random.uniform(0.12, 0.6)]
    axis = [*random.normal(0, 0.4, 2), 1]
    return reach(arm, np.array(hand), axis / np.linalg.norm(axis))


def is_clear(task: Task, trajectory: Trajectory) -> bool:
    """Whether Pinocchio and Coal find no touch and no joint past its limits, in `DENSE` poses."""
    arm, geometry = task.arm, collision_model(task.arm, task.scene)
    data, placed = arm.model.createData(), geometry.createData()
    path = trajectory.position(np.linspace(trajectory.start_time, trajectory.end_time, DENSE))
    return bool(
        ((arm.lower - 1e-6 <= path) & (path <= arm.upper + 1e-6)).all()
        and np.abs(path[-1] - task.goal).max() < 1e-3
        and not any(pin.computeCollisions(arm.model, data, geometry, placed, q, True) for q in path)
    )


def collision_model(arm: Arm, scene: Scene) -> pin.GeometryModel:
    """The arm's exact capsules, the solids, and the pairs of them that must not touch."""
    geometry = pin.GeometryModel()

    def add(name: str, body: int, shape: coal.ShapeBase, rotation: Array, centre: Array) -> int:
        pose = pin.SE3(rotation, np.array(centre, dtype=float))
        return geometry.addGeometryObject(pin.GeometryObject(name, body + 1, pose, shape))

    links = {}
    for capsule in shared_body(arm).capsules:
        axis = capsule.ends[1] - capsule.ends[0]
        turn = pin.Quaternion.FromTwoVectors(np.array([0.0, 0, 1]), axis + 1e-12).matrix()
        shape = coal.Capsule(capsule.radius, np.linalg.norm(axis))
        links[capsule] = add(capsule.link, capsule.body, shape, turn, capsule.ends.mean(axis=0))
    pairs = [(links[a], links[b]) for a, b in shared_body(arm).pairs]
    table = add("the table", BASE, coal.Box(5, 5, 1), np.eye(3), (0, 0, scene.table.height - 0.5))
    pairs += [(index, table) for capsule, index in links.items() if capsule.body > 0]
    for name, thing in scene.obstacles.items():
        shape = {
            "box": coal.Box(*thing.size),
            "cylinder": coal.Cylinder(thing.size[0] / 2, thing.size[2]),
            "sphere": coal.Sphere(thing.size[0] / 2),
        }[thing.shape]
        solid = add(
            f"the {name}", BASE, shape, pin.rpy.rpyToMatrix(0, 0, thing.yaw), thing.position
        )
        pairs += [(index, solid) for capsule, index in links.items() if capsule.body != BASE]
    for pair in pairs:
        geometry.addCollisionPair(pin.CollisionPair(*pair))
    return geometry
