"""RViz's interactive markers: a ball that pulls the simulated arm, and buttons that drive it.

It speaks the protocol of the `interactive_markers` package, which machines without ROS lack.
"""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Pose
from std_msgs.msg import Header
from visualization_msgs.msg import (
    InteractiveMarker,
    InteractiveMarkerControl,
    InteractiveMarkerFeedback,
    InteractiveMarkerPose,
    InteractiveMarkerUpdate,
)

from rrc_ros.arrays import Array
from rrc_ros.console.shapes import CUP, PLAN, PUSH, Shape, label, vector
from rrc_ros.interface import topics
from rrc_ros.nodes.rviz.markers import marker, point, xyz
from rrc_ros.nodes.rviz.overlay import RED
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.hand import PointerHand
from rrc_ros.nodes.support.interfaces import QOS, interface

PATIENCE = 1.0
"""RViz reports several times a second during a drag. After this long, it has crashed [s]."""

_INITIALISING = 1.0  # An update this soon after a listing has a slow RViz start over [s].
_BALL_STEP, _BALL_PERIOD = 0.02, 0.5  # [m], [s]
_BUTTONS = {
    "stop": (topics.STOP, RED),
    "resume": (topics.RESUME, CUP),
    "start": (topics.START, PLAN),
}


class Handles:
    """The server. On hardware it offers the stop button alone."""

    def __init__(self, node: RrcNode) -> None:
        self._node, self._hand = node, PointerHand(node)
        self._buttons = {name: node.client(service) for name, (service, _) in _BUTTONS.items()}
        self._simulated, self._sequence, self._q = False, 0, node.task.start
        self._target: Array | None = None
        self._ball = self._at_hand(), 0.0
        self._heard = self._listed = 0.0
        update, listing = topics.HANDLE_UPDATE, topics.GET_HANDLES
        self._updates = node.create_publisher(InteractiveMarkerUpdate, update.name, QOS[update.qos])
        node.listen(topics.HANDLE_FEEDBACK, self._on_feedback)
        node.create_service(interface(listing.type), listing.name, self._list)

    @property
    def watched(self) -> bool:
        """Whether an RViz is connected."""
        return bool(self._updates.get_subscription_count())

    def tick(self, q: Array, simulated: bool) -> None:
        """Keep the ball on the hand of the arm, which is at `q` [rad], and repeat any pull."""
        self._q, offered = q, simulated != self._simulated
        self._simulated = simulated
        if self._target is not None:
            if simulated and self.watched and time.monotonic() - self._heard < PATIENCE:
                arm = self._node.arm
                self._hand.pull(arm.dof - 1, arm.chain.tool[:3, 3], self._target)
            else:
                self._let_go()
        if offered:
            gone = [] if simulated else ["push", "resume", "start"]
            self._update(markers=self._markers(), erases=gone)
        elif simulated and self.watched and time.monotonic() - self._listed > _INITIALISING:
            self._move_ball()

    def _move_ball(self) -> None:
        """Sparingly, since RViz takes one update in a frame, and a slow one would fall behind."""
        (was, then), hand, now = self._ball, self._at_hand(), time.monotonic()
        if np.linalg.norm(hand - was) > _BALL_STEP or now - then > _BALL_PERIOD:
            self._ball = hand, now
            ball = InteractiveMarkerPose(name="push", pose=Pose(position=point(hand)))
            ball.header.frame_id = self._node.arm.base_link
            self._update(poses=[ball])

    def _update(self, **content: Any) -> None:
        self._sequence += 1  # RViz starts over unless it rises by exactly one.
        self._updates.publish(
            InteractiveMarkerUpdate(
                server_id=self._node.get_fully_qualified_name(),
                seq_num=self._sequence,
                type=InteractiveMarkerUpdate.UPDATE,
                **content,
            )
        )

    def _list(self, _: object, response: Any) -> Any:
        self._listed = time.monotonic()
        response.sequence_number, response.markers = self._sequence, self._markers()
        return response

    def _on_feedback(self, feedback: Any) -> None:
        name, event = feedback.marker_name, feedback.event_type
        if name != "stop" and not self._simulated:
            return
        if name in self._buttons and event == InteractiveMarkerFeedback.BUTTON_CLICK:
            self._buttons[name].call_async(self._buttons[name].srv_type.Request())
        elif name == "push" and event == InteractiveMarkerFeedback.MOUSE_UP:
            self._let_go()
        elif name == "push" and event == InteractiveMarkerFeedback.POSE_UPDATE:
            self._target, self._heard = np.array(xyz(feedback.pose.position)), time.monotonic()
        elif name == "push" and event == InteractiveMarkerFeedback.KEEP_ALIVE:
            self._heard = time.monotonic()

    def _let_go(self) -> None:
        self._target = None
        self._hand.let_go()

    def _at_hand(self) -> Array:
        return np.asarray(self._node.arm.poses(self._q).tool_position[0])

    def _markers(self) -> list[InteractiveMarker]:
        height = self._node.task.layout.floor + 0.015
        handles = [
            Shape(name, "cylinder", color, (0.15, 0.15, 0.03), (0.2 * place - 0.14, -0.55, height))
            for place, (name, (_, color)) in enumerate(_BUTTONS.items())
            if self._simulated or name == "stop"
        ]
        if self._simulated:
            handles.append(
                Shape("push", "sphere", PUSH, (0.15, 0.15, 0.15), vector(self._at_hand()))
            )
        return [_handle(shape, self._node.arm.base_link) for shape in handles]


def _handle(shape: Shape, frame: str) -> InteractiveMarker:
    """Its look has no frame of its own, which makes RViz place it relative to the handle."""
    modes, looks = InteractiveMarkerControl, [marker(replace(shape, position=(0.0, 0.0, 0.0)))]
    if shape.name == "push":
        looks[0].color.a = 0.25  # The cup is inside it.
    else:  # RViz's own description is tiny, and floats high above.
        name = label(shape.name, shape.name.capitalize(), (0.0, 0.0, 0.04))
        looks.append(marker(replace(name, size=(0.02, 0.042, 0.042))))
    control = InteractiveMarkerControl(
        name=shape.name,
        interaction_mode=modes.MOVE_3D if shape.name == "push" else modes.BUTTON,
        always_visible=True,
        markers=looks,
    )
    return InteractiveMarker(
        header=Header(frame_id=frame),
        pose=Pose(position=point(shape.position)),
        name=shape.name,
        scale=0.15,
        controls=[control],
    )
