"""Pushes, stops, contacts and faults from an arm's joint states."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import StopSignal
from rrc_ros.arrays import Array
from rrc_ros.contact.baseline import Baseline
from rrc_ros.contact.episode import Episode
from rrc_ros.contact.events import STEADY, STEADY_PUSH, Cause, Event, Handling, Sample
from rrc_ros.contact.faults import LOCKED_SPEED, FaultDetector
from rrc_ros.contact.held import HeldThing
from rrc_ros.contact.load import LIGHTEST, LoadEstimator, Weight, is_remnant
from rrc_ros.contact.observer import Observation, Observer
from rrc_ros.contact.steady_force import SteadyForce, load_release
from rrc_ros.contact.stops import Status, Stop, Stream
from rrc_ros.contact.touch import SETTLE_TIME, Precedent, Touch
from rrc_ros.contact.trigger import HitTrigger, Trigger
from rrc_ros.contact.work import Approach, WorkMeter

SAME_CAUSE = 0.3
"""A touch that begins this shortly before a stop is the jolt of that stop [s]."""
LOAD_DOUBT = 1.2
"""A touch that looks like a weight, and is not yet steady, is taken for one this long [s]."""
LEFT_OVER = 1.5
"""What an emptied hand feels below this level is the offsets' share of the weight that has gone."""
FIRM, SLACK, DROP_TIME = 1.5, 0.5, 0.07
"""A push whose level falls from the first to the second within this time [s] has been let go."""


class Detector:
    """Turns samples, the driver's status and the stop service into one stream of events."""

    def __init__(self, arm: Arm) -> None:
        self._arm, self._observer = arm, Observer(arm)
        self._baseline = Baseline(arm.profile)
        self._trigger = Trigger(arm.profile.detection.release)
        self._hits = HitTrigger(arm.profile.detection.hit)
        self._approach = Approach(arm.profile)
        self._loads = LoadEstimator(arm, self._observer.dynamics.tool.mass)
        self._held = HeldThing(arm, self._loads)
        self._stream = Stream(arm.profile)
        self._faults = FaultDetector(arm, self._observer.dynamics)
        self._status = Status()
        self._position = self._zero = self._load = np.zeros(arm.dof)
        self._touch: Touch | None = None
        self._stop: Episode | None = None  # One that does not come from the torque.
        self._steady: SteadyForce | None = None
        self._last_touch, self._precedent = -np.inf, Precedent()
        self._last_id = ""
        self._last_firm, self._dropped = -np.inf, False

    @property
    def touching(self) -> bool:
        """Whether anything but a load is in contact, even after that contact's release event."""
        return self._trigger.touching

    @property
    def cause(self) -> Cause:
        """What the arm must take the touch for, so far: it is a person's once it is no other."""
        if self.touching and self._touch and self._touch.undecided:
            return "object"
        return "load" if self._may_be_load else "person"

    @property
    def torque(self) -> Array:
        """What the touch applies [N m]: zero unless touching, so that noise moves nothing."""
        return self.residual if self.touching and not self.trouble else self._zero

    @property
    def load(self) -> Array:
        """What the tool's load applies, beyond the profile's [N m]."""
        load = self._load + self._held.borne
        return load - self._steady.missing if self._steady else load

    @property
    def residual(self) -> Array:
        """The external torque less its tracked offset and the load, touched or not [N m]."""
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
            or self._faults.trouble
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

    def handle(self, handling: Handling) -> list[Event]:
        """Take in what the gripper is doing, as often as it is said."""
        if handling == self._held.handling:
            return []
        events, touch = self._confirm_load(), self._touch
        if handling == "empty" and self._held.handling == "carrying" and touch and touch.announced:
            touch.episode.kind, touch.episode.reason = "contact", "a thing that was dropped"
            events += self._release()
        self._held.handle(handling)
        return events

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
            return self._raise(stop._replace(kind="fault")) + self._release()
        return self._raise(stop) + (self._release() if stop.kind == "off" else [])

    def stop(self, reason: str, asked: float = np.nan) -> list[Event]:
        """A person asks for a stop. It dates from when they `asked` [s], if that is recent."""
        now = asked if abs(asked - self._stream.now) < 1 else self._stream.now
        return self._raise(Stop("off", reason, now, now)) + self._release()

    def finish(self) -> list[Event]:
        """Release what is still open, as at the end of a recording."""
        return self._release() + self._confirm_load()

    @property
    def _open(self) -> Episode | None:
        """The episode that has had its onset, a steady force aside."""
        return self._stop or (
            self._touch.episode if self._touch and self._touch.announced else None
        )

    def _release(self) -> list[Event]:
        episode, self._stop, self._touch = self._open, None, None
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
        self._last_touch = -np.inf
        return self.finish()

    def _read(self, reading: Observation) -> list[Event]:
        trigger, steady = self._trigger, self._steady
        self._position = reading.position
        if self._loads.parameters[0] or any(self._load.tolist()):
            self._load = self._loads.torque(reading.position, self._loads.parameters)
            reading = reading._replace(residual=reading.residual - self._load)
        touched = trigger.touching or trigger.loud or bool(steady and steady.fading)
        baseline, was_ready = self._baseline, self._baseline.ready
        reading = self._without_held(reading, touched)
        level = baseline.update(reading, touched)
        if baseline.ready and not was_ready:
            self._load = self._loads.begin(reading.position, baseline.offset, baseline.widest)
            baseline.explain(self._load)
        self._approach.update(reading, touched)
        stop = self._faults.update(reading, self._baseline.speed, self._held.stage == "resting")
        events = self._infer(stop) if stop else []
        if steady:
            events += self._follow_steady(steady, reading)
            level *= not steady.wavering
        return events + self._feel(reading, level) + self._settle_fault()

    def _without_held(self, reading: Observation, touched: bool) -> Observation:
        """`reading` less what the thing in the gripper applies beyond the load."""
        held, baseline = self._held, self._baseline
        if held.stage == "none":
            return reading
        external = reading.residual - baseline.offset
        own = held.explain(reading, external, baseline.widest, touched)
        if held.settle():
            self._load = self._loads.torque(reading.position, self._loads.parameters)
            if held.handling == "empty" and np.linalg.norm(own / baseline.widest) < LEFT_OVER:
                baseline.explain(-own)
        return reading._replace(residual=reading.residual - own)

    def _feel(self, reading: Observation, level: float) -> list[Event]:
        """Events that come from the torque. A hit is one, whatever else is going on."""
        time, before = reading.time, self._trigger.level
        fresh = not self.touching or (self._dropped and level > 1)
        hit = self._trigger_on(reading, level)
        self._dropped &= not (fresh or hit)
        if self._dropped:  # The hand's tail counts from when the trigger lets go.
            self._precedent = Precedent(push_ended=time)
        self._last_firm = time if level > FIRM else self._last_firm
        if self._trigger.loud or self.touching:
            self._last_touch = time
        elif not (self._touch and self._touch.announced):
            self._touch = None
            self._loads.forget()
            return []
        events = self._make_way_for_hit(time) if hit else []
        if (hit or fresh) and not (self._touch or self._stop or self.trouble):
            meter = WorkMeter(self._approach)
            self._touch = Touch(self._arm, self._begin(time), meter, self._precedent)
        if touch := self._touch:
            events += self._follow_touch(touch, reading, hit)
        if weight := self._weight(reading):
            return events + self._absorb(weight)
        if touch and self._trigger.level < min(before, SLACK) and self._is_let_go(touch, time):
            touch.over = self._dropped = True
        return events + self._end_touch(touch, time) if touch and touch.over else events

    def _is_let_go(self, touch: Touch, time: float) -> bool:
        """Whether a sure push has dropped away, and paused for as long as the profile asks.

        The trigger waits twice as long, through the tail of the observer's lag. The arm and the
        offsets still wait with it: only the release comes sooner.
        """
        episode, left = touch.episode, self.residual
        if time - self._last_firm > DROP_TIME or episode.kind != "correction" or touch.undecided:
            return False
        return bool(
            time - episode.end > 0.98 * self._arm.profile.detection.release  # Stamps jitter.
            and episode.end - episode.start > SAME_CAUSE
            and not self._steady
            # The level also falls when the thresholds rise.
            and np.linalg.norm(left) < SLACK / FIRM * np.linalg.norm(episode.peak_torque)
        )

    def _trigger_on(self, reading: Observation, level: float) -> bool:
        """Feed both triggers. Returns whether a hit begins."""
        hit = self._hits.update(self.residual, reading.step) and level > 0
        # A blow that flings the arm raises the thresholds by as much as the torque.
        self._trigger.update(max(level, 2.0 * self._hits.struck) if level else level, reading.step)
        return hit

    def _make_way_for_hit(self, time: float) -> list[Event]:
        """End a stop, since the arm may have been resumed. The same impact or jolt is no news."""
        stop = self._open
        stale = stop and stop.kind != "correction" and time - stop.detected > SAME_CAUSE
        return self._release() if stale else []

    def _follow_touch(self, touch: Touch, reading: Observation, hit: bool) -> list[Event]:
        trigger, torque, episode = self._trigger, self.residual, touch.episode
        if episode.kind == "correction":
            dropping = not trigger.loud and reading.time - self._last_firm <= DROP_TIME
            doubtful = (self._may_be_load and not dropping) or (
                self._steady and self._steady.easing
            )
            episode.reason = STEADY if doubtful else "a push"
        if trigger.loud:
            episode.add(reading.time, reading.step, reading.position, torque)
        touch.meter.update(torque, reading.step, trigger.loud)
        events = touch.follow(reading.time, torque, trigger, hit)
        if touch.announced:
            self._precedent = touch.precedent
        return events

    def _end_touch(self, touch: Touch, time: float) -> list[Event]:
        if touch.episode.kind == "correction" and self._steady and self._steady.gone:
            touch.episode.kind, touch.episode.reason = "contact", "the end of a steady force"
        elif touch.episode.kind == "correction":
            self._precedent = Precedent(push_ended=time)  # It says nothing of an object.
        return self._release()

    def _weight(self, reading: Observation) -> Weight | None:
        """The change of load that the touch has turned out to be."""
        touch, q, threshold = self._touch, reading.position, self.threshold
        if self.trouble or self._held.unsettled:
            return None
        if not (touch.meter.active if touch else self._standing):
            return None
        if self.touching:
            self._loads.gripping = self._held.stage == "weighed"
            offset, peak = self._baseline.offset, touch.episode.peak_torque if touch else self._zero
            return self._loads.steady(reading.time, q, self.residual, threshold, offset, peak)
        if not (touch and touch.over and touch.episode.kind == "correction"):
            return None
        # A light load sinks below the threshold without going away.
        most = self._loads.fit(q, touch.episode.peak_torque, threshold)
        left = self._loads.fit(q, self.residual, threshold)
        return left if most.fits and left.mass * most.mass > most.mass**2 / 2 else None

    @property
    def _may_be_load(self) -> bool:
        touch = self._touch
        young = touch is not None and self._stream.now - touch.episode.start < LOAD_DOUBT
        return young and self.touching and self._loads.likely

    @property
    def _standing(self) -> bool:
        return self._baseline.speed < LOCKED_SPEED

    def _absorb(self, weight: Weight) -> list[Event]:
        """Take the weight into the model. If it came as a push, it may yet end as one."""
        light = abs(weight.mass) <= LIGHTEST
        self._loads.parameters = self._loads.parameters + weight.parameters * (not light)
        self._loads.forget()
        self._load = self._loads.torque(self._position, self._loads.parameters)
        touch, self._touch, was_touching = self._touch, None, self.touching
        self._trigger.let_go()
        if touch is None or not touch.announced:
            return []
        if light or touch.episode.kind != "correction":
            return [load_release(touch.episode, weight)]
        if was_touching and is_remnant(self.residual, touch.episode.peak_torque):
            return [touch.episode.event("release")]  # A push, that leaves a weight behind.
        events, touch.episode.reason = self._confirm_load(), STEADY
        self._steady = SteadyForce(touch.episode, weight)
        return [*events, touch.episode.event("ongoing")]

    def _follow_steady(self, steady: SteadyForce, reading: Observation) -> list[Event]:
        own = self._loads.torque(reading.position, steady.weight.parameters)
        steady.update(reading, own, self.residual, self.threshold)
        if steady.ended:
            self._loads.parameters = self._loads.parameters - steady.weight.parameters
            self._steady, steady.episode.reason = None, STEADY_PUSH
            return [steady.episode.event("release")]
        return self._confirm_load() if steady.lasted else []

    def _confirm_load(self) -> list[Event]:
        steady, self._steady = self._steady, None
        return [load_release(steady.episode, steady.weight)] if steady else []

    def _settle_fault(self) -> list[Event]:
        """A fault needs no fresh samples to be released. Whatever could teach does."""
        settled = self._stop and self._stream.now - self._stop.detected >= SETTLE_TIME
        return self._release() if settled else []

    def _infer(self, stop: Stop) -> list[Event]:
        """Raise a fault, unless it only follows from a stop that is already known."""
        explained = self._status.trouble or (self._open and self._open.kind == "fault")
        return [] if explained else self._raise(stop)

    def _raise(self, stop: Stop) -> list[Event]:
        """End a touch that came before `stop`; a later one, or a stop, turns out to be it."""
        events, touch = [], self._touch
        if touch and stop.start - touch.episode.start > SAME_CAUSE:
            events = self._release()
        self._stop, self._touch = self._open or self._begin(stop.start), None
        return [*events, self._stop.announce(stop.kind, stop.reason, stop.detected)]


def detect(arm: Arm, samples: Iterable[Sample]) -> Iterator[Event]:
    """Every event of a recording, as a live detector would have raised it."""
    detector = Detector(arm)
    for sample in samples:
        yield from detector.update(sample)
    yield from detector.finish()
