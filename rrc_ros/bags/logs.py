"""Joint-state logs and plans in CSV files."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.bags.csv_table import Units, read_table
from rrc_ros.bags.log_columns import effort_columns, numbered, recognise
from rrc_ros.contact.events import Sample
from rrc_ros.contact.wrench import WrenchFrames
from rrc_ros.errors import InputError

SECONDS: Units = {"s": 1, "sec": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
RADIANS: Units = {"rad": 1, "deg": math.pi / 180, "°": math.pi / 180}
SPEEDS: Units = {f"{angle}/s": size for angle, size in RADIANS.items()}
TORQUES: Units = {"nm": 1}
FORCES: Units = {"n": 1}

SHORTEST_STEP, LONGEST_STEP = 5e-5, 0.25
"""A log whose usual step is not between these [s] is in another unit."""
LONGEST_PLAN = 900.0
"""Nor is a plan that lasts longer [s]."""
MOST_TURNS = 5
"""Of a continuous joint in a log, either way. Beyond that, it is taken to be in degrees."""
LIMIT_MARGIN = 1.0
"""An angle this far past its joint's limit [rad] is not in radians."""


@dataclass(frozen=True, eq=False)
class Log:
    """A recording: the fields of `Sample`, with a row for each."""

    time: Array
    position: Array
    velocity: Array | None
    effort: Array

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | NDArray[np.bool_]) -> Log:
        velocity = None if self.velocity is None else self.velocity[rows]
        return Log(self.time[rows], self.position[rows], velocity, self.effort[rows])

    def __iter__(self) -> Iterator[Sample]:
        velocity = [None] * len(self) if self.velocity is None else self.velocity
        return map(Sample, map(float, self.time), self.position, velocity, self.effort)


def read_log(path: Path, arm: Arm, topic: str | None = None) -> Log:
    """A log with the columns `time`, `q1…`, `tau1…` and, if known, `dq1…`, in any dialect.

    Where the profile's effort is `external`, `tau_ext1…` stands for `tau1…`; where it is a
    `wrench`, `fx fy fz tx ty tz` do. Other columns are not read.

    Args:
        topic: Of the joint states, in a file that has several.
    """
    kind = arm.profile.effort.kind
    efforts = {name: FORCES if name[0] == "f" else TORQUES for name in effort_columns(arm.profile)}
    speeds = dict.fromkeys(numbered("dq", arm.dof), SPEEDS)
    table = _Table(path, arm, efforts | speeds, topic)
    if table.dialect.merged:
        table.join(list(efforts))
    time, position, effort = table.time(), table.angles(), table.columns(list(efforts))
    velocity = table.columns(list(speeds)) if any(map(table.has, speeds)) else None
    _check_time(path, time)
    if velocity is not None:
        _check_velocity(path, time, position, velocity)
    if kind == "wrench":
        effort = _through_jacobian(arm, position, effort, table.dialect.wrench_axes)
    elif np.median(abs(effort), axis=0).max() > 10 * arm.model.effortLimit.max() > 0:
        raise InputError(f"{path}: the torques are far beyond the arm's; give them in N m.")
    return Log(time, position, velocity, effort)


def read_plans(path: Path, arm: Arm) -> list[tuple[float, Trajectory]]:
    """Each plan in a file of `issued`, `time`, `q1…`, with the time [s] from which it holds.

    Rows with the same `issued` are one plan. Without that column, the file is one plan.
    """
    table = _Table(path, arm, {"issued": SECONDS})
    time, position = table.column("time"), table.angles()
    issued = table.column("issued") if table.has("issued") else np.full_like(time, time.min())
    ordered = np.unique(np.column_stack([issued, time, position]), axis=0)
    moments, firsts = np.unique(ordered[:, 0], return_index=True)
    plans = []
    for moment, rows in zip(moments.tolist(), np.split(ordered[:, 1:], firsts[1:]), strict=True):
        if np.ptp([moment, rows[0, 0], rows[-1, 0]]) > LONGEST_PLAN:
            raise InputError(
                f"{path}: a plan spans over {LONGEST_PLAN:g} s. Give `issued` and `time` in "
                "seconds from the start of the task, not in milliseconds."
            )
        try:
            plans.append((moment, Trajectory(rows[:, 0], rows[:, 1:])))
        except InputError as error:
            raise InputError(f"{path}, the plan issued at {moment:g} s: {error}") from error
    return plans


def read_trajectory(path: Path, arm: Arm) -> Trajectory:
    """The one motion in a file of `time`, `q1…`, such as a demonstration."""
    (_, trajectory), *others = read_plans(path, arm)
    if others:
        raise InputError(f"{path} holds {len(others) + 1} plans; keep the rows of one.")
    steps = arm.nearest_turn(np.diff(trajectory.positions, axis=0), np.zeros(arm.dof))
    return Trajectory(trajectory.times, np.cumsum([trajectory.positions[0], *steps], axis=0))


class _Table:
    """A file with `time`, the arm's angles and `more` columns."""

    def __init__(
        self, path: Path, arm: Arm, more: dict[str, Units], topic: str | None = None
    ) -> None:
        self._path, self._arm = path, arm
        surplus = f"q{arm.dof + 1}"
        angles = dict.fromkeys([*numbered("q", arm.dof), surplus, "q0"], RADIANS)
        times = dict.fromkeys(("time", "stamp", "nanoseconds"), SECONDS)
        header = partial(recognise, profile=arm.profile, topic=topic)
        layout, self._table = read_table(path, times | angles | more, header)
        self.dialect, self._spelling = layout.dialect, layout.spelling
        if surplus in self._table or "q0" in self._table:
            raise InputError(
                f"{path}: {arm.profile.name} has the joints q1 to q{arm.dof}, and the file has "
                "others. Number them from 1, or give the right --robot."
            )

    def has(self, name: str) -> bool:
        return name in self._table and not np.isnan(self._table[name]).all()

    def join(self, efforts: list[str]) -> None:
        """Keep the rows of the joint states, each with the `efforts` that came last, if lately."""
        table, time = self._table, self.column("time")
        keep = ~np.isnan(table["q1"])
        for name in filter(self.has, efforts):
            rows = np.where(np.isnan(table[name]), -1, np.arange(len(time)))
            latest = np.maximum.accumulate(rows)
            table[name] = table[name][latest]
            keep &= (latest >= 0) & (time - time[latest] <= self._arm.profile.detection.silence / 2)
        self._table = {name: values[keep] for name, values in table.items()}

    def time(self) -> Array:
        """The driver's stamps where it gives them, since times of arrival jitter [s]."""
        if not (self.dialect.stamp and self.has("stamp") and self._table["stamp"].all()):
            return self.column("time")
        stamp = self.column("stamp")
        return stamp + 1e-9 * self.column("nanoseconds") if self.has("nanoseconds") else stamp

    def column(self, name: str) -> Array:
        shown = self._spelling.get(name, name.replace("tauext", "tau_ext"))
        if not self.has(name):
            raise InputError(
                f"{self._path} has no values of {shown}, which {self._arm.profile.name} needs. "
                "Add that column, or give the right --robot."
            )
        values = self._table[name]
        self._refuse(~np.isfinite(values), f"{shown} is empty, NaN or infinite; delete the row")
        return values

    def columns(self, names: list[str]) -> Array:
        return np.column_stack([self.column(name) for name in names])

    def angles(self) -> Array:
        arm = self._arm
        q = self.columns(numbered("q", arm.dof))
        beyond = (q < arm.lower - LIMIT_MARGIN) | (q > arm.upper + LIMIT_MARGIN)
        beyond &= ~(arm.continuous & (np.abs(q) <= 2 * np.pi * MOST_TURNS))
        for joint, rows in enumerate(beyond.T, start=1):
            self._refuse(
                rows,
                f"q{joint} is far beyond the limits of {arm.profile.name}; give radians, not "
                "degrees, and the right --robot",
            )
        return q

    def _refuse(self, rows: NDArray[np.bool_], fault: str) -> None:
        if rows.any():
            line = self._table["line"][rows.argmax()]
            raise InputError(f"{self._path}, line {line:.0f}: {fault}.")


def _check_time(path: Path, time: Array) -> None:
    steps = np.diff(time)
    if not (steps > 0).any() or np.mean(steps < 0) > 0.05:
        raise InputError(f"{path}: `time` must increase from row to row; sort the rows by it.")
    if (step := np.median(steps[steps > 0])) > LONGEST_STEP:
        raise InputError(
            f"{path}: `time` moves in steps of {step:g}. Give it in seconds, not milliseconds, "
            f"at {1 / LONGEST_STEP:g} Hz or more."
        )
    if step < SHORTEST_STEP:
        raise InputError(
            f"{path}: `time` moves in steps of {step:g} s, faster than any driver. "
            "State its unit in the heading, as in `time [s]`."
        )


def _check_velocity(path: Path, time: Array, position: Array, velocity: Array) -> None:
    """Compare the distance that the speeds imply with the one that the angles show."""
    steps = np.clip(np.diff(time), 0, LONGEST_STEP)
    implied = steps @ abs(velocity[1:])
    shown = abs(np.diff(position, axis=0)).sum(axis=0)
    if implied.max() > 25 * shown.max() + 0.02 * steps.sum():
        raise InputError(f"{path}: `dq` is far faster than `q` moves; give rad/s, not deg/s.")


def _through_jacobian(arm: Arm, position: Array, wrenches: Array, axes: str) -> Array:
    prefixed = arm.joint_names[0].removesuffix("shoulder_pan_joint") + axes  # As in UR's xacro.
    frames, link = WrenchFrames(arm), prefixed if axes and arm.model.existFrame(prefixed) else axes
    rows = zip(position, wrenches, strict=True)
    return np.array([frames.joint_torque(q, wrench, link) for q, wrench in rows])
