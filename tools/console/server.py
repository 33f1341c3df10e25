"""Serves the page on loopback, and answers its requests over one WebSocket."""

import asyncio
import json
import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import WSMsgType, web

from touchline.runtime.errors import TouchlineError
from touchline.tools.client.describing import DIRECTIONS
from touchline.tools.coaching import controls
from touchline.tools.coaching.session import Gesture
from touchline.tools.console.actions import perform
from touchline.tools.console.tabs import Console, PageRequest, Setup, Tab

log = logging.getLogger(__name__)

PAGE = Path(__file__).with_name("page")
MAX_MESSAGE_BYTES = 512 * 1024  # holds the most clicks on a ball
MAX_TABS = 16
MAX_UNANSWERED = 64  # requests of one tab
WRONG_ADDRESS = "Open the whole address that `touchline coach` printed. It is new at each start."
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Message(msgspec.Struct, forbid_unknown_fields=True):
    """A page's request, with the robot and the view that the page showed."""

    id: int
    action: str
    arguments: dict[str, Any] = {}
    robot: str | None = None
    run: str | None = None
    tick: int | None = None
    stamp: float = float("-inf")


class Sockets:
    """Accepts the WebSockets of the console's own page, given the token of the address that it printed."""

    def __init__(self, console: Console) -> None:
        self.token = secrets.token_urlsafe(16)
        self._console = console
        self._sockets: set[web.WebSocketResponse] = set()

    async def admit(self, request: web.Request) -> web.Response:
        """Refuses with the reason. The page asks this too, since it cannot see why a WebSocket failed."""
        if not secrets.compare_digest(request.query.get("token", "").encode(), self.token.encode()):
            raise web.HTTPForbidden(text=WRONG_ADDRESS)
        if len(self._sockets) >= MAX_TABS:
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_TABS} tabs can be open.")
        return web.Response()

    async def talk(self, request: web.Request) -> web.WebSocketResponse:
        # The name is checked too: another site can make its own name stand for 127.0.0.1.
        own = request.url.host in ("127.0.0.1", "localhost")
        if not own or request.headers.get("Origin") != f"http://{request.host}":
            raise web.HTTPForbidden(text=WRONG_ADDRESS)
        await self.admit(request)
        socket = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await socket.prepare(request)
        self._sockets.add(socket)
        tab, answering = Tab(self._console), set[asyncio.Task[None]]()
        try:
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    task = asyncio.create_task(self._answer(socket, tab, message.data, len(answering)))
                    answering.add(task)
                    task.add_done_callback(answering.discard)
        finally:
            self._sockets.discard(socket)
            await asyncio.gather(*answering)  # a demonstration given just before closing is still stored
            await asyncio.to_thread(tab.session.close)
        return socket

    async def shut(self, application: web.Application) -> None:
        await asyncio.gather(*(socket.close() for socket in self._sockets))

    async def _answer(self, socket: web.WebSocketResponse, tab: Tab, text: str, unanswered: int) -> None:
        reply: dict[str, Any] = {"id": None}
        try:
            asked = msgspec.json.decode(text, type=Message)
            reply["id"] = asked.id
            if unanswered >= MAX_UNANSWERED and asked.action != "stop":
                raise TouchlineError(f"more than {MAX_UNANSWERED} requests are waiting", "limit")
            gesture = Gesture(tab.session, asked.robot, asked.run, asked.tick, asked.stamp, tab.session.stops)
            reply["result"] = await perform(
                PageRequest(self._console, tab, gesture), asked.action, asked.arguments
            )
        except msgspec.DecodeError as error:
            reply["error"] = {"message": f"a bad request: {error}", "code": "invalid"}
        except Exception as error:
            if not isinstance(error, TouchlineError):
                log.exception("a request failed")
            reply["error"] = {
                "message": tab.session.in_words(error),
                "code": getattr(error, "code", "internal"),
            }
        with suppress(ConnectionError):
            await socket.send_frame(msgspec.json.encode(reply, enc_hook=repr), WSMsgType.TEXT)


async def _controls(request: web.Request) -> web.Response:
    """Serves the keys and words that the page shares with teleop, as a script."""
    shared = (each for each in vars(controls).items() if each[0].endswith(("_KEYS", "_PERIOD")))
    lines = (
        f"export const {name} = {json.dumps(value)};\n"
        for name, value in [*shared, ("DIRECTIONS", DIRECTIONS)]
    )
    return web.Response(text="".join(lines), content_type="text/javascript")


async def _index(request: web.Request) -> web.FileResponse:
    return web.FileResponse(PAGE / "index.html")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


@asynccontextmanager
async def open_console(setup: Setup, port: int) -> AsyncIterator[str]:
    """Serves the console, and gives the address to open. Port 0 takes any free one."""
    async with AsyncExitStack() as resources:
        console = Console(setup, resources.enter_context(ExitStack()))
        sockets, application = Sockets(console), web.Application()
        routes = {"/": _index, "/controls.js": _controls, "/admit": sockets.admit, "/socket": sockets.talk}
        for path, handler in routes.items():
            application.router.add_get(path, handler)
        application.router.add_static("/", PAGE)
        application.on_response_prepare.append(_add_headers)
        application.on_shutdown.append(sockets.shut)
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        resources.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise TouchlineError(f"cannot serve on port {port} ({error.strerror}); try --port 0") from error
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/#{sockets.token}"
