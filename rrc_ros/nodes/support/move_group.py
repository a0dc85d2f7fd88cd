"""MoveIt's planning scene, where `moveit_msgs` is installed and `move_group` runs."""

from __future__ import annotations

import math
import time
from typing import Any

from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.interface.planning_scene import PlanningScene
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.frames import Frames

_PATIENCE = 2.0  # For `move_group` to answer [s].
_RETRY = 1.0  # Between tries at a scene that could not be read, whose frame may yet come [s].


class MoveGroup:
    """Asks for the whole scene when `move_group` appears, and follows its changes.

    Raises `InputError` if `moveit_msgs` is not installed.

    Attributes:
        scene: The last that could be read; None before the first.
        trouble: Why the newest could not. The arm must not move among things that it cannot see.
    """

    def __init__(self, node: RrcNode, frames: Frames) -> None:
        self._node, self._frames, self._mirror = node, frames, PlanningScene(node.arm)
        self._changes = node.inbox(topics.PLANNING_SCENE)
        self._client = node.client(topics.GET_PLANNING_SCENE)
        self._answer: Any = None
        self._known = self._news = False
        self._tried = -math.inf
        self.scene: PlanningScene | None = None
        self.trouble = ""

    def poll(self) -> bool:
        """Take what has come, and return whether `scene` has changed."""
        for message in self._changes:
            changed = self._mirror.update(message)
            self._news |= changed or self.scene is None
            if changed and self._answer:  # That answer may be older than this.
                self._ask()
        if self._answer and self._answer.done():
            self._news |= self._mirror.update(self._answer.result().scene) or self.scene is None
            self._answer = None
        if (there := self._client.service_is_ready()) and not self._known:
            self._ask()
        self._known = there
        if not (self._news or (self.trouble and time.monotonic() - self._tried > _RETRY)):
            return False
        self._news, self._tried = False, time.monotonic()
        try:
            self._mirror.read(lambda frame: self._frames.locate(frame).pose)
        except InputError as error:
            self.refuse(error)
            return False
        self.scene, self.trouble = self._mirror, ""
        return True

    def refuse(self, error: InputError) -> None:
        """Take note that the scene cannot be followed."""
        self.trouble = (
            f"MoveIt's planning scene cannot be followed: {str(error).rstrip('.')}. "
            "Mend it, or set `planning_scene` to false."
        )

    async def refresh(self) -> None:
        """Catch up, since MoveIt publishes a change later than it plans with it."""
        if self._known:
            self._ask()
            await self._node.until(lambda: self._answer is None, _PATIENCE)

    def _ask(self) -> None:
        if self._answer and not self._answer.done():
            self._client.remove_pending_request(self._answer)
        self._answer = self._client.call_async(self._client.srv_type.Request())
