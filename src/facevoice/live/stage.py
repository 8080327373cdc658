"""The one page that is sending, and what the status and the video feed show of it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from aiohttp import WSCloseCode, web

from facevoice.asd.detector import Detector
from facevoice.errors import InputError
from facevoice.face.tracker import FaceTracker
from facevoice.live.feed import Feed
from facevoice.live.session import LARGEST_MESSAGE

HEARTBEAT = 0.5
"""Seconds between messages to a page that waits, so that it can tell a server that hangs."""


class Model(NamedTuple):
    """One detector, with the look-ahead for each kind of source."""

    for_camera: Detector
    for_file: Detector


class Stage:
    """`models` are the page's choices by name, the first being the default."""

    def __init__(self, models: Mapping[str, Model], tracker: FaceTracker) -> None:
        self.models, self.tracker = models, tracker
        self.model_name = next(iter(models))
        self.faces: list[dict[str, Any]] = []
        self.feed = Feed()
        self._worker = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._sockets: set[web.WebSocketResponse] = set()
        self._sender: web.WebSocketResponse | None = None

    def in_worker[Result](
        self, work: Callable[..., Result], *arguments: object
    ) -> Awaitable[Result]:
        """The tracker is shared, so all that uses it runs on one thread."""
        return asyncio.get_running_loop().run_in_executor(self._worker, work, *arguments)

    @property
    def model(self) -> Model:
        return self.models[self.model_name]

    def choose_model(self, name: str) -> None:
        if name not in self.models:
            raise InputError(f"The model must be {' or '.join(self.models)}.")
        self.model_name = name

    async def attend(
        self,
        talk: Callable[[Stage, web.WebSocketResponse], Awaitable[None]],
        request: web.Request,
    ) -> web.WebSocketResponse:
        """Open a page's socket and `talk` over it. The page is told what goes wrong."""
        socket = web.WebSocketResponse(max_msg_size=LARGEST_MESSAGE, compress=False, timeout=1)
        await socket.prepare(request)
        self._sockets.add(socket)
        try:
            await talk(self, socket)
        except* InputError as refused:
            await _refuse(socket, WSCloseCode.POLICY_VIOLATION, _first_reason(refused))
        except* ConnectionError:
            pass  # The page was closed in mid-answer.
        except* Exception as failed:
            logging.exception("facevoice live")
            reason = f"facevoice live failed: {_first_reason(failed)}. Its terminal says more."
            await _refuse(socket, WSCloseCode.INTERNAL_ERROR, reason)
        finally:
            self._sockets.remove(socket)
        return socket

    @asynccontextmanager
    async def taken_by(self, socket: web.WebSocketResponse) -> AsyncIterator[None]:
        """Make this page the sender, once the one before it has left."""
        earlier, self._sender = self._sender, socket
        try:
            if earlier is not None:
                await earlier.close(message=b"Another page has taken over.")
            async with self._turn:
                self.feed.expect_frames()
                try:
                    yield
                finally:
                    self.model_name = next(iter(self.models))
                    self.clear()
        finally:
            if self._sender is socket:
                self._sender = None

    def clear(self) -> None:
        """Leave no stale mark in the status or the feed."""
        self.faces = []
        self.feed.clear()

    async def status(self, _: web.Request) -> web.Response:
        connected = self._sender is not None
        return web.json_response(
            {"connected": connected, "model": self.model_name, "faces": self.faces}
        )

    async def shut_down(self, _: web.Application) -> None:
        self.feed.end()
        for socket in list(self._sockets):
            await socket.close(code=WSCloseCode.GOING_AWAY)


def _first_reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error)


async def _refuse(socket: web.WebSocketResponse, code: WSCloseCode, reason: str) -> None:
    """The reason goes ahead, since a closing message holds only 123 bytes."""
    with suppress(ConnectionError):
        await socket.send_json({"refused": reason})
    await socket.close(code=code)
