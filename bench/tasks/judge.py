"""A simulation that is watched from outside, by what the physics says happened."""

from __future__ import annotations

import math
from collections import Counter

import numpy as np

from bench.tasks.problems import THING, Cycle
from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import HOLDS, TICK
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.sim.walker import Walkers
from rrc_ros.teaching.learner import Learner

MOVING = 0.01
"""An arm with a faster joint is moving [rad/s]."""
NEAR = 0.75
"""From the hand to the person's body, on the level [m]."""
PLACED = 0.03
"""A thing that stands this near where it was to go has been placed [m]."""
LATELY = 1.0
"""What the arm feels this long after a hand has let go is still that hand [s]."""


class JudgedSimulation(Simulation):
    """Counts as it goes.

    Attributes:
        counts: Of all that the benchmark sums.
        notes: One line for each thing that went wrong.
        near: The hand's speed at each tick of a carry beside the person [m/s]. Waits are left out.
        hands: Where the hand was at each tick [m].
    """

    def __init__(self, learner: Learner, person: Person | None, seed: int) -> None:
        super().__init__(learner, person, seed)
        self.counts, self.notes = Counter[str](), list[str]()
        self.near, self.hands, self.misplaced = list[float](), list[np.ndarray](), list[float]()
        self._touches: set[str] = set()
        self._state, self._felt, self._handled, self._unfelt = "idle", False, -math.inf, False

    def cycle(self, cycle: Cycle) -> None:
        """Set out the thing in place of the last one, and have the arm carry it."""
        task, world = self.loop.learner.task, self.robot.world
        layout = task.layout.model_copy(
            update={"objects": task.layout.objects | {THING: cycle.thing}}
        )
        self.loop.pipeline.set_task(task.within(layout))
        world.furnish(layout)
        if failure := self._attempt(cycle):
            self._note("failed", failure)
        else:
            self.counts["completed"] += 1

    def send_away(self) -> None:
        """Have the cook walk off, and wait until they are gone."""
        layout = self.loop.executor.layout
        cook = layout.objects["cook"]
        away = cook.model_copy(update={"track": cook.track.model_copy(update={"route": ((3, 0),)})})
        self.walkers = Walkers(layout.model_copy(update={"objects": {"cook": away}}))
        self._let_pass(4.0)

    def step(self) -> None:
        super().step()
        robot, executor = self.robot, self.loop.executor
        poses = robot.arm.poses(robot.world.position)
        self.hands.append(hand := poses.tool_position[0])
        self._judge_touches()
        self._judge_feeling()
        if executor.state in HOLDS and self._state not in HOLDS:
            meant = executor.state == "stopped" and self.person and self.person._has_stopped
            self._note("asked_holds" if meant else "faults", executor.reason)
        self.counts["waits"] += executor.state == "waiting" != self._state
        self._state = executor.state
        body = executor.layout.objects["cook"]
        beside = math.dist(hand[:2], robot.world.pose("cook")[0][:2]) - body.half[0] < NEAR
        if beside and executor.state == "moving" and executor.layout.held:
            self.near.append(float(np.linalg.norm(poses.tool_jacobian[0] @ robot.world.velocity)))

    def _attempt(self, cycle: Cycle) -> str:
        """What went wrong, if anything."""
        self._faults, world = 0, self.robot.world
        try:
            self._get_going()  # A cycle that failed may have left a hold.
            result = self.perform(cycle.steps)
        except RrcError as error:
            return str(error)
        if result.code != "succeeded":
            return result.reason
        self.misplaced.append(miss := math.dist(world.pose(THING)[0], cycle.place))
        if THING in world.fallen:
            return "The thing fell over."
        return f"The thing stands {miss:.3f} m off." if miss > PLACED else ""

    def _judge_touches(self) -> None:
        """The hand may touch the thing from when it closes until it has opened."""
        world, handling = self.robot.world, self.loop.executor.handling
        touches = world.touched() - ({THING} if handling != "empty" else set())
        if handling != "empty":
            lifted = self.loop.sequencer.index == 4  # The carry; at its ends the counter is meant.
            touches |= world.touched(THING) - (set() if lifted else {"table"})
        if np.abs(world.velocity).max() > MOVING:
            for name in touches - self._touches:
                self._note("touches_while_moving", name)
            self._touches = touches

    def _judge_feeling(self) -> None:
        """Whether the detector feels every hand, and nothing else."""
        now, felt = self.robot.time, self.loop.detector.touching
        force = sum(np.linalg.norm(each.force) for each in self.robot.forces)
        if force > 0:
            if now - self._handled > 1.5 * TICK:
                self.counts["pushes"] += 1
                self._unfelt = True
            self._handled = now
        if felt and self._unfelt:
            self.counts["pushes_felt"] += 1
        self._unfelt &= not felt and now - self._handled < LATELY
        if felt and not self._felt and now - self._handled > LATELY:
            self._note("phantom_touches", f"the gripper is {self.loop.executor.handling}")
        self._felt = felt

    def _note(self, what: str, detail: str) -> None:
        self.counts[what] += 1
        step = self.loop.sequencer.index + 1
        self.notes.append(f"{self.robot.time:.1f} s, step {step}: {what}: {detail}")
