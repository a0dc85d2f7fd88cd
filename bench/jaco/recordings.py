"""The real people's recordings, as trials."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.data import shared
from rrc_ros.arm.model import load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.bags.logs import read_plans, read_trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.records.run import Setup, read_run
from rrc_ros.reward.felt import ROW_PERIOD
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task

HERE = Path(__file__).parent
PAUSE = 1.0
"""Logged moments that are closer together belong to one push [s]."""


class Recorded(NamedTuple):
    """One trial: who gave it, the features that they were told to correct, and what they did."""

    person: str
    task: Task
    meant: tuple[str, ...]
    feedback: list[Feedback[Trajectory]]


def read_sets() -> dict[str, list[Recorded]]:
    """Every set, by the name of its figure."""
    task = Task(load_arm(HERE / "robot.yaml"), load_scene(HERE / "scene.yaml"))
    single, two = _detected(task, "single"), _logged(_knowing(task, "table", "cup"))
    return {
        "meant_feature": [t._replace(feedback=t.feedback[:1]) for t in single if t.meant],
        "accident_over_push": [t._replace(feedback=t.feedback[:1]) for t in single],
        "accident_over_push_every": [
            t._replace(feedback=[push])
            for t in single
            for push in t.feedback[: 1 if t.meant else None]
        ],
        "both_features": _detected(task, "double"),
        "wrong_over_right": _detected(task, "study"),
        "wrong_over_right_all_at_once": _detected(task, "study_all_at_once"),
        "table_of_two": [trial for trial in two if len(trial.meant) == 1],
        "both_of_two": [trial for trial in two if len(trial.meant) == 2],
        "shown_feature": _shown(task, "people", [-0.6, -0.55], [-0.7929, -0.1]),
        "shown_features": _shown(task, "demonstrations", [-0.2, -0.5], [-0.6, 0]),
    }


def _logs(*folder: str) -> list[Path]:
    return [
        log
        for log in sorted(shared().joinpath("data", *folder).glob("*.csv"))
        if "." not in log.stem
    ]


def _knowing(task: Task, *names: str) -> Task:
    return Task(task.arm, task.scene.changed(features={k: task.scene.features[k] for k in names}))


def _detected(task: Task, folder: str) -> list[Recorded]:
    """The pushes are found in the torques. In a study, the scene has only the known feature."""
    trials = []
    for log in _logs("jaco_pushes", folder):
        person, *label = log.stem.split("_")
        feedback = read_run(log, Setup(arm=task.arm, scene=task.scene)).feedback
        known = _knowing(task, label.pop(0).partition("-")[2]) if "knows" in label[0] else task
        meant = tuple(name for name in known.names if name in label[0].split("-"))
        trials.append(Recorded(person, known, meant, feedback))
    return trials


def _logged(task: Task) -> list[Recorded]:
    """These hold only torques above a threshold. The first push is independent of their learner."""
    trials, arm = [], task.arm
    stiffness = arm.profile.per_joint(arm.profile.compliance.stiffness)
    for log in _logs("jaco_two_features"):
        person, label, *_ = log.stem.split("_")
        rows = np.loadtxt(log.with_suffix(".force.csv"), delimiter=",", skiprows=1, ndmin=2)
        plans, pushes = read_plans(log.with_suffix(".plan.csv"), arm), []
        for push in np.split(rows, 1 + np.flatnonzero(np.diff(rows[:, 0]) >= PAUSE)):
            if not len(push) or not 0.04 < push[:, 0].mean() / task.duration < 0.96:
                continue
            plan = [plan for issued, plan in plans if issued <= push[0, 0]][-1]
            times = np.arange(push[0, 0], push[-1, 0] + ROW_PERIOD / 2, ROW_PERIOD)
            torques = np.column_stack([np.interp(times, push[:, 0], -tau) for tau in push.T[1:]])
            course, mean = np.column_stack([times, 0 * torques, torques]), torques.mean(axis=0)
            felt = {"torque": tuple(mean), "course": tuple(map(tuple, course))}
            pushes.append(Feedback.correction(plan, times.mean(), mean / stiffness, **felt))
        # Two features may be corrected one after the other, so there every push counts.
        meant = tuple(label.split("-"))
        trials.append(Recorded(person, task, meant, pushes if len(meant) > 1 else pushes[:1]))
    return trials


def _shown(task: Task, folder: str, person: list[float], laptop: list[float]) -> list[Recorded]:
    """Demonstrations, with the objects where their README puts them [m]."""
    scene = task.scene.model_dump()
    scene["objects"]["person"]["position"] = [*person, -0.1]
    scene["objects"]["laptop"] = {
        "shape": "box",
        "position": [*laptop, -0.09],
        "size": [0.2, 0.3, 0.02],
    }
    for name in ("person", "laptop"):  # The authors' features reach about 0.3 m from either.
        scene["features"][name] = scene["features"]["person"] | {"object": name, "radius": 0.25}
    there, trials = Task(task.arm, task.scene.model_validate(scene)), []
    for log in _logs("jaco_traces", folder):
        words = log.stem.replace("proxemics", "person").replace("-", "_").split("_")
        shown = Feedback.demonstration(read_trajectory(log, task.arm))
        meant = tuple(name for name in there.names if name in words)
        trials.append(
            Recorded(words[0] if folder == "people" else log.stem[-1], there, meant, [shown])
        )
    return trials
