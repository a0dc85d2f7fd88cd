"""From untouched runs to a better profile: the sign, the model and the thresholds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.contact.dynamics import Dynamics
from rrc_ros.contact.events import Sample
from rrc_ros.contact.faults import opposes_gravity
from rrc_ros.contact.identification import BLOCK, MeanMotion, beyond_payload, identify
from rrc_ros.contact.observer import Observation, Observer
from rrc_ros.contact.stops import Stream
from rrc_ros.contact.thresholds import fit_thresholds
from rrc_ros.errors import InputError

MAX_SAMPLES = 1_000_000
"""A quarter of an hour at 1 kHz."""
SHORTEST_RUN = 1.0
"""[s]"""
MOVING_SPEED = 0.05
"""[rad/s]"""
ENOUGH_MOTION, ENOUGH_EACH_WAY, ENOUGH_RANGE = 8.0, 1.0, 1.0
"""Of the arm [s], of each joint in each direction [s], and of each joint's angle [rad]."""
OUTLIER, LEAST_TOUCH = 5.0, 5.0
"""A residual this many times its usual size, and at least this large [N m], is a touch."""


@dataclass(frozen=True)
class Calibrated:
    """The result of a calibration.

    Attributes:
        reversed_sign: Whether the torques' sign was the opposite of the given profile's.
        payload_before, payload: The tool's mass [kg].
        residual_before, residual_after: RMS of the residual's norm over the runs [N m].
        touches: When something touched the arm [s], in each run that was therefore left out.
        needs: The motion that the runs lack, in sentences.
    """

    profile: RobotProfile
    reversed_sign: bool
    payload_before: float
    payload: float
    residual_before: float
    residual_after: float
    touches: tuple[float, ...]
    needs: tuple[str, ...]


def calibrate(arm: Arm, recordings: Iterable[Iterable[Sample]]) -> Calibrated:
    """Calibrate `arm` on recordings in which nobody touches it."""
    stretches, dynamics = _gather(arm, recordings), Dynamics(arm)
    given = runs = _observe(arm, stretches)
    motion = MeanMotion.of(given)
    gravity = np.array([dynamics.gravity(q) for q in motion.position])
    reversed_sign = arm.profile.effort.kind == "torque" and opposes_gravity(motion.effort, gravity)
    if reversed_sign:
        effort = arm.profile.effort.model_copy(update={"sign": -arm.profile.effort.sign})
        arm = Arm(arm.profile.model_copy(update={"effort": effort}), arm.urdf)
        runs = _observe(arm, stretches)
    touches = [_touch(arm, run) for run in runs]
    clean = [time is None for time in touches]
    if not any(clean):
        raise InputError(
            f"Something touched the arm at {touches[0]:.1f} s. "
            "Calibrate on a run, or a part of one, in which nothing does."
        )
    motion = MeanMotion.of(compress(runs, clean))
    brief = _moving_time(motion) < ENOUGH_MOTION
    fitted = Arm(identify(arm, motion, payload_only=brief), arm.urdf)
    runs = _observe(fitted, compress(stretches, clean))
    detection = fit_thresholds(fitted.profile, runs, may_lower=not brief)
    return Calibrated(
        profile=fitted.profile.model_copy(update={"detection": detection}),
        reversed_sign=reversed_sign,
        payload_before=dynamics.tool.mass,
        payload=Dynamics(fitted).tool.mass,
        residual_before=_rms(MeanMotion.of(compress(given, clean))),
        residual_after=_rms(MeanMotion.of(runs)),
        touches=tuple(time for time in touches if time is not None),
        needs=_needs(arm, motion),
    )


def residual_rms(arm: Arm, samples: Iterable[Sample]) -> float:
    """The RMS of the residual's norm [N m] over an untouched run, with no offset tracked."""
    return _rms(MeanMotion.of(_observe(arm, _stretches(arm, samples))))


def _rms(motion: MeanMotion) -> float:
    return float(np.sqrt(np.mean(np.sum(motion.residual**2, axis=1))))


def _gather(arm: Arm, recordings: Iterable[Iterable[Sample]]) -> list[list[Sample]]:
    stretches, room = [], MAX_SAMPLES
    for recording in recordings:
        samples = list(islice(recording, room + 1))
        if (room := room - len(samples)) < 0:
            raise InputError(f"Calibration takes {MAX_SAMPLES:,} samples at most; give a part.")
        stretches += _stretches(arm, samples)
    if not stretches:
        raise InputError(
            f"Calibration needs at least {SHORTEST_RUN:g} s of unbroken, changing joint states "
            "with torques; record the arm moving, untouched, for about a minute."
        )
    return stretches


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


def _observe(arm: Arm, stretches: Iterable[list[Sample]]) -> list[list[Observation]]:
    return [list(filter(None, map(Observer(arm).update, stretch))) for stretch in stretches]


def _moving_time(motion: MeanMotion) -> float:
    return float((abs(motion.velocity).max(axis=1) > MOVING_SPEED).sum() * BLOCK)


def _needs(arm: Arm, motion: MeanMotion) -> tuple[str, ...]:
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


def _touch(arm: Arm, run: list[Observation]) -> float | None:
    """When something touched the arm [s], if it plainly did."""
    motion = MeanMotion.of([run])
    sizes = beyond_payload(arm, motion)
    touched = sizes.max() > max(OUTLIER * float(np.median(sizes)), LEAST_TOUCH)
    return float(motion.time[sizes.argmax(), 0]) if touched else None
