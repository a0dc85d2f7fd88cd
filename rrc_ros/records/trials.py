"""Stretches of a recording: its marked trials, and the part that is each person's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.records.measures import effort_row
from rrc_ros.reward.scene import Scene
from rrc_ros.teaching.effort import InteractionEffort
from rrc_ros.teaching.lesson import Estimate


@dataclass
class Trial:
    """A stretch of a recording, from `start` to `end` on its axis [s].

    Attributes:
        rule, profile: The learner's at its end.
        effort: Of the touches and stops that began in it.
        feedback: All that was in force at its end, from before it too.
        withdrawn: What was undone in it, or forgotten at a reset.
        given: The ids of what was taught in it, and not only restored.
        learned: The recorded learner's weights at its end, unless they are to be learned anew.
        began: The same at its start.
        scene: At its end; None for that of the whole recording.
        way: Of a marked trial, the arm's positions while it was at its task [rad].
    """

    start: float
    end: float
    rule: str
    participant: str = ""
    condition: str = ""
    name: str = ""
    profile: str = ""
    effort: InteractionEffort = field(default_factory=InteractionEffort)
    feedback: list[Feedback[Trajectory]] = field(default_factory=list)
    withdrawn: list[Feedback[Trajectory]] = field(default_factory=list)
    given: set[str] = field(default_factory=set)
    learned: Estimate | None = None
    began: Estimate | None = None
    scene: Scene | None = None
    way: list[Array] = field(default_factory=list)

    @property
    def uneventful(self) -> bool:
        """Whether nobody touched the arm or taught it."""
        return not (self.given or self.effort.pushes or self.effort.stops)


def joined(first: Trial, then: Trial) -> Trial:
    """Two stretches in a row as one, which ends as the second does."""
    totals = {key: n + getattr(then.effort, key) for key, n in effort_row(first.effort).items()}
    # What `first` only took over may be left from the person before.
    gone = [*first.withdrawn, *(f for f in first.feedback if f.id in first.given), *then.withdrawn]
    kept = {each.id for each in then.feedback}
    return replace(
        then,
        start=first.start,
        effort=InteractionEffort(**totals),
        withdrawn=list({each.id: each for each in gone if each.id not in kept}.values()),
        given=first.given | then.given,
    )


def parts(stretches: Sequence[Trial]) -> list[Trial]:
    """One stretch for each time that a person taught under one condition.

    Args:
        stretches: A recording, cut at each trial's start, reset, and change of profile or rule.
    """
    found = [stretches[-1]]
    for first in reversed(stretches[:-1]):
        then = found[-1]
        if _continues(first, then):
            found[-1] = joined(first, then)
        elif then.uneventful and not then.participant:  # Such as a reset for the next person.
            found[-1] = replace(first, end=then.end)
        elif first.uneventful and not first.participant:
            found[-1] = replace(then, start=first.start)
        else:
            found.append(first)
    return found[::-1]


def _continues(first: Trial, then: Trial) -> bool:
    if first.participant:
        labels = ((each.participant, each.condition, each.profile) for each in (first, then))
        return next(labels) == next(labels)
    held = {each.id for each in (*then.feedback, *then.withdrawn)}
    named_later = not first.profile and first.feedback and all(f.id in held for f in first.feedback)
    return first.profile == then.profile or bool(named_later)
