"""The study node: marks each trial for the bag and the tables, and leads a participant on."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any

from rrc_ros.errors import InputError, RrcError
from rrc_ros.execution.executor import HOLDS
from rrc_ros.interface import topics
from rrc_ros.interface.topics import Service
from rrc_ros.nodes.support.base import Health, RrcNode, run
from rrc_ros.nodes.support.interfaces import QOS, fill
from rrc_ros.study.design import load_study
from rrc_ros.study.itinerary import Itinerary

_MAX_LABEL = 200  # Characters.
_PERIOD = 0.25  # [s]
_SERVICES = (topics.RESET, topics.SET_RULE, topics.SET_SCENE, topics.START)


class StudyNode(RrcNode):
    """Serves `start_trial` and `end_trial`. Neither moves the arm or changes the belief.

    With a study's file it serves `next_trial` too. That sets the learner up, and starts the arm
    only if it is simulated.
    """

    def __init__(self) -> None:
        super().__init__("study")
        self._send = self.sender(topics.TRIAL)
        self._statuses = self.inbox(topics.STATUS, QOS["stream"])
        self._labels: dict[str, str] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self.serve(topics.START_TRIAL, self._start)
        self.serve(topics.END_TRIAL, self._end)
        self._status: Any = None
        file = self.parameter("file", "", "A study's YAML file, to lead a participant through.")
        participant = self.parameter("participant", "", "Their name, which ends in their number.")
        first_round = self.parameter("first_round", 1, "To go on with a session from there.")
        if file:
            self._itinerary = Itinerary(load_study(file), participant, first_round)
            self._callers = {service: self.client(service) for service in _SERVICES}
            self._send_step, self._shown = self.sender(topics.STUDY_STEP), ""
            self._runs, self._busy, self._due = 0, False, False
            self.serve(topics.NEXT_TRIAL, self._next)
            self.create_timer(_PERIOD, self._tick)

    def health(self) -> Health:
        return Health(message=self._running if self._labels else "between trials")

    @property
    def _running(self) -> str:
        return "trial {trial} of {participant}".format_map(self._labels)

    def _start(self, request: Any) -> str:
        keys = "participant", "condition", "trial"
        return self._open(**{key: getattr(request, key).strip() for key in keys})

    def _open(self, **labels: str) -> str:
        if self._labels:
            raise InputError(f"End {self._running} first.")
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
        status = self._latest()
        stamp = status.header.stamp if status else self.get_clock().now().to_msg()
        self._send({"header": {"stamp": stamp}, "active": active, **self._labels})

    def _latest(self) -> Any:
        self._status = [self._status, *self._statuses][-1]
        return self._status

    async def _next(self, _: Any) -> str:
        """End the trial, and begin the next. A participant may read the answer."""
        status, itinerary = self._latest(), self._itinerary
        if status and status.state in HOLDS:
            raise InputError(f"The arm is holding ({status.reason}); call `resume` first.")
        if self._busy or self._due or not status or status.state not in ("idle", "disabled"):
            raise InputError("Wait until the arm is at rest.")
        if self._labels:
            self._end(None)
        if not itinerary.ahead:
            return "That was the last trial."
        step, self._busy = itinerary.ahead[0], True
        try:
            if step.run == 1:
                await self._call(topics.RESET)
                await self._call(topics.SET_RULE, name=step.block.rule)
                await self._call(topics.SET_SCENE, json=step.block.scene.to_json())
        finally:
            self._busy = False
        itinerary.step, self._runs, self._due = (
            itinerary.ahead.pop(0),
            status.runs,
            status.simulated,
        )
        labels = {"participant": itinerary.participant, "condition": step.block.condition}
        return self._open(**labels, trial=str(step.run))

    async def _call(self, service: Service, **fields: object) -> None:
        client = self._callers[service]
        if not client.service_is_ready():
            raise RrcError("The robot does not answer; see whether all its nodes are running.")
        response = await client.call_async(fill(client.srv_type.Request(), fields))
        if not response.success:  # The reason may name the condition.
            self.get_logger().error(f"{service.name}: {response.message}")
            raise RrcError("The round cannot be set up; the operator's log says why.")

    def _tick(self) -> None:
        if (status := self._latest()) is None or self._busy:
            return
        self._due &= status.state == "idle"
        if self._due:  # An arm that still swings refuses, and is asked again.
            start = self._callers[topics.START]
            start.call_async(start.srv_type.Request())
        # One that rests short of the goal, as after a demonstration, can be started from the page.
        finished = status.runs > self._runs and status.state == "idle"
        page = json.dumps(self._itinerary.page(bool(self._labels), finished, status.simulated))
        if page != self._shown:
            self._shown = page
            self._send_step({"data": page})


def main() -> None:
    run(StudyNode)


if __name__ == "__main__":
    main()
