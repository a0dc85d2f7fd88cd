"""A person walks at the moving arm, while their tracker or the arm's driver fails."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bench.faults.cell import MOVING, Cell
from harness.audit import Ban
from harness.contact_cases import gap_to
from harness.trial import tabletop
from rrc_ros.execution.executor import HOLDS, TICK
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.sim.driver import FAULTS
from rrc_ros.sim.walker import Walkers
from rrc_ros.tracks import Sighting, TrackSource

SPEED, LEAVING = 1.0, 2.0
"""At which the person comes and goes [m/s]."""

_SOURCE = TrackSource(topic="person/pose", floor=True)
_DRIVER_GRACE = 0.2  # As on the live graph [s].
_THERE = {False: 0.005, True: 0.02}  # Of a goal, for a stiff and a yielding arm [rad].
_Garble = Callable[[Sighting, Sighting], Sighting | None]  # Of a pose, given the last sound one.

TRACK_FAULTS: dict[str, _Garble] = {
    "silent": lambda seen, last: None,
    "repeated": lambda seen, last: last,
    "NaN": lambda seen, last: replace(seen, position=(math.nan, *seen.position[1:])),
    "infinite": lambda seen, last: replace(seen, position=(math.inf,) * 3),
    "huge": lambda seen, last: replace(seen, position=(1e4,) * 3),
    "jumps away": lambda seen, last: replace(seen, position=(9.0, 0.0, 0.2)),
    "jumps to the origin": lambda seen, last: replace(seen, position=(0.0, 0.0, 0.0)),
    "stamped late": lambda seen, last: replace(seen, stamp=seen.stamp - 2),
    "stamped early": lambda seen, last: replace(seen, stamp=seen.stamp + 2),
    "stamped NaN": lambda seen, last: replace(seen, stamp=math.nan),
    "no quaternion": lambda seen, last: replace(seen, orientation=(0.0, 0.0, 3.0, 3.0)),
}
DRIVER_FAULTS = tuple(fault for fault in FAULTS if fault != "none")


class Visitor(Walkers):
    """A person who is led step by step, and the usual tracker, whose poses may be garbled."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell.task.layout, int(cell.random.integers(2**31)))
        self.garble: _Garble | None = None
        self._cell, self._thing = cell, cell.task.layout.objects["person"]
        self._place, self._step = np.array(self._thing.position), np.zeros(3)
        self._last = Sighting("person", 0.0, self._thing.position)

    @property
    def gap(self) -> float:
        """To the arm [m]."""
        return gap_to(self._cell.task.arm, self._thing.at(self._place), self._cell.world.position)

    def places(self, now: float) -> list[Sighting]:
        back = (self._cell.simulation.driver.now - now) / TICK * self._step
        return [Sighting("person", now, tuple((self._place - back).tolist()))]

    def sightings(self, now: float) -> list[Sighting]:
        sound = super().sightings(now)
        if self.garble:
            return [each for seen in sound if (each := self.garble(seen, self._last))]
        self._last = sound[-1] if sound else self._last
        return sound

    def approach(self) -> None:
        """Walk straight at the hand, until the next step would touch the arm."""
        cell = self._cell
        while self.gap > SPEED * TICK:
            self._stride(cell.task.arm.poses(cell.world.position).tool_position[0], SPEED)

    def leave(self) -> None:
        """Go to a place from which the next visit begins."""
        angle, distance = self._cell.random.uniform([-0.9, 1.15], [0.9, 1.7])
        place = distance * np.array([np.cos(angle), np.sin(angle), 0])
        while self.gap < 0.2:  # Or the way there could lead through the arm.
            self._stride(2 * self._place, LEAVING)
        while math.dist(place[:2], self._place[:2]) > LEAVING * TICK:
            self._stride(place, LEAVING)
        self._step = np.zeros(3)

    def _stride(self, toward: np.ndarray, speed: float) -> None:
        way = (toward - self._place) * [1, 1, 0]
        self._step = speed * TICK * way / np.linalg.norm(way)
        self._place = self._place + self._step
        self._cell.wait(TICK)


def inject(robot: str, names: list[str], seed: int) -> tuple[Counter[str], list[float]]:
    """Each of those faults in turn; "track sound" is a visit with none.

    Returns what was counted, and the person's gap when each visit had brought the arm to rest [m].
    """
    person = SceneObject(
        shape="cylinder", position=(1.5, 0, 0.2), size=(0.36, 0.36, 1.3), role="person"
    )
    objects = tabletop().objects | {"person": person.model_copy(update={"track": _SOURCE})}
    cell = Cell(robot, tabletop(objects=objects), seed, Counter())
    visitor = cell.simulation.walkers = Visitor(cell)
    cell.wait(1.0)
    gaps: list[float] = []
    for name in names:
        cell.keep_moving()
        part, _, fault = name.partition(" ")
        with cell.fault():
            if part == "driver":
                _break_driver(cell, fault)
            else:
                gaps.append(_visit(cell, visitor, TRACK_FAULTS.get(fault)))
    cell.audit()
    return cell.tally, gaps


def _visit(cell: Cell, visitor: Visitor, garble: _Garble | None) -> float:
    since, visitor.garble, gap = cell.now, garble, visitor.gap

    def watch() -> None:
        nonlocal gap
        gap = visitor.gap if cell.speed > MOVING else gap

    cell.simulation.probe = watch
    visitor.approach()
    cell.simulation.probe = lambda: None
    cell.tally["touches"] += cell.speed > MOVING
    cell.tally["unnoticed"] += cell.executor.state in ("moving", "returning")
    cell.tally["needless_holds"] += cell.executor.state in HOLDS
    if garble:
        cell.bans.append(Ban(since + _SOURCE.timeout + TICK, cell.now, "a track was lost"))
    visitor.garble = None
    visitor.leave()
    return gap


def _is_at(cell: Cell, goal: np.ndarray) -> bool:
    arm = cell.task.arm
    miss = np.abs(arm.nearest_turn(cell.world.position, goal) - goal).max()
    return bool(miss < _THERE[arm.profile.compliance.yields])


def _break_driver(cell: Cell, fault: str) -> None:
    since = cell.now
    cell.simulation.driver.inject(fault)
    executor, goal = cell.executor, cell.executor.plan.goal.end
    held = cell.wait(3.0, lambda: executor.state in HOLDS)
    if fault == "deaf" and not held and not executor.busy and _is_at(cell, goal):
        cell.send_across()  # It had all its commands, so only the next can be dropped.
        cell.wait(3.0, lambda: executor.state in HOLDS)
    cell.tally["unnoticed"] += executor.state not in HOLDS
    start = cell.now + TICK if fault == "deaf" else since + _DRIVER_GRACE
    cell.wait(0.3)
    cell.bans.append(Ban(start, cell.now, "the driver failed"))
    cell.simulation.driver.inject("none")
    cell.wait(0.2)
