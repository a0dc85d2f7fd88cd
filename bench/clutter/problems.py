"""MotionBenchMaker's problems as tasks, and the judge of any path through them."""

import json
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import coal
import numpy as np
import pinocchio as pin
import pybullet_data
import trimesh

from bench.data import shared
from harness.problems import triangles
from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task

FINGERS = 0.065
"""Where the problems have each finger [m]. A real Panda's reach 0.04."""

STEP = 0.01
"""Between the poses that are judged [rad]."""

# The pairs of links that the problems' own SRDF leaves to be tested. The hand is 8, a finger 9.
_TESTED = {0: (5, 6, 7, 8, 9), 1: (5, 6, 7, 8, 9), 2: (5, 7, 8, 9), 5: (7, 8, 9)}
_MESHES = Path(pybullet_data.getDataPath(), "franka_panda/meshes/collision")


class Problem(NamedTuple):
    """Its `objects` are as the files have them."""

    family: str
    index: int
    start: Array
    goal: Array
    objects: list[dict]

    def within_limits(self) -> bool:
        ends, arm = np.array([self.start, self.goal]), panda()
        return bool(((arm.lower <= ends) & (ends <= arm.upper)).all())

    def task(self, fingers: float = FINGERS, **keys: object) -> Task:
        """In 10 s, and with a feature that `keys` may replace."""
        objects = {
            thing["name"]: {key: thing[key] for key in ("shape", "size", "position")}
            | {"orientation": thing["quaternion_xyzw"]}
            for thing in self.objects
        }
        scene = {"name": f"{self.family} {self.index}", "table": None, "fingers": fingers}
        scene |= {"start": tuple(self.start), "goal": tuple(self.goal), "objects": objects}
        scene |= {"duration": 10, "features": {"cup": {"type": "tilt"}}}
        return Task(panda(), Scene.model_validate(scene | keys))


def load() -> list[Problem]:
    """Every problem of every file in the folder."""
    folder = shared() / "data" / "motion_bench_maker"
    found = [
        Problem(file["family"], each["index"], *map(np.array, ends), each["objects"])
        for file in (json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json")))
        for each in file["problems"]
        for ends in [(each["start"], each["goal"])]
    ]
    if not found:
        raise InputError(f"There are no problems in {folder}.")
    return found


@cache
def panda() -> Arm:
    """The shipped one, but that its fingers open as far as `FINGERS`."""
    arm = load_arm("panda")
    return Arm(arm.profile, arm.urdf.replace('upper="0.04"', f'upper="{FINGERS}"'))


@cache
def real_mesh(name: str) -> trimesh.Trimesh:
    """One of the collision meshes of the problems' Panda, which come with PyBullet."""
    return trimesh.load(_MESHES / f"{name}.obj", force="mesh", skip_materials=True)


class Judge:
    """Coal, on the triangles of the real meshes. It shares only the joints' places with rrc."""

    def __init__(self, problem: Problem, fingers: float = FINGERS) -> None:
        self._model, geometry, ranks = panda().model, pin.GeometryModel(), []
        hand = self._model.frames[self._model.getFrameId("panda_hand")].placement
        links = [(i, i, f"link{i}", pin.SE3.Identity()) for i in range(8)] + [(8, 7, "hand", hand)]
        for side, turn in ((1, 0.0), (-1, np.pi)):
            pose = pin.SE3(pin.rpy.rpyToMatrix(0, 0, turn), np.array([0, side * fingers, 0.0584]))
            links.append((9, 7, "finger", hand * pose))
        for rank, joint, name, pose in links:
            geometry.addGeometryObject(pin.GeometryObject(name, joint, pose, _triangles(name)))
            ranks.append(rank)
        for a, b in combinations(range(len(links)), 2):
            if ranks[b] in _TESTED.get(ranks[a], ()):
                geometry.addCollisionPair(pin.CollisionPair(a, b))
        for thing in problem.objects:
            x, y, z = thing["size"]
            shape = coal.Box(x, y, z) if thing["shape"] == "box" else coal.Cylinder(x / 2, z)
            pose = pin.XYZQUATToSE3(np.append(thing["position"], thing["quaternion_xyzw"]))
            solid = geometry.addGeometryObject(pin.GeometryObject(thing["name"], 0, pose, shape))
            for link in range(len(links)):
                geometry.addCollisionPair(pin.CollisionPair(link, solid))
        self._state = self._model.createData(), geometry, geometry.createData()

    def touches(self, path: Array) -> bool:
        """Whether anything does along the lines through `path` (n, joints), in steps of `STEP`."""
        along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
        places = np.linspace(0, along[-1], int(np.ceil(along[-1] / STEP)) + 1)
        poses = np.column_stack([np.interp(places, along, joint) for joint in path.T])
        return any(pin.computeCollisions(self._model, *self._state, q, True) for q in poses)


@cache
def _triangles(name: str) -> coal.BVHModelOBBRSS:
    return triangles(np.array(real_mesh(name).triangles))
