"""What a sentence refers to: the push that came with it, or the question that it answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.reward.language.words import plain

AFTER_PUSH = 3.0
"""Words this soon after a push belong to it, since speech is recognised late [s]."""

_HELD = 8  # Sentences during one push.
_ORDINALS = ("first", "second", "third", "fourth")
_YES = ("yes", "yeah", "yep", "right", "correct", "exactly", "ok", "okay")
_FILLERS = ("the", "one", "i", "mean", "meant", "please", "my", ",")


class Dialogue:
    """The little that must be remembered between one sentence and the next."""

    def __init__(self) -> None:
        self._push: tuple[Feedback[Trajectory], float] | None = None
        self._held: list[Feedback[Trajectory]] = []
        self._choices: Sequence[str] = ()

    def placed(self, said: Feedback[Trajectory], now: float) -> Feedback[Trajectory]:
        """A sentence with its push, and an answer as the whole sentence that it picks."""
        if said.kind != "language" or said.meaning:
            return said
        said = replace(said, text=self._answered(said.text))
        if self._push is None or said.vector or not 0 <= now - self._push[1] < AFTER_PUSH:
            return said
        return Feedback.language(said.text, self._push[0], id=said.id, source=said.source)

    def hold(self, said: Feedback[Trajectory]) -> None:
        """Keep a sentence until the push that lasts has ended."""
        self._held = [*self._held, said][-_HELD:]

    def released(self) -> list[Feedback[Trajectory]]:
        """The sentences that were held, once."""
        held, self._held = self._held, []
        return held

    def ask(self, choices: Sequence[str]) -> None:
        """Note the sentences that the person has been asked to choose among."""
        self._choices = choices

    def learned(self, feedback: Feedback[Trajectory], now: float) -> None:
        """Note what has been learned from at `now` [s], which closes any question."""
        felt = feedback.kind == "correction" and feedback.source == "detector"
        self._push, self._choices = (feedback, now) if felt else None, ()

    def begin_push(self) -> None:
        """Words from now on are not about the last push."""
        self._push = None

    def _answered(self, text: str) -> str:
        """The choice that "yes", "the second" or "the laptop" picks; otherwise `text`."""
        words = {"person" if w == "me" else w for w in plain(text[:200]).split()} - {*_FILLERS}
        fitting = [
            choice
            for choice, ordinal in zip(self._choices, _ORDINALS, strict=False)
            if words and words - {*_YES} <= {ordinal, *plain(choice).split()}
        ]
        # A word that several share, as "laptop" may be, would pick a direction by chance.
        return fitting[0] if len(fitting) == 1 else text
