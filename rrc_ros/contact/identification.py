"""Offsets, friction, payload and mass errors from an untouched arm's residual.

The residual is linear in all of them, so this is Bayesian linear regression. What the motion
does not reveal keeps the value that the profile gave it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pinocchio as pin
from scipy.linalg import block_diag

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import Calibration, RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.contact.dynamics import SLIDING_SPEED, Dynamics
from rrc_ros.contact.observer import LAG, Observation

BLOCK = 0.1
"""Readings are averaged over this long [s]."""
INDEPENDENT_TRAVEL = 0.5
"""Errors are taken to be alike until the arm has moved this far [rad]."""
MASS_ERRORS = (0.0, 0.01, 0.03, 0.1, 0.3, 1.0)
"""How wrong a URDF's masses may be, as shares. The evidence picks one."""
PAYLOAD_SD, LEVER_SD = 2.0, 0.1
"""Priors of the payload [kg] and of where a mass error sits [m]."""
OFFSET_SD, COULOMB_SD, VISCOUS_SD = 0.5, 0.5, 0.2
"""Priors [N m], [N m] and [N m s/rad]."""
LEAST_NOISE = 0.05
"""No model of a joint's torque is trusted more closely [N m]."""


@dataclass(frozen=True, eq=False)
class MeanMotion:
    """Block means of readings. Arrays have shape (blocks, joints), but `time` (blocks, 1)."""

    time: Array
    position: Array
    velocity: Array
    acceleration: Array
    effort: Array
    residual: Array

    @classmethod
    def of(cls, runs: Iterable[Sequence[Observation]]) -> MeanMotion:
        """From unbroken stretches of readings."""
        return cls(*map(np.vstack, zip(*map(_blocks, runs), strict=True)))


def _blocks(run: Sequence[Observation]) -> list[Array]:
    time = np.array([reading.time for reading in run])
    q, v, effort, residual = (
        np.array([getattr(reading, name) for reading in run])
        for name in ("position", "velocity", "effort", "residual")
    )
    late = np.column_stack([np.interp(time + 2 * LAG, time, joint) for joint in residual.T])
    _, starts, counts = np.unique((time - time[0]) // BLOCK, return_index=True, return_counts=True)
    return [
        np.add.reduceat(values, starts) / counts[:, None]
        for values in (time[:, None], q, v, np.gradient(v, time, axis=0), effort, late)
    ]


def identify(arm: Arm, motion: MeanMotion, payload_only: bool) -> RobotProfile | None:
    """The profile with the tool's mass and the calibration that best explain `motion`.

    None if every fit needs a negative mass.
    """
    dynamics = Dynamics(arm)
    tool = pin.SE3(arm.chain.tool).act(dynamics.tool)
    regressors = _regressors(arm, dynamics, motion, tool.lever)
    travel = np.linalg.norm(motion.velocity, axis=1) * BLOCK
    weights = np.clip(travel / INDEPENDENT_TRAVEL, 0.01, 1.0)
    weights /= min(weights.sum() / 2, 1.0)  # Even one still pose is enough to weigh a tool.
    priors = (
        [np.eye(regressors.shape[2], 1) * PAYLOAD_SD]
        if payload_only
        else [_prior(dynamics, error) for error in MASS_ERRORS]
    )
    fits = [_regress(regressors @ prior, -motion.residual, weights) for prior in priors]
    changes = [prior @ mean for prior, (mean, _) in zip(priors, fits, strict=True)]
    for best in np.argsort([-evidence for _, evidence in fits], kind="stable"):
        if np.isfinite(changes[best]).all():
            profile = _changed(arm, tool, changes[best], changes[0][0])
            if _has_mass(Arm(profile, arm.urdf)):
                return profile
    return None


def _has_mass(arm: Arm) -> bool:
    """Whether every joint carries something. Single masses trade off, so one may be negative."""
    carried = np.cumsum([body.mass for body in Dynamics(arm).model.inertias[1:]][::-1])
    return arm.profile.effort.kind != "torque" or bool((carried > 0).all())


def _changed(arm: Arm, tool: pin.Inertia, change: Array, plain_payload: float) -> RobotProfile:
    """The profile after a `change` of parameters. `plain_payload` is that of a right URDF [kg]."""
    count = arm.dof
    profile, old = arm.profile, arm.profile.calibration
    offset, coulomb, viscous = change[1 : 1 + 3 * count].reshape(3, count)
    masses = change[1 + 3 * count :].reshape(count, 4) + (old.masses or 0.0)
    # Payload and wrist masses trade off freely, so the payload is what it would be if the URDF
    # were right. A driver's own estimate knows nothing of our tool.
    payload = max(tool.mass + plain_payload, 0.0) if profile.effort.kind == "torque" else tool.mass
    masses[-1] += (tool.mass + change[0] - payload) * np.r_[1.0, tool.lever]
    calibration = Calibration(
        offset=rounded(profile.per_joint(old.offset) + offset),
        coulomb=rounded(profile.per_joint(old.coulomb) + coulomb),
        viscous=rounded(profile.per_joint(old.viscous) + viscous),
        masses=masses.round(4).tolist(),
    )
    fitted_tool = profile.tool.model_copy(update={"mass": round(float(payload), 3)})
    return profile.model_copy(update={"tool": fitted_tool, "calibration": calibration})


def beyond_payload(arm: Arm, motion: MeanMotion) -> Array:
    """The norm of each block's residual [N m] after fitting a payload, which can hide no touch."""
    column = _regressors(arm, Dynamics(arm), motion, arm.chain.tool[:3, 3])[:, :, 0]
    payload = np.vdot(column, motion.residual) / (np.vdot(column, column) + LEAST_NOISE**2)
    return np.array(np.linalg.norm(motion.residual - payload * column, axis=1))


def rounded(values: Array) -> tuple[float, ...]:
    """Per-joint values as a profile holds them."""
    return tuple((values.round(3) + 0.0).tolist())


def _regressors(arm: Arm, dynamics: Dynamics, motion: MeanMotion, lever: Array) -> Array:
    """Torque per unit of each parameter, shape (blocks, joints, parameters).

    The parameters are the payload; each joint's offset, Coulomb and viscous friction; and each
    body's mass and first moments.
    """
    count, data = arm.dof, dynamics.model.createData()
    point_mass = pin.Inertia(1.0, lever, np.zeros((3, 3))).toDynamicParameters()
    inertial = float(arm.profile.effort.kind == "torque")
    rows = []
    for q, v, a in zip(motion.position, motion.velocity, motion.acceleration, strict=True):
        rigid = pin.computeJointTorqueRegressor(dynamics.model, data, q, inertial * v, inertial * a)
        bodies = rigid.reshape(count, count, 10)
        friction = map(np.diag, (np.ones(count), np.tanh(v / SLIDING_SPEED), v))
        masses = bodies[:, :, :4].reshape(count, -1)
        rows.append(np.column_stack([bodies[:, -1] @ point_mass, *friction, masses]))
    return np.array(rows)


def _prior(dynamics: Dynamics, mass_error: float) -> Array:
    """A square root of the parameters' prior covariance."""
    bodies = np.array([body.toDynamicParameters()[:4] for body in dynamics.model.inertias[1:]])
    each = mass_error * abs(bodies[:, :1]) * [1.0, LEVER_SD, LEVER_SD, LEVER_SD]
    each[-1, 1:] += 0.5 * LEVER_SD  # Nobody knows where half a kilogram of the tool is.
    joints = np.repeat([OFFSET_SD, COULOMB_SD, VISCOUS_SD], len(bodies))
    together = mass_error * bodies.reshape(-1, 1)
    root: Array = block_diag(
        PAYLOAD_SD, np.diag(joints), np.hstack([np.diag(each.ravel()), together])
    )
    return root


def _regress(regressors: Array, torques: Array, weights: Array) -> tuple[Array, float]:
    """The posterior mean under a standard normal prior, and the log evidence.

    Each joint's noise is estimated along with it, counting what the fit leaves uncertain.
    """
    grams = np.einsum("b,bji,bjk->jik", weights, regressors, regressors, optimize=True)
    moments = np.einsum("b,bji,bj->ji", weights, regressors, torques)
    total = weights.sum()
    variance = weights @ torques**2 / total + LEAST_NOISE**2
    for _ in range(20):
        covariance = np.linalg.inv(np.eye(grams.shape[1]) + np.tensordot(1 / variance, grams, 1))
        mean = covariance @ (1 / variance @ moments)
        squares = weights @ (torques - regressors @ mean) ** 2
        variance = (squares + (grams * covariance).sum(axis=(1, 2))) / total + LEAST_NOISE**2
    misfit = (squares / variance + total * np.log(variance)).sum() + mean @ mean
    return mean, float(np.linalg.slogdet(covariance)[1] - misfit) / 2
