"""The feedback types that a learner knows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from rrc_ros.choice.evidence import Evidence
from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType
from rrc_ros.choice.types.comparison import Comparison
from rrc_ros.choice.types.correction import Correction
from rrc_ros.choice.types.credit import Credit
from rrc_ros.choice.types.demonstration import Demonstration
from rrc_ros.choice.types.improvement import Improvement
from rrc_ros.choice.types.initial_state import InitialState
from rrc_ros.choice.types.language import Language
from rrc_ros.choice.types.meta import META, META_RATIONALITY, MetaChoice
from rrc_ros.choice.types.off import Off
from rrc_ros.choice.types.proxy import Proxy
from rrc_ros.choice.types.reward import RewardOrPunishment
from rrc_ros.choice.world import World
from rrc_ros.errors import InputError

MAX_TEXT = 1000
"""Characters in a sentence."""

_SHIPPED = (
    Comparison(),
    Demonstration(),
    Correction(),
    Improvement(),
    Off(),
    Language(),
    Proxy(),
    RewardOrPunishment(),
    InitialState(),
    Credit(),
)


class Catalogue:
    """The shipped types, and `extra` ones that join them or replace those of the same kind."""

    def __init__(self, extra: Iterable[FeedbackType] = ()) -> None:
        self.types = {each.kind: each for each in (*_SHIPPED, *extra)}

    def __getitem__(self, kind: str) -> FeedbackType:
        if kind not in self.types:
            raise InputError(f"No feedback of kind {kind!r}; choose from {list(self.types)}.")
        return self.types[kind]

    @property
    def rationality(self) -> dict[str, float]:
        """The prior median of each kind's beta [1/cost], and of each trait."""
        betas = {kind: each.rationality for kind, each in self.types.items()}
        traits = {trait: 1.0 for each in self.types.values() for trait in each.traits}
        return {META: META_RATIONALITY} | betas | traits

    def evidence(self, feedback: Feedback[Path], world: World[Path]) -> Evidence:
        """The likelihood of `feedback`, with that of its type where the person had a choice."""
        numbers = [feedback.at, feedback.time, *feedback.vector, *feedback.torque]
        if not np.isfinite([*numbers, *feedback.values.values()]).all():
            raise InputError(f"The {feedback.kind} feedback holds NaN or infinity.")
        if len(feedback.text) > MAX_TEXT:
            raise InputError(f"The feedback's text is longer than {MAX_TEXT} characters.")
        within = self[feedback.kind].evidence(feedback, world)
        if not feedback.available:
            return within
        situation = replace(feedback, paths=(), vector=(), text="", values={})
        menus = {
            kind: self[kind].gains(feedback if kind == feedback.kind else situation, world)
            for kind in (feedback.kind, *feedback.available)
        }
        return MetaChoice(within, menus)
