"""From untouched runs to a better profile: the sign, the model and the thresholds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import Detection, RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.contact.baseline import Baseline
from rrc_ros.contact.dynamics import Dynamics
from rrc_ros.contact.events import Sample
from rrc_ros.contact.identification import BLOCK, Motion, identify, rounded
from rrc_ros.contact.observer import Observer, Reading
from rrc_ros.contact.signature import opposes_gravity
from rrc_ros.contact.stops import Stream
from rrc_ros.errors import InputError

SHORTEST_RUN = 1.0
"""[s]"""
MOVING_SPEED = 0.05
"""[rad/s]"""
ENOUGH_MOTION, ENOUGH_EACH_WAY, ENOUGH_RANGE = 8.0, 1.0, 1.0
"""Of the arm [s], of each joint in each direction [s], and of each joint's angle [rad]."""
HEADROOM = 0.55
"""Thresholds are set so that the runs reach this share of them."""
TASK_SPEED = 0.3
"""About how fast an arm moves beside a person [rad/s]."""
OUTLIER = 8.0
"""A residual this many times its usual size is a touch."""


@dataclass(frozen=True)
class Calibrated:
    """The result of a calibration.

    Attributes:
        reversed_sign: Whether the torques' sign was the opposite of the given profile's.
        payload_before, payload: The tool's mass [kg].
        residual_before, residual_after: RMS of the residual's norm over the runs [N m].
        needs: The motion that the runs lack, in sentences.
    """

    profile: RobotProfile
    reversed_sign: bool
    payload_before: float
    payload: float
    residual_before: float
    residual_after: float
    needs: tuple[str, ...]


def calibrate(arm: Arm, recordings: Iterable[Iterable[Sample]]) -> Calibrated:
    """Calibrate `arm` on recordings in which nobody touches it."""
    stretches = [stretch for samples in recordings for stretch in _stretches(arm, samples)]
    if not stretches:
        raise InputError(
            f"Calibration needs at least {SHORTEST_RUN:g} s of unbroken, changing joint states "
            "with torques; record the arm moving, untouched, for about a minute."
        )
    given = motion = Motion.of(_observe(arm, stretches))
    dynamics = Dynamics(arm)
    gravity = np.array([dynamics.gravity(q) for q in given.position])
    reversed_sign = arm.profile.effort.kind == "torque" and opposes_gravity(given.effort, gravity)
    if reversed_sign:
        effort = arm.profile.effort.model_copy(update={"sign": -arm.profile.effort.sign})
        arm = Arm(arm.profile.model_copy(update={"effort": effort}), arm.urdf)
        motion = Motion.of(_observe(arm, stretches))
    brief = _moving_time(motion) < ENOUGH_MOTION
    fitted = Arm(identify(arm, motion, payload_only=brief), arm.urdf)
    runs = _observe(fitted, stretches)
    detection = _thresholds(fitted.profile, runs, may_lower=not brief)
    return Calibrated(
        profile=fitted.profile.model_copy(update={"detection": detection}),
        reversed_sign=reversed_sign,
        payload_before=dynamics.tool.mass,
        payload=Dynamics(fitted).tool.mass,
        residual_before=_rms(given),
        residual_after=_rms(Motion.of(runs)),
        needs=_needs(arm, motion),
    )


def residual_rms(arm: Arm, samples: Iterable[Sample]) -> float:
    """The RMS of the residual's norm [N m] over an untouched run, with no offset tracked."""
    return _rms(Motion.of(_observe(arm, _stretches(arm, samples))))


def _rms(motion: Motion) -> float:
    return float(np.sqrt(np.mean(np.sum(motion.residual**2, axis=1))))


def _stretches(arm: Arm, samples: Iterable[Sample]) -> list[list[Sample]]:
    """The usable samples, split where the stream broke."""
    stream = Stream(arm.profile)
    stretches: list[list[Sample]] = [[]]
    for sample in samples:
        fresh, fault = stream.accept(sample)
        if fault:
            stretches.append([])
        if fresh:
            stretches[-1].append(sample)
    return [s for s in stretches if len(s) > 5 and s[-1].time - s[0].time >= SHORTEST_RUN]


def _observe(arm: Arm, stretches: list[list[Sample]]) -> list[list[Reading]]:
    return [list(filter(None, map(Observer(arm).update, stretch))) for stretch in stretches]


def _moving_time(motion: Motion) -> float:
    return float((abs(motion.velocity).max(axis=1) > MOVING_SPEED).sum() * BLOCK)


def _needs(arm: Arm, motion: Motion) -> tuple[str, ...]:
    needs = []
    if (moving := _moving_time(motion)) < ENOUGH_MOTION:
        needs.append(
            f"The arm moved for {moving:.1f} s, so only the payload was fitted. Offsets, friction "
            f"and masses need {ENOUGH_MOTION:g} s or more; a minute is better."
        )
    each_way = BLOCK * np.minimum(
        (motion.velocity > MOVING_SPEED).sum(axis=0), (motion.velocity < -MOVING_SPEED).sum(axis=0)
    )
    span = np.ptp(np.unwrap(motion.position, axis=0), axis=0)
    for lacking, wish in (
        (each_way < ENOUGH_EACH_WAY, f"in both directions, for {ENOUGH_EACH_WAY:g} s each"),
        (span < ENOUGH_RANGE, f"through {ENOUGH_RANGE:g} rad or more"),
    ):
        if lacking.any():
            needs.append(f"Move {', '.join(np.array(arm.joint_names)[lacking])} {wish}.")
    return tuple(needs)


def _thresholds(profile: RobotProfile, runs: list[list[Reading]], may_lower: bool) -> Detection:
    """The least thresholds, in proportion to each joint's error, that leave headroom."""
    bare = profile.detection.model_copy(update={"moving": 0.0, "per_speed": 0.0})
    rows, motions, speeds, times = [], [], [], []
    for run in runs:
        baseline = Baseline(profile.model_copy(update={"detection": bare}))
        for reading in run:
            if baseline.update(reading, touched=False):
                rows.append([abs(baseline.external), baseline.threshold])
                motions.append(baseline.motion)
                speeds.append(baseline.recent_speed)
                times.append(reading.time)
    error, floor = np.array(rows).transpose(1, 0, 2)
    motion, speed = np.array(motions)[:, None], np.array(speeds)[:, None]
    _refuse_touches(error / floor, times)

    def least(base: Array, shape: Array, which: Array) -> float:
        for scale in (0.0, *np.geomspace(0.05, 20, 100)):
            levels = np.linalg.norm(error / (base + scale * shape), axis=1)
            if (levels[which] <= HEADROOM).all():
                break
        return float(scale)

    typical = np.percentile(error, 95, axis=0) + 0.1
    still = motion[:, 0] < 0.5
    rest = typical * least(floor, typical, still)
    # Of the ways to share the rest between any motion and speed, take the keenest when slow.
    moving, per_speed = min(
        (
            np.array([1.0, ratio])
            * max(1.0, least(floor + rest, typical * (motion + ratio * speed), ~still))
            for ratio in (0.25, 0.5, 1.0, 2.0)
        ),
        key=lambda gains: gains[0] + TASK_SPEED * gains[1],
    )
    new = {
        "threshold": profile.per_joint(bare.threshold) + rest,
        # A joint that has stopped keeps any friction, from one direction's to the other's.
        "moving": np.maximum(moving * typical, 2 * profile.per_joint(profile.calibration.coulomb)),
        "per_speed": per_speed * typical,
    }
    if not may_lower:
        for name, values in new.items():
            new[name] = np.maximum(values, getattr(profile.detection, name))
    return bare.model_copy(update={name: rounded(values) for name, values in new.items()})


def _refuse_touches(scaled: Array, times: list[float]) -> None:
    levels = np.linalg.norm(scaled, axis=1)
    if levels.max() > OUTLIER * max(float(np.percentile(levels, 75)), HEADROOM):
        raise InputError(
            f"Something touched the arm at {times[int(levels.argmax())]:.1f} s. "
            "Calibrate on a run, or a part of one, in which nothing does."
        )
