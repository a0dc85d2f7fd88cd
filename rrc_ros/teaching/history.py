"""Where the executor was in its task, and when."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.execution.progress import Progress

LONGEST_GAP = 1.0
"""An executor that says nothing for longer is taken to have failed [s]."""

MEMORY = 60.0
"""How far back reports are kept, at least [s]."""

_LATELY = 0.4  # [s]


class History:
    """The recent reports, to be read at any stamp."""

    def __init__(self) -> None:
        self.reports: list[Progress] = []

    @property
    def newest(self) -> float:
        """The stamp up to which the past is known [s]."""
        return self.reports[-1].stamp if self.reports else -np.inf

    def add(self, report: Progress) -> None:
        """Append a report. If the clock has jumped back, the times it repeats are forgotten."""
        del self.reports[self._after(report.stamp) :]
        if self.reports and (lost := _lost(self.reports[-1], report.stamp)):
            self.reports.append(lost)
        self.reports.append(report)
        if report.stamp - self.reports[0].stamp > 2 * MEMORY:
            del self.reports[: self._after(report.stamp - MEMORY) - 1]

    def at(self, stamp: float) -> Progress:
        """The state at `stamp` [s], with the task's clock interpolated."""
        index = self._after(stamp)
        if index == 0:
            return Progress(stamp, 0.0, "idle", -1)
        before = self.reports[index - 1]
        if index == len(self.reports):
            return replace(_lost(before, stamp) or before, stamp=stamp)
        after = self.reports[index]
        share = (stamp - before.stamp) / (after.stamp - before.stamp)
        return replace(before, stamp=stamp, at=before.at + share * max(after.at - before.at, 0))

    def pace(self, stamp: float) -> float:
        """The rate of the task's clock just before `stamp` [s]: 1 at full speed."""
        return min(max(self.at(stamp).at - self.at(stamp - _LATELY).at, 0.0) / _LATELY, 1.0)

    def between(self, start: float, end: float) -> list[Progress]:
        """The reports after `start`, up to and with `end` [s]."""
        return self.reports[self._after(start) : self._after(end)]

    def _after(self, stamp: float) -> int:
        return bisect_right(self.reports, stamp, key=lambda report: report.stamp)


def _lost(last: Progress, stamp: float) -> Progress | None:
    """The fault that silence from `last` until `stamp` amounts to, if any."""
    if last.state == "moving" and stamp - last.stamp > LONGEST_GAP:
        return replace(last, state="fault")
    return None


def on_schedule(
    plans: Sequence[tuple[float, Trajectory]], start: float = 0.0
) -> Iterator[Progress]:
    """The reports of an arm that kept to its plans, for recordings that hold none.

    Args:
        plans: When each came into force [s], in rising order. Its place in the list is its id.
        start: The stamp at which the task's clock read 0 [s].
    """
    replaced = [issued for issued, _ in plans[1:]] + [np.inf]
    for index, (issued, plan) in enumerate(plans):
        done = start + plan.end_time
        for stamp in np.arange(issued, min(done, replaced[index]), LONGEST_GAP / 2):
            yield Progress(float(stamp), float(stamp) - start, "moving", index)
        if done < replaced[index]:
            yield Progress(max(done, issued), plan.end_time, "idle", index)
