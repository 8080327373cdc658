"""The live page's server. It listens on loopback, answers only its own page, and stores nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from socket import create_server
from typing import Any, TypeVar

from aiohttp import WSCloseCode, WSMsgType, web

from facevoice.asd.detector import Detector
from facevoice.errors import InputError
from facevoice.face.tracker import FaceTracker
from facevoice.live.session import LARGEST_MESSAGE, SOUND, Message, Session
from facevoice.speakers.stream import SpeakerStream

Result = TypeVar("Result")
_PAGE = Path(__file__).parent / "page"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_LOOPBACK = "127.0.0.1"
# About ten seconds of sound. Frames never queue.
_MOST_WAITING_MESSAGES, _MOST_WAITING_BYTES = 1000, 8 * LARGEST_MESSAGE
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; media-src 'self' blob:; img-src 'self' data:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@web.middleware
async def _own_page_only(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    """Host stops another site's name that resolves to this machine; the rest, its pages."""
    host = request.headers.get("Host", "")
    own_origin = f"http://{host}"
    # A picture on another site's page is fetched without an Origin. A link to our page is fine.
    site = "none" if request.path == "/" else request.headers.get("Sec-Fetch-Site", "none")
    if (
        host.partition(":")[0].lower() not in (_LOOPBACK, "localhost")
        or request.headers.get("Origin", own_origin) != own_origin
        or site not in ("same-origin", "none")
    ):
        raise web.HTTPForbidden(text="facevoice live answers only its own page, on localhost.\n")
    return await handler(request)


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


class _Inbox:
    """What has arrived while the detector was busy: all of the sound, and the newest frame."""

    def __init__(self) -> None:
        self.sounds: list[Message] = []
        self.frame: Message | None = None
        self.frames_received = 0
        self.filled = asyncio.Event()

    def put(self, message: Message) -> None:
        if message.kind == SOUND:
            self.sounds.append(message)
            size = sum(len(sound.payload) for sound in self.sounds)
            if len(self.sounds) > _MOST_WAITING_MESSAGES or size > _MOST_WAITING_BYTES:
                raise InputError("Sound is arriving faster than it can be scored.")
        else:
            self.frame = message
            self.frames_received += 1
        self.filled.set()

    async def take(self) -> tuple[list[Message], Message | None, int]:
        await self.filled.wait()
        self.filled.clear()
        taken = self.sounds, self.frame, self.frames_received
        self.sounds, self.frame = [], None
        return taken


class _Live:
    """The one session. A page that connects takes it over."""

    def __init__(self, detectors: Mapping[str, Detector], tracker: FaceTracker) -> None:
        self._detectors, self._tracker = detectors, tracker
        self._model = next(iter(detectors))
        self._worker = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._socket: web.WebSocketResponse | None = None
        self._faces: list[dict[str, Any]] = []
        self._viewers: set[asyncio.Queue[bytes]] = set()

    def _in_worker(self, work: Callable[..., Result], *arguments: object) -> Awaitable[Result]:
        return asyncio.get_running_loop().run_in_executor(self._worker, work, *arguments)

    async def status(self, _: web.Request) -> web.Response:
        connected = self._socket is not None
        return web.json_response(
            {"connected": connected, "model": self._model, "faces": self._faces}
        )

    async def feed(self, request: web.Request) -> web.StreamResponse:
        kind = "multipart/x-mixed-replace; boundary=frame"
        response = web.StreamResponse(headers={"Content-Type": kind})
        await response.prepare(request)
        pictures: asyncio.Queue[bytes] = asyncio.Queue(1)
        self._viewers.add(pictures)
        try:
            with suppress(ConnectionError):
                while jpeg := await pictures.get():
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n"
                    await response.write(head.encode() + b"\r\n" + jpeg + b"\r\n")
        finally:
            self._viewers.remove(pictures)
        return response

    def _show(self, jpeg: bytes) -> None:
        """Give each viewer the newest picture only. No bytes end the feed."""
        for pictures in self._viewers:
            if pictures.full():
                pictures.get_nowait()
            pictures.put_nowait(jpeg)

    async def connect(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(max_msg_size=LARGEST_MESSAGE, compress=False, timeout=1)
        await socket.prepare(request)
        earlier, self._socket = self._socket, socket
        if earlier is not None:
            await earlier.close(message=b"Another page has taken over.")
        async with self._turn:
            self._model, inbox = next(iter(self._detectors)), _Inbox()
            stream = await self._in_worker(
                SpeakerStream, self._detectors[self._model], self._tracker
            )
            try:
                async with asyncio.TaskGroup() as tasks:
                    answering = tasks.create_task(self._answer(socket, inbox, Session(stream)))
                    await self._listen(socket, inbox)
                    answering.cancel()
            except* InputError as refused:
                reason = str(refused.exceptions[0]).encode()
                await socket.close(code=WSCloseCode.POLICY_VIOLATION, message=reason)
            except* ConnectionError:
                pass  # The page was closed in mid-answer.
            finally:
                self._faces = []
                if self._socket is socket:
                    self._socket = None
        return socket

    async def _listen(self, socket: web.WebSocketResponse, inbox: _Inbox) -> None:
        async for message in socket:
            if message.type == WSMsgType.BINARY:
                inbox.put(Message.parse(message.data))
            elif message.type == WSMsgType.TEXT:
                if message.data not in self._detectors:
                    raise InputError(f"The model must be {' or '.join(self._detectors)}.")
                self._model = message.data

    async def _answer(self, socket: web.WebSocketResponse, inbox: _Inbox, session: Session) -> None:
        while True:
            sounds, frame, received = await inbox.take()
            session.stream.detector = self._detectors[self._model]
            update = await self._in_worker(session.advance, sounds, frame)
            self._faces = update["faces"]
            await socket.send_json(update | {"frames_received": received})
            if frame and self._viewers and (jpeg := await self._in_worker(session.annotated_jpeg)):
                self._show(jpeg)

    async def shut_down(self, _: web.Application) -> None:
        self._show(b"")
        if self._socket is not None:
            await self._socket.close(
                code=WSCloseCode.GOING_AWAY, message=b"The server was stopped."
            )
        self._worker.shutdown()


def make_app(detectors: Mapping[str, Detector], tracker: FaceTracker) -> web.Application:
    """`detectors` are the page's choices by name, the first being the default."""
    files = {path.name: path for path in _PAGE.iterdir() if path.suffix in _TYPES}

    async def page(request: web.Request) -> web.Response:
        if not (path := files.get(request.match_info.get("name", "index.html"))):
            raise web.HTTPNotFound
        return web.Response(text=path.read_text("utf-8"), content_type=_TYPES[path.suffix])

    live = _Live(detectors, tracker)
    app = web.Application(middlewares=[_own_page_only])
    app.router.add_get("/", page)
    app.router.add_get("/page/{name}", page)
    app.router.add_get("/stream", live.connect)
    app.router.add_get("/speaker_status", live.status)
    app.router.add_get("/video_feed", live.feed, allow_head=False)
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(live.shut_down)
    return app


def serve(app: web.Application, port: int) -> None:
    """Run until interrupted."""
    try:
        listener = create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} can't be used ({error.strerror}). Give another to --port."
        ) from None
    address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
    print(f"Open {address} in a browser. Stop with Ctrl-C.", flush=True)
    web.run_app(app, sock=listener, print=None, shutdown_timeout=1, handler_cancellation=True)
