"""From local optima to the best safe plan between two given ends."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.geometry.clearance import MARGINS
from rrc_ros.planning.given_ways import taught
from rrc_ros.planning.guard import Guard
from rrc_ros.planning.optimizer import NEAR, Optimizer, is_roomy
from rrc_ros.planning.problem import Ends, Iterate, TrajectoryProblem
from rrc_ros.planning.sampler import along, sampled, stop_and_go
from rrc_ros.planning.spline import shared_spline
from rrc_ros.planning.starts import swerves, usual_starts
from rrc_ros.reward.task import Task

SKETCH = 8
"""The waypoints of the rough paths that tell which way round is best."""

ROUGH, FINE = 0.03, 2.5e-5
"""The gain not worth another step, over the smoothness weight: of a sketch, and of a plan."""

NEARLY_STRAIGHT = 1.25
"""Without features, a sketch that costs so many times the straight path is not worth a rival."""

SAMPLED, IN_VAIN, LAST_RESORTS = 6, 3, 2
"""If the usual starts fail: how many sampled ways are optimized; after how many searches that find
none it ends; and how many ways are then tried as they are."""

TIGHTEST = 0.2
"""The share of the margins that is left where a passage has no more room."""

NUDGE = 0.08
"""How far the hand is moved to fall off a ridge [m]."""


class Search:
    """Runs the optimizer from several starts, and lets the guard judge what it finds."""

    def __init__(
        self, task: Task, guard: Guard, waypoints: int, ends: Ends, weights: Array
    ) -> None:
        self._task, self._guard, self._ends = task, guard, ends
        self._weights = weights if task.reference is None else taught(task, weights)
        self._density = -(-16 // (waypoints - 1))  # As in `Task.quadrature`.
        self._motion = self._make_motion(waypoints, self._density)
        self._optimizer = Optimizer(self._motion)
        self._rough, self._fine = (
            ROUGH * task.reward_model.smoothness,
            FINE * task.reward_model.smoothness,
        )

    def near(self, previous: Trajectory) -> Trajectory | None:
        """The plan that begins as `previous`, bent to meet the ends."""
        motion = self._motion
        optimum = self._optimizer.descend(motion.evaluate(motion.like(previous)), self._fine)
        if optimum and optimum.room.min() > NEAR:  # With nothing to lean on, it may be a ridge.
            for nudged in map(motion.evaluate, swerves(motion, optimum.control, NUDGE)[:2]):
                if nudged.cost < optimum.cost:
                    lower = self._optimizer.descend(nudged, self._fine)
                    optimum = min(optimum, lower or optimum, key=_cost)
        return self._certified(optimum)

    def afresh(self, previous: Trajectory | None = None) -> Trajectory | None:
        """The best plan that begins as one of the usual starts, or else the first that is found."""
        return next(filter(None, self._attempts(previous)), None)

    def _attempts(self, previous: Trajectory | None) -> Iterator[Trajectory | None]:
        """Ever less ambitious plans."""
        motion = self._motion
        yield from map(self._certified, self._sketched())
        if previous is not None:  # It may lead through a passage narrower than the margins.
            yield self._squeezed(motion.like(previous))
        found = False
        for number in range(SAMPLED):
            if (corners := sampled(motion, number)) is not None:
                found = True
                yield self._squeezed(along(motion, corners))
            elif number + 1 >= IN_VAIN and not found:
                return
        for number in range(LAST_RESORTS):
            corners = sampled(motion, number, proved=True)
            plan = None if corners is None else stop_and_go(motion, corners)
            yield plan if plan and not self._guard.violations(plan) else None

    def _squeezed(self, control: Array) -> Trajectory | None:
        start = self._motion.evaluate(control)
        return self._certified(self._optimizer.descend(start, self._fine, tight=True))

    def _certified(self, optimum: Iterate | None) -> Trajectory | None:
        """The optimum if the guard passes it, perhaps after more nodes have closed a loophole."""
        if optimum is None:
            return None
        if plan := self._passed(optimum):
            return plan
        if optimum.room.min() < -MARGINS["obstacle"]:  # No loophole: it is stuck.
            return None
        finer = self._make_motion(len(optimum.control) - 2, 4 * self._density)
        start = finer.evaluate(optimum.control)
        mended = Optimizer(finer).descend(start, self._fine, tight=not is_roomy(optimum))
        return self._passed(mended) if mended else None

    def _passed(self, optimum: Iterate) -> Trajectory | None:
        plan = optimum.motion.trajectory(optimum.control)
        if self._guard.violations(plan):
            return None
        enough = is_roomy(optimum) or self._guard.leaves(plan, self._motion.least_room(TIGHTEST))
        return plan if enough else None

    def _sketched(self) -> Iterator[Iterate]:
        """Optima that began as sketches, the best first."""
        motion = self._make_motion(SKETCH, 1)
        optimizer = Optimizer(motion, sketch=True)
        sketches: list[Iterate] = []
        price = optimizer.penalty / 10
        starts = sorted(usual_starts(motion), key=lambda at: at.cost + price * at.shortfall)
        for tried, start in enumerate(starts, 1):
            if sketch := optimizer.descend(start, self._rough, sketches):
                sketches.append(sketch)
            # Without features the cost is convex, and a start's promise says enough.
            if sketches and not motion.terms:
                least = min(start.cost for start in starts)
                if tried > 1 or sketches[0].cost < NEARLY_STRAIGHT * least:
                    break
        sketches.sort(key=_cost)
        close = [sketch for sketch in sketches if sketch.cost < sketches[0].cost + 2 * self._rough]
        yield from self._refined(close)
        yield from self._refined(sketches[len(close) :])

    def _refined(self, sketches: Iterable[Iterate]) -> list[Iterate]:
        motion = self._motion
        optima: list[Iterate] = []
        for sketch in sketches:
            start = motion.evaluate(motion.like(sketch.motion.trajectory(sketch.control)))
            if optimum := self._optimizer.descend(start, self._fine, optima):
                optima.append(optimum)
        return sorted(optima, key=_cost)

    def _make_motion(self, waypoints: int, density: int) -> TrajectoryProblem:
        spline = shared_spline(waypoints, density)
        return TrajectoryProblem(
            self._task, self._guard.clearance, spline, self._ends, self._weights
        )


def _cost(iterate: Iterate) -> float:
    return iterate.cost
