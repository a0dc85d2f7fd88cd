"""The plausible range of every physical setting, so that a slip of unit is refused.

A field states its range as `Annotated[float, LENGTH]`. What users write is checked; what a bag or
a profile has stored is not, since it must open as it is.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from rrc_ros.errors import InputError

STORED = ".stored.yaml"
"""The ending of a file in which a replay hands a bag's own robot or scene to its nodes."""

_DEGREE = math.pi / 180
_SLIPS = {
    "m": {"centimetres": 0.01, "millimetres": 0.001},
    "m/s": {"centimetres a second": 0.01, "millimetres a second": 0.001},
    "rad": {"degrees": _DEGREE},
    "rad/s": {"degrees a second": _DEGREE},
    "rad/s^2": {"degrees a second squared": _DEGREE},
    "s": {"milliseconds": 0.001},
    "Hz": {"kilohertz": 1000.0},
    "kg": {"grams": 0.001},
    "N m": {"newton millimetres": 0.001},
}


@dataclass(frozen=True)
class Range:
    """From `low` to `high`, in an SI `unit`."""

    low: float
    high: float
    unit: str

    def objection(self, value: object) -> str | None:
        """What is wrong with a number or a list of them, and the unit that would explain it."""
        numbers = np.ravel(np.asarray(value, dtype=float))
        if self._holds(numbers):
            return None
        outside = numbers[(numbers < self.low) | (numbers > self.high)][0]
        problem = f"{outside:g} is outside {self.low:.4g} to {self.high:.4g} {self.unit}"
        slips = _SLIPS.get(self.unit, {}).items()
        likely = " or ".join(name for name, factor in slips if self._holds(numbers * factor))
        return problem + (f", and looks like {likely}" if likely else "")

    def _holds(self, numbers: np.ndarray) -> bool:
        return bool(((self.low <= numbers) & (numbers <= self.high)).all())


POSITION = Range(-8, 8, "m")
EXTENT = Range(0, 10, "m")
PERSON_EXTENT = Range(0, 3, "m")
LENGTH = Range(0.001, 3, "m")
TABLE_HEIGHT = Range(-3, 1.5, "m")
TOOL_OFFSET = Range(-1, 1, "m")
LINK_SPEED = Range(0.01, 2, "m/s")

TURN = Range(-2 * math.pi, 2 * math.pi, "rad")
JOINT_ANGLE = Range(-4 * math.pi, 4 * math.pi, "rad")
TILT = Range(-3.15, 3.15, "rad")
DEFLECTION = Range(0.001, 1.6, "rad")
JOINT_SPEED = Range(0.01, 7, "rad/s")
JOINT_ACCELERATION = Range(0.05, 25, "rad/s^2")

DURATION = Range(0.05, 900, "s")
WAIT = Range(0, 900, "s")
SILENCE = Range(0.005, 9, "s")
DELAY = Range(0, 0.9, "s")
REACTION = Range(0, 5, "s")
RATE = Range(4, 10_000, "Hz")

TOOL_MASS = Range(0, 50, "kg")
ADDED_MASS = Range(-50, 50, "kg")
FORCE = Range(10, 500, "N")
GRIP_FORCE = Range(1, 1000, "N")
TORQUE = Range(-200, 200, "N m")
STIFFNESS = Range(0.1, 10_000, "N m/rad")
DAMPING = Range(-1000, 1000, "N m s/rad")


def check_units(settings: BaseModel, origin: object, prefix: str = "") -> None:
    """Refuse the first value of `settings`, which come from `origin`, that is implausible."""
    if str(origin).endswith(STORED):
        return
    for key, objection in _objections(settings, prefix):
        raise InputError(f"{origin}: {key}: {objection}.")


def _objections(settings: BaseModel, prefix: str) -> Iterator[tuple[str, str]]:
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        for plausible in field.metadata if value is not None else ():
            if isinstance(plausible, Range) and (objection := plausible.objection(value)):
                yield prefix + name, objection
        parts = {f"{name}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {}
        for key, part in (parts or {name: value}).items():
            if isinstance(part, BaseModel):
                yield from _objections(part, f"{prefix}{key}.")
