"""rrc's own actions: one move, and a task of steps."""

from __future__ import annotations

from typing import Any

import numpy as np

from rrc_ros.arm.goal import move
from rrc_ros.errors import InputError, UnknownFrame
from rrc_ros.geometry.places import HandPose, configuration, frame_named, in_base
from rrc_ros.geometry.steps import Step, read_steps
from rrc_ros.interface import topics
from rrc_ros.interface.frames import pose_numbers
from rrc_ros.interface.messages import Fields, read_joints
from rrc_ros.nodes.actions.server import GoalServer, Outcome, Watch, Workplace
from rrc_ros.settings import parse_yaml

_OLDEST_FRAME = 2.0  # One that TF last gave longer ago is no longer known [s].


class GoToServer(GoalServer):
    """`go_to`."""

    def __init__(self, workplace: Workplace) -> None:
        super().__init__(workplace, topics.GO_TO)

    def _begin(self, request: Any, now: float) -> Watch:
        core, place = self._core, self._place
        angles = read_joints(request.positions, request.joint_names, place.node.joints)
        frame, pose = request.pose.header.frame_id, request.pose.pose
        position, turn = pose_numbers(pose.position, pose.orientation)
        if not frame and any(position):
            raise UnknownFrame(f"The pose names no frame; the base's is {core.arm.base_link}.")
        if frame and angles.size:
            raise InputError("Give `positions` or a `pose`, not both.")
        if not (frame or angles.size):
            return self._start(now)
        core.check_free(now)
        assert core.stream is not None
        target: object = tuple(angles.tolist())
        if frame:
            target = {
                "hand": position,
                "orientation": None if request.upright else turn,
                "frame": frame,
            }
        (step,) = read_steps([{"move": target, "duration": request.duration or None}], "The goal")
        goal = in_known_frame(place, step).move
        assert isinstance(goal, tuple | HandPose)
        end = configuration(core.arm, core.layout, goal, here := core.stream.rest.position)
        core.carry_out(now, move(core.arm, here, end, step.duration))
        return self._watch_move()


class RunTaskServer(GoalServer):
    """`run_task`."""

    def __init__(self, workplace: Workplace) -> None:
        super().__init__(workplace, topics.RUN_TASK)

    def _begin(self, request: Any, now: float) -> Watch:
        if not request.steps.strip():
            return self._start(now)
        written = parse_yaml(request.steps.encode(), "The steps")
        if isinstance(written, dict) and list(written) == ["steps"]:
            written = written["steps"]
        if not (isinstance(written, list) and written):
            raise InputError("Give the steps as a list, such as [{move: {hand: [0.4, 0, 0.4]}}].")
        self._operation.run(
            now, [in_known_frame(self._place, step) for step in read_steps(written)]
        )
        return self._watch_steps()

    def _feedback(self, status: Any) -> Fields:
        return {"status": status, "step": self._operation.sequencer.index}

    def _result(self, outcome: Outcome) -> Fields:
        step = self._operation.sequencer.index if outcome.code == "cancelled" else outcome.step
        return super()._result(outcome) | {"step": step}


def in_known_frame(workplace: Workplace, step: Step) -> Step:
    """`step`; with its pose in the base frame if only TF knows its own, as that is now."""
    core, place = workplace.operation.core, step.place
    if not isinstance(place, HandPose):
        return step
    try:
        frame_named(core.arm, core.layout, place.frame, np.array(core.arm.profile.home))
    except UnknownFrame as unknown:
        try:
            frame, stamp = workplace.frames.locate(place.frame)
        except UnknownFrame as error:
            raise UnknownFrame(f"{unknown} {error}") from error
        if 0 < stamp < workplace.now() - _OLDEST_FRAME:
            raise UnknownFrame(
                f"TF has not given {place.frame!r} for over {_OLDEST_FRAME:g} s."
            ) from None
        return step.model_copy(update={step.verb: in_base(core.arm, place, frame.homogeneous)})
    return step
