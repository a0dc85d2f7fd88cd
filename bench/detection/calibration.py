"""Calibration, judged on data that it did not fit."""

from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from bench.detection.pushes import free_motion, released
from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.profile import Calibration, Detection
from rrc_ros.bags.logs import Log, read_log
from rrc_ros.contact.calibration import calibrate, residual_rms
from rrc_ros.contact.detector import detect

PUSH_FORCE, PUSH_TIME = 15.0, 0.6
"""Of the half sine that is added at the hand [N], [s]."""


def added_pushes(arm: Arm, log: Log, pushes: int) -> tuple[float, float]:
    """Add pushes to `log` one at a time. The shares that are found, and that end as corrections.

    A push is found if it begins one touch and no other. A recorded arm cannot give way, so a push
    against a slow motion ends as something in the way.
    """
    jacobians, random = arm.poses(log.position).tool_jacobian, np.random.default_rng(0)
    own, found, corrections = {event.id for event in released(arm, log)}, 0, 0
    for start in np.linspace(log.time[0] + 1, log.time[-1] - 1, pushes):
        direction = random.normal(size=3)
        size = PUSH_FORCE * np.sin(np.pi * np.clip((log.time - start) / PUSH_TIME, 0, 1))
        torque = size[:, None] * (direction / np.linalg.norm(direction) @ jacobians)
        pushed = replace(log, effort=log.effort - arm.profile.effort.sign * torque)
        new = [event for event in detect(arm, pushed) if event.id not in own]
        if len({event.id for event in new}) == 1 and 0 < new[0].detected - start < PUSH_TIME:
            found += 1
            corrections += new[-1].kind == "correction"
    return found / pushes, corrections / pushes


def panda(data: Path, pushes: int = 24) -> dict[str, float]:
    """From the first half of a run and a profile that wrongly has the hand, to the second half."""
    arm, (_, log) = load_arm("panda"), free_motion(data)
    middle = len(log) // 2
    result, unseen = calibrate(arm, [log[:middle]]), log[middle:]
    fitted = Arm(result.profile, arm.urdf)
    return {
        "panda_payload_kg": result.payload,
        "panda_residual_before": residual_rms(arm, unseen),
        "panda_residual_after": residual_rms(fitted, unseen),
        "panda_untouched_events": len(released(fitted, unseen)),
        "panda_added_pushes_found": added_pushes(fitted, unseen, pushes)[1],
    }


def gen3(data: Path) -> dict[str, float]:
    """From each short run to the others, with the torques in the driver's reversed sign."""
    arm = load_arm("gen3")
    recorded = [read_log(path, arm) for path in sorted((data / "gen3_free_motion").glob("*.csv"))]
    logs = [replace(log, effort=-log.effort) for log in recorded]
    results = [calibrate(arm, [log]) for log in logs]
    ratios = [
        residual_rms(Arm(results[fit].profile, arm.urdf), logs[other])
        / residual_rms(arm, logs[other])
        for fit, other in permutations(range(len(logs)), 2)
    ]
    signs = [not result.reversed_sign for result in results]
    signs += [calibrate(arm, [log]).reversed_sign for log in recorded]
    return {
        "gen3_worst_residual_ratio": max(ratios),
        "gen3_asks_for_more": float(np.mean([bool(result.needs) for result in results])),
        "gen3_sign_right": float(np.mean(signs)),
    }


def med7(data: Path, pushes: int = 24) -> dict[str, float]:
    """From each of two runs to the other. The first has one real jolt."""
    arm = load_arm(Path(__file__).parents[1] / "med7/robot.yaml")
    logs = {run: read_log(data / f"kuka_free_motion/{run}.csv", arm) for run in ("run1", "run2")}
    figures = {}
    for fit, other in permutations(logs):
        result = calibrate(arm, [logs[fit]])
        fitted, unseen = Arm(result.profile, arm.urdf), logs[other]
        found, corrections = added_pushes(fitted, unseen, pushes)
        figures |= {
            f"med7_{fit}_sign_right": float(not result.reversed_sign),
            f"med7_{other}_residual_before": residual_rms(arm, unseen),
            f"med7_{other}_residual_after": residual_rms(fitted, unseen),
            f"med7_{other}_events": len(released(fitted, unseen)),
            f"med7_{other}_added_pushes_found": found,
            f"med7_{other}_added_pushes_as_corrections": corrections,
        }
    return figures


def jaco(data: Path) -> dict[str, float]:
    """From the untouched motion before the study trials, to the single trials."""
    arm = load_arm(Path(__file__).parents[1] / "jaco/robot.yaml")
    kept = arm.profile.detection.model_dump(include={"release", "hit"})
    uncalibrated = {
        "tool": arm.profile.tool.model_copy(update={"mass": None}),
        "calibration": Calibration(),
        "detection": Detection(**kept),
    }
    arm = Arm(arm.profile.model_copy(update=uncalibrated), arm.urdf)
    study, single = (
        [read_log(path, arm) for path in sorted(folder.glob("*.csv")) if ".plan" not in path.name]
        for folder in (data / "jaco_pushes/study", data / "jaco_pushes/single")
    )
    result = calibrate(arm, [log[log.time < 0] for log in study])
    trials = [released(Arm(result.profile, arm.urdf), log) for log in single]
    events = [event for trial in trials for event in trial]
    return {
        "jaco_residual_before": result.residual_before,
        "jaco_residual_after": result.residual_after,
        "jaco_trials_with_push": float(
            np.mean([any(e.kind == "correction" for e in trial) for trial in trials])
        ),
        "jaco_events_before_start": sum(event.start < 0 for event in events),
        "jaco_stops": sum(event.kind != "correction" for event in events),
    }
