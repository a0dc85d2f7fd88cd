"""The bar at the top of the page: what the arm is doing, stop and resume, and whose profile it is.

It has a socket of its own, so that a stop never queues behind the scene and no panel can hide it.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Callable, Mapping

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed


class Bar:
    """The server's side of `frame.html`.

    Args:
        requests: By the first word of a page's message, what takes the rest of it. They run on
            the server's thread.
    """

    def __init__(self, requests: Mapping[str, Callable[[str], None]]) -> None:
        self._requests = requests
        self._shown: dict[str, object] = {}

    def show(self, **fields: object) -> None:
        """Change what every open page shows."""
        self._shown = self._shown | fields

    async def serve(self, connection: ServerConnection) -> None:
        """Keep one page up to date, and take its clicks, until it closes."""
        sent: dict[str, object] = {}
        with contextlib.suppress(ConnectionClosed):
            while True:
                if sent != self._shown:
                    await connection.send(json.dumps(sent := self._shown))
                with contextlib.suppress(asyncio.TimeoutError):
                    message = await asyncio.wait_for(connection.recv(), 0.05)
                    word, _, rest = str(message).partition(" ")
                    if word in self._requests:
                        self._requests[word](rest)
