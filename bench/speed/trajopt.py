"""Tesseract's TrajOpt on the problems in a JSON file. Runs in Tesseract's own environment."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from tesseract_robotics import tesseract_command_language as language
from tesseract_robotics import tesseract_motion_planners_trajopt as trajopt
from tesseract_robotics.tesseract_collision import CollisionEvaluatorType
from tesseract_robotics.tesseract_common import GeneralResourceLocator, ManipulatorInfo
from tesseract_robotics.tesseract_environment import Environment
from tesseract_robotics.tesseract_motion_planners import PlannerRequest

NAME = "TrajOptMotionPlannerTask"


def profiles(problem: dict, settings: dict) -> language.ProfileDictionary:
    """Our smoothness cost in finite differences, and collision as a constraint."""
    composite = trajopt.TrajOptDefaultCompositeProfile()
    composite.velocity_coeff = np.array([problem["velocity_weight"]])
    composite.acceleration_coeff = np.array([problem["acceleration_weight"]])
    composite.smooth_jerks = False
    composite.collision_cost_config.enabled = False
    collision = composite.collision_constraint_config
    collision.enabled = True
    collision.contact_manager_config.default_margin = settings["margin"]
    collision.collision_margin_buffer = settings["buffer"]
    collision.collision_coeff_data.setDefaultCollisionCoeff(settings["penalty"])
    collision.collision_check_config.type = getattr(CollisionEvaluatorType, settings["test"])
    collision.collision_check_config.longest_valid_segment_length = settings["segment"]
    found = language.ProfileDictionary()
    found.addProfile(NAME, "DEFAULT", composite)
    found.addProfile(NAME, "DEFAULT", trajopt.TrajOptDefaultMoveProfile())
    return found


def program(problem: dict) -> language.CompositeInstruction:
    """The straight path, with only its ends fixed."""
    manipulator = ManipulatorInfo()
    manipulator.manipulator = "arm"
    manipulator.working_frame, manipulator.tcp_frame = problem["base"], problem["tool"]
    moves = language.CompositeInstruction("DEFAULT")
    moves.setManipulatorInfo(manipulator)
    path = np.linspace(problem["start"], problem["goal"], problem["waypoints"])
    for index, q in enumerate(path):
        waypoint = language.JointWaypoint(problem["joints"], q, index in (0, len(path) - 1))
        move = language.MoveInstruction(
            language.JointWaypointPoly_wrap_JointWaypoint(waypoint),
            language.MoveInstructionType_FREESPACE,
            "DEFAULT",
        )
        moves.appendMoveInstruction(language.MoveInstructionPoly_wrap_MoveInstruction(move))
    return moves


def solve(problem: dict, settings: dict) -> dict:
    """The CPU time of the solve alone [s], and the waypoints if there are any."""
    environment = Environment()
    if not environment.initFromUrdfSrdf(problem["urdf"], problem["srdf"], GeneralResourceLocator()):
        sys.exit("Tesseract cannot load the scene.")
    request = PlannerRequest()
    request.env, request.instructions = environment, program(problem)
    request.profiles = profiles(problem, settings)
    planner = trajopt.TrajOptMotionPlanner(NAME)
    began = time.process_time()
    response = planner.solve(request)
    seconds = time.process_time() - began
    moves = response.results.getInstructions() if response.successful else []
    waypoints = [language.InstructionPoly_as_MoveInstructionPoly(m).getWaypoint() for m in moves]
    path = [language.WaypointPoly_as_StateWaypointPoly(w).getPosition().tolist() for w in waypoints]
    return {"seconds": seconds, "path": path}


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    job = json.loads(source.read_text())
    target.write_text(json.dumps([solve(problem, job["settings"]) for problem in job["problems"]]))
