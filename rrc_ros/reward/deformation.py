"""Equation 5: a push at one moment, spread smoothly over the whole trajectory."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.reward.task import Task

_PIECES = 40
_NORMS = {"velocity": (1.0, 0.0), "acceleration": (0.0, 1.0), "smoothness": (1.0, EASING**2)}


def norm_matrix(s: Array, norm: str) -> Array:
    """A, such that x' A x is the named integral of a motion x at rest at both ends.

    Args:
        s: Shares of the task, shape (n,).

    Returns:
        Shape (n, n).
    """
    step = np.diff(s)
    slope = np.diff(np.eye(len(s)), axis=0) / step[:, None]
    bend = np.diff(slope, axis=0, prepend=0, append=0)
    of_speed, of_bend = _NORMS[norm]
    return np.asarray(of_speed * (slope.T * step) @ slope + of_bend * (bend.T / widths(s)) @ bend)


class Deformation:
    """The trajectories that pushes at the task time `at` [s] would make of `plan`.

    Attributes:
        times: [s], one of them `at`, shape (n,).
        widths: The share of the task that each time stands for, shape (n,).
        positions: The plan's [rad], shape (n, joints).
        bends: Those less the task's reference, if it has one: what smoothness is of.
        smoothness: The `norm_matrix` of the task's own cost, shape (n, n).
        shape: A^-1 applied to a push at `at`: 0 at both ends and 1 there, shape (n,).
    """

    def __init__(self, task: Task, plan: Trajectory, at: float) -> None:
        if not 0.001 < at / task.duration < 0.999:
            raise InputError(f"A correction must lie inside the task's {task.duration:g} s.")
        self.plan, self.at, self.norm = whole(task, plan), at, task.reward_model.groundings.norm
        pushed = int(np.clip(round(_PIECES * at / task.duration), 1, _PIECES - 1))
        self.times = np.interp(range(_PIECES + 1), [0, pushed, _PIECES], [0, at, task.duration])
        self.widths = widths(self.times / task.duration)
        self.positions = self.plan.position(self.times)
        self.bends = self.positions - (task.reference.position(self.times) if task.reference else 0)
        self.smoothness = norm = norm_matrix(self.times / task.duration, "smoothness")
        if self.norm != "smoothness":
            norm = norm_matrix(self.times / task.duration, self.norm)
        response = np.zeros(_PIECES + 1)
        response[pushed] = 1
        response[1:-1] = np.linalg.solve(norm[1:-1, 1:-1], response[1:-1])
        self.shape: Array = response / response[pushed]

    def displaced(self, displacement: Array) -> Array:
        """Positions [rad], (..., n, joints), after a `displacement` [rad], (..., joints)."""
        return self.positions + self.shape[:, None] * displacement[..., None, :]

    def __call__(self, displacement: Array) -> Trajectory:
        """The deformed trajectory. Under the velocity norm it has a kink, and is unfit to run."""
        if self.norm == "velocity":
            return Trajectory(self.times, self.displaced(displacement))
        rate = np.pad(np.gradient(self.shape, self.times)[1:-1], 1)
        velocities = self.plan.velocity(self.times) + np.outer(rate, displacement)
        return Trajectory(self.times, self.displaced(displacement), velocities)


def whole(task: Task, plan: Trajectory) -> Trajectory:
    """A replan, with the smoothest past from the task's start put before it."""
    share = plan.start_time / task.duration
    if share < 1e-3:
        return plan
    # The past eases out of rest and then runs straight, as a plan with no weights does.
    s = np.linspace(0, share, 2 + int(share / EASING))
    covered = s + EASING * np.expm1(-s / EASING)
    usual = task.reference or Trajectory(np.array([0, task.duration]), np.array([task.start] * 2))
    times = s[:-1] * task.duration
    way = (plan.positions[0] - usual.position(plan.start_time)) / covered[-1]
    positions = usual.position(times) + np.outer(covered[:-1], way)
    velocities = usual.velocity(times) - np.outer(np.expm1(-s[:-1] / EASING) / task.duration, way)
    return Trajectory(
        np.append(times, plan.times),
        np.vstack([positions, plan.positions]),
        None if plan.velocities is None else np.vstack([velocities, plan.velocities]),
    )


def widths(s: Array) -> Array:
    """The share of the task that each of `s` (n,) stands for."""
    return np.convolve(np.diff(s), [0.5, 0.5])
