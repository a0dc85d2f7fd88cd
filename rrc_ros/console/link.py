"""What the page asks of the robot, and how clicks reach the thread that owns the page."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.reward.scene import Scene

Event = TypeVar("Event")


class Robot(Protocol):
    """No call waits for its answer. `stop` may come from any thread."""

    def stop(self) -> None: ...
    def resume(self) -> None: ...
    def start(self) -> None: ...
    def next_trial(self) -> None: ...
    def teach(self, feedback: Feedback[Trajectory]) -> None: ...
    def undo(self) -> None: ...
    def ask(self, kinds: Sequence[str]) -> None: ...
    def guide(self, on: bool) -> None: ...
    def switch_profile(self, name: str, keep: bool) -> None: ...
    def set_scene(self, scene: Scene) -> None: ...
    def let_go(self) -> None: ...
    def pull(self, body: int, held: Array, target: Array) -> None:
        """Pull `held` [m], in the frame of `body`, toward `target` [m], in the base frame."""


class Relay:
    """Carries calls from the server's thread to the page's, in order, so nothing needs a lock."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def later(self, call: Callable[[Event], None]) -> Callable[[Event], None]:
        """A callback that has `call` made by the next `drain`."""
        return lambda event: self._calls.put(partial(call, event))

    def handler(
        self, call: Callable[[Event], None]
    ) -> Callable[[Event], Coroutine[Any, Any, None]]:
        """A callback for viser. It is a coroutine, because viser keeps only those in order."""

        async def enqueue(event: Event) -> None:
            self.later(call)(event)

        return enqueue

    def drain(self) -> None:
        """Make the calls that are waiting."""
        while not self._calls.empty():
            self._calls.get()()
