"""Language: of all known sentences, the person says one. That makes the reading pragmatic."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from rrc_ros.choice.feedback import Feedback, Path
from rrc_ros.choice.feedback_type import FeedbackType
from rrc_ros.choice.world import World
from rrc_ros.errors import InputError


class Language(FeedbackType):
    """`text` is a sentence of the world's vocabulary, in any case and punctuation."""

    kind = "language"
    effort = 8.0
    prompt = "Which sentence says best what you want?"

    def options(self, feedback: Feedback[Path], world: World[Path]) -> Sequence[str]:
        return list(world.vocabulary())

    def ground(self, option: str, feedback: Feedback[Path], world: World[Path]) -> Sequence[Path]:
        return world.vocabulary()[option]

    def chosen(self, feedback: Feedback[Path], options: Sequence[Any]) -> int:
        known, said = [_words(sentence) for sentence in options], _words(feedback.text)
        if said not in known:
            nearest = [options[known.index(near)] for near in get_close_matches(said, known, 3, 0)]
            raise InputError(f"Unknown sentence {feedback.text!r}; the nearest are {nearest}.")
        return known.index(said)


def _words(sentence: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’]", "", sentence.casefold())))
