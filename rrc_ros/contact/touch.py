"""What is touching the arm: a person who pushes or stops it, an object, or a load."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rrc_ros.arm.contact_point import locate
from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.episode import Episode
from rrc_ros.contact.events import GLANCING, GRAB, HIT, STEADY, Event
from rrc_ros.contact.trigger import Trigger
from rrc_ros.contact.work import DRAG_DEPTH, WorkMeter

NEWS_PERIOD = 0.05
"""Between `ongoing` events [s]."""
FADE_TIME = 0.0035
"""A push that is not felt for this long is reported as fading [s]."""
SETTLE_TIME = 0.15
"""An onset waits this long for a better explanation before it can be released [s]."""
FAINT_LEVEL, BRIEF = 1.5, 0.25
"""A touch that stays under this level, and ends this soon [s], need not halt the arm."""
LIGHT_LEVEL, REBOUND = 4.0, 0.45
"""Above this level, it takes an arm up to so long to come off an object that it grazes [s]."""
GIVING_BACK = 0.6
"""An object's force is gone this long after a hold [s]."""
VERDICT_TIME = 1.5
"""By this long after a hold, the arm has backed off and shown what stopped it [s]."""
AGAIN, AT_ONCE = 4.0, 0.8
"""After a touch that was no push, the next is no error of the model; and is the same thing [s]."""
SAME_THING, SAME_PLACE = 0.2, 0.05
"""The next says nothing of the last if it is this far off; this near, it is at its place [rad]."""
TAIL = 0.2
"""But a brief one that begins this soon after a push is the hand, still letting go [s]."""
DRAG, DRAGS = "a hand that went along with the arm", 5
"""It is felt anew whenever the arm picks up speed, and is excused so many times in a row."""


@dataclass(frozen=True)
class Precedent:
    """What earlier touches say of the next. Times are in s.

    Attributes:
        doubt_began, doubt_ended: Of the last touch since a push that may have been an object.
        push_ended: Of the last push.
        drag_ended, drags: Of the last drag, and how many followed each other at once up to it.
        place: Where the arm was as the last touch ended, unless that was a push [rad].
    """

    doubt_began: float = -np.inf
    doubt_ended: float = -np.inf
    push_ended: float = -np.inf
    drag_ended: float = -np.inf
    drags: int = 0
    place: Array | None = None


class Touch:
    """Judges one touch, from its first reading until it is `over`.

    A touch that does work is a push. One that blocks the arm without doing any halts it as a
    contact, and stays one unless it proves to be a hand: by holding on as the arm backs off, or
    by letting go before the arm has.

    Attributes:
        announced: Whether it has had its onset.
        over: Whether its episode is ready to be released.
    """

    def __init__(self, arm: Arm, episode: Episode, meter: WorkMeter, before: Precedent) -> None:
        self._arm, self.episode, self.meter = arm, episode, meter
        self.announced = self.over = self._struck = False
        gone = np.inf if before.place is None else np.linalg.norm(episode.position - before.place)
        self._again = 0 <= episode.start - before.doubt_began < AGAIN and gone < SAME_THING
        self._same_place, self._before = gone < SAME_PLACE, before
        self._drags = before.drags * (0 <= episode.start - before.drag_ended < AT_ONCE)
        self._at_once = 0 <= episode.start - before.doubt_ended < AT_ONCE
        self._tail, self._loudest = 0 <= episode.start - before.push_ended < TAIL, 0.0
        self._last_news, self._faded, self._blocked_by = -np.inf, -np.inf, meter.direction

    @property
    def undecided(self) -> bool:
        """Whether it may be something that the arm has run into."""
        kind = self.episode.kind
        return kind == "contact" or (kind == "correction" and not self.meter.active)

    @property
    def precedent(self) -> Precedent:
        """What it says of the next touch, unless it turns out to be a push."""
        episode = self.episode
        before = replace(self._before, place=episode.position)
        if episode.reason == DRAG:
            before = replace(before, drag_ended=episode.end, drags=self._drags + 1)
            # A faint drag alone may be an edge that the arm slid along.
            if self._loudest >= FAINT_LEVEL or self._drags_on:
                return before
        return replace(before, doubt_began=episode.start, doubt_ended=episode.end)

    def follow(self, time: float, torque: Array, trigger: Trigger, hit: bool) -> list[Event]:
        """The news at `time` [s], when the external `torque` is this [N m]."""
        episode = self.episode
        self._loudest = max(self._loudest, trigger.level)
        if hit or episode.kind != "correction" or self._loudest >= LIGHT_LEVEL:
            self.meter.least_drag = np.inf
        else:
            self.meter.least_drag = 0.0 if self._drags_on else DRAG_DEPTH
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
        elif meter.dragged and meter.blocks:
            meter.active |= self._let_go
        if not (meter.active or touching):
            return self._end_in_doubt(time)
        if not meter.active and meter.blocks:
            return [self._in_the_way(time)]
        self.over = not touching and time - episode.detected >= SETTLE_TIME
        unsaid = touching and episode.end > self._faded + NEWS_PERIOD - 1e-6
        if unsaid and time - episode.end > FADE_TIME and episode.reason != STEADY:
            self._faded = episode.end
            return [episode.event("fading")]
        if episode.end - self._last_news < NEWS_PERIOD - 1e-6:  # A bag rounds the stamps.
            return []
        self._last_news = episode.end
        return [episode.event("ongoing")]

    def _end_in_doubt(self, time: float) -> list[Event]:
        """The force is gone, and has not shown whose it was. It teaches nothing."""
        episode, meter = self.episode, self.meter
        if self._went_along:
            episode.kind, episode.reason, self.over = "contact", DRAG, True
            return []
        lasted = episode.end - episode.start
        faint = lasted < BRIEF and (self._tail or (self._loudest < FAINT_LEVEL and not self._again))
        if faint or (meter.at_rest and not self._again):
            reason = "a faint brush" if faint else "a tap on the resting arm"
            episode.kind, episode.reason, self.over = "contact", reason, True
            return []
        bounced = lasted < (BRIEF if self._loudest < LIGHT_LEVEL else REBOUND)
        unlike_a_block = meter.across or meter.outlasted or (meter.beyond and not bounced)
        if unlike_a_block and not self._at_once:
            self.over = True
            return [episode.announce("contact", f"{GLANCING} {self._place()}", time)]
        return [self._in_the_way(time)]

    def _in_the_way(self, time: float) -> Event:
        return self.episode.announce("contact", f"something in the way {self._place()}", time)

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
    def _went_along(self) -> bool:
        light = self._loudest < (FAINT_LEVEL if self._same_place else LIGHT_LEVEL)
        return self.meter.dragged and light and self._drags < DRAGS

    @property
    def _drags_on(self) -> bool:
        """Whether it may be the hand that has just dragged, as the arm picks up speed again."""
        return self._drags > 0 and not self._again and self._loudest < FAINT_LEVEL

    @property
    def _let_go(self) -> bool:
        """On a spring, an object's force too fades as soon as the set point stops."""
        return self.meter.let_go and not self._arm.profile.compliance.yields

    def _place(self) -> str:
        so_far = self.episode.event("ongoing")
        link, (x, y, z), _ = locate(self._arm, so_far.peak_position, so_far.peak_torque)
        return f"at {link}, near x = {x:.2f}, y = {y:.2f}, z = {z:.2f} m"
