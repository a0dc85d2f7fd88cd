"""The browser console: it shows what it is told, and passes on what the person does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import ndtri

from rrc_ros.arrays import Array
from rrc_ros.console.activity import STALE, Activity, Notice
from rrc_ros.console.bar import Bar
from rrc_ros.console.chart import heading_html, lessons_html, note_html, weights_svg
from rrc_ros.console.controls import Controls
from rrc_ros.console.dragging import Dragging
from rrc_ros.console.figure import Figure
from rrc_ros.console.link import Relay, Robot
from rrc_ros.console.server import PrivateServer
from rrc_ros.console.shapes import Shape
from rrc_ros.console.stage import Stage
from rrc_ros.execution.executor import HOLDS
from rrc_ros.records.measures import widened
from rrc_ros.reward.task import Task
from rrc_ros.teaching.lesson import Estimate

_DWELL = 1.3  # An arm that repeats its task rests for less than this at each end [s].


class Page:
    """Use it from one thread, and call `tick` about 20 times a second.

    Unless the executor says that the arm is simulated, the page can stop it and teach it, but
    cannot pull it, set it moving or move its obstacles.

    Attributes:
        notice: Takes news for the bar.
    """

    def __init__(self, task: Task, robot: Robot, port: int) -> None:
        arm = task.arm
        self._robot, self._relay = robot, Relay()
        self._activity, self._reported, self._now = Activity(), -np.inf, 0.0
        self.notice, self._busy = Notice(), 0.0
        self._blind = self._in_trial = False
        relayed = self._relay.later
        self._bar = Bar(
            {
                "stop": lambda _: robot.stop(),
                "resume": relayed(lambda _: self._move(robot.resume)),
                "start": relayed(lambda _: self._move(robot.start)),
                "say": relayed(lambda sentence: self.controls.say(sentence)),
                "profile": relayed(partial(self._name, keep=False)),
                "keep": relayed(partial(self._name, keep=True)),
            }
        )
        self.server = server = PrivateServer(port, self._bar.serve)
        self._stage = Stage(server)
        self._figure = Figure(server.scene, "/arm", arm, cup=not task.scene.steps)
        self._figure.root.visible = False
        self._dragging = Dragging(robot, self._relay, arm, self._figure, self.notice.answer)

        gui = server.gui
        gui.configure_theme(show_logo=False, show_share_button=False, brand_color=(18, 110, 235))
        gui.main_panel.dock_right()
        gui.main_panel.set_width(340)
        self._trial = gui.add_html("")
        self._next = gui.add_button("", visible=False)
        self._next.on_click(self._relay.handler(lambda _: robot.next_trial()))
        self._heading = gui.add_html(heading_html("What it thinks you care about"))
        self._weights, self._lessons = gui.add_html(""), gui.add_html(lessons_html([]))
        self._undo = gui.add_button("Undo the last lesson", color="gray", disabled=True)
        self._undo.on_click(self._relay.handler(lambda _: robot.undo()))
        self.controls: Controls = Controls(server, task, robot, self._relay, self._stage)
        self.show_task(task)

    def show_task(self, task: Task) -> None:
        """Take the scene in force. It is drawn by `show_layer`."""
        self._dragging.scene, self._names = None if self._blind else task.scene, task.names
        ends = np.array([prior.from_normal(ndtri([0.05, 0.95])) for prior in task.priors])
        self._prior = np.vstack([task.prior_weights, ends.reshape(-1, 2).T])
        self.controls.set_task(task)

    def show_layer(self, layer: str, shapes: Sequence[Shape]) -> None:
        """Draw one of the layers that RViz gets."""
        shapes = () if self._blind and layer == "fan" else shapes
        for name, group in self._stage.show(layer, shapes).items():
            if layer == "objects":
                self._dragging.watch(name, group)

    def show_arm(self, q: Array) -> None:
        """Draw the arm at `q` [rad]."""
        self._dragging.q, self._figure.root.visible = q, True
        self._figure.pose(q)

    def show_activity(self, activity: Activity) -> None:
        """Take the executor's report."""
        self._activity, self._reported = activity, self._now

    def show_belief(
        self, estimates: Sequence[Estimate], sentences: Sequence[str], spread: bool = True
    ) -> None:
        """Show the weights after each lesson, behind the prior, and the lessons in words.

        Args:
            spread: Whether the learner keeps an interval.
        """
        if self._blind:
            return
        steps = [widened(each, self._names) for each in estimates]
        history = [[each.mean, each.low, each.high] for each in steps]
        prior = self._prior if spread else self._prior[[0, 0, 0]]
        self._weights.content = weights_svg(self._names, np.array([prior, *history]))
        self._lessons.content = lessons_html(sentences)
        self._undo.disabled = not sentences
        self._bar.show(lessons=len(sentences))

    def show_profile(self, name: str, saved: Sequence[str]) -> None:
        """Say whose feedback this is, and whose has been saved."""
        if not self._blind:
            self._bar.show(profile=name, saved=list(saved))

    def show_trial(
        self, title: str, text: str, button: str, kinds: Sequence[str], running: bool
    ) -> None:
        """Show where a study's participant is, and from now on nothing that tells the learner.

        Args:
            button: The label of the one that leads on; empty for none.
            kinds: Of the feedback that the panel offers.
            running: Whether the arm has a trial's run to finish.
        """
        self._blind, self._in_trial = True, running
        self._dragging.scene = None  # Every participant has the same.
        self._bar.show(blind=True, profile="", saved=[])
        self._stage.show("fan", ())
        self._weights.content = self._lessons.content = self._heading.content = ""
        self._undo.visible = False
        self._trial.content = heading_html(title) + note_html(text)
        self._next.label, self._next.visible = button, bool(button)
        self.controls.restrict(kinds)

    def tick(self, now: float) -> None:
        """Act on what the person did, and move on to `now` [s, on a steady clock]."""
        if now - self._reported > STALE:
            self._activity = Activity()
        self._now, activity = now, self._activity
        guiding = activity.state == "guiding"
        self._dragging.allowed, self._dragging.guiding = activity.simulated, guiding
        self.controls.follow(activity.simulated, guiding, activity.awaited)
        self._relay.drain()
        self._dragging.tick()
        if self.server.get_clients():
            self.controls.rehearsal.tick(now)
        self._show_bar(activity, now)

    def _show_bar(self, activity: Activity, now: float) -> None:
        if activity.state != "idle" or activity.awaited or activity.step:
            self._busy = now
        go, sentence = "Resume" * (activity.state in HOLDS), activity.sentence
        if activity.simulated and now - self._busy > _DWELL:
            go, sentence = (
                "Start",
                activity.failure or "The arm is at rest; press Start to run its task.",
            )
        if self._blind and activity.state == "idle" and not self._in_trial:
            go, sentence = "", "The arm is at rest; see the panel."
        tone, title = activity.headline
        detail = self.notice.follow(activity.state, now) or sentence
        self._bar.show(tone=tone, title=title, detail=detail, go=go * activity.simulated)

    def _move(self, request: Callable[[], None]) -> None:
        if self._activity.simulated:
            request()

    def _name(self, name: str, keep: bool) -> None:
        if not self._blind:
            self._robot.switch_profile(name, keep)
