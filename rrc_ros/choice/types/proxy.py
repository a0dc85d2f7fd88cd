"""Proxy reward: of all rewards, a designer writes one that behaves well in this scene."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType
from rrc_ros.choice.world import World
from rrc_ros.errors import InputError


class Proxy(FeedbackType):
    """`values` holds the written weights by feature; those left out are zero."""

    kind = "proxy"

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[Array]:
        if unknown := sorted(set(feedback.values) - set(world.names)):
            raise InputError(f"No feature {unknown[0]!r}; choose from {list(world.names)}.")
        if not feedback.values:
            return list(world.proxies())
        written = np.array([feedback.values.get(name, 0.0) for name in world.names], dtype=float)
        return [written, *(other for other in world.proxies() if (other != written).any())]

    def ground(self, option: Array, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return [world.best(option)]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        if not feedback.values:
            raise InputError("A proxy reward needs at least one weight, in `values`.")
        return 0
