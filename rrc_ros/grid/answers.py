"""Turning a person's choice into feedback, for simulated people."""

from dataclasses import replace
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.world import World


def answer(situation: Feedback[Path], option: Any, world: World[Path]) -> Feedback[Path]:
    """The feedback that says: in this `situation`, of the type's options, I choose `option`."""
    match situation.kind:
        case "comparison":
            first, second = situation.paths
            return replace(situation, paths=(option, second if option == first else first))
        case "demonstration" | "improvement":
            return replace(situation, paths=(option,))
        case "correction":
            return replace(situation, vector=option)
        case "proxy":
            return replace(situation, values=dict(zip(world.names, option.tolist(), strict=True)))
        case "credit":
            return replace(situation, at=option)
    return replace(situation, text=option)
