"""A scene's past as feedback."""

from __future__ import annotations

from typing import Any
from zlib import crc32

from rrc_ros.choice.evidence import Evidence
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.types.initial_state import InitialState
from rrc_ros.reward.past.evidence import PastLikelihood
from rrc_ros.reward.scene import Scene


class ArmInitialState(InitialState):
    """The state is that of the feedback's scene, and it is read by simulating the past."""

    def evidence(self, feedback: Feedback[Any], world: Any) -> Evidence:
        return PastLikelihood(world.task)


def scene_past(scene: Scene) -> Feedback[Any]:
    """The feedback that `scene` holds. Its id is the same in every run."""
    name = f"past-{crc32(repr(scene.past).encode()):08x}"
    return Feedback(InitialState.kind, id=name, source="scene", scene=scene.to_json())


def past_id(feedback: Feedback[Any]) -> str:
    """The same for all that tell of the same reaches, however things have moved since."""
    if feedback.kind != InitialState.kind:
        return feedback.id
    return scene_past(Scene.from_json(feedback.scene)).id
