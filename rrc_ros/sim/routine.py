"""What a simulated lesson is about and when it ends, with or without ROS."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rrc_ros.errors import InputError, RrcError
from rrc_ros.settings import parse_weights

if TYPE_CHECKING:
    from rrc_ros.arrays import Array
    from rrc_ros.geometry.steps import Step
    from rrc_ros.reward.task import Task
    from rrc_ros.sim.person import Person

WANTS = "laptop=8,cup=3"
"""The simulated person's weights, unless others are given."""

WANTS_IN = {"kitchen": "counter=-6,stove=4,cup=3"}
"""What they are in the shipped scenes that have no laptop."""

RUNS = 3
"""How often it repeats the task, at most. A run that the person leaves alone is the last."""

PATIENCE = 10.0
"""A run that takes this many times the task's duration is stuck."""

MAX_FAULTS = 5
"""How often the arm is resumed from a hold, as an operator would, before the lesson fails."""

RESUME_PATIENCE = 10.0
"""For a fault to be over [s]."""

STEP_PATIENCE = 30.0
"""A task of several steps is stuck once each has had this long, beyond its stated time [s]."""


class Situation(NamedTuple):
    """What an operator sees: the executor's status, and how many pushes and stops there were.

    Attributes:
        runs: Of the whole task, with all its steps.
        failure: Why the last task of several steps ended early, if it did.
    """

    state: str = ""
    reason: str = ""
    runs: int = 0
    touched: bool = False
    touches: int = 0
    cause: str = ""
    failure: str = ""

    @property
    def stuck(self) -> bool:
        """In a hold that no person asked for, and so none will end."""
        return self.state == "fault" or (self.cause == "object" and not self.touched)


class Operator(ABC):
    """Sends the arm off for as long as the person has something to say, and resumes it."""

    task: Task
    person: Person | None = None
    _faults, _under_way = 0, False
    _last_news = 0.02  # For the last push to become a lesson [s].

    def teach(self, runs: int = RUNS, pushes: int | None = None) -> None:
        """Repeat the task until the person leaves a run alone, or `runs` times.

        Args:
            pushes: End at once when the `person` has finished so many in all. Teaching may then
                go on from there.
        """

        def enough() -> bool:
            return bool(self.person and pushes is not None and self.person.pushes >= pushes)

        for _ in range(runs):
            before, whole = self._situation().touches, not self._under_way
            self.run(enough)
            left_alone = whole and self._situation().touches == before
            if enough() or left_alone or not self._has_time():
                return

    def run(self, enough: Callable[[], bool] = lambda: False) -> None:
        """Go on to the goal, from the start if at rest, or until that is `enough`.

        Raises `RrcError` if the arm cannot get there.
        """
        see, patience = self._situation, self._patience(self.task.scene.steps)
        runs = see().runs
        if not self._under_way:
            self.start()
        self._see_through(lambda: see().runs > runs or see().failure or enough(), patience)
        if failure := see().failure:
            raise RrcError(f"The task has failed. {failure}")
        self._await(lambda: not see().touched, patience, "come free")
        self._let_pass(self._last_news)
        self._under_way = see().runs == runs

    @abstractmethod
    def start(self) -> None:
        """Set the arm off."""

    @abstractmethod
    def _situation(self) -> Situation: ...

    @abstractmethod
    def _let_pass(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Wait for so long, or less. Returns whether `until` came true."""

    @abstractmethod
    def _resume(self) -> bool:
        """Whether the arm could be resumed."""

    def _has_time(self) -> bool:
        return True

    def _patience(self, steps: Sequence[Step]) -> float:
        """For a run of these `steps`, or with none for the task's one move [s]."""
        if not steps:
            return PATIENCE * max(self.task.duration, 3.0)
        return sum(STEP_PATIENCE + (s.wait or 0) + PATIENCE * (s.duration or 0) for s in steps)

    def _see_through(self, over: Callable[[], object], patience: float) -> None:
        """Wait until it is `over`, and resume the arm whenever it is stuck."""
        see = self._situation
        while not over():
            self._await(lambda: over() or see().stuck, patience, "arrive")
            if see().stuck and not see().failure:
                self._faults += 1
                if self._faults > MAX_FAULTS:
                    raise RrcError(f"The arm keeps halting: {see().reason}")
                self._get_going()

    def _get_going(self) -> None:
        """Resume the arm as soon as it can be, unless the person is quicker."""

        def goes() -> bool:
            return self._situation().state not in ("stopped", "paused", "fault") or self._resume()

        self._await(goes, RESUME_PATIENCE, "resume")

    def _await(self, done: Callable[[], object], seconds: float, what: str) -> None:
        if not self._let_pass(seconds, done):
            state, reason, *_ = self._situation()
            status = f" It is {state}. {reason}" if state else ""
            raise RrcError(f"The arm did not {what} in {seconds:g} s.{status}".strip())


def usual_wants(scene_name: str) -> str:
    """What the simulated person wants in the scene of that name, unless they are told."""
    return WANTS_IN.get(scene_name, WANTS)


def hidden_weights(task: Task, wants: str) -> Array:
    """The simulated person's weights, shape (features,), from text such as `WANTS`."""
    named = parse_weights(wants)
    try:
        return task.weights(named)
    except InputError as error:
        remedy = f"The simulated person wants {wants}; give them other `wants`."
        raise InputError(f"{error} {remedy}") from error
