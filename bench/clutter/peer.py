"""VAMP as a peer, as its own evaluation runs it: RRT-Connect, and then simplification."""

import time

import numpy as np
import vamp
from scipy.spatial.transform import Rotation

from bench.clutter.problems import Problem
from rrc_ros.arrays import Array


def solve(problem: Problem) -> tuple[float, Array | None]:
    """The CPU time [s], and the corners of the path [rad]."""
    robot, search, settings, simplifying = vamp.configure_robot_and_planner_with_kwargs(
        "panda", "rrtc"
    )
    solids: dict = {"problem": problem.family, "box": [], "cylinder": [], "sphere": []}
    for thing in problem.objects:
        half, turn = np.divide(thing["size"], 2), Rotation.from_quat(thing["quaternion_xyzw"])
        solid = {"name": thing["name"], "position": thing["position"]}
        solid |= {"orientation_euler_xyz": turn.as_euler("xyz").tolist()}
        solid |= {"half_extents": half.tolist(), "radius": half[0], "length": 2 * half[2]}
        solids[thing["shape"]].append(solid)
    world, sampler = vamp.problem_dict_to_vamp(solids), robot.halton()
    start, goal = problem.start.tolist(), problem.goal.tolist()
    if not (robot.validate(start, world) and robot.validate(goal, world)):
        return np.nan, None
    began = time.process_time()
    found = search(start, [goal], world, settings, sampler)
    path = robot.simplify(found.path, world, simplifying, sampler).path if found.solved else None
    return time.process_time() - began, None if path is None else np.array(path.numpy(), float)
