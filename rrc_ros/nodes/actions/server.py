"""What the executor's actions share: one goal at a time, which ends with a code and a reason."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from rrc_ros.errors import InputError, UnknownFrame, Unreachable
from rrc_ros.geometry.steps import StepError
from rrc_ros.interface.messages import Fields
from rrc_ros.interface.topics import Service
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.frames import Frames
from rrc_ros.nodes.support.interfaces import fill, interface
from rrc_ros.nodes.support.operation import ArmOperation

_FEEDBACK_EVERY = 5  # Of the executor's statuses.


class Outcome(NamedTuple):
    """How a goal ended, and at which step of a task."""

    code: str
    reason: str
    step: int = 0


class Refusal(InputError):
    """Of a goal, with the `code` of its result."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


ARRIVED = Outcome("succeeded", "Arrived.")
CANCELLED = Outcome("cancelled", "Cancelled.")
REPLACED = Outcome("replaced", "Another request replaced this goal.")

Watch = Callable[[], Outcome | None]
"""Gives a goal's outcome, once it has one."""


@dataclass(frozen=True)
class Workplace:
    """What the executor's node lends to its actions.

    Attributes:
        act: Calls a function of the present [s], and sends what comes of it.
        now: The present on the joint states' clock [s].
        settled: Waits for the graph to start, and for MoveIt's newest scene.
    """

    node: RrcNode
    operation: ArmOperation
    frames: Frames
    act: Callable[[Callable[[float], None]], object]
    now: Callable[[], float]
    settled: Callable[[], Awaitable[None]]


class GoalServer(ABC):
    """Every goal is accepted, so that a refusal can give its reason. A new one ends the last."""

    def __init__(self, workplace: Workplace, action: Service) -> None:
        self._place, self._type = workplace, interface(action.type)
        self._operation, self._core = workplace.operation, workplace.operation.core
        self._active: tuple[Any, Watch, Future] | None = None
        self._statuses = 0
        ActionServer(
            workplace.node,
            self._type,
            action.name,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def report(self, status: Any) -> None:
        """Take the executor's newest status, and end the goal if it is over."""
        if self._active is None:
            return
        (goal, watch, _), self._statuses = self._active, self._statuses + 1
        if outcome := watch():
            self._end(outcome)
        elif goal.is_cancel_requested:
            self._end(CANCELLED)
            self._place.act(self._operation.cancel)
        elif self._statuses % _FEEDBACK_EVERY == 0:
            goal.publish_feedback(fill(self._type.Feedback(), self._feedback(status)))

    @abstractmethod
    def _begin(self, request: Any, now: float) -> Watch:
        """Set the arm off, or raise `RrcError` and change nothing."""

    async def _prepare(self, goal: Any) -> None:
        await self._place.settled()

    def _feedback(self, status: Any) -> Fields:
        return {"status": status}

    def _result(self, outcome: Outcome) -> Fields:
        code, reason, _ = outcome
        return {"success": code == "succeeded", "message": reason, "code": code}

    def _watch_move(self) -> Watch:
        """For the goal that the executor has just been given."""
        core = self._core
        order, runs = core.orders, core.runs

        def watch() -> Outcome | None:
            if core.orders != order:
                return REPLACED
            if core.state == "fault":
                return Outcome("unreachable" if core.cause == "no_way" else "fault", core.reason)
            return ARRIVED if core.runs > runs else None

        return watch

    def _watch_steps(self) -> Watch:
        """For the task that the sequencer has just been given."""
        operation, sequencer = self._operation, self._operation.sequencer
        task = operation.tasks

        def watch() -> Outcome | None:
            if operation.tasks != task:
                return REPLACED
            if (result := sequencer.result) is None:
                return None
            if result.code == "cancelled":
                return REPLACED._replace(step=result.step)
            return Outcome(result.code, result.reason, result.step)

        return watch

    def _start(self, now: float) -> Watch:
        self._operation.start(now)
        return self._watch_steps() if self._place.node.task.scene.steps else self._watch_move()

    async def _execute(self, goal: Any) -> Any:
        ended = Future(executor=self._place.node.executor)

        def begin(now: float) -> None:
            watch = self._begin(goal.request, now)
            if self._active:
                self._end(REPLACED)
            self._active = goal, watch, ended

        try:
            await self._prepare(goal)
            if goal.is_cancel_requested:
                outcome = CANCELLED
            else:
                self._place.act(begin)
                outcome = await ended
        except Exception as error:  # No goal may end the node.
            outcome = Outcome(_code(error), self._place.node.explain(error))
        if outcome.code == "succeeded":
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return fill(self._type.Result(), self._result(outcome))

    def _end(self, outcome: Outcome) -> None:
        assert self._active is not None
        ended, self._active = self._active[2], None
        ended.set_result(outcome)


def _code(error: Exception) -> str:
    if isinstance(error, StepError | Refusal):
        return error.code
    if isinstance(error, UnknownFrame):
        return "unknown_frame"
    return "unreachable" if isinstance(error, Unreachable) else "refused"
