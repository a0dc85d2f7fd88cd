"""Tesseract as a peer: its environment, and our problems in its terms."""

import json
import os
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
from scipy.interpolate import CubicSpline

from rrc_ros.arm.packages import Packages
from rrc_ros.arm.shapes import BASE, capsules
from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.errors import RrcError
from rrc_ros.geometry.body import shared_body
from rrc_ros.planning.sampler import smoothest
from rrc_ros.reward.task import Task

VERSION = "0.35.0.8"
HOME = Path(os.environ.get("RRC_TESSERACT", Path.home() / ".cache" / "rrc" / "tesseract"))

SETTINGS = {"test": "DISCRETE", "segment": 0.1, "margin": 0.02, "buffer": 0.01, "penalty": 10}
"""The quickest of those with the best success, on problems of another seed."""


def solve(
    tasks: list[Task], waypoints: int, settings: dict = SETTINGS
) -> list[tuple[float, Trajectory | None]]:
    """Each task's CPU time [s], and its path if TrajOpt reports success."""
    _install()
    job = {"settings": settings, "problems": [_problem(task, waypoints) for task in tasks]}
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "problems.json"), Path(folder, "answers.json")
        source.write_text(json.dumps(job))
        _run(
            HOME / "python/bin/python", "-I", Path(__file__).with_name("trajopt.py"), source, target
        )
        answers = json.loads(target.read_text())
    times = np.linspace(0, 1, waypoints)
    return [
        (
            answer["seconds"],
            Trajectory(times, np.array(answer["path"])) if answer["path"] else None,
        )
        for answer in answers
    ]


def eased(task: Task, lines: Trajectory) -> Trajectory:
    """TrajOpt's path has no timing. To be costed, it gets that of the smoothest plan."""
    path = lines.positions
    shares = np.linspace(0, 1, len(path))
    along = CubicSpline(shares, path)(smoothest(shares))
    times = np.linspace(0, task.duration, len(path))
    return Trajectory(times, along, CubicSpline(times, along, bc_type="clamped")(times, 1))


def _install() -> None:
    """Its wheels bring their own C++ libraries, so it gets an environment of its own."""
    python, done = HOME / "python/bin/python", HOME / VERSION
    if done.exists():
        return
    _run(sys.executable, "-m", "venv", "--clear", HOME / "python")
    _run(python, "-m", "pip", "install", f"tesseract-robotics-nanobind=={VERSION}")
    if shutil.which("micromamba"):  # Debian 12's C++ runtime is too old for it.
        _run("micromamba", "create", "-y", "-p", HOME / "runtime", "-c", "conda-forge", "libstdcxx")
    _run(python, "-c", "import tesseract_robotics.tesseract_command_language")
    done.touch()


def _run(*command: str | Path) -> None:
    libraries = {"LD_LIBRARY_PATH": str(HOME / "runtime/lib"), "PYTHONPATH": ""}
    result = subprocess.run(command, env=os.environ | libraries, capture_output=True, text=True)
    if result.returncode:
        raise RrcError(
            f"Cannot run Tesseract: {result.stderr.strip()[-300:]}\n"
            "On Debian 12 it needs micromamba, for a newer libstdc++."
        )


def _problem(task: Task, waypoints: int) -> dict:
    arm, pieces = task.arm, waypoints - 1
    return {
        "urdf": _urdf(task),
        "srdf": _srdf(task),
        "joints": arm.joint_names,
        "base": arm.base_link,
        "tool": arm.profile.tool.link,
        "start": task.start.tolist(),
        "goal": task.goal.tolist(),
        "waypoints": waypoints,
        "velocity_weight": 1.0,
        "acceleration_weight": (EASING * pieces) ** 2,
    }


def _urdf(task: Task) -> str:
    """The arm with the same hulls and capsules as ours, and a link for each solid."""
    robot = ElementTree.fromstring(task.arm.urdf)
    robot.set("tesseract:make_convex", "true")
    for mesh in robot.findall("link/collision/geometry/mesh"):
        mesh.set("filename", f"file://{Packages(task.arm.profile).file(mesh.get('filename'))}")
    for cylinder in robot.findall("link/collision/geometry/cylinder"):
        cylinder.tag = "tesseract:capsule"
    solids = {"table": ('box size="4 4 1"', (0, 0, task.scene.floor - 0.5), 0)}
    for name, thing in task.scene.obstacles.items():
        x, y, z = thing.size
        shapes = {
            "box": f'box size="{x} {y} {z}"',
            "cylinder": f'cylinder radius="{x / 2}" length="{z}"',
            "sphere": f'sphere radius="{x / 2}"',
        }
        solids[name] = (shapes[thing.shape], thing.position, thing.yaw)
    for name, (shape, (x, y, z), yaw) in solids.items():
        robot.extend(
            ElementTree.fromstring(
                f'<both><link name="{name}"><collision><geometry><{shape}/></geometry></collision>'
                f'</link><joint name="{name}" type="fixed"><parent link="{task.arm.base_link}"/>'
                f'<child link="{name}"/><origin xyz="{x} {y} {z}" rpy="0 0 {yaw}"/></joint></both>'
            )
        )
    return ElementTree.tostring(robot, encoding="unicode")


def _srdf(task: Task) -> str:
    """The same pairs may touch as in our planner."""
    arm = task.arm
    body = shared_body(arm)
    tested = {frozenset((body.links[a], body.links[b])) for a, b in body.pairs}
    links = dict.fromkeys(capsule.link for capsule in capsules(arm))
    allowed = [pair for pair in combinations(links, 2) if frozenset(pair) not in tested]
    allowed += [(capsule.link, "table") for capsule in capsules(arm) if capsule.body in (BASE, 0)]
    return (
        f'<robot name="{arm.model.name}"><group name="arm">'
        f'<chain base_link="{arm.base_link}" tip_link="{arm.profile.tool.link}"/></group>'
        '<contact_managers_plugin_config filename="package://tesseract/support/urdf/'
        'contact_manager_plugins.yaml"/>'
        + "".join(f'<disable_collisions link1="{a}" link2="{b}" reason=""/>' for a, b in allowed)
        + "</robot>"
    )
