"""From what the detector felt to what the person chose.

Three streams come in: events, plans and the executor's progress. An event waits until the other
two have caught up with it, so the result depends on stamps and not on which message came first.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.contact.events import GRAB, STEADY, STEADY_PUSH, Event
from rrc_ros.execution.progress import Progress
from rrc_ros.reward.felt import PACE
from rrc_ros.reward.scene import Scene
from rrc_ros.teaching.effort import InteractionEffort
from rrc_ros.teaching.history import LONGEST_GAP, MEMORY, History
from rrc_ros.teaching.push_tracker import END_MARGIN, SLIGHTEST, PushTracker
from rrc_ros.tracks import Sighting, placed

PLAN_PATIENCE = 5.0
"""How long an event waits for the plan that it was made against [s]."""

STOP_LEAD = 0.15
"""The arm may halt this much before a stop's stamp, which is that of a joint state [s]."""

PUSH_LIMIT = 10.0
"""A push that goes on is learned from after this long, and not again [s]."""

SHORTEST_STEER = 0.3
"""A touch that ends in a stop sooner than this is the stop and nothing more [s]."""

WATCHED_STRETCH = 0.2
"""The share of the task that a watching person must let pass for it to count as one choice."""


@dataclass(frozen=True)
class Interpretation:
    """What a touch or a stop means.

    Attributes:
        status: A provisional one holds until the next, or is withdrawn. A final one is to be
            learned. An ignored one has no feedback, and withdraws a provisional one.
        note: Why it is ignored, for people.
        fading: Whether a provisional one will be the final one, unless the push goes on.
    """

    id: str
    status: Literal["provisional", "withdrawn", "final", "ignored"]
    feedback: Feedback[Trajectory] | None = None
    note: str = ""
    fading: bool = False


class Interpreter:
    """Makes one choice of each push and each stop.

    Each stream must come in its own order, and within a minute of the others.

    Attributes:
        effort: The person's totals so far.
    """

    def __init__(self, arm: Arm) -> None:
        self._arm, self.effort = arm, InteractionEffort()
        self._history = History()
        self._plans: dict[int, tuple[Trajectory, str]] = {}
        self._waiting: deque[Event] = deque()
        self._pushes: dict[str, PushTracker | None] = {}  # Of the events that are not yet released.
        self._committed: set[str] = set()
        self._provisional: str | None = None
        self._stretch: Progress | None = None

    def add_plan(self, plan_id: int, plan: Trajectory, scene: str = "") -> list[Interpretation]:
        """Take a plan, and the scene (JSON) that it was made for: by default the present one."""
        self._plans[plan_id] = plan, scene
        if self._history.reports and (oldest := self._history.reports[0].plan) in self._plans:
            while (first := next(iter(self._plans))) != oldest:
                del self._plans[first]
        return self._read_ready()

    def add_progress(self, report: Progress) -> list[Interpretation]:
        """Take the executor's next report."""
        readings = self.finish() if report.stamp < self._history.newest - LONGEST_GAP else []
        self._history.add(report)
        readings += self._read_ready()
        if self._provisional and report.state in ("fault", "paused"):
            # The release may never come: the fault can be the detector's.
            readings.append(_ignored(self._provisional, f"The push ended in a {_halt(report)}"))
            self._provisional = None
        return readings + self._watch(report)

    def add_event(self, event: Event) -> list[Interpretation]:
        """Take the detector's next event."""
        self.effort.add(event)
        in_step = not self._waiting or -LONGEST_GAP < event.end - self._waiting[0].end < MEMORY
        readings = [] if in_step else self.finish()
        self._waiting.append(event)
        return readings + self._read_ready()

    def finish(self) -> list[Interpretation]:
        """Read the events that still wait, when nothing more will come to explain them."""
        waiting, self._waiting = self._waiting, deque()
        return [reading for event in waiting for reading in self._read(event)]

    def _read_ready(self) -> list[Interpretation]:
        readings = []
        while self._waiting and self._is_ready(self._waiting[0]):
            readings += self._read(self._waiting.popleft())
        return readings

    def _is_ready(self, event: Event) -> bool:
        if event.kind in ("fault", "contact"):
            return True
        wait = self._history.newest - event.end
        if wait <= 0:
            return False
        begin = event.start - STOP_LEAD
        reports = [self._history.at(begin), *self._history.between(begin, event.end)]
        needed = {report.plan for report in reports if report.state == "moving"}
        return needed <= self._plans.keys() or wait > PLAN_PATIENCE

    def _read(self, event: Event) -> list[Interpretation]:
        if event.id not in self._pushes:
            onset, self._pushes[event.id] = self._history.at(event.start), None
            if onset.state == "moving" and onset.plan in self._plans:
                plan = self._plans[onset.plan][0]
                self._pushes[event.id] = PushTracker(self._arm, plan, event, onset.at)
        push, readings = self._pushes[event.id], []
        if event.kind == "correction":
            readings = [] if event.id in self._committed else self._read_push(event, push)
        elif event.phase == "release" and event.kind == "off":
            readings = self._read_stop(event, None if event.id in self._committed else push)
        elif event.phase == "release" and event.kind == "contact":
            readings = [_ignored(event.id, f"That was {event.reason}")]
        elif event.phase == "release":
            readings = [_ignored(event.id, f"The stop was a fault ({event.reason})")]
        if event.phase == "release":
            del self._pushes[event.id]
            self._committed.discard(event.id)
        if readings:
            self._provisional = event.id if readings[-1].status == "provisional" else None
        return readings

    def _read_push(self, event: Event, push: PushTracker | None) -> list[Interpretation]:
        if event.reason == STEADY and event.phase != "release":
            return [Interpretation(event.id, "withdrawn")] * (self._provisional == event.id)
        last = event.phase == "release" or event.end - event.start >= PUSH_LIMIT
        if last:
            self._committed.add(event.id)
        if halt := self._halt_between(event.start, event.end):
            objection = f"The push ended in a {halt}"
        elif push is None:
            if last and self._history.at(event.start).state == "guiding":
                note = "That touch was part of the demonstration."
                return [Interpretation(event.id, "ignored", note=note)]
            objection = "The arm was not following a plan when it was pushed"
        elif event.reason == STEADY_PUSH and self._history.at(event.end).state != "moving":
            objection = "That weight stayed on the arm until it had stopped, as a load would"
        else:
            push.follow(event, self._history)
            if push.displacement is None:
                objection = "The push was too near the start or the goal"
            elif np.linalg.norm(push.displacement.vector) < SLIGHTEST:
                objection = "The touch was too slight"
            else:
                return [self._correction(event, push, last)]
        return [_ignored(event.id, objection)] if last else []

    def _read_stop(self, event: Event, push: PushTracker | None) -> list[Interpretation]:
        if halt := self._halt_between(event.start - STOP_LEAD, event.detected):
            return [_ignored(event.id, f"The stop came with a {halt}")]
        readings, name, stamp = [], event.id, event.start
        steered = event.reason != GRAB and event.detected - event.start > SHORTEST_STEER
        if steered and push and push.steers:
            readings = [self._correction(event, push, True)]
        if readings or event.id in self._committed:
            name, stamp = f"{event.id}-off", event.detected
        for moment in map(self._history.at, (stamp, stamp - STOP_LEAD)):
            if moment.state == "moving" and moment.plan in self._plans:
                if moment.at > (1 - END_MARGIN) * self._plans[moment.plan][0].end_time:
                    return [*readings, _ignored(name, "The stop was too near the goal")]
                slow = self._slowed(moment.stamp)
                stop = self._feedback("off", name, moment, at=moment.at, time=stamp, values=slow)
                return [*readings, Interpretation(name, "final", stop)]
        return [*readings, _ignored(name, "The arm was not following a plan when it was stopped")]

    def _correction(self, event: Event, push: PushTracker, final: bool) -> Interpretation:
        assert push.displacement is not None
        feedback = self._feedback(
            "correction",
            event.id,
            self._history.at(event.start),
            at=push.displacement.at,
            vector=tuple(push.displacement.vector.tolist()),
            torque=tuple(push.displacement.torque.tolist()),
            course=tuple(map(tuple, push.course.tolist())),
            time=event.start,
            values=self._slowed(event.start),
        )
        fading = event.phase == "fading"
        return Interpretation(event.id, "final" if final else "provisional", feedback, "", fading)

    def _watch(self, report: Progress) -> list[Interpretation]:
        """A stretch of one plan that a watching person left alone is the choice not to stop."""
        begun, left_alone = self._stretch, report.watched and not report.touched
        if report.state != "moving" or not left_alone:
            self._stretch = None
        elif begun is None or begun.plan != report.plan or report.at < begun.at:
            self._stretch = report
        elif report.plan in self._plans and (
            report.at - begun.at >= WATCHED_STRETCH * self._plans[report.plan][0].end_time
        ):
            self._stretch, name = report, f"continue-{begun.stamp:.3f}"
            choice = self._feedback(
                "off", name, begun, at=begun.at, time=begun.stamp, text="continue"
            )
            return [Interpretation(name, "final", choice)]
        return []

    def _feedback(self, kind: str, name: str, at_onset: Progress, **fields: Any) -> Feedback[Any]:
        plan, scene = self._plans[at_onset.plan]
        # A report of that very moment counts, though messages round its stamp either way.
        scene = as_it_stood(scene, self._history.at(at_onset.stamp + 1e-6).sightings)
        return Feedback(kind, plan, id=name, source="detector", scene=scene, **fields)

    def _slowed(self, stamp: float) -> dict[str, float]:
        """The `values` that say how slowly the task's clock ran just before `stamp` [s]."""
        pace = round(self._history.pace(stamp), 4)  # A bag rounds the stamps.
        return {PACE: pace} if pace < 0.99 else {}

    def _halt_between(self, start: float, end: float) -> str | None:
        """The first fault or pause of the executor in that time, by name."""
        reports = [self._history.at(start), *self._history.between(start, end)]
        halts = [r for r in (*reports, self._history.at(end)) if r.state in ("fault", "paused")]
        return _halt(halts[0]) if halts else None


@lru_cache(maxsize=8)  # A push asks again with all its news.
def as_it_stood(scene: str, sightings: tuple[Sighting, ...]) -> str:
    """A `scene` (JSON), with its tracked objects where they were seen."""
    return placed(Scene.from_json(scene), sightings).to_json() if scene and sightings else scene


def _halt(report: Progress) -> str:
    return "fault" if report.state == "fault" else "pause"


def _ignored(name: str, reason: str) -> Interpretation:
    return Interpretation(name, "ignored", note=f"{reason}, so it teaches nothing.")
