"""What a sentence refers to: the push that came with it, or the question that it answers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.reward.language.words import plain

AFTER_PUSH = 3.0
"""Words this soon after a push belong to it, since speech is recognised late [s]."""

_OFFER = re.compile(r"(let me|i will|ill|i want to|can i|i can) show you( \w+){0,3}")
_SILENCE = 1.0  # A push of which nothing is heard for this long is over [s].
_HELD = 8  # Sentences during one push.
_ORDINALS = ("first", "second", "third", "fourth")
_YES = ("yes", "yeah", "yep", "right", "correct", "exactly", "ok", "okay")
_FILLERS = ("the", "one", "i", "mean", "meant", "please", "my", ",")


class Dialogue:
    """The little that must be remembered between one sentence and the next."""

    def __init__(self) -> None:
        self._push: tuple[Feedback[Trajectory], float] | None = None
        self.held: list[Feedback[Trajectory]] = []
        self._felt: float | None = None
        self._choices: Sequence[str] = ()

    def placed(self, said: Feedback[Trajectory], now: float) -> Feedback[Trajectory]:
        """A sentence with its push, and an answer as the whole sentence that it picks."""
        if said.kind != "language" or said.meaning:
            return said
        if _OFFER.fullmatch(plain(said.text[:200])):
            return replace(said, kind="trace", text="")
        said = replace(said, text=self._answered(said.text))
        if self._push is None or said.vector:
            return said
        if not (0 <= now - self._push[1] < AFTER_PUSH or said.text in self._choices):
            return said
        return Feedback.language(said.text, self._push[0], id=said.id, source=said.source)

    def hold(self, said: Feedback[Trajectory]) -> None:
        """Keep a sentence until the push that lasts has ended."""
        self.held = [*self.held, said][-_HELD:]

    def released(self, now: float) -> list[Feedback[Trajectory]]:
        """The sentences that were held, once, if the push has ended by `now` [s]."""
        if self.pushing(now):
            return []
        held, self.held = self.held, []
        return held

    def ask(self, choices: Sequence[str]) -> None:
        """Note the sentences that the person has been asked to choose among."""
        self._choices = choices

    def learned(self, feedback: Feedback[Trajectory], now: float) -> None:
        """Note what has been learned from at `now` [s], which closes any question."""
        if feedback.source == "learner":  # A feature that a push has led to.
            return
        felt = feedback.kind == "correction" and feedback.source == "detector"
        self._push, self._choices = (feedback, now) if felt else None, ()

    def feel(self, stamp: float, begins: bool) -> None:
        """Note news of a push at `stamp` [s]. Words are then no longer about the one before."""
        if begins or self._felt is not None:
            self._push, self._felt = None, stamp

    def end_push(self) -> None:
        """Note that the push has been read."""
        self._felt = None

    def pushing(self, now: float) -> bool:
        """Whether a push lasts at `now` [s]."""
        return self._felt is not None and abs(now - self._felt) < _SILENCE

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
