"""What is touching the arm: a person who pushes or stops it, an object, or a load."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rrc_ros.arm.contact_point import locate
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.episode import Episode
from rrc_ros.contact.events import FADING, GRAB, HIT, STEADY, Event
from rrc_ros.contact.trigger import Trigger
from rrc_ros.contact.work import WorkMeter

NEWS_PERIOD = 0.05
"""Between `ongoing` events [s]."""
FADE_TIME = 0.0035
"""A push that is not felt for this long is reported as fading [s]."""
SETTLE_TIME = 0.15
"""An onset waits this long for a better explanation before it can be released [s]."""
FAINT_LEVEL, BRIEF = 1.5, 0.25
"""A touch that stays under this level, and ends this soon [s], need not halt the arm."""
GIVING_BACK = 0.6
"""An object's force is gone this long after a hold [s]."""
VERDICT_TIME = 1.5
"""By this long after a hold, the arm has backed off and shown what stopped it [s]."""


class Touch:
    """Judges one touch, from its first reading until it is `over`.

    A touch that does work is a push. One that blocks the arm without doing any halts it as a
    contact, and stays one unless it proves to be a hand: by holding on as the arm backs off, or
    by letting go before the arm has.

    Args:
        faint: If it is brief and stays under this level, it need not halt the arm.

    Attributes:
        announced: Whether it has had its onset.
        over: Whether its episode is ready to be released.
    """

    def __init__(self, arm: Arm, episode: Episode, meter: WorkMeter, faint: float) -> None:
        self._arm, self.episode, self.meter = arm, episode, meter
        self.announced = self.over = self._struck = False
        self._faint, self._excusable = faint, True
        self._last_news, self._faded, self._blocked_by = -np.inf, -np.inf, meter.direction

    @property
    def undecided(self) -> bool:
        """Whether it may be something that the arm has run into."""
        kind = self.episode.kind
        return kind == "contact" or (kind == "correction" and not self.meter.active)

    def follow(self, time: float, torque: Array, trigger: Trigger, hit: bool) -> list[Event]:
        """The news at `time` [s], when the external `torque` is this [N m]."""
        episode = self.episode
        self._excusable &= trigger.level < self._faint and episode.end - episode.start < BRIEF
        if episode.kind == "correction":
            self._blocked_by = self.meter.direction
            return self._strike(time) if hit else self._follow_push(time, trigger.touching)
        if episode.kind == "contact":
            self._judge_contact(time, torque, trigger.touching)
        waited = time - episode.detected
        settled = episode.kind != "contact" and not trigger.touching and waited >= SETTLE_TIME
        self.over = settled or waited >= VERDICT_TIME
        return []

    def _strike(self, time: float) -> list[Event]:
        self._struck = self.announced = True
        if self.undecided and self.meter.ran_into:
            return [self.episode.announce("contact", f"{HIT} {self._place()}", time)]
        return [self.episode.announce("off", HIT, time)]

    def _follow_push(self, time: float, touching: bool) -> list[Event]:
        episode, meter = self.episode, self.meter
        if not self.announced:
            self.announced, self._last_news = touching, time
            return [episode.announce("correction", "a push", time)] if touching else []
        if not touching:
            meter.active |= meter.passed or self._let_go
        if not (meter.active or touching) and self._excusable:
            episode.kind, episode.reason, self.over = "contact", "a faint brush", True
            return []
        if not meter.active and (meter.blocks or not touching):
            return [episode.announce("contact", f"something in the way {self._place()}", time)]
        self.over = not touching and time - episode.detected >= SETTLE_TIME
        unsaid = touching and episode.end > self._faded + NEWS_PERIOD - 1e-6
        if unsaid and time - episode.end > FADE_TIME and episode.reason != STEADY:
            self._faded = episode.end
            return [replace(episode.event("ongoing"), reason=FADING)]
        if episode.end - self._last_news < NEWS_PERIOD - 1e-6:  # A bag rounds the stamps.
            return []
        self._last_news = episode.end
        return [episode.event("ongoing")]

    def _judge_contact(self, time: float, torque: Array, touching: bool) -> None:
        episode, meter = self.episode, self.meter
        if self._struck and time - episode.detected < SETTLE_TIME:
            if meter.active or self._let_go:
                episode.kind, episode.reason = "off", HIT
        elif touching:
            if torque @ self._blocked_by < -0.5 * np.linalg.norm(torque):
                episode.kind, episode.reason = "off", GRAB
        elif episode.detected + GIVING_BACK < episode.end < time - SETTLE_TIME and meter.stayed:
            episode.kind, episode.reason = "off", GRAB

    @property
    def _let_go(self) -> bool:
        """On a spring, an object's force too fades as soon as the set point stops."""
        return self.meter.let_go and not self._arm.profile.compliance.yields

    def _place(self) -> str:
        so_far = self.episode.event("ongoing")
        link, (x, y, z), _ = locate(self._arm, so_far.peak_position, so_far.peak_torque)
        return f"at {link}, near x = {x:.2f}, y = {y:.2f}, z = {z:.2f} m"
