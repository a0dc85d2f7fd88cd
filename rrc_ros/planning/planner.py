"""Plans that minimise a task's cost and pass the guard."""

from __future__ import annotations

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from rrc_ros.arm.goal import hand_travel, time_needed
from rrc_ros.arm.reference import haste
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, RrcError
from rrc_ros.geometry.clearance import MARGINS
from rrc_ros.geometry.layout import Layout
from rrc_ros.planning.given_ways import line, rest_of, taught
from rrc_ros.planning.guard import Guard, braking_time
from rrc_ros.planning.problem import Ends
from rrc_ros.planning.search import SKETCH, Search
from rrc_ros.planning.spline import shared_spline
from rrc_ros.planning.subproblem import shared_subproblem
from rrc_ros.reward.features import slowdown
from rrc_ros.reward.pace import SLOWEST, planned_pace
from rrc_ros.reward.task import LearnedWeights, Task, Weights, check_task

WAYPOINTS = range(5, 501)

LATE_EFFORT = 0.5
"""The share of the limits for which a plan that must arrive late leaves time."""

ASTRAY = 1.0
"""An angle this far beyond its limit is a wrong reading, not a push [rad]."""

ROUNDABOUT, AMPLE = 2.0, 10.0
"""A way that is this many times the direct one gets more time than the move was given; and the
time in which one is sought, if there was none in less [s]."""

_ASIDE = 0.1  # Stepping this far aside is no long way round, however short the move [m].

LONGEST = 1e6
"""[s]"""


class NoSafePlan(RrcError):
    """No trajectory was found that reaches the goal within the limits and without collision."""


class Planner:
    """Minimises `Task.cost`. The same call always gives the same plan."""

    def __init__(self, task: Task, waypoints: int = 20) -> None:
        check_task(task)
        if waypoints not in WAYPOINTS:
            raise InputError(f"Plan with {WAYPOINTS[0]} to {WAYPOINTS[-1]} waypoints.")
        self.task, self.waypoints, self.guard = task, waypoints, Guard(task.arm, task.layout)
        self._spline = shared_spline(waypoints, 1)
        self._goal_collision = self.guard.collision(task.goal)
        self._planned_for: WeakKeyDictionary[Trajectory, Array] = WeakKeyDictionary()
        for size in (waypoints, SKETCH):  # Compile now, not in the first replan.
            shared_subproblem(size, task.arm.dof)

    def __repr__(self) -> str:
        return f"Planner({self.task})"

    def within(self, layout: Layout) -> Planner:
        """One for the same goal in another `layout`. Nothing is compiled again."""
        return Planner(self.task.within(layout), self.waypoints)

    def plan(self, weights: Weights) -> Trajectory:
        """The best of several local optima for the whole task, from rest to rest.

        Args:
            weights: Such as `{"laptop": 8}`, where the rest are zero, or a learner's `estimate`.
        """
        if grown := self._grown(weights):
            return grown.plan(weights)
        task, arm = self.task, self.task.arm
        weights = self._checked(weights)
        if collision := self.guard.collision(task.start):
            raise NoSafePlan(f"The start is in collision: {collision}. Move one of them.")
        ends = Ends(0.0, task.duration, task.start, np.zeros(arm.dof), self._goal(task.start))
        if plan := self._as_given(ends, weights, None):
            return self._issued(plan, ends, weights)
        if not ends.in_time(arm, self._spline):
            raise NoSafePlan(
                f"A duration of {task.duration:g} s is too short for the velocity and acceleration "
                f"limits; allow {np.ceil(10 * self._prolonged(ends, 0.9).end) / 10:g} s or more."
            )
        return self._issued(self._in_its_own_time(ends, weights, None), ends, weights)

    def replan(
        self,
        weights: Weights,
        time: float,
        position: Array,
        velocity: Array,
        previous: Trajectory | None = None,
    ) -> Trajectory:
        """A plan from `position` [rad] and `velocity` [rad/s] at the task's `time` [s].

        The state may be beyond a limit or in collision. If it lies on `previous`, which this
        planner made for the same weights, the result is the rest of `previous`. If the goal
        cannot be reached in the time that is left, the plan ends later than the scene's duration.
        """
        if grown := self._grown(weights):
            return grown.replan(weights, time, position, velocity, previous)
        task, arm = self.task, self.task.arm
        weights = self._checked(weights)
        position, velocity = np.asarray(position, float), np.asarray(velocity, float)
        if position.shape != (arm.dof,) or velocity.shape != (arm.dof,):
            raise InputError(f"A replan needs {arm.dof} positions and as many velocities.")
        stop = position + velocity * braking_time(arm, velocity) / 2
        beyond = np.maximum(arm.lower - [position, stop], [position, stop] - arm.upper)
        if not (beyond.max() < ASTRAY and abs(time) < LONGEST):
            raise InputError("The state to replan from is NaN or far beyond the joints' limits.")
        planned_for = () if previous is None else self._planned_for.get(previous, ())
        unchanged, goal = np.array_equal(planned_for, weights), task.goal
        if arm.continuous.any():
            goal, previous = self._on_the_same_turn(time, position, previous)
        end = task.duration if previous is None else max(task.duration, previous.end_time)
        ends = Ends(time, end, position, velocity, goal)
        plan = self._rest(ends, previous) if unchanged else None
        plan = plan or self._as_given(ends, weights, previous)
        if plan is None and ends.seconds > 0.01 and ends.in_time(arm, self._spline):
            plan = self._in_its_own_time(ends, weights, previous)
        plan = plan or self._rest(ends, previous) or self._after_braking(ends, weights, previous)
        return self._issued(plan, ends, weights)

    def paced(self, plan: Trajectory, weights: Weights | None = None) -> Trajectory:
        """`plan` in real time, for another program to follow.

        It is no faster near a person than rrc, and as slow as the features of speed ask.

        Args:
            weights: By default those that this planner made it for.
        """
        if weights is not None and (grown := self._grown(weights)):
            return grown.paced(plan, weights)
        task, safe = self.task, self.guard.speed_limit.retimed(plan)
        vector = self._planned_for.get(plan) if weights is None else task.vector(weights)
        if vector is None:
            return safe
        rates = np.array(planned_pace(task, safe, vector) or (1.0, 1.0))
        rates = np.clip(rates, SLOWEST, max(1 - slowdown(task.features, vector), SLOWEST))
        if rates.min() == 1:
            return safe
        slow = safe.at_rates(rates)  # Changing pace takes acceleration too.
        seconds = (slow.end_time - slow.start_time) * max(1.01 * haste(task.arm, slow), 1.0)
        return slow.lasting(seconds, slow.start_time)

    def _goal(self, near: Array) -> Array:
        """With continuous joints on the turn that the move ends on, if it sets out `near` [rad]."""
        task = self.task
        if task.reference is None:
            return task.arm.nearest_turn(task.goal, near)
        first = task.reference.positions[0]
        return np.asarray(task.goal + task.arm.nearest_turn(first, near) - first)

    def _as_given(
        self, ends: Ends, weights: Array, previous: Trajectory | None
    ) -> Trajectory | None:
        """A line; or a reference that nothing bends. None if the way is to be searched for."""
        task = self.task
        if task.motion_goal.line:
            plan = self._rest(ends, previous) or line(task.arm, ends)
            faults = self.guard.violations(plan) if plan else ["the joints cannot follow it"]
            if faults:
                raise NoSafePlan(f"There is no straight way to the goal: {faults[0]}.")
            return plan
        if task.reference is None or taught(task, weights).any():
            return None
        plan = rest_of(task.arm, task.reference, ends)
        if plan is None or self.guard.violations(plan):
            return None
        # Its maker chose the room around things, but may not have known of a person.
        clearance = self.guard.clearance
        at_ends = clearance.gaps(plan.positions[[0, -1]], clearance.people).min(axis=1)
        room = np.full(len(clearance), -1.0)
        room[clearance.people] = 0.9 * np.minimum(at_ends, MARGINS["person"])
        return plan if not len(at_ends) or self.guard.leaves(plan, room) else None

    def _in_its_own_time(
        self, ends: Ends, weights: Array, previous: Trajectory | None
    ) -> Trajectory | None:
        """`_search`, with more time for a short move that has to go a long way round."""
        task, plan = self.task, self._search(ends, weights, previous)
        if ends.start or ends.velocity.any() or not task.motion_goal.proportional:
            return plan
        if plan is None and ends.end < AMPLE / 2:
            slower = task.toward(replace(task.motion_goal, duration=AMPLE))
            ample = replace(ends, end=AMPLE)
            plan = Search(slower, self.guard, self.waypoints, ample, weights).afresh()
        elif plan and hand_travel(task.arm, plan.positions) < ROUNDABOUT * task.length + _ASIDE:
            return plan
        if plan is None:
            return None
        least = 1.05 * plan.end_time * haste(task.arm, plan)
        return plan.lasting(max(ends.end, least, time_needed(task.arm, plan.positions)))

    def _grown(self, weights: Weights) -> Planner | None:
        """One that also has the features which feedback has added to an estimate, if any."""
        scene = self.task.scene
        learned = weights.learned if isinstance(weights, LearnedWeights) else {}
        if not (added := {name: learned[name] for name in learned if name not in scene.features}):
            return None
        scene = scene.model_copy(update={"features": scene.features | added})
        return Planner(Task(self.task.arm, scene), self.waypoints)

    def _on_the_same_turn(
        self, time: float, position: Array, previous: Trajectory | None
    ) -> tuple[Array, Trajectory | None]:
        """The goal and `previous`, with the turns of continuous joints counted as in `position`."""
        arm, near = self.task.arm, position
        if previous is not None:
            planned = previous.position(time)
            turns = arm.nearest_turn(planned, position) - planned
            previous = replace(previous, positions=previous.positions + turns)
            near = previous.positions[-1]
        elif (path := self.task.reference) is not None:  # It may turn a joint more than half round.
            near = position + path.positions[-1] - path.position(time)
        near = np.clip(near, arm.lower + np.pi, arm.upper - np.pi)
        return arm.nearest_turn(self.task.goal, near), previous

    def _after_braking(
        self, ends: Ends, weights: Array, previous: Trajectory | None
    ) -> Trajectory | None:
        """Stop as hard as the limits allow, and go on from there with time to spare."""
        seconds = braking_time(self.task.arm, ends.velocity)
        halted = ends
        if seconds > 1e-4:
            stop = ends.position + ends.velocity * seconds / 2
            halted = replace(ends, start=ends.start + seconds, position=stop, velocity=0 * stop)
        halted = self._prolonged(halted, LATE_EFFORT)
        if (halted.start, halted.end) == (ends.start, ends.end):
            return None  # That has been tried.
        plan = self._search(halted, weights, previous)
        if plan is None or plan.velocities is None or halted.start == ends.start:
            return plan
        plan = Trajectory(
            np.append(ends.start, plan.times),
            np.vstack([ends.position, plan.positions]),
            np.vstack([ends.velocity, plan.velocities]),
        )
        return None if self.guard.violations(plan) else plan

    def _search(self, ends: Ends, weights: Array, previous: Trajectory | None) -> Trajectory | None:
        """The best safe optimum: near `previous` if there is one, or else from several starts."""
        search = Search(self.task, self.guard, self.waypoints, ends, weights)
        return (previous and search.near(previous)) or search.afresh(previous)

    def _rest(self, ends: Ends, previous: Trajectory | None) -> Trajectory | None:
        """What is left of `previous`, if it joins the ends and is safe."""
        if previous is None or previous.velocities is None or previous.end_time < ends.start + 1e-6:
            return None
        rest = previous.between(ends.start, previous.end_time)
        misses = (
            rest.positions[0] - ends.position,
            rest.velocity(ends.start) - ends.velocity,
            rest.positions[-1] - ends.goal,
            previous.velocities[-1],
        )
        return None if np.abs(misses).max() > 1e-6 or self.guard.violations(rest) else rest

    def _prolonged(self, ends: Ends, effort: float) -> Ends:
        """`ends`, with enough time for that share of the limits."""
        ends = replace(ends, end=max(ends.end, ends.start + 0.25))
        while not ends.in_time(self.task.arm, self._spline, effort):
            ends = replace(ends, end=ends.start + 1.05 * ends.seconds)
        return ends

    def _checked(self, weights: Weights) -> Array:
        weights = self.task.vector(weights)
        if self._goal_collision:
            raise NoSafePlan(f"The goal is in collision: {self._goal_collision}. Move one of them.")
        return weights

    def _issued(self, plan: Trajectory | None, ends: Ends, weights: Array) -> Trajectory:
        if plan is not None:
            self._planned_for[plan] = weights.copy()
            return plan
        reason = self.guard.collision(np.linspace(ends.position, ends.goal, 100))
        raise NoSafePlan(
            "Found no safe way to the goal"
            + (f"; on the direct one, {reason}. " if reason else " from this state. ")
            + "Clear the way, move the goal or allow more time."
        )
