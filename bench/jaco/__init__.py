"""What rrc and the published learners make of real people's pushes on a Kinova Jaco2."""

from pathlib import Path

import numpy as np
from rich.table import Table

from bench.data import shared
from rrc_ros.arm.model import load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.cli.options import terminal
from rrc_ros.records.run import Setup, read_run
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner

HERE = Path(__file__).parent
RULES = ("bayes", "all-at-once", "one-at-a-time", "confidence")

Trials = dict[str, list[Feedback[Trajectory]]]


def run() -> dict[str, float]:
    """Find the meant feature in `single/`, and learn no wrong one in `study/`."""
    task = Task(load_arm(HERE / "robot.yaml"), load_scene(HERE / "scene.yaml"))
    single, study = read_trials(task, "single"), read_trials(task, "study")
    table = Table("learner", "meant feature found", "wrong weight over right", box=None)
    figures = {}
    for rule in RULES:
        suffix = "" if rule == "bayes" else f"_{rule.replace('-', '_')}"
        hits, ratio = found(task, rule, single), wrong_over_right(task, rule, study)
        figures |= {f"meant_feature{suffix}": np.mean(hits), f"wrong_over_right{suffix}": ratio}
        table.add_row(rule, f"{sum(hits)} of {len(hits)}", f"{ratio:.2f}")
    terminal(True).print(table)
    return figures


def read_trials(task: Task, folder: str) -> Trials:
    """Each recording's pushes, detected from its torques, by the name of its file."""
    setup = Setup(arm=task.arm, scene=task.scene)
    logs = sorted((shared() / "data" / "jaco_pushes" / folder).glob("*.csv"))
    return {log.stem: read_run(log, setup).feedback for log in logs if ".plan" not in log.name}


def found(task: Task, rule: str, trials: Trials) -> list[bool]:
    """For each trial, whether its first push raised the meant feature most."""
    hits = []
    for name, pushes in trials.items():
        if (meant := name.split("_")[1]) in task.names:
            rise = _rise(task, rule, pushes[:1])
            hits.append(rise.max() > 0 and task.names[int(rise.argmax())] == meant)
    return hits


def wrong_over_right(task: Task, rule: str, trials: Trials) -> float:
    """How far the one known weight moves, either way, when another was wanted and when it was."""
    moved: dict[bool, list[float]] = {False: [], True: []}
    for name, pushes in trials.items():
        known, wanted = (part.partition("-")[2] for part in name.split("_")[1:3])
        scene = task.scene.model_copy(update={"features": {known: task.scene.features[known]}})
        moved[known == wanted].append(abs(_rise(Task(task.arm, scene), rule, pushes)[0]))
    return float(np.mean(moved[False]) / np.mean(moved[True]))


def _rise(task: Task, rule: str, pushes: list[Feedback[Trajectory]]) -> Array:
    """Of each weight, in prior standard deviations. Rivals start from zero, as in the study."""
    start = {} if rule == "bayes" else {"weights": np.zeros(len(task.names))}
    learner = Learner(task, rule, **start)
    before = learner.estimate.mean
    for push in pushes:
        learner.learn(push)
    return (learner.estimate.mean - before) / [prior.sd for prior in task.priors]
