"""What people asked of a recorded learner, read back from its topics so as to ask it again."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from rrc_ros.interface import topics
from rrc_ros.interface.messages import Joints, read_feedback

FOLLOWED = (topics.SCENE, topics.BELIEF, topics.UPDATES)


class Operation(NamedTuple):
    """A method of the pipeline, and its argument. `felt` is feedback that the detector gave."""

    name: Literal["give", "felt", "undo", "reset", "freeze", "set_rule", "set_scene"]
    value: Any = None


class OperationReader:
    """Takes the messages of the `FOLLOWED` topics, in the order in which they were recorded."""

    def __init__(self, joints: Joints) -> None:
        self._joints, self._frozen, self._rule = joints, False, ""

    def read(self, topic: str, message: Any) -> list[Operation]:
        """What led to `message`, on the topic of that name."""
        if topic == topics.SCENE.name:
            return [Operation("set_scene", message.json)]
        if topic == topics.BELIEF.name:
            changes = [Operation("freeze", message.frozen)] * (message.frozen != self._frozen)
            changes += [Operation("set_rule", message.rule)] * (message.rule != self._rule)
            self._frozen, self._rule = message.frozen, message.rule
            return changes
        if message.status == "reset":
            return [Operation("reset")]
        if message.status not in ("learned", "restored", "undone"):
            return []
        feedback = read_feedback(message.feedback, self._joints)
        if feedback.source == "scene":
            return []
        if message.status == "undone":
            return [Operation("undo", feedback)]
        felt = message.status == "learned" and feedback.source == "detector"
        given = Operation("felt" if felt else "give", feedback)
        # It was learned, although the news of a freeze may have overtaken it.
        return (
            [Operation("freeze", False), given, Operation("freeze", True)]
            if self._frozen
            else [given]
        )
