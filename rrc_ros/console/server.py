"""A viser server that only its own page, on this machine, can reach."""

from __future__ import annotations

import asyncio
import contextlib
import io
import re
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus
from importlib.resources import files
from typing import Any
from unittest import mock

import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from rrc_ros.errors import InputError, RrcError

Handler = Callable[[ServerConnection], Awaitable[None]]

LOOPBACK = "127.0.0.1"
BAR_PATH = "/bar"
# Any port, so that a tunnel works. Other names may be a stranger's that resolve to this machine.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob: data:; "
    "style-src 'unsafe-inline'; img-src blob: data:; font-src data:; "
    "connect-src ws://{host} blob: data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)


class PrivateServer(viser.ViserServer):
    """Listens on loopback, refuses other sites, and cannot be shared.

    Args:
        port: The first port to try; 0 takes any that is free.
        bar: Serves the socket of the bar at the top of the page.
    """

    def __init__(self, port: int, bar: Handler) -> None:
        if not 0 <= port <= 64000:  # viser tries a thousand more, and hangs beyond the last.
            raise InputError(f"Cannot use port {port}; choose one from 1024 to 64000.")
        # viser has no hook for requests, so it gets a guarded `serve` while it starts.
        serve = mock.Mock(wraps=partial(_serve, websockets.asyncio.server.serve, _page(), bar))
        with mock.patch("websockets.asyncio.server.serve", serve), _quiet():
            super().__init__(LOOPBACK, port, verbose=False)
        if not serve.called:
            self.stop()
            raise RrcError(f"Cannot guard viser {viser.__version__}; install viser 1.1.")
        _keep_to_loop(
            self._websock_server.get_message_buffer().message_event, self.get_event_loop()
        )

    @property
    def address(self) -> str:
        """Where a browser finds the page."""
        return f"http://{LOOPBACK}:{self.get_port()}"

    def request_share_url(self, verbose: bool = True) -> None:
        """Do nothing, where viser would open a public tunnel for any client that asks."""

    def stop(self) -> None:
        """Close every connection and the port."""
        with _quiet():
            super().stop()


def _keep_to_loop(event: asyncio.Event, loop: asyncio.AbstractEventLoop) -> None:
    """viser sets it in the `loop`, but also in any thread that draws, which a race can crash."""

    def set_in_loop() -> None:
        if asyncio._get_running_loop() is loop:
            asyncio.Event.set(event)

    vars(event)["set"] = set_in_loop


def _quiet() -> contextlib.AbstractContextManager[object]:
    """Keeps viser's banners off standard output."""
    return contextlib.redirect_stdout(io.StringIO())


def _page() -> str:
    """viser's client, under our bar and style."""
    client = files("viser").joinpath("client/build/index.html").read_text("utf-8")
    frame = files("rrc_ros.console").joinpath("frame.html").read_text("utf-8")
    head, _, tail = client.rpartition("<body>")
    return f"{head}<body>{frame}{tail}".replace("<title>Viser<", "<title>rrc console<", 1)


def _serve(
    serve: Callable[..., object], page: str, bar: Handler, scene: Handler, *at: Any, **options: Any
) -> object:
    async def route(connection: ServerConnection) -> None:
        is_bar = connection.request is not None and connection.request.path == BAR_PATH
        await (bar if is_bar else scene)(connection)

    # Pings find a connection that died without closing, and so end its drag.
    options.update(ping_interval=1, ping_timeout=4, close_timeout=0.5)
    options.update(process_request=partial(_admit, page), max_size=2**20)
    return serve(route, *at, **options)


def _admit(page: str, connection: ServerConnection, request: Request) -> Response | None:
    """The page, a refusal, or None to let a socket open."""
    host = ",".join(request.headers.get_all("Host"))
    if not OWN_HOST.fullmatch(host):
        return connection.respond(HTTPStatus.FORBIDDEN, f"Open the console as {LOOPBACK}.\n")
    # viser reads from a query where else to load a scene, and a scene may hold scripts.
    if request.path not in ("/", BAR_PATH):
        return connection.respond(HTTPStatus.NOT_FOUND, "The console is at /, with no query.\n")
    if "Upgrade" in request.headers:
        if request.headers.get_all("Origin") == [f"http://{host}"]:
            return None
        return connection.respond(HTTPStatus.FORBIDDEN, "Only the console's page may connect.\n")
    response = connection.respond(HTTPStatus.OK, page)
    del response.headers["Content-Type"]
    response.headers.update(
        {
            "Content-Type": "text/html; charset=utf-8",
            "Content-Security-Policy": POLICY.format(host=host),
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
    )
    return response
