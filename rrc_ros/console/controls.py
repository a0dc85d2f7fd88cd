"""The panel's controls: every way to teach but a push, and the robot's questions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import viser

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.choice.queries import Question
from rrc_ros.console.chart import SAY_HTML, choices_html, heading_html
from rrc_ros.console.drawing import draw_path
from rrc_ros.console.link import Relay, Robot
from rrc_ros.console.rehearsal import OPTIONS, Rehearsal
from rrc_ros.console.shapes import CUP
from rrc_ros.console.stage import Stage
from rrc_ros.reward.task import Task
from rrc_ros.reward.world import SEGMENT
from rrc_ros.teaching.worlds import arm_world

VERDICTS = {"Thumbs up": "+1", "Thumbs down": "-1"}
UNSAID = "choose a sentence"


class Controls:
    """While a question is open, only the controls that answer it are shown."""

    def __init__(
        self, server: viser.ViserServer, task: Task, robot: Robot, relay: Relay, stage: Stage
    ) -> None:
        gui, self._robot, self._stage = server.gui, robot, stage
        self.rehearsal = Rehearsal(server.scene, stage, task.arm)
        self._task = self._run_task = task
        self._run: Trajectory | None = None
        self._question: Question[Trajectory] | None = None
        self._simulated = self._guiding = self._awaited = False
        self._only: Sequence[str] | None = None

        def button(text: str, action: Callable[[], None], **look: Any) -> viser.GuiButtonHandle:
            handle = gui.add_button(text, **look)
            handle.on_click(relay.handler(lambda _: action()))
            return handle

        self._heading = gui.add_html("")
        prefer = [
            button(f"I prefer {name}", partial(self._prefer, index), color=color)
            for index, (name, color) in enumerate(OPTIONS.items())
        ]
        self._thumbs = gui.add_button_group("Last run", list(VERDICTS))
        self._thumbs.on_click(relay.handler(lambda _: self._judge(self._thumbs.value)))
        words, self._choices = gui.add_html(SAY_HTML), gui.add_html("")
        self._sentence: viser.GuiDropdownHandle[str] = gui.add_dropdown("Or pick", [UNSAID])
        self._sentence.on_update(relay.handler(lambda _: self._pick_sentence()))
        self._rejections = gui.add_html("")
        self._part = gui.add_slider("Part from (%)", 0, round(100 * (1 - SEGMENT)), 10, 0)
        self._part.on_update(relay.handler(lambda _: self._mark_part()))
        self._credit = button("This part was best", self._pick_part)
        self._guide = button("", self._toggle_guiding, icon=viser.Icon.HAND_GRAB)
        self._ask = gui.add_button_group("Ask me", ["Best question", "A or B"])
        self._ask.on_click(relay.handler(lambda _: self._request(self._ask.value == "A or B")))
        self._skip = button("Skip this question", lambda: self.pose(None), color="gray")
        self._controls: dict[str, Sequence[Any]] = {
            "comparison": prefer,
            "reward": [self._thumbs],
            "language": [words, self._choices, self._sentence, self._rejections],
            "credit": [self._part, self._credit],
            "demonstration": [self._guide],
        }
        self._refresh()

    def set_task(self, task: Task) -> None:
        """Offer the sentences of `task`. A question about another layout is void."""
        self._task = task
        self._sentence.options = [UNSAID, *dict.fromkeys(arm_world(task).sentences())]
        learned = [name for name, entry in task.scene.features.items() if entry.learned]
        self._rejections.content = choices_html("", [f"reject {name}" for name in learned])
        self.pose(None)

    def offer(self, prompt: str, sentences: Sequence[str]) -> None:
        """Ask which of the `sentences` the person meant."""
        self._choices.content = choices_html(prompt, sentences)

    def say(self, sentence: str) -> None:
        """Pass on the person's own words. They are about the run of an open question, if any."""
        question = self._question
        if sentence.strip() and self._sentence.visible:
            self.offer("", ())
            self._give("language", text=sentence, plan=question and question.plan)

    def set_run(self, run: Trajectory | None, task: Task) -> None:
        """Offer the run that has just ended for judging. It was one of `task`."""
        self._run, self._run_task = run, task
        self._refresh()

    def follow(self, simulated: bool, guiding: bool, awaited: bool) -> None:
        """Note what the arm is and does, and whether a demonstration is `awaited`."""
        if (simulated, guiding, awaited) != (self._simulated, self._guiding, self._awaited):
            self._simulated, self._guiding, self._awaited = simulated, guiding, awaited
            self._refresh()

    def restrict(self, kinds: Sequence[str]) -> None:
        """Offer only these `kinds` of feedback, and no questions, which not every learner asks."""
        self._only = kinds
        self.pose(None)

    def pose(self, question: Question[Trajectory] | None) -> None:
        """Put `question` to the person, or close the open one."""
        self._question = question
        self._stage.show("part", [])
        self.rehearsal.play(_acted(question))
        self._refresh()

    @property
    def _subject(self) -> Trajectory | None:
        """The trajectory that thumbs and the best part are about."""
        return self._run if self._question is None else self._question.plan

    @property
    def _duration(self) -> float:
        """Of the subject's task [s]."""
        return (self._run_task if self._question is None else self._task).duration

    def _refresh(self) -> None:
        question = self._question
        self._heading.content = heading_html(question.prompt if question else "Teach it")
        offered = self._controls.keys() - {"comparison"} if self._only is None else self._only
        for kind, controls in self._controls.items():
            for control in controls:
                control.visible = kind == question.kind if question else kind in offered
        self._heading.visible, self._skip.visible = bool(offered), question is not None
        self._ask.visible = question is None and self._only is None
        self._thumbs.label = "This run" if question else "Last run"
        self._part.disabled = self._credit.disabled = self._subject is None
        verb = "Finish the" if self._guiding else "Cancel the" if self._awaited else "Guide a"
        self._guide.label = f"{verb} demonstration"
        self._guide.disabled = not self._simulated

    def _give(self, kind: str, **content: Any) -> None:
        of_run = content.get("plan") and self._question is None
        scene = self._run_task.scene.to_json() if of_run else ""
        self._robot.teach(Feedback(kind, source="console", scene=scene, **content))
        self.pose(None)

    def _prefer(self, index: int) -> None:
        if self._question is not None and len(paths := self._question.paths) == 2:
            self._give("comparison", paths=(paths[index], paths[1 - index]))

    def _judge(self, verdict: str) -> None:
        self._give("reward", plan=self._subject, text=VERDICTS[verdict])

    def _pick_sentence(self) -> None:
        if (sentence := self._sentence.value) != UNSAID:
            self._sentence.value = UNSAID  # type: ignore[misc]  # viser has the setter.
            self.say(sentence)

    def _mark_part(self) -> None:
        if self._subject is not None:
            start = self._part.value / 100 * self._duration
            part = self._subject.between(start, start + SEGMENT * self._duration)
            self._stage.show("part", [draw_path("part", self._task.arm, part, CUP, 0.026)])

    def _pick_part(self) -> None:
        if self._subject is not None:
            at = self._part.value / 100 * self._duration
            self._give("credit", plan=self._subject, at=at)

    def _toggle_guiding(self) -> None:
        if self._simulated:
            self._robot.guide(not (self._guiding or self._awaited))
            self.pose(None)

    def _request(self, comparison: bool) -> None:
        kinds = [kind for kind in self._controls if self._simulated or kind != "demonstration"]
        self._robot.ask(["comparison"] if comparison else kinds)


def _acted(question: Question[Trajectory] | None) -> Sequence[Trajectory]:
    """The trajectories that a person must see to answer."""
    if question is None:
        return ()
    judged = question.plan if question.kind in ("reward", "credit") else None
    return (judged,) if judged else question.paths
