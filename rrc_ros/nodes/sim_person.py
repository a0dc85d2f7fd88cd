"""The simulated person, whose weights no other node sees."""

from __future__ import annotations

from typing import Any

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.execution.progress import State
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_progress, read_request, read_time
from rrc_ros.nodes.support.base import RrcNode, run
from rrc_ros.nodes.support.grips import grip_fields
from rrc_ros.nodes.support.lock_step import LEAD, ClockLease
from rrc_ros.reward.task import Task
from rrc_ros.sim.own_people import make_person
from rrc_ros.sim.routine import hidden_weights, usual_wants
from rrc_ros.sim.styles import DEFAULT_STYLE, STYLES
from rrc_ros.sim.teacher import Teacher
from rrc_ros.tracks import placed


class SimPersonNode(RrcNode):
    """Sees where the arm is and whether it is at its task; answers with hands and two buttons."""

    def __init__(self) -> None:
        super().__init__("sim_person")
        wants = self.parameter(
            "wants", usual_wants(self.task.scene.name), "Hidden weights; the rest are zero."
        )
        style = self.parameter("style", DEFAULT_STYLE, f"{', '.join(STYLES)}, or file.py:Class.")
        seed = self.parameter("seed", 0, "Of how long and how well they push.")
        person = make_person(self.task, hidden_weights(self.task, wants), style, seed)
        self._teacher = Teacher(self.task, person)
        self._status: Any = None
        self._send_hands = self.sender(topics.HANDS)
        self._buttons = {"stop": self.client(topics.STOP), "resume": self.client(topics.RESUME)}
        self._state: State = "idle"
        self._holding = self._pressed = self._overruled = False
        self.follow_scene(self._on_task)
        self._statuses, self._stops = self.inbox(topics.STATUS), self.inbox(topics.STOP_REQUEST)
        self._lease = ClockLease(self)
        self.listen(topics.HEARTBEAT, self._glance)

    def _glance(self, beat: Any) -> None:
        now = read_time(beat.header.stamp)
        if len(beat.position) == self.arm.dof:
            self._act(now, np.array(beat.position))
        # Hands that fell behind the moving arm would drag on it, and be taken for an object.
        self._lease.extend(now + LEAD)

    def _act(self, now: float, position: Array) -> None:
        state, goal, layout = self._see(), None, self.task.layout
        if self._status and (request := read_request(self._status)):
            goal, layout = request.goal, placed(layout, request.sightings)
        action = self._teacher.act(now, position, state, goal, layout)
        if action.grips or self._holding:
            self._send_hands({"grips": list(map(grip_fields, action.grips))})
        self._holding = bool(action.grips)
        if action.button:
            self._pressed = action.button == "stop"
            client = self._buttons[action.button]
            client.call_async(client.srv_type.Request())

    def _on_task(self, task: Task) -> None:
        if not task.scene.steps:  # Or they think anew at each move, and a grip changes nothing.
            self._teacher.set_task(task)

    def _see(self) -> State:
        """The executor's state. Someone else's stop is to them a pause, which they never end."""
        for status in self._statuses:
            self._status, state = status, read_progress(status).state
            if self._state == "stopped" != state:
                self._overruled = False
            self._state = state
        for _ in self._stops:
            self._overruled, self._pressed = self._overruled or not self._pressed, False
        return "paused" if self._overruled and self._state == "stopped" else self._state


def main() -> None:
    run(SimPersonNode)


if __name__ == "__main__":
    main()
