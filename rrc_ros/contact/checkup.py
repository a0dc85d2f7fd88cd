"""Whether what an untouched arm reports is fit to learn from, and if not, how to mend it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.detector import detect
from rrc_ros.contact.dynamics import Dynamics
from rrc_ros.contact.events import Sample
from rrc_ros.contact.faults import LEAST_GRAVITY, opposes_gravity
from rrc_ros.contact.observer import Observer

LEAST_RATE_SHARE = 0.5
"""Of the profile's rate. Anything slower is likely to be a throttled copy of the real topic."""
MAX_DRIFT, MAX_SKEW = 0.1, 0.1
"""Between the stamps and our clock: as a share of the time that passes, and in seconds."""
LIMIT_SLACK = 0.1
"""How far outside the URDF's limits a real joint can be [rad]."""
MAX_RESIDUAL, MAX_RESIDUAL_SHARE = 2.5, 0.05
"""What an uncalibrated model may leave unexplained: in N m, plus a share of the gravity torque."""


class Finding(NamedTuple):
    """The outcome of one check. A `warning` is one that could not be settled, or does no harm."""

    check: str
    verdict: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""


def judge(check: str, passed: object, detail: str, remedy: str) -> Finding:
    """A finding that carries its `remedy` only if it failed."""
    return Finding(check, "ok", detail) if passed else Finding(check, "failed", detail, remedy)


def examine(arm: Arm, samples: Sequence[Sample], arrivals: Sequence[float]) -> Iterator[Finding]:
    """Check `samples`, which came at `arrivals` by our clock [s].

    It ends at a failure that would make the later checks meaningless.
    """
    for finding in _findings(arm, samples, np.array(arrivals)):
        yield finding
        if finding.verdict == "failed" and finding.check != "rate":
            return


def _findings(arm: Arm, samples: Sequence[Sample], arrivals: Array) -> Iterator[Finding]:
    stamps = np.array([sample.time for sample in samples])
    yield _clock(stamps, arrivals)
    yield _rate(arm, np.unique(stamps))
    usable = [s for s in samples if np.isfinite(s.position).all() and np.isfinite(s.effort).all()]
    yield _values(arm, usable, len(samples))
    yield _pose(arm, usable[-1])
    yield _sign(arm, usable)
    yield _residual(arm, usable)
    yield _quiet(arm, usable)


def _clock(stamps: Array, arrivals: Array) -> Finding:
    span, waited = stamps[-1] - stamps[0], arrivals[-1] - arrivals[0]
    if (np.diff(stamps) < 0).any():
        remedy = "Let one node alone publish these joints, on a clock that is not being set."
        return Finding("clock", "failed", "the stamps go backward", remedy)
    if span <= 0:
        return Finding("clock", "failed", "the stamps stand still", "Have the driver stamp them.")
    if abs(span - waited) > MAX_DRIFT * waited + MAX_SKEW:
        detail = f"the stamps gained {span:.2f} s in {waited:.2f} s"
        remedy = "If the driver follows /clock, pass --use-sim-time and use_sim_time:=true."
        return Finding("clock", "failed", detail, remedy)
    if abs(skew := float(np.median(arrivals - stamps))) > MAX_SKEW:
        detail = (
            f"the stamps are {abs(skew):.3g} s {'behind' if skew > 0 else 'ahead of'} our clock"
        )
        remedy = (
            "rrc follows the driver's clock, but if this is delay, the arm will stop that late."
        )
        return Finding("clock", "warning", detail, f"{remedy} Synchronise the machines to tell.")
    return Finding("clock", "ok", f"samples are {1000 * skew:.0f} ms old when read")


def _rate(arm: Arm, stamps: Array) -> Finding:
    profile, gaps = arm.profile, np.diff(stamps)
    rate = 1 / gaps.mean()
    detail = f"{rate:.0f} Hz of {profile.driver.rate:g}, longest gap {1000 * gaps.max():.0f} ms"
    if rate < LEAST_RATE_SHARE * profile.driver.rate:
        remedy = "Set `driver.joint_states` to the driver's own topic, or mend `driver.rate`."
        return Finding("rate", "failed", detail, remedy)
    remedy = "Gaps over `detection.silence` halt the arm. Use a cable, and an idle machine."
    return judge("rate", gaps.max() <= profile.detection.silence, detail, remedy)


def _values(arm: Arm, usable: Sequence[Sample], count: int) -> Finding:
    source = arm.profile.effort.topic or arm.profile.driver.joint_states
    if len(usable) < max(count / 2, 2):
        detail = f"{count - len(usable)} of {count} samples have empty or NaN positions or efforts"
        remedy = f"Have the driver fill {source}, or set `effort` to a topic that has torques."
        return Finding("values", "failed", detail, remedy)
    if not np.ptp([sample.effort for sample in usable], axis=0).any():
        remedy = "Restart the driver, with real hardware: rrc takes this for a frozen one."
        return Finding("values", "failed", f"the efforts on {source} never change", remedy)
    return Finding("values", "ok", "positions and efforts are live")


def _pose(arm: Arm, sample: Sample) -> Finding:
    beyond = np.maximum(arm.lower - sample.position, sample.position - arm.upper)
    worst = int(beyond.argmax())
    if beyond[worst] <= LIMIT_SLACK:
        return Finding("pose", "ok", "within the URDF's limits")
    detail = (
        f"{arm.joint_names[worst]} is at {sample.position[worst]:.3f}, "
        f"outside {arm.lower[worst]:.3f} to {arm.upper[worst]:.3f}"
    )
    return Finding("pose", "failed", detail, "Publish radians, and use this arm's own URDF.")


def _sign(arm: Arm, samples: Sequence[Sample]) -> Finding:
    effort, dynamics = arm.profile.effort, Dynamics(arm)
    if effort.kind != "torque":
        remedy = "Before enabling, push the tool: `torque` on `heartbeat` must point your way."
        return Finding("sign", "warning", "gravity cannot show an external effort's sign", remedy)
    gravity = np.array([dynamics.gravity(sample.position) for sample in samples])
    torque = effort.sign * np.array([sample.effort for sample in samples])
    weight = np.mean(np.sum(gravity**2, axis=1))
    if weight <= LEAST_GRAVITY**2:
        remedy = "Jog the arm to a pose that reaches out, and check again."
        return Finding("sign", "failed", "gravity is too slight in this pose to tell", remedy)
    detail = (
        f"the torques are {np.mean(np.sum(torque * gravity, axis=1)) / weight:.2f} times gravity's"
    )
    remedy = f"Set `effort.sign: {-effort.sign}`, or `gravity` if the arm is not upright."
    return judge("sign", not opposes_gravity(torque, gravity), detail, remedy)


def _residual(arm: Arm, samples: Sequence[Sample]) -> Finding:
    observer = Observer(arm)
    readings = [reading for reading in map(observer.update, samples) if reading]
    if not readings:
        return Finding("residual", "failed", "there are too few samples", "Give more --seconds.")
    residual = np.mean([reading.residual for reading in readings], axis=0)
    gravity = observer.dynamics.gravity(readings[-1].position)
    size = float(np.linalg.norm(residual))
    limit = MAX_RESIDUAL + MAX_RESIDUAL_SHARE * float(np.linalg.norm(gravity))
    worst = arm.joint_names[int(np.abs(residual).argmax())]
    detail = f"{size:.2f} N m unexplained, most at {worst}; the limit is {limit:.2f}"
    remedy = (
        "Let go of the arm, and set `tool.mass` or run `rrc calibrate`. "
        "If the efforts are currents, or lack gravity, mend `effort.kind`."
    )
    return judge("residual", size <= limit, detail, remedy)


def _quiet(arm: Arm, samples: Sequence[Sample]) -> Finding:
    felt = [event.reason for event in detect(arm, samples) if event.phase == "onset"]
    detail = f"the detector felt {'; '.join(dict.fromkeys(felt)) or 'nothing'}"
    remedy = "If nobody touched the arm, run `rrc calibrate` to set its thresholds."
    return judge("quiet", not felt, detail, remedy)
