"""The browser console: it shows what it is told, and passes on what the person does."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import viser
from scipy.special import ndtri

from rrc_ros.arrays import Array
from rrc_ros.console.activity import STALE, Activity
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
from rrc_ros.reward.task import Task
from rrc_ros.teaching.lesson import Estimate


class Page:
    """Use it from one thread, and call `tick` about 20 times a second.

    Unless the executor says that the arm is simulated, the page can stop it and teach it, but
    cannot pull it, set it moving or move its obstacles.
    """

    def __init__(self, task: Task, robot: Robot, port: int) -> None:
        arm = task.arm
        self._robot, self._relay = robot, Relay()
        self._activity, self._reported, self._now = Activity(), -np.inf, 0.0
        self._notice, self._notice_ends = "", -np.inf
        self._bar = Bar(robot.stop, lambda: self._relay.put(self._resume))
        self.server = server = PrivateServer(port, self._bar.serve)
        self._stage = Stage(server)
        self._figure = Figure(server.scene, "/arm", arm)
        self._figure.root.visible = False
        self._dragging = Dragging(robot, self._relay, arm, self._figure)

        gui = server.gui
        gui.configure_theme(show_logo=False, show_share_button=False, brand_color=(18, 110, 235))
        gui.main_panel.dock_right()
        gui.main_panel.set_width(340)
        gui.add_html(heading_html("What it thinks you care about"))
        self._weights, self._lessons = gui.add_html(""), gui.add_html(lessons_html([]))
        self._undo = gui.add_button("Undo the last lesson", color="gray", disabled=True)
        self._undo.on_click(self._relay.handler(lambda _: robot.undo()))
        self.controls = Controls(server, task, robot, self._relay, self._stage)
        self._profile = gui.add_folder("Profile", expand_by_default=False)
        with self._profile:
            self._profiles = gui.add_html("")
            name = gui.add_text("Name", "")
            switch = gui.add_button("Switch profile", icon=viser.Icon.USER)
        switch.on_click(self._relay.handler(lambda _: robot.switch_profile(name.value.strip())))
        self.show_task(task)

    def show_task(self, task: Task) -> None:
        """Take the scene in force. It is drawn by `show_layer`."""
        self._dragging.scene, self._names = task.scene, task.names
        ends = np.array([prior.from_normal(ndtri([0.05, 0.95])) for prior in task.priors])
        self._prior = np.vstack([task.prior_weights, ends.T])
        self.controls.set_task(task)

    def show_layer(self, layer: str, shapes: Sequence[Shape]) -> None:
        """Draw one of the layers that RViz gets."""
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

    def show_belief(self, estimates: Sequence[Estimate], sentences: Sequence[str]) -> None:
        """Show the weights after each lesson, behind the prior, and the lessons in words."""
        history = [
            [each.mean, each.low, each.high] for each in estimates if each.names == self._names
        ]
        self._weights.content = weights_svg(self._names, np.array([self._prior, *history]))
        self._lessons.content = lessons_html(sentences)
        self._undo.disabled = not sentences

    def show_profile(self, name: str, saved: Sequence[str]) -> None:
        """Say whose feedback this is, and whose has been saved."""
        self._profile.label = f"Profile: {name or 'none'}"
        known = f"Saved: {', '.join(saved)}. " if saved else ""
        self._profiles.content = note_html(f"{known}A new name starts a new profile.")

    def tell(self, text: str, seconds: float = 6.0) -> None:
        """Show an answer or a refusal in the bar, until the next or for so long."""
        self._notice, self._notice_ends = text, self._now + seconds

    def tick(self, now: float) -> None:
        """Act on what the person did, and move on to `now` [s, on a steady clock]."""
        self._now = now
        if now - self._reported > STALE:
            self._activity = Activity()
        activity = self._activity
        guiding = activity.state == "guiding"
        self._dragging.allowed, self._dragging.guiding = activity.simulated, guiding
        self.controls.follow(activity.simulated, guiding)
        self._relay.drain()
        self._dragging.tick()
        if self.server.get_clients():
            self.controls.rehearsal.tick(now)
        notice = self._notice if now < self._notice_ends else ""
        detail = " ".join(filter(None, [activity.reason, notice])) or activity.hint
        self._bar.show(*activity.headline, detail, activity.simulated and activity.state in HOLDS)

    def _resume(self) -> None:
        if self._activity.simulated:
            self._robot.resume()
