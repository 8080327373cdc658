"""The live page's server. It listens on loopback, answers only its own page, and keeps nothing."""

import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from socket import create_server

from aiohttp import web
from jinja2 import Template

from facevoice.errors import InputError
from facevoice.face.tracker import FaceTracker
from facevoice.live.camera import follow_camera
from facevoice.live.player import follow_file
from facevoice.live.stage import Model, Stage

_PAGE = Path(__file__).parent / "page"
_TYPES = {".css": "text/css", ".js": "text/javascript"}
_LOOPBACK = "127.0.0.1"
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


def make_app(models: Mapping[str, Model], tracker: FaceTracker) -> web.Application:
    """`models` are the page's choices by name, the first being the default."""
    files = {
        path.name: (path.read_text("utf-8"), _TYPES[path.suffix])
        for path in _PAGE.iterdir()
        if path.suffix in _TYPES
    }
    index = Template((_PAGE / "index.html").read_text("utf-8"), autoescape=True)

    async def page(_: web.Request) -> web.Response:
        return web.Response(text=index.render(models=models), content_type="text/html")

    async def part_of_page(request: web.Request) -> web.Response:
        if not (file := files.get(request.match_info["name"])):
            raise web.HTTPNotFound
        text, kind = file
        return web.Response(text=text, content_type=kind)

    stage = Stage(models, tracker)
    app = web.Application(middlewares=[_own_page_only])
    app.router.add_get("/", page)
    app.router.add_get("/page/{name}", part_of_page)
    app.router.add_get("/stream", partial(stage.attend, follow_camera))
    app.router.add_get("/file", partial(stage.attend, follow_file))
    app.router.add_get("/speaker_status", stage.status)
    app.router.add_get("/video_feed", stage.feed.watch, allow_head=False)
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(stage.shut_down)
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
    # Closing the terminal must delete the copy of a file too, as Ctrl-C does.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    web.run_app(app, sock=listener, print=None, shutdown_timeout=1, handler_cancellation=True)
