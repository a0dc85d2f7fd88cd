"""The action through which MoveIt, and most other programs, move an arm."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rrc_ros.arm.reference import MOST_WAYPOINTS, following
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import InputError, RrcError
from rrc_ros.execution.set_point import Command
from rrc_ros.interface import topics
from rrc_ros.interface.messages import Fields, joint_order, read_command, read_time
from rrc_ros.nodes.actions.server import ARRIVED, GoalServer, Outcome, Refusal, Watch, Workplace
from rrc_ros.planning.requests import NEAR_START

_ERROR_CODES = {
    "succeeded": 0,
    "cancelled": 0,  # As the standard controller has it. The goal's own status tells.
    "invalid_joints": -2,
    "too_late": -3,
    "fault": -4,
    "missed": -5,
}
_INVALID_GOAL = -1
_LATEST_START = 60.0  # A stamp that is further ahead is on another clock [s].
_SETTLING = 1.0  # For the arm to come within the goal's tolerances, unless it gives longer [s].


class FollowTrajectoryServer(GoalServer):
    """Follows the path, yields, learns, and bends the rest.

    Path tolerances do not apply, since leaving the path is the point. Raises `InputError` if
    `control_msgs` is not installed.
    """

    def __init__(self, workplace: Workplace) -> None:
        super().__init__(workplace, topics.FOLLOW_TRAJECTORY)
        self._joints = workplace.node.joints

    async def _prepare(self, goal: Any) -> None:
        await super()._prepare(goal)
        due, now = read_time(goal.request.trajectory.header.stamp), self._place.now
        if due > now() + _LATEST_START:
            raise InputError(f"It is stamped {due - now():.0f} s ahead; see to the sender's clock.")
        if due > now():
            core, order = self._core, self._core.orders
            await self._place.node.until(
                lambda: now() >= due or goal.is_cancel_requested, 10 * _LATEST_START
            )
            if core.orders != order:
                raise RrcError("Another request came before this one was due.")

    def _begin(self, request: Any, now: float) -> Watch:
        core, given = self._core, request.trajectory
        try:
            joint_order(given.joint_names or [""], self._joints)
        except InputError as error:
            raise Refusal("invalid_joints", str(error)) from error
        if not 0 < len(given.points) <= MOST_WAYPOINTS:
            raise InputError(f"Give the trajectory 1 to {MOST_WAYPOINTS} points.")
        command = read_command(given, self._joints)
        if 0 < command.start < now - command.times[-1] and command.times[-1] > 0:
            raise Refusal("too_late", "By its stamp, the trajectory has ended already.")
        core.check_free(now)
        goal = following(core.arm, self._from_here(command))
        core.carry_out(now, goal)
        return self._watch_arrival(request, goal.end)

    def _from_here(self, command: Command) -> Trajectory:
        """As a controller takes it: before its first point comes where the arm is."""
        stream, arm = self._core.stream, self._core.arm
        assert stream is not None
        _, times, positions, velocities = command
        # Its planner saw where the arm is, and a yielding arm is not quite at its set point.
        places = [
            arm.nearest_turn(q, positions[0]) for q in (stream.rest.position, stream.beat.position)
        ]
        if times[0] == 0:
            if (apart := np.abs(np.array(places) - positions[0]).max(axis=1).min()) > NEAR_START:
                raise InputError(f"The trajectory begins {apart:.2f} rad from where the arm is.")
            if len(times) == 1:  # What MoveIt plans for a goal at which the arm is.
                return Trajectory(np.array([0.0, _SETTLING]), np.array([places[0], positions[0]]))
            return Trajectory(times, positions, velocities if velocities.size else None)
        speeds = np.vstack([0 * places[0], velocities]) if velocities.size else None
        return Trajectory(np.append(0.0, times), np.vstack([places[0], positions]), speeds)

    def _watch_arrival(self, request: Any, end: Array) -> Watch:
        core, moved, deadline = self._core, self._watch_move(), math.inf
        allowed = {each.name: each.position for each in request.goal_tolerance if each.position > 0}
        patience = max(read_time(request.goal_time_tolerance), _SETTLING)

        def watch() -> Outcome | None:
            nonlocal deadline
            if (outcome := moved()) != ARRIVED:
                if outcome and outcome.code != "replaced":  # Its sender will have other plans.
                    core.cancel(self._place.now())
                return outcome
            assert core.stream is not None
            errors = np.abs(core.arm.nearest_turn(core.stream.beat.position, end) - end)
            for name, error in zip(self._joints, errors, strict=True):
                if error > allowed.get(name, math.inf):
                    deadline = min(deadline, self._place.now() + patience)
                    missed = Outcome("missed", f"{name} has ended {error:.3f} rad from its goal.")
                    return missed if self._place.now() > deadline else None
            return ARRIVED

        return watch

    def _feedback(self, status: Any) -> Fields:
        assert self._core.stream is not None
        beat, desired = self._core.stream.beat, np.array(status.set_point)
        actual = self._core.arm.nearest_turn(beat.position, desired)
        return {
            "header": status.header,
            "joint_names": list(self._joints),
            "desired": {"positions": desired.tolist()},
            "actual": {"positions": actual.tolist(), "velocities": beat.velocity.tolist()},
            "error": {"positions": (desired - actual).tolist()},
        }

    def _result(self, outcome: Outcome) -> Fields:
        code = _ERROR_CODES.get(outcome.code, _INVALID_GOAL)
        return {"error_code": code, "error_string": outcome.reason}
