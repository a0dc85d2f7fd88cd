"""The study node: marks where each trial begins and ends, for the bag and the tables."""

from __future__ import annotations

from collections import Counter
from typing import Any

from rrc_ros.errors import InputError
from rrc_ros.interface import topics
from rrc_ros.nodes.support.base import Health, RrcNode, run
from rrc_ros.nodes.support.interfaces import QOS

_MAX_LABEL = 200  # Characters.


class StudyNode(RrcNode):
    """Serves `start_trial` and `end_trial`. Neither moves the arm or changes the belief."""

    def __init__(self) -> None:
        super().__init__("study")
        self._send = self.sender(topics.TRIAL)
        self._statuses = self.inbox(topics.STATUS, QOS["stream"])
        self._labels: dict[str, str] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self.serve(topics.START_TRIAL, self._start)
        self.serve(topics.END_TRIAL, self._end)

    def health(self) -> Health:
        return Health(message=self._running if self._labels else "between trials")

    @property
    def _running(self) -> str:
        return "trial {trial} of {participant}".format_map(self._labels)

    def _start(self, request: Any) -> str:
        if self._labels:
            raise InputError(f"End {self._running} first.")
        labels = {
            key: getattr(request, key).strip() for key in ("participant", "condition", "trial")
        }
        if not labels["participant"] or max(map(len, labels.values())) > _MAX_LABEL:
            raise InputError(f"Name the participant, and keep labels to {_MAX_LABEL} characters.")
        series = labels["participant"], labels["condition"]
        self._counts[series] += 1
        self._labels = labels | {"trial": labels["trial"] or str(self._counts[series])}
        self._mark(active=True)
        return f"Started {self._running}."

    def _end(self, _: Any) -> str:
        if not self._labels:
            raise InputError("No trial is running.")
        self._mark(active=False)
        answer, self._labels = f"Ended {self._running}.", {}
        return answer

    def _mark(self, active: bool) -> None:
        # The executor's status carries the joint states' clock.
        stamps = [status.header.stamp for status in self._statuses]
        stamp = stamps[-1] if stamps else self.get_clock().now().to_msg()
        self._send({"header": {"stamp": stamp}, "active": active, **self._labels})


def main() -> None:
    run(StudyNode)


if __name__ == "__main__":
    main()
