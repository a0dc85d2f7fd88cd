"""From untouched runs to a better profile: the sign, the model and the thresholds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.contact.detector import detect
from rrc_ros.contact.dynamics import Dynamics, with_payload
from rrc_ros.contact.events import Sample
from rrc_ros.contact.faults import LEAST_GRAVITY, opposes_gravity
from rrc_ros.contact.identification import BLOCK, MeanMotion, beyond_payload, identify
from rrc_ros.contact.observer import Observation, Observer
from rrc_ros.contact.stops import Stream
from rrc_ros.contact.thresholds import fit_thresholds
from rrc_ros.errors import InputError
from rrc_ros.units import check_units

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
LEAST_HELD = 0.5
"""Torques that hold up a smaller share of the arm without its tool are not its torques."""
CLOSE_FIT = 0.5
"""A model with a smaller residual [N m] needs no bettering, only thresholds."""
LEAST_GAIN, MOST_UNEXPLAINED = 0.02, 0.25
"""Any other must lose this share of its residual, and leave at most this of the torques."""

_NOT_TORQUES = (
    "These efforts cannot be the arm's joint torques in N m: {}. They may be motor currents, "
    "or the URDF another arm's. If the driver takes gravity out, set `effort.kind: external`."
)


@dataclass(frozen=True)
class Calibrated:
    """The result of a calibration.

    Attributes:
        reversed_sign: Whether the torques' sign was the opposite of the given profile's.
        payload_before, payload: The tool's mass [kg].
        residual_before, residual_after: RMS of the residual's norm over the runs [N m].
        touches: When something touched the arm [s], in each run that was therefore left out.
        jolts: When the new profile still feels something in the runs that were used [s].
        needs: The motion that the runs lack, in sentences.
    """

    profile: RobotProfile
    reversed_sign: bool
    payload_before: float
    payload: float
    residual_before: float
    residual_after: float
    touches: tuple[float, ...]
    jolts: tuple[float, ...]
    needs: tuple[str, ...]


def calibrate(arm: Arm, recordings: Iterable[Iterable[Sample]]) -> Calibrated:
    """Calibrate `arm` on recordings in which nobody touches it.

    Raises `InputError` for a fit that is impossible, or no better than the profile.
    """
    stretches, dynamics = _gather(arm, recordings), Dynamics(arm)
    given = runs = _observe(arm, stretches)
    motion = MeanMotion.of(given)
    gravity = np.array([dynamics.gravity(q) for q in motion.position])
    reversed_sign = arm.profile.effort.kind == "torque" and opposes_gravity(motion.effort, gravity)
    if reversed_sign:
        effort = arm.profile.effort.model_copy(update={"sign": -arm.profile.effort.sign})
        arm = Arm(arm.profile.model_copy(update={"effort": effort}), arm.urdf)
        runs = _observe(arm, stretches)
    if arm.profile.effort.kind == "torque":
        _require_gravity(arm, MeanMotion.of(runs))
    touches = [_touch(arm, run) for run in runs]
    clean = [time is None for time in touches]
    if not any(clean):
        raise InputError(
            f"Something touched the arm at {touches[0]:.1f} s. "
            "Calibrate on a run, or a part of one, in which nothing does."
        )
    motion = MeanMotion.of(compress(runs, clean))
    brief = _moving_time(motion) < ENOUGH_MOTION
    if (identified := identify(arm, motion, payload_only=brief)) is None:
        raise InputError(_NOT_TORQUES.format("only a negative mass would explain them"))
    fitted = Arm(identified, arm.urdf)
    runs = _observe(fitted, compress(stretches, clean))
    before, after = _rms(MeanMotion.of(compress(given, clean))), _rms(MeanMotion.of(runs))
    _require_gain(arm, motion, before, after)
    detection = fit_thresholds(identified, runs, may_lower=not brief)
    profile = identified.model_copy(update={"detection": detection})
    check_units(profile, "The fit is impossible, so check the efforts' unit and the URDF")
    return Calibrated(
        profile=profile,
        reversed_sign=reversed_sign,
        payload_before=dynamics.tool.mass,
        payload=Dynamics(fitted).tool.mass,
        residual_before=before,
        residual_after=after,
        touches=tuple(time for time in touches if time is not None),
        jolts=_jolts(Arm(profile, arm.urdf), compress(stretches, clean)),
        needs=_needs(arm, motion),
    )


def residual_rms(arm: Arm, samples: Iterable[Sample]) -> float:
    """The RMS of the residual's norm [N m] over an untouched run, with no offset tracked."""
    return _rms(MeanMotion.of(_observe(arm, _stretches(arm, samples))))


def _rms(motion: MeanMotion) -> float:
    return float(np.sqrt(np.mean(np.sum(motion.residual**2, axis=1))))


def _require_gravity(arm: Arm, motion: MeanMotion) -> None:
    bare = Dynamics(with_payload(arm, 0.0))
    gravity = np.array([bare.gravity(q) for q in motion.position])
    weight = np.vdot(gravity, gravity)
    # Offsets and friction can outweigh a slight gravity.
    if weight > len(gravity) * (2 * LEAST_GRAVITY) ** 2:
        share = np.vdot(motion.effort, gravity) / weight
        if share < LEAST_HELD:
            raise InputError(_NOT_TORQUES.format(f"they hold up {abs(share):.0%} of its weight"))


def _require_gain(arm: Arm, motion: MeanMotion, before: float, after: float) -> None:
    """Refuse a fit by its residual before and after [N m]."""
    if after <= CLOSE_FIT:
        return
    size = float(np.sqrt(np.mean(np.sum(motion.effort**2, axis=1))))
    most = max(MOST_UNEXPLAINED * size, LEAST_GRAVITY)
    if arm.profile.effort.kind == "torque" and not after <= most:
        raise InputError(
            _NOT_TORQUES.format(f"the best fit leaves {after:.3g} of their {size:.3g} unexplained")
        )
    if not after < (1 - LEAST_GAIN) * before:
        raise InputError(
            f"The fit is no better than the profile: the residual goes from {before:.2f} to "
            f"{after:.2f} N m. Keep the profile, or record a minute of wider, untouched motion."
        )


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


def _jolts(arm: Arm, stretches: Iterable[list[Sample]]) -> tuple[float, ...]:
    events = (event for stretch in stretches for event in detect(arm, stretch))
    return tuple(event.start for event in events if event.phase == "release")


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
