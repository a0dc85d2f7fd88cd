"""A researcher's own simulated person: the class that they write, and how it takes hold."""

from __future__ import annotations

from copy import deepcopy
from typing import Any, Literal, NamedTuple

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.execution.progress import State
from rrc_ros.planning.planner import Planner
from rrc_ros.plugins import Plugin, blaming, load_class
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import MAX_FORCE, Grip
from rrc_ros.sim.person import REST, Action, Person
from rrc_ros.sim.touches import Way
from rrc_ros.teaching.rule_names import is_own, split_rule

FAILED = "Your person failed"
_LEAD = 1.0  # A hand that aims this far ahead [m] always pulls with all its force.


class View(NamedTuple):
    """What a person sees of the moving arm. Places are in the base frame.

    Attributes:
        time: [s]
        progress: From 0 at the start to 1 at the goal.
        hand, wanted_hand: Where the tool is, and the nearest place on their own path [m]; (3,).
        joints, wanted_joints: The same, of the joints [rad]; shape (joints,).
    """

    time: float
    progress: float
    hand: Array
    wanted_hand: Array
    joints: Array
    wanted_joints: Array


class SimulatedPerson(Plugin):
    """Subclass it, and write `push`. Class attributes are its options.

    Attributes:
        task: The arm and the scene.
        random: Seeded; draw only from this.
        weights: What they want, shape (features,). Assign others for a change of mind.
    """

    task: Task
    random: np.random.Generator
    weights: Array

    def start(self) -> None:
        """Set up anything else that you keep. `task`, `random` and `weights` are there."""

    def push(self, view: View) -> Array | Literal["stop"] | None:
        """A force on the tool [N], shape (3,); "stop" for the button; or None to let go.

        It is called fifty times a second while the arm is at its task.
        """
        raise NotImplementedError("write its `push` method")


class OwnPerson(Person):
    """Gives a `SimulatedPerson` a hand, and resumes the arm after any stop."""

    def __init__(self, task: Task, weights: Array, given: SimulatedPerson, seed: int = 0) -> None:
        self._own, self.pushes = deepcopy(given), 0
        self._own.task, self._own.weights = task, weights.copy()
        self._own.random = np.random.default_rng([seed, 1])
        self._pushing, self._resumes, self._last = False, np.inf, task.start
        with blaming(FAILED):
            self._own.start()
            self.change_mind(task.vector(self._own.weights))

    def change_mind(self, weights: Array) -> None:
        self.weights, self._own.weights = weights.copy(), weights.copy()
        self.set_task(self._own.task)

    def set_task(self, task: Task) -> None:
        self._own.task, self._way = task, Way(task.arm, Planner(task).plan(self.weights))

    def act(self, now: float, position: Array, state: State) -> Action:
        self._last = position = self._own.task.arm.nearest_turn(position, self._last)
        with blaming(FAILED):
            action = self._decision(now, position) if state == "moving" else Action()
        self.pushes += action.button == "stop" or (self._pushing and not action.grips)
        self._pushing = bool(action.grips)
        self._resumes = min(self._resumes, now + REST) if state == "stopped" else np.inf
        if now < self._resumes:
            return action
        self._resumes = np.inf
        return Action(button="resume")

    def _decision(self, now: float, position: Array) -> Action:
        task, poses, here = self._own.task, self._way.poses, self._way.nearest(position)
        arm, hand = task.arm, task.arm.poses(position).tool_position[0]
        places = hand, poses.tool_position[here], position, poses.q[here]
        wish = self._own.push(View(now, here / len(poses.q), *map(np.array, places)))
        if not np.array_equal(weights := task.vector(self._own.weights), self.weights):
            self.change_mind(weights)
        if wish is None or (isinstance(wish, str) and wish == "stop"):
            return Action(button=wish)
        force = np.asarray(wish, dtype=float)
        if force.shape != (3,) or not (size := float(np.linalg.norm(force))) <= MAX_FORCE:
            raise InputError(f"Its `push` must give three numbers, of up to {MAX_FORCE:g} N.")
        if not size:
            return Action()
        point, target = arm.chain.tool[:3, 3], hand + _LEAD * force / size
        return Action((Grip(arm.dof - 1, tuple(point), tuple(target), size),))


def make_person(task: Task, weights: Array, style: Any, seed: int = 0) -> Person:
    """Someone who wants `weights`, shape (features,).

    Args:
        style: A shipped one; or your own `SimulatedPerson`, as `file.py:Class`, a class or an
            object. A name may end in options, as a rule's does.
    """
    options: dict[str, Any] = {}
    if isinstance(style, str) and is_own(style):
        name, options = split_rule(style)
        style = load_class(name, SimulatedPerson)
    if isinstance(style, type) and issubclass(style, SimulatedPerson):
        with blaming(FAILED):
            style = style(**options)
    if isinstance(style, SimulatedPerson):
        return OwnPerson(task, weights, style, seed)
    return Person(task, weights, style, seed)
