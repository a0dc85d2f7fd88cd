"""The changes of layout that the executor knows of first: a grip, a release, and MoveIt's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import Layout
from rrc_ros.interface import topics
from rrc_ros.nodes.support.base import RrcNode
from rrc_ros.nodes.support.frames import Frames
from rrc_ros.nodes.support.move_group import MoveGroup
from rrc_ros.reward.task import Task


class LayoutKeeper:
    """Applies them at once, and has the learner, which owns the scene, tell the other nodes.

    Args:
        apply: Takes each task that comes into force.

    Attributes:
        move_group: None if MoveIt is not followed.
        missing: Why it cannot be, if it should.
    """

    def __init__(self, node: RrcNode, frames: Frames, apply: Callable[[Task], None]) -> None:
        self._node, self._apply, self._setter = node, apply, node.client(topics.SET_SCENE)
        self._gripped: tuple[Layout, set[str]] | None = None  # Until the learner has it.
        self._changed_from: int | None = None  # The revision that its own task is ahead of.
        self._unsent = False
        self.move_group, self.missing = None, ""
        try:
            if node.parameter("planning_scene", True, "Follow MoveIt's, where one is published."):
                self.move_group = MoveGroup(node, frames)
        except InputError as error:
            self.missing = f"MoveIt's planning scene is not followed. {error}"
        node.follow_scene(self._settle)

    @property
    def revision(self) -> int:
        """The least that the planner's scene must have, for its plans to fit."""
        revision = self._node.scene_revision
        return revision + (revision == self._changed_from)

    @property
    def trouble(self) -> str:
        """Why the layout in force is not known to be whole."""
        return self.move_group.trouble if self.move_group else ""

    def on_grip(self, layout: Layout) -> None:
        """Take the executor's `layout` after a grip or a release."""
        names = {each.held.name for each in (layout, self._node.task.layout) if each.held}
        self._gripped = layout, names & layout.objects.keys()
        self._settle(self._node.task)

    def poll(self) -> None:
        """Look for news from MoveIt, and pass on what is still to be."""
        node = self._node
        if self._changed_from not in (None, node.scene_revision):
            self._changed_from = self._gripped = None
        if self.move_group and self.move_group.poll():
            self._settle(node.task)
        if self._unsent and node.session and self._setter.service_is_ready():
            self._unsent = False
            request = self._setter.srv_type.Request(json=node.task.scene.to_json())
            self._setter.call_async(request).add_done_callback(self._on_answer)

    def _settle(self, task: Task) -> None:
        layout = task.layout
        if self._gripped:
            gripped, names = self._gripped
            objects = layout.objects | {name: gripped.objects[name] for name in names}
            keys = {"objects": objects, "held": gripped.held, "fingers": gripped.fingers}
            layout = layout.model_copy(update=keys)
        if self.move_group and self.move_group.scene:
            try:
                layout = self.move_group.scene.over(layout)
            except InputError as error:
                self.move_group.refuse(error)
        if dict(layout) != dict(task.layout):
            self._node.task = task = task.within(layout)
            self._changed_from, self._unsent = self._node.scene_revision, True
        self._apply(task)

    def _on_answer(self, answer: Any) -> None:
        if not (response := answer.result()).success:
            self._changed_from = None  # The guard still has the true layout, whatever is planned.
            self._node.get_logger().error(f"The learner refuses the layout: {response.message}")
