"""The gripper fails as the arm grips a mug, carries it, or puts it down."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from bench.faults.cell import MOVING, Cell
from rrc_ros.execution.grasp import PATIENCE
from rrc_ros.execution.gripper import GripperCommand, GripperState
from rrc_ros.reward.scene import load_scene
from rrc_ros.sim.gripper import SimulatedGripper

ROBOTS = ("panda", "iiwa_gripper")

_REPORTS: dict[str, Callable[[GripperState], GripperState]] = {
    "errs": lambda state: replace(state, error="the gripper's driver has ended"),
    "NaN": lambda state: replace(state, position=math.nan),
    "silent": lambda state: replace(state, command=0),
}
GRIPPER_FAULTS = (
    *(f"{how} {when}" for how in (*_REPORTS, "jams") for when in ("gripping", "releasing")),
    "drops carrying",
)
_STEPS = [
    {"grip": "mug"},
    {"approach": {"by": [0, 0, 0.04]}},
    {"move": {"hand": [0.4, -0.3, 0.16], "yaw": 0}},
]


class FaultyGripper:
    """Stands between the loop and the simulated gripper."""

    def __init__(self, real: SimulatedGripper) -> None:
        self.real, self.how, self.step = real, "", real.step

    @property
    def state(self) -> GripperState:
        return _REPORTS.get(self.how, lambda state: state)(self.real.state)

    def command(self, command: GripperCommand) -> None:
        jammed = replace(command, position=self.real.state.position)
        self.real.command(jammed if self.how == "jams" else command)


def inject(robot: str, fault: str, seed: int) -> Counter[str]:
    """The task must end with a code other than success, and leave the arm at rest."""
    how, when = fault.split()
    kitchen = load_scene("kitchen")
    things = {name: kitchen.objects[name] for name in ("mug", "mat")}
    start = {"hand": [0.4, -0.42, 0.085], "yaw": 0}
    keys = {"start": start, "goal": _STEPS[-1]["move"], "features": {"cup": {"type": "tilt"}}}
    cell = Cell(robot, kitchen.changed(objects=things, steps=(), **keys), seed, Counter())
    sequencer, machine = cell.simulation.loop.sequencer, cell.simulation.robot
    gripper = machine.gripper = FaultyGripper(machine.gripper)
    steps = [_STEPS[0], {"release": "mug"}, *_STEPS[1:]] if when == "releasing" else _STEPS
    with cell.fault():
        sequencer.run(cell.simulation.driver.now, steps)
        cell.wait(10, lambda: sequencer.index == ("gripping", "releasing", "carrying").index(when))
        if how == "drops":
            cell.wait(cell.random.uniform(0.2, 0.9))
            cell.world.move("mug", (0.8, -0.42, 0.05))  # It slips out of the pressing fingers.
        gripper.how = how
        cell.wait(PATIENCE + 3, lambda: not sequencer.active)
        cell.wait(1.0)
    ended = sequencer.result is not None and sequencer.result.code != "succeeded"
    cell.tally["unnoticed"] += not ended or cell.executor.busy or cell.speed > MOVING
    cell.audit(loose=("mug",))
    return cell.tally
