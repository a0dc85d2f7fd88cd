"""Thresholds that an arm's own untouched runs stay well within."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arm.profile import Detection, RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.contact.baseline import Baseline
from rrc_ros.contact.identification import rounded
from rrc_ros.contact.observer import Observation

HEADROOM = 0.55
"""Thresholds are set so that the runs reach this share of them."""
JOLT_SHARE, JOLT_MARGIN = 0.02, 2.0
"""The worst readings, up to this share, raise thresholds by at most this factor. More is a jolt."""
TASK_SPEED = 0.3
"""About how fast an arm moves beside a person [rad/s]."""


def fit_thresholds(
    profile: RobotProfile, runs: list[list[Observation]], may_lower: bool
) -> Detection:
    """The least thresholds, in proportion to each joint's error, that leave headroom.

    A rare jolt is left above them, since thresholds that covered it would hide every push.
    """
    bare = profile.detection.model_copy(update={"moving": 0.0, "per_speed": 0.0})
    error, floor, motion, speed = _replay(profile.model_copy(update={"detection": bare}), runs)

    def least(base: Array, shape: Array, rows: NDArray[np.bool_]) -> float:
        """How much of `shape` the thresholds need on top of `base`."""
        scales = np.r_[0.0, np.geomspace(0.05, 20, 100)]
        levels = (np.linalg.norm(error / (base + scale * shape), axis=1) for scale in scales)
        over = np.array([np.sum(level[rows] > HEADROOM) for level in levels])
        over[-1] = 0
        every, most = (scales[np.argmax(over <= share * rows.sum())] for share in (0, JOLT_SHARE))
        return float(min(every, JOLT_MARGIN * max(most, 1.0)))

    typical = np.percentile(error, 95, axis=0) + 0.1
    still = motion[:, 0] < 0.5
    rest = typical * least(floor, typical, still)
    # Of the ways to split the margin between any motion and speed, take the keenest when slow.
    gains = {
        ratio: max(1.0, least(floor + rest, typical * (motion + ratio * speed), ~still))
        for ratio in (0.25, 0.5, 1.0, 2.0)
    }
    ratio = min(gains, key=lambda ratio: gains[ratio] * (1 + ratio * TASK_SPEED))
    # A joint that has stopped keeps any friction, from one direction's to the other's.
    friction = 2 * profile.per_joint(profile.calibration.coulomb)
    new = {
        "threshold": profile.per_joint(bare.threshold) + rest,
        "moving": np.maximum(gains[ratio] * typical, friction),
        "per_speed": gains[ratio] * ratio * typical,
    }
    if not may_lower:
        new = {key: np.maximum(new[key], getattr(profile.detection, key)) for key in new}
    return bare.model_copy(update={key: rounded(values) for key, values in new.items()})


def _replay(profile: RobotProfile, runs: list[list[Observation]]) -> list[Array]:
    """The baseline's error and threshold (n, joints), and its motion and speed (n, 1)."""
    rows = []
    for run in runs:
        baseline = Baseline(profile)
        for reading in run:
            baseline.update(reading, touched=False)
            error, moves = abs(baseline.external), ([baseline.motion], [baseline.recent_speed])
            rows.append((error, baseline.threshold, *moves))
    return [np.array(column) for column in zip(*rows, strict=True)]
