"""PyBullet behind the real `controller_manager` and `joint_trajectory_controller`."""

import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest

pytest.importorskip("rrc_msgs.msg")

from rclpy.parameter import Parameter

from harness import contact_cases as cases
from harness import real_controller
from harness.rig import live
from harness.trial import ROBOTS, Trial, arm_named, random_task
from rrc_ros.arm.model import Arm
from rrc_ros.interface import topics
from rrc_ros.interface.topics import Service
from rrc_ros.nodes.bringup.graph import HardwareGraph, SimulationGraph
from rrc_ros.nodes.support.controller_probe import parameter_services
from rrc_ros.nodes.tools.check import CheckNode
from rrc_ros.nodes.tools.visit import visiting
from rrc_ros.reward.task import Task

if missing := real_controller.missing():
    pytest.skip(f"It needs the ROS packages {', '.join(missing)}.", allow_module_level=True)

KINDS = list(dict.fromkeys(cases.CASES))
MOST = {"held_force_n": 20, "free_speed": 0.25, "load_drift_m": 0.02}
MOST |= dict.fromkeys(("hits_missed", "moved_into_person", "loads_taught"), 0)


def slowed(profile, rate):
    driver = profile.driver.model_copy(update={"rate": min(profile.driver.rate, rate)})
    return profile.model_copy(update={"driver": driver})


@pytest.mark.parametrize("case", KINDS, ids=lambda case: case.__name__)
@pytest.mark.parametrize("robot", ROBOTS)
def test_a_contact_case_is_safe_and_goes_as_under_the_simulated_controller(
    robot, case, record_property
):
    random = np.random.default_rng([ROBOTS.index(robot), KINDS.index(case)])
    task = random_task(robot, random)
    task = Task(Arm(slowed(task.arm.profile, 250), task.arm.urdf), task.scene)
    trial = Trial(task, random.choice([0.25, 1.0]))
    with real_controller.real_controller(trial.robot) as real:
        measured = case(trial, random)
        log = real.log()
    record_property("measured", measured | {"apart": max(real.differences), "jump": trial.jump})
    assert max(real.differences) < 5e-4, np.flatnonzero(np.array(real.differences) > 1e-6)
    assert trial.jump < 5e-4
    assert "ERROR" not in log or real.aborts
    assert measured, "The case did not come about."
    for name in measured.keys() & MOST.keys():  # The others are shares, which the benchmark judges.
        assert measured[name] <= MOST[name], name


@pytest.fixture
def lab(robot, tmp_path):
    """The hardware's graph, and a driver made of `ros2_control` and PyBullet."""
    profile = slowed(arm_named(robot).profile, 100).model_copy(update={"stops": ()})
    (path := tmp_path / "robot.yaml").write_text(profile.model_dump_json())
    own = [
        profile.driver.joint_states,
        *(s.name for s in parameter_services(profile.driver.controller)),
    ]
    remaps = [word for name in own for word in ("-r", f"{name}:=unused/{name}")]
    driver = [sys.executable, "-m", "harness.real_controller", "--ros-args", "-p", f"robot:={path}"]
    options = SimulationGraph(
        robot=str(path), namespace="lab", repeat=False, enabled=False, use_sim_time=True
    )
    modules = ("detector", "learner", "planner", "executor")
    with ExitStack() as stack:
        rig = stack.enter_context(
            live(options, modules, patient=True, ready=False, executor={"simulated": False})
        )
        process = stack.enter_context(subprocess.Popen([*driver, *remaps, "-r", "__ns:=/lab"]))
        stack.callback(process.terminate)
        rig.wait_ready()
        rig.wait(lambda: rig.node.count_subscribers(f"/lab/{profile.driver.command}") > 2, "it")
        rig.robot = str(path)
        yield rig


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_graph_reads_the_controller_moves_learns_and_stops(lab):
    def settings():
        with visiting(CheckNode, HardwareGraph(robot=lab.robot, namespace="lab")) as node:
            return next(each for each in node.findings(1.0) if each.check == "controller settings")

    profile = lab.task.arm.profile
    lab.wait(lambda: settings().verdict == "ok", "the controller to pass its check")
    lab.do(topics.ENABLE, data=True)
    lab.run_task(until=1.0)
    since = time.time()
    lab.push((0, 0, -0.3), seconds=1.0)
    lesson = lab.wait_for(topics.UPDATES, since, status="learned")
    assert lab.task.arm.poses(lab.position).tool_jacobian[0, 2] @ lesson.feedback.vector < 0

    # The controller takes a new gain at once, so the executor must notice it while it moves.
    key, value = (
        (f"gains.{profile.joints[0]}.p", 600.0)
        if profile.compliance.yields
        else (f"constraints.{profile.joints[0]}.trajectory", 0.09)
    )
    change = Service(
        f"{profile.driver.controller}/set_parameters", "rcl_interfaces/srv/SetParameters"
    )
    assert (
        lab.call(change, parameters=[Parameter(key, value=value).to_parameter_msg()])
        .results[0]
        .successful
    )
    assert "does not fit" in lab.wait_state("fault").reason
    assert not lab.call(topics.ENABLE, data=True).success
    assert settings().verdict == "failed"
