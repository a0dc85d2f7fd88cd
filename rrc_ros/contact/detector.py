"""Pushes, stops and faults from an arm's joint states."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import StopSignal
from rrc_ros.arrays import Array
from rrc_ros.contact.baseline import Baseline
from rrc_ros.contact.episode import Episode
from rrc_ros.contact.events import Event, Sample
from rrc_ros.contact.observer import Observer, Reading
from rrc_ros.contact.signature import Signature
from rrc_ros.contact.stops import Status, Stop, Stream
from rrc_ros.contact.touch import Protest, Trigger

NEWS_PERIOD = 0.05
"""Between `ongoing` events [s]."""
PUSH_LIMIT = 10.0
"""A push that goes on is released after this long, so that its lesson is kept [s]."""
SETTLE_TIME = 0.15
"""An onset waits this long for a better explanation before it can be released [s]."""
SAME_CAUSE = 0.3
"""A touch that begins this shortly before a stop is the jolt of that stop [s]."""


class Detector:
    """Turns samples, the driver's status and the stop service into one stream of events."""

    def __init__(self, arm: Arm) -> None:
        self._observer = Observer(arm)
        self._baseline = Baseline(arm.profile)
        self._trigger = Trigger(arm.profile.detection.release)
        self._protest = Protest(arm)
        self._stream = Stream(arm.profile)
        self._signature = Signature(arm, self._observer.dynamics)
        self._status = Status()
        self._position = self._zero = np.zeros(arm.dof)
        self._rising: Episode | None = None  # A touch that is not yet sure.
        self._open: Episode | None = None
        self._last_news = self._last_touch = -np.inf
        self._last_id = ""

    @property
    def touching(self) -> bool:
        """Whether someone is in contact, even after that contact's release event."""
        return self._trigger.touching

    @property
    def torque(self) -> Array:
        """What the person applies [N m]: zero unless touching, so that noise moves nothing."""
        return self.residual if self.touching and not self.trouble else self._zero

    @property
    def residual(self) -> Array:
        """The external torque less its tracked offset, touched or not [N m]."""
        return self._baseline.external

    @property
    def threshold(self) -> Array:
        """A touch begins where the norm of `residual / threshold` passes 1 [N m]."""
        return self._baseline.threshold

    @property
    def trouble(self) -> str | None:
        """Why the arm must not move now, or None."""
        return (
            self._status.trouble
            or self._stream.trouble
            or self._signature.trouble
            or (None if self._baseline.ready else "the torque offsets are being measured")
        )

    def update(self, sample: Sample) -> list[Event]:
        """Take in the next sample."""
        was_lost = self._stream.trouble is not None
        fresh, stop = self._stream.accept(sample)
        events = self._infer(stop) if stop else []
        if not fresh:
            return events + self._settle_fault()
        if stop or was_lost:
            events += self._restart()
        reading = self._observer.update(sample)
        return events + self._read(reading) if reading else events

    def tick(self, now: float) -> list[Event]:
        """Notice silence. Call it every few hundredths of a second, with any clock [s]."""
        stop = self._stream.tick(now)
        return (self._infer(stop) if stop else []) + self._settle_fault()

    def status(self, signal: StopSignal, value: object) -> list[Event]:
        """Take in the `value` of one of the profile's stop signals."""
        now, stopped = self._stream.now, self.trouble
        stop = self._status.update(signal, value, now - self._last_touch < SAME_CAUSE, now)
        if stop is None:
            return []
        if not self._baseline.ready or (stopped and not self._open):
            # The arm was not moving for us, so this is no verdict on its motion.
            return self._raise(stop._replace(kind="fault")) + self.finish()
        return self._raise(stop) + (self.finish() if stop.kind == "off" else [])

    def stop(self, reason: str) -> list[Event]:
        """A person asks for a stop now."""
        return self._raise(Stop("off", reason, self._stream.now, self._stream.now)) + self.finish()

    def finish(self) -> list[Event]:
        """Release what is still open, as at the end of a recording."""
        episode, self._open = self._open, None
        return [episode.event("release")] if episode else []

    def _begin(self, start: float) -> Episode:
        episode = Episode(start, self._position)
        if self._last_id.startswith(episode.id):  # Two causes at one instant.
            episode.id = f"{self._last_id}+"
        self._last_id = episode.id
        return episode

    def _restart(self) -> list[Event]:
        """The samples are back after a fault, perhaps on another clock."""
        self._observer.restart()
        self._protest.forget()
        self._rising, self._last_touch = None, -np.inf
        return self.finish()

    def _read(self, reading: Reading) -> list[Event]:
        self._position = reading.position
        level = self._baseline.update(reading, self._trigger.touching or self._trigger.loud)
        stop = self._signature.update(reading, self._baseline.speed)
        events = self._infer(stop) if stop else []
        return events + self._feel(reading, level) + self._follow(reading.time)

    def _feel(self, reading: Reading, level: float) -> list[Event]:
        """Onsets that come from the torque."""
        was_touching, events = self._trigger.touching, []
        self._trigger.update(level, reading.step)
        if not (self._trigger.loud or self._trigger.touching):
            self._rising = None
            self._protest.untouched(reading)
            return []
        self._last_touch = reading.time
        if not was_touching and self._open is None and not self.trouble:
            self._rising = self._rising or self._begin(reading.time)
        episode = self._open or self._rising
        if episode is None or not self._trigger.loud:
            return []
        episode.add(reading.time, reading.step, reading.position, self.residual)
        if episode.kind != "correction":
            return []
        protest = self._protest.touched(reading, self.residual, reading.time - episode.start)
        if protest:
            events.append(episode.announce("off", protest, reading.time))
        elif self._open is None and self._trigger.touching:
            events.append(episode.announce("correction", "a push", reading.time))
        if events:
            self._open, self._rising, self._last_news = episode, None, reading.time
        return events

    def _follow(self, time: float) -> list[Event]:
        """News of the open episode, or its release."""
        episode = self._open
        if episode is None:
            return []
        pushing = episode.kind == "correction" and self.touching
        if pushing and time - episode.start < PUSH_LIMIT:
            if episode.end - self._last_news < NEWS_PERIOD:
                return []
            self._last_news = episode.end
            return [episode.event("ongoing")]
        return self.finish() if time - episode.detected >= SETTLE_TIME else []

    def _settle_fault(self) -> list[Event]:
        """A fault needs no fresh samples to be released. Whatever could teach does."""
        if self._open and self._open.kind == "fault":
            return self._follow(self._stream.now)
        return []

    def _infer(self, stop: Stop) -> list[Event]:
        """Raise a fault, unless it only follows from a stop that is already known."""
        explained = self._status.trouble or (self._open and self._open.kind == "fault")
        return [] if explained else self._raise(stop)

    def _raise(self, stop: Stop) -> list[Event]:
        """End a push that came before `stop`; anything else that is open turns out to be it."""
        events, episode = [], self._open
        if episode and episode.kind == "correction" and stop.start - episode.start > SAME_CAUSE:
            events = self.finish()
        self._open = self._open or self._begin(stop.start)
        self._rising = None
        return [*events, self._open.announce(stop.kind, stop.reason, stop.detected)]


def detect(arm: Arm, samples: Iterable[Sample]) -> Iterator[Event]:
    """Every event of a recording, as a live detector would have raised it."""
    detector = Detector(arm)
    for sample in samples:
        yield from detector.update(sample)
    yield from detector.finish()
