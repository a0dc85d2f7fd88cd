"""A simulated person beside an arm that makes many moves, who may also walk about."""

from __future__ import annotations

import math

import numpy as np

from rrc_ros.arm.goal import MotionGoal
from rrc_ros.arrays import Array
from rrc_ros.execution.progress import State
from rrc_ros.geometry.layout import Layout
from rrc_ros.planning.planner import NoSafePlan
from rrc_ros.reward.task import Task
from rrc_ros.sim.person import Action, Person
from rrc_ros.tracks import tracked

REACH = 0.85
"""From their body to the arm's hand, on the level, if they lean over [m]."""
RETHINK, RETHINK_TIME = 0.25, 1.0
"""They picture their path anew once they have walked this far [m], and this long has passed [s]."""


class Teacher:
    """Has a `person` judge each move by where it goes, and touch the arm only from within reach.

    They are the first person whom the layout tracks. If it tracks nobody, they can always reach.
    """

    def __init__(self, task: Task, person: Person) -> None:
        self.person, self._task = person, task
        self._goal, self._layout, self._thought = task.motion_goal, task.layout, -math.inf
        self._has_a_way, self._touching = True, False

    def set_task(self, task: Task) -> None:
        """Go on in another scene with the same features."""
        self._task, self._goal, self._layout = task, task.motion_goal, task.layout
        self._think(task)

    def act(
        self, now: float, position: Array, state: State, goal: MotionGoal | None, layout: Layout
    ) -> Action:
        """As `Person.act`, on a move to `goal`, with everyone and everything as in `layout`."""
        if state == "moving" and goal and not goal.teaches:  # It waits, on a line.
            state = "returning"
        if state == "moving" and not self._touching:
            if self._can_reach(position, layout):
                self._keep_up(now, goal or self._goal, layout)
            if not (self._can_reach(position, layout) and self._has_a_way):
                state = "idle"
        action = self.person.act(now, position, state)
        self._touching = bool(action.grips)
        return action

    def _can_reach(self, position: Array, layout: Layout) -> bool:
        people = [layout.objects[name] for name in tracked(layout)]
        if (body := next((each for each in people if each.role == "person"), None)) is None:
            return True
        hand = self._task.arm.poses(position).tool_position[0]
        return bool(math.dist(hand[:2], body.position[:2]) - body.half[:2].max() < REACH)

    def _keep_up(self, now: float, goal: MotionGoal, layout: Layout) -> None:
        """A move that is taken up again from elsewhere is, to them, the same move."""
        before = self._layout.objects
        walked = any(
            name not in before
            or math.dist(before[name].position, layout.objects[name].position) > RETHINK
            for name in tracked(layout)
        )
        same = np.array_equal(goal.end, self._goal.end)
        if not same or (walked and abs(now - self._thought) > RETHINK_TIME):
            self._goal, self._layout, self._thought = self._goal if same else goal, layout, now
            self._think(self._task.within(layout).toward(self._goal))

    def _think(self, task: Task) -> None:
        try:
            self.person.set_task(task)
            self._has_a_way = True
        except NoSafePlan:  # They are in the way themselves.
            self._has_a_way = False
