"""The bar at the top of the page: what the arm is doing, stop and resume.

It has a socket of its own, so that a stop never queues behind the scene and no panel can hide it.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Callable

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed


class Bar:
    """The server's side of the bar in `frame.html`. Both callbacks run on the server's thread."""

    def __init__(self, stop: Callable[[], None], resume: Callable[[], None]) -> None:
        self._buttons: dict[str | bytes, Callable[[], None]] = {"stop": stop, "resume": resume}
        self.show("waiting", "Waiting for the robot", "", can_resume=False)

    def show(self, tone: str, title: str, detail: str, can_resume: bool) -> None:
        """Set what every open page shows. `tone` picks the colour."""
        self._shown = json.dumps(
            {"tone": tone, "title": title, "detail": detail, "resume": can_resume}
        )

    async def serve(self, connection: ServerConnection) -> None:
        """Keep one page up to date, and take its clicks, until it closes."""
        sent = ""
        with contextlib.suppress(ConnectionClosed):
            while True:
                if sent != self._shown:
                    await connection.send(sent := self._shown)
                with contextlib.suppress(asyncio.TimeoutError):
                    button = await asyncio.wait_for(connection.recv(), 0.05)
                    if button in self._buttons:
                        self._buttons[button]()
