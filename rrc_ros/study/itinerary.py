"""A real participant's way through a study, and what their page says of it."""

from __future__ import annotations

from typing import Any, NamedTuple

from rrc_ros.errors import InputError
from rrc_ros.study.design import Block, Design, participant_index


class PlannedTrial(NamedTuple):
    """One trial: the `run`th, from 1, of its `block`, which is the `number`th."""

    number: int
    block: Block
    run: int


class Itinerary:
    """The trials of one participant, in their counterbalanced order.

    Args:
        first_round: Of the blocks, from 1, to go on with a session that was broken off.

    Attributes:
        step: The trial that is running, or ran last.
        ahead: Those still to come.
    """

    def __init__(self, design: Design, participant: str, first_round: int = 1) -> None:
        self._design, self.participant = design, participant.strip()
        self._blocks = design.blocks(participant_index(participant))
        if not 1 <= first_round <= len(self._blocks):
            raise InputError(
                f"The study has the rounds 1 to {len(self._blocks)}, not {first_round}."
            )
        rounds = list(enumerate(self._blocks, start=1))[first_round - 1 :]
        self.ahead = [
            PlannedTrial(*each, run) for each in rounds for run in range(1, design.runs + 1)
        ]
        self.step: PlannedTrial | None = None

    def page(self, marked: bool, finished: bool, simulated: bool) -> dict[str, Any]:
        """What `Page.show_trial` takes. Nothing in it tells the condition.

        Args:
            marked: Whether a trial is open.
            finished: Whether the arm has reached the goal since that began.
        """
        design, step = self._design, self.step
        title, text, button, kinds = "Welcome", design.instructions, "Begin", design.feedback
        if step and marked:
            title = f"Round {step.number} of {len(self._blocks)}, run {step.run} of {design.runs}"
            text += "" if simulated or finished else " The operator starts the arm."
            onward = "Next run" if step.run < design.runs else "Next round"
            button = (onward if self.ahead else "Finish") if finished else ""
            if finished and self.ahead and step.run == design.runs:
                text = "In the next round the arm has forgotten what you taught it."
        elif step and not self.ahead:
            title, text, button = "That was all", "Thank you for taking part.", ""
        page = {"title": title, "text": text, "button": button, "kinds": kinds if marked else ()}
        return page | {"running": marked and not finished}
