"""The action that sends the arm to a goal."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import Executor
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_joints
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.interfaces import fill, interface

_FEEDBACK_EVERY = 5  # Of the executor's statuses.


class GoToServer:
    """Every goal is accepted, so that a refusal can give its reason. A new one ends the last.

    Args:
        act: Calls a function of the present time [s] on the executor's behalf.
        settled: Waits for the graph to start.
    """

    def __init__(
        self,
        node: RrcNode,
        executor: Executor,
        act: Callable[[Callable[[float], None]], object],
        settled: Callable[[], Awaitable[None]],
    ) -> None:
        self._settled = settled
        self._node, self._executor, self._act = node, executor, act
        self._type = interface(topics.GO_TO.type)
        self._goal: Any = None
        self._outcome = Future()
        self._order = self._runs = self._statuses = 0
        ActionServer(
            node,
            self._type,
            topics.GO_TO.name,
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def report(self, status: Any) -> None:
        """Take the executor's newest status, and end the goal if it is over."""
        goal, executor = self._goal, self._executor
        if goal is None:
            return
        self._statuses += 1
        if goal.is_cancel_requested:
            self._end(goal.canceled, "Cancelled.")
            self._act(executor.cancel)
        elif executor.orders != self._order:
            self._end(goal.abort, "Another request replaced this goal.")
        elif executor.runs > self._runs:
            self._end(goal.succeed, "")
        elif executor.state == "fault":
            self._end(goal.abort, executor.reason)
        elif self._statuses % _FEEDBACK_EVERY == 0:
            goal.publish_feedback(self._type.Feedback(status=status))

    async def _execute(self, goal: Any) -> Any:
        await self._settled()
        try:
            self._act(lambda now: self._send(goal.request, now))
        except RrcError as error:
            goal.abort()
            failure = str(error)
        else:
            self._goal, self._outcome = goal, Future(executor=self._node.executor)
            self._order, self._runs = self._executor.orders, self._executor.runs
            failure = await self._outcome
        return fill(self._type.Result(), {"success": not failure, "message": failure or "Arrived."})

    def _send(self, request: Any, now: float) -> None:
        goal = read_joints(request.positions, request.joint_names, self._node.joints)
        if goal.size:
            self._executor.go_to(now, goal)
        else:
            self._executor.start(now)

    def _end(self, mark: Callable[[], None], failure: str) -> None:
        self._goal = None
        mark()
        self._outcome.set_result(failure)
