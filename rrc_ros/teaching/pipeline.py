"""The one way from what the arm felt, and what people said, to what is learned.

The learner node, the simulator, `rrc infer` and a replay only feed it. It knows neither ROS nor a
clock, so the same inputs give the same updates in all four.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Literal

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.contact.events import Event
from rrc_ros.errors import InputError, RrcError
from rrc_ros.execution.progress import Progress
from rrc_ros.planning.requests import Plan
from rrc_ros.reward.candidates import free_name
from rrc_ros.reward.language.reader import Unsure
from rrc_ros.reward.meaning import meaning_of
from rrc_ros.reward.task import Task
from rrc_ros.reward.traces import ENOUGH, UNNAMED
from rrc_ros.teaching.dialogue import Dialogue
from rrc_ros.teaching.feedback_log import FeedbackLog
from rrc_ros.teaching.interpreter import Interpretation, Interpreter, as_it_stood
from rrc_ros.teaching.lesson import SOURCE, Estimate, Update
from rrc_ros.teaching.profiles import Entry, Profile, teach
from rrc_ros.teaching.run_path import Guiding, RunPath
from rrc_ros.tracks import Sighting

Status = Literal[
    "provisional", "learned", "ignored", "asked", "refused", "undone", "reset", "restored"
]
Work = Callable[[], Feedback[Trajectory] | None]

PREVIEW_PERIOD = 0.14
"""A push that still lasts changes the weights, and so the plan, at most this often [s]."""

_LETTING_GO = 0.5  # Of its torque, a push that is ending keeps less from one news to the next.

_PLANLESS = (
    "comparison",
    "demonstration",
    "language",
    "proxy",
    "initial_state",
    "trace",
    "feature",
)


class Listener:
    """Is told what comes out of a pipeline."""

    def on_scene(self, pipeline: Pipeline) -> None:
        """The learner's task has changed."""

    def on_belief(self, pipeline: Pipeline) -> None:
        """Its `estimate`, its rule or its profile has changed, or whether it is `frozen`."""

    def on_update(self, status: Status, update: Update) -> None:
        """What has become of one piece of feedback."""


class Pipeline:
    """Events, plans and progress go in; previews and updates come out, to the `listeners`.

    An operation that raises `InputError` changes nothing.

    Args:
        learner: Or a plain log, to collect the feedback and score it later.
        profile: Where feedback is kept. What it holds is learned at once.

    Attributes:
        estimate: The weights to plan with, which are `provisional` during a push.
        cause: The feedback that led to them, if one piece did.
        left_out: Why some of the feedback does not fit the present arm or scene.
        aside: Takes slow work, and gives the feedback that comes of it, if any. By default it does
            so at once; the live node uses another thread.
        search: Does that with the search for a new feature, for which nobody waits.
    """

    def __init__(self, learner: FeedbackLog, profile: Profile | None = None) -> None:
        self.learner, self.profile = learner, profile
        self.listeners: list[Listener] = []
        self.interpreter, self.run = Interpreter(learner.task.arm), RunPath()
        self.left_out = profile.teach(learner) if profile else []
        self.estimate, self.provisional, self.frozen = learner.estimate, False, False
        self.cause: Feedback[Trajectory] | None = None
        self._guiding, self._now = Guiding(), 0.0
        self._previewed = self._anticipated = -float("inf")  # When a push last was [s].
        self._effort, self._letting_go = 0.0, False
        self._catching_up = False
        self._untried: Interpretation | None = None  # The newest, while catching up.
        self._dialogue, self._told = Dialogue(), learner.task
        self._sightings: tuple[Sighting, ...] = ()
        self._refusals: dict[str, RrcError] = {}
        self.aside: Callable[[Work], object] = lambda work: (found := work()) and self.give(found)
        self.search: Callable[[], object] = lambda: self.aside(self.learner.discover)

    # What the arm does and feels.

    def add_event(self, event: Event) -> None:
        """Take the detector's next event."""
        if event.kind == "correction":
            self._dialogue.feel(event.end, event.phase == "onset")
            before, self._effort = self._effort, math.hypot(*event.torque)
            self._letting_go = event.phase == "ongoing" and self._effort < _LETTING_GO * before
        self._take(self.interpreter.add_event(event))

    def add_plan(self, plan: Plan) -> None:
        """Take a plan that the executor follows."""
        if plan.trajectory is not None and (scene := self.run.add(self.learner.task, plan)):
            self._take(self.interpreter.add_plan(plan.id, plan.trajectory, scene))

    def add_progress(self, progress: Progress, positions: Iterable[Array] = ()) -> None:
        """Take the executor's next report, and where the arm has been since the last [rad]."""
        self._now, self._sightings = progress.stamp, progress.sightings
        self._take(self.interpreter.add_progress(progress))
        self._take(self._guiding.add(self.learner.task, progress, positions))

    @contextmanager
    def catching_up(self) -> Iterator[None]:
        """For inputs that have piled up. Only the newest preview is made, at the end.

        To make each would put a slow computer ever further behind. What is learned is the same.
        """
        self._catching_up = True
        try:
            yield
        finally:
            self._catching_up = False
            self._try_newest()

    def finish(self) -> None:
        """Nothing more will come, as at the end of a recording."""
        self._take(self.interpreter.finish())

    # What people ask.

    def completed(self, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
        """With a time; and if it needs a plan and names none, about the present or last run.

        Unless it brings its scene, that is the one in which everyone stands as they do now.
        """
        feedback = self._dialogue.placed(
            replace(feedback, time=feedback.time or self._now), self._now
        )
        sightings = () if feedback.kind == "initial_state" else self._sightings
        scene = self.learner.task.scene.to_json() if sightings else ""
        if feedback.plan is None and (feedback.kind not in _PLANLESS or feedback.available):
            feedback, scene = replace(feedback, plan=self.run.path), self.run.scene or scene
        return replace(feedback, scene=feedback.scene or as_it_stood(scene, sightings))

    def rehearsed(self, feedback: Feedback[Trajectory]) -> Feedback[Trajectory]:
        """`feedback`, after the slow part of giving it. Any thread may call this."""
        try:
            return (
                feedback
                if self.frozen or self._waits(feedback)
                else self.learner.rehearse(feedback)
            )
        except RrcError as error:
            self._refusals[feedback.id] = error  # Giving it says so, without the slow part again.
            return feedback

    def give(self, feedback: Feedback[Trajectory]) -> tuple[Status, Update]:
        """Learn from `feedback` and keep it, or say why not."""
        refusal = self._refusals.pop(feedback.id, None)
        if self.frozen:
            return self.set_aside("ignored", feedback, "Learning is frozen, so it teaches nothing.")
        feedback = self._dialogue.placed(feedback, self._now)
        if self._waits(feedback):
            self._dialogue.hold(feedback)
            return "provisional", Update(
                feedback, self.estimate, 0.0, "I take that with your push."
            )
        if feedback.kind == "trace" and not feedback.paths and self.learner.grows:
            return self._ask_for_traces(feedback)
        count = len(self.learner.updates)
        try:
            if refusal:
                raise refusal
            update = self.learner.take(self.completed(feedback))
            if len(self.learner.updates) == count:
                sentence = f"It was already counted. {update.sentence}"
                return "learned", replace(update, sentence=sentence)
            self._believe(update.feedback)  # The planner need not wait for the disk.
            if self.profile:
                self.profile.add(update.feedback)
        except RrcError as error:
            if len(self.learner.updates) > count:
                self.learner.undo(feedback.id)
                self._believe()
            bare = replace(feedback, plan=None, paths=(), scene="")
            if isinstance(error, Unsure):
                self._dialogue.ask(error.choices)
                asked = Update(bare, self.learner.estimate, 0.0, str(error), error.choices)
                return self._tell("asked", asked)
            return self.set_aside("refused", bare, str(error))
        self._dialogue.learned(update.feedback, self._now)
        if feedback.kind == "trace" and feedback.source == "guiding":
            update = replace(update, sentence=f"{update.sentence} {self._more_traces()}".strip())
        told = self._tell("learned", update)
        pushed = feedback.kind == "correction" and not self._dialogue.held
        if pushed or meaning_of(update.feedback).of_push:  # Words may yet say what it was about.
            self.search()
        return told

    def set_aside(
        self, status: Status, feedback: Feedback[Trajectory], reason: str
    ) -> tuple[Status, Update]:
        """Report `feedback` that leaves the belief as it was."""
        if feedback.source == "detector":
            self._withdraw_preview()
        return self._tell(status, Update(feedback, self.learner.estimate, 0.0, reason))

    def undo(self, feedback_id: str = "") -> str:
        """Withdraw one piece of feedback, by default the newest."""
        found = [each for each in self.learner.feedback if feedback_id in ("", each.id)]
        if not found:
            missing = f"No feedback has the id {feedback_id!r}." if feedback_id else ""
            raise InputError(missing or "Nothing to undo.")
        self.learner.undo(found[-1].id)
        try:
            if self.profile:
                self.profile.undo(found[-1].id)
        except InputError:
            self._relearn(self.learner.task, self.learner.rule, self.profile)
            raise
        self._believe()
        sentence = f"The {found[-1].kind} {found[-1].id} is undone."
        self.set_aside("undone", found[-1], sentence)
        return sentence

    def reset(self) -> str:
        """Withdraw all feedback."""
        if self.profile:
            self.profile.reset()
        self.learner.reset()
        self.left_out = []
        return self.announce("All feedback is forgotten.")

    def freeze(self, frozen: bool) -> str:
        """Have feedback reported and not learned from, or learned from again."""
        self.frozen = frozen
        self._believe()
        return "Learning is frozen." if frozen else "Learning goes on."

    def set_rule(self, rule: str) -> str:
        """Learn the same feedback under another rule."""
        self._relearn(self.learner.task, rule, self.profile)
        return self.announce(f"The rule is now {rule}.")

    def set_profile(self, profile: Profile) -> str:
        """Learn another person's feedback instead."""
        self._relearn(self.learner.task, self.learner.rule, profile)
        return self.announce(f"The profile is now {profile.name}.")

    def set_task(self, task: Task) -> str:
        """Go on in another scene."""
        task = self.learner.extended(task)
        if kept := self.learner.agrees_with(task) and not self.left_out:
            self.learner.set_task(task)
        else:
            self._relearn(task, self.learner.rule, self.profile)
        self._tell_scene()
        if kept:
            return "The scene is changed."
        return self.announce("The scene is changed, and all feedback is scored again.")

    def announce(self, sentence: str) -> str:
        """Tell of a belief that was built anew. Returns `sentence`, with what is left out."""
        sentence = " ".join([sentence, *self.left_out])
        self._dialogue, self._guiding.tracing = Dialogue(), ""
        self._believe()
        self.set_aside("reset", Feedback("", id=""), sentence)
        for update in self.learner.updates:
            self._tell("restored", update)
        return sentence

    def _waits(self, feedback: Feedback[Trajectory]) -> bool:
        """Whether it is words during a push, which are learned with that once it has ended."""
        return (
            self._dialogue.pushing(self._now)
            and feedback.kind == "language"
            and not feedback.vector
        )

    def _ask_for_traces(self, offer: Feedback[Trajectory]) -> tuple[Status, Update]:
        if self._guiding.tracing and offer.source == SOURCE:  # It has asked already.
            return "asked", Update(offer, self.estimate, 0.0, "")
        self._guiding.tracing = offer.text or free_name(UNNAMED, self.learner.task.names)
        doubt = "Nothing that I know explains your pushes. " * (offer.source == SOURCE)
        request = (
            f"Guide me {ENOUGH} times from where it is best to where it is worst, by other ways."
        )
        return self.set_aside("asked", offer, doubt + request)

    def _more_traces(self) -> str:
        name = self._guiding.tracing
        left = ENOUGH - sum((f.kind, f.text) == ("trace", name) for f in self.learner.feedback)
        self._guiding.tracing = name if left > 0 else ""
        return f"Show me {left} more." if left > 0 else ""

    def _tell_scene(self) -> None:
        self._told = self.learner.task
        for listener in self.listeners:
            listener.on_scene(self)

    def _relearn(self, task: Task, rule: str, profile: Profile | None) -> None:
        # Read first, so that a damaged profile changes nothing.
        entries = profile.entries() if profile else [Entry(each) for each in self.learner.feedback]
        self.learner.restart(task, rule)
        self.profile = profile
        again = profile.teach if profile else partial(teach, as_meant=False)
        self.left_out = again(self.learner, entries)

    def _take(self, interpretations: Sequence[Interpretation]) -> None:
        for each in interpretations:
            self._untried = None
            if each.status in ("final", "ignored"):
                self._dialogue.end_push()
            if each.status == "withdrawn":
                self._withdraw_preview()
            elif each.feedback is None:
                self.set_aside("ignored", Feedback("", id=each.id, source="detector"), each.note)
            elif each.feedback.kind == "trace":
                self.aside(partial(self.rehearsed, each.feedback))
            elif each.status == "final":
                self.give(each.feedback)
            else:
                self._untried = each
        if not self._catching_up:
            self._try_newest()
        for words in self._dialogue.released(self._now):
            self.aside(partial(self.rehearsed, self._dialogue.placed(words, self._now)))

    def _try_newest(self) -> None:
        newest, self._untried = self._untried, None
        if newest and newest.feedback and not self.frozen:
            (self._anticipate if newest.fading else self._preview)(newest.feedback)

    def _preview(self, feedback: Feedback[Trajectory]) -> None:
        """Not while the hand is letting go, when it would only hold up the final weights."""
        if self._is_due(self._previewed) and not (self._letting_go and self.provisional):
            self._previewed = self._now
            self._try_out(feedback, self.learner.preview)

    def _anticipate(self, feedback: Feedback[Trajectory]) -> None:
        """A push that fades is scored in full while the detector makes sure that it is over."""
        if self._is_due(self._anticipated):
            self._anticipated = self._now
            self._try_out(feedback, self.learner.anticipate)

    def _is_due(self, last: float) -> bool:
        return not (self.provisional and 0 <= self._now - last < PREVIEW_PERIOD)

    def _try_out(
        self, feedback: Feedback[Trajectory], score: Callable[[Feedback[Trajectory]], Estimate]
    ) -> None:
        with suppress(RrcError):  # The release will be refused too, and says why.
            self._believe(feedback, score(self.completed(feedback)))
            self._tell("provisional", Update(feedback, self.estimate, 0.0, ""))

    def _withdraw_preview(self) -> None:
        if self.provisional:
            self._believe()

    def _believe(
        self, cause: Feedback[Trajectory] | None = None, preview: Estimate | None = None
    ) -> None:
        if self.learner.task.scene.features != self._told.scene.features:
            self._tell_scene()
        self.cause, self.provisional = cause, preview is not None
        self.estimate = preview or self.learner.estimate
        for listener in self.listeners:
            listener.on_belief(self)

    def _tell(self, status: Status, update: Update) -> tuple[Status, Update]:
        for listener in self.listeners:
            listener.on_update(status, update)
        return status, update
